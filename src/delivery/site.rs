//! One part of an install, with all that surrounds it in the repository.

use super::edit::FieldRef;
use super::kustomize_spec::{KustomizeSpec, Owner};
use crate::installs::Repository;
use crate::multimap::MultiMap;
use crate::output::delta::Renaming;
use crate::repository::generated::sealed;
use crate::repository::{
    Chart, Definition, Fleet, Item, Part, Release, Unit, Worktree, is_umbrella,
};
use crate::yaml::Node;

/// A repository with its installs, built without what certwire generated for them.
pub struct Surroundings<'a> {
    pub repository: &'a Repository,
    pub fleet: Fleet<'a>,
    /// By where a definition is written, the installs that it gives in all clusters.
    sharers: MultiMap<FieldRef, &'a Unit>,
}

impl<'a> Surroundings<'a> {
    pub fn new(repository: &'a Repository, units: &'a [Unit]) -> Self {
        let written = |unit| Some((FieldRef::definition(&repository.worktree, unit)?, unit));
        Self {
            repository,
            fleet: Fleet::new(units),
            sharers: units.iter().filter_map(written).collect(),
        }
    }

    pub fn sharers(&self, definition: &FieldRef) -> &[&'a Unit] {
        self.sharers.get(definition)
    }
}

pub struct Site<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub repository: &'a Repository,
    pub worktree: &'a Worktree,
    pub unit: &'a Unit,
    /// The install that deploys the definition of `unit`.
    pub parent: Option<&'a Unit>,
    /// An index of `unit.parts`.
    pub part: usize,
    /// Where the part can be patched, best first. For a Helm release, where its definition can.
    pub specs: Vec<KustomizeSpec>,
    /// What kustomize does to names after those patches.
    pub renaming: Renaming,
    /// Flux fills in variables after those patches.
    substitutes: bool,
}

impl<'a> Site<'a> {
    pub fn new(surroundings: &'a Surroundings<'a>, unit: &'a Unit, part: usize) -> Self {
        let (repository, parent) = (surroundings.repository, surroundings.fleet.parent(unit));
        let patched = match unit.parts[part].release() {
            Some(_) => parent.zip(unit.definition.as_ref().and_then(|definition| definition.part)),
            None => Some((unit, part)),
        };
        let layer = patched.and_then(|(unit, part)| unit.parts.get(part)?.kustomize());
        let found = patched.and_then(|(unit, part)| KustomizeSpec::all(repository, unit, part));
        let (specs, renaming) = found.unwrap_or_default();
        let substitutes = layer.is_some_and(|layer| layer.variables.are_applied());
        let worktree = &repository.worktree;
        Self {
            surroundings,
            repository,
            worktree,
            unit,
            parent,
            part,
            specs,
            renaming,
            substitutes,
        }
    }

    /// The HelmRelease and its Helm release, if that is what the part is.
    pub fn helm_release(&self) -> Option<(&'a Item, &'a Release)> {
        let definition =
            self.unit.definition.as_ref().filter(|_| self.unit.is(Definition::HelmRelease));
        definition.zip(self.unit.parts.get(self.part).and_then(Part::release))
    }

    /// The directory of the part's chart, if its `values.yaml` and `templates/` are the user's.
    pub fn umbrella(&self) -> Option<&'a str> {
        let Chart::Local { path, .. } = &self.unit.parts.get(self.part)?.release()?.chart else {
            return None;
        };
        let is_users = self.helm_release().is_none()
            && self.worktree.paths.may_write(path)
            && is_umbrella(path);
        is_users.then_some(path)
    }

    pub fn owner(&self) -> Owner<'a> {
        let release = self.helm_release().map(|(_, it)| format!("{}/{}", it.namespace, it.name));
        Owner { worktree: self.worktree, release }
    }

    /// The text of a generated patch. A `${…}` of the vendor's is kept from Flux's substitution.
    pub fn patch_text(&self, header: &str, documents: &[Node]) -> String {
        let text = sealed(header, documents);
        let of_items = self.unit.items.iter().flat_map(|item| &item.unknowns);
        let mut variables = of_items.chain(self.unit.releases().flat_map(|it| &it.unknowns));
        let needs_escape = self.substitutes
            && (text.contains("${") || text.contains("$$"))
            && !variables.any(|variable| text.contains(variable));
        if needs_escape { text.replace('$', "$$") } else { text }
    }
}
