//! What a definition refers to: sources, ConfigMaps and Secrets, and paths in this repository.

use std::collections::{BTreeMap, HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::definition::{is_definition, is_flux_source};
use super::item::Item;
use super::part::scalar_text;
use super::paths::stays_in;
use super::unit::Unit;
use super::worktree::Worktree;
use crate::input::read;
use crate::kustomize::{is_within, join};
use crate::yaml::{Node, node};

/// Whether definitions may refer to the object, or it shows how they are deployed.
fn is_referable(node: &Node) -> bool {
    match node["kind"].text() {
        "ConfigMap" | "Secret" | "FluxInstance" => true,
        "Deployment" => {
            matches!(node["metadata"]["name"].text(), "helm-controller" | "kustomize-controller")
        }
        _ => is_flux_source(node),
    }
}

/// The FluxInstance that `item` is or, as a release of the Flux Operator's chart, installs.
pub fn flux_instance(item: &Item) -> Option<Item> {
    let spec = match item.kind_name() {
        "FluxInstance" => item.spec(),
        _ => {
            Some(&item.spec()["values"]["instance"]).filter(|it| it["distribution"].is_mapping())?
        }
    };
    let instance =
        node!({"kind": "FluxInstance", "metadata": {"name": "flux"}, "spec": spec.to_json()});
    Some(item.with_node(instance))
}

/// The referable objects of all clusters.
#[derive(Default)]
pub struct Objects {
    /// By kind and name, each with the entry from which it was reached.
    built: HashMap<(String, String), Vec<(String, Item)>>,
    /// The entries that hold definitions, each of which stands for a cluster. Any other entry may be
    /// applied to every cluster.
    clusters: HashSet<String>,
}

impl Objects {
    pub fn add(&mut self, unit: &Unit) {
        for item in &unit.items {
            if is_definition(&item.node) {
                self.clusters.insert(unit.entry.clone());
            } else if is_referable(&item.node) {
                let item = item.in_namespace(&unit.namespace);
                let key = (item.kind_name().into(), item.name().into());
                self.built.entry(key).or_default().push((unit.entry.clone(), item));
            }
        }
    }
}

/// What tells this repository from others that definitions name.
#[derive(Default)]
pub struct Identity {
    /// Flux's sources and instances, as they are written. One is used if no build has it.
    sources: Vec<Item>,
    /// The names of the Git remotes that some definition uses.
    own_names: HashSet<String>,
}

impl Identity {
    /// `urls` are those of all Git sources in the repository.
    pub fn new(worktree: &Worktree, sources: Vec<Item>, urls: &[String]) -> Self {
        let config = (worktree.paths.git_root.iter())
            .find_map(|root| read::file(join(root, ".git/config").as_ref()).ok());
        let config = String::from_utf8_lossy(config.as_deref().unwrap_or_default());
        let remotes = config.lines().filter_map(|line| line.trim().strip_prefix("url = "));
        let used: HashSet<_> = urls.iter().map(|url| repository_name(url)).collect();
        let own_names = remotes.map(repository_name).filter(|name| used.contains(name)).collect();
        Self { sources, own_names }
    }
}

/// Forks and mirrors differ in host and owner, so only the last element of a URL is compared.
fn repository_name(url: &str) -> String {
    let name = url.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    name.trim_end_matches(".git").to_lowercase()
}

/// The repository as one definition sees it.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub worktree: &'a Worktree,
    pub identity: &'a Identity,
    pub objects: &'a Objects,
    pub entry: &'a str,
}

/// A path of this repository, and the directory that definitions take for the repository's top.
pub struct Local {
    pub root: String,
    pub path: String,
}

impl<'a> Cluster<'a> {
    /// Looks in this cluster's entry, then in those above and below it, in those that belong to no
    /// cluster, and in the files. Several objects that fit count only if they agree.
    pub fn find(self, kind: &str, namespace: &str, name: &str) -> Option<&'a Item> {
        let fits =
            |item: &&Item| [namespace, ""].contains(&item.namespace()) || namespace.is_empty();
        let built = self.objects.built.get(&(kind.into(), name.into()));
        let among = |is_near: &dyn Fn(&str) -> bool| {
            let near = built.into_iter().flatten().filter(|(entry, _)| is_near(entry));
            agreed(near.map(|(_, item)| item).filter(fits))
        };
        let written = self.identity.sources.iter();
        let is_related = |entry: &str| is_within(entry, self.entry) || is_within(self.entry, entry);
        let namesakes = written.filter(|item| (item.kind_name(), item.name()) == (kind, name));
        among(&|entry| entry == self.entry)
            .or_else(|| among(&is_related))
            .or_else(|| among(&|entry| !self.objects.clusters.contains(entry)))
            .or_else(|| agreed(namesakes))
    }

    /// `path`, if the source at `url` is this repository. There is no `url` for the source that
    /// Flux was bootstrapped from, or for one that the repository does not define.
    pub fn local(self, definition: &Item, url: Option<&str>, path: &str) -> Option<Local> {
        let own_names = &self.identity.own_names;
        let is_own =
            url.is_none_or(|url| url.is_empty() || own_names.contains(&repository_name(url)));
        // With no remote to compare with, the sign of this repository is that it has the path.
        let is_top = join("/", path.trim_start_matches('/')) == "/";
        if !is_own && (!own_names.is_empty() || is_top) {
            return None;
        }
        let paths = &self.worktree.paths;
        let mut candidates = paths.roots(definition.file().unwrap_or(self.entry)).map(|root| {
            Local { root: root.into(), path: join(root, path.trim_start_matches('/')) }
        });
        candidates.find(|Local { root, path }| {
            stays_in(path, root)
                && (self.worktree.is_directory(path) || self.worktree.is_file(path))
        })
    }
}

fn agreed<'a>(mut items: impl Iterator<Item = &'a Item>) -> Option<&'a Item> {
    let first = items.next()?;
    let is_same = |other: &Item| {
        ["spec", "data", "stringData"].iter().all(|key| first.node[*key] == other.node[*key])
    };
    items.all(is_same).then_some(first)
}

/// The entries of a ConfigMap or Secret. An encrypted one has no value.
pub fn data(item: &Item) -> BTreeMap<String, Option<String>> {
    let entry = |is_encoded: bool, (key, value): (&str, &Node)| {
        let text = Some(scalar_text(value)).filter(|text| !text.starts_with("ENC["));
        let decode =
            |text: String| String::from_utf8(BASE64_STANDARD.decode(text.trim()).ok()?).ok();
        (key.to_owned(), if is_encoded { text.and_then(decode) } else { text })
    };
    let stored = item.node["data"].entries().map(|pair| entry(item.kind_name() == "Secret", pair));
    stored.chain(item.node["stringData"].entries().map(|pair| entry(false, pair))).collect()
}
