//! One object of the input, and how objects are found in a source.

use std::fmt;

use super::derived::Derived;
use super::kind::Kind;
use crate::error::Result;
use crate::source::Source;
use crate::yaml::Node;

/// Marks the objects that certwire emits. The value is the provider.
pub const PROVIDER_ANNOTATION: &str = "certwire.dev/provider";

pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

/// An object's position in its install.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(super) usize);

impl Id {
    pub fn index(self) -> usize {
        self.0
    }
}

/// Where an object is written.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub source: usize,
    pub document: usize,
    /// Its index in each enclosing list, outermost first.
    pub items: Vec<usize>,
}

/// Why an object must be left alone, and what the user can do about that.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caveat {
    pub reason: String,
    pub remedy: String,
}

impl Caveat {
    pub fn new(reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { reason: reason.into(), remedy: remedy.into() }
    }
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
    pub caveat: Option<Caveat>,
    /// Why the object must not be removed.
    pub pinned: Option<Caveat>,
    /// It was read back from a part that certwire generated, and that is about to be made anew.
    pub is_read_back: bool,
    pub derived: Derived,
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
            is_read_back: false,
            derived: Derived::default(),
        }
    }

    /// The same object with other contents.
    pub fn with_node(&self, node: &'a Node) -> Self {
        let name = node["metadata"]["name"].as_str().unwrap_or(self.name);
        Self { node, name, derived: Derived::default(), ..self.clone() }
    }

    /// How its name begins, if the API server is to make up the rest.
    pub fn name_prefix(&self) -> Option<&'a str> {
        self.metadata()["generateName"].as_str().filter(|_| self.name_node().text().is_empty())
    }

    /// Whether it was read from a cluster, as by `kubectl get`.
    pub fn is_live(&self) -> bool {
        ["uid", "resourceVersion"].iter().all(|key| !self.metadata()[*key].text().is_empty())
    }

    /// Whether certwire emitted it.
    pub fn is_own(&self) -> bool {
        self.annotation(PROVIDER_ANNOTATION).is_some()
    }

    /// The owner reference of the controller that keeps it as it is.
    pub fn controller(&self) -> Option<&'a Node> {
        let mut owners = self.metadata()["ownerReferences"].items().iter();
        owners.find(|owner| owner["controller"].is_true())
    }

    /// Whether Helm or Argo CD runs it as a hook, and so makes it anew for each release.
    pub fn is_hook(&self) -> bool {
        ["helm.sh/hook", "argocd.argoproj.io/hook"].iter().any(|key| self.annotation(key).is_some())
    }

    /// Whether only `helm test` runs it.
    pub fn is_test(&self) -> bool {
        self.annotation("helm.sh/hook")
            .is_some_and(|events| matches!(events, "test" | "test-success"))
    }

    pub fn kind_name(&self) -> &'a str {
        let implied = if self.kind == Kind::Kustomization { "Kustomization" } else { "" };
        self.node["kind"].as_str().unwrap_or(implied)
    }

    pub fn api_version(&self) -> &'a str {
        self.node["apiVersion"].text()
    }

    /// Whether it is of a kind that [`Kind`] does not list.
    pub fn is_a(&self, group: &str, kind: &str) -> bool {
        self.kind_name() == kind && self.group_version().0 == group
    }

    /// The two halves of `apiVersion`. The core group's name is empty.
    pub fn group_version(&self) -> (&'a str, &'a str) {
        self.api_version().split_once('/').unwrap_or(("", self.api_version()))
    }

    pub fn metadata(&self) -> &'a Node {
        &self.node["metadata"]
    }

    pub fn name_node(&self) -> &'a Node {
        &self.metadata()["name"]
    }

    pub fn spec(&self) -> &'a Node {
        &self.node["spec"]
    }

    /// The files of a ConfigMap.
    pub fn data(&self) -> &'a Node {
        &self.node["data"]
    }

    pub fn labels(&self) -> &'a Node {
        &self.metadata()["labels"]
    }

    pub fn annotations(&self) -> &'a Node {
        &self.metadata()["annotations"]
    }

    pub fn annotation(&self, key: &str) -> Option<&'a str> {
        self.annotations()[key].as_str()
    }

    pub fn written_namespace(&self) -> &'a str {
        self.metadata()["namespace"].text()
    }

    /// kustomize and kpt drop such objects instead of applying them.
    pub fn is_local_config(&self) -> bool {
        let value = &self.annotations()[LOCAL_CONFIG];
        value.is_true() || value.as_str().is_some_and(|value| value != "false")
    }

    /// The namespaces and names that kustomize has replaced. While it runs, references use them.
    pub fn previous_identities(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let list = |key| self.annotation(key).into_iter().flat_map(|list| list.split(','));
        list("internal.config.kubernetes.io/previousNamespaces")
            .zip(list("internal.config.kubernetes.io/previousNames"))
    }

    /// Its name, then those that kustomize has replaced.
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

    /// Whether `references` has it as `Kind/name` or `Kind/namespace/name`, by any of its names.
    pub fn is_listed_in(&self, references: &[String]) -> bool {
        references.iter().filter_map(|reference| reference.split_once('/')).any(|(kind, rest)| {
            let (namespace, name) = rest.split_once('/').unwrap_or((self.namespace, rest));
            (kind, namespace) == (self.kind_name(), self.namespace)
                && self.names().any(|own| own == name)
        })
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
            let items = origin.items.iter().copied().chain([index]).collect();
            collect(source, item, Origin { items, ..origin }, objects)?;
        }
        return Ok(());
    }
    objects.push(Object::new(node, origin));
    Ok(())
}
