//! A `kustomization.yaml`, and the paths in it.

use crate::k8s::Object;
use crate::path::{clean_path, parent_dir};
use crate::yaml::Node;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The fields that list other files and directories of objects.
pub const LISTS: [&str; 3] = ["resources", "bases", "components"];

pub fn is_kustomization_file(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| FILE_NAMES.contains(&name))
}

#[derive(Clone, Copy)]
pub struct Kustomization<'a> {
    pub file: &'a str,
    /// What messages call it.
    pub name: &'a str,
    pub node: &'a Node,
}

impl<'a> Kustomization<'a> {
    pub fn of(object: &Object<'a>) -> Option<Self> {
        let file = object.file.filter(|file| is_kustomization_file(file))?;
        Some(Self { file, name: file, node: object.node })
    }

    pub fn directory(self) -> &'a str {
        parent_dir(self.file)
    }

    pub fn resolve(self, entry: &str) -> String {
        join(self.directory(), entry)
    }

    /// The local files and directories that it takes objects from.
    pub fn entries(self) -> impl Iterator<Item = String> {
        let entries = LISTS.into_iter().flat_map(move |list| self.node[list].strings());
        entries.filter(|entry| !is_remote(entry)).map(move |entry| self.resolve(entry))
    }
}

pub fn join(directory: &str, path: &str) -> String {
    clean_path(&if directory.is_empty() || path.starts_with('/') {
        path.into()
    } else {
        format!("{directory}/{path}")
    })
}

pub fn is_remote(entry: &str) -> bool {
    entry.contains("://")
        || entry.contains('?')
        || entry.starts_with("git@")
        || entry.starts_with("github.com/")
}

/// Whether `path` is `directory` or lies below it.
pub fn is_within(path: &str, directory: &str) -> bool {
    (directory.is_empty() && !path.starts_with(".."))
        || path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
