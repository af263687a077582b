use time::Duration;

use super::invalid_inline_certificate::NOTICE;
use super::words::time_left;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::{Certificate, live};
use crate::topology::live::{Expiry, Live, LiveCall, LiveServer, Renewer};

pub static RULE: Rule = Rule {
    name: "expiring-certificate",
    severity: Severity::Warning,
    summary: "In a live cluster, a leaf or a CA has expired or soon will.",
    explanation: "\
Every call fails from then on, and this is an error. It is a warning within 30 days of
that, unless cert-manager is yet to renew it. Where another program may renew it, the
warning comes only in the last tenth of its lifetime, if that is shorter.

What counts is the first to expire in the best chain from a pod's leaf to the bundle. An
expired CA beside a valid one is fine.",
    fix: "`render` hands the pair to cert-manager. If it has it already, see why it does not renew.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

/// How long a renewal may take.
const GRACE: Duration = Duration::minutes(10);

fn check(cx: &Context, live: &Live) -> Vec<Finding> {
    live.servers.iter().filter_map(|server| finding(cx, server)).collect()
}

fn finding(cx: &Context, server: &LiveServer) -> Option<Finding> {
    let verified = server.calls.iter().filter(|live| !live.call.skips_verification());
    let ends = verified.filter_map(|live| Some((live, live.expiry.as_ref()?)));
    let (live, expiry) = ends.min_by_key(|(_, expiry)| expiry.not_after)?;
    let left = expiry.not_after - cx.now;
    let notice = match server.renewer {
        Renewer::Maybe(_) | Renewer::ServiceCa => {
            NOTICE.min((expiry.not_after - expiry.not_before) / 10)
        }
        _ => NOTICE,
    };
    if left > notice || (left.is_positive() && is_to_be_renewed(cx, server, live, expiry)) {
        return None;
    }
    let (service, key) = match expiry.is_leaf {
        true => (format!("the certificate of {}", server.server.endpoint.host()), "service"),
        false => (format!("the CA of {}", server.server.endpoint.host()), "caBundle"),
    };
    let label = format!("valid until {}", expiry.not_after.date());
    let remedy = match server.renewer {
        _ if !server.stale_pods.is_empty() => "restart the pods, which have an old pair",
        Renewer::CertManager => {
            "see why cert-manager has not renewed it, with `cmctl status certificate`"
        }
        _ => "have it made anew, or move it to cert-manager with `certwire render`",
    };
    let place = Place::field(live.consumer.object, live.call.node, key, label);
    let message = format!("{service} {}", time_left(expiry.not_after, cx.now));
    Some(match left.is_positive() {
        true => RULE.finding(place, message, remedy),
        false => RULE
            .finding(place, format!("calls fail: {message}"), remedy)
            .with_severity(Severity::Error),
    })
}

/// Whether it is the current one of a Certificate whose renewal is not overdue.
fn is_to_be_renewed(cx: &Context, server: &LiveServer, live: &LiveCall, expiry: &Expiry) -> bool {
    let ends = server.leaf.into_iter().chain(cx.facts.injection(live.consumer).source());
    ends.flat_map(|end| cx.facts.issuance.chain(end)).any(|link: Certificate| {
        live::time(link.object, "notAfter") == Some(expiry.not_after)
            && live::time(link.object, "renewalTime").is_some_and(|due| cx.now < due + GRACE)
    })
}
