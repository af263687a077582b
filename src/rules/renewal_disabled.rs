use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::Certificate;

pub static RULE: Rule = Rule {
    name: "renewal-disabled",
    severity: Severity::Warning,
    summary: "cert-manager is told never to renew a certificate that calls depend on.",
    explanation: "\
With `renewal.policy: Disabled`, which cert-manager has from 1.21, the certificate is issued
once. Every call fails from the day on which it, or a CA above it, expires.",
    fix: "Take `renewal.policy` out.",
};

pub(super) const CHECKS: &[Check] = &[Check::Certificate(check)];

fn check(_: &Context, certificate: Certificate) -> Option<Finding> {
    let renewal = &certificate.object.spec()["renewal"];
    (renewal["policy"].text() == "Disabled").then(|| {
        RULE.finding(
            Place::field(certificate.object, renewal, "policy", "never renewed"),
            format!("calls will fail when {certificate} expires: nothing will renew it"),
            "take `renewal.policy` out",
        )
    })
}
