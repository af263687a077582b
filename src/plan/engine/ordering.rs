//! Gets new objects applied in time for the pods that wait for them.

use std::collections::HashSet;

use crate::k8s::cert_manager::CERTIFICATE_CRD;
use crate::k8s::sync_order::{ARGO_HOOK, ARGO_WAVE, HELM_HOOK, HELM_WEIGHT};
use crate::k8s::sync_order::{Phase, SyncStep, sync_steps};
use crate::k8s::{Kind, Object};
use crate::topology::Topology;

/// The last phase and sync wave in which Argo CD applies anything of the install. `None` if no
/// object may be moved to an earlier wave.
pub fn last_sync_step(topology: &Topology) -> Option<SyncStep> {
    let install = topology.install;
    // The install has cert-manager's CRDs, and an earlier wave would come before them.
    if install.get(Kind::CustomResourceDefinition, "", CERTIFICATE_CRD).is_some() {
        return None;
    }
    // What a render removes does not count, or a second render would give other waves.
    let bootstraps = topology.servers.iter().flat_map(|server| &server.bootstraps);
    let going: HashSet<_> = bootstraps.map(|bootstrap| bootstrap.workload.id()).collect();
    let stays = |object: &&Object| {
        let may_go = object.kind.is_rbac() || object.kind == Kind::Secret;
        !(may_go || object.is_own() || going.contains(&object.id))
    };
    install.objects().iter().filter(stays).flat_map(sync_steps).max()
}

/// The annotations for an object that `pods` wait for. One without a value is to be removed.
///
/// Argo CD fails a sync if a later wave finds a CA Issuer not yet ready, so a CA and its signer go
/// one wave before the leaf. For those two, `last` is [`last_sync_step`], and for others `None`.
pub fn annotations(
    pods: &[&Object],
    last: Option<SyncStep>,
) -> [(&'static str, Option<String>); 4] {
    let hook = |key, early: &[&str]| {
        let mut hooks = pods.iter().filter_map(|pods| pods.annotation(key));
        let is_early = |events: &&str| events.split(',').any(|event| early.contains(&event.trim()));
        hooks.find(is_early).map(String::from)
    };
    let argo = hook(ARGO_HOOK, &["PreSync"]);
    let helm = hook(HELM_HOOK, &["pre-install"]).or_else(|| hook(HELM_HOOK, &["pre-upgrade"]));
    let weights = pods.iter().filter_map(|pods| pods.annotation(HELM_WEIGHT)?.trim().parse().ok());
    let weight = helm.as_ref().map(|_| weights.fold(0, i64::min).saturating_sub(1));

    let phase = if argo.is_some() || helm.is_some() { Phase::Before } else { Phase::Main };
    let unstated = weight.unwrap_or(0);
    let wave = pods
        .iter()
        .flat_map(|pods| sync_steps(pods))
        .map(|step| step.wave)
        .fold(unstated, i64::min);
    let wave = wave.saturating_sub((last > Some(SyncStep { phase, wave })).into());
    [
        (ARGO_WAVE, (wave != unstated).then(|| wave.to_string())),
        (ARGO_HOOK, argo),
        (HELM_HOOK, helm),
        (HELM_WEIGHT, weight.map(|weight| weight.to_string())),
    ]
}
