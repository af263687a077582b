//! Changes to the repository's files, as data. Those of several installs can be made to one file.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::k8s::{Object, Origin, objects_in};
use crate::output::delta::as_object;
use crate::output::{rewrites, stream};
use crate::repository::generated::post_renderers;
use crate::repository::{Definition, Unit, Worktree, generated};
use crate::yaml::{Node, Step};

#[derive(Clone, PartialEq)]
pub enum FileEdit {
    /// A file's path and its new text. `None` deletes it.
    Whole(String, Option<String>),
    Field(FieldRef, Operation),
}

/// A field of a kustomization or of an object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldRef {
    pub file: String,
    /// The object as `Kind/namespace/name`. `None` for a kustomization.
    object: Option<String>,
    path: Vec<OwnedStep>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum OwnedStep {
    Field(String),
    Index(usize),
}

#[derive(Clone, PartialEq)]
pub enum Operation {
    Set(Node),
    /// Adds an entry to a list that lacks it: after another if one is given, and else last.
    Add(Node, Option<Node>),
    Remove(Node),
    /// Puts these in place of the list's entries that were generated earlier.
    Regenerate(Generated, Vec<Node>),
}

/// A kind of list entry that certwire generates, and knows again. Its field is the mapping that has
/// the list.
#[derive(Clone, PartialEq)]
pub enum Generated {
    Patch,
    /// A patch that gives the HelmRelease with this `target` its post-renderer.
    ReleasePatch(Node),
    /// A patch in the `postRenderers` of a HelmRelease's `spec`.
    PostRendererPatch,
    /// An entry of `ignore` in a HelmRelease's `driftDetection`.
    DriftRule,
}

impl Generated {
    pub fn matches(&self, entry: &Node) -> bool {
        match self {
            Self::Patch | Self::PostRendererPatch => generated::is_patch(entry),
            Self::ReleasePatch(target) => {
                generated::is_release_patch(entry) && entry["target"] == *target
            }
            Self::DriftRule => post_renderers::is_drift_rule(entry),
        }
    }

    pub fn replace(&self, parent: &mut Node, entries: &[Node]) {
        let list = match self {
            Self::PostRendererPatch => return post_renderers::replace_patches(parent, entries),
            Self::Patch | Self::ReleasePatch(_) => "patches",
            Self::DriftRule => "ignore",
        };
        generated::replace_entries(parent, list, |entry| self.matches(entry), entries);
    }
}

impl FieldRef {
    pub fn object(file: &str, object: &Node) -> Self {
        Self { file: file.into(), object: Some(as_object(object).resource()), path: Vec::new() }
    }

    pub fn kustomization(file: &str) -> Self {
        Self { file: file.into(), object: None, path: Vec::new() }
    }

    /// The Flux or Argo CD object of `unit`, where it is written.
    pub fn definition(worktree: &Worktree, unit: &Unit) -> Option<Self> {
        let written = unit.definition.as_ref()?.written(worktree)?;
        Some(Self::object(&written.file, &written.node))
    }

    /// What defines one part of `unit`: the `spec` of a Flux object, or a source of an Application.
    pub fn source(worktree: &Worktree, unit: &Unit, part: usize) -> Option<Self> {
        let is_generated = unit.definition.as_ref()?.generator.is_some();
        let path: &[_] = if is_generated { &["spec", "template", "spec"] } else { &["spec"] };
        let spec = Self::definition(worktree, unit)?.at(path);
        let source = match unit.definition.as_ref()?.spec()["sources"].items() {
            _ if !unit.is(Definition::Application) => spec,
            [] => spec.at(&["source"]),
            _ => spec.at(&["sources"]).item(part),
        };
        source.read(worktree).is_mapping().then_some(source)
    }

    pub fn set(self, value: impl Into<Node>) -> FileEdit {
        FileEdit::Field(self, Operation::Set(value.into()))
    }

    pub fn regenerate(self, kind: Generated, entries: Vec<Node>) -> FileEdit {
        FileEdit::Field(self, Operation::Regenerate(kind, entries))
    }

    pub fn at<K: AsRef<str>>(&self, keys: &[K]) -> Self {
        let mut field = self.clone();
        field.path.extend(keys.iter().map(|key| OwnedStep::Field(key.as_ref().into())));
        field
    }

