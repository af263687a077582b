use super::webhook::Interceptor;
use super::{Check, Context, Finding, Place, Rule, Severity, admitted};
use crate::evidence::secrets::is_custom;
use crate::k8s::sync_order::{ARGO_WAVE, sync_steps};
use crate::k8s::{Kind, Object};

pub static RULE: Rule = Rule {
    name: "early-admitted-object",
    severity: Severity::Warning,
    summary: "A fail-closed webhook must admit an object that is installed before its server is ready.",
    explanation: "\
Helm and Argo CD apply a custom resource right after the webhook that checks it, while the
server's pods are still starting. The call fails, and so does the first install. If the
server is in a later sync wave than the object, the sync never gets there, and that is an
error for any kind.

An object in a post-install hook or in a later wave is fine. In a stream that shows no
sign of Helm or Argo CD it is only info, since applying it again is enough.",
    fix: "Move the object to a post-install hook, or to a later sync wave than the server.",
};

pub(super) const CHECKS: &[Check] = &[Check::Webhook(check)];

fn check(cx: &Context, webhook: &Interceptor) -> Option<Finding> {
    let workload = webhook.server.filter(|_| webhook.fails_closed())?.endpoint.workload()?.object;
    let step = |object: &Object| sync_steps(object).min();
    let (registered, served) = (step(webhook.consumer.object)?, step(workload)?);
    // Within one wave, the built-in kinds are applied before the webhook configurations. And
    // `cert-manager-cycle` judges the server's own Certificate.
    let comes_too_soon = |object: &Object, _: Option<&str>| {
        let is_last_kind = object.kind == Kind::Other && is_custom(object);
        step(object).is_some_and(|own| match is_last_kind {
            true => registered <= own && own <= served,
            false => registered < own && own < served,
        })
    };
    let early = admitted::by(cx, webhook, "CREATE", comes_too_soon);
    let first = *early.iter().min_by_key(|object| step(object))?;
    let is_released = cx.target.is_one_release
        || first.labels()["app.kubernetes.io/managed-by"].text() == "Helm"
        || [first, workload].iter().any(|object| object.annotation(ARGO_WAVE).is_some());
    let (severity, outcome) = match step(first) {
        Some(own) if own < served => (Severity::Error, "the install will hang"),
        _ if is_released => (RULE.severity, "the first install may fail"),
        _ => (Severity::Info, "the first apply may fail"),
    };
    let name = webhook.entry.name;
    let finding = RULE.finding(
        Place::object(first, "applied before the server is ready"),
        format!("{outcome}: webhook {name} must admit {first} before its server is ready"),
        "apply it in a post-install hook, or in a later sync wave than the server",
    );
    Some(finding.with_severity(severity).with_related([webhook.closed_place()]))
}
