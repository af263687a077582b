use super::words::quoted;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::live;
use crate::topology::Injection;
use crate::topology::live::{Fault, Live, LiveCall, Outcome};

pub static RULE: Rule = Rule {
    name: "uninjected-ca-bundle",
    severity: Severity::Error,
    summary: "In a live cluster, a consumer has no `caBundle`.",
    explanation: "\
Every call fails, since the system's roots never sign for a `.svc` name. If the consumer
asks for injection, then its Certificate is missing or was never issued, or cainjector is
not running or does not read that namespace.",
    fix: "Mend the Certificate or cainjector. If nothing is asked for a CA, `render` has cert-manager supply one.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(cx: &Context, live: &Live) -> Vec<Finding> {
    let lacking = live.calls().filter(|(_, call)| call.outcome == Outcome::Fails(Fault::NoBundle));
    lacking.map(|(_, call)| finding(cx, live, call)).collect()
}

fn finding(cx: &Context, cluster: &Live, LiveCall { consumer, call, .. }: &LiveCall) -> Finding {
    let object = consumer.object;
    let Some((key, value)) = consumer.injector() else {
        let place = Place::field(object, call.node, "service", "no CA to verify it with");
        let message = format!("calls from {object} fail: it has no caBundle");
        let remedy = "run what is to write it, or move it to cert-manager with `certwire render`";
        return RULE.finding(place, message, remedy);
    };
    let remedy = match cx.facts.injection(consumer) {
        Injection::From(source) if !live::is_ready(source.object) => format!("get {source} Ready"),
        Injection::Malformed => "write it as NAMESPACE/CERTIFICATE".into(),
        Injection::Outside { namespace, .. }
            if cluster.observed.has_all("Certificate", namespace) =>
        {
            format!("there is no Certificate {}; create it, or name another", quoted(value.text()))
        }
        _ => "see that the injector runs, and read its log".into(),
    };
    let message = format!("calls from {object} fail: its caBundle was never injected");
    let place = Place::annotation(object, key, "asks for a CA");
    RULE.finding(place, message, remedy)
}
