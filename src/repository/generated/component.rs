//! A generated Component: which of its entries are certwire's, and its files once they are replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::marks::{OVERLAY_HEADER, starts_with};
use super::objects;
use super::patch::{Patch, is_same_text, replace_entries};
use crate::error::Result;
use crate::file_name::{file_stem, numbered};
use crate::k8s::Kind;
use crate::kustomize::{FILE_NAMES, join};
use crate::repository::item::Item;
use crate::repository::worktree::Worktree;
use crate::source::Source;
use crate::yaml::{self, Node, Rewrite, node};

const GUARDS: &str = "guards.yaml";
const GUARDS_COMMENT: &str = "# kustomize skips a patch whose target is gone. These change nothing, \
    and fail the build if one is.";

/// What certwire puts in a Component.
#[derive(Default)]
pub struct Contents {
    /// Each with the stem of the file that it goes in, unless a file has it already.
    pub objects: Vec<(String, Node)>,
    pub patches: Vec<NewPatch>,
    /// Entries of `replacements` whose `fieldPath` is `kind`.
    pub guards: Vec<Node>,
}

pub struct NewPatch {
    pub target: Option<Node>,
    pub text: String,
    /// The stem of its file. One without is written inline.
    pub stem: Option<String>,
}

/// By path, the new text of each file. `None` deletes it.
type Files = BTreeMap<String, Option<String>>;

pub struct Component<'a> {
    worktree: &'a Worktree,
    directory: String,
    /// Starts its kustomization and its patches.
    header: &'static str,
    /// Its kustomization, if certwire has generated it before.
    index: Option<Arc<Source>>,
    /// Its patches have the header. Those of certwire 0.1.0 do not.
    marks_patches: bool,
}

impl<'a> Component<'a> {
    pub fn new(worktree: &'a Worktree, directory: String, header: &'static str) -> Self {
        let index = worktree.source(&join(&directory, FILE_NAMES[0])).ok();
        let index = index.filter(|source| starts_with(source, header));
        let mut component = Self { worktree, directory, header, index, marks_patches: false };
        let is_marked = |entry| component.text_of(entry).starts_with(header);
        component.marks_patches = component.list("patches").iter().any(is_marked);
        component
    }

    pub fn exists(&self) -> bool {
        self.index.is_some()
    }

    /// The objects that certwire added to this Component, before kustomize renames them.
    pub fn objects(&self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for file in self.list("resources").iter().filter_map(|entry| self.own_file(entry)) {
            items.extend(Item::read(self.worktree, &file, objects::is_own)?);
        }
        Ok(items)
    }

    /// certwire's patches in it.
    pub fn patches(&self) -> Vec<Patch> {
        let own = self.list("patches").iter().filter(|entry| self.is_own_patch(entry));
        own.map(|entry| Patch::new(&entry["target"], &self.text_of(entry))).collect()
    }

    /// Its files without anything of certwire's, and whether the user has something left in it.
    pub fn withdrawn(&self) -> Result<(Files, bool)> {
        let (mut files, index) = self.replace(&Contents::default())?;
        let is_used = index.entries().any(|(key, _)| !["apiVersion", "kind"].contains(&key));
        let text = is_used.then(|| self.index_text(index)).transpose()?;
        files.insert(self.path(FILE_NAMES[0]), text);
        Ok((files, is_used))
    }

    /// Its files with `contents` in place of what certwire put there before.
    pub fn rewritten(&self, contents: &Contents) -> Result<Files> {
        let (mut files, mut index) = self.replace(contents)?;
        if index.entries().count() == 2 {
            // kustomize refuses a kustomization that has no field.
            index.set("resources", node!([]));
        }
        files.insert(self.path(FILE_NAMES[0]), Some(self.index_text(index)?));
        Ok(files)
    }

    /// The files other than the kustomization, and the kustomization.
    fn replace(&self, contents: &Contents) -> Result<(Files, Node)> {
        let new = || node!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"});
        let mut index = self.index.as_ref().map_or_else(new, |old| old.first_document().clone());
        let mut files = Files::new();
        self.replace_objects(&contents.objects, &mut files, &mut index)?;
        self.replace_patches(&contents.patches, &mut files, &mut index);
        self.replace_guards(&contents.guards, &mut files, &mut index)?;
        Ok((files, index))
    }

    fn replace_objects(
        &self,
        new: &[(String, Node)],
        files: &mut Files,
        index: &mut Node,
    ) -> Result<()> {
        let old = self.objects()?;
        let mut wanted: BTreeMap<String, Vec<Node>> =
            old.iter().filter_map(Item::file).map(|file| (file.into(), Vec::new())).collect();
        for (stem, object) in new {
            let is_taken = |file: &str| self.worktree.is_file(file) && !wanted.contains_key(file);
            let home = old.iter().find(|old| objects::is_same(&old.node, object));
            let file = match home.and_then(Item::file) {
                Some(file) => file.into(),
                None => numbered(&self.path(stem), ".yaml", is_taken),
            };
            if !wanted.contains_key(&file) {
                index.entry("resources").push(self.entry(&file));
            }
            wanted.entry(file).or_default().push(object.clone());
        }
        for (file, objects) in wanted {
            let old = self.worktree.source(&file).ok();
            files.insert(file, objects::rewritten(old.as_deref(), &objects)?);
        }
        let is_deleted = |entry: &Node| files.get(&self.path(entry.text())) == Some(&None);
        replace_entries(index, "resources", is_deleted, &[]);
        if index["resources"].items().is_empty() {
            index.remove("resources");
        }
        Ok(())
    }

