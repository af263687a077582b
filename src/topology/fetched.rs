//! The Secrets that a server could be reading its pair from through the API.

use indexmap::IndexMap;

use super::candidate::Candidates;
use super::endpoint::Endpoint;
use super::ports;
use crate::diagnostic::Evidence;
use crate::evidence::effects::Effect;
use crate::evidence::{Facts, lexicon};
use crate::k8s::Answer;
use crate::k8s::permissions::Request;
use crate::k8s::secret::{self, Part};

#[derive(Clone)]
pub struct Fetched<'a> {
    pub name: &'a str,
    /// It holds a pair under cert-manager's keys, and the server could not be the one to fill it.
    pub is_shown: bool,
    pub evidence: Vec<Evidence>,
}

/// Those that `endpoint`'s server may read and that nothing mounts, or that it is told the name of.
pub fn all<'a>(
    facts: &Facts<'a>,
    candidates: &Candidates<'a>,
    endpoint: &Endpoint<'a>,
) -> Vec<Fetched<'a>> {
    let Some(container) = endpoint.backend() else { return Vec::new() };
    let (namespace, permissions) = (endpoint.namespace, facts.rbac.permissions(container.workload));
    let mut found = IndexMap::new();
    for setting in container.settings() {
        let is_pairs = lexicon::names_pair_secret(&setting.name);
        let name = setting.value.as_deref().filter(|name| !name.is_empty() && !name.contains('/'));
        if let Some(name) =
            name.filter(|name| is_pairs || facts.accounts_for_secret(namespace, name))
        {
            found.insert(name, Evidence::setting(container, setting, "names the Secret"));
        }
    }
    for (name, evidence) in trusted(facts, endpoint) {
        if facts.secrets.volumes(namespace, name).is_empty()
            && facts.secrets.key_references(namespace, name).is_empty()
        {
            found.entry(name).or_insert(evidence);
        }
    }
    let readable = found.into_iter().filter_map(|(name, evidence)| {
        let request = Request::secret(namespace, name);
        let grant = permissions.grant(&["get", "list"], request)?;
        let has_keys = has_issued_keys(facts, candidates, namespace, name);
        let is_shown = has_keys == Answer::Yes && !permissions.may_write(request);
        let evidence = vec![evidence, Evidence::grant(grant)];
        (has_keys != Answer::No).then_some(Fetched { name, is_shown, evidence })
    });
    readable.collect()
}

/// The Secrets whose certificate names the Service, and has a CA that its callers trust.
fn trusted<'a>(facts: &Facts<'a>, endpoint: &Endpoint<'a>) -> Vec<(&'a str, Evidence)> {
    let host = endpoint.host();
    let shipped = facts.secrets.naming(&host).filter(|it| it.namespace == endpoint.namespace);
    let mut issued = facts.issuance.naming(&host);
    // A vendor's Certificate may be unmounted by mistake. So may certwire's for an aggregated server,
    // if an upgrade took the mount away.
    let mounted_by_render = format!("{}-tls", endpoint.name);
    issued.retain(|leaf| {
        leaf.is_own() && !(endpoint.is_aggregated && leaf.secret_name() == mounted_by_render)
    });
    let issued = issued.into_iter().map(|leaf| (leaf.secret_name(), leaf.object));
    let all = shipped.map(|object| (object.name, object)).chain(issued);
    all.filter(|(name, _)| ports::is_trusted(facts, endpoint, name))
        .map(|(name, object)| {
            (name, Evidence::of(object, format!("its callers trust the pair in Secret {name}")))
        })
        .collect()
}

/// A server that reads other keys through the API cannot be given them with `items`.
fn has_issued_keys(facts: &Facts, candidates: &Candidates, namespace: &str, name: &str) -> Answer {
    let is_issued = |key: &str| Part::of_issued_key(key).is_some();
    if let Some(inline) = facts.install.secret(namespace, name) {
        return secret::keys(inline).all(is_issued).into();
    }
    let writes_them = |effect: &Effect| match effect {
        // A server that cannot publish a CA has no use for that key.
        Effect::WritesSecret(write) if write.name == name && !write.keys.is_empty() => {
            write.keys.iter().all(|(key, part)| is_issued(key) || *part == Some(Part::Ca))
        }
        _ => false,
    };
    let is_written = !facts.issuance.writers(namespace, name).is_empty()
        || candidates.naming(namespace, name).iter().any(|job| job.effects().any(writes_them));
    if is_written { Answer::Yes } else { Answer::Unknown }
}
