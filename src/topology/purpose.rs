//! Whether a workload does nothing but look after one server's certificate.

use std::collections::BTreeMap;

use super::candidate::Candidate;
use super::endpoint::Endpoint;
use super::opaque;
use crate::diagnostic::Evidence;
use crate::evidence::effects::Effect;
use crate::evidence::{Facts, lexicon};
use crate::k8s::permissions::{Request, WRITE};
use crate::k8s::rbac::Account;
use crate::k8s::{Container, Kind, Workload, volume};

/// Volumes that do not outlast the pod, and hold no credentials of their own.
const PLAIN_VOLUMES: [&str; 5] = ["emptyDir", "configMap", "downwardAPI", "projected", "secret"];

/// How it is known that a workload does nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The user's `remove` lists it.
    User,
    Recipe,
    /// Each of its commands is understood.
    Understood,
    /// It is one unknown program, whose arguments and rights all point at this certificate.
    Converging,
    /// It is not known: it may do other work.
    Unknown,
}

/// An object that a workload changes, or may.
#[derive(Debug, Clone)]
pub struct Reach {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    pub evidence: Evidence,
}

pub struct Assessment {
    pub purpose: Purpose,
    /// What it changes. It may be removed only if all of that belongs to the group that is wired.
    pub reach: Vec<Reach>,
    pub supporting: Vec<Evidence>,
    pub opposing: Vec<Evidence>,
}

/// By namespace and name, the Secrets that pods need and that nothing is known to make.
pub type Unexplained<'a> = BTreeMap<(&'a str, &'a str), Missing<'a>>;

pub struct Missing<'a> {
    /// That a pod needs the Secret.
    pub evidence: Evidence,
    /// The accounts of Jobs that seem meant to make it.
    pub suspects: Vec<Account<'a>>,
}

impl Reach {
    fn new(kind: Kind, namespace: &str, name: &str, evidence: Evidence) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into(), evidence }
    }
}

impl Assessment {
    pub fn vouched(purpose: Purpose, evidence: Evidence) -> Self {
        Self { purpose, reach: Vec::new(), supporting: vec![evidence], opposing: Vec::new() }
    }
}

/// Judges one candidate against one server.
pub struct Assessor<'f, 'a> {
    pub facts: &'f Facts<'a>,
    pub endpoint: &'f Endpoint<'a>,
    /// The names that the server's Secret has had.
    pub secrets: &'f [&'a str],
    pub candidate: &'f Candidate<'a>,
    pub unexplained: &'f Unexplained<'a>,
    /// It is the product's own manager of certificates, which has the names built in.
    pub is_rotator: bool,
}

