use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::topology::Server;

const KUBELET_PORT: i64 = 10250;

pub static RULE: Rule = Rule {
    name: "taken-host-port",
    severity: Severity::Error,
    summary: "A server wants the kubelet's port on its node.",
    explanation: "\
Many servers listen on 10250, since firewalls let the API server reach that port. With
`hostNetwork` or a `hostPort` it is the node's own 10250, which the kubelet holds. The
server cannot listen, and calls to it reach the kubelet, whose certificate is refused.

That port on the pod network is fine.",
    fix: "Give the server another port, such as 10260, and open that in the firewall.",
};

pub(super) const CHECKS: &[Check] = &[Check::Server(check)];

fn check(_: &Context, server: &Server) -> Option<Finding> {
    let (container, port) = (server.endpoint.backend()?, server.endpoint.container_port()?);
    let (workload, object) = (container.workload, container.workload.object);
    let mut ports = container.node["ports"].items().iter();
    let place = match ports.find(|entry| entry["hostPort"].as_int() == Some(KUBELET_PORT)) {
        Some(entry) => Place::field(object, entry, "hostPort", "the kubelet's port"),
        None if workload.is_on_host_network() && port == KUBELET_PORT => {
            Place::field(object, workload.pod(), "hostNetwork", "it shares the kubelet's ports")
        }
        None => return None,
    };
    Some(RULE.finding(
        place,
        format!("{object} cannot have port {KUBELET_PORT} of its node: the kubelet has it"),
        "give the server another port, such as 10260",
    ))
}
