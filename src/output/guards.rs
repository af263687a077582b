//! Entries that change nothing, and fail a build once an object that certwire patches is gone.
//!
//! kustomize skips a patch whose `target` selects nothing. After a vendor's rename, a server would
//! then present the new pair to callers that were never told to trust it.

use super::delta::as_object;
use crate::yaml::{Node, node};

/// kustomize ignores the namespace of a cluster-scoped object, and prints it if the guard fails.
const ADVICE: &str = "is-gone--run-certwire-render-again";

/// For a Component: a replacement that copies an object's `kind` onto itself.
pub fn replacement(selector: &Node) -> Node {
    let mut source = selector.clone();
    source.set("fieldPath", "kind");
    node!({
        "source": source.to_json(),
        "targets": [{"select": selector.to_json(), "fieldPaths": ["kind"]}],
    })
}

/// For a post-renderer, which has no replacements: the documents of a patch with no `target`.
pub fn patch<'n>(objects: impl Iterator<Item = &'n Node>) -> Vec<Node> {
    let mut objects: Vec<_> = objects.map(as_object).collect();
    // Those that can give the advice come first.
    objects.sort_by_key(|object| !object.kind.is_cluster_scoped());
    let guard = |object: &crate::k8s::Object| {
        let mut metadata = node!({"name": object.name});
        match object.namespace {
            _ if object.kind.is_cluster_scoped() => metadata.set("namespace", ADVICE),
            "" => {}
            namespace => metadata.set("namespace", namespace),
        }
        node!({"apiVersion": object.api_version(), "kind": object.kind_name(), "metadata": metadata.to_json()})
    };
    objects.iter().map(guard).collect()
}
