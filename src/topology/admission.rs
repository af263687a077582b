//! Which requests an admission webhook intercepts, and so what cannot start while it is down.

use indexmap::IndexMap;

use super::server::Server;
use super::stages::Topology;
use crate::evidence::lexicon::says_cert_manager;
use crate::k8s::selector::{self, Answer, Labels};
use crate::k8s::webhook::split_resource;
use crate::k8s::{Certificate, Kind, Object, Webhook, Workload};
use crate::yaml::Node;

/// How many workloads of one sort are tried against each webhook, so that the time stays linear.
const MAX_WORKLOADS: usize = 256;
const CERT_MANAGER: &str = "cert-manager.io";

/// The label that every namespace has, and that its users cannot change.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// A request to the API server.
pub struct Request<'r> {
    pub operation: &'r str,
    pub group: &'r str,
    pub version: &'r str,
    /// With any subresource, as in `pods/binding`.
    pub resource: &'r str,
    /// `None` for a cluster-scoped resource.
    pub namespace: Option<&'r str>,
    pub labels: Labels,
}

impl<'r> Request<'r> {
    /// The creation of an object that has no labels.
    pub fn create(group: &'r str, resource: &'r str, namespace: Option<&'r str>) -> Self {
        let labels = Labels { complete: true, ..Labels::default() };
        Self { operation: "CREATE", group, version: "v1", resource, namespace, labels }
    }

    fn labelled(self, labels: Labels) -> Self {
        Self { labels, ..self }
    }

    fn update(&self) -> Self {
        Self { operation: "UPDATE", labels: self.labels.clone(), ..*self }
    }

    fn is_covered_by(&self, webhook: Webhook) -> bool {
        webhook.covers(
            self.operation,
            (self.group, self.version),
            self.resource,
            self.namespace.is_some(),
        )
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
    pub resource: &'a str,
    /// `None` for a cluster-scoped resource, which no namespace selector can exclude.
    pub namespace: Option<&'a str>,
    /// `Yes` or `Unknown`.
    pub answer: Answer,
    /// The workload in the input whose pods these are.
    pub workload: Option<&'a Object<'a>>,
}

impl Interception<'_> {
    /// In seconds, how long a fail-open webhook may hold up this request.
    pub fn bearable_timeout(&self) -> i64 {
        // A leader that cannot renew its lease within a few seconds steps down.
        if self.resource == "leases" { 3 } else { 15 }
    }
}

impl<'a> Topology<'a> {
    /// A namespace's labels. Of one that is not in the input, only the name is known.
    pub fn namespace_labels(&self, namespace: &str) -> Labels {
        let object = self.install.get(Kind::Namespace, "", namespace);
        let mut labels = object.map_or_else(Labels::default, |object| Labels::of(object.labels()));
        labels.known.insert(NAME_LABEL.into(), namespace.into());
        labels
    }

    pub fn intercepts(&self, webhook: &Node, request: &Request) -> Answer {
        let webhook = Webhook::new(webhook);
        if !request.is_covered_by(webhook) {
            return Answer::No;
        }
        let object = selector::selects_unless_opt_in(webhook.object_selector, &request.labels);
        let is_selective = object != Answer::No && !webhook.namespace_selector.is_null();
        let namespace = request.namespace.filter(|_| is_selective).map(|name| {
            let labels = self.namespace_labels(name);
            selector::selects_unless_opt_in(webhook.namespace_selector, &labels)
        });
        let conditions = if webhook.has_match_conditions() { Answer::Unknown } else { Answer::Yes };
        object.min(conditions).min(namespace.unwrap_or(Answer::Yes))
    }

