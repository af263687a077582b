//! No copy of an old CA remains where a pod, a script or a rotator can use it.

use std::collections::{BTreeMap, HashMap};

use super::comparison::{Comparison, Move};
use crate::evidence::lexicon::Words;
use crate::evidence::mentions::{self, Target};
use crate::evidence::{Evidence, Obstacle};
use crate::k8s::permissions::Request;
use crate::k8s::{Kind, Object, secret};
use crate::pki::{self, Certificate};
use crate::plan::Failure;
use crate::topology::Maker;
use crate::yaml::Node;

/// How a PEM block starts, as it is and in base64.
const PEM_STARTS: [&str; 2] =
    ["-----BEGIN CERTIFICATE-----", "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t"];

/// A copy of the old CA of the server that `moved` names.
struct Copy<'m, 'c> {
    moved: &'m Move<'c>,
    holder: &'c Object<'c>,
    node: &'c Node,
}

pub fn check(comparison: &Comparison) -> Vec<Failure> {
    let mut old: HashMap<String, Vec<&Move>> = HashMap::new();
    for moved in &comparison.moves {
        for ca in old_authorities(comparison, moved) {
            old.entry(ca.pem()).or_default().push(moved);
        }
    }
    let mut copies = Vec::new();
    for &holder in comparison.remaining.iter().filter(|object| !old.is_empty() && !object.is_own())
    {
        let mut found = Vec::new();
        certificates_in(holder.node, &mut found);
        for (node, certificate) in found {
            copies.extend(old.get(&certificate.pem()).into_iter().flatten().map(|moved| Copy {
                moved,
                holder,
                node,
            }));
        }
    }
    let stores: BTreeMap<_, _> = copies
        .iter()
        .map(|copy| (copy.holder.id, copy.holder))
        .filter(|(_, holder)| is_store(holder))
        .collect();
    let (ids, targets): (Vec<_>, Vec<_>) = stores
        .values()
        .flat_map(|store| Target::all(store).map(|target| (store.id, target)))
        .unzip();
    let mut users = HashMap::new();
    for mention in mentions::find(&targets, &comparison.remaining) {
        users
            .entry(ids[mention.target])
            .or_insert_with(|| mention.evidence(&comparison.after.install[mention.referrer]));
    }
    let judge = |Copy { moved, holder, node }: Copy| {
        let used = match users.get(&holder.id) {
            Some(user) => Some(user.clone()),
            None if is_store(holder) => Some(api_reader(comparison, moved, holder)?),
            None => None,
        };
        let place =
            if holder.kind == Kind::Secret { &holder.node["metadata"]["name"] } else { node };
        let evidence = [Evidence::at(holder, place, "it holds the old CA")].into_iter().chain(used);
        let reason = format!(
            "its old CA lives on in {holder}, and whoever trusts that would refuse the new \
             certificate"
        );
        let obstacle = Obstacle::new(reason, "have that CA come from the issued Secret's `ca.crt`")
            .citing(evidence);
        Some(comparison.failure(moved.service, Some(holder), obstacle))
    };
    copies.into_iter().filter_map(judge).collect()
}

fn is_store(object: &Object) -> bool {
    matches!(object.kind, Kind::Secret | Kind::ConfigMap)
}

/// The certificates by which clients could verify the server's old one.
fn old_authorities(comparison: &Comparison, Move { before, .. }: &Move) -> Vec<Certificate> {
    let calls = comparison.before.calls_to(before);
    let mut all: Vec<_> = calls.flat_map(|(_, call)| call.bundle().into_certificates()).collect();
    if let Maker::Inline(inline) = before.maker {
        all.extend(
            secret::keys(inline).flat_map(|key| pki::certificates(&secret::value(inline, key))),
        );
    }
    all.dedup();
    all
}

/// Collects the certificates below `node`, but for a call's own `caBundle` for a Service.
fn certificates_in<'c>(node: &'c Node, found: &mut Vec<(&'c Node, Certificate)>) {
    let is_own_bundle = |field: &str| field == "caBundle" && node["service"].is_mapping();
    let entries = node.entries().filter(|(field, _)| {
        !is_own_bundle(field) && !field.ends_with("/last-applied-configuration")
    });
    entries
        .map(|(_, child)| child)
        .chain(node.items())
        .for_each(|child| certificates_in(child, found));
    let text = node.text();
    let [plain, encoded] =
        PEM_STARTS.map(|start| text.match_indices(start).map(|(at, _)| &text[at..]));
    // In a configuration file, the block may be indented or have its line breaks escaped.
    let plain = plain.filter_map(|rest| {
        let body = rest[PEM_STARTS[0].len()..].split('-').next()?.replace("\\n", "");
        let body: String = body.split_whitespace().collect();
        Some(format!("{}\n{body}\n-----END CERTIFICATE-----\n", PEM_STARTS[0]).into_bytes())
    });
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let whole = text.trim_start().starts_with(PEM_STARTS[1]).then(|| secret::decode(text));
    let encoded =
        encoded.filter_map(|rest| Some(secret::decode(rest.split(|c| !is_base64(c)).next()?)));
    let blocks = plain.chain(encoded.take(64)).chain(whole);
    found.extend(
        blocks.flat_map(|block| pki::certificates(&block)).map(|certificate| (node, certificate)),
    );
}

/// What shows that `store` is read through the API: a role that lists it or, if it has the CA's
/// key, a server that may write its own bundle and so takes its pair for a mere seed.
fn api_reader(comparison: &Comparison, moved: &Move, store: &Object) -> Option<Evidence> {
    let after = comparison.after;
    let resource = if store.kind == Kind::Secret { "secrets" } else { "configmaps" };
    let request = Request { group: "", resource, namespace: store.namespace, name: store.name };
    let has_key =
        store.kind == Kind::Secret && secret::keys(store).any(|key| Words::of(key).has("key"));
    let mut rotators = moved.after.rotation.rotators.iter().filter(|_| has_key);
    let seeded = rotators.find_map(|&rotator| {
        let permissions = after.rbac.permissions(rotator);
        let may_reissue =
            permissions.may_write(Request::secret(moved.after.namespace, moved.after.pair.secret?));
        let fact =
            format!("{} may read that CA's key, and write the pair and its bundle", rotator.object);
        (may_reissue && permissions.allows_any(&["get", "list"], request))
            .then(|| Evidence::of(rotator.object, fact))
    });
    seeded.or_else(|| {
        let mut grants =
            after.workloads.all().flat_map(|workload| &after.rbac.permissions(workload).grants);
        let listing = grants.find(|grant| {
            grant.rule["resourceNames"].lists(store.name) && grant.allows("get", request)
        });
        listing.map(Evidence::grant)
    })
}
