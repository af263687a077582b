//! What kustomize-controller makes of a Flux Kustomization.

use super::controllers::Controller;
use super::source::{Reference, local};
use super::substitute::Variables;
use crate::kustomize::join;
use crate::repository::cluster::{self, Cluster, Local};
use crate::repository::item::Item;
use crate::repository::kustomize::Kustomize;
use crate::repository::part::{Part, scalar_text};
use crate::repository::unit::Gap;
use crate::repository::values;
use crate::yaml::{Node, node};

/// The fields of a Flux Kustomization that become those of a kustomization, with their names there.
const LAYER: [(&str, &str); 6] = [
    ("targetNamespace", "namespace"),
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("patches", "patches"),
    ("images", "images"),
    ("components", "components"),
];

pub fn kustomization(cluster: Cluster, definition: &Item) -> Result<Part, Gap> {
    let spec = definition.spec();
    let (Local { root, path }, artifact) =
        local(cluster, definition, &spec["sourceRef"], spec["path"].text())?;
    let mut layer = node!({});
    for (from, to) in LAYER {
        if !spec[from].text().is_empty() || !spec[from].items().is_empty() {
            *layer.entry(to) = spec[from].clone();
        }
    }
    if let Some(field) =
        ["patchesStrategicMerge", "patchesJson6902"].iter().find(|field| !spec[**field].is_null())
    {
        return Err(Gap::Unsupported(format!(
            "its `{field}`, which Flux has dropped, is not evaluated"
        )));
    }
    if spec["ignoreMissingComponents"].is_true() {
        let exists = |entry: &Node| cluster.worktree.is_directory(&join(&path, entry.text()));
        layer.entry("components").items_mut().retain(exists);
    }
    let variables = variables(cluster, definition);
    let artifact = Some(artifact);
    Ok(Part::Kustomize(Kustomize { directory: path, root: Some(root), layer, variables, artifact }))
}

pub fn has_variable_path(definition: &Item) -> bool {
    definition.spec()["path"].text().contains("${")
}

/// Whether a ConfigMap or Secret with its variables has not been seen yet.
pub fn awaits_variables(cluster: Cluster, definition: &Item) -> bool {
    variables(cluster, definition).is_partial
}

pub fn apply_common_metadata(definition: &Item, items: &mut [Item]) {
    let common = &definition.spec()["commonMetadata"];
    for item in items.iter_mut().filter(|_| common.is_mapping()) {
        let mut node = Node::clone(&item.node);
        values::merge(node.entry("metadata"), common);
        *item = item.with_node(node);
    }
}

fn variables(cluster: Cluster, definition: &Item) -> Variables {
    let post_build = &definition.spec()["postBuild"];
    let mut variables = Variables {
        is_always_applied: post_build["substituteStrategy"].text() == "Always",
        is_strict: Controller::find(cluster, "kustomize-controller")
            .is_none_or(|it| it.is_strict()),
        ..Variables::default()
    };
    for entry in post_build["substituteFrom"].items() {
        match Reference::new(definition, entry).find(cluster) {
            Some(found) => variables.values.extend(cluster::data(found)),
            None => variables.is_partial = true,
        }
    }
    let inline = post_build["substitute"].entries();
    variables.values.extend(inline.map(|(name, value)| (name.into(), Some(scalar_text(value)))));
    variables.values.values_mut().flatten().for_each(|value| value.retain(|c| c != '\n'));
    variables
}
