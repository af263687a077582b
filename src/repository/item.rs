//! One object of an install, and where in the repository it is written.

use std::sync::Arc;

use super::worktree::Worktree;
use crate::error::Result;
use crate::k8s::{Kind, Origin, objects_in};
use crate::source::Source;
use crate::yaml::Node;

#[derive(Clone)]
pub struct Item {
    /// The text that the node's spans refer to: a file, or the output of a build.
    pub source: Arc<Source>,
    pub node: Arc<Node>,
    pub provenance: Provenance,
    /// The index of its source in `Unit::parts`. `None` for an object, such as a Certificate, that
    /// is deployed next to a Helm release and is not in its chart.
    pub part: Option<usize>,
    /// It was read without a build, and a build may change it.
    pub may_be_patched: bool,
    /// The `${…}` in it whose values come from outside the repository.
    pub unknowns: Vec<String>,
    /// For a definition, the directories of the kustomizations that lead to it, outermost first.
    pub overlays: Vec<String>,
    /// It was read from a part that certwire generated, and is not in the build.
    pub is_read_back: bool,
    /// The ApplicationSet whose template it is made from.
    pub generator: Option<Arc<Item>>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Provenance {
    /// A file of the repository.
    File(String),
    /// A chart's file, or one of a remote base.
    Elsewhere(String),
    Unknown,
}

/// An object as the repository has it, before any build.
#[derive(Clone)]
pub struct Written {
    pub file: String,
    pub source: Arc<Source>,
    pub origin: Origin,
    pub node: Node,
}

impl Item {
    /// The objects in a file that `is_wanted` accepts.
    pub fn read(
        worktree: &Worktree,
        file: &str,
        is_wanted: fn(&Node) -> bool,
    ) -> Result<Vec<Self>> {
        let source = worktree.source(file)?;
        let objects = objects_in(&source, 0)?;
        let wanted = objects.iter().filter(|object| is_wanted(object.node));
        let item = |node: &Node| Self::new(&source, node.clone(), Provenance::File(file.into()));
        Ok(wanted.map(|object| item(object.node)).collect())
    }

    pub fn new(source: &Arc<Source>, node: Node, provenance: Provenance) -> Self {
        Self {
            source: Arc::clone(source),
            node: Arc::new(node),
            provenance,
            part: Some(0),
            may_be_patched: false,
            unknowns: Vec::new(),
            overlays: Vec::new(),
            is_read_back: false,
            generator: None,
        }
    }

    pub fn with_node(&self, node: Node) -> Self {
        Self { node: Arc::new(node), ..self.clone() }
    }

    /// The same object, in `namespace` if it names none.
    pub fn in_namespace(&self, namespace: &str) -> Self {
        if namespace.is_empty() || !self.namespace().is_empty() {
            return self.clone();
        }
        let mut node = Node::clone(&self.node);
        node.entry("metadata").set("namespace", namespace);
        self.with_node(node)
    }

    pub fn kind(&self) -> Kind {
        Kind::of(self.node["apiVersion"].text(), self.kind_name())
    }

    pub fn kind_name(&self) -> &str {
        self.node["kind"].text()
    }

    pub fn name(&self) -> &str {
        self.node["metadata"]["name"].text()
    }

    pub fn namespace(&self) -> &str {
        self.node["metadata"]["namespace"].text()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.node["metadata"]["annotations"][key].as_str()
    }

    pub fn spec(&self) -> &Node {
        &self.node["spec"]
    }

    pub fn file(&self) -> Option<&str> {
        if let Provenance::File(file) = &self.provenance { Some(file) } else { None }
    }

    /// The object in its file. A build may have renamed it, so the closest name is taken.
    pub fn written(&self, worktree: &Worktree) -> Option<Written> {
        if let Some(set) = &self.generator {
            return set.written(worktree);
        }
        let file = self.file()?;
        let source = worktree.source(file).ok()?;
        let objects = objects_in(&source, 0).ok()?;
        let may_be = |name: &str| self.name().contains(name) || name.contains("${");
        let object = (objects.iter().rev())
            .filter(|object| object.kind_name() == self.kind_name() && may_be(object.name))
            .max_by_key(|object| {
                let kept = if object.name.contains("${") { 0 } else { object.name.len() };
                (kept, object.namespace == self.namespace())
            })?;
        let (origin, node) = (object.origin.clone(), object.node.clone());
        Some(Written { file: file.into(), source, origin, node })
    }
}
