//! The places that can list a Component and patches for the outermost layer of a build.

use super::edit::{FieldRef, FileEdit, Operation};
use crate::error::Result;
use crate::file_name::{file_stem, numbered};
use crate::installs::Repository;
use crate::kustomize::{FILE_NAMES, RENAMING_FIELDS, is_within, join};
use crate::output::delta::Renaming;
use crate::path::parent_dir;
use crate::repository::generated::{
    Component, Contents, HEADER, RELEASE_ANNOTATION, RELEASE_HEADER,
};
use crate::repository::{Definition, Item, Unit, Worktree, ancestors, relative};
use crate::yaml::Node;

/// A kustomization, or the fields for kustomize in the Flux or Argo CD object that builds it.
pub struct KustomizeSpec {
    /// The mapping that has `components` and `patches`.
    pub field: FieldRef,
    /// As messages name it.
    pub name: String,
    /// The directory that its entries start from.
    directory: String,
    /// How the path of a Component that is made for it starts.
    stem: String,
}

impl KustomizeSpec {
    /// Those of one part of `unit`, if kustomize builds it, and what it does to names after their
    /// Components and patches. A definition that renames comes first, since the final names hold
    /// only under it.
    pub fn all(
        repository: &Repository,
        unit: &Unit,
        index: usize,
    ) -> Option<(Vec<Self>, Renaming)> {
        let part = unit.parts.get(index)?.kustomize()?;
        let (worktree, directory) = (&repository.worktree, &part.directory);
        let own =
            worktree.kustomization_file(directory).filter(|_| !repository.is_vendored(directory));
        let in_file = own.as_ref().map(|file| Self {
            field: FieldRef::kustomization(file),
            name: worktree.paths.shown(file),
            directory: directory.clone(),
            stem: join(directory, "certwire"),
        });
        let in_definition = FieldRef::source(worktree, unit, index).map(|source| {
            let cluster = unit.entry.rsplit('/').next().unwrap_or_default();
            let name = unit.definition.as_ref().map_or("", |definition| definition.name());
            let name = file_stem(&format!("{cluster}-{name}"));
            // Flux would take a Component in a directory with no kustomization for a resource.
            // So it goes above that, as far up as Flux sees files.
            let stem = match (&own, &part.root) {
                (None, Some(root)) => {
                    let above =
                        ancestors(parent_dir(directory)).take_while(|it| is_within(it, root));
                    let stems = above.map(|above| join(above, &format!("certwire/{name}")));
                    let seen =
                        stems.filter(|stem| part.hider(&join(stem, FILE_NAMES[0])).is_none());
                    seen.last().unwrap_or_else(|| join(root, &format!("certwire/{name}")))
                }
                _ => join(directory, &format!("certwire-{name}")),
            };
            let field =
                if unit.is(Definition::Application) { source.at(&["kustomize"]) } else { source };
            Self { field, name: unit.title(), directory: directory.clone(), stem }
        });
        let renames = RENAMING_FIELDS.iter().any(|field| part.layer.get(field).is_some());
        let both = if renames { [in_definition, in_file] } else { [in_file, in_definition] };
        let mut renaming = Renaming::of(&part.top(worktree).unwrap_or_default());
        // A namespace may be written as a variable.
        renaming.moves |= !part.variables.values.is_empty();
        Some((both.into_iter().flatten().collect(), renaming))
    }

    /// Writes a Component and lists it. `suffix` ends the name of its directory.
    pub fn component(
        &self,
        owner: &Owner,
        suffix: &str,
        contents: &Contents,
    ) -> Result<Vec<FileEdit>> {
        let worktree = owner.worktree;
        let directory = numbered(&format!("{}{suffix}", self.stem), "", |path| {
            let is_free = worktree.manifests_below(path).is_empty() && !worktree.is_file(path);
            !is_free && owner.component(path.into()).is_none()
        });
        let listing = Operation::Add(relative(&directory, &self.directory).into(), None);
        let files = Component::new(worktree, directory, owner.header()).rewritten(contents)?;
        Ok(FileEdit::all(files)
            .chain([FileEdit::Field(self.field.at(&["components"]), listing)])
            .collect())
    }

    /// The Components of `owner` that it lists, each with the edit that takes it off the list.
    pub fn components<'w>(&self, owner: &Owner<'w>) -> Vec<(Component<'w>, FileEdit)> {
        let list = self.field.at(&["components"]);
        let listed = |entry: &Node| {
            let unlisting = FileEdit::Field(list.clone(), Operation::Remove(entry.clone()));
            Some((owner.component(join(&self.directory, entry.text()))?, unlisting))
        };
        list.read(owner.worktree).items().iter().filter_map(listed).collect()
    }
}

/// What a generated Component serves: the build that lists it, or one HelmRelease in that build.
pub struct Owner<'w> {
    pub worktree: &'w Worktree,
    /// The `namespace/name` of the Helm release.
    pub release: Option<String>,
}

impl<'w> Owner<'w> {
    pub fn header(&self) -> &'static str {
        if self.release.is_some() { RELEASE_HEADER } else { HEADER }
    }

    pub fn owns(&self, object: &Item) -> bool {
        object.annotation(RELEASE_ANNOTATION) == self.release.as_deref()
    }

    fn component(&self, directory: String) -> Option<Component<'w>> {
        let component = Component::new(self.worktree, directory, self.header());
        let is_others = component.objects().is_ok_and(|all| !all.iter().all(|it| self.owns(it)));
        (component.exists() && !is_others).then_some(component)
    }
}