impl<'a> Assessor<'_, 'a> {
    pub fn assess(&self) -> Assessment {
        let steps = &self.candidate.steps;
        let mut assessment = match &steps[..] {
            [only] if only.effect == Effect::Opaque => self.converge(),
            _ => Assessment {
                purpose: Purpose::Understood,
                reach: self.changes(),
                supporting: Vec::new(),
                opposing: (steps.iter().filter(|step| !step.effect.is_understood()))
                    .map(|step| step.evidence.clone())
                    .collect(),
            },
        };
        assessment.opposing.extend(self.other_inputs());
        if !assessment.opposing.is_empty() {
            assessment.purpose = Purpose::Unknown;
        }
        assessment
    }

    fn workload(&self) -> Workload<'a> {
        self.candidate.workload
    }

    /// What its commands are seen to change.
    fn changes(&self) -> Vec<Reach> {
        let mut reach = Vec::new();
        for step in self.candidate.steps.iter() {
            let mut add = |kind, namespace: &str, name: &str| {
                reach.push(Reach::new(kind, namespace, name, step.evidence.clone()));
            };
            match &step.effect {
                Effect::WritesSecret(write) => add(Kind::Secret, &write.namespace, &write.name),
                Effect::Deletes { kind, namespace, name } => add(*kind, namespace, name),
                Effect::PublishesCa(to) => {
                    let exists = |kind| self.facts.install.resolve(kind, "", &to.name).is_some();
                    let has_any = Kind::WEBHOOK_CONFIGURATIONS.into_iter().any(exists);
                    if !to.is_implied || exists(to.kind) || !has_any {
                        add(to.kind, "", &to.name);
                    }
                    if let Some((namespace, name)) = &to.secret {
                        add(Kind::Secret, namespace, name);
                    }
                }
                _ => {}
            }
        }
        reach
    }

    /// Credentials and storage, which making a certificate has no use for.
    fn other_inputs(&self) -> Vec<Evidence> {
        let workload = self.workload();
        let stored = workload.volumes().iter().filter_map(|volume| {
            let source = volume::types(volume).find(|source| !PLAIN_VOLUMES.contains(source))?;
            Some(Evidence::at(workload.object, volume, format!("it has a {source} volume")))
        });
        let mounted = workload.secret_sources().map(|source| (source.node, source.name()));
        let read = workload.secret_imports().map(|import| (import.node, import.name));
        let foreign = mounted.chain(read).filter(|(_, name)| !self.secrets.contains(name));
        let foreign = foreign.map(|(node, name)| {
            Evidence::at(workload.object, node, format!("it reads Secret {name}"))
        });
        stored.chain(foreign).collect()
    }

    /// Judges one unknown program by its names, arguments and rights. Narrow rights alone prove
    /// nothing, since a Job needs none to run `psql`.
    fn converge(&self) -> Assessment {
        let (facts, candidate, object) = (self.facts, self.candidate, self.workload().object);
        let permissions = facts.rbac.permissions(self.workload());
        let server_names = opaque::server_names(facts, self.endpoint);
        let own_names = [&server_names, self.secrets].concat();
        let ties = [
            (candidate.naming(self.secrets.iter().copied()), "the Secret"),
            (candidate.naming(server_names.into_iter()), "the server"),
        ];
        let mut opposing = Vec::new();
        let mut oppose = |fact: String| opposing.push(Evidence::of(object, fact));
        for (_, what) in ties.iter().filter(|(tie, _)| tie.is_none() && !self.is_rotator) {
            oppose(format!("neither its arguments nor its `resourceNames` name {what}"));
        }
        if facts.rbac.has_unseen_rights(self.workload()) {
            oppose("its rights are not all in the input".into());
        }
        if !(candidate.says_certificates
            || self.is_rotator
            || permissions.may_approve_csrs()
            || permissions.intends_to_register(&WRITE))
        {
            oppose("nothing about it says that it makes certificates".into());
        }
        for container in self.workload().all_containers() {
            opaque::doubts(container, self.endpoint, self.secrets, &own_names)
                .into_iter()
                .for_each(&mut oppose);
        }
        if self.workload().all_containers().count() > 1 {
            oppose("it has several containers".into());
        }
        for service in facts.services_of(self.workload()) {
            opposing.push(Evidence::of(service, format!("{service} leads to it")));
        }
        if !self.borrows_rights() {
            opposing.extend(opaque::further_rights(facts, self.workload()));
        }
        Assessment {
            purpose: Purpose::Converging,
            reach: self.possible_changes(),
            supporting: ties.into_iter().filter_map(|(tie, _)| tie.cloned()).collect(),
            opposing,
        }
    }

    /// Whether it is a rotator with the server's account, so that only its settings show its work.
    fn borrows_rights(&self) -> bool {
        let account = |workload| self.facts.rbac.account(workload);
        let mut settings = self.workload().containers().flat_map(Container::settings);
        self.is_rotator
            && self.endpoint.workload().map(account) == Some(account(self.workload()))
            && settings.any(|setting| lexicon::says_certificates(&setting.name))
    }

    /// What an unknown program may work on, going by its arguments and its rights.
    fn possible_changes(&self) -> Vec<Reach> {
        let (facts, namespace) = (self.facts, self.workload().object.namespace);
        let permissions = facts.rbac.permissions(self.workload());
        let mut reach = Vec::new();
        for (name, evidence) in &self.candidate.names {
            let is_service = facts.install.resolve(Kind::Service, namespace, name).is_some();
            let is_secret = facts.secrets.is_unfilled(namespace, name);
            let kinds = [(is_service, Kind::Service), (is_secret, Kind::Secret)];
            let named = kinds.into_iter().filter(|(is_named, _)| *is_named);
            reach
                .extend(named.map(|(_, kind)| Reach::new(kind, namespace, name, evidence.clone())));
        }
        reach.sort_by(|one, other| one.name.cmp(&other.name));
        // It is not told its consumers, so it may look after any that has no other source for a CA.
        for consumer in facts.consumers.iter().filter(|_| self.is_rotator) {
            let (object, mut calls) = (consumer.object, consumer.calls.iter());
            let is_bare = consumer.active_injectors().next().is_none()
                && calls.any(|call| call.lacks_bundle() && !call.skips_verification());
            let grant = permissions.grant(&WRITE, Request::consumer(object.kind, object.name));
            let grant = grant.filter(|_| is_bare).map(Evidence::grant);
            reach.extend(grant.map(|evidence| Reach::new(object.kind, "", object.name, evidence)));
        }
        for (grant, kind) in
            permissions.grants.iter().flat_map(|grant| Kind::CONSUMERS.map(|kind| (grant, kind)))
        {
            let writes = |name: &&str| {
                WRITE.iter().any(|verb| grant.allows(verb, Request::consumer(kind, name)))
            };
            let names = grant.resource_names().strings().filter(writes);
            reach.extend(names.map(|name| Reach::new(kind, "", name, Evidence::grant(grant))));
        }
        let bindings = permissions.grants.iter().map(|grant| grant.binding.namespace);
        let is_everywhere = permissions.may_write(Request::secret("", ""));
        let everywhere = self.unexplained.iter().take_while(|_| is_everywhere);
        let bound = bindings.flat_map(|namespace| {
            let from = self.unexplained.range((namespace, "")..);
            from.take_while(move |(secret, _)| secret.0 == namespace)
        });
        let needed = everywhere.chain(bound);
        // A program that is told which Secret to make leaves another to the Job that is there for it.
        let own = facts.rbac.account(self.workload());
        let needed = needed.filter(|(_, missing)| missing.suspects.iter().all(|it| *it == own));
        let needed = needed.map(|(&(namespace, name), it)| (namespace, name, &it.evidence));
        // One is enough to keep the workload, and the others would only lengthen the message.
        let mut creatable = needed.filter(|(namespace, name, _)| {
            !self.secrets.contains(name)
                && permissions.allows("create", Request::secret(namespace, name))
        });
        reach.extend(creatable.next().map(|(namespace, name, evidence)| {
            Reach::new(Kind::Secret, namespace, name, evidence.clone())
        }));
        reach
    }
}
