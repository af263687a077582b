//! A directory that kustomize builds, and the layer that Flux or Argo CD adds to it.

use std::collections::BTreeSet;

use super::closure::Closure;
use super::flux::{Artifact, Variables};
use super::generated::{Component, HEADER, is_patch, is_release_patch, replace_entries};
use super::paths::{ancestors, relative};
use super::values;
use super::worktree::Worktree;
use crate::input::is_manifest;
use crate::kustomize::{is_within, join};
use crate::path::parent_dir;
use crate::yaml::{Node, node};

#[derive(Clone, Default)]
pub struct Kustomize {
    pub directory: String,
    /// The top of the repository, if it is known.
    pub root: Option<String>,
    /// The host's settings, as fields of a kustomization.
    pub layer: Node,
    pub variables: Variables,
    /// What Flux sees of the repository, if Flux builds it.
    pub artifact: Option<Artifact>,
}

impl Kustomize {
    /// The kustomization that the host builds. Flux and Argo CD write their settings into the
    /// directory's own, so their `namePrefix` replaces one that is there.
    pub fn top(&self, worktree: &Worktree) -> Result<Node, String> {
        let mut top = match worktree.kustomization_file(&self.directory) {
            Some(file) => {
                worktree.source(&file).map_err(|error| error.to_string())?.first_document().clone()
            }
            None => node!({"resources": self.scan(worktree)}),
        };
        for (field, value) in self.layer.entries() {
            let own = top.entry(field);
            match field {
                "images" | "replicas" => value.items().iter().for_each(|new| merge_named(own, new)),
                _ if value.is_sequence() => own.items_mut().extend_from_slice(value.items()),
                _ if value.is_mapping() => values::merge(own, value),
                _ => *own = value.clone(),
            }
        }
        Ok(top)
    }

    /// The Components with this `header` that `top` lists, each with its entry.
    fn components<'w>(
        &self,
        worktree: &'w Worktree,
        top: &Node,
        header: &'static str,
    ) -> Vec<(Node, Component<'w>)> {
        let each = top["components"].items().iter().map(|entry| {
            (entry.clone(), Component::new(worktree, join(&self.directory, entry.text()), header))
        });
        each.filter(|(_, component)| component.exists()).collect()
    }

    /// Whether `top` has a Component or patches that certwire generated for this build.
    pub fn has_generated(&self, worktree: &Worktree, top: &Node) -> bool {
        top["patches"].items().iter().any(is_patch)
            || !self.components(worktree, top, HEADER).is_empty()
    }

    /// Takes what certwire generated out of `top`. If the user has added to a Component, that
    /// stays, and the files to build it from are returned.
    pub fn strip_generated(
        &self,
        worktree: &Worktree,
        top: &mut Node,
    ) -> crate::error::Result<Option<Worktree>> {
        replace_entries(top, "patches", |entry| is_patch(entry) || is_release_patch(entry), &[]);
        let mut stripped = None;
        for (entry, component) in self.components(worktree, top, HEADER) {
            let (files, is_used) = component.withdrawn()?;
            if !is_used {
                replace_entries(top, "components", |other| *other == entry, &[]);
                continue;
            }
            let draft = stripped.get_or_insert_with(|| worktree.clone());
            files.into_iter().try_for_each(|(file, text)| draft.write(&file, text))?;
        }
        Ok(stripped)
    }

    /// What keeps Flux from seeing `file`.
    pub fn hider(&self, file: &str) -> Option<&'static str> {
        self.artifact.as_ref()?.hider(file)
    }

    pub fn closure(&self, worktree: &Worktree, top: &Node) -> Closure {
        let own = worktree.paths.git_root.as_ref().filter(|root| is_within(&self.directory, root));
        let root = own.or(self.root.as_ref());
        Closure::of(worktree, root.map(String::as_str), &self.directory, top)
    }

    /// What Flux lists for a directory with no kustomization: every YAML file below it, but a
    /// directory that has a kustomization in place of its files.
    fn scan(&self, worktree: &Worktree) -> Vec<String> {
        let mut resources = BTreeSet::new();
        for file in worktree.manifests_below(&self.directory) {
            let base = ancestors(parent_dir(&file))
                .take_while(|above| *above != self.directory)
                .filter(|above| worktree.kustomization_file(above).is_some())
                .last();
            // A file that does not parse is listed, so that the build fails as Flux's does.
            let is_listed = || {
                !file.ends_with(".json")
                    && worktree.source(&file).ok().is_none_or(|source| is_manifest(&source))
            };
            if self.hider(&file).is_none() && (base.is_some() || is_listed()) {
                resources.insert(relative(base.unwrap_or(&file), &self.directory));
            }
        }
        resources.into_iter().collect()
    }
}

/// Merges `new` into the entry of its name, or adds it.
fn merge_named(list: &mut Node, new: &Node) {
    match list.items_mut().iter_mut().find(|old| old["name"] == new["name"]) {
        Some(old) => {
            if new.get("newTag").or(new.get("digest")).is_some() {
                old.remove("newTag");
                old.remove("digest");
            }
            values::merge(old, new);
        }
        None => list.push(new.clone()),
    }
}
