use time::{Duration, OffsetDateTime};

use super::inline::InlinePair;
use super::{Check, Context, Finding, Place, Rule, Severity, injectors};
use crate::k8s::{Call, Consumer};
use crate::topology::Server;

pub static RULE: Rule = Rule {
    name: "invalid-inline-certificate",
    severity: Severity::Error,
    summary: "A certificate written in the manifests cannot be verified.",
    explanation: "\
The serving certificate has expired, does not fit its key, or does not lead to a valid
CA in `caBundle`; or every CA in the bundle has expired. A reinstall that replaces the
Secret and keeps the old bundle is the usual cause. Within 30 days of expiry this is a
warning.

One expired CA beside a valid one is fine, and so is a pair that the server or a Job
replaces.",
    fix: "`render` hands the pair and the bundle to cert-manager.",
};

pub(super) const CHECKS: &[Check] =
    &[Check::Server(pair), Check::Server(chain), Check::Consumer(bundle)];

/// How long before a certificate expires the warnings start.
pub(super) const NOTICE: Duration = Duration::days(30);
const REISSUE: &str = "issue a new pair, and put its CA in `caBundle`";

fn pair(cx: &Context, server: &Server) -> Option<Finding> {
    let (pair, host) = (InlinePair::of(server)?, server.endpoint.host());
    if pair.leaf.fits_key(&pair.private_key) == Some(false) {
        let message = format!("{host} will not serve: its key does not fit its certificate");
        return Some(RULE.finding(pair.place("made for another key"), message, REISSUE));
    }
    let verified = cx.facts.is_verified(&server.endpoint);
    let what = format!("the certificate of {host}");
    expiry(cx, pair.leaf.not_after, &what, |label| pair.place(label)).filter(|_| verified)
}

fn chain(cx: &Context, server: &Server) -> Option<Finding> {
    let pair = InlinePair::of(server)?;
    cx.topology.calls_to(server).find_map(|(consumer, call)| {
        let mut bundle = call.bundle().into_certificates();
        bundle.retain(|ca| ca.not_after > cx.now);
        let is_final = consumer.injector().is_none();
        if !is_final || bundle.is_empty() || pair.leaf.chains_to(&pair.intermediates, &bundle) {
            return None;
        }
        let (object, host) = (consumer.object, server.endpoint.host());
        let finding = RULE.finding(
            Place::field(object, call.node, "caBundle", "lacks the server's CA"),
            format!("every call to {host} will fail: {object} does not trust its certificate"),
            "put the CA that signed the certificate in `caBundle`",
        );
        Some(finding.with_related([pair.place("signed by no valid CA in the bundle")]))
    })
}

fn bundle(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let last_day =
        |call: &Call| call.bundle().into_certificates().iter().map(|ca| ca.not_after).max();
    let ends = consumer.calls.iter().filter_map(|call| Some((last_day(call)?, call)));
    let (end, call) = ends.min_by_key(|(end, _)| *end)?;
    let is_replaced = consumer.object.is_live() || injectors::writes_bundle(cx, consumer);
    let place = |label| Place::field(consumer.object, call.node, "caBundle", label);
    expiry(cx, end, &format!("the last CA of {}", consumer.object), place).filter(|_| !is_replaced)
}

fn expiry(
    cx: &Context,
    end: OffsetDateTime,
    what: &str,
    place: impl Fn(String) -> Place,
) -> Option<Finding> {
    let (severity, message) = match end - cx.now {
        left if left > NOTICE => return None,
        left if left.is_positive() => (Severity::Warning, format!("{what} is about to expire")),
        _ => (Severity::Error, format!("every call will fail: {what} has expired")),
    };
    let place = place(format!("valid until {}", end.date()));
    Some(RULE.finding(place, message, REISSUE).with_severity(severity))
}
