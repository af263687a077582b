//! One install, as the repository defines it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::definition::{Definition, destination};
use super::item::Item;
use super::kustomize::Kustomize;
use super::part::{Part, Release};
use crate::error::Error;
use crate::k8s::cert_manager;
use crate::path::parent_dir;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnitKind {
    Defined(Definition),
    /// A kustomization that nothing else in the repository builds.
    Kustomization,
    /// Manifests with no kustomization.
    #[default]
    Folder,
    /// A chart that nothing in the repository releases. Only an umbrella chart is examined.
    Chart,
}

/// Why an install, or a part of it, was not examined.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    NeedsBuild,
    /// Not even `--build` can read it.
    Unsupported(String),
    Failed(String),
}

impl From<Error> for Gap {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

#[derive(Clone)]
pub struct Ancestor {
    id: String,
    pub title: String,
}

#[derive(Clone, Default)]
pub struct Unit {
    /// A key that finds the same unit again after files have changed.
    pub id: String,
    pub kind: UnitKind,
    pub name: String,
    /// The directory from which it was reached. In a GitOps repository, that is a cluster's.
    pub entry: String,
    /// The `id` of the unit that deploys its definition.
    pub parent: Option<String>,
    /// The units above it, from its entry down to its parent.
    pub(super) ancestors: Vec<Ancestor>,
    /// The Flux or Argo CD object, as its parent's build leaves it.
    pub definition: Option<Item>,
    /// The namespace of objects that name none.
    pub namespace: String,
    pub parts: Vec<Part>,
    /// The repository's files that it is made from.
    pub files: BTreeSet<String>,
    /// The files that hold what certwire generated beside a HelmRelease.
    pub beside: BTreeSet<String>,
    /// The files in its directory that its host does not apply.
    pub passed_over: BTreeSet<String>,
    /// The files with a `Certwire` object that its host would try to apply.
    pub applied_settings: BTreeSet<String>,
    /// The directories through which it is deployed, outermost first.
    pub environments: Vec<String>,
    /// The cluster that it goes to, or empty for the one that its entry stands for.
    pub destination: String,
    /// Some of it lies in the given paths. Others are read only for what they do to such units.
    pub is_given: bool,
    /// The Deployments of cert-manager in its cluster, with their ConfigMaps.
    pub cert_manager: Arc<[Item]>,
    /// Its objects. Without a build, only the definitions and cert-manager's.
    pub items: Vec<Item>,
    /// The files whose `Certwire` object is run on the build. `None` runs the defaults.
    pub functions: BTreeSet<Option<String>>,
    /// kustomize runs helm for it, so two builds may differ in keys that a chart makes up.
    pub is_random: bool,
    /// Why it was not examined at all.
    pub gap: Option<Gap>,
    /// Why it was examined only in part.
    pub omissions: Vec<Gap>,
    /// Why its final names are not known, so that nothing may be written for it.
    pub uncertainty: Option<String>,
}

impl UnitKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Defined(definition) => definition.name(),
            Self::Kustomization => "kustomization",
            Self::Folder => "folder",
            Self::Chart => "chart",
        }
    }
}

impl Unit {
    pub fn new(kind: UnitKind, name: String, entry: &str) -> Self {
        let id = format!("{} {name}", kind.name());
        Self { id, kind, name, entry: entry.into(), ..Self::default() }
    }

    /// The kustomization in `directory`, built with no Flux or Argo CD object above it.
    pub(super) fn kustomization(name: String, directory: &str) -> Self {
        let part =
            Part::Kustomize(Kustomize { directory: directory.into(), ..Kustomize::default() });
        Self { parts: vec![part], ..Self::new(UnitKind::Kustomization, name, directory) }
    }

    /// The unit that `definition`, one of this unit's objects, deploys.
    pub(super) fn child(&self, definition: &Item) -> Option<Self> {
        let kind = UnitKind::Defined(Definition::of(&definition.node)?);
        let name = match definition.namespace() {
            "" => definition.name().to_owned(),
            namespace => format!("{namespace}/{}", definition.name()),
        };
        let own = Ancestor { id: self.id.clone(), title: self.title() };
        let inherited = self.uncertainty.clone().filter(|_| self.kind != UnitKind::Folder);
        let patched = || format!("{} may patch the names that it is deployed under", self.title());
        let child = Self::new(kind, name, &self.entry);
        let mut environments = self.environments.clone();
        environments.push(self.directory().into());
        environments.extend(definition.overlays.iter().cloned());
        environments.extend(definition.file().map(|file| parent_dir(file).into()));
        Some(Self {
            id: format!("{}\n{}", self.id, child.id),
            parent: Some(self.id.clone()),
            ancestors: self.ancestors.iter().cloned().chain([own]).collect(),
            definition: Some(definition.clone()),
            environments,
            destination: destination(definition).unwrap_or_else(|| self.destination.clone()),
            namespace: self.namespace.clone(),
            uncertainty: inherited.or_else(|| definition.may_be_patched.then(patched)),
            ..child
        })
    }

    /// Whether `above` deploys it, directly or through other units.
    pub fn is_below(&self, above: &Self) -> bool {
        self.ancestors.iter().any(|ancestor| ancestor.id == above.id)
    }

    /// Such as `HelmRelease shop/hook`.
    pub fn title(&self) -> String {
        format!("{} {}", self.kind.name(), self.name)
    }

    pub fn is(&self, definition: Definition) -> bool {
        self.kind == UnitKind::Defined(definition)
    }

    pub fn releases(&self) -> impl Iterator<Item = &Release> {
        self.parts.iter().filter_map(Part::release)
    }

    /// Whether it installs cert-manager, or its CRDs. A chart of that name counts unbuilt too.
    pub fn installs_cert_manager(&self) -> bool {
        let is_named = |release: &Release| release.chart.name() == "cert-manager";
        self.items.iter().any(|item| cert_manager::is_part(&item.node))
            || (self.gap.is_some() && self.releases().any(is_named))
    }

    /// What tells its cluster from the others.
    pub fn cluster(&self) -> (&str, &str) {
        (&self.entry, &self.destination)
    }

    /// The directory that it is built from or, for a chart, in which it is defined.
    pub fn directory(&self) -> &str {
        let own = self.parts.iter().find_map(|part| match part {
            Part::Kustomize(kustomize) => Some(kustomize.directory.as_str()),
            Part::Files(files) if self.definition.is_some() => {
                files.iter().map(|file| parent_dir(file)).min_by_key(|path| path.len())
            }
            _ => None,
        });
        let defined = || self.definition.as_ref()?.file().map(parent_dir);
        own.or_else(defined).unwrap_or(&self.entry)
    }
}
