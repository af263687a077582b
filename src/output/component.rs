//! A plan as the contents of a kustomize Component that needs no plugin.

use super::delta::{Delta, Renaming, as_object};
use super::guards;
use crate::file_name::file_stem;
use crate::repository::generated::{Contents, NewPatch};
use crate::yaml::Node;

/// `renaming` is that of the layer that lists it, and `text` gives the text of a patch.
pub fn contents(delta: &Delta, renaming: &Renaming, text: impl Fn(&[Node]) -> String) -> Contents {
    let patch = |(object, body): (&Node, Node)| {
        let name =
            format!("{}-{}.patch", as_object(object).kind_name(), renaming.inner_name(object));
        let is_edit = body.is_sequence();
        NewPatch {
            // A deletion with no target fails once its object is gone. But it must then name the
            // namespace that the object has at this point.
            target: (is_edit || renaming.moves).then(|| renaming.target(object)),
            stem: is_edit.then(|| file_stem(&name)),
            text: text(&[body]),
        }
    };
    let inner = |(stem, new): &(String, Node)| (stem.clone(), renaming.inner(new));
    let guard = |(old, _): &(Node, Node)| guards::replacement(&renaming.selector(old));
    Contents {
        objects: delta.additions.iter().map(inner).collect(),
        patches: delta.patches(renaming).into_iter().map(patch).collect(),
        guards: delta.edits.iter().map(guard).collect(),
    }
}
