use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::topology::live::{Fault, Live, LiveServer, Outcome};

pub static RULE: Rule = Rule {
    name: "unready-service",
    severity: Severity::Error,
    summary: "In a live cluster, a Service that is called has no ready pod.",
    explanation: "\
Every call fails. Where a webhook fails closed, the API server then refuses each request
that it matches. A Service that is gone, or lacks the port, is `dangling-service`.",
    fix: "Get its pods ready. If the product was removed, delete its consumers too.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(cx: &Context, live: &Live) -> Vec<Finding> {
    live.servers.iter().filter_map(|server| finding(cx, server)).collect()
}

fn finding(cx: &Context, live: &LiveServer) -> Option<Finding> {
    live.calls.iter().find(|call| call.outcome == Outcome::Fails(Fault::NoReadyPod))?;
    let service = live.server.endpoint.service?;
    let finding = RULE.finding(
        Place::object(service, "has no ready endpoint"),
        format!("calls to {service} fail: it has no ready pod"),
        format!("see `kubectl get pods -n {}`", service.namespace),
    );
    Some(finding.with_related(Place::caller(cx.topology, live.server, "calls it")))
}
