//! Flux's ArtifactGenerator, which copies parts of its sources into ExternalArtifacts.
//!
//! A build runs on the repository's own files, so that findings and changes land there. That
//! holds as long as the copies that it reads keep their places relative to each other.

use crate::kustomize::{is_within, join};
use crate::repository::item::Item;
use crate::repository::unit::Gap;
use crate::yaml::{Node, node};

/// The ExternalArtifacts that `item` makes, each with its `copy` and the generator's `sources`.
pub fn external_artifacts(item: &Item) -> Vec<Item> {
    let artifacts = item.spec()["artifacts"].items().iter();
    let artifact = |artifact: &Node| {
        item.with_node(node!({
            "apiVersion": "source.toolkit.fluxcd.io/v1",
            "kind": "ExternalArtifact",
            "metadata": {"name": artifact["name"].text(), "namespace": item.namespace()},
            "spec": {"sources": item.spec()["sources"].to_json(), "copy": artifact["copy"].to_json()},
        }))
    };
    artifacts.filter(|_| item.kind_name() == "ArtifactGenerator").map(artifact).collect()
}

/// Where a part of an artifact comes from.
pub struct Origin<'a> {
    pub source_ref: &'a Node,
    /// The directory of the source that stands for the artifact's top.
    pub offset: String,
    /// The paths of the source that are copied with that offset.
    pub copied: Vec<String>,
}

/// One entry of `copy`, with paths that start with a slash.
struct Copy<'a> {
    alias: &'a str,
    from: String,
    to: String,
    /// It copies all below `from`, as it is.
    is_whole: bool,
}

pub fn origin<'a>(artifact: &'a Item, path: &str) -> Result<Origin<'a>, Gap> {
    let (spec, path) = (artifact.spec(), join("/", path.trim_start_matches('/')));
    let copies: Vec<_> = spec["copy"].items().iter().filter_map(Copy::new).collect();
    let (mut near, name) = (copies.iter().filter(|it| it.meets(&path)), artifact.name());
    let mixed = || {
        Gap::Unsupported(format!(
            "its ExternalArtifact {name} renames, filters or merges files at {path}"
        ))
    };
    let first = near.clone().next();
    let first =
        first.ok_or_else(|| Gap::Failed(format!("its ExternalArtifact {name} has no {path}")))?;
    let offset = first.offset().ok_or_else(mixed)?;
    let is_alike = |copy: &&Copy| copy.alias == first.alias && copy.offset() == Some(offset);
    let source = spec["sources"].items().iter().find(|it| it["alias"].text() == first.alias);
    let source =
        source.filter(|it| it["kind"].text() != "ExternalArtifact" && near.all(|it| is_alike(&it)));
    let inside = |path: &str| path.trim_start_matches('/').to_owned();
    Ok(Origin {
        source_ref: source.ok_or_else(mixed)?,
        offset: inside(offset),
        copied: copies.iter().filter(is_alike).map(|copy| inside(&copy.from)).collect(),
    })
}

impl<'a> Copy<'a> {
    /// `DIR/**` copies what is in a directory. Any other path is copied under its own name, if `to`
    /// is a directory.
    fn new(entry: &'a Node) -> Option<Self> {
        let (alias, from) = entry["from"].text().strip_prefix('@')?.split_once('/')?;
        let to = entry["to"].text().strip_prefix("@artifact")?;
        let (from, name) = match from.strip_suffix("**") {
            Some(directory) => (directory, ""),
            None if to.is_empty() || to.ends_with('/') => {
                (from, from.trim_end_matches('/').rsplit('/').next()?)
            }
            None => (from, ""),
        };
        let is_whole = !from.contains(['*', '?', '[']) && entry["exclude"].items().is_empty();
        let to = join(&join("/", to.trim_start_matches('/')), name);
        Some(Self { alias, from: join("/", from), to, is_whole })
    }

    fn meets(&self, path: &str) -> bool {
        let holds = |outer: &str, inner: &str| outer == "/" || is_within(inner, outer);
        holds(&self.to, path) || holds(path, &self.to)
    }

    fn offset(&self) -> Option<&str> {
        self.from.strip_suffix(self.to.trim_end_matches('/')).filter(|_| self.is_whole)
    }
}
