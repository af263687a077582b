//! Stops a server from managing its own certificate.

use std::collections::BTreeMap;

use super::container::{set_env, set_flag};
use super::preflight::is_vouched_for;
use super::wiring::{Wiring, settings_hint};
use crate::k8s::{Object, Workload};
use crate::obstacle::Obstacle;
use crate::topology::{Maker, Server, Switch, Throw};
use crate::yaml::{Node, Rewrite, Step, Stream};

pub fn throw_all<'a>(wiring: &mut Wiring<'_, 'a>, server: &Server<'a>) -> Result<(), Obstacle> {
    let switches = wiring.topology.switches(server);
    if matches!(server.maker, Maker::Itself) && server.further.is_none() && !is_vouched_for(server)
    {
        stoppable(wiring, server, &switches)?;
    }
    switches
        .iter()
        .filter(|switch| !switch.thrown)
        .try_for_each(|switch| throw(wiring, &switch.throw))?;
    apply_settings(wiring, server)
}

/// RBAC shows that a server manages its certificate, never that it can stop.
fn stoppable<'a>(
    wiring: &Wiring<'_, 'a>,
    server: &Server<'a>,
    switches: &[Switch<'a>],
) -> Result<(), Obstacle> {
    let rbac = &wiring.topology.rbac;
    // One account may serve several programs, of which only the one whose switch is on rotates.
    let covered = |rotator: &&Workload<'a>| {
        switches.iter().any(|it| {
            it.workload.id() == rotator.id()
                || (!it.thrown && rbac.account(it.workload) == rbac.account(**rotator))
        })
    };
    let waits = |rotator: &&Workload| {
        let name = server.pair.secret.as_deref().unwrap_or_default();
        wiring.topology.install.get(crate::k8s::Kind::Secret, server.namespace, name).is_none()
            && rotator.secret_sources().any(|source| source.name() == name && !source.is_optional())
    };
    let Some(rotator) = server.rotators.iter().find(|rotator| !covered(rotator) && !waits(rotator))
    else {
        return Ok(());
    };
    Err(Obstacle::new(
        format!(
            "{} manages the certificate itself, and the manifests show no switch to stop it",
            rotator.object
        ),
        settings_hint(
            server,
            "if this version has one",
            "\n  args: [--FLAG]  # or env: {NAME: VALUE}",
        ),
    ))
}

/// Sets the flags and variables that the user gave for the server.
pub fn apply_settings(wiring: &mut Wiring, server: &Server) -> Result<(), Obstacle> {
    let (Some(settings), Some(container)) = (server.settings, server.backend()) else {
        return Ok(());
    };
    wiring.watch(container.workload.object, "the flags and variables in `services`", |wiring| {
        for word in settings.args.iter().flatten() {
            set_flag(wiring, container, word)?;
        }
        for (name, value) in settings.env.iter().flatten() {
            set_env(wiring, container, name, value.as_deref());
        }
        Ok(())
    })
}

pub fn throw(wiring: &mut Wiring, throw: &Throw) -> Result<(), Obstacle> {
    wiring.watch(throw.location().0, &throw.to_string(), |wiring| match throw {
        Throw::Flag { container, word } => set_flag(wiring, *container, word),
        Throw::Env { container, name, value } => {
            set_env(wiring, *container, name, value.as_deref());
            Ok(())
        }
        Throw::Config { config_map, file, path, value } => {
            set_config(wiring, config_map, file, path, value)
        }
    })
}

/// Sets a key in the YAML text inside a ConfigMap, and keeps that text's comments.
fn set_config(
    wiring: &mut Wiring,
    config_map: &Object,
    file: &str,
    path: &[String],
    value: &Node,
) -> Result<(), Obstacle> {
    let failed = || {
        Obstacle::new(
            format!("{file} in {config_map} cannot be edited"),
            format!("set {} there by hand", path.join(".")),
        )
    };
    if config_map.node["immutable"].is_true() {
        return Err(failed());
    }
    let text = wiring.change.edit(config_map).entry("data").entry(file);
    let stream = Stream::parse(text.text().into(), None).map_err(|_| failed())?;
    let mut root = stream.roots().next().ok_or_else(failed)?.clone();
    let steps: Vec<_> = path.iter().map(|key| Step::Key(key)).collect();
    match steps.split_last() {
        Some((Step::Key(key), parents)) if value.is_null() => _ = root.at_mut(parents).remove(key),
        _ => root.at_mut(&steps).assign(value.clone()),
    }
    let rewrite = BTreeMap::from([(0, Rewrite { root: Some(root), ..Rewrite::default() })]);
    text.assign(stream.rewrite(&rewrite).map_err(|_| failed())?);
    wiring.warn(
        format!("running pods do not notice the change to {config_map}"),
        "on a live cluster, restart them if the apply does not",
    );
    Ok(())
}
