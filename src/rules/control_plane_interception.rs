use super::check::Check;
use super::context::Context;
use super::webhook::{Webhook, describe};
use super::{Finding, Rule};
use crate::k8s::selector::Answer;
use crate::plan::Severity;
use crate::topology::admission::Dependent;

pub static RULE: Rule = Rule {
    name: "control-plane-interception",
    severity: Severity::Warning,
    summary: "A webhook intercepts what a cluster needs in order to start.",
    explanation: "\
These are pods in `kube-system`, nodes, leases, and token and access reviews. While a
fail-closed webhook is down they are refused, and the cluster may be unable to bring the
webhook back. On leases or nodes that is an error: controllers lose their leadership and
nodes go NotReady.

With `failurePolicy: Ignore` each request only waits for the timeout. That is fine at 15
seconds or less, and for leases at 3 seconds or less; the default is 10.",
    fix: "\
`render` excludes the namespaces for a webhook that is named under `scope`. Nodes
and reviews have none, and must leave its rules.",
};

pub(super) const CHECKS: &[Check] = &[Check::Webhook(check)];

fn check(_: &Context, webhook: &Webhook) -> Option<Finding> {
    let (name, mut requests) =
        (webhook.name(), webhook.intercepted(Dependent::ControlPlane, Answer::Yes));
    if webhook.fails_closed() {
        let vital = requests.iter().any(|request| matches!(request.resource, "leases" | "nodes"));
        let what = describe(&requests);
        let message = format!("while webhook {name} is down, the cluster will refuse {what}");
        let finding = RULE.finding(webhook.closed_place(), message, webhook.exclusion(&requests));
        let severity = if vital { Severity::Error } else { RULE.severity };
        return (!requests.is_empty()).then(|| finding.with_severity(severity));
    }
    let stated = webhook.node["timeoutSeconds"].as_int();
    let timeout = webhook.consumer.timeout(webhook.node);
    requests.retain(|request| timeout > request.bearable_timeout());
    let limit = requests.iter().map(|request| request.bearable_timeout()).min()?;
    let key = if stated.is_some() { "timeoutSeconds" } else { "name" };
    Some(RULE.finding(
        webhook.place(key, format!("times out after {timeout} s")),
        format!("while webhook {name} hangs, requests for {} will time out", describe(&requests)),
        format!("set `timeoutSeconds` to {limit} or less, or {}", webhook.exclusion(&requests)),
    ))
}
