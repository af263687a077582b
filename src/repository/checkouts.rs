//! Other Git repositories that the user has checked out, and given beside the one that deploys them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::input::{Input, read};
use crate::kustomize::join;
use crate::yaml::Node;

/// Forks and mirrors differ in host and owner, so only the last element of a URL is compared.
pub fn repository_name(url: &str) -> String {
    let name = url.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    name.trim_end_matches(".git").to_lowercase()
}

pub fn remote_names(root: &str) -> Vec<String> {
    let config = read::file(join(root, ".git/config").as_ref()).unwrap_or_default();
    let config = String::from_utf8_lossy(&config);
    config
        .lines()
        .filter_map(|line| line.trim().strip_prefix("url = "))
        .map(repository_name)
        .collect()
}

/// Those of `paths` that are the top of a repository which a Git source in another of them names,
/// each by that name. The first path is never one.
pub fn among<'p>(paths: &'p [PathBuf], input: &Input) -> BTreeMap<String, &'p PathBuf> {
    let is_top = |path: &&PathBuf| path.join(".git").exists();
    let named = |path: &'p PathBuf| {
        let mut names = remote_names(&path.to_string_lossy());
        let folder = path.canonicalize().ok().filter(|_| names.is_empty());
        names.extend(folder.map(|folder| repository_name(&folder.to_string_lossy())));
        let outside = input.sources.iter().filter(|it| !Path::new(&it.name).starts_with(path));
        let roots: Vec<_> = outside.flat_map(|source| source.stream.roots()).collect();
        names.retain(|name| roots.iter().any(|root| has_url(root, name)));
        names.into_iter().map(move |name| (name, path))
    };
    paths.iter().skip(1).filter(is_top).flat_map(named).collect()
}

fn has_url(node: &Node, name: &str) -> bool {
    ["url", "repoURL"]
        .iter()
        .any(|key| node[*key].as_str().is_some_and(|it| repository_name(it) == name))
        || node.children().any(|child| has_url(child, name))
}
