//! One install, as the repository defines it.

use std::collections::BTreeSet;

use super::definition::Definition;
use super::item::Item;
use super::part::Part;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnitKind {
    Defined(Definition),
    /// A kustomization that nothing else in the repository builds.
    Kustomization,
    /// Manifests with no kustomization.
    Folder,
    /// A chart that nothing in the repository releases.
    Chart,
}

/// Why an install was not examined.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    NeedsBuild,
    /// Not even `--build` can read it.
    Unsupported(String),
    Failed(String),
}

#[derive(Clone)]
pub struct Unit {
    /// The same in every discovery of one run.
    pub id: String,
    pub kind: UnitKind,
    pub name: String,
    /// The directory from which it was reached. In a GitOps repository, that is a cluster's.
    pub entry: String,
    /// The `id` of the unit that deploys its definition.
    pub parent: Option<String>,
    /// The Flux or Argo CD object, as its parent's build leaves it.
    pub definition: Option<Item>,
    /// The namespace of objects that name none.
    pub namespace: String,
    pub parts: Vec<Part>,
    /// The repository's files that it is made from.
    pub files: BTreeSet<String>,
    /// The files that hold what certwire generated beside a HelmRelease.
    pub beside: BTreeSet<String>,
    /// Its objects. Without a build, only the definitions among them.
    pub items: Vec<Item>,
    /// The files whose `Certwire` object is run on the build. An empty path stands for the defaults.
    pub functions: BTreeSet<String>,
    /// kustomize runs helm for it, so two builds may differ in keys that a chart makes up.
    pub is_random: bool,
    pub gap: Option<Gap>,
    /// What it was examined without.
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
        Self {
            id: format!("{} {name}", kind.name()),
            kind,
            name,
            entry: entry.into(),
            parent: None,
            definition: None,
            namespace: String::new(),
            parts: Vec::new(),
            files: BTreeSet::new(),
            beside: BTreeSet::new(),
            items: Vec::new(),
            functions: BTreeSet::new(),
            is_random: false,
            gap: None,
            omissions: Vec::new(),
            uncertainty: None,
        }
    }

    /// Such as `HelmRelease shop/hook`.
    pub fn title(&self) -> String {
        format!("{} {}", self.kind.name(), self.name)
    }

    pub fn is(&self, definition: Definition) -> bool {
        self.kind == UnitKind::Defined(definition)
    }

    /// The directory that it is built from or, for a chart, in which it is defined.
    pub fn directory(&self) -> &str {
        let own = self.parts.iter().find_map(|part| match part {
            Part::Kustomize(kustomize) => Some(kustomize.directory.as_str()),
            Part::Files(files) if self.definition.is_some() => {
                files.iter().map(|file| crate::path::parent_dir(file)).min_by_key(|path| path.len())
            }
            _ => None,
        });
        let defined = || self.definition.as_ref()?.file().map(crate::path::parent_dir);
        own.or_else(defined).unwrap_or(&self.entry)
    }
}