    /// What `webhook`, served by `server`, intercepts of the things needed to bring it back.
    /// Its failure policy is the caller's to weigh.
    pub fn interceptions(
        &self,
        webhook: &Node,
        server: Option<&Server<'a>>,
    ) -> Vec<Interception<'a>> {
        use Dependent::*;
        let dependents = [OwnPods, OwnCertificate, CertManager, ControlPlane].into_iter();
        dependents.flat_map(|dependent| self.interceptions_of(dependent, webhook, server)).collect()
    }

    /// Those of its [`Self::interceptions`] that concern `dependent`.
    pub fn interceptions_of(
        &self,
        dependent: Dependent,
        webhook: &Node,
        server: Option<&Server<'a>>,
    ) -> impl Iterator<Item = Interception<'a>> + use<'a> {
        let own = server.and_then(|server| server.endpoint.workload());
        let webhook = Webhook::new(webhook);
        let mut probe = Probe { topology: self, webhook, own, found: IndexMap::default() };
        match (dependent, own, server) {
            (Dependent::OwnPods, Some(own), _) => {
                probe.pods(dependent, own.object.namespace, Some(own))
            }
            (Dependent::OwnCertificate, _, Some(server)) => match server.leaf() {
                Some(leaf) => probe.chain(leaf),
                None => probe.future_chain(server.endpoint.namespace),
            },
            (Dependent::CertManager, ..) => probe.cert_manager(),
            (Dependent::ControlPlane, ..) => probe.control_plane(),
            _ => {}
        }
        probe.found.into_values()
    }
}

/// Tries requests against one webhook.
struct Probe<'s, 'a> {
    topology: &'s Topology<'a>,
    webhook: Webhook<'s>,
    /// The workload that serves it.
    own: Option<Workload<'a>>,
    /// For each resource and namespace, the request that it is surest to intercept.
    found: IndexMap<(&'a str, Option<&'a str>), Interception<'a>>,
}

