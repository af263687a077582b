//! A copy of a chart in a sandbox: fetched, or taken from the repository with its dependencies.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::process::{self, Sandbox};
use super::{archive, upgrade};
use crate::input::read;
use crate::kustomize::join;
use crate::repository::part::Chart;
use crate::repository::paths::{relative, stays_in};
use crate::source::Source;
use crate::yaml::{self, Node, node};

pub struct ChartFiles {
    /// Holds the files until the run ends.
    _sandbox: Sandbox,
    /// The chart's directory, in which no subchart is packaged.
    pub path: PathBuf,
}

impl ChartFiles {
    pub fn fetch(sandbox: Sandbox, chart: &Chart) -> Result<Self, String> {
        let path = match chart {
            Chart::Local { path, root, overrides } => {
                let hidden: Vec<_> = overrides.iter().map(|(file, _)| file.clone()).collect();
                for (file, text) in overrides {
                    text.as_ref()
                        .map(|text| sandbox.write(&sandbox.copy_of(file), text))
                        .transpose()?;
                }
                copy(&sandbox, path, root, &hidden)?;
                sandbox.copy_of(path)
            }
            Chart::Remote { .. } => {
                let target = sandbox.path("chart");
                let mut arguments = vec!["pull".into(), "--untar".into()];
                arguments.push(format!("--untardir={}", target.display()));
                let (flags, name) = remote_arguments(chart)?;
                arguments.extend(flags.into_iter().chain(["--".into(), name]));
                helm(&sandbox, &arguments)?;
                let entries = std::fs::read_dir(&target).into_iter().flatten().flatten();
                let found = entries
                    .map(|entry| entry.path())
                    .find(|path| path.join("Chart.yaml").is_file());
                found.ok_or("helm fetched no chart")?
            }
        };
        Ok(Self { _sandbox: sandbox, path: archive::unpack_all(&path)? })
    }

    /// Whether what it renders may depend on what the cluster has.
    pub fn has_lookup(&self) -> bool {
        upgrade::has_lookup(&self.path)
    }

    /// A YAML file of the chart, if it has one of that name.
    pub fn file(&self, name: &str) -> Result<Option<Source>, String> {
        let directory = process::argument(&self.path);
        let path = join(&directory, name);
        if !stays_in(&path, &directory) || !Path::new(&path).is_file() {
            return Ok(None);
        }
        let parsed = read::file(path.as_ref()).and_then(|bytes| Source::parse(name, bytes));
        parsed.map(Some).map_err(|error| error.to_string())
    }
}

pub fn helm(sandbox: &Sandbox, arguments: &[String]) -> Result<Vec<u8>, String> {
    sandbox.run("helm", arguments).map_err(|failure| failure.describe("helm"))
}

/// The flags that locate a remote chart, and its name. Each value is joined to its flag, so that
/// none can be taken for another flag.
pub fn remote_arguments(chart: &Chart) -> Result<(Vec<String>, String), String> {
    let Chart::Remote { repository, name, version, plain_http } = chart else {
        return Err("the chart is not in a chart repository".into());
    };
    let mut flags = Vec::new();
    if !repository.is_empty() || !name.starts_with("oci://") {
        if !is_http(repository) {
            return Err(format!("`{repository}` is not an http, https or oci URL"));
        }
        // helm would take these for a path on this machine.
        if name.starts_with(['-', '/', '.']) || name.contains("..") || name.contains("://") {
            return Err(format!("`{name}` is not the name of a chart"));
        }
        flags.push(format!("--repo={repository}"));
    }
    flags.extend((!version.is_empty()).then(|| format!("--version={version}")));
    flags.extend(plain_http.then(|| "--plain-http".into()));
    Ok((flags, name.clone()))
}

fn is_http(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

/// Copies a chart and those that it takes from the repository, then has helm add what is missing.
fn copy(sandbox: &Sandbox, chart: &str, root: &str, hidden: &[String]) -> Result<(), String> {
    let (mut pending, mut copied) = (vec![chart.to_owned()], BTreeSet::new());
    let (mut incomplete, mut repositories) = (Vec::new(), BTreeSet::new());
    while let Some(directory) = pending.pop() {
        if !stays_in(&directory, root) {
            let chart = relative(&directory, root);
            return Err(format!("the chart {chart} lies outside the repository"));
        }
        if !copied.insert(directory.clone()) {
            continue;
        }
        let files = read::all_files(&directory);
        for file in files.iter().filter(|file| stays_in(file, root) && !hidden.contains(file)) {
            sandbox.copy(file, &sandbox.copy_of(file))?;
        }
        let dependencies = dependencies(&directory);
        let is_vendored = |dependency: &Node| {
            let stem = join(&directory, &format!("charts/{}", dependency["name"].text()));
            files.iter().any(|file| {
                file.strip_prefix(&stem).is_some_and(|rest| rest.starts_with(['/', '-']))
            })
        };
        if dependencies.iter().all(is_vendored) {
            continue;
        }
        for url in dependencies.iter().map(|dependency| dependency["repository"].text()) {
            match url.strip_prefix("file://") {
                Some(path) if path.starts_with('/') => {
                    return Err(format!("{url} lies outside the repository"));
                }
                Some(path) => pending.push(join(&directory, path)),
                None if is_http(url) => _ = repositories.insert(url.to_owned()),
                None => {}
            }
        }
        incomplete.push(directory);
    }
    // `helm dependency build` follows Chart.lock, but only to repositories that it has been told of.
    let entry = |(index, url)| node!({"name": format!("r{index}"), "url": url});
    let entries = repositories.iter().enumerate().map(entry);
    let mut known = node!({"apiVersion": "v1"});
    known.set("repositories", Node::from_iter(entries));
    sandbox.write(&sandbox.path("repositories.yaml"), yaml::document(&known))?;
    for directory in incomplete.iter().rev() {
        let copy = process::argument(&sandbox.copy_of(directory));
        helm(sandbox, &["dependency".into(), "build".into(), copy])?;
    }
    Ok(())
}

pub fn dependencies(chart: &str) -> Vec<Node> {
    let of = |name| {
        let source = Source::parse(name, read::file(join(chart, name).as_ref()).ok()?).ok()?;
        Some(source.first_document()["dependencies"].items().to_vec())
    };
    ["Chart.yaml", "requirements.yaml"].into_iter().filter_map(of).flatten().collect()
}
