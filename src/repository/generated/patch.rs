//! A generated patch. Its first line has a checksum, which shows whether someone has edited it.

use serde_json::Value;

use super::marks::{HEADER, RELEASE_HEADER};
use crate::kustomize;
use crate::yaml::{self, Node};

/// A generated patch, as it is written.
pub struct Patch {
    pub target: Node,
    /// A list of JSON operations, or objects to merge or delete.
    pub documents: Vec<Node>,
    /// It has a checksum, and that still fits.
    pub is_intact: bool,
}

impl Patch {
    pub fn new(target: &Node, text: &str) -> Self {
        let documents = kustomize::parse(text).unwrap_or_default();
        let is_intact = first_line(text).ends_with(&checksum(&documents));
        Self { target: target.clone(), documents, is_intact }
    }

    /// The patch in an entry of `patches`.
    pub fn inline(entry: &Node) -> Self {
        Self::new(&entry["target"], entry["patch"].text())
    }
}

/// The text of a generated patch.
pub fn sealed(header: &str, documents: &[Node]) -> String {
    let body = documents.iter().map(yaml::document).collect::<Vec<_>>().join("---\n");
    // kustomize trims an inline patch, which would take the last line break from a block.
    let end = if body.contains("|\n") { "# End.\n" } else { "" };
    format!("{header} {}\n{body}{end}", checksum(documents))
}

/// Neither a formatter nor the `$$` that Flux needs for a `$` changes it.
fn checksum(documents: &[Node]) -> String {
    let mut content: Value =
        documents.iter().filter(|it| !it.is_null()).map(Node::to_json).collect();
    content.sort_all_objects();
    let text = content.to_string().replace('$', "");
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    let digits: String = digest.as_ref()[..3].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("Checksum {digits}.")
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim_end()
}

/// Whether two texts are the same generated patch, whatever a formatter has done to one of them.
pub fn is_same_text(one: &str, other: &str) -> bool {
    first_line(one) == first_line(other) && kustomize::parse(one) == kustomize::parse(other)
}

/// Whether an entry of `patches` is generated for the build or the release that has it.
pub fn is_patch(entry: &Node) -> bool {
    entry["patch"].text().starts_with(HEADER)
}

/// Whether an entry of `patches` is generated, and gives a HelmRelease its post-renderer.
pub fn is_release_patch(entry: &Node) -> bool {
    entry["patch"].text().starts_with(RELEASE_HEADER)
}

pub(super) fn are_same_entries<'a>(old: impl Iterator<Item = &'a Node>, new: &[Node]) -> bool {
    let old: Vec<_> = old.collect();
    let is_same = |(old, new): (&&Node, &Node)| match (old["patch"].as_str(), new["patch"].as_str())
    {
        (Some(one), Some(other)) => old["target"] == new["target"] && is_same_text(one, other),
        _ => *old == new,
    };
    old.len() == new.len() && old.iter().zip(new).all(is_same)
}

/// Puts `entries` in place of those in the list `key` of `parent` that `is_generated`. Changed
/// ones go last, since they are planned for what all the others leave. An empty list is removed.
pub fn replace_entries(
    parent: &mut Node,
    key: &str,
    is_generated: impl Fn(&Node) -> bool,
    entries: &[Node],
) {
    if are_same_entries(parent[key].items().iter().filter(|old| is_generated(old)), entries) {
        return;
    }
    let list = parent.entry(key).items_mut();
    list.retain(|entry| !is_generated(entry));
    list.extend_from_slice(entries);
    if list.is_empty() {
        parent.remove(key);
    }
}
