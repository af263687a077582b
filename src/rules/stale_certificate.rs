use super::words::time_left;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::topology::live::{Live, LiveServer};

pub static RULE: Rule = Rule {
    name: "stale-certificate",
    severity: Severity::Warning,
    summary: "A pod presents an older pair than cert-manager has issued.",
    explanation: "\
The Secret was renewed and the Certificate is Ready, but the server has not read it again.
Calls fail once the old leaf expires. The kubelet takes up to about 90 seconds to bring a
renewed Secret to a pod, so this is normal for that long. Only `status` can see it.",
    fix: "Restart the pods. `restartOnRenewal` has Reloader do that after each renewal.",
};

pub(super) const CHECKS: &[Check] = &[Check::Live(check)];

fn check(cx: &Context, live: &Live) -> Vec<Finding> {
    live.servers.iter().filter_map(|server| finding(cx, server)).collect()
}

fn finding(cx: &Context, server: &LiveServer) -> Option<Finding> {
    let (leaf, (pod, end)) = (server.leaf?, server.stale_pods.iter().min_by_key(|(_, end)| end)?);
    let who = match server.stale_pods.len() {
        1 => format!("{pod} presents"),
        count => format!("{count} pods, such as {pod}, present"),
    };
    let message = format!("{who} an old pair, which {}", time_left(*end, cx.now));
    let place = Place::field(leaf.object, &leaf.object.node["status"], "notBefore", "issued anew");
    Some(RULE.finding(place, message, "if this lasts over two minutes, restart the pods"))
}
