//! Lets the webhooks that the user names skip some namespaces.

use std::collections::BTreeSet;

use super::action::Verb;
use super::notice::Notice;
use super::wiring::Wiring;
use crate::config::Scope;
use crate::evidence::Conclusion;
use crate::k8s::{Answer, Call, Consumer};
use crate::topology::Topology;
use crate::topology::admission::{Dependent, NAME_LABEL, Request};
use crate::yaml::{Node, node};

/// The consumers with a webhook that `scope` names.
pub fn consumers<'t, 'a>(topology: &'t Topology<'a>) -> impl Iterator<Item = &'t Consumer<'a>> {
    let scopes = &topology.config.scope;
    topology
        .consumers
        .iter()
        .filter(|consumer| scopes.iter().any(|scope| names_any(scope, consumer)))
}

/// A warning for each entry of `scope` that names no webhook.
pub fn unused<'t>(topology: &'t Topology) -> impl Iterator<Item = Notice> + 't {
    let is_unused =
        |scope: &&Scope| !topology.consumers.iter().any(|consumer| names_any(scope, consumer));
    topology.config.scope.iter().filter(is_unused).map(|scope| {
        Notice::warning(
            None,
            format!("`scope` names {}, which is no webhook in this input", scope.webhook),
        )
    })
}

pub fn narrow<'a>(wiring: &mut Wiring<'_, 'a>, consumer: &Consumer<'a>) {
    wiring.headline("narrowed");
    consumer.calls.iter().for_each(|call| narrow_webhook(wiring, consumer, call));
}

fn names_any(scope: &Scope, consumer: &Consumer) -> bool {
    consumer.calls.iter().any(|call| names(scope, consumer, call))
}

fn names(scope: &Scope, consumer: &Consumer, call: &Call) -> bool {
    call.webhook.is_some_and(|webhook| {
        consumer.object.names().chain([webhook["name"].text()]).any(|name| name == scope.webhook)
    })
}

/// The namespaces that `scope` has this webhook skip.
pub fn exclusions<'a>(
    topology: &Topology<'a>,
    consumer: &Consumer<'a>,
    call: &Call<'a>,
) -> BTreeSet<&'a str> {
    let mut namespaces = BTreeSet::new();
    for scope in topology.config.scope.iter().filter(|scope| names(scope, consumer, call)) {
        namespaces.extend(scope.exclude_namespaces.iter().map(String::as_str));
        let Some(webhook) = call.webhook.filter(|_| scope.exclude_namespaces.is_empty()) else {
            continue;
        };
        let service =
            call.service.as_ref().and_then(|reference| reference.object).map(|service| service.id);
        let servers = topology
            .servers_of(consumer)
            .filter(|server| server.service.map(|own| own.id) == service);
        let found = servers
            .map(|server| Some(&**server))
            .chain([None])
            .flat_map(|server| topology.interceptions(webhook, server));

        for interception in found.filter(|found| found.answer == Answer::Yes) {
            let stalls = interception.dependent == Dependent::ControlPlane
                && consumer.timeout(webhook) > interception.bearable_timeout();
            namespaces.extend(
                interception.namespace.filter(|_| stalls || consumer.fails_closed(webhook)),
            );
        }
    }
    namespaces
}

fn narrow_webhook<'a>(wiring: &mut Wiring<'_, 'a>, consumer: &Consumer<'a>, call: &Call<'a>) {
    let namespaces = exclusions(wiring.topology, consumer, call);
    let Some(webhook) = call.webhook.filter(|_| !namespaces.is_empty()) else { return };
    let (name, list) =
        (webhook["name"].text(), namespaces.iter().copied().collect::<Vec<_>>().join(", "));
    let because = Conclusion::configured("scope");
    wiring.edit(Verb::Edit, consumer.object, &format!("{name} skips {list}"), &because, |draft| {
        exclude(draft.at_mut(&call.path[..2]), &namespaces)
    });
    let guards_namespaces =
        wiring.topology.intercepts(webhook, &Request::create("", "namespaces", None)) != Answer::No;
    let also = if guards_namespaces { ", and so do those Namespace objects" } else { "" };
    wiring.warn(
        format!("everything in {list} now bypasses the webhook {name}{also}"),
        "make sure that only trusted users can write there",
        None,
    );
}

/// Adds to the selector's `NotIn` on the one label that a namespace's users cannot set.
fn exclude(webhook: &mut Node, namespaces: &BTreeSet<&str>) {
    let expressions = webhook.entry("namespaceSelector").entry("matchExpressions").items_mut();
    let is_ours = |entry: &&mut Node| {
        (entry["key"].text(), entry["operator"].text()) == (NAME_LABEL, "NotIn")
    };
    match expressions.iter_mut().find(is_ours) {
        Some(expression) => {
            let missing: Vec<_> =
                namespaces.iter().filter(|name| !expression["values"].lists(name)).collect();
            missing.into_iter().for_each(|name| expression.entry("values").push(*name));
        }
        None => {
            expressions.push(node!({"key": NAME_LABEL, "operator": "NotIn", "values": namespaces}))
        }
    }
}
