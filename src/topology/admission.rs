//! Which requests an admission webhook intercepts, and so what cannot start while it is down.

use super::endpoint::Endpoint;
use crate::evidence::Facts;
use crate::k8s::Kind;
use crate::k8s::selector::{self, Answer, Labels};
use crate::yaml::Node;

/// The label that every namespace has, and that its users cannot change.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// A request to the API server.
pub struct Request<'r> {
    pub operation: &'r str,
    pub group: &'r str,
    pub resource: &'r str,
    /// `None` for a cluster-scoped resource.
    pub namespace: Option<&'r str>,
    pub labels: Labels,
}

impl<'r> Request<'r> {
    /// The creation of an object that has no labels.
    pub fn create(group: &'r str, resource: &'r str, namespace: Option<&'r str>) -> Self {
        Self {
            operation: "CREATE",
            group,
            resource,
            namespace,
            labels: Labels { complete: true, ..Labels::default() },
        }
    }
}

/// What a webhook that is down keeps from happening.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dependent {
    OwnPods,
    /// The objects from which cert-manager makes its own certificate.
    OwnCertificate,
    /// cert-manager's pods and Services.
    CertManager,
    /// What a cluster needs in order to start.
    ControlPlane,
}

pub struct Interception<'a> {
    pub dependent: Dependent,
    pub resource: &'static str,
    /// `None` for a cluster-scoped resource, which no namespace selector can exclude.
    pub namespace: Option<&'a str>,
    /// `Yes` or `Unknown`.
    pub answer: Answer,
}

impl Interception<'_> {
    /// In seconds, how long a fail-open webhook may hold up this request.
    pub fn bearable_timeout(&self) -> i64 {
        // A leader that cannot renew its lease within a few seconds steps down.
        if self.resource == "leases" { 3 } else { 15 }
    }
}

impl<'a> Facts<'a> {
    /// A namespace's labels. Of one that is not in the input, only the name is known.
    pub fn namespace_labels(&self, namespace: &str) -> Labels {
        let object = self.install.get(Kind::Namespace, "", namespace);
        let mut labels = object.map_or_else(Labels::default, |object| Labels::of(object.labels()));
        labels.known.insert(NAME_LABEL.into(), namespace.into());
        labels
    }

    pub fn intercepts(&self, webhook: &Node, request: &Request) -> Answer {
        let matches = |rule: &Node| {
            let covers = |field: &str, wanted| rule[field].lists(wanted) || rule[field].lists("*");
            let scope = if request.namespace.is_some() { "Namespaced" } else { "Cluster" };
            let resource = |name: &str| {
                [request.resource, "*"].contains(&name.strip_suffix("/*").unwrap_or(name))
            };
            covers("operations", request.operation)
                && covers("apiGroups", request.group)
                && covers("apiVersions", "v1")
                && rule["resources"].strings().any(resource)
                && ["", "*", scope].contains(&rule["scope"].text())
        };
        if !webhook["rules"].items().iter().any(matches) {
            return Answer::No;
        }
        let namespace = request.namespace.map(|name| {
            selector::selects(&webhook["namespaceSelector"], &self.namespace_labels(name))
        });
        let conditions = if webhook["matchConditions"].items().is_empty() {
            Answer::Yes
        } else {
            Answer::Unknown
        };
        selector::selects(&webhook["objectSelector"], &request.labels)
            .min(conditions)
            .min(namespace.unwrap_or(Answer::Yes))
    }

    /// What `webhook`, served by `server`, intercepts of the things needed to bring it back.
    /// Its failure policy is the caller's to weigh.
    pub fn interceptions(
        &self,
        webhook: &Node,
        server: Option<&Endpoint<'a>>,
    ) -> Vec<Interception<'a>> {
        use Dependent::{CertManager, ControlPlane, OwnCertificate, OwnPods};
        let mut found = Vec::new();
        let mut test = |dependent,
                        group,
                        resource: &'static str,
                        namespace: Option<&'a str>,
                        labels: Option<Labels>| {
            let create = Request::create(group, resource, namespace);
            let request = Request { labels: labels.unwrap_or(create.labels), ..create };
            let mut answer = self.intercepts(webhook, &request);
            // These are updated too: cert-manager writes each issued pair into an existing Secret.
            if matches!(resource, "leases" | "nodes" | "secrets") {
                answer = answer
                    .max(self.intercepts(webhook, &Request { operation: "UPDATE", ..request }));
            }
            found.extend((answer != Answer::No).then_some(Interception {
                dependent,
                resource,
                namespace,
                answer,
            }));
        };
        if let Some(server) = server {
            let own = Some(server.namespace);
            if let Some(container) = server.backend() {
                test(OwnPods, "", "pods", own, Some(Labels::of(container.workload.pod_labels())));
            }
            test(OwnCertificate, "", "secrets", own, None);
            for resource in ["certificaterequests", "certificates", "issuers"] {
                test(OwnCertificate, "cert-manager.io", resource, own, None);
            }
        }
        let cert_manager = Some(self.config.cert_manager_namespace.as_str());
        // Their labels are not in the input, so a selector on them is unknown.
        test(CertManager, "", "pods", cert_manager, Some(Labels::default()));
        test(CertManager, "", "services", cert_manager, Some(Labels::default()));
        test(ControlPlane, "", "pods", Some("kube-system"), Some(Labels::default()));
        test(ControlPlane, "", "nodes", None, Some(Labels::default()));
        for namespace in ["kube-system", "kube-node-lease"] {
            test(ControlPlane, "coordination.k8s.io", "leases", Some(namespace), None);
        }
        test(ControlPlane, "authentication.k8s.io", "tokenreviews", None, None);
        test(ControlPlane, "authorization.k8s.io", "subjectaccessreviews", None, None);
        found
    }
}
