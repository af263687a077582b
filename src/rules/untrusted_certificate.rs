use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::topology::live::{Fault, Live, LiveCall, LiveServer, Outcome};

pub static RULE: Rule = Rule {
    name: "untrusted-certificate",
    severity: Severity::Error,
    summary: "In a live cluster, a `caBundle` does not verify what a pod presents.",
    explanation: "\
Each call that reaches that pod fails. The leaf is signed by another CA, is for other
names, or the pod does not speak TLS on that port. The usual causes are a half-finished
move to cert-manager, and a reinstall that made a new CA while the pods kept running.

`status` asks each ready pod. In a dump, the certificate in the server's Secret stands in.",
    fix: "Restart the pods if they have an old pair. Otherwise put their CA in the bundle.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(_: &Context, live: &Live) -> Vec<Finding> {
    live.calls().filter_map(|(server, call)| finding(server, call)).collect()
}

fn finding(server: &LiveServer, live: &LiveCall) -> Option<Finding> {
    let LiveCall { consumer, call, outcome: Outcome::Fails(Fault::Untrusted(cause)), .. } = live
    else {
        return None;
    };
    let remedy = match server.stale_pods.is_empty() {
        true => "have the bundle take its CA from what issues the server's certificate",
        false => "restart the pods, which have an old pair",
    };
    let place = Place::field(consumer.object, call.node, "caBundle", "does not verify it");
    let message = format!("calls from {} fail: {cause}", consumer.object);
    Some(RULE.finding(place, message, remedy))
}
