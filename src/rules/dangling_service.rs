use std::collections::HashMap;

use super::words::{is_templated, quoted};
use super::{Check, Context, Finding, Place, Rule, Severity, scaling, settings};
use crate::evidence::secrets::is_custom;
use crate::k8s::field::{Field, Mistyped};
use crate::k8s::permissions::{EDIT, Request};
use crate::k8s::service::{self, Target};
use crate::k8s::{Consumer, Kind, Object, ServicePort};
use crate::placeholder;
use crate::topology::Server;
use crate::topology::live::{Fault, Live, LiveCall, Outcome};
use crate::yaml::{self, Node};

pub static RULE: Rule = Rule {
    name: "dangling-service",
    severity: Severity::Error,
    summary: "A call leads to no pod.",
    explanation: "\
The Service lacks the port that is called (443 unless stated), a port is quoted, the
Service's selector fits no pod, or its `targetPort` is a name that no container declares.
Each call then fails for want of an endpoint. So it does if the target port, which is the
Service's own port unless stated, differs from a literal flag such as `--webhook-port`.

A workload with `replicas: 0` and no autoscaler has no pod either. That is only info if
each of its webhooks is `Ignore`.

A call names the wrong namespace if the input has a Service of that name elsewhere, which
either mounts the Certificate that the caller trusts or has no other caller.

Services without a selector and ExternalName Services are fine. It is only info if the
Service is outside the input, or if its pods may be: its namespace holds no workload, or
an operator or custom resource that could make or label them.

In a live cluster, a Service that is gone is an error.",
    fix: "`render` corrects a wrong namespace. Correct a port or a selector by hand.",
};

pub(super) const CHECKS: &[Check] = &[
    Check::Consumer(stale),
    Check::Server(other_port),
    Check::Server(no_replicas),
    Check::Install(check),
    Check::Live(gone),
];

fn gone(_: &Context, live: &Live) -> Vec<Finding> {
    let finding = |(_, LiveCall { consumer, call, outcome, .. }): (_, &LiveCall)| {
        let (object, service) = (consumer.object, call.service.as_ref()?);
        let (cause, remedy) = match outcome {
            Outcome::Fails(Fault::NoService) => {
                ("is gone", "install it again or, if it was removed, delete this too")
            }
            Outcome::Fails(Fault::NoPort) => {
                ("lacks the port", "add the port to the Service, or call another")
            }
            _ => return None,
        };
        let message = format!(
            "calls from {object} fail: Service {}/{} {cause}",
            service.namespace, service.name
        );
        let place = Place::field(object, call.service_node(), "name", cause);
        Some(RULE.finding(place, message, remedy))
    };
    live.calls().filter_map(finding).collect()
}

/// A call that was left behind by a rename, or names the wrong namespace.
fn stale(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let mut written = consumer.calls.iter().filter(|_| !consumer.object.is_live());
    let (call, reference) = written.find_map(|call| {
        let reference = call.service.as_ref().filter(|old| old.stale)?;
        (!is_placeholder(reference.namespace, reference.name)).then_some((call, reference))
    })?;
    let (object, service) = (consumer.object, reference.object?);
    let (key, label, cause) = if reference.name == service.name {
        let cause = format!("{} is in {}", service.name, service.namespace);
        ("namespace", "no such Service there", cause)
    } else {
        ("name", "its earlier name", format!("it was not renamed with {service}"))
    };
    let finding = RULE.finding(
        Place::field(object, call.service_node(), key, label),
        format!("{object} will call no Service: {cause}"),
        format!("call {}", service.qualified_name()),
    );
    // A kustomization that gives the Service its namespace may give the call one too.
    let is_moved = cx.install.all(Kind::Kustomization).next().is_some()
        && service.written_namespace() != service.namespace;
    let finding = finding.with_related([Place::object(service, "the Service that it means")]);
    let finding = finding.unless_kustomize_mends_it(cx.install.in_kustomize || is_moved);
    Some(finding.unless_self_patched(cx.topology, consumer))
}

fn other_port(cx: &Context, server: &Server) -> Option<Finding> {
    let (container, service, port) =
        (server.endpoint.backend()?, server.endpoint.service?, server.endpoint.container_port()?);
    let (setting, listens) =
        settings::other_port(cx, server).filter(|_| server.endpoint.is_called())?;
    let finding = RULE.finding(
        Place::spec(service, "ports", format!("leads to port {port}")),
        format!("every call to {service} will fail: its server listens on {listens}, not {port}"),
        format!("make `targetPort` lead to {listens}, or set {} to {port}", setting.name),
    );
    let workload = container.workload.object;
    Some(finding.with_related([Place::value(workload, container.node_of(setting), "listens here")]))
}

fn no_replicas(cx: &Context, server: &Server) -> Option<Finding> {
    let workload =
        server.endpoint.workload().filter(|it| it.is_scaled_to_zero() && !it.object.is_live())?;
    let (service, object) = (server.endpoint.service?, workload.object);
    let is_stopped = |other| scaling::fewest_replicas(cx, other) == Some(0);
    let mut calls = cx.topology.calls_to(server).peekable();
    calls.peek().filter(|_| cx.facts.selected_by(service).into_iter().all(is_stopped))?;
    let is_needed = calls.any(|(consumer, call)| {
        !consumer.converts_nothing() && call.webhook.is_none_or(|it| consumer.fails_closed(it))
    });
    let finding = RULE.finding(
        Place::spec(object, "replicas", "no pods"),
        format!("every call to {service} will fail: {object} has no replicas"),
        "give it a replica, or remove what calls it",
    );
    Some(finding.with_severity(if is_needed { RULE.severity } else { Severity::Info }))
}

