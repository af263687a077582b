//! The order in which one group is repaired.

use super::{certificate, harden, injection, issuer, workload};
use crate::config::{self, Existing};
use crate::diagnostic::Attempt;
use crate::plan::engine::wiring::Wiring;
use crate::plan::provider::own_ca;
use crate::plan::steps::rbac::{self, Earlier};
use crate::plan::steps::{bootstrap, keys, ports, preflight, trim};
use crate::topology::{Role, Server};

pub fn run(wiring: &mut Wiring, servers: &[&Server]) -> Attempt {
    let consumers = wiring.begin(servers, "repaired its cert-manager setup");
    let mut leaves: Vec<_> = servers.iter().filter_map(|server| server.leaf()).collect();
    leaves.sort_by_key(|leaf| (leaf.object.namespace, leaf.object.name));
    leaves.dedup_by_key(|leaf| leaf.object.id);
    let has_rival = |server: &&Server| {
        server.leaf().is_some() && server.bootstraps.iter().any(|found| found.role == Role::Writes)
    };
    let removes_bootstraps =
        wiring.config.bootstrap == config::Bootstrap::Remove && servers.iter().any(has_rival);
    if removes_bootstraps {
        bootstrap::stop(wiring, servers)?;
        servers.iter().try_for_each(|server| bootstrap::remove_rest(wiring, server))?;
    }
    for server in servers {
        // The vendor's new release brings a Certificate of its own.
        let earlier = server.earlier.filter(|_| server.leaf().is_some_and(|leaf| !leaf.is_own()));
        wiring.changes.retire(earlier.map(|own| own.object), &server.made_by);
        if earlier.is_some() {
            let name = server.endpoint.qualified_name();
            wiring.report.warn(
                format!("the vendor now has a Certificate for {name}, which takes the place of certwire's"),
                "its CA is another, so calls can fail until cainjector has added that to the bundles",
                None,
            );
        }
        own_ca::settle(wiring, server);
    }
    for &leaf in &leaves {
        let is_served = |server: &&Server| server.leaf() == Some(leaf);
        let served: Vec<_> = servers.iter().copied().filter(is_served).collect();
        certificate::repair(wiring, leaf, &served)?;
        served.iter().try_for_each(|server| workload::repair(wiring, server, leaf))?;
        rbac::grant(wiring, &served, leaf.secret_name(), Earlier::Kept)?;
        if removes_bootstraps {
            keys::keep_file_names(wiring, &served, leaf.secret_name())?;
        }
    }
    let mut source = issuer::follow(wiring, servers, &leaves)?;
    if wiring.config.existing == Existing::Harden && source.is_none() {
        source = harden::run(wiring, servers, &leaves)?;
    }
    consumers
        .iter()
        .try_for_each(|consumer| injection::repair(wiring, consumer, source.as_deref()))?;
    trim::run(wiring, servers);
    if wiring.changes.actions().is_empty() {
        return Ok(());
    }
    preflight::one_program(servers)?;
    if source.is_some() {
        ports::stay_apart(servers)?;
    }
    ports::check(wiring.topology, servers)
}
