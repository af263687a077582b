//! The changes to files that a plan comes to.

use std::path::PathBuf;
use std::sync::Arc;

use super::{placement, stream};
use crate::change::Addition;
use crate::error::Result;
use crate::input::{Input, Tree};
use crate::k8s::Install;
use crate::proof::Proved;
use crate::source::Source;
use crate::yaml::{self, Encoding};

pub struct FileChange {
    pub path: PathBuf,
    /// `None` for a new file.
    pub old: Option<Arc<Source>>,
    /// The text after; `None` deletes the file.
    pub new: Option<String>,
    pub encoding: Encoding,
    /// If it is new, only its owner may read it.
    pub holds_key: bool,
}

pub fn in_place(
    input: &Input,
    tree: &Tree,
    install: &Install,
    plan: Proved,
) -> Result<Vec<FileChange>> {
    let mut plan = plan.into_difference();
    let placement = placement::place(input, tree, install, &mut plan);
    let mut changes = Vec::new();
    for (source, rewrites) in input.sources.iter().zip(plan.into_rewrites(install, &input.sources))
    {
        if !rewrites.is_empty() {
            let new = (!placement.emptied.contains(source.name.as_str()))
                .then(|| stream::rewritten(source, &rewrites).map(|text| text.to_string()))
                .transpose()?;
            changes.push(FileChange::new(&source.name, Some(Arc::clone(source)), new, false));
        }
    }
    for (path, additions) in placement.created {
        let documents: Vec<_> =
            additions.iter().map(|addition| yaml::document(&addition.node)).collect();
        let neighbour = &input.sources[install[additions[0].beside].origin.source];
        let text = neighbour.stream.with_line_breaks(&documents.join("---\n"));
        let holds_key = additions.iter().any(Addition::holds_key);
        changes.push(FileChange::new(path, None, Some(text), holds_key));
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(changes)
}

impl FileChange {
    /// A file keeps its encoding.
    pub fn new(
        path: impl Into<PathBuf>,
        old: Option<Arc<Source>>,
        new: Option<String>,
        holds_key: bool,
    ) -> Self {
        let encoding = old.as_ref().map_or(Encoding::UTF_8, |old| old.encoding);
        Self { path: path.into(), old, new, encoding, holds_key }
    }

    pub fn differs(&self) -> bool {
        self.old_text() != self.new.as_deref()
    }

    pub fn old_text(&self) -> Option<&str> {
        self.old.as_ref().map(|source| source.stream.text())
    }
}
