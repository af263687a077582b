//! From a Service's port to the containers that answer on it.

use super::{Topology, flags};
use crate::k8s::{Container, Object, Workload};
use crate::obstacle::Obstacle;
use crate::yaml::Node;

/// Words in the names of containers that run beside a server without being it.
const SIDECARS: [&str; 8] =
    ["proxy", "sidecar", "etcd", "redis", "reloader", "exporter", "logger", "fluent"];

/// The `targetPort` of a Service's `port`: a name or a number.
pub fn target_port<'a>(service: &Object<'a>, port: i64) -> Option<&'a Node> {
    let tcp = |entry: &&Node| matches!(entry["protocol"].text(), "" | "TCP");
    let entry = service.spec()["ports"]
        .items()
        .iter()
        .filter(tcp)
        .find(|entry| entry["port"].as_int() == Some(port))?;
    Some(entry.get("targetPort").filter(|target| !target.is_null()).unwrap_or(&entry["port"]))
}

/// The number of a `targetPort` in this container, if it declares the port.
pub(super) fn declared_port(container: Container, target: &Node) -> Option<i64> {
    let mut ports = container.node["ports"].items().iter();
    ports.find(|port| port["name"] == *target || port["containerPort"] == *target)?["containerPort"]
        .as_int()
}

/// The long-running workloads that `service` selects.
pub(super) fn selected<'a>(topology: &Topology<'a>, service: &Object) -> Vec<Workload<'a>> {
    let mut workloads = topology.workloads.labelled(service.namespace, &service.spec()["selector"]);
    workloads.retain(|workload| !workload.is_batch());
    workloads
}

/// One container of each workload behind `port`. `wanted` is the name that the user gave.
pub(super) fn containers<'a>(
    topology: &Topology<'a>,
    service: &Object<'a>,
    port: i64,
    wanted: Option<&str>,
) -> Result<Vec<Container<'a>>, Obstacle> {
    let target = target_port(service, port).ok_or_else(|| {
        Obstacle::new(
            format!("the Service has no port {port}"),
            "correct the port in the Service or its consumers",
        )
    })?;
    let workloads = selected(topology, service);
    let all = || workloads.iter().flat_map(|workload| workload.containers());
    if workloads.is_empty() {
        let remedy = "run certwire on the Service and its workload together";
        return Err(Obstacle::new("the Service selects no workload in the input", remedy));
    }
    let unknown = |reason| {
        let remedy =
            format!("name it:\nservices:\n- name: {}\n  container: NAME", service.qualified_name());
        Obstacle::new(reason, remedy)
    };
    if let Some(name) = wanted {
        let named: Vec<_> = all().filter(|container| container.name() == name).collect();
        return if named.is_empty() {
            Err(unknown(format!("no container is called {name}")))
        } else {
            Ok(named)
        };
    }
    let declaring: Vec<_> =
        all().filter(|&container| declared_port(container, target).is_some()).collect();
    if !declaring.is_empty() {
        return Ok(declaring);
    }
    if let Some(name) = target.as_str() {
        return Err(Obstacle::new(
            format!("no container has a port called {name}"),
            "correct the Service's targetPort",
        ));
    }
    let only = |&workload: &Workload<'a>| {
        undeclared(workload).ok_or_else(|| {
            unknown(format!("it is not clear which container of {} serves it", workload.object))
        })
    };
    workloads.iter().map(only).collect()
}

/// The one container that can be the server when none declares the port.
fn undeclared(workload: Workload<'_>) -> Option<Container<'_>> {
    let tests: [fn(Container) -> bool; 3] = [
        |_| true,
        |container| !is_sidecar(container) && flags::shows_tls(container),
        |container| !is_sidecar(container),
    ];
    tests.into_iter().find_map(|test| {
        let mut passing = workload.containers().filter(|&container| test(container));
        passing.next().filter(|_| passing.next().is_none())
    })
}

fn is_sidecar(container: Container) -> bool {
    container.name().split('-').any(|word| SIDECARS.contains(&word))
        && !container.name().contains("inject")
}
