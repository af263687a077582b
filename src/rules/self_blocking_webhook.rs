use super::check::Check;
use super::context::Context;
use super::webhook::Webhook;
use super::{Finding, Place, Rule};
use crate::k8s::selector::Answer;
use crate::plan::Severity;
use crate::topology::admission::Dependent;

pub static RULE: Rule = Rule {
    name: "self-blocking-webhook",
    severity: Severity::Error,
    summary: "A fail-closed webhook must admit the pods that serve it.",
    explanation: "\
Once its last pod is gone, the webhook cannot be called, so no new pod is admitted and
it never comes back. A node drain or a first install is enough. No `failurePolicy` means
Fail.

The webhook's rules, scope and both selectors are evaluated against the pod's labels and
those of its namespace. If the answer depends on `matchConditions`, or on labels of a
Namespace that is not in the input, it is unknown and only info.",
    fix: "`render` adds the exclusion for a webhook that is named under `scope`.",
};

pub(super) const CHECKS: &[Check] = &[Check::Webhook(check)];

fn check(_: &Context, webhook: &Webhook) -> Option<Finding> {
    let workload = webhook.server.filter(|_| webhook.fails_closed())?.backend()?.workload.object;
    let outcomes = [
        (Answer::Yes, RULE.severity, "will never restart once it is down: it must"),
        (Answer::Unknown, Severity::Info, "may never restart once it is down: it may have to"),
    ];
    outcomes.into_iter().find_map(|(answer, severity, outcome)| {
        let requests = webhook.intercepted(Dependent::OwnPods, answer);
        (!requests.is_empty()).then(|| {
            let message = format!("webhook {} {outcome} admit its own pods", webhook.name());
            RULE.finding(webhook.closed_place(), message, webhook.exclusion(&requests))
                .with_severity(severity)
                .with_related([Place::object(workload, "serves it")])
        })
    })
}
