//! A file that holds objects of certwire's, and perhaps the user's too.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::k8s::PROVIDER_ANNOTATION;
use crate::source::Source;
use crate::yaml::{self, Node, Rewrite};

pub fn is_own(object: &Node) -> bool {
    object["metadata"]["annotations"].get(PROVIDER_ANNOTATION).is_some()
}

pub fn is_same(one: &Node, other: &Node) -> bool {
    let is_equal = |key: &str| one["metadata"][key] == other["metadata"][key];
    one["kind"] == other["kind"] && is_equal("name") && is_equal("namespace")
}

/// The text of the file `old` with `wanted` in place of certwire's objects, if any object is left.
pub fn rewritten(old: Option<&Source>, wanted: &[Node]) -> Result<Option<String>> {
    let Some(old) = old else {
        let documents: Vec<_> = wanted.iter().map(yaml::document).collect();
        return Ok((!wanted.is_empty()).then(|| documents.join("---\n")));
    };
    if wanted.is_empty() && old.stream.roots().all(|root| root.is_null() || is_own(root)) {
        return Ok(None);
    }
    let mut rewrites = BTreeMap::<_, Rewrite>::new();
    let mut missing: Vec<_> = wanted.into();
    for (index, root) in old.stream.roots().enumerate().filter(|(_, root)| is_own(root)) {
        match missing.iter().position(|new| is_same(root, new)).map(|at| missing.remove(at)) {
            Some(new) if new == *root => {}
            Some(new) => rewrites.entry(index).or_default().root.insert(root.clone()).assign(new),
            None => rewrites.entry(index).or_default().remove = true,
        }
    }
    if !missing.is_empty() {
        let last = old.stream.roots().len().saturating_sub(1);
        rewrites.entry(last).or_default().followed_by = missing;
    }
    let text = old.stream.rewrite(&rewrites);
    text.map(Some).map_err(|cause| old.error_at(cause.offset, cause.message))
}
