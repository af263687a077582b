//! The Secret that holds the old pair. A rollback needs it, so cert-manager should not write over it.

use super::old_keys::{self, Names};
use super::product;
use crate::change::{Verb, annotate, set_sync_option};
use crate::diagnostic::{Attempt, Obstacle};
use crate::evidence::text::config_files;
use crate::k8s::pending::Pending;
use crate::k8s::secret::{self, Part};
use crate::k8s::{Object, Workload};
use crate::plan::engine::hint;
use crate::plan::engine::wiring::Wiring;
use crate::plan::provider::leaf::Leaf;
use crate::topology::{Maker, Server, Topology};

const HELM_POLICY: &str = "helm.sh/resource-policy";

/// Whether `leaf`, under the name that its Secret has so far, could replace the old pair.
pub fn would_be_overwritten(topology: &Topology, leaf: &Leaf) -> bool {
    let (servers, name) = (&leaf.servers, leaf.secret.as_str());
    if servers[0].pair.secret != Some(name) || servers[0].serves_earlier() {
        return false;
    }
    // cert-manager leaves other keys of a Secret alone.
    let is_apart = |keys: Names| {
        keys.has_pair() && keys.all().iter().all(|(_, key)| Part::of_issued_key(key).is_none())
    };
    !(servers.iter().all(|server| is_made_by_job(server))
        && old_keys::of(topology, servers, name).is_ok_and(is_apart))
}

fn is_made_by_job(server: &Server) -> bool {
    matches!(server.maker, Maker::Bootstrap | Maker::Retired)
}

/// Whether the server's Secret is the user's, who has not let the new pair replace theirs.
pub fn stays(server: &Server) -> bool {
    server.is_supplied_by_user() && !is_named(server)
}

/// Whether the Secret that `leaf` would overwrite [`stays`]. That is an obstacle if a server cannot
/// be given another.
pub fn is_users(leaf: &Leaf) -> Attempt<bool> {
    let supplied = leaf.servers.iter().find(|server| stays(server));
    let Some(server) = supplied.filter(|_| !leaf.servers.iter().any(|server| is_named(server)))
    else {
        return Ok(false);
    };
    if !leaf.servers.iter().any(|server| needs_name(server)) {
        return Ok(true);
    }
    let reason = format!("it needs the name of Secret {}, which the user supplies", leaf.secret);
    Err(Obstacle::new(reason, hint::to_overwrite(server)).citing(server.made_by.evidence()))
}

fn needs_name(server: &Server) -> bool {
    server.pair.through_api || product::keeps_secret_name(server)
}

/// Whether `leaf` can go into a Secret of another name than the old pair's.
pub fn can_be_left(leaf: &Leaf) -> bool {
    !leaf.servers.iter().any(|server| is_named(server) || needs_name(server))
}

fn is_named(server: &Server) -> bool {
    server.endpoint.given().secret_name.is_some()
}

/// Keeps what the cluster has in the old Secret, where a revert could not bring that back.
pub fn protect(wiring: &mut Wiring, server: &Server) {
    // A chart may find its pair with `lookup`, and would make another if Helm had deleted it.
    if let Maker::Inline(old) = server.maker
        && wiring.environment.host.is_applied_by_helm(old)
    {
        let description = "is kept by Helm, since it is the way back";
        wiring.edit(Verb::Edit, old, description, &server.made_by, |draft| {
            annotate(draft, HELM_POLICY, Some("keep"))
        });
    }
    let is_at_risk = |found: &&Object| secret::is_empty(found) && !stays(server);
    let Some(placeholder) = server.pair.shipped.filter(is_at_risk) else { return };
    let description = "is neither emptied nor pruned, since it is the way back";
    wiring.edit(Verb::Edit, placeholder, description, &server.made_by, |draft| {
        annotate(draft, "kustomize.toolkit.fluxcd.io/prune", Some("disabled"));
        annotate(draft, HELM_POLICY, Some("keep"));
        set_sync_option(draft, "Prune", "false");
        // Nothing would fill it again after an apply of blank values.
        if secret::keys(placeholder).next().is_some() {
            draft.remove("data");
            draft.remove("stringData");
            set_sync_option(draft, "ServerSideApply", "true");
        }
    });
}

/// What the next stage must know about a leaf that is not served yet. `keys` is from [`keys`].
pub fn record<'r>(
    topology: &Topology<'r>,
    leaf: &Leaf<'_, 'r>,
    keys: &'r Option<Names>,
) -> Pending<'r> {
    let first = leaf.servers[0];
    let mut config_maps = first.pending().unwrap_or_default().old_config_maps;
    let bootstraps = leaf.servers.iter().flat_map(|server| &server.bootstraps);
    for container in bootstraps.map(|found| found.workload).flat_map(Workload::all_containers) {
        let files = config_files(topology.install, container).into_iter();
        config_maps.extend(files.map(|file| file.config_map.name));
    }
    config_maps.sort_unstable();
    config_maps.dedup();
    Pending {
        old_secret: first.pair.secret,
        had_bootstrap: leaf.servers.iter().any(|server| is_made_by_job(server)),
        old_keys: keys.as_ref().map(Names::all),
        old_config_maps: config_maps,
        ..Pending::default()
    }
}

/// The keys of the old Secret, if later stages could not find them out: stage 1 removes the Job that
/// writes them, and the blank values that list them.
pub fn keys(topology: &Topology, leaf: &Leaf) -> Option<Names> {
    let first = leaf.servers[0];
    let name = first.pair.secret?;

    let is_lost = leaf.servers.iter().any(|server| is_made_by_job(server))
        || (first.pair.has_shipped_keys() && first.pair.shipped.is_some_and(secret::is_empty))
        || first.pending().is_some_and(|pending| pending.old_keys.is_some());
    is_lost.then(|| old_keys::of(topology, &leaf.servers, name).unwrap_or_default())
}
