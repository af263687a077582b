//! What a definition refers to: sources, ConfigMaps and Secrets, and paths in this repository.

use std::collections::{BTreeMap, HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::checkouts::{remote_names, repository_name};
use super::definition::is_flux_source;
use super::item::Item;
use super::part::scalar_text;
use super::paths::stays_in;
use super::worktree::Worktree;
use crate::kustomize::{is_within, join};
use crate::multimap::MultiMap;
use crate::yaml::{Node, node};

/// Whether definitions may refer to the object, or it shows how they are deployed.
pub fn is_referable(node: &Node) -> bool {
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
    /// By kind and name, and then by the entry from which they were reached.
    built: HashMap<(String, String), BTreeMap<String, Vec<Item>>>,
    /// The entries that hold definitions, each of which stands for a cluster. Any other entry may be
    /// applied to every cluster.
    clusters: HashSet<String>,
}

impl Objects {
    pub fn add(&mut self, entry: &str, item: Item) {
        let key = (item.kind_name().into(), item.name().into());
        self.built.entry(key).or_default().entry(entry.into()).or_default().push(item);
    }

    pub fn add_cluster(&mut self, entry: &str) {
        self.clusters.insert(entry.into());
    }
}

/// What tells this repository from others that definitions name, and what it says of all clusters.
#[derive(Default)]
pub struct Identity {
    /// Flux's sources and instances as they are written, by name. One is used if no build has it.
    sources: MultiMap<String, Item>,
    /// The names of the Git remotes that some definition uses.
    own_names: HashSet<String>,
    /// The Secrets that register clusters with Argo CD.
    pub argocd_clusters: Vec<Item>,
}

impl Identity {
    /// `urls` are those of all Git sources in the repository.
    pub fn new(
        worktree: &Worktree,
        sources: Vec<Item>,
        urls: &[String],
        argocd_clusters: Vec<Item>,
    ) -> Self {
        let remotes = worktree.paths.git_root.iter().flat_map(|root| remote_names(root));
        let used: HashSet<_> = urls.iter().map(|url| repository_name(url)).collect();
        Self {
            sources: sources.into_iter().map(|item| (item.name().to_owned(), item)).collect(),
            own_names: remotes.filter(|name| used.contains(name)).collect(),
            argocd_clusters,
        }
    }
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
            agreed(near.flat_map(|(_, items)| items).filter(fits))
        };
        let own = built.and_then(|all| all.get(self.entry)).into_iter().flatten();
        let is_related = |entry: &str| is_within(entry, self.entry) || is_within(self.entry, entry);
        let written = self.identity.sources.get(&name.to_owned()).iter();
        let namesakes = written.filter(|item| item.kind_name() == kind);
        agreed(own.filter(fits))
            .or_else(|| among(&is_related))
            .or_else(|| among(&|entry| !self.objects.clusters.contains(entry)))
            .or_else(|| agreed(namesakes))
    }

    /// `path`, if the source at `url` is this repository or another checkout. There is no `url` for the source that
    /// Flux was bootstrapped from, or for one that the repository does not define.
    pub fn local(self, definition: &Item, url: Option<&str>, path: &str) -> Option<Local> {
        let (paths, own_names) = (&self.worktree.paths, &self.identity.own_names);
        let under = |root: &str| Local {
            root: root.into(),
            path: join(root, path.trim_start_matches('/')),
        };
        let exists = |Local { root, path }: &Local| {
            stays_in(path, root)
                && (self.worktree.is_directory(path) || self.worktree.is_file(path))
        };

        if let Some(root) = url.and_then(|url| paths.checkouts.get(&repository_name(url))) {
            return Some(under(root)).filter(exists);
        }
        let is_own =
            url.is_none_or(|url| url.is_empty() || own_names.contains(&repository_name(url)));
        // With no remote to compare with, the sign of this repository is that it has the path.
        let is_top = join("/", path.trim_start_matches('/')) == "/";
        if !is_own && (!own_names.is_empty() || is_top) {
            return None;
        }
        paths.roots(definition.file().unwrap_or(self.entry)).map(under).find(exists)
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
