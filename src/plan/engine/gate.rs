//! The gate: a name alone never gets a workload or an init container removed, or a switch set.

use super::hint::{self, ONLY_JOB, OR_IGNORE};
use crate::change::{Permit, Refusal};
use crate::diagnostic::{Attempt, Conclusion, Evidence, Key, Obstacle};
use crate::evidence::effects::{self, Awaited, Effect, Step};
use crate::k8s::{Answer, Container, secret};
use crate::topology::{Role, Server, SettingChange, Switch, Topology, doubts_about_init};

/// Permits for the Jobs and deployers of `group`, or a hint with which the user vouches for them.
pub fn bootstraps<'a>(topology: &Topology<'a>, group: &[&Server<'a>]) -> Attempt<Vec<Permit<'a>>> {
    Permit::bootstraps(topology, group).map_err(|refusals| {
        let Refusal { server, bootstrap, reason, evidence } = &refusals[0];
        let objects: Vec<_> = refusals.iter().map(|it| it.bootstrap.workload.object).collect();
        let comment = match bootstrap.role {
            Role::MayWrite => OR_IGNORE,
            _ => "",
        };
        let hint = hint::entry(server, ONLY_JOB, []).with(hint::remove(server, &objects), comment);
        Obstacle::new(reason, hint).citing(evidence.iter().cloned())
    })
}

/// That the init container which makes the server's pair does nothing else.
pub fn init_container<'a>(
    topology: &Topology<'a>,
    server: &Server<'a>,
    init: Container<'a>,
) -> Attempt<Conclusion> {
    let (object, name) = (init.workload.object, init.name());
    if let Some(recipe) = server.endpoint.recipe.filter(|recipe| recipe.is_bootstrap(init)) {
        let evidence = Evidence::recipe(recipe, format!("init container {name} is its bootstrap"));
        let claim = format!("init container {name} only makes the pair");
        return Ok(Conclusion::new(claim, [evidence]));
    }
    let paths = server.pair.files().map(|(_, file)| file.path.as_str()).chain([secret::CA_KEY]);
    let own: Vec<_> = paths.filter_map(|path| path.rsplit('/').next()).collect();
    let is_consumer = |kind, name: &str| {
        let mut consumers = topology.consumers_of(server).into_iter();
        consumers.any(|found| (found.object.kind, found.object.name) == (kind, name))
    };
    let steps = effects::with_waits(topology.install, init);
    let polls =
        steps.iter().any(|it| matches!(&it.effect, Effect::Waits(it) if *it != Awaited::Time));
    let is_harmless = |step: &Step| match &step.effect {
        Effect::MakesCertificate | Effect::Names(_) | Effect::Waits(Awaited::SigningRequest) => {
            true
        }
        Effect::Waits(Awaited::Object(kind, name)) => is_consumer(*kind, name),
        // What it polls for is judged by itself. With nothing to poll, it waits for something unseen.
        Effect::Waits(Awaited::Time) => polls,
        Effect::WritesFile { path, is_input } => {
            *is_input || path.text.rsplit('/').next().is_some_and(|file| own.contains(&file))
        }
        Effect::PublishesCa(to) if to.failure_policy.is_none() => is_consumer(to.kind, &to.name),
        _ => false,
    };
    let is_opaque = matches!(&steps[..], [only] if only.effect == Effect::Opaque);
    let (harmless, others): (Vec<_>, Vec<_>) = steps.into_iter().partition(is_harmless);
    let doubts = match is_opaque {
        true => doubts_about_init(&topology.facts, &server.endpoint, init),
        false => others.into_iter().map(|step| step.evidence).collect(),
    };
    let shared = server.pair.mount.as_ref().map(|mount| mount.volume_index);
    let writable = init
        .mounts()
        .filter(|mount| Some(mount.volume_index) != shared && mount.config_maps().next().is_none());
    let writable = writable
        .map(|mount| Evidence::at(object, mount.node, format!("it also mounts {}", mount.path)));
    let opposing: Vec<_> = doubts.into_iter().chain(writable).collect();
    let makes_pair = harmless.iter().any(|step| step.effect == Effect::MakesCertificate);
    if opposing.is_empty() && (makes_pair || is_opaque) {
        let claim = format!("init container {name} only makes the pair");
        let evidence = harmless.into_iter().map(|step| step.evidence);
        return Ok(Conclusion::new(claim, evidence.chain(server.made_by.evidence())));
    }
    let reason = format!(
        "init container {name} of {object} may make its certificate, and may do other work too"
    );
    let remedy =
        hint::entry(server, ONLY_JOB, [Key::Remove(vec![format!("initContainer/{name}")])]);
    Err(Obstacle::new(reason, remedy).citing(opposing))
}

/// Whether `switch` may be set. The user's own `args` or `env` settle one that is in doubt.
pub fn switch(server: &Server, switch: &Switch) -> Attempt<bool> {
    if switch.governs == Answer::Yes || server.endpoint.is_switched_by_user() {
        return Ok(switch.governs == Answer::Yes);
    }
    let reason = format!(
        "{} has what is named like a switch for its own certificate, and its rights do not \
         confirm that",
        switch.workload.object
    );
    let (flags, comment) = match &switch.change {
        SettingChange::Flag { word, .. } => (vec![word.clone()], "or [] to leave it as it is"),
        _ => (Vec::new(), "and turn the switch off yourself if it is one"),
    };
    let remedy = hint::entry(server, "say what stops the server from making its own", [])
        .with(Key::Args(flags), comment);
    Err(Obstacle::new(reason, remedy).citing(switch.conclusion.evidence()))
}
