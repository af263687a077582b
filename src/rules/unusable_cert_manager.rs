use std::collections::BTreeMap;

use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::evidence::cert_manager::CertManager;
use crate::k8s::Kind;
use crate::k8s::cert_manager::is_part;
use crate::topology::live::Live;

pub static RULE: Rule = Rule {
    name: "unusable-cert-manager",
    severity: Severity::Error,
    summary: "In a live cluster, cert-manager is absent or cannot inject a CA that is asked of it.",
    explanation: "\
The cluster does not know the kind Certificate; or cert-manager's controller or cainjector
has no available pod; or their flags leave out that namespace or kind. Nothing is then
renewed or injected. While the consumer still has a bundle, this is a warning.

A cert-manager that runs outside the cluster, or whose Deployments cannot be listed, is
not judged.",
    fix: "Install cert-manager with cainjector, and let both read the namespace.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(cx: &Context, live: &Live) -> Vec<Finding> {
    let cert_manager = CertManager::of(cx.install);
    let mut parts = cx.install.all(Kind::Deployment).filter(|it| it.is_live() && is_part(it.node));
    let down =
        parts.find(|part| part.node["status"]["availableReplicas"].as_int().unwrap_or(0) == 0);
    // One finding for each cause, at a consumer that has no bundle if there is one.
    let mut by_cause = BTreeMap::new();
    for (server, call) in live.calls() {
        let object = call.consumer.object;
        let injector =
            call.consumer.injector().filter(|(key, _)| key.starts_with("cert-manager.io/"));
        let Some((key, value)) = injector else { continue };
        let namespace =
            value.text().split_once('/').map_or(server.server.endpoint.namespace, |it| it.0);
        let absent = live.observed.lacks_cert_manager.then(|| "it is not installed".into());
        let cause = absent.or_else(|| cert_manager.refusal(object.kind, namespace));
        let Some(cause) = cause.or_else(|| Some(format!("{} has no available pod", down?))) else {
            continue;
        };
        let finding = RULE.finding(
            Place::annotation(object, key, "relies on cert-manager"),
            format!("cert-manager cannot keep the CA of {object} current: {cause}"),
            format!(
                "run cert-manager and its cainjector, and let them read the namespace {namespace}"
            ),
        );
        match call.call.has_real_bundle() {
            true => _ = by_cause.entry(cause).or_insert(finding.with_severity(Severity::Warning)),
            false => _ = by_cause.insert(cause, finding),
        }
    }
    by_cause.into_values().collect()
}
