//! The Applications that an ApplicationSet generates, where the repository alone decides them.

use std::collections::{BTreeMap, BTreeSet};

use globset::GlobBuilder;
use serde_json::Value;

use super::cluster::Cluster;
use super::item::Item;
use super::part::scalar_text;
use super::paths::{ancestors, relative};
use super::unit::Gap;
use crate::path::parent_dir;
use crate::yaml::{Node, node};

/// What a generator gives a template, by names such as `path.basename`.
type Parameters = BTreeMap<String, String>;

/// A matrix that would generate more is not expanded.
const MAX_APPLICATIONS: usize = 10_000;

pub fn applications(cluster: Cluster, set: &Item) -> Result<Vec<Item>, Gap> {
    let spec = set.spec();
    if spec.get("templatePatch").is_some() {
        return Err(Gap::Unsupported("its `templatePatch` is not evaluated".into()));
    }
    let mut applications = Vec::new();
    for generator in spec["generators"].items() {
        for parameters in generate(cluster, set, generator)? {
            let mut node = node!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"});
            let name = fill(spec["template"]["metadata"]["name"].to_json(), &parameters)?;
            node.set("metadata", node!({"name": name}));
            node.set("spec", fill(spec["template"]["spec"].to_json(), &parameters)?);
            applications.push(set.with_node(node));
        }
    }
    Ok(applications)
}

fn generate(cluster: Cluster, set: &Item, generator: &Node) -> Result<Vec<Parameters>, Gap> {
    let unsupported =
        |what: &str| Gap::Unsupported(format!("its `{what}` generator is not evaluated"));
    let mut entries = generator.entries();
    let (Some((kind, settings)), None) = (entries.next(), entries.next()) else {
        return Err(unsupported("selector"));
    };
    match kind {
        _ if settings.get("template").or(settings.get("values")).is_some() => {
            Err(unsupported(kind))
        }
        "list" if settings.get("elementsYaml").is_none() => {
            Ok(settings["elements"].items().iter().map(|element| flatten("", element)).collect())
        }
        "git" if settings["directories"].is_sequence() => directories(cluster, set, settings),
        "matrix" => {
            let [left, right] = settings["generators"].items() else {
                return Err(unsupported(kind));
            };
            let (left, right) = (generate(cluster, set, left)?, generate(cluster, set, right)?);
            if left.len() * right.len() > MAX_APPLICATIONS {
                return Err(unsupported(kind));
            }
            let pairs = left.iter().flat_map(|one| right.iter().map(move |other| [other, one]));
            Ok(pairs.map(|pair| pair.into_iter().flat_map(Parameters::clone).collect()).collect())
        }
        _ => Err(unsupported(kind)),
    }
}

fn flatten(prefix: &str, node: &Node) -> Parameters {
    let flat = node.entries().flat_map(|(key, value)| match value.is_mapping() {
        true => flatten(&format!("{prefix}{key}."), value),
        false => [(format!("{prefix}{key}"), scalar_text(value))].into(),
    });
    flat.collect()
}

fn directories(cluster: Cluster, set: &Item, settings: &Node) -> Result<Vec<Parameters>, Gap> {
    let (url, entries) = (settings["repoURL"].text(), settings["directories"].items());
    let (excluding, including): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry["exclude"].is_true());
    let matcher = |entry: &Node| {
        // Argo CD uses Go's `path.Match`, for which `**` is one level.
        let pattern = entry["path"].text().replace("**", "*");
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
        glob.map(|glob| glob.compile_matcher()).map_err(|cause| Gap::Unsupported(cause.to_string()))
    };
    let excluded = excluding.into_iter().map(matcher).collect::<Result<Vec<_>, _>>()?;
    let mut found = BTreeSet::new();
    for entry in including {
        let (pattern, included) = (entry["path"].text(), matcher(entry)?);
        let fixed: Vec<_> =
            pattern.split('/').take_while(|name| !name.contains(['*', '?', '['])).collect();
        let base = cluster.local(set, Some(url), &fixed.join("/"));
        let base = base.ok_or_else(|| {
            Gap::Unsupported(format!("{pattern} of {url} is not in this repository"))
        })?;
        let files = cluster.worktree.manifests_below(&base.path);
        let all: BTreeSet<_> = files.iter().flat_map(|file| ancestors(parent_dir(file))).collect();
        let names = all.into_iter().map(|directory| relative(directory, &base.root));
        found.extend(names.filter(|name| !name.starts_with('.') && included.is_match(name)));
    }
    found.retain(|name| !excluded.iter().any(|glob| glob.is_match(name)));
    Ok(found.iter().map(|path| path_parameters(path)).collect())
}

fn path_parameters(path: &str) -> Parameters {
    let name = path.rsplit('/').next().unwrap_or_default();
    let normalized =
        name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    let whole = [
        ("path", path),
        ("path.path", path),
        ("path.basename", name),
        ("path.basenameNormalized", &normalized),
    ];
    let segments = path.split('/').enumerate().flat_map(|(index, segment)| {
        [format!("path[{index}]"), format!("index .path.segments {index}")]
            .map(|key| (key, segment.into()))
    });
    whole.into_iter().map(|(key, value)| (key.into(), value.into())).chain(segments).collect()
}

/// Fills in `{{name}}` and `{{ .name }}`. Any other expression is not evaluated.
fn fill(template: Value, parameters: &Parameters) -> Result<Value, Gap> {
    match template {
        Value::Array(items) => items.into_iter().map(|item| fill(item, parameters)).collect(),
        Value::Object(entries) => {
            entries.into_iter().map(|(key, value)| Ok((key, fill(value, parameters)?))).collect()
        }
        Value::String(text) => {
            let (mut output, mut rest) = (String::new(), text.as_str());
            while let Some((before, (name, after))) = rest
                .split_once("{{")
                .and_then(|(before, after)| Some((before, after.split_once("}}")?)))
            {
                let unknown = || Gap::Unsupported(format!("`{{{{{name}}}}}` is not evaluated"));
                output += before;
                output +=
                    parameters.get(name.trim().trim_start_matches('.')).ok_or_else(unknown)?;
                rest = after;
            }
            Ok((output + rest).into())
        }
        other => Ok(other),
    }
}
