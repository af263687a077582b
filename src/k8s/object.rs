//! One object of the input, and how objects are found in a source.

use std::fmt;

use super::Kind;
use crate::error::Result;
use crate::obstacle::Obstacle;
use crate::source::Source;
use crate::yaml::Node;

/// An object's position in its [`super::Install`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(super) usize);

/// Where an object is written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub source: usize,
    pub document: usize,
    /// Its index in each enclosing list, outermost first.
    pub items: Vec<usize>,
}

#[derive(Clone)]
pub struct Object<'a> {
    pub id: Id,
    pub node: &'a Node,
    pub kind: Kind,
    pub name: &'a str,
    /// The namespace it will have in the cluster; empty if it has none or that is not known.
    pub namespace: &'a str,
    pub origin: Origin,
    /// The file it lives in, if the host has files.
    pub file: Option<&'a str>,
    /// Why what is written here may not be what reaches the cluster. Such objects are left alone.
    pub caveat: Option<Obstacle>,
    /// Why the object must not be removed.
    pub pinned: Option<Obstacle>,
}

impl<'a> Object<'a> {
    pub fn new(node: &'a Node, origin: Origin) -> Self {
        Self {
            id: Id(0),
            node,
            kind: Kind::of(node["apiVersion"].text(), node["kind"].text()),
            name: node["metadata"]["name"].text(),
            namespace: node["metadata"]["namespace"].text(),
            origin,
            file: None,
            caveat: None,
            pinned: None,
        }
    }

    pub fn kind_name(&self) -> &'a str {
        self.node["kind"].text()
    }

    pub fn spec(&self) -> &'a Node {
        &self.node["spec"]
    }

    pub fn labels(&self) -> &'a Node {
        &self.node["metadata"]["labels"]
    }

    pub fn annotations(&self) -> &'a Node {
        &self.node["metadata"]["annotations"]
    }

    pub fn annotation(&self, key: &str) -> Option<&'a str> {
        self.annotations()[key].as_str()
    }

    pub fn written_namespace(&self) -> &'a str {
        self.node["metadata"]["namespace"].text()
    }

    /// Hosts drop such objects instead of applying them.
    pub fn is_local_config(&self) -> bool {
        let value = &self.annotations()["config.kubernetes.io/local-config"];
        value.is_true() || value.as_str().is_some_and(|value| value != "false")
    }

    /// Its earlier namespaces and names. Inside kustomize, references still use them.
    pub fn previous_identities(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let list = |key| self.annotation(key).into_iter().flat_map(|list| list.split(','));
        list("internal.config.kubernetes.io/previousNamespaces")
            .zip(list("internal.config.kubernetes.io/previousNames"))
    }

    /// Its name, then its earlier ones.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        std::iter::once(self.name).chain(self.previous_identities().map(|(_, name)| name))
    }

    /// `namespace/name`, or the name alone.
    pub fn qualified_name(&self) -> String {
        match self.namespace {
            "" => self.name.into(),
            namespace => format!("{namespace}/{}", self.name),
        }
    }

    /// `Kind/namespace/name`, as reports and `ignore` name it.
    pub fn resource(&self) -> String {
        format!("{}/{}", self.kind_name(), self.qualified_name())
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind_name(), self.qualified_name())
    }
}

/// The objects in the source numbered `index`, with lists opened.
pub fn objects_in(source: &Source, index: usize) -> Result<Vec<Object<'_>>> {
    let mut objects = Vec::new();
    for (document, root) in source.stream.roots().enumerate() {
        collect(source, root, Origin { source: index, document, items: Vec::new() }, &mut objects)?;
    }
    Ok(objects)
}

fn collect<'a>(
    source: &Source,
    node: &'a Node,
    origin: Origin,
    objects: &mut Vec<Object<'a>>,
) -> Result<()> {
    if node.is_null() {
        return Ok(());
    }
    if !node.is_mapping() {
        return Err(source.error(
            node,
            "this is not a Kubernetes object: expected a mapping with apiVersion and kind",
        ));
    }
    if node["kind"].text().ends_with("List") && node.get("items").is_some() {
        for (index, item) in node["items"].items().iter().enumerate() {
            let mut origin = origin.clone();
            origin.items.push(index);
            collect(source, item, origin, objects)?;
        }
        return Ok(());
    }
    objects.push(Object::new(node, origin));
    Ok(())
}
