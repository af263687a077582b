//! A plan as whole objects, and the patches that make it in a layer of kustomize.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{patch, placement};
use crate::k8s::{INJECT_CA_FROM, Install, Kind, Object, Origin, pending};
use crate::proof::Proved;
use crate::yaml::{Node, node};

/// A proved plan that no longer needs the install that it was made for.
#[derive(Clone, Default)]
pub struct Delta {
    /// Each with the stem of the file that it belongs in.
    pub additions: Vec<(String, Node)>,
    /// Each object before and after.
    pub edits: Vec<(Node, Node)>,
    pub removals: Vec<Node>,
}

impl Delta {
    pub fn new(install: &Install, plan: Proved) -> Self {
        let mut plan = plan.into_difference();
        let mut new = Vec::new();
        // What was read back is no part of the base, so all that stays of it is added again.
        for object in install.objects().iter().filter(|object| object.is_read_back) {
            let draft = plan.edits.remove(&object.id).unwrap_or_else(|| object.node.clone());
            let name = object.file.and_then(|file| Path::new(file).file_stem()?.to_str());
            if !plan.removals.remove(&object.id) {
                new.push((name.unwrap_or("certificates").to_owned(), draft));
            }
        }
        let added = std::mem::take(&mut plan.additions).into_iter();
        new.extend(added.map(|addition| (placement::stem_for(&addition, install), addition.node)));
        let mut additions = Vec::new();
        for (stem, node) in new {
            let Object { kind, namespace, name, .. } = as_object(&node);
            // Resources are loaded before patches delete anything, so a replacement is an edit.
            match install.get(kind, namespace, name).filter(|old| !old.is_read_back) {
                Some(old) => {
                    plan.removals.remove(&old.id);
                    plan.edit(old).assign(node);
                }
                None => additions.push((stem, node)),
            }
        }
        // One patch reaches all copies of an object.
        let mut seen = HashSet::new();
        let mut is_new =
            |id| install[id].kind != Kind::Kustomization && seen.insert(install[id].resource());
        let edits = plan.edits.into_iter().filter(|(id, _)| is_new(*id));
        let edits = edits.map(|(id, draft)| (install[id].node.clone(), draft)).collect();
        let removals = plan.removals.into_iter().filter(|id| is_new(*id));
        Self { additions, edits, removals: removals.map(|id| install[id].node.clone()).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.additions.is_empty() && self.edits.is_empty() && self.removals.is_empty()
    }

    pub fn added(&self) -> impl Iterator<Item = &Node> {
        self.additions.iter().map(|(_, new)| new)
    }

    /// The same without its edits and removals, if anything is left.
    pub fn only_additions(&self) -> Option<Self> {
        let additions = self.additions.clone();
        (!additions.is_empty()).then(|| Self { additions, ..Self::default() })
    }

    /// The objects that it edits or removes, as they are before.
    pub fn targets(&self) -> impl Iterator<Item = &Node> {
        self.edits.iter().map(|(old, _)| old).chain(&self.removals)
    }

    /// Each edited or removed object, with the kustomize patch that makes that change.
    pub fn patches(&self, renaming: &Renaming) -> Vec<(&Node, Node)> {
        let edits = self.edits.iter().map(|(old, new)| (old, patch::operations(old, new)));
        let deletions =
            self.removals.iter().map(|old| (old, deletion(old, &renaming.selector(old))));
        edits.chain(deletions).collect()
    }

    /// Whether a cut-over goes on after it.
    pub fn is_staged(&self) -> bool {
        self.added().any(|new| as_object(new).annotation(pending::STATE).is_some())
    }

    pub fn adds_certificates(&self) -> bool {
        self.added().any(|new| as_object(new).kind == Kind::Certificate)
    }

    /// The same change, with each new object under the name that it has once `renaming` has run.
    pub fn renamed(&self, renaming: &Renaming) -> Self {
        let Renaming { prefix, suffix, .. } = renaming;
        let last_name = |new| format!("{prefix}{}{suffix}", renaming.inner_name(new));
        let names = self.added().map(|new| (as_object(new).name, last_name(new)));
        let names: HashMap<_, _> = names.filter(|(old, new)| old != new).collect();
        let rename = |node: &mut Node, path: &[&str]| {
            let written = path.iter().fold(&*node, |node, key| &node[*key]).text();
            let (namespace, old) = written.split_at(written.find('/').map_or(0, |at| at + 1));
            if let Some(new) = names.get(old).map(|new| format!("{namespace}{new}")) {
                path.iter().fold(node, |node, key| node.entry(key)).assign(new);
            }
        };
        let mut delta = self.clone();
        delta.additions.iter_mut().for_each(|(_, node)| rename(node, &["metadata", "name"]));
        let added = delta.additions.iter_mut().map(|(_, new)| new);
        for node in added.chain(delta.edits.iter_mut().map(|(_, new)| new)) {
            rename(node, &["spec", "issuerRef", "name"]);
            rename(node, &["roleRef", "name"]);
            rename(node, &["metadata", "annotations", INJECT_CA_FROM]);
        }
        delta
    }
}

/// What a layer does to names after its Components and patches have run.
#[derive(Default)]
pub struct Renaming {
    prefix: String,
    suffix: String,
    /// The namespace that it gives all objects, or empty, as in an object that names none.
    namespace: String,
    /// It may change an object's namespace, so a patch must not select by that.
    pub moves: bool,
    /// Generated ConfigMaps and Secrets do not have the hash in their names yet.
    hashes: bool,
}

impl Renaming {
    /// That of a kustomization.
    pub fn of(kustomization: &Node) -> Self {
        Self {
            prefix: kustomization["namePrefix"].text().into(),
            suffix: kustomization["nameSuffix"].text().into(),
            namespace: kustomization["namespace"].text().into(),
            moves: !kustomization["namespace"].text().is_empty(),
            hashes: true,
        }
    }

