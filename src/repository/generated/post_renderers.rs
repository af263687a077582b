//! What certwire has written into the `spec` of a HelmRelease.

use super::patch::{are_same_entries, is_patch, replace_entries};
use crate::k8s::INJECT_CA_FROM;
use crate::yaml::{Node, node};

const FIELD: &str = "postRenderers";

/// The generated entries among the `patches` of some post-renderers.
pub fn patches(renderers: &[Node]) -> impl Iterator<Item = &Node> {
    let all = renderers.iter().flat_map(|renderer| renderer["kustomize"]["patches"].items());
    all.filter(|entry| is_patch(entry))
}

/// What is left of a post-renderer without the generated patches, if anything.
pub fn users_part(renderer: &Node) -> Option<Node> {
    let mut rest = renderer.clone();
    if patches(std::slice::from_ref(renderer)).next().is_none() {
        return Some(rest);
    }
    replace_entries(rest.entry("kustomize"), "patches", is_patch, &[]);
    (rest["kustomize"].entries().count() > 0).then_some(rest)
}

/// Puts `entries` in place of the generated patches in `spec`. They go after all others.
pub fn replace_patches(spec: &mut Node, entries: &[Node]) {
    let old = spec[FIELD].items();
    if are_same_entries(patches(old), entries) {
        return;
    }
    // The last post-renderer is edited where it is, so that the diff shows only what changed.
    let (before, mut last) = match old.split_last() {
        Some((last, before)) if patches(&old[before.len()..]).next().is_some() => {
            (before, last.clone())
        }
        _ => (old, node!({})),
    };
    replace_entries(last.entry("kustomize"), "patches", is_patch, entries);
    let last = (last["kustomize"].entries().count() > 0).then_some(last);
    let new: Vec<_> = before.iter().filter_map(users_part).chain(last).collect();
    match new.is_empty() {
        true => _ = spec.remove(FIELD),
        false => *spec.entry(FIELD).items_mut() = new,
    }
}

/// An entry of `driftDetection.ignore` for the bundles that cainjector adds to.
pub fn drift_rule(pointers: Vec<String>) -> Node {
    node!({"paths": pointers, "target": {"annotationSelector": INJECT_CA_FROM}})
}

pub fn is_drift_rule(entry: &Node) -> bool {
    entry["target"] == drift_rule(Vec::new())["target"]
        && entry["paths"].strings().all(|pointer| pointer.ends_with("/caBundle"))
}
