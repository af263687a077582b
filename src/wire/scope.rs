//! Lets the webhooks that the user names skip some namespaces.

use std::collections::BTreeSet;

use super::wiring::Wiring;
use super::{Environment, Outcome};
use crate::config::Scope;
use crate::k8s::selector::Answer;
use crate::notice::Notice;
use crate::topology::admission::{NAME_LABEL, Request, Victim, fails_closed, timeout};
use crate::topology::{Call, Consumer, Topology};
use crate::yaml::{Node, node};

pub fn narrow_all<'a>(topology: &Topology<'a>, environment: &Environment, outcome: &mut Outcome) {
    let scopes = &topology.config.scope;
    for consumer in topology
        .consumers
        .iter()
        .filter(|it| it.calls.iter().any(|call| scopes.iter().any(|scope| names(scope, it, call))))
    {
        outcome.attempt(
            topology,
            environment,
            consumer.object.id,
            &consumer.object.to_string(),
            |wiring| {
                wiring.headline(format!("{}: narrowed", consumer.object));
                consumer.calls.iter().for_each(|call| narrow(wiring, consumer, call));
                Ok(())
            },
        );
    }
    for scope in scopes {
        if !topology
            .consumers
            .iter()
            .any(|consumer| consumer.calls.iter().any(|call| names(scope, consumer, call)))
        {
            outcome.notices.push(Notice::warning(
                None,
                format!("`scope` names {}, which is no webhook in this input", scope.webhook),
            ));
        }
    }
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
        let service = call.service.as_ref().and_then(|reference| reference.object).map(|it| it.id);
        let servers = topology
            .servers_of(consumer)
            .filter(|server| server.service.map(|it| it.id) == service);
        let found = servers
            .map(Some)
            .chain([None])
            .flat_map(|server| topology.interceptions(webhook, server));

        for interception in found.filter(|it| it.answer == Answer::Yes) {
            let stalls = interception.victim == Victim::ControlPlane
                && timeout(consumer, webhook) > interception.bearable_timeout();
            namespaces.extend(
                interception.namespace.filter(|_| stalls || fails_closed(consumer, webhook)),
            );
        }
    }
    namespaces
}

fn narrow<'a>(wiring: &mut Wiring<'_, 'a>, consumer: &Consumer<'a>, call: &Call<'a>) {
    let namespaces = exclusions(wiring.topology, consumer, call);
    let Some(webhook) = call.webhook.filter(|_| !namespaces.is_empty()) else { return };
    let (name, list) =
        (webhook["name"].text(), namespaces.iter().copied().collect::<Vec<_>>().join(", "));
    wiring.mend(consumer.object, &format!("{name} skips {list}"), |draft| {
        exclude(draft.at_mut(&call.path[..2]), &namespaces)
    });
    let guards_namespaces =
        wiring.topology.intercepts(webhook, &Request::create("", "namespaces", None)) != Answer::No;
    let also = if guards_namespaces { ", and so do those Namespace objects" } else { "" };
    wiring.warn(
        format!("everything in {list} now bypasses the webhook {name}{also}"),
        "make sure that only trusted users can write there",
    );
}

/// Adds to the selector's `NotIn` on the one label that a namespace's users cannot set.
fn exclude(webhook: &mut Node, namespaces: &BTreeSet<&str>) {
    let expressions = webhook.entry("namespaceSelector").entry("matchExpressions").items_mut();
    let is_ours =
        |it: &&mut Node| (it["key"].text(), it["operator"].text()) == (NAME_LABEL, "NotIn");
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
