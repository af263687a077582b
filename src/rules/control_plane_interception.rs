use super::webhook::{Interceptor, describe, waiting};
use super::{Check, Context, Finding, Rule, Severity};
use crate::k8s::selector::Answer;
use crate::topology::admission::Dependent;

pub static RULE: Rule = Rule {
    name: "control-plane-interception",
    severity: Severity::Warning,
    summary: "A webhook intercepts what a cluster needs in order to start.",
    explanation: "\
These are nodes, leases, token and access reviews, CertificateSigningRequests, ClusterRoles,
CRDs, APIServices, PriorityClasses, Endpoints in `kube-system`, and the creation and
scheduling of system pods: those in `kube-system`, those with a system priority class, and
network plugins. While a fail-closed webhook is down they are refused, and the cluster may be
unable to bring the webhook back. On leases or nodes that is an error: controllers lose
their leadership and nodes go NotReady.

An opt-in selector is fine. An opt-out selector is judged against the pods in the input,
and is only info for those outside it.

With `failurePolicy: Ignore` each request only waits for the timeout. That is fine at 15
seconds or less, and for leases at 3 seconds or less; the default is 10.",
    fix: "\
`render` excludes the namespaces for a webhook that is named under `scope`. Cluster-scoped
resources have none, and must leave its rules.",
};

pub(super) const CHECKS: &[Check] = &[Check::Webhook(refuses), Check::Webhook(stalls)];

fn refuses(_: &Context, webhook: &Interceptor) -> Option<Finding> {
    let (answer, requests) =
        webhook.surest(Dependent::ControlPlane).filter(|_| webhook.fails_closed())?;
    let vital = requests.iter().any(|request| matches!(request.resource, "leases" | "nodes"));
    let (severity, verb) = match answer {
        Answer::Yes if vital => (Severity::Error, "will"),
        Answer::Yes => (RULE.severity, "will"),
        _ => (Severity::Info, "may"),
    };
    let (name, what) = (webhook.entry.name, describe(&requests));
    let message = format!("while webhook {name} is down, the cluster {verb} refuse {what}");
    let finding = RULE.finding(webhook.closed_place(), message, webhook.exclusion(&requests));
    Some(finding.with_severity(severity).with_related(waiting(&requests)))
}

fn stalls(_: &Context, webhook: &Interceptor) -> Option<Finding> {
    if webhook.fails_closed() {
        return None;
    }
    let (name, mut requests) =
        (webhook.entry.name, webhook.intercepted(Dependent::ControlPlane, Answer::Yes));
    let timeout = webhook.consumer.timeout(webhook.entry.node);
    requests.retain(|request| timeout > request.bearable_timeout());
    let limit = requests.iter().map(|request| request.bearable_timeout()).min()?;
    let key = if webhook.entry.timeout_seconds.is_some() { "timeoutSeconds" } else { "name" };
    Some(RULE.finding(
        webhook.place(key, format!("times out after {timeout} s")),
        format!("while webhook {name} hangs, requests for {} will time out", describe(&requests)),
        format!("set `timeoutSeconds` to {limit} or less, or {}", webhook.exclusion(&requests)),
    ))
}
