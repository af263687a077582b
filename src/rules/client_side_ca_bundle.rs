use super::{Check, Context, Finding, Place, Rule, Severity};

use crate::topology::live::{Live, LiveCall, LiveServer};

pub static RULE: Rule = Rule {
    name: "client-side-ca-bundle",
    severity: Severity::Info,
    summary: "In a live cluster, a client-side applier owns a `caBundle`.",
    explanation: "\
That does no harm today. But when stage 2 of a cut-over takes the bundle out of the
manifests, such an applier deletes it from the cluster, with both CAs in it. So at stage 1
this is a warning.

Helm upgrades a release as it first installed it, which was client-side before Helm 4 and
Flux 2.8. In a dump this shows only with `--show-managed-fields`.",
    fix: "Apply stage 1 server-side. For Flux and Argo CD, `render` sets that up.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(_: &Context, live: &Live) -> Vec<Finding> {
    live.calls().filter_map(|(server, call)| finding(server, call)).collect()
}

fn finding<'a>(server: &LiveServer<'a>, call: &LiveCall<'a>) -> Option<Finding> {
    let (object, applier) = (call.consumer.object, server.endangering_applier(call)?);
    let finding = RULE.finding(
        Place::object(object, format!("applied client-side by {applier}")),
        format!("a cut-over would delete the caBundle of {object}, unless {applier} applies it server-side"),
        "apply each stage with `--server-side --force-conflicts`; for Flux and Argo CD, `render` sets that up",
    );
    Some(finding.with_severity(if server.next.is_some() {
        Severity::Warning
    } else {
        RULE.severity
    }))
}