    /// The name that an object has inside the layer.
    pub fn inner_name<'n>(&self, object: &'n Node) -> &'n str {
        let object = as_object(object);
        let name = match object.kind_name() {
            "CustomResourceDefinition" | "APIService" | "Namespace" => return object.name,
            "ConfigMap" | "Secret" if self.hashes => without_hash(object.name),
            _ => object.name,
        };
        let name = name.strip_prefix(&self.prefix).unwrap_or(name);
        name.strip_suffix(&self.suffix).unwrap_or(name)
    }

    /// A new object as it is written inside the layer.
    pub fn inner(&self, object: &Node) -> Node {
        let mut inner = object.clone();
        inner.entry("metadata").set("name", self.inner_name(object));
        // kustomize stops following a reference into a namespace once any object is written in it.
        if as_object(object).namespace == self.namespace {
            inner.entry("metadata").remove("namespace");
        }
        inner
    }

    /// An object that is written inside the layer, as it comes out of it.
    pub fn outer(&self, object: &Node) -> Node {
        let (view, mut outer) = (as_object(object), object.clone());
        outer.entry("metadata").set("name", format!("{}{}{}", self.prefix, view.name, self.suffix));
        if view.namespace.is_empty() && !self.namespace.is_empty() && !view.kind.is_cluster_scoped()
        {
            outer.entry("metadata").set("namespace", &*self.namespace);
        }
        outer
    }

    pub fn selector(&self, object: &Node) -> Node {
        let view @ Object { kind, namespace, .. } = &as_object(object);
        let mut selector = node!({"kind": view.kind_name(), "name": self.inner_name(object)});
        if !namespace.is_empty() && !self.moves && !kind.is_cluster_scoped() {
            selector.set("namespace", *namespace);
        }
        selector
    }

    /// The `target` of a patch, in which the name is a regular expression.
    pub fn target(&self, object: &Node) -> Node {
        let mut target = self.selector(object);
        target.set("name", self.inner_name(object).replace('.', "\\."));
        target
    }
}

/// A patch that deletes the object.
pub fn deletion(object: &Node, selector: &Node) -> Node {
    let (api_version, kind) = (object["apiVersion"].text(), as_object(object).kind_name());
    let mut deletion = node!({"$patch": "delete", "apiVersion": api_version, "kind": kind});
    deletion.set("metadata", selector.clone());
    deletion.entry("metadata").remove("kind");
    deletion
}

/// `name` without the hash that kustomize adds to that of a generated object.
pub fn without_hash(name: &str) -> &str {
    let is_hash =
        |hash: &str| hash.len() == 10 && hash.chars().all(|c| "2456789bcdfghkmt".contains(c));
    name.rsplit_once('-').filter(|(_, hash)| is_hash(hash)).map_or(name, |(stem, _)| stem)
}

/// The typed view of an object that belongs to no install.
pub fn as_object(node: &Node) -> Object<'_> {
    Object::new(node, Origin::default())
}
