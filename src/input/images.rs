//! A kustomization's `images:`, where they change what certwire would take a container for.

use super::layout::Layout;
use crate::yaml::Node;

/// Says so if a kustomization gives a container of `node` another image. A mirror of the same
/// image changes nothing, and a new tag does so only if `is_versioned` holds for the image.
pub fn replacement(
    layout: &Layout,
    node: &Node,
    is_versioned: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let spec = &node["spec"];
    let pods = [spec, &spec["template"]["spec"], &spec["jobTemplate"]["spec"]["template"]["spec"]];
    let containers = pods
        .into_iter()
        .flat_map(|pod| ["containers", "initContainers"].map(|list| pod[list].items()));
    let replaced = containers.flatten().flat_map(|container| {
        let image = container["image"].text().split('@').next().unwrap_or_default();
        let (name, tag) =
            image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""));
        let changes = move |entry: &Node| {
            let new_name = entry["newName"].as_str().unwrap_or(name);
            let is_retagged = entry.get("newTag").is_some_and(|new| new.text() != tag);
            entry["name"].text() == name
                && (new_name.rsplit('/').next() != name.rsplit('/').next()
                    || (is_retagged && is_versioned(name)))
        };
        let owners = layout.kustomizations.values().filter(|owner| !layout.is_vendored(owner.file));
        owners
            .filter(move |owner| owner.node["images"].items().iter().any(changes))
            .map(move |owner| format!("{} replaces the image {name}", owner.name))
    });
    replaced.min()
}
