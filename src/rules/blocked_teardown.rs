use super::webhook::Interceptor;
use super::{Check, Context, Finding, Place, Rule, Severity, admitted};

pub static RULE: Rule = Rule {
    name: "blocked-teardown",
    severity: Severity::Info,
    summary: "A fail-closed webhook must admit the deletion of an object in its server's namespace.",
    explanation: "\
When that namespace is deleted, the server's pods may go first. The object can then not be
deleted, and the namespace stays Terminating until someone removes the webhook.

Only objects in the input count. A webhook that skips its own namespace is fine.",
    fix: "Delete the webhook configuration, or the object, before the namespace.",
};

pub(super) const CHECKS: &[Check] = &[Check::Webhook(check)];

fn check(cx: &Context, webhook: &Interceptor) -> Option<Finding> {
    let own = webhook.server.filter(|_| webhook.fails_closed())?.endpoint.namespace;
    let first =
        *admitted::by(cx, webhook, "DELETE", |_, namespace| namespace == Some(own)).first()?;
    let finding = RULE.finding(
        webhook.closed_place(),
        format!(
            "deleting the namespace {own} may never end: webhook {} must admit the deletion of {first}",
            webhook.entry.name
        ),
        format!("delete {} before the namespace", webhook.consumer.object),
    );
    Some(finding.with_related([Place::object(first, "in the server's namespace")]))
}
