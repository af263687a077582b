//! The fourth stage: the running workloads that may manage a server's certificate themselves.

use super::bootstrap::{Bootstrap, may_write_consumers};
use super::candidate::{Candidate, Candidates};
use super::endpoint::Endpoint;
use super::pair::Pair;
use super::switch::{self, Switch};
use crate::diagnostic::Evidence;
use crate::evidence::Facts;
use crate::k8s::permissions::{EDIT, REGISTRATIONS, Request, WRITE};
use crate::k8s::{Answer, Consumer, Container, Kind, Workload, secret};

pub struct Rotation<'a> {
    /// Long-running workloads that have the rights to manage the certificate.
    pub rotators: Vec<Workload<'a>>,
    /// Those of the server and of its rotators.
    pub switches: Vec<Switch<'a>>,
    /// The rights of each rotator.
    pub evidence: Vec<Evidence>,
}

impl<'a> Rotation<'a> {
    /// The switches that are known to govern the server's certificate.
    pub fn governing_switches(&self) -> impl Iterator<Item = &Switch<'a>> + Clone {
        self.switches.iter().filter(|switch| switch.governs == Answer::Yes)
    }

    /// The switches to set because the server would otherwise fight cert-manager for its pair.
    pub fn competing_switches(&self) -> Vec<&Switch<'a>> {
        let all = || self.governing_switches();
        let is_on = all().any(|switch| switch.is_visible && !switch.is_off);
        let is_off = all().any(|switch| switch.is_off && !switch.change.removes());
        // A recipe's switch that is absent from the manifests is on by default.
        let is_on_by_default =
            !self.rotators.is_empty() && !is_off && all().any(|switch| !switch.change.removes());
        all().filter(|switch| !switch.is_off && (is_on || is_on_by_default)).collect()
    }
}

pub fn find<'a>(
    facts: &Facts<'a>,
    candidates: &Candidates<'a>,
    endpoint: &Endpoint<'a>,
    pair: &Pair<'a>,
    bootstraps: &[Bootstrap<'a>],
) -> Rotation<'a> {
    let mut rotators = Vec::new();
    if let Some(container) = endpoint.backend() {
        rotators.push(container.workload);
        rotators.extend(
            pair.secret.iter().flat_map(|name| candidates.mounting(endpoint.namespace, name)),
        );
        rotators.extend(companions(facts, candidates, endpoint, pair, bootstraps.is_empty()));
    }
    rotators.sort_by_key(|workload| (workload.object.kind, workload.object.name));
    rotators.dedup_by_key(|workload| workload.id());
    let signing = Request::signing_requests();
    rotators.retain(|&workload| {
        let permissions = facts.rbac.permissions(workload);
        let is_server = endpoint.backend().is_some_and(|own| own.workload.id() == workload.id());
        !workload.is_batch()
            && (is_server || !endpoint.ignores(workload.object))
            && bootstraps.iter().all(|bootstrap| bootstrap.workload.id() != workload.id())
            && (permissions.intends(&["create"], signing)
                || (may_write_consumers(facts, endpoint, permissions)
                    && !are_rights_for_other_work(facts, endpoint, pair, workload)))
    });
    let kinds = REGISTRATIONS.into_iter().chain([Kind::CustomResourceDefinition]);
    let requests: Vec<_> = kinds.map(|kind| Request::consumer(kind, "")).chain([signing]).collect();
    let evidence = rotators.iter().filter_map(|&workload| {
        let permissions = facts.rbac.permissions(workload);
        requests.iter().find_map(|&request| permissions.grant(&WRITE, request)).map(Evidence::grant)
    });
    let evidence = evidence.collect();
    Rotation { switches: switch::all(facts, endpoint, pair, &rotators), rotators, evidence }
}

/// Whether a workload's rights to the consumers are too broad or too narrow to be a rotator's.
fn are_rights_for_other_work(
    facts: &Facts,
    endpoint: &Endpoint,
    pair: &Pair,
    workload: Workload,
) -> bool {
    let permissions = facts.rbac.permissions(workload);
    let request = |consumer: &Consumer| Request::consumer(consumer.object.kind, "");
    let mut calls = facts.calls_to(endpoint);
    endpoint.is_called()
        && match pair.secret {
            // A server that published a CA would not have its APIService skip verification.
            None => calls.all(|(consumer, call)| {
                call.skips_verification() && !permissions.intends(&WRITE, request(consumer))
            }),
            // It can change neither the Secret that it waits for nor a bundle that is there.
            Some(name) => {
                let secret = Request::secret(endpoint.namespace, name);
                workload.waits_for_secret(name)
                    && facts.rbac.allows(workload, &WRITE, secret) == Answer::No
                    && !calls.any(|(consumer, _)| permissions.allows_any(&EDIT, request(consumer)))
            }
        }
}

/// Workloads other than the server that name its Secret or, if `is_unclaimed`, seem meant to fill
/// it.
fn companions<'a>(
    facts: &Facts<'a>,
    candidates: &Candidates<'a>,
    endpoint: &Endpoint<'a>,
    pair: &Pair<'a>,
    is_unclaimed: bool,
) -> Vec<Workload<'a>> {
    let (Some(name), namespace) = (pair.secret, endpoint.namespace) else { return Vec::new() };
    let names = pair.secret_names();
    let mut found: Vec<_> =
        names.iter().flat_map(|name| candidates.naming(namespace, name)).collect();
    // A shared namespace is full of broad rights. So rights alone count only if nothing else
    // accounts for the Secret, and the workload's image comes from the server's publisher.

    if is_unclaimed
        && pair.shipped.is_none_or(|inline| secret::is_empty(inline) || inline.is_own())
        && facts.issuance.writers(namespace, name).iter().all(|writer| writer.is_own())
    {
        let (consumers, own) =
            (facts.consumers_of(endpoint), endpoint.backend().map(Container::publisher));
        let intends = |Candidate { workload, .. }: &&Candidate<'a>| {
            let permissions = facts.rbac.permissions(*workload);
            let writes = |Consumer { object, .. }: &&Consumer| {
                object.kind != Kind::CustomResourceDefinition
                    && permissions.intends(&EDIT, Request::consumer(object.kind, object.name))
            };
            workload.containers().any(|container| Some(container.publisher()) == own)
                && permissions.may_write(Request::secret(namespace, name))
                && consumers.iter().any(writes)
        };
        found.extend(candidates.unknown_in(namespace).into_iter().filter(intends));
    }
    found.into_iter().map(|candidate| candidate.workload).collect()
}
