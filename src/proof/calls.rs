//! Every call reaches a container that opens the issued pair, with one writer for the Secret and
//! one for the bundle.

use std::collections::HashMap;

use super::comparison::{Comparison, Move};
use crate::change::{Failure, Harm};
use crate::diagnostic::{Evidence, Obstacle};
use crate::evidence::effects::{self, Effect};
use crate::k8s::{Answer, Kind, Object, secret_sources, service};
use crate::topology::{Maker, Server, Topology};
use crate::yaml::Node;

pub fn check(comparison: &Comparison) -> Vec<Failure> {
    let (after, mut failures) = (comparison.after, Vec::new());
    let mut templates: HashMap<_, Vec<_>> = HashMap::new();
    for object in after.install.all(Kind::Other).filter(|_| !comparison.moves.is_empty()) {
        let found = pod_templates(object.node).into_iter().map(|template| (object, template));
        templates.entry(object.namespace).or_default().extend(found);
    }
    failures.extend(lost_servers(comparison));
    for moved in &comparison.moves {
        let server = moved.after;
        let nearby = [server.endpoint.namespace, ""].map(|namespace| templates.get(namespace));
        let nearby = nearby.into_iter().flatten().flatten();
        let writers = other_writers(after, server).into_iter();
        let writers = writers.map(|(object, obstacle)| (Some(object), Harm::Possible, obstacle));
        let pods = nearby.filter_map(|&(object, template)| {
            Some((Some(object), Harm::Certain, unwired_pods(comparison, moved, object, template)?))
        });
        let mut found: Vec<_> = writers.chain(pods).collect();
        if found.is_empty() {
            found.extend(broken_chain(after, server).map(|broken| (None, Harm::Certain, broken)));
        }
        for (object, harm, obstacle) in found {
            failures.push(comparison.failure(moved.service, object, harm, obstacle));
        }
    }
    failures
}

/// The servers whose Service or workload would be gone, while a consumer still calls them.
fn lost_servers(comparison: &Comparison) -> impl Iterator<Item = Failure> {
    let Comparison { before, plan, .. } = comparison;
    let is_removed = |object: &&Object| plan.removes(object);
    before.servers.iter().filter_map(move |Server { endpoint, .. }| {
        let workload = endpoint.workload().map(|workload| workload.object);
        let lost = workload.into_iter().chain(endpoint.service).find(is_removed)?;
        let mut callers = before.facts.calls_to(endpoint).map(|(consumer, _)| consumer.object);
        let caller = callers.find(|caller| !is_removed(caller))?;
        let reason = format!("{lost} would be gone, and {caller} needs it");
        let obstacle =
            Obstacle::new(reason, "take it out of `remove`").citing(endpoint.serves.evidence());
        Some(Failure { cause: lost.id, affected: Some(caller.id), harm: Harm::Certain, obstacle })
    })
}

/// What would still write the server's Secret or a bundle.
fn other_writers<'c>(after: &Topology<'c>, server: &Server<'c>) -> Vec<(&'c Object<'c>, Obstacle)> {
    let name = server.pair.secret.unwrap_or_default();
    let suppliers = after.facts.secrets.suppliers(server.endpoint.namespace, name).into_iter();
    let suppliers = suppliers.filter(|supplier| supplier.writes == Answer::Yes);
    let mut writers: Vec<_> =
        suppliers.map(|supplier| (supplier.object, supplier.evidence(name))).collect();
    for bootstrap in server.bootstraps.iter().filter(|bootstrap| bootstrap.may_write()) {
        let first = bootstrap.conclusion.evidence().next();
        writers.extend(first.map(|evidence| (bootstrap.workload.object, evidence)));
    }
    let consumers = after.consumers_of(server);
    let competes = |effect: &Effect| match effect {
        Effect::WritesSecret(write) => write.name == name,
        Effect::PublishesCa(to) => consumers.iter().any(|consumer| consumer.object.name == to.name),
        _ => false,
    };
    for container in
        server.endpoint.backend().into_iter().flat_map(|own| own.workload.all_containers())
    {
        let step = effects::of_container(after.install, container)
            .into_iter()
            .find(|step| competes(&step.effect));
        writers.extend(step.map(|step| (container.workload.object, step.evidence)));
    }
    let obstacle = |(object, evidence): (&'c Object<'c>, Evidence)| {
        let reason = format!("{object} may go on writing its Secret or its CA bundle");
        let remedy = "take that out, or list it under `remove`";
        (object, Obstacle::new(reason, remedy).citing([evidence]))
    };
    writers.into_iter().map(obstacle).collect()
}

