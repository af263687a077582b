//! Whether a new build is the old one with the planned change, and nothing else.

use std::collections::BTreeMap;

use super::chart_values::ISSUER_FOR;
use crate::k8s::{Kind, Object};
use crate::output::delta::{Delta, as_object, without_hash};
use crate::repository::{Definition, Item, scalar_text};
use crate::yaml::Node;

/// Checks that `after` is `before` with `delta` made. Flux and Argo CD objects are judged by the
/// installs that they define. A build that `is_random`, as a chart that makes up keys is, is
/// compared only in the fields that `delta` changes.
pub fn compare(
    delta: &Delta,
    before: &[Item],
    after: &[Item],
    is_random: bool,
) -> Result<(), String> {
    let (mut expected, mut built) = (by_identity(before), by_identity(after));
    for object in &delta.removals {
        expected.remove(&identity(object));
    }
    let edits: BTreeMap<_, _> = delta.edits.iter().map(|(old, new)| (identity(old), new)).collect();
    let nothing = Node::default();
    let kept = expected.into_iter().map(|(name, old)| {
        let planned = edits.get(&name).copied().unwrap_or(old);
        (name, is_random.then_some(old), planned)
    });
    let added = delta.added().map(|new| (identity(new), Some(&nothing), new));
    for (name, baseline, planned) in kept.chain(added) {
        let found = built.remove(&name).ok_or_else(|| format!("the new build has no {name}"))?;
        if let Some(path) = difference(baseline, planned, found) {
            return Err(format!("{name} comes out otherwise than planned, at {path}"));
        }
    }
    let extra = built.into_keys().next();
    extra.map_or(Ok(()), |name| Err(format!("the new build has {name}, which it should not")))
}

fn by_identity(items: &[Item]) -> BTreeMap<String, &Node> {
    // certwire's Namespace, or a CA for a chart, is a prerequisite of a release and no part of a plan.
    let is_prerequisite = |node: &Node| {
        let object = as_object(node);
        (object.kind == Kind::Namespace && object.is_own())
            || object.annotation(ISSUER_FOR).is_some()
    };
    let objects = items.iter().map(|item| &*item.node);
    let objects = objects.filter(|node| Definition::of(node).is_none() && !is_prerequisite(node));
    objects.map(|node| (identity(node), node)).collect()
}

fn identity(node: &Node) -> String {
    let object = as_object(node);
    Object { name: without_hash(object.name), ..object }.to_string()
}

/// The path of a field in which `built` differs from `planned`. Given a `baseline`, only the fields
/// that the plan changes count. kustomize drops empty fields, quotes annotations and renews hashes,
/// so those are no difference.
fn difference(baseline: Option<&Node>, planned: &Node, built: &Node) -> Option<String> {
    if planned == built || baseline == Some(planned) {
        return None;
    }
    if planned.is_mapping() || built.is_mapping() {
        return planned.entries().chain(built.entries()).find_map(|(key, _)| {
            let path = difference(baseline.map(|old| &old[key]), &planned[key], &built[key])?;
            Some(format!(".{key}{path}"))
        });
    }
    if (planned.is_sequence() || built.is_sequence())
        && planned.items().len() == built.items().len()
    {
        let old = |item: &Node| baseline?.items().iter().find(|old| old.same_origin(item));
        let mut pairs = planned.items().iter().zip(built.items()).enumerate();
        return pairs.find_map(|(index, (item, other))| {
            Some(format!("[{index}]{}", difference(old(item), item, other)?))
        });
    }
    (without_hash(&scalar_text(planned)) != without_hash(&scalar_text(built))).then(String::new)
}
