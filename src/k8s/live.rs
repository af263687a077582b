//! What only the objects of a running cluster have: conditions, field managers and endpoints.

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::kind::Kind;
use super::object::Object;
use crate::yaml::Node;

/// `kubectl apply` keeps a copy of the whole object here, which may hold a Secret's earlier values.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// How the field managers of the tools that apply manifests start.
const APPLIERS: [&str; 7] =
    ["kubectl", "helm", "kustomize-controller", "argocd", "terraform", "pulumi", "kapp"];

/// An entry of `status.conditions`.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    pub node: &'a Node,
}

impl<'a> Condition<'a> {
    pub fn of(object: &Object<'a>, name: &str) -> Option<Self> {
        let mut all = object.node["status"]["conditions"].items().iter();
        all.find(|condition| condition["type"].text() == name).map(|node| Self { node })
    }

    pub fn is_true(self) -> bool {
        self.node["status"].text() == "True"
    }

    /// Its reason and its message.
    pub fn cause(self) -> String {
        let parts = ["reason", "message"].map(|key| self.node[key].text());
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ")
    }
}

/// Whether its controller has seen its latest `spec`, and calls it Ready.
pub fn is_ready(object: &Object) -> bool {
    Condition::of(object, "Ready").is_some_and(|ready| {
        let seen = ready.node["observedGeneration"].as_int();
        ready.is_true() && seen.is_none_or(|seen| Some(seen) >= generation(object))
    })
}

/// Whether all pods of a Deployment, StatefulSet or DaemonSet are of its latest template.
pub fn is_rolled_out(workload: &Object) -> bool {
    let status = &workload.node["status"];
    let count = |key: &str| status[key].as_int().unwrap_or(0);
    let (wanted, running, updated) = match workload.kind {
        Kind::DaemonSet => (
            count("desiredNumberScheduled"),
            count("currentNumberScheduled"),
            count("updatedNumberScheduled"),
        ),
        _ => (
            workload.spec()["replicas"].as_int().unwrap_or(1),
            count("replicas"),
            count("updatedReplicas"),
        ),
    };
    status["observedGeneration"].as_int() >= generation(workload)
        && updated >= wanted.max(running)
        && count("terminatingReplicas") == 0
}

fn generation(object: &Object) -> Option<i64> {
    object.metadata()["generation"].as_int()
}

/// A time in the `status` of `object`.
pub fn time(object: &Object, key: &str) -> Option<OffsetDateTime> {
    OffsetDateTime::parse(object.node["status"][key].text(), &Rfc3339).ok()
}

/// The namespace and name of the Flux HelmRelease that applies `object`.
pub fn helm_release<'a>(object: &Object<'a>) -> Option<(&'a str, &'a str)> {
    let label = |key: &str| object.labels()[&*format!("helm.toolkit.fluxcd.io/{key}")].as_str();
    label("namespace").zip(label("name"))
}

/// Whether a field manager writes what the manifests say. `kubectl patch` and `kubectl edit` do not.
pub fn is_applier(manager: &str) -> bool {
    let name = manager.to_ascii_lowercase();
    APPLIERS.iter().any(|applier| name.starts_with(applier))
        && name
            .strip_prefix("kubectl-")
            .is_none_or(|verb| matches!(verb, "client-side-apply" | "create" | "replace"))
}

/// The field managers of the `caBundle` fields of a consumer.
pub fn bundle_managers<'a>(consumer: &Object<'a>) -> Vec<&'a str> {
    fn has_bundle(fields: &Node) -> bool {
        fields.entries().any(|(key, inner)| key == "f:caBundle" || has_bundle(inner))
    }
    let entries = consumer.metadata()["managedFields"].items().iter();
    entries.filter(|it| has_bundle(&it["fieldsV1"])).map(|it| it["manager"].text()).collect()
}

/// Whether the `caBundle` of a live consumer is known to be in its manifests.
pub fn has_applied_bundle(consumer: &Object) -> bool {
    bundle_managers(consumer).into_iter().any(is_applier)
        || consumer.annotation(LAST_APPLIED).is_some_and(|it| it.contains("\"caBundle\""))
}

/// The tool that applies `object`, if none does so server-side. Argo CD is left out, since it goes
/// by an annotation that arrives with the stage that needs it.
pub fn client_side_applier<'a>(object: &Object<'a>) -> Option<&'a str> {
    let entries = object.metadata()["managedFields"].items().iter();
    let mut appliers = entries.filter(|entry| is_applier(entry["manager"].text()));
    let is_server_side = appliers.clone().any(|entry| entry["operation"].text() == "Apply");
    let last = appliers.next_back().filter(|_| !is_server_side)?["manager"].text();
    (!last.starts_with("argocd")).then_some(last)
}

/// Whether a live Secret is known to have come from manifests, with its data.
pub fn is_applied_secret(secret: &Object) -> bool {
    secret.annotation(LAST_APPLIED).is_some_and(|it| it.contains("ata\":{\""))
}

/// An endpoint of an EndpointSlice.
pub struct Address<'a> {
    /// `None` unless it is a pod in the slice's own namespace.
    pub pod: Option<&'a str>,
    pub port: Option<u16>,
    pub is_ready: bool,
    pub is_terminating: bool,
}

/// The endpoints that `slice` has for the Service's port of this name.
pub fn addresses<'a>(slice: &Object<'a>, port_name: &str) -> Vec<Address<'a>> {
    let port = slice.node["ports"].items().iter().find(|port| port["name"].text() == port_name);
    let Some(port) = port else { return Vec::new() };
    let address = |endpoint: &'a Node| {
        let (target, conditions) = (&endpoint["targetRef"], &endpoint["conditions"]);
        let is_own_pod = target["kind"].text() == "Pod"
            && target["namespace"].as_str().is_none_or(|it| it == slice.namespace);
        Address {
            pod: target["name"].as_str().filter(|_| is_own_pod),
            port: port["port"].as_int().and_then(|number| number.try_into().ok()),
            is_ready: conditions["ready"].as_bool() != Some(false),
            is_terminating: conditions["terminating"].is_true(),
        }
    };
    slice.node["endpoints"].items().iter().map(address).collect()
}
