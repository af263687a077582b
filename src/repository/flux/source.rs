//! The objects that a Flux object refers to, and the paths that its source has.

use super::artifact::Artifact;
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

/// `path` in the source that `source_ref` names, if that is this repository.
pub fn local(cluster: Cluster, holder: &Item, source_ref: &Node, path: &str) -> Result<Local, Gap> {
    let reference @ Reference { kind, name, .. } = Reference::new(holder, source_ref);
    let source = reference.find(cluster).filter(|_| name != "flux-system");
    let url = source.and_then(|source| source.spec()["url"].as_str());
    let found = cluster.local(holder, url, path).filter(|_| kind != "ExternalArtifact");
    found.ok_or_else(|| {
        Gap::Unsupported(match url {
            Some(url) => format!("it comes from another repository, {url}"),
            None if kind == "ExternalArtifact" => {
                format!("a controller puts its source together, the {kind} {name}")
            }
            None => format!("this repository has no {path}"),
        })
    })
}

/// What Flux sees of the repository at `root`, through the source that `source_ref` names.
pub fn artifact(cluster: Cluster, holder: &Item, source_ref: &Node, root: &str) -> Artifact {
    let source = Reference::new(holder, source_ref).find(cluster);
    Artifact::new(root, source.map_or(&Node::default(), Item::spec))
}