fn is_placeholder(namespace: &str, name: &str) -> bool {
    is_templated(namespace)
        || is_templated(name)
        || placeholder::is_scaffold_service(namespace, name)
}

fn check(cx: &Context) -> Vec<Finding> {
    let complete = complete_namespaces(cx);
    let is_live = |server| cx.topology.calls_to(server).any(|(it, _)| it.object.is_live());
    let dangling = cx
        .called_servers()
        .filter(|server| server.endpoint.backend().is_none() && !is_live(server));
    let finding = |server: &Server| match server.endpoint.service {
        None => absent(cx, server),
        Some(service) if service::type_of(service) == "ExternalName" => None,
        Some(service) => match service::target(service, server.endpoint.port) {
            Target::NoSuchPort | Target::Mistyped(_) => lacks_port(cx, server, service),
            Target::Port(target) => {
                lacks_pods(cx, service, target, complete.get(service.namespace) == Some(&true))
            }
        },
    };
    dangling.filter_map(finding).collect()
}

fn absent(cx: &Context, server: &Server) -> Option<Finding> {
    let place = Place::caller(cx.topology, server, "no such Service here")?;
    let message =
        format!("Service {} is called but is not in the input", server.endpoint.qualified_name());
    let finding =
        RULE.finding(place, message, "check it together with the Service and its workload");
    (!is_placeholder(server.endpoint.namespace, server.endpoint.name))
        .then(|| finding.with_severity(Severity::Info))
}

fn lacks_port(cx: &Context, server: &Server, service: &Object) -> Option<Finding> {
    let offered = ServicePort::all(service).map(|entry| entry.port);
    let called = cx.topology.calls_to(server).map(|(_, call)| &call.service_node()["port"]);
    if offered.chain(called).any(|port| is_templated(port.text())) {
        return None;
    }
    if let Some((object, field)) = mistyped_port(cx, server, service) {
        let message = format!("the API server will refuse {object}: {}", field.description);
        let place = Place::value(object, field.node, "not a number");
        return Some(RULE.finding(place, message, "write a number"));
    }
    let port = server.endpoint.port;
    let finding = RULE.finding(
        Place::spec(service, "ports", format!("no TCP port {port}")),
        format!("every call to {service} will fail: it has no port {port}"),
        "add the port to the Service, or set `port` where it is called",
    );
    Some(finding.with_related(Place::caller(cx.topology, server, format!("called on port {port}"))))
}

fn mistyped_port<'a>(
    cx: &Context<'a>,
    server: &Server,
    service: &'a Object<'a>,
) -> Option<(&'a Object<'a>, Mistyped<'a>)> {
    let called = cx.topology.calls_to(server).find_map(|(consumer, call)| {
        match call.service.as_ref()?.port {
            Field::Mistyped(node) => Some((consumer.object, Mistyped::number("port", node))),
            _ => None,
        }
    });
    match service::target(service, server.endpoint.port) {
        Target::Mistyped(field) if called.is_none() => Some((service, field)),
        _ => called,
    }
}

fn lacks_pods(cx: &Context, service: &Object, target: &Node, complete: bool) -> Option<Finding> {
    let selector = service::selector(service);
    if selector.entries().next().is_none() || is_templated(&yaml::flow(selector)) {
        return None;
    }
    let workloads = cx.facts.workloads.labelled(service.namespace, selector);
    let Some(first) = workloads.first() else {
        let place = Place::spec(service, "selector", "fits no pod");
        return Some(if complete {
            let message = format!("every call to {service} will fail: it selects no pod");
            RULE.finding(place, message, "make the selector match the pod template's labels")
        } else {
            let message = format!("{service} selects no pod in the input");
            let remedy = "check it together with its workload";
            RULE.finding(place, message, remedy).with_severity(Severity::Info)
        });
    };
    let name = target.as_str().filter(|name| !is_templated(name))?;
    let containers = workloads.iter().flat_map(|workload| workload.all_containers());
    let mut ports = containers.flat_map(|container| container.ports());
    (!ports.any(|port| port.name == Some(name))).then(|| {
        let name = quoted(name);
        let finding = RULE.finding(
            Place::spec(service, "ports", format!("leads to {name}")),
            format!("every call to {service} will fail: no container has a port called {name}"),
            "correct `targetPort`, or name the container's port",
        );
        finding.with_related([Place::object(first.object, "selected")])
    })
}

/// For each namespace with a workload, whether nothing in it could make or label pods.
fn complete_namespaces<'a>(cx: &Context<'a>) -> HashMap<&'a str, bool> {
    let makes_pods =
        [("", "pods"), ("apps", "deployments"), ("apps", "statefulsets"), ("apps", "daemonsets")];
    let mut complete = HashMap::new();
    for workload in cx.facts.workloads.all().filter(|workload| !workload.is_batch()) {
        let (namespace, permissions) =
            (workload.object.namespace, cx.facts.rbac.permissions(workload));
        let request = |(group, resource)| Request { group, resource, namespace, name: "" };
        // A leader may add the label that its Service selects to its own pod.
        let is_operator =
            makes_pods.into_iter().any(|made| permissions.allows("create", request(made)))
                || permissions.intends(&EDIT, request(("", "pods")));
        *complete.entry(namespace).or_insert(true) &= !is_operator;
    }
    let custom = cx.install.all(Kind::Other).filter(|object| is_custom(object));
    complete.extend(custom.map(|object| (object.namespace, false)));
    complete
}
