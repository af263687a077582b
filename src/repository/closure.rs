//! Every file that kustomize reads to build a kustomization.

use std::collections::{BTreeSet, HashMap};

use super::paths::stays_in;
use super::worktree::Worktree;
use crate::config;
use crate::input::read;
use crate::kustomize::{FILE_NAMES, Kustomization, Plugin, input_files, is_remote, join};
use crate::yaml::Node;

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
    /// The kustomizations that lead to `resources`, each with its file.
    pub kustomizations: Vec<(String, Node)>,
    /// Some objects are missing from `resources`: those of a remote base, a chart, a generator
    /// plugin or a file that is not there.
    pub is_partial: bool,
    pub uses_helm: bool,
    /// The files that configure certwire as a transformer.
    pub functions: BTreeSet<String>,
    /// Why it must not be built.
    pub refusal: Option<String>,
    /// For each file and directory, the directory of the first kustomization that lists it.
    listers: HashMap<String, String>,
}

impl Closure {
    /// `top` is the kustomization of `directory`, and `root` the repository's if it is known.
    pub fn of(worktree: &Worktree, root: Option<&str>, directory: &str, top: &Node) -> Self {
        let mut walk = Walk { worktree, root, closure: Self::default(), pending: Vec::new() };
        let own = worktree.kustomization_file(directory);
        walk.closure.files.extend(own.clone());
        let file = own.unwrap_or_else(|| join(directory, FILE_NAMES[0]));
        walk.kustomization(Kustomization::new(&file, top), None);
        while let Some((file, runner)) = walk.pending.pop() {
            if let Ok(source) = worktree.source(&file) {
                let found = Kustomization::new(&file, source.first_document());
                walk.kustomization(found, runner.as_deref());
            }
        }
        walk.closure
    }

    /// The directories of the kustomizations that lead to `file`, outermost first.
    pub fn overlays_of(&self, file: &str) -> Vec<String> {
        let above = std::iter::successors(self.listers.get(file), |path| self.listers.get(*path));
        let mut all: Vec<_> = above.take(self.kustomizations.len()).cloned().collect();
        all.reverse();
        all
    }
}

struct Walk<'a> {
    worktree: &'a Worktree,
    root: Option<&'a str>,
    closure: Closure,
    /// The files of the kustomizations to visit, each with its `runner`.
    pending: Vec<(String, Option<String>)>,
}

impl Walk<'_> {
    /// If the objects of `kustomization` configure plugins, `runner` is the directory of the
    /// kustomization that runs them, from which their paths start.
    fn kustomization(&mut self, kustomization: Kustomization, runner: Option<&str>) {
        let (directory, node) = (kustomization.directory(), kustomization.node);
        if runner.is_none() {
            self.closure.kustomizations.push((kustomization.file.into(), node.clone()));
        }
        kustomization.entries().for_each(|entry| self.entry(directory, entry, runner));
        for plugin in kustomization.plugins() {
            match plugin {
                Plugin::Path(entry) => self.entry(directory, entry, Some(directory)),
                Plugin::Inline(all) => all.iter().for_each(|one| self.plugin(directory, one)),
            }
        }
        self.inputs(directory, node);
        self.closure.is_partial |= !node["generators"].items().is_empty();
        for chart in node["helmCharts"].items() {
            self.chart(directory, chart, &node["helmGlobals"]);
        }
    }

    fn entry(&mut self, directory: &str, entry: &str, runner: Option<&str>) {
        if is_remote(entry) {
            return self.remote(entry);
        }
        let path = join(directory, entry);
        self.closure.listers.entry(path.clone()).or_insert_with(|| directory.into());
        if let Some(file) = self.worktree.kustomization_file(&path) {
            // kustomize takes a base from anywhere, so only a known repository is a bound.
            if self.admit(self.root.unwrap_or(&path), entry, &file) {
                self.pending.push((file, runner.map(String::from)));
            }
            return;
        }
        self.file(directory, entry);
        self.closure.is_partial |= !self.worktree.is_file(&path);
        let Some(runner) = runner else {
            self.closure.resources.extend(self.closure.files.get(&path).cloned());
            return;
        };
        for plugin in self.worktree.source(&path).iter().flat_map(|source| source.stream.roots()) {
            if config::is_config(plugin) {
                self.closure.functions.insert(path.clone());
            }
            self.plugin(runner, plugin);
        }
    }

    fn remote(&mut self, entry: &str) {
        let decoded = entry.replace("%2d", "-").replace("%2D", "-");
        if entry.to_ascii_lowercase().contains("file://") {
            self.refuse(format!("{entry} lies outside the repository"));
        } else if decoded.starts_with('-') || decoded.contains("=-") {
            self.refuse(format!("git would take a part of {entry} for a flag"));
        }
        self.closure.is_partial = true;
    }

    fn plugin(&mut self, directory: &str, plugin: &Node) {
        self.inputs(directory, plugin);
        if plugin["kind"].text() == "HelmChartInflationGenerator" {
            self.chart(directory, plugin, plugin);
        }
    }

    fn inputs(&mut self, directory: &str, node: &Node) {
        input_files(node).into_iter().for_each(|entry| self.file(directory, entry));
    }

    fn chart(&mut self, directory: &str, chart: &Node, globals: &Node) {
        let name = chart["name"].text();
        self.closure.uses_helm = true;
        self.closure.is_partial = true;
        let values = HELM_WORDS.iter().map(|field| &chart[*field]);
        let mut words = values.flat_map(|value| value.as_str().into_iter().chain(value.strings()));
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
