//! Finds a line that someone has added to a generated patch, and that a new render would drop.

use super::earlier::added_post_renderers;
use crate::diagnostic::{Attempt, Obstacle};
use crate::output::delta::{Delta, Renaming, as_object};
use crate::repository::generated::{Patch, post_renderers};
use crate::yaml::{self, Node};

/// Parts of the paths that only certwire has a reason to patch.
const OWN_PATHS: [&str; 13] = [
    "/caBundle",
    "/insecureSkipTLSVerify",
    "/secret/",
    "/projected/",
    "/annotations/cert-manager.io~1",
    "/annotations/argocd.argoproj.io~1sync-options",
    "/annotations/helm.sh~1resource-policy",
    "/annotations/kustomize.toolkit.fluxcd.io~1prune",
    "/annotations/secret.reloader.stakater.com~1reload",
    "/stringData",
    "/spec/postRenderers",
    "/spec/upgrade",
    "/spec/driftDetection",
];

/// Whether `delta` can take the place of `patches` with nothing of the user's lost. `objects` are
/// those that the patches are applied to.
pub fn check(patches: &[Patch], delta: &Delta, renaming: &Renaming, objects: &[&Node]) -> Attempt {
    let new = delta.patches(renaming);
    let is_renewed = |old: &Node| {
        let mut operations = new.iter().flat_map(|(_, body)| body.items());
        operations.any(|new| {
            new["op"] == old["op"] && new["value"] == old["value"] && field(new) == field(old)
        })
    };
    let is_own_operation = |old: &Node| {
        let path = old["path"].text();
        old["op"].text() == "test"
            || OWN_PATHS.iter().any(|own| path.contains(own))
            || is_renewed(old)
    };
    let is_own_deletion = |old: &Node| {
        let is_it = |object: &Node| {
            object["kind"] == old["kind"] && renaming.inner_name(object) == as_object(old).name
        };
        old["$patch"].text() == "delete"
            && (delta.targets().any(is_it) || !objects.iter().any(|it| is_it(it)))
    };
    for patch in patches.iter().filter(|patch| !patch.is_intact) {
        let in_documents =
            patch.documents.iter().find_map(|document| match document.is_sequence() {
                true => document.items().iter().find(|old| !is_own_operation(old)).cloned(),
                false => {
                    Some(document.clone()).filter(|old| !is_own_deletion(old) && !is_guard(old))
                }
            });
        let in_renderers = || {
            added_post_renderers(patch).into_iter().flatten().find_map(post_renderers::users_part)
        };
        if let Some(line) = in_documents.or_else(in_renderers) {
            return Err(Obstacle::new(
                format!(
                    "a generated patch has {}, which a new render would drop",
                    yaml::flow(&line)
                ),
                "if that is yours, move it into a patch of your own; if not, delete it",
            ));
        }
    }
    Ok(())
}

/// An operation's path without its indexes, which a vendor's upgrade may shift.
fn field(operation: &Node) -> Vec<&str> {
    let steps = operation["path"].text().split('/');
    steps.filter(|step| *step != "-" && step.parse::<usize>().is_err()).collect()
}

fn is_guard(document: &Node) -> bool {
    document.entries().count() <= 3
        && document["metadata"].entries().all(|(key, _)| matches!(key, "name" | "namespace"))
}
