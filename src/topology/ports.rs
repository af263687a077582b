//! Which of a container's pairs a port presents. A port does not say, but its callers do: they
//! trust one CA.

use std::collections::HashMap;

use super::endpoint::Endpoint;
use crate::evidence::{Facts, lexicon};
use crate::k8s::{Container, secret};

/// Of the several Secrets that the container mounts, those that could serve `endpoint`'s calls.
pub fn trusted_secrets<'a>(facts: &Facts<'a>, endpoint: &Endpoint<'a>) -> Vec<&'a str> {
    let Some(container) = endpoint.backend() else { return Vec::new() };
    let for_other_use = mounts_for_other_use(container);
    let mounts = container.mounts().filter(|mount| for_other_use.get(&mount.path) != Some(&true));
    let mut names: Vec<_> = mounts.flat_map(|it| it.secrets()).map(|it| it.name()).collect();
    names.sort_unstable();
    names.dedup();
    let is_choice = container.mounts().flat_map(|mount| mount.secrets()).nth(1).is_some();
    names.retain(|name| is_choice && is_trusted(facts, endpoint, name));
    names
}

/// By the path of each mount that settings point into, whether all of them speak of another use.
fn mounts_for_other_use(container: Container) -> HashMap<String, bool> {
    let mut found = HashMap::new();
    for setting in container.settings() {
        for mount in setting.value.iter().flat_map(|path| container.mounts_above(path)) {
            *found.entry(mount.path).or_insert(true) &= lexicon::says_other_use(&setting.name);
        }
    }
    found
}

/// Whether the certificate in the Secret `name` has `endpoint`'s host, and a CA that a caller has.
pub fn is_trusted(facts: &Facts, endpoint: &Endpoint, name: &str) -> bool {
    let (namespace, host) = (endpoint.namespace, endpoint.host());
    let name = facts.secrets.current_name(namespace, name);
    let inline = facts.install.secret(namespace, name);
    let mut chains: Vec<_> = inline.into_iter().flat_map(secret::chains).collect();
    chains.retain(|chain| chain[0].covers(&host));
    let mut writers = facts.issuance.writers(namespace, name);
    writers.retain(|leaf| leaf.covers(&host) && leaf.is_for_port(endpoint.port));
    facts.calls_to(endpoint).any(|(consumer, call)| match facts.injection(consumer).source() {
        Some(source) => writers.iter().any(|&leaf| facts.issuance.may_verify(source, leaf)),
        None => (chains.iter())
            .any(|chain| chain[0].chains_to(&chain[1..], &call.bundle().into_certificates())),
    })
}
