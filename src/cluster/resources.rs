//! The kinds that `status` lists, and the ClusterRole that allows it.

use indexmap::IndexMap;
use serde_json::json;

use crate::yaml::{self, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Resource {
    pub api_version: &'static str,
    pub kind: &'static str,
}

const fn resource(api_version: &'static str, kind: &'static str) -> Resource {
    Resource { api_version, kind }
}

pub const CRD: Resource = resource("apiextensions.k8s.io/v1", "CustomResourceDefinition");
pub const DEPLOYMENT: Resource = resource("apps/v1", "Deployment");
pub const CERTIFICATE: Resource = resource("cert-manager.io/v1", "Certificate");
pub const HELM_RELEASE: Resource = resource("helm.toolkit.fluxcd.io/v2", "HelmRelease");

pub const CONSUMERS: [Resource; 4] = [
    resource("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
    resource("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
    CRD,
    resource("apiregistration.k8s.io/v1", "APIService"),
];

pub const SERVING: [Resource; 5] = [
    resource("v1", "Service"),
    resource("discovery.k8s.io/v1", "EndpointSlice"),
    DEPLOYMENT,
    resource("apps/v1", "StatefulSet"),
    resource("apps/v1", "DaemonSet"),
];

pub const ISSUING: [Resource; 3] = [
    CERTIFICATE,
    resource("cert-manager.io/v1", "CertificateRequest"),
    resource("cert-manager.io/v1", "Issuer"),
];

impl Resource {
    pub fn plural(self) -> String {
        self.kind.to_lowercase() + "s"
    }

    fn group(self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Where it is listed. An empty `namespace` stands for all.
    pub fn path(self, namespace: &str) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        let scope = match namespace {
            "" => String::new(),
            name => format!("namespaces/{name}/"),
        };
        format!("/{root}/{}/{scope}{}", self.api_version, self.plural())
    }
}

/// The least that `status` needs, as a manifest.
pub fn cluster_role() -> String {
    let mut by_group = IndexMap::<_, Vec<_>>::new();
    for resource in CONSUMERS.into_iter().chain(SERVING).chain(ISSUING).chain([HELM_RELEASE]) {
        by_group.entry(resource.group()).or_default().push(resource.plural());
    }
    let rule = |group, resources, verbs: &[&str]| json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
    let lists = by_group.into_iter().map(|(group, resources)| rule(group, resources, &["list"]));
    // A WebSocket starts with a GET. From Kubernetes 1.35 it needs `create` too.
    let forward = rule("", vec!["pods/portforward".into()], &["get", "create"]);
    yaml::document(&Node::from(json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": "certwire-status"},
        "rules": lists.chain([forward]).collect::<Vec<_>>(),
    })))
}
