//! One source of an install's objects. Only an Argo CD Application can have several.

use super::item::{Item, Provenance};
use super::kustomize::Kustomize;
use super::worktree::Worktree;
use crate::kustomize::is_within;
use crate::yaml::Node;

#[derive(Clone)]
pub enum Part {
    Kustomize(Kustomize),
    /// Files that are applied as they are. An Argo CD source with only a `ref` has none.
    Files(Vec<String>),
    Helm(Box<Release>),
}

impl Part {
    pub fn kustomize(&self) -> Option<&Kustomize> {
        if let Self::Kustomize(part) = self { Some(part) } else { None }
    }

    pub fn release(&self) -> Option<&Release> {
        if let Self::Helm(release) = self { Some(release) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct Release {
    pub name: String,
    pub namespace: String,
    pub chart: Chart,
    /// Files that replace the chart's `values.yaml`, merged in order.
    pub default_values: Vec<ValueSource>,
    /// Later ones win.
    pub values: Vec<ValueSource>,
    /// The paths in the repository from which values come, or would if they existed.
    pub value_paths: Vec<String>,
    pub skips_crds: bool,
    pub skips_schema: bool,
    pub kube_version: String,
    pub api_versions: Vec<String>,
    /// The entries of a HelmRelease's `postRenderers`.
    pub post_renderers: Vec<Node>,
    /// Why post-renderers do not see the chart's hooks.
    pub hides_hooks: Option<String>,
    /// Why Helm cannot be told to apply its upgrades server-side.
    pub client_side: Option<String>,
    /// The repository shows which helm-controller deploys it.
    pub knows_controller: bool,
    /// The `${…}` and other stand-ins for what comes from outside the repository.
    pub unknowns: Vec<String>,
    pub variant: Variant,
    /// Other releases use the same chart, so it is worth fetching once.
    pub shares_chart: bool,
}

/// How the stand-in for a value starts that `valuesFrom` takes from outside the repository.
pub const UNKNOWN_VALUE: &str = "${UNKNOWN_";

/// One of the ways in which a release may be built on a cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Variant {
    /// A first install, in which each unknown value has its default.
    #[default]
    Install,
    /// The second revision, in which `lookup` finds the objects of the first.
    Upgrade,
    /// A first install in which this one of the `unknowns` has another value.
    Otherwise(String),
}

impl Release {
    pub fn variant(&self, variant: Variant) -> Self {
        Self { variant, ..self.clone() }
    }

    /// Whether post-renderers see one of its objects. Helm installs `crds/` without them.
    pub fn post_renders(&self, item: &Item) -> bool {
        let is_hidden_hook =
            self.hides_hooks.is_some() && item.annotation("helm.sh/hook").is_some();
        let in_crds = matches!(&item.provenance, Provenance::Elsewhere(file)
            if file.contains("/crds/") && !file.contains("/templates/"));
        !is_hidden_hook && !in_crds
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Chart {
    /// A directory or an archive, and the top of the repository that holds it. `overrides` has the
    /// files that are not as on disk: with no text if the host does not see one.
    Local { path: String, root: String, overrides: Vec<(String, Option<String>)> },
    /// `repository` is empty if `name` is an `oci://` reference.
    Remote { repository: String, name: String, version: String, plain_http: bool },
}

impl Default for Chart {
    fn default() -> Self {
        Self::Local { path: String::new(), root: String::new(), overrides: Vec::new() }
    }
}

impl Chart {
    /// The chart at `path`, as it is in `worktree`, less the `hidden` files.
    pub fn local(worktree: &Worktree, path: String, root: String, hidden: Vec<String>) -> Self {
        let changed = worktree
            .changes()
            .range(format!("{path}/")..)
            .take_while(|(file, _)| is_within(file, &path));
        let changed = changed
            .map(|(file, new)| (file.clone(), new.as_ref().map(|it| it.stream.text().into())));
        let overrides = changed.chain(hidden.into_iter().map(|file| (file, None))).collect();
        Self::Local { path, root, overrides }
    }

    /// The last element of its path or name.
    pub fn name(&self) -> &str {
        let (Self::Local { path: name, .. } | Self::Remote { name, .. }) = self;
        name.rsplit('/').next().and_then(|name| name.split('@').next()).unwrap_or_default()
    }

    /// The chart `name` in an HTTP or OCI repository.
    pub fn remote(url: &str, name: &str, version: &str, plain_http: bool) -> Self {
        let (repository, name) = match (url.starts_with("oci://"), name) {
            (true, "") => (String::new(), url.into()),
            (true, _) => (String::new(), format!("{}/{name}", url.trim_end_matches('/'))),
            (false, _) => (url.into(), name.into()),
        };
        Self::Remote { repository, name, version: version.into(), plain_http }
    }
}

#[derive(Clone)]
pub enum ValueSource {
    Inline(Node),
    /// A file in the chart.
    ChartFile {
        path: String,
        is_optional: bool,
    },
    /// One value, at a path in the syntax of `helm --set`.
    Set {
        path: String,
        value: Node,
    },
}

/// A version that is written without quotes, such as `1.2`, is parsed as a number.
pub fn scalar_text(node: &Node) -> String {
    match node.as_str() {
        Some(text) => text.into(),
        None if node.is_null() => String::new(),
        None => crate::yaml::flow(node),
    }
}