    pub fn item(mut self, index: usize) -> Self {
        self.path.push(OwnedStep::Index(index));
        self
    }

    pub fn is_in_same_object(&self, other: &Self) -> bool {
        (&self.file, &self.object) == (&other.file, &other.object)
    }

    fn steps(&self) -> Vec<Step<'_>> {
        let steps = self.path.iter().map(|key| match key {
            OwnedStep::Field(name) => Step::Key(name),
            OwnedStep::Index(index) => Step::Index(*index),
        });
        steps.collect()
    }

    /// What the field holds now.
    pub fn read(&self, worktree: &Worktree) -> Node {
        let found = self.find(worktree).ok();
        found.map(|(_, root)| root.at(&self.steps()).clone()).unwrap_or_default()
    }

    fn find(&self, worktree: &Worktree) -> Result<(Origin, Node)> {
        let source = worktree.source(&self.file)?;
        let objects = objects_in(&source, 0)?;
        let is_it =
            |found: &&Object| self.object.as_ref().is_none_or(|own| *own == found.resource());
        let gone = || Error::at(&source.name, "the object to change is gone");
        let found = objects.iter().find(is_it).ok_or_else(gone)?;
        Ok((found.origin.clone(), found.node.clone()))
    }
}

impl FileEdit {
    /// An edit for each file's new text.
    pub fn all(files: BTreeMap<String, Option<String>>) -> impl Iterator<Item = Self> {
        files.into_iter().map(|(file, text)| Self::Whole(file, text))
    }

    pub fn file(&self) -> &str {
        match self {
            Self::Whole(file, _) | Self::Field(FieldRef { file, .. }, _) => file,
        }
    }

    /// Whether it decides the same thing as `other`, which it then makes needless.
    pub fn overrides(&self, other: &Self) -> bool {
        use Operation::{Add, Regenerate, Remove};
        match (self, other) {
            (Self::Whole(own, _), Self::Whole(file, _)) => own == file,
            (Self::Field(own, Add(added, _)), Self::Field(field, Remove(removed))) => {
                own == field && added == removed
            }
            (Self::Field(own, Regenerate(one, _)), Self::Field(field, Regenerate(other, _))) => {
                (own, one) == (field, other)
            }
            _ => false,
        }
    }

    pub fn apply(&self, worktree: &mut Worktree) -> Result<()> {
        let (field, operation) = match self {
            Self::Whole(file, text) => return worktree.write(file, text.clone()),
            Self::Field(field, operation) => (field, operation),
        };
        let (origin, old) = field.find(worktree)?;
        let (mut new, steps) = (old.clone(), field.steps());
        operation.apply(new.at_mut(&steps));
        if matches!(operation, Operation::Remove(_)) {
            prune(&mut new, &steps);
        }
        if new.at(&steps) == old.at(&steps) {
            return Ok(());
        }
        let (sources, mut all) = ([worktree.source(&field.file)?], [BTreeMap::new()]);
        *rewrites::draft_at(&mut all, &sources, &origin) = new;
        let mut rewritten = |block_scalars| {
            all[0].entry(origin.document).or_default().block_scalars = block_scalars;
            stream::rewritten(&sources[0], &all[0])
        };
        // A patch reads best as a block, which not every place in a file can take.
        let text = rewritten(true).or_else(|_| rewritten(false))?;
        worktree.write(&field.file, Some(text.to_string()))
    }
}

impl Operation {
    fn apply(&self, field: &mut Node) {
        match self {
            Self::Set(value) => field.assign(value.clone()),
            Self::Add(entry, _) if field.items().contains(entry) => {}
            Self::Add(entry, after) => {
                let list = field.items_mut();
                let before = list.iter().position(|other| Some(other) == after.as_ref());
                list.insert(before.map_or(list.len(), |index| index + 1), entry.clone());
            }
            Self::Remove(entry) if !field.items().contains(entry) => {}
            Self::Remove(entry) => field.items_mut().retain(|other| other != entry),
            Self::Regenerate(kind, entries) => kind.replace(field, entries),
        }
    }
}

/// Removes the list at `steps` if it has become empty.
fn prune(root: &mut Node, steps: &[Step]) {
    if let Some((Step::Key(key), parent)) = steps.split_last()
        && root.at(steps).items().is_empty()
    {
        root.at_mut(parent).remove(key);
    }
}
