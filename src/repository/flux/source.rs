//! The objects that a Flux object refers to, and the paths that its source has.

use super::artifact::Artifact;
use super::generator::{self, Origin};
use crate::kustomize::join;
use crate::repository::cluster::{Cluster, Local};
use crate::repository::item::Item;
use crate::repository::unit::Gap;
use crate::yaml::Node;

/// A `sourceRef` or `chartRef`, or an entry of `valuesFrom` or `substituteFrom`.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub kind: &'a str,
    namespace: &'a str,
    pub name: &'a str,
}

impl<'a> Reference<'a> {
    /// `node` is a field of `holder`.
    pub fn new(holder: &'a Item, node: &'a Node) -> Self {
        let namespace = node["namespace"].as_str().unwrap_or(holder.namespace());
        Self { kind: node["kind"].text(), namespace, name: node["name"].text() }
    }

    pub fn find<'c>(self, cluster: Cluster<'c>) -> Option<&'c Item> {
        cluster.find(self.kind, self.namespace, self.name)
    }

    pub fn require<'c>(self, cluster: Cluster<'c>) -> Result<&'c Item, Gap> {
        let absent = || format!("its {} {} is not in the repository", self.kind, self.name);
        self.find(cluster).ok_or_else(|| Gap::Unsupported(absent()))
    }
}

/// `path` in the source that `source_ref` names, if that is on this machine, and what Flux sees of it.
pub fn local(
    cluster: Cluster,
    holder: &Item,
    source_ref: &Node,
    path: &str,
) -> Result<(Local, Artifact), Gap> {
    let reference @ Reference { kind, name, .. } = Reference::new(holder, source_ref);
    let source = reference.find(cluster);
    if kind == "ExternalArtifact" {
        let generated = source.filter(|source| source.spec()["copy"].is_sequence());
        let unknown =
            || Gap::Unsupported(format!("no ArtifactGenerator here makes its {kind} {name}"));
        let generated = generated.ok_or_else(unknown)?;
        let Origin { source_ref, offset, copied } = generator::origin(generated, path)?;
        let (top, artifact) =
            local(cluster, generated, source_ref, &join(&offset, path.trim_start_matches('/')))?;
        let artifact = artifact.narrowed(copied.iter().map(|path| join(&top.root, path)).collect());
        return Ok((Local { root: join(&top.root, &offset), ..top }, artifact));
    }
    let url =
        source.filter(|_| name != "flux-system").and_then(|source| source.spec()["url"].as_str());
    let found = cluster.local(holder, url, path).ok_or_else(|| {
        Gap::Unsupported(match url {
            Some(url) => format!(
                "it comes from another repository; give a checkout of {url} as a further path"
            ),
            None => format!("this repository has no {path}"),
        })
    })?;
    let artifact = Artifact::new(&found.root, source.map_or(&Node::default(), Item::spec));
    Ok((found, artifact))
}
