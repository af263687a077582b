//! The objects that tell a controller to deploy an install.

use super::item::Item;
use crate::kustomize::RENAMING_FIELDS;
use crate::yaml::Node;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Definition {
    FluxKustomization,
    HelmRelease,
    Application,
    ApplicationSet,
    /// A kind that deploys something which certwire cannot work out.
    Other(&'static str),
}

impl Definition {
    pub fn of(node: &Node) -> Option<Self> {
        let group = node["apiVersion"].text().split('/').next()?;
        Some(match (group, node["kind"].text()) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Self::FluxKustomization,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Self::HelmRelease,
            ("argoproj.io", "Application") => Self::Application,
            ("argoproj.io", "ApplicationSet") => Self::ApplicationSet,
            ("fluxcd.controlplane.io", "ResourceSet") => Self::Other("ResourceSet"),
            ("helm.cattle.io", "HelmChart") => Self::Other("HelmChart"),
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::FluxKustomization => "Flux Kustomization",
            Self::HelmRelease => "HelmRelease",
            Self::Application => "Application",
            Self::ApplicationSet => "ApplicationSet",
            Self::Other(kind) => kind,
        }
    }
}

/// Where a definition finds its manifests: a Flux Kustomization's `spec`, or one source of an Argo
/// CD Application.
#[derive(Clone, Copy)]
pub struct Location<'a>(pub &'a Node);

impl<'a> Location<'a> {
    pub fn all(definition: &'a Item) -> impl Iterator<Item = Self> {
        let spec = definition.spec();
        let sources = |spec: &'a Node| match spec["sources"].items() {
            [] => std::slice::from_ref(&spec["source"]),
            several => several,
        };
        let nodes = match Definition::of(&definition.node) {
            Some(Definition::FluxKustomization) => std::slice::from_ref(spec),
            Some(Definition::Application) => sources(spec),
            Some(Definition::ApplicationSet) => sources(&spec["template"]["spec"]),
            _ => &[],
        };
        nodes.iter().map(Self)
    }

    pub fn path(self) -> &'a str {
        self.0["path"].text()
    }

    /// Empty for Flux, which has the URL in an object of its own.
    pub fn url(self) -> &'a str {
        self.0["repoURL"].text()
    }

    /// The name under which an Application's other sources take files of values from this one.
    pub fn alias(self) -> Option<&'a str> {
        self.0["ref"].as_str()
    }

    pub fn renames(self) -> bool {
        let mut fields = RENAMING_FIELDS.into_iter().chain(["targetNamespace"]);
        fields.any(|field| self.0.get(field).or(self.0["kustomize"].get(field)).is_some())
    }
}

/// The cluster that a definition deploys to, unless that is the one which holds the definition.
pub fn destination(definition: &Item) -> Option<String> {
    let spec = definition.spec();
    let named = ["server", "name"].iter().find_map(|key| spec["destination"][*key].as_str());
    match named {
        Some("https://kubernetes.default.svc" | "in-cluster") => None,
        Some(other) => Some(other.into()),
        None => spec.get("kubeConfig").map(crate::yaml::flow),
    }
}

/// Whether it is a GitRepository, a HelmRepository or another of Flux's sources.
pub fn is_flux_source(node: &Node) -> bool {
    let groups = ["source.toolkit.fluxcd.io/", "source.extensions.fluxcd.io/"];
    groups.iter().any(|group| node["apiVersion"].text().starts_with(group))
}

pub fn is_definition(node: &Node) -> bool {
    Definition::of(node).is_some()
}
