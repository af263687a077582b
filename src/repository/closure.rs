//! Every file that kustomize reads to build a kustomization.

use std::collections::BTreeSet;

use super::paths::stays_in;
use super::worktree::Worktree;
use crate::config;
use crate::input::kustomization::{LISTS, is_remote, join};
use crate::input::read;
use crate::source::Source;
use crate::yaml::Node;

/// The fields that list the configurations of plugins, built-in or not.
pub const PLUGIN_LISTS: [&str; 3] = ["transformers", "generators", "validators"];
/// The fields of a kustomization, or of a plugin's configuration, that name files.
const PATH_FIELDS: [&str; 11] = [
    "path",
    "paths",
    "files",
    "env",
    "envs",
    "crds",
    "configurations",
    "patchesStrategicMerge",
    "targetFilePath",
    "valuesFile",
    "additionalValuesFiles",
];
/// The fields whose entries have such fields.
const NESTED_FIELDS: [&str; 6] = [
    "patches",
    "patchesJson6902",
    "replacements",
    "configMapGenerator",
    "secretGenerator",
    "openapi",
];
/// The fields of a chart that kustomize puts on helm's command line.
const HELM_WORDS: [&str; 8] = [
    "name",
    "version",
    "repo",
    "releaseName",
    "namespace",
    "nameTemplate",
    "kubeVersion",
    "apiVersions",
];

#[derive(Default)]
pub struct Closure {
    pub files: BTreeSet<String>,
    /// The files whose objects are installed.
    pub resources: BTreeSet<String>,
    /// The remote bases and Helm charts, which only a build can read, and what is missing.
    pub unread: BTreeSet<String>,
    pub uses_helm: bool,
    /// The files that run certwire as a transformer.
    pub functions: BTreeSet<String>,
    /// Why it must not be built.
    pub refusal: Option<String>,
}

impl Closure {
    /// `top` is the kustomization of `directory`, and `root` the repository's if it is known.
    pub fn of(worktree: &Worktree, root: Option<&str>, directory: &str, top: &Node) -> Self {
        let mut walk = Walk { worktree, root, closure: Self::default(), pending: Vec::new() };
        walk.closure.files.extend(worktree.kustomization_file(directory));
        walk.kustomization(directory, top, None);
        while let Some((directory, file, user)) = walk.pending.pop() {
            if let Ok(source) = worktree.source(&file) {
                walk.kustomization(&directory, source.first_document(), user.as_deref());
            }
        }
        walk.closure
    }
}

struct Walk<'a> {
    worktree: &'a Worktree,
    root: Option<&'a str>,
    closure: Closure,
    /// Kustomizations to visit: the directory, the file and, if its objects configure plugins,
    /// the directory of the kustomization that runs them.
    pending: Vec<(String, String, Option<String>)>,
}