    fn replace_patches(&self, new: &[NewPatch], files: &mut Files, index: &mut Node) {
        let own = self.list("patches").iter().filter(|entry| self.is_own_patch(entry));
        let old: BTreeSet<_> = own.filter_map(|entry| self.own_file(&entry["path"])).collect();
        let mut entries = Vec::new();
        for NewPatch { target, text, stem } in new {
            let mut entry = node!({"patch": text});
            if let Some(stem) = stem {
                let file = numbered(&self.path(stem), ".yaml", |file| {
                    files.contains_key(file) || (self.worktree.is_file(file) && !old.contains(file))
                });
                entry = node!({"path": self.entry(&file)});
                let written = Some(self.text_of(&entry)).filter(|old| is_same_text(old, text));
                files.insert(file, Some(written.unwrap_or(text.clone())));
            }
            target.iter().for_each(|target| entry.set("target", target.clone()));
            entries.push(entry);
        }
        old.into_iter().for_each(|file| _ = files.entry(file).or_default());
        replace_entries(index, "patches", |entry| self.is_own_patch(entry), &entries);
    }

    fn replace_guards(&self, new: &[Node], files: &mut Files, index: &mut Node) -> Result<()> {
        let is_guards = |file: &str| {
            self.worktree.source(file).is_ok_and(|source| starts_with(&source, GUARDS_COMMENT))
        };
        let stem = self.path(GUARDS.trim_end_matches(".yaml"));
        let file = numbered(&stem, ".yaml", |file| self.worktree.is_file(file) && !is_guards(file));
        let old = is_guards(&file).then(|| self.worktree.source(&file)).transpose()?;
        let written = old.as_ref().map_or(&[][..], |source| source.first_document().items());
        let users = written.iter().filter(|it| it["source"]["fieldPath"].text() != "kind");
        let all: Vec<_> = new.iter().chain(users).cloned().collect();
        let entry = node!({"path": self.entry(&file)});
        let text = match &old {
            _ if all.is_empty() => None,
            Some(old) if written == all => Some(old.stream.text().into()),
            _ => {
                let lines: String =
                    all.iter().map(|it| format!("- {}\n", yaml::flow(it))).collect();
                Some(format!("{GUARDS_COMMENT}\n{lines}"))
            }
        };
        let listed = Vec::from_iter(text.is_some().then(|| entry.clone()));
        replace_entries(index, "replacements", |other| *other == entry, &listed);
        if text.is_some() || old.is_some() {
            files.insert(file, text);
        }
        Ok(())
    }

    fn index_text(&self, index: Node) -> Result<String> {
        let Some(old) = &self.index else {
            let is_listed_by_hand = self.header == OVERLAY_HEADER;
            let advice =
                if is_listed_by_hand { " List this directory under `components:`." } else { "" };
            return Ok(format!("{}{advice}\n{}", self.header, yaml::document(&index)));
        };
        let document = old.stream.roots().position(|root| !root.is_null()).unwrap_or_default();
        let rewrite = Rewrite { root: Some(index), block_scalars: true, ..Rewrite::default() };
        let text = old.stream.rewrite(&[(document, rewrite)].into());
        text.map_err(|cause| old.error_at(cause.offset, cause.message))
    }

    fn list(&self, field: &str) -> &[Node] {
        self.index.as_ref().map_or(&[], |index| index.first_document()[field].items())
    }

    fn path(&self, name: &str) -> String {
        join(&self.directory, name)
    }

    /// How the kustomization names one of its files.
    fn entry<'f>(&self, file: &'f str) -> &'f str {
        file.rsplit('/').next().unwrap_or(file)
    }

    /// The file that `entry` names, if that is in the Component's own directory.
    fn own_file(&self, entry: &Node) -> Option<String> {
        let name = entry.as_str()?.trim_start_matches("./");
        Some(self.path(name)).filter(|file| !name.contains('/') && self.worktree.is_file(file))
    }

    /// The patch in an entry of `patches`, or in its file.
    fn text_of(&self, entry: &Node) -> String {
        let source =
            self.own_file(&entry["path"]).and_then(|file| self.worktree.source(&file).ok());
        source.as_ref().map_or(entry["patch"].text(), |source| source.stream.text()).into()
    }

    fn is_own_patch(&self, entry: &Node) -> bool {
        let text = self.text_of(entry);
        if self.marks_patches {
            return text.starts_with(self.header);
        }
        // certwire 0.1.0 named a file after its target, and wrote only deletions inline.
        let target = &entry["target"];
        let name = target["name"].text().replace('\\', "");
        let stem = file_stem(&format!("{}-{name}.patch", target["kind"].text()));
        let is_deletion = |patch: &Node| {
            let kind = Kind::of(patch["apiVersion"].text(), patch["kind"].text());
            patch["$patch"].text() == "delete" && kind.may_serve_certificates()
        };
        entry["path"].text().starts_with(&stem)
            || (text.starts_with("$patch")
                && Patch::inline(entry).documents.iter().all(is_deletion))
    }
}
