//! Runs every rule over the topology, and drops the findings that are silenced.

use std::cmp::Reverse;
use std::collections::HashSet;

use time::OffsetDateTime;

use super::check::Check;
use super::context::Context;
use super::finding::Finding;
use super::registry::ALL;
use super::target::Target;
use super::{dangling_ca_injection, unexamined_webhook, webhook};
use crate::cluster::Observed;
use crate::topology::Topology;
use crate::topology::live::Live;

const IGNORE_ANNOTATION: &str = "certwire.dev/ignore";

/// The findings, in the order of their places in the input.
pub fn check(topology: &Topology, target: &Target, now: OffsetDateTime) -> Vec<Finding> {
    let (cx, install) = (&Context::new(topology, target, now), topology.install);
    let (certificates, webhooks) = (cx.certificates(), Vec::from_iter(webhook::all(cx)));
    let is_dump = topology.facts.consumers.iter().any(|consumer| consumer.object.is_live());
    let observed = is_dump.then(|| Observed::of_dump(install));
    let live = observed.as_ref().map(|observed| Live::new(topology, observed, None, now));
    let mut findings = Vec::new();
    for check in ALL.iter().flat_map(|(_, checks)| *checks) {
        let mut found: Vec<_> = match check {
            Check::Consumer(check) => {
                cx.judged_consumers().filter_map(|consumer| check(cx, consumer)).collect()
            }
            Check::Server(check) => {
                cx.judged_servers().filter_map(|server| check(cx, server)).collect()
            }
            Check::Webhook(check) => webhooks.iter().filter_map(|it| check(cx, it)).collect(),
            Check::Certificate(check) => {
                certificates.iter().filter_map(|&certificate| check(cx, certificate)).collect()
            }
            Check::Live(check) => live.iter().flat_map(|live| check(cx, live)).collect(),
            Check::Install(check) | Check::Duplicates(check) => check(cx),
        };
        if !matches!(check, Check::Duplicates(_)) {
            found
                .retain(|found| found.places().all(|place| install[place.object].caveat.is_none()));
        }
        findings.extend(found);
    }
    sorted_and_unsilenced(topology, findings)
}

/// The findings of `status`. The other rules need Jobs and RBAC, which it does not list.
pub fn check_live(live: &Live, now: OffsetDateTime) -> Vec<Finding> {
    let target = Target::default();
    let cx = &Context::new(live.topology, &target, now);
    let found = ALL.iter().flat_map(|(_, checks)| *checks).flat_map(|check| match check {
        Check::Live(check) => check(cx, live),
        _ => Vec::new(),
    });
    sorted_and_unsilenced(live.topology, found.collect())
}

/// Only the findings which say that a webhook is out of certwire's sight.
pub fn unexamined(topology: &Topology, now: OffsetDateTime) -> Vec<Finding> {
    let target = Target::default();
    let cx = &Context::new(topology, &target, now);
    let unserved = cx.judged_consumers().filter(|it| cx.topology.leaves_of(it).is_empty());
    let outside = unserved.filter_map(|it| dangling_ca_injection::outside(cx, it));
    sorted_and_unsilenced(topology, outside.chain(unexamined_webhook::check(cx)).collect())
}

fn sorted_and_unsilenced(topology: &Topology, mut findings: Vec<Finding>) -> Vec<Finding> {
    let install = topology.install;
    let ignored = topology.config.ignore.iter();
    let ignored: HashSet<_> = ignored.map(|it| (it.rule.as_str(), it.resource.clone())).collect();
    // Servers that share an object find its fault once each.
    let mut seen = HashSet::new();
    findings.retain(|finding| {
        let (subject, rule) = (&install[finding.subject], finding.rule.name);
        let listed = subject.annotation(IGNORE_ANNOTATION).unwrap_or_default();
        !listed.split(',').any(|name| name.trim() == rule)
            && !ignored.contains(&(rule, None))
            && !ignored.contains(&(rule, Some(subject.resource())))
            && seen.insert((subject.id, finding.place.span.start, finding.message.clone()))
    });
    findings.sort_by_key(|found| {
        (&install[found.subject].origin, found.place.span.start, Reverse(found.severity))
    });
    findings
}
