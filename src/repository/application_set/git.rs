//! The `git` generator, over this repository's directories or files.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Value, json};

use super::clusters::normalized;
use crate::kustomize::join;
use crate::path::parent_dir;
use crate::repository::cluster::Cluster;
use crate::repository::item::Item;
use crate::repository::paths::{ancestors, relative};
use crate::repository::unit::Gap;
use crate::yaml::Node;

pub fn parameters(cluster: Cluster, set: &Item, settings: &Node) -> Result<Vec<Value>, Gap> {
    let (url, has_files) = (settings["repoURL"].text(), settings["files"].is_sequence());
    let entries = settings[if has_files { "files" } else { "directories" }].items();
    let (excluding, including): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry["exclude"].is_true());
    let matcher = |entry: &Node| matcher(entry["path"].text(), has_files);
    let excluded = excluding.into_iter().map(matcher).collect::<Result<Vec<_>, _>>()?;
    let mut found = BTreeSet::new();
    for entry in including {
        let (pattern, included) = (entry["path"].text(), matcher(entry)?);
        let fixed: Vec<_> =
            pattern.split('/').take_while(|it| !it.contains(['*', '?', '['])).collect();
        let base = cluster.local(set, Some(url), &fixed.join("/"));
        let base = base.ok_or_else(|| {
            Gap::Unsupported(format!("{pattern} of {url} is not in this repository"))
        })?;
        let files = match cluster.worktree.is_file(&base.path) {
            true => BTreeSet::from([base.path]),
            false => cluster.worktree.manifests_below(&base.path),
        };
        let paths: BTreeSet<_> = match has_files {
            true => files.iter().map(String::as_str).collect(),
            false => files.iter().flat_map(|file| ancestors(parent_dir(file))).collect(),
        };
        let names = paths.into_iter().map(|path| relative(path, &base.root));
        let names = names.filter(|name| !name.starts_with('.') && included.is_match(name));
        found.extend(names.map(|name| (name, base.root.clone())));
    }
    found.retain(|(name, _)| !excluded.iter().any(|glob| glob.is_match(name)));

    let mut all = Vec::new();
    for (name, root) in found {
        let (mut contents, mut path) = (vec![json!({})], of_directory(&name));
        if has_files {
            let source = cluster.worktree.source(&join(&root, &name))?;
            let document = source.first_document();
            let objects = if document.is_sequence() {
                document.items()
            } else {
                std::slice::from_ref(document)
            };
            contents = objects
                .iter()
                .map(|it| if it.is_mapping() { it.to_json() } else { json!({}) })
                .collect();
            let file = name.rsplit('/').next().unwrap_or_default();
            path = of_directory(parent_dir(&name));
            (path["filename"], path["filenameNormalized"]) = (file.into(), normalized(file).into());
        }
        for mut one in contents {
            match settings["pathParamPrefix"].as_str() {
                Some(prefix) => one[prefix] = json!({"path": path}),
                None => one["path"] = path.clone(),
            }
            all.push(one);
        }
    }
    Ok(all)
}

/// Directories are matched by Go's `path.Match`, for which `**` is one level. Files are matched by
/// `git ls-files`, for which `*` is any number.
fn matcher(pattern: &str, is_for_files: bool) -> Result<GlobMatcher, Gap> {
    let pattern = pattern.trim_start_matches("./").replace("**", "*");
    let glob = GlobBuilder::new(&pattern).literal_separator(!is_for_files).build();
    glob.map(|glob| glob.compile_matcher()).map_err(|cause| Gap::Unsupported(cause.to_string()))
}

fn of_directory(path: &str) -> Value {
    let segments: Vec<_> = path.split('/').collect();
    let name = segments[segments.len() - 1];
    json!({"path": path, "basename": name, "basenameNormalized": normalized(name), "segments": segments})
}
