//! Which directories hold a kustomization, and which belong to a vendor.

use std::collections::{HashMap, HashSet};

use super::files::Files;
use super::kustomization::Kustomization;
use crate::path::parent_dir;

pub struct Layout<'a> {
    pub files: &'a dyn Files,
    /// By directory.
    pub kustomizations: HashMap<&'a str, Kustomization<'a>>,
    /// Directories and files that belong to a vendor who ships a cert-manager overlay.
    pub vendored: HashSet<String>,
}

impl Layout<'_> {
    pub fn is_vendored(&self, path: &str) -> bool {
        let mut ancestors =
            std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent_dir(path)));
        !self.vendored.is_empty() && ancestors.any(|ancestor| self.vendored.contains(ancestor))
    }

    /// The files and directories that some kustomization lists.
    pub fn listed(&self) -> HashSet<String> {
        self.kustomizations.values().flat_map(|kustomization| kustomization.entries()).collect()
    }
}
