//! Stops a server from managing its own certificate.

use std::collections::BTreeMap;

use super::container::{remove_flag, set_env, set_flag};
use crate::change::{Verb, annotate};
use crate::diagnostic::{Attempt, Conclusion, Obstacle};
use crate::k8s::Workload;
use crate::plan::engine::wiring::Wiring;
use crate::plan::engine::{gate, hint};
use crate::topology::{Maker, Server, SettingChange, Switch};
use crate::yaml::{Node, Rewrite, Step, Stream};

const ROTATOR_ANNOTATION: &str = "certwire.dev/rotator";

pub fn turn_all_off(wiring: &mut Wiring, server: &Server) -> Attempt {
    if matches!(server.maker, Maker::Itself)
        && server.endpoint.extra_pair.is_none()
        && !server.endpoint.is_switched_by_user()
        && !server.endpoint.recipe.is_some_and(|recipe| recipe.keeps_given_pair)
    {
        require_switches(wiring, server)?;
    }
    for switch in server.rotation.switches.iter().filter(|switch| !switch.is_off) {
        if gate::switch(server, switch)? {
            turn_off(wiring, switch)?;
        }
    }
    // For a server that has another maker, the user's flags go with the new pair.
    if matches!(server.maker, Maker::Itself) { apply_settings(wiring, server) } else { Ok(()) }
}

/// RBAC shows that a server may manage its certificate, never that it can stop.
fn require_switches(wiring: &Wiring, server: &Server) -> Attempt {
    let (topology, name) = (wiring.topology, server.pair.secret.unwrap_or_default());
    // One account may serve several programs, of which only the one whose switch is on rotates.
    // During a cut-over, that is the switch which stage 1 has turned off.
    let has_switch = |rotator: Workload| {
        server.rotation.switches.iter().any(|switch| {
            switch.workload.id() == rotator.id()
                || ((!switch.is_off || server.pending().is_some())
                    && topology.facts.rbac.account(switch.workload)
                        == topology.facts.rbac.account(rotator))
        })
    };
    let is_shipped = server.pair.shipped.is_some_and(|found| !found.is_own());
    let mut unswitched = server.rotation.rotators.iter().filter(|&&rotator| !has_switch(rotator));
    let Some(rotator) = unswitched.find(|rotator| is_shipped || !rotator.waits_for_secret(name))
    else {
        return Ok(());
    };
    let resource =
        server.endpoint.recipe.and_then(|recipe| recipe.switch.as_ref()?.resource.as_ref());
    if let Some(kind) = resource.map(|resource| &resource.kind) {
        return Err(Obstacle::new(
            format!("its switch is in a {kind}, and the input does not have exactly one"),
            format!("run certwire on the install together with its {kind}"),
        ));
    }
    if server.endpoint.workload().is_some_and(|own| own.id() != rotator.id()) {
        let reason =
            format!("{} may look after its certificate, and may do other work too", rotator.object);
        let remedy = hint::entry(server, hint::ONLY_JOB, [])
            .with(hint::remove(server, &[rotator.object]), hint::OR_IGNORE);
        return Err(Obstacle::new(reason, remedy).citing(server.made_by.evidence()));
    }
    let reason = format!(
        "{} has the rights to manage the certificate itself, and the manifests show no \
         switch to stop it",
        rotator.object
    );
    let files =
        hint::with_files(server, "if this version has one, after which it only reads these files");
    let remedy = hint::with_any_flag(server, files, "or env: {NAME: VALUE}");
    Err(Obstacle::new(reason, remedy).citing(server.made_by.evidence()))
}

/// Sets the flags and variables that the user gave for the server.
pub fn apply_settings(wiring: &mut Wiring, server: &Server) -> Attempt {
    let Some(container) = server.endpoint.backend() else { return Ok(()) };
    let settings = server.endpoint.given();
    let (description, because) =
        ("the flags and variables in `services`", Conclusion::configured("services"));
    wiring.edit(Verb::Set, container.workload.object, description, &because, |draft| {
        for (name, value) in settings.env.iter().flatten() {
            set_env(draft, container, name, value.as_deref());
        }
        settings.args.iter().flatten().try_for_each(|word| set_flag(draft, container, word))
    })
}

pub fn turn_off(
    wiring: &mut Wiring,
    Switch { change, conclusion, workload, .. }: &Switch,
) -> Attempt {
    let object = change.location().0;
    if let SettingChange::Config { .. } | SettingChange::Field { .. } = change {
        // A server reads such a setting once, and would go on fighting cert-manager for ever.
        let description = "rolls, to read the switch";
        wiring.edit(Verb::Edit, workload.object, description, conclusion, |draft| {
            annotate(workload.template_in(draft), ROTATOR_ANNOTATION, Some("disabled"))
        });
    }
    wiring.edit(Verb::Set, object, &change.to_string(), conclusion, |draft| match change {
        SettingChange::Flag { container, word } => set_flag(draft, *container, word),
        SettingChange::NoFlag { container, name } => remove_flag(draft, *container, name),
        SettingChange::Field { path, value, .. } => {
            set_field(draft, path, value);
            Ok(())
        }
        SettingChange::Env { container, name, value } => {
            set_env(draft, *container, name, value.as_deref());
            Ok(())
        }
        SettingChange::Config { file, path, value, .. } => {
            set_key(draft.entry("data").entry(file), path, value).ok_or_else(|| {
                let remedy = format!("set {} there by hand", path.join("."));
                Obstacle::new(format!("{file} in {object} cannot be edited"), remedy)
            })
        }
    })
}

/// Sets a key in the YAML that `text` holds, and keeps its comments. Null removes the key.
fn set_key(text: &mut Node, path: &[String], value: &Node) -> Option<()> {
    let stream = Stream::parse(text.text().into(), None).ok()?;
    let mut root = stream.roots().next()?.clone();
    set_field(&mut root, path, value);
    let rewrite = BTreeMap::from([(0, Rewrite { root: Some(root), ..Rewrite::default() })]);
    text.assign(stream.rewrite(&rewrite).ok()?);
    Some(())
}

fn set_field(root: &mut Node, path: &[String], value: &Node) {
    let steps: Vec<_> = path.iter().map(|key| Step::Key(key)).collect();
    match steps.split_last() {
        Some((Step::Key(key), parents)) if value.is_null() => _ = root.at_mut(parents).remove(key),
        _ => root.at_mut(&steps).assign(value.clone()),
    }
}
