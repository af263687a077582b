//! The objects that tell a controller to deploy an install.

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

pub fn is_definition(node: &Node) -> bool {
    Definition::of(node).is_some()
}
