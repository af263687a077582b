use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::Consumer;
use crate::topology::live::{Live, LiveCall, LiveServer};

pub static RULE: Rule = Rule {
    name: "insecure-api-service",
    severity: Severity::Warning,
    summary: "An APIService does not verify its server.",
    explanation: "\
With `insecureSkipTLSVerify` the API server sends its users' requests, and their
identities, to whatever answers at the Service's address.

Beside a `caBundle` the flag is an error, as the API server refuses the object. So it is
beside an injection annotation: the CA is never written. The flag, the bundle and the
serving certificate must change together.",
    fix: "`render` issues a certificate, points the server at it and drops the flag.",
};

pub(super) const CHECKS: &[Check] = &[Check::Consumer(written), Check::Live(live)];

fn written(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    check(cx, consumer).filter(|_| !consumer.object.is_live())
}

/// A stage that is yet to turn verification on must not keep `status --wait` waiting.
fn live(cx: &Context, live: &Live) -> Vec<Finding> {
    let finding = |(server, call): (&LiveServer, &LiveCall)| {
        Some(check(cx, call.consumer)?.harmless_in_cutover(server.next.is_some()))
    };
    live.calls().filter_map(finding).collect()
}

fn check(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let (object, call) =
        (consumer.object, consumer.calls.iter().find(|call| call.skips_verification())?);
    let place = Place::spec(object, "insecureSkipTLSVerify", "turns verification off");
    let (message, other) = if call.written_bundle().is_some_and(|text| !text.trim().is_empty()) {
        let message = format!("the API server will refuse {object}: it has both the flag and a CA");
        (message, Place::spec(object, "caBundle", "the CA"))
    } else if let Some((key, _)) = consumer.injector() {
        let message = format!("{object} will never get its CA, and will trust any server");
        (message, Place::annotation(object, key, "cannot be honoured"))
    } else {
        let remedy = "give the server a Certificate, inject its CA and drop the flag, all at once";
        let finding = RULE.finding(place, format!("{object} will trust any server"), remedy);
        return Some(finding.left_to_cutover(cx.is_staged(consumer)));
    };
    let finding = RULE.finding(place, message, "delete `insecureSkipTLSVerify`");
    Some(finding.with_severity(Severity::Error).with_related([other]))
}