impl Walk<'_> {
    fn kustomization(&mut self, directory: &str, node: &Node, user: Option<&str>) {
        for entry in LISTS.iter().flat_map(|list| node[*list].strings()) {
            self.entry(directory, entry, user);
        }
        for entry in PLUGIN_LISTS.iter().flat_map(|list| node[*list].strings()) {
            if !is_inline(entry) {
                self.entry(directory, entry, Some(directory));
            } else if let Ok(source) = Source::parse("", entry.into()) {
                source.stream.roots().for_each(|plugin| self.plugin(directory, plugin));
            }
        }
        self.inputs(directory, node);
        for chart in node["helmCharts"].items() {
            self.chart(directory, chart, &node["helmGlobals"]);
        }
    }

    fn entry(&mut self, directory: &str, entry: &str, user: Option<&str>) {
        if is_remote(entry) {
            return self.remote(entry);
        }
        let path = join(directory, entry);
        if let Some(file) = self.worktree.kustomization_file(&path) {
            // kustomize itself takes a base from anywhere, if no repository sets a bound.
            if self.admit(self.root.unwrap_or(&path), entry, &file) {
                self.pending.push((path, file, user.map(String::from)));
            }
            return;
        }
        self.file(directory, entry);
        if !self.worktree.is_file(&path) {
            self.closure.unread.insert(format!("{entry}, which is missing"));
        }
        let Some(user) = user else {
            self.closure.resources.extend(self.closure.files.get(&path).cloned());
            return;
        };
        for plugin in self.worktree.source(&path).iter().flat_map(|source| source.stream.roots()) {
            if config::is_config(plugin) {
                self.closure.functions.insert(path.clone());
            }
            self.plugin(user, plugin);
        }
    }

    fn remote(&mut self, entry: &str) {
        let decoded = entry.replace("%2d", "-").replace("%2D", "-");
        if entry.to_ascii_lowercase().contains("file://") {
            self.refuse(format!("{entry} lies outside the repository"));
        } else if decoded.starts_with('-') || decoded.contains("=-") {
            self.refuse(format!("git would take a part of {entry} for a flag"));
        }
        self.closure.unread.insert(entry.into());
    }

    fn plugin(&mut self, directory: &str, plugin: &Node) {
        match plugin["kind"].text() {
            "HelmChartInflationGenerator" => self.chart(directory, plugin, plugin),
            _ => self.inputs(directory, plugin),
        }
    }

    fn inputs(&mut self, directory: &str, node: &Node) {
        for field in PATH_FIELDS {
            for entry in texts(&node[field]).filter(|entry| !is_inline(entry)) {
                let named = entry.split_once('=').filter(|_| field == "files");
                self.file(directory, named.map_or(entry, |(_, path)| path));
            }
        }
        for nested in NESTED_FIELDS.map(|field| &node[field]) {
            let entries = nested.items().iter().chain([nested]).filter(|entry| entry.is_mapping());
            entries.for_each(|entry| self.inputs(directory, entry));
        }
    }

    fn chart(&mut self, directory: &str, chart: &Node, globals: &Node) {
        let name = chart["name"].text();
        self.closure.uses_helm = true;
        self.closure.unread.insert(format!("the chart {name}"));
        self.inputs(directory, chart);
        let mut words = HELM_WORDS.iter().flat_map(|field| texts(&chart[*field]));
        if let Some(word) = words.find(|word| word.starts_with('-')) {
            self.refuse(format!("helm would take `{word}` in `helmCharts` for a flag"));
        }
        let home = join(directory, globals["chartHome"].as_str().unwrap_or("charts"));
        let versioned = format!("{name}-{}", chart["version"].text());
        let places = [name, &versioned].map(|name| join(&home, name));
        let bound = self.root.unwrap_or(directory);
        for place in places.iter().chain([&join(directory, globals["configHome"].text())]) {
            let is_absolute =
                ["chartHome", "configHome"].iter().any(|key| globals[*key].text().starts_with('/'));
            if is_absolute || !stays_in(place, bound) {
                return self
                    .refuse(format!("the chart {name} would be kept outside the repository"));
            }
        }
        for file in places.iter().flat_map(|place| read::all_files(place)) {
            self.admit(bound, name, &file);
        }
    }

    fn file(&mut self, directory: &str, entry: &str) {
        if is_remote(entry) {
            return self.remote(entry);
        }
        let path = join(directory, entry);
        let given = self.worktree.paths.directories().find(|given| stays_in(&path, given));
        if self.worktree.is_file(&path) || entry.starts_with('/') {
            self.admit(self.root.or(given).unwrap_or(directory), entry, &path);
        } else if !stays_in(&path, self.root.or(given).unwrap_or(directory)) {
            self.refuse(format!("{entry} lies outside the repository"));
        }
    }

    /// Adds a file if it is in `bound`, and says whether it is new.
    fn admit(&mut self, bound: &str, entry: &str, path: &str) -> bool {
        if entry.starts_with('/') || !stays_in(path, bound) {
            self.refuse(format!("{entry} lies outside the repository"));
            return false;
        }
        self.closure.files.insert(path.into())
    }

    fn refuse(&mut self, reason: String) {
        self.closure.refusal.get_or_insert(reason);
    }
}

/// Whether an entry is YAML, where a path may also stand.
pub fn is_inline(entry: &str) -> bool {
    entry.contains('\n') || entry.starts_with('{')
}

/// A string, or the strings of a list.
fn texts(node: &Node) -> impl Iterator<Item = &str> {
    node.as_str().into_iter().chain(node.strings())
}
