use std::collections::HashSet;

use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::evidence::lexicon::says_webhook;
use crate::evidence::text;
use crate::k8s::permissions::{REGISTRATIONS, Request};
use crate::k8s::{Answer, ServicePort, Workload};

pub static RULE: Rule = Rule {
    name: "unexamined-webhook",
    severity: Severity::Warning,
    summary: "A workload may register a webhook that the manifests do not hold.",
    explanation: "\
Some servers create their webhook configuration or APIService when they start, and some
Jobs do so with a script. No rule can judge that webhook, and `render` cannot wire it.

The rule names a workload that may create one, has no part in a server that certwire
found, and shows the intent: its role names the resource, its script or a mounted file
has the kind, or a Service leads to an HTTPS port of it.",
    fix: "Add that object to the input, from `kubectl get -o yaml`. Or ignore this rule for the \
        workload.",
};

pub(super) const CHECKS: &[Check] = &[Check::Install(check)];

pub(super) fn check(cx: &Context) -> Vec<Finding> {
    let known = cx.topology.servers.iter().flat_map(|server| {
        let bootstraps = server.bootstraps.iter().map(|bootstrap| bootstrap.workload);
        let own = server.endpoint.workload();
        bootstraps.chain(server.rotation.rotators.iter().copied()).chain(own)
    });
    // The rights of an account that a server or its maker has are explained by that one.
    let accounts: HashSet<_> =
        known.clone().map(|workload| cx.facts.rbac.account(workload)).collect();
    let known: HashSet<_> = known.map(Workload::id).collect();
    let others =
        cx.facts.workloads.all().filter(|it| !known.contains(&it.id()) && !it.object.is_test());
    let finding = |workload: Workload| {
        let object = workload.object;
        let message = format!(
            "{object} may register a webhook or an API at run time, and its TLS was not examined"
        );
        let remedy = "add what it registers to the input, from `kubectl get -o yaml`";
        let shares_rights = accounts.contains(&cx.facts.rbac.account(workload));
        Some(RULE.finding(sign(cx, workload, shares_rights)?, message, remedy))
    };
    others.filter_map(finding).collect()
}

/// What shows that `workload` registers a consumer. Its role is no such sign if it
/// `shares_rights` with a known server.
fn sign(cx: &Context, workload: Workload, shares_rights: bool) -> Option<Place> {
    let requests = REGISTRATIONS.map(|kind| Request::consumer(kind, ""));
    let answers = requests.map(|request| cx.facts.rbac.allows(workload, &["create"], request));
    let is_https = |it: ServicePort| it.port.as_int() == Some(443) || says_webhook(it.name);
    let label = if answers.iter().all(|answer| *answer == Answer::No) {
        return None;
    } else if !shares_rights && cx.facts.rbac.permissions(workload).intends_to_register(&["create"])
    {
        "its role lets it create one"
    } else if is_given_manifest(cx, workload) {
        "it is given the manifest of one"
    } else if answers.contains(&Answer::Yes)
        && cx.facts.services_of(workload).iter().flat_map(|it| ServicePort::all(it)).any(is_https)
    {
        "it may create one, and serves HTTPS"
    } else {
        return None;
    };
    Some(Place::object(workload.object, label))
}

/// Whether the manifest of a webhook configuration or an APIService is written out in a command
/// of `workload`, or in a file that it mounts.
pub(super) fn is_given_manifest(cx: &Context, workload: Workload) -> bool {
    let has_kind = |text: &str| {
        REGISTRATIONS.iter().any(|kind| {
            let mut heads = text.match_indices(kind.name()).map(|(at, _)| &text[..at]);
            heads.any(|head| head.trim_end_matches([' ', ':', '"', '\'']).ends_with("kind"))
        })
    };
    let mut passages = workload.all_containers().flat_map(|it| text::passages(cx.install, it));
    passages.any(|passage| has_kind(passage.text))
}