/// The first link that does not hold, from the consumers to the file that the server opens.
fn broken_chain(after: &Topology, server: &Server) -> Option<Obstacle> {
    let fault = match server.maker {
        Maker::Offline(_) => after
            .calls_to(server)
            .any(|(_, call)| !call.has_real_bundle())
            .then_some("a consumer has no CA"),
        Maker::CertManager(Some(leaf)) => {
            let name = leaf.secret_name();
            let trusts = |consumer| after.facts.is_injected_with(consumer, leaf);
            let is_trusted = after.consumers_of(server).into_iter().all(|consumer| {
                trusts(consumer) || (!leaf.is_own() && after.is_self_patched(consumer))
            });
            // A server that reads through the API, and names no Secret, takes the issued one.
            let Server { pair, endpoint, .. } = server;
            let is_opened = pair.secret.map_or(pair.through_api, |own| own == name)
                && pair.mount.as_ref().is_none_or(|mount| mount.sub_path().is_none())
                && pair.unissued_file(name).is_none();
            let writers = after.facts.issuance.writers(leaf.object.namespace, name);
            [
                (is_trusted, "a consumer does not trust its CA"),
                (leaf.covers(&endpoint.host()), "its Certificate lacks its name"),
                (writers.len() == 1, "two Certificates write its Secret"),
                (is_opened, "it does not open the issued pair"),
            ]
            .into_iter()
            .find_map(|(holds, fault)| (!holds).then_some(fault))
        }
        _ => Some("it does not serve with the issued pair"),
    };
    let reason = format!("in the planned output, {}", fault?);
    let evidence = server.made_by.evidence().chain(server.pair.conclusion.evidence());
    let remedy = "run `certwire render --explain` to see what was concluded";
    Some(Obstacle::new(reason, remedy).citing(evidence))
}

/// The pod templates in a resource whose kind certwire does not edit.
fn pod_templates(node: &Node) -> Vec<&Node> {
    if node["spec"]["containers"].is_sequence() {
        return vec![node];
    }
    node.children().flat_map(pod_templates).collect()
}

/// Why pods of `template` that the server's Service selects would not serve the issued pair.
fn unwired_pods(
    comparison: &Comparison,
    moved: &Move,
    object: &Object,
    template: &Node,
) -> Option<Obstacle> {
    let (server, labels) = (moved.after, &template["metadata"]["labels"]);
    let is_selected = service::selector(server.endpoint.service?)
        .entries()
        .all(|(key, value)| labels[key] == *value);
    let mut sources =
        template["spec"]["volumes"].items().iter().flat_map(|volume| secret_sources(0, volume));
    let has_pair = sources.any(|source| Some(source.name()) == server.pair.secret);
    // Pods that have the Secret are fine as they are, if the server's own pods were.
    let needs_edit = comparison.plan.edits.contains_key(&moved.before.endpoint.workload()?.id());
    (is_selected && (needs_edit || !has_pair)).then(|| {
        let reason =
            format!("the pods of {object} serve it too, and certwire does not edit that kind");
        let evidence = Evidence::at(object, labels, "the Service selects these labels");
        Obstacle::new(reason, "give them the same change by hand").citing([evidence])
    })
}
