//! What the rest of a repository says about the files of one input.

use std::collections::{HashMap, HashSet};

use crate::k8s::Caveat;
use crate::yaml::Node;

#[derive(Default)]
pub struct Context {
    pub layers: Vec<Layer>,
    /// If they were looked for in the whole repository.
    pub vendors: Option<Vendors>,
    /// By file.
    pub holds: HashMap<String, Vec<Hold>>,
}

/// The kustomization that Flux or Argo CD builds in a directory, in place of the one that is there.
pub struct Layer {
    pub file: String,
    /// What messages call it.
    pub name: String,
    pub node: Node,
}

/// The trees of vendors who ship a cert-manager overlay.
#[derive(Clone, Default)]
pub struct Vendors {
    pub roots: Vec<String>,
    /// The roots, and the directories and files that the overlays build on.
    pub paths: HashSet<String>,
}

/// Why the objects of a file must be left alone.
pub struct Hold {
    pub caveat: Caveat,
    /// It does not hold for objects that are written with this namespace, or can have none.
    pub unless_in: Option<String>,
}
