//! Tells the user what a change means for a cluster on which the install is running.

use time::Duration;

use super::schedule::Schedule;
use crate::change::Stage;
use crate::diagnostic::{Attempt, Obstacle};
use crate::k8s::pending::Pending;
use crate::k8s::{self, Call, Kind, secret};
use crate::pki::Certificate;
use crate::plan::engine::wiring::Wiring;
use crate::plan::provider::leaf::Leaf;
use crate::topology::{Maker, Server};

/// The stage that the leaf `earlier` is at after this render. Files that are edited in place keep
/// what a later stage did to them, while a generated part is made anew.
pub fn stage_to_record(wiring: &Wiring, earlier: Option<k8s::Certificate>) -> Option<u8> {
    let stage = wiring.terms.stage.number();
    match earlier.filter(|leaf| !leaf.object.is_read_back).and_then(Pending::of) {
        Some(pending) => pending.stage.and(pending.stage.max(stage)),
        None => stage,
    }
}

/// Says what to wait for after this stage, and what to commit then.
pub fn describe_stage(wiring: &mut Wiring, servers: &[&Server], schedule: &Schedule) {
    let (stage, namespace) = (wiring.terms.stage, servers[0].endpoint.namespace);
    let is_one_namespace = servers.iter().all(|server| server.endpoint.namespace == namespace);
    let scope = match is_one_namespace && is_label(namespace) {
        true => format!(" -n {namespace}"),
        false => String::new(),
    };
    let wait = match stage.number().filter(|_| schedule.issue <= stage) {
        Some(number) => format!("`certwire status{scope} --set cutover={number} --wait 10m`"),
        // With no Certificate yet, nothing in the cluster says which stage it is at.
        None => "until its old pods are gone".into(),
    };
    let (headline, next) = match stage {
        Stage::First => ("stage 1 of its cut-over", "set `cutover: 2`"),
        _ => ("stage 2 of its cut-over", "remove `cutover`"),
    };
    wiring.report.headline = headline;
    wiring.report.advise("wait", wait);
    wiring.report.advise("next", next.into());
    servers.iter().for_each(|server| warn_if_minted_anew(wiring, server));
}

/// Whether `name` is safe to paste into a shell.
fn is_label(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

/// Warns of a chart that makes a new CA on each render, whose bundle is never the live one.
fn warn_if_minted_anew(wiring: &mut Wiring, server: &Server) {
    let now = wiring.environment.now;
    let is_new = |old: &Certificate| (now - old.not_before).abs() < Duration::minutes(10);
    let is_unknown = wiring.environment.host.minted_secrets.is_none();
    if is_unknown && inline_certificate(server).as_ref().is_some_and(is_new) {
        let name = server.endpoint.qualified_name();
        let message = format!(
            "the inline certificate of {name} was made minutes ago, and the stages need the one \
             that is live"
        );
        let help = "if each build makes a new one, give the chart the live pair as values first";
        wiring.report.warn(message, help, None);
    }
}

/// Says whether the plain output can fail calls on a cluster that has not been through the stages.
pub fn describe_one_step(wiring: &mut Wiring, servers: &[&Server], schedule: &Attempt<Schedule>) {
    let (topology, config) = (wiring.topology, wiring.config);
    // A change to a vendor's object that was due after the recorded stage shows that one was skipped.
    let reached = servers.iter().map(|server| server.pending()?.stage).min().flatten();
    let has_skipped = wiring.changes.actions().iter().any(|action| {
        action.stage.is_some_and(|due| due.number() > reached)
            && !matches!(action.object.kind, Kind::Certificate | Kind::Issuer)
    });
    let is_prepared = servers.iter().all(|server| server.pending().is_some()) && !has_skipped;
    if is_prepared || config.keep_ca_bundle {
        return;
    }
    let risk = one_step_risk(servers[0]);
    if let Err(Obstacle { reason, .. }) = schedule {
        let help = "choose a time when calls may fail until its pods have rolled";
        return wiring.report.warn(format!("{risk}; {reason}"), help, None);
    }
    // cainjector adds the CA long before a pod has the pair, and nothing takes it out again.
    let is_unhindered = |server: &&Server| {
        let is_plain =
            |call: &Call| call.node.get("caBundle").is_none() && !call.skips_verification();
        matches!(server.maker, Maker::Bootstrap | Maker::Retired | Maker::Nobody)
            && server.rotation.switches.iter().all(|switch| switch.is_off)
            && topology.calls_to(server).all(|(_, call)| is_plain(call))
    };
    if servers.iter().all(is_unhindered) {
        wiring.report.advise("live", "one step is enough, from cert-manager 1.19".into());
    } else {
        let help = "commit `cutover: 1`, then `cutover: 2`, then this";
        wiring.report.warn(format!("{risk}; `cutover` avoids that"), help, None);
    }
}

/// Warns that bundles which are written into the manifests lose the old CA before the pods do.
pub fn describe_move_to_offline(wiring: &mut Wiring, servers: &[&Server]) {
    let topology = wiring.topology;
    let is_moved = |server: &&&Server| {
        server.endpoint.is_called() && !matches!(server.maker, Maker::Offline(_))
    };
    let Some(server) = servers.iter().find(is_moved) else { return };
    let is_pinned = topology.calls_to(server).all(|(_, call)| call.has_real_bundle());
    let help = match is_pinned {
        true if wiring.config.keep_ca_bundle => return,
        true => "for the one release that cuts a live cluster over, set `keepCaBundle: true`",
        false => "choose a time when calls may fail until its pods have the new pair",
    };
    wiring.report.warn(one_step_risk(server), help, None);
}

fn one_step_risk(server: &Server) -> String {
    let name = server.endpoint.qualified_name();
    format!("on a live cluster, applying this in one step can fail calls to {name}")
}

/// Warns that a revert alone will not bring the old pair back, since its Secret is overwritten.
pub fn warn_about_overwriting(wiring: &mut Wiring, leaf: &Leaf, cause: &Obstacle) {
    let is_shipped =
        |server: &&Server| matches!(server.maker, Maker::Inline(_) | Maker::Offline(_));
    if leaf.servers.iter().any(is_shipped) {
        // The manifests have that pair, so a revert brings it back.
        return;
    }
    wiring.report.warn(
        format!(
            "cert-manager will overwrite the old pair in Secret {}/{}, since something else needs \
             that name",
            leaf.namespace, leaf.secret
        ),
        "to roll back, revert and delete that Secret, so that its old maker fills it again",
        cause.evidence.first().cloned(),
    );
}

/// Says that a Secret which the vendor made immutable is replaced by one that is not.
pub fn warn_if_immutable(wiring: &mut Wiring, leaf: &Leaf) {
    if let Some(old) = leaf.servers[0].pair.shipped.filter(|old| old.node["immutable"].is_true()) {
        wiring.report.warn(
            format!("{old} is immutable, and Secret {}, which replaces it, cannot be", leaf.secret),
            "if a policy requires immutable Secrets, exempt it: cert-manager renews it in place",
            None,
        );
    }
}

/// The serving certificate that is written into the manifests.
fn inline_certificate(server: &Server) -> Option<Certificate> {
    let Maker::Inline(inline) = server.maker else { return None };
    secret::serving_certificate(inline)
}
