use std::collections::BTreeMap;

use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::Certificate;
use crate::k8s::live::{self, Condition};
use crate::topology::live::Live;

pub static RULE: Rule = Rule {
    name: "unready-certificate",
    severity: Severity::Error,
    summary: "In a live cluster, a Certificate that a call depends on is not Ready.",
    explanation: "\
cert-manager has not issued it as it is specified now, and the message gives its reason.
While an earlier certificate in the Secret is still valid, this is a warning. So is a
Certificate that is Ready while its renewal has failed.",
    fix: "Mend what the reason names, most often the issuer.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(cx: &Context, live: &Live) -> Vec<Finding> {
    let leaves = live.servers.iter().flat_map(|server| [server.leaf, server.next]);
    let sources = live.calls().map(|(_, call)| cx.facts.injection(call.consumer).source());
    let links = leaves.chain(sources).flatten().flat_map(|end| cx.facts.issuance.chain(end));
    let links: BTreeMap<_, _> = links.map(|link| (link.object.id, link)).collect();
    let live_links = links.into_values().filter(|link| link.object.is_live());
    live_links.filter_map(|link| finding(cx, live, link)).collect()
}

fn finding(cx: &Context, cluster: &Live, certificate: Certificate) -> Option<Finding> {
    let object = certificate.object;
    let (state, condition) =
        match (Condition::of(object, "Ready"), Condition::of(object, "Issuing")) {
            (Some(ready), Some(issuing))
                if ready.is_true() && issuing.node["reason"].text() == "Failed" =>
            {
                ("could not be renewed", Some(issuing))
            }
            (Some(ready), _) if ready.is_true() => return None,
            (ready, _) => ("is not Ready", ready),
        };
    let causes = [condition.map(Condition::cause), cluster.cause_of_delay(certificate)];
    let cause = match Vec::from_iter(causes.into_iter().flatten()).join("; ") {
        none if none.is_empty() => "cert-manager has not looked at it".into(),
        cause => cause,
    };
    let place = match condition {
        Some(condition) => Place::field(object, condition.node, "reason", "cert-manager's reason"),
        None => Place::object(object, "has no status"),
    };
    let remedy = format!("see `cmctl status certificate -n {} {}`", object.namespace, object.name);
    let is_valid = live::time(object, "notAfter").is_some_and(|end| end > cx.now);
    let finding = RULE.finding(place, format!("{certificate} {state}: {cause}"), remedy);
    Some(finding.with_severity(if is_valid { Severity::Warning } else { Severity::Error }))
}
