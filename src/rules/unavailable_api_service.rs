use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::Kind;
use crate::k8s::live::Condition;
use crate::topology::live::{Live, LiveCall};

pub static RULE: Rule = Rule {
    name: "unavailable-api-service",
    severity: Severity::Error,
    summary: "In a live cluster, an APIService is not Available.",
    explanation: "\
The API server does not pass requests on to it. Discovery then fails in part, which also
keeps namespaces from being deleted. The message gives the API server's reason.

That condition is probed without verification, so an Available APIService may still fail
every call. The other rules find that.",
    fix: "Mend what the reason names. If the product was removed, delete the APIService.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(_: &Context, live: &Live) -> Vec<Finding> {
    live.calls().filter_map(|(_, call)| finding(call)).collect()
}

fn finding(call: &LiveCall) -> Option<Finding> {
    let object = Some(call.consumer.object).filter(|object| object.kind == Kind::ApiService)?;
    let available = Condition::of(object, "Available").filter(|it| !it.is_true())?;
    Some(RULE.finding(
        Place::field(object, available.node, "reason", "the API server's reason"),
        format!("{object} is not Available: {}", available.cause()),
        "mend its server or, if that was removed, delete the APIService",
    ))
}