impl<'a> Probe<'_, 'a> {
    fn test(&mut self, dependent: Dependent, request: Request<'a>, of: Option<&'a Object<'a>>) {
        let answer = self.topology.intercepts(self.webhook.node, &request);
        if answer == Answer::No {
            return;
        }
        let Request { resource, namespace, .. } = request;
        let new = Interception { dependent, resource, namespace, answer, workload: of };
        let key = (split_resource(resource).0, namespace);
        if self.found.get(&key).is_none_or(|known| known.answer < answer) {
            self.found.insert(key, new);
        }
    }

    fn create_or_update(&mut self, dependent: Dependent, request: Request<'a>) {
        self.test(dependent, request.update(), None);
        self.test(dependent, request, None);
    }

    /// The pods of `workload`, or some whose labels are not in the input.
    fn pods(&mut self, dependent: Dependent, namespace: &'a str, workload: Option<Workload<'a>>) {
        let labelled = workload.filter(|_| !self.webhook.object_selector.is_null());
        let labels = labelled.map_or_else(Labels::default, |own| Labels::of(own.pod_labels()));
        let object = workload.map(|workload| workload.object);
        self.test(dependent, Request::create("", "pods", Some(namespace)).labelled(labels), object);
        // The scheduler's Binding carries none of the pod's labels, so no opt-out spares it.
        if workload.is_none_or(Workload::is_scheduled) {
            self.test(dependent, Request::create("", "pods/binding", Some(namespace)), object);
        }
    }

    fn covers(&self, resources: &[&str]) -> bool {
        let request = |resource| Request::create("", resource, Some(""));
        resources.iter().any(|resource| request(resource).is_covered_by(self.webhook))
    }

    /// `workloads`, less the webhook's own.
    fn others(&self, workloads: &[Workload<'a>]) -> Vec<Workload<'a>> {
        let (own, first) = (self.own.map(Workload::id), workloads.iter().take(MAX_WORKLOADS));
        first.filter(|other| Some(other.id()) != own).copied().collect()
    }

    /// What must be created for `leaf` and each CA above it to be issued.
    fn chain(&mut self, leaf: Certificate<'a>) {
        let topology = self.topology;
        for link in topology.facts.issuance.chain(leaf) {
            let secret_labels = Labels::of(&link.secret_template()["labels"]);
            self.issuing(link.object.namespace, Labels::of(link.object.labels()), secret_labels);
            let Some(issuer) = topology.facts.issuance.issuer(link) else { continue };
            let request = match issuer.kind {
                Kind::ClusterIssuer => Request::create(CERT_MANAGER, "clusterissuers", None),
                _ => Request::create(CERT_MANAGER, "issuers", Some(issuer.namespace)),
            };
            let request = request.labelled(Labels::of(issuer.labels()));
            self.test(Dependent::OwnCertificate, request, None);
        }
    }

    /// What must be created for the chain that a render would add.
    fn future_chain(&mut self, namespace: &'a str) {
        let request = Request::create(CERT_MANAGER, "issuers", Some(namespace));
        self.issuing(namespace, request.labels.clone(), request.labels.clone());
        self.test(Dependent::OwnCertificate, request, None);
    }

    /// The requests that issue one Certificate, given its labels and those of its Secret.
    fn issuing(&mut self, namespace: &'a str, labels: Labels, secret_labels: Labels) {
        let (dependent, namespace) = (Dependent::OwnCertificate, Some(namespace));
        // cert-manager writes each renewed pair into the Secret that is there.
        let secret = Request::create("", "secrets", namespace).labelled(secret_labels);
        self.create_or_update(dependent, secret);
        // A CertificateRequest inherits its Certificate's labels, and is signed in its status.
        for status in ["certificaterequests/status", "certificates/status"] {
            let (resource, _) = split_resource(status);
            let request =
                Request::create(CERT_MANAGER, resource, namespace).labelled(labels.clone());
            let update = Request { resource: status, ..request.update() };
            self.test(dependent, request, None);
            self.test(dependent, update, None);
        }
    }

    fn cert_manager(&mut self) {
        if !self.covers(&["pods", "pods/binding", "services"]) {
            return;
        }
        let (topology, dependent) = (self.topology, Dependent::CertManager);
        let namespace = topology.config.cert_manager_namespace.as_str();
        let service = |labels| Request::create("", "services", Some(namespace)).labelled(labels);
        let mut seen = self.others(topology.facts.workloads.running_in(namespace));
        seen.retain(|workload| says_cert_manager(workload.object.name));
        if seen.is_empty() {
            self.pods(dependent, namespace, None);
            self.test(dependent, service(Labels::default()), None);
        }
        for workload in seen {
            self.pods(dependent, namespace, Some(workload));
            for object in topology.facts.services_of(workload) {
                self.test(dependent, service(Labels::of(object.labels())), None);
            }
        }
    }

    fn control_plane(&mut self) {
        let (workloads, dependent) = (&self.topology.facts.workloads, Dependent::ControlPlane);
        if self.covers(&["pods", "pods/binding"]) {
            let needed = [workloads.critical(), workloads.running_in("kube-system")];
            for workload in needed.map(|workloads| self.others(workloads)).concat() {
                self.pods(dependent, workload.object.namespace, Some(workload));
            }
            self.pods(dependent, "kube-system", None);
        }
        let node = Request::create("", "nodes", None).labelled(Labels::default());
        self.create_or_update(dependent, node);
        for namespace in ["kube-system", "kube-node-lease"] {
            let lease = Request::create("coordination.k8s.io", "leases", Some(namespace));
            self.create_or_update(dependent, lease);
        }
        self.create_or_update(dependent, Request::create("", "endpoints", Some("kube-system")));
        // The API server, the kubelets and the add-ons write these resources as a cluster starts,
        // which may be before the webhook's own pods run.
        for (group, resource) in [
            ("rbac.authorization.k8s.io", "clusterroles"),
            ("apiextensions.k8s.io", "customresourcedefinitions"),
            ("apiregistration.k8s.io", "apiservices"),
            ("certificates.k8s.io", "certificatesigningrequests"),
            ("scheduling.k8s.io", "priorityclasses"),
        ] {
            self.create_or_update(dependent, Request::create(group, resource, None));
        }
        for (group, resource) in [
            ("authentication.k8s.io", "tokenreviews"),
            ("authorization.k8s.io", "subjectaccessreviews"),
        ] {
            self.test(dependent, Request::create(group, resource, None), None);
        }
    }
}
