//! The third stage: the Jobs and deployers that make a server's Secret or register its CA.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::candidate::{Candidate, Candidates};
use super::endpoint::Endpoint;
use super::injection::Injection;
use super::pair::Pair;
use super::purpose::{Assessment, Assessor, Missing, Purpose, Reach, Unexplained};
use crate::diagnostic::{Conclusion, Evidence};
use crate::evidence::effects::{Effect, SecretWrite, Step};
use crate::evidence::{Facts, lexicon};
use crate::k8s::permissions::{Permissions, Request, WRITE};
use crate::k8s::rbac::Account;
use crate::k8s::{Answer, Consumer, Id, Kind, Object, Workload, secret};

#[derive(Clone)]
pub struct Bootstrap<'a> {
    pub workload: Workload<'a>,
    pub role: Role,
    pub purpose: Purpose,
    /// The objects that it changes, or may.
    pub reach: Vec<Reach>,
    /// It approves its own CertificateSigningRequest.
    pub approves_csr: bool,
    pub steps: Rc<[Step]>,
    pub conclusion: Conclusion,
}

/// A workload's part in a certificate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It writes the Secret or a bundle: its commands, a recipe or the user say so.
    Writes,
    /// Its commands are not understood, and its arguments or rights suggest that it does.
    MayWrite,
    /// It only deletes the Secret.
    CleansUp,
    /// It fills the Secret only if there is none, and its recipe has it stay for its other work.
    Stays,
}

impl Bootstrap<'_> {
    /// Whether it may write over what cert-manager puts into the Secret or a bundle.
    pub fn may_write(&self) -> bool {
        matches!(self.role, Role::Writes | Role::MayWrite)
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.steps.iter().map(|step| &step.effect)
    }

    pub fn secret_writes(&self) -> impl Iterator<Item = &SecretWrite> {
        self.effects().filter_map(|effect| match effect {
            Effect::WritesSecret(write) => Some(write),
            _ => None,
        })
    }
}

pub struct BootstrapFinder<'f, 'a> {
    facts: &'f Facts<'a>,
    candidates: &'f Candidates<'a>,
    unexplained: Unexplained<'a>,
    /// The accounts of long-running workloads.
    running: HashSet<Account<'a>>,
    /// The workloads that some server's recipe accounts for.
    known: HashSet<Id>,
}

impl<'f, 'a> BootstrapFinder<'f, 'a> {
    pub fn new(
        facts: &'f Facts<'a>,
        candidates: &'f Candidates<'a>,
        endpoints: &[Endpoint<'a>],
        pairs: &[Pair<'a>],
    ) -> Self {
        let running = facts.workloads.all().filter(|workload| !workload.is_batch());
        let running = running.map(|workload| facts.rbac.account(workload)).collect();
        let (unexplained, known) = (Unexplained::new(), HashSet::new());
        let mut finder = Self { facts, candidates, unexplained, running, known };
        let mut by_recipe = HashSet::new();
        for (endpoint, pair) in endpoints.iter().zip(pairs) {
            for (candidate, _) in finder.known_to_recipe(endpoint, pair) {
                finder.known.insert(candidate.workload.id());
                by_recipe.extend(pair.secret.map(|name| (endpoint.namespace, name)));
            }
        }
        for ((namespace, name), evidence) in facts.secrets.missing() {
            if !by_recipe.contains(&(namespace, name)) && !finder.has_maker(namespace, name) {
                let suspects = finder.suspects(namespace, name);
                finder.unexplained.insert((namespace, name), Missing { evidence, suspects });
            }
        }
        finder
    }

    /// The Jobs that seem meant to make a Secret whose name is built into them. Each has an account
    /// of its own that may create it, and speaks of certificates if the Secret's name does.
    fn suspects(&self, namespace: &str, name: &str) -> Vec<Account<'a>> {
        let (rbac, request) = (&self.facts.rbac, Request::secret(namespace, name));
        let jobs = self.candidates.unknown_in(namespace).into_iter().filter(|job| {
            job.workload.is_batch()
                && job.says_certificates == lexicon::says_certificates(name)
                && rbac.permissions(job.workload).intends(&["create"], request)
        });
        let accounts = jobs.map(|job| rbac.account(job.workload));
        accounts.filter(|account| !self.running.contains(account)).take(2).collect()
    }

    /// Whether a vendor's Certificate, or a workload that names the Secret, accounts for it.
    fn has_maker(&self, namespace: &str, name: &str) -> bool {
        let writes =
            |effect: &Effect| matches!(effect, Effect::WritesSecret(to) if to.name == name);
        let makes = |candidate: &Candidate<'a>| {
            candidate.effects().any(writes)
                || self.may_write_named(candidate, namespace, name).is_some()
        };
        let writers = self.facts.issuance.writers(namespace, name);
        self.candidates.naming(namespace, name).into_iter().any(makes)
            || writers.iter().any(|writer| !writer.is_own())
    }

    pub fn bootstraps(&self, endpoint: &Endpoint<'a>, pair: &Pair<'a>) -> Vec<Bootstrap<'a>> {
        let mut found = BTreeMap::new();
        let mut add = |bootstrap: Bootstrap<'a>| {
            let object = bootstrap.workload.object;
            if !endpoint.ignores(object) {
                found.entry((object.kind, object.name, object.id)).or_insert(bootstrap);
            }
        };
        let listed =
            endpoint.settings.map(|given| self.facts.listed(&given.remove, endpoint.namespace));
        for object in
            listed.into_iter().flatten().filter(|found| Kind::WORKLOADS.contains(&found.kind))
        {
            let evidence = Evidence::configuration(format!("`remove` lists {object}"));
            let candidate = Candidate::new(self.facts, Workload::new(object));
            let assessment = Assessment::vouched(Purpose::User, evidence);
            add(self.bootstrap(&candidate, Role::Writes, assessment));
        }
        for (candidate, assessment) in self.known_to_recipe(endpoint, pair) {
            let stays = |container| endpoint.recipe.is_some_and(|recipe| recipe.keeps(container));
            let role = match assessment.purpose {
                Purpose::Recipe if candidate.workload.containers().any(stays) => Role::Stays,
                Purpose::Recipe => Role::Writes,
                _ => Role::MayWrite,
            };
            add(self.bootstrap(candidate, role, assessment));
        }
        let secrets = pair.secret_names();
        for candidate in self.related(endpoint, pair, &secrets) {
            let Some((role, mut evidence)) = self.role(endpoint, pair, &secrets, candidate) else {
                continue;
            };
            let (facts, unexplained) = (self.facts, &self.unexplained);
            let is_rotator = self.is_rotator(endpoint, pair, candidate);
            let mut assessment =
                Assessor { facts, endpoint, secrets: &secrets, candidate, unexplained, is_rotator }
                    .assess();
            // A long-running workload with other work is no bootstrap, though it may be a rotator.
            let is_companion = role == Role::MayWrite
                && !candidate.workload.is_batch()
                && assessment.purpose == Purpose::Unknown
                && !facts.rbac.permissions(candidate.workload).may_approve_csrs();
            if !is_companion {
                evidence.retain(|known| !assessment.supporting.contains(known));
                assessment.supporting.extend(evidence);
                add(self.bootstrap(candidate, role, assessment));
            }
        }
        found.into_values().collect()
    }

    fn bootstrap(
        &self,
        candidate: &Candidate<'a>,
        role: Role,
        assessment: Assessment,
    ) -> Bootstrap<'a> {
        let Assessment { purpose, reach, supporting, opposing } = assessment;
        let workload = candidate.workload;
        let claim = match (role, purpose) {
            (Role::CleansUp, _) => "deletes its Secret",
            (Role::Stays, _) => "makes its Secret only if there is none",
            (Role::Writes, Purpose::Unknown) => {
                "looks after its certificate, and may do other work"
            }
            (_, Purpose::Unknown) => "may look after its certificate, and may do other work",
            _ => "only looks after its certificate",
        };
        Bootstrap {
            workload,
            role,
            purpose,
            reach,
            approves_csr: self.facts.rbac.permissions(workload).may_approve_csrs(),
            steps: candidate.steps.clone(),
            conclusion: Conclusion::new(format!("{} {claim}", workload.object), supporting)
                .despite(opposing),
        }
    }

    /// The workloads with a container that the server's recipe lists. The recipe vouches for those
    /// that have no other container, command or input. The purpose of the others is unknown.
    fn known_to_recipe(
        &self,
        endpoint: &Endpoint<'a>,
        pair: &Pair,
    ) -> Vec<(&'f Candidate<'a>, Assessment)> {
        let Some(recipe) = endpoint.recipe.filter(|recipe| !recipe.bootstrap.is_empty()) else {
            return Vec::new();
        };
        let assess = |candidate: &'f Candidate<'a>| {
            let (workload, object) = (candidate.workload, candidate.workload.object);
            let doubts: Vec<_> =
                workload.all_containers().map(|it| recipe.bootstrap_doubts(it)).collect();
            // Two installs in one namespace may each run the same bootstrap, for their own Secret.
            let is_anothers = || {
                let mut names = candidate.names.keys();
                candidate.naming(pair.secret.into_iter()).is_none()
                    && names.any(|name| self.facts.secrets.is_missing(endpoint.namespace, name))
            };
            if doubts.iter().all(Option::is_none) || is_anothers() {
                return None;
            }
            let does_more = doubts.contains(&None) || candidate.steps.len() > doubts.len();
            let mut opposing: Vec<_> = doubts.into_iter().flatten().flatten().collect();
            opposing.extend(does_more.then(|| Evidence::of(object, "it runs further commands")));
            let (purpose, fact) = match opposing.is_empty() {
                true => (Purpose::Recipe, "is its bootstrap"),
                false if endpoint.ignores(object) => return None,
                false => (Purpose::Unknown, "looks like its bootstrap"),
            };
            let evidence = Evidence::recipe(recipe, format!("{object} {fact}"));
            Some((candidate, Assessment { opposing, ..Assessment::vouched(purpose, evidence) }))
        };
        self.candidates.unknown_in(endpoint.namespace).into_iter().filter_map(assess).collect()
    }

    /// The candidates that name the server's Secret or a consumer; all unknown ones in its
    /// namespace if nothing accounts for the Secret.
    fn related(
        &self,
        endpoint: &Endpoint<'a>,
        pair: &Pair,
        secrets: &[&str],
    ) -> Vec<&'f Candidate<'a>> {
        let (candidates, namespace) = (self.candidates, endpoint.namespace);
        let mut related: Vec<_> =
            secrets.iter().flat_map(|name| candidates.naming(namespace, name)).collect();
        for name in self.facts.consumers_of(endpoint).iter().flat_map(|found| found.object.names())
        {
            related.extend(candidates.naming(namespace, name));
            related.extend(candidates.naming("", name));
        }
        if self.is_unexplained(endpoint, pair) {
            related.extend(candidates.unknown_in(namespace));
        }
        related.sort_by_key(|candidate| candidate.workload.id());
        related.dedup_by_key(|candidate| candidate.workload.id());
        related
    }

    /// Whether the server's Secret is absent or empty, and nothing is seen to fill it.
    fn is_unexplained(&self, endpoint: &Endpoint, pair: &Pair) -> bool {
        let (facts, namespace) = (self.facts, endpoint.namespace);
        let Some(name) = pair.secret else { return false };
        // Once an install is wired, the Job that made its Secret is gone.
        let has_ca = |consumer: &&Consumer<'a>| {
            !matches!(facts.injection(consumer), Injection::None)
                || consumer.calls.iter().all(|call| call.has_real_bundle())
        };
        let is_issued = !facts.issuance.writers(namespace, name).is_empty()
            || facts.install.own(Kind::Secret, namespace, name).is_some();
        pair.shipped.is_none_or(|shipped| shipped.is_own() || secret::is_empty(shipped))
            && !facts.secrets.is_supplied(namespace, name)
            && self.known_to_recipe(endpoint, pair).is_empty()
            && !self.has_maker(namespace, name)
            && !(is_issued && facts.consumers_of(endpoint).iter().all(has_ca))
    }

    /// The candidate's part in the server's certificate, if it has one, and what shows that.
    fn role(
        &self,
        endpoint: &Endpoint,
        pair: &Pair,
        secrets: &[&str],
        candidate: &Candidate,
    ) -> Option<(Role, Vec<Evidence>)> {
        let consumers = self.facts.consumers_of(endpoint);
        let is_ours = |namespace: &str, name: &str| {
            namespace == endpoint.namespace && secrets.contains(&name)
        };
        let seen = |test: &dyn Fn(&Effect) -> bool| {
            let steps = candidate.steps.iter().filter(|step| test(&step.effect));
            Some(steps.map(|step| step.evidence.clone()).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
        };
        let writes = seen(&|effect| match effect {
            Effect::WritesSecret(write) => is_ours(&write.namespace, &write.name),
            Effect::PublishesCa(to) => {
                to.secret.as_ref().is_some_and(|(namespace, name)| is_ours(namespace, name))
                    || consumers.iter().any(|found| to.is_to(found.object))
            }
            _ => false,
        });
        if let Some(evidence) = writes {
            return Some((Role::Writes, evidence));
        }
        if candidate.is_understood() {
            let deletes = |effect: &Effect| match effect {
                Effect::Deletes { kind: Kind::Secret, namespace, name } => is_ours(namespace, name),
                _ => false,
            };
            return Some((Role::CleansUp, seen(&deletes)?));
        }
        let named = secrets
            .iter()
            .find_map(|name| self.may_write_named(candidate, endpoint.namespace, name));
        let evidence = named
            .or_else(|| self.may_register(endpoint, secrets, candidate))
            .or_else(|| self.may_write_unnamed(endpoint, pair, candidate))?;
        Some((Role::MayWrite, evidence))
    }

    /// What shows that the candidate is given the Secret's name, may write it, and does not wait for it.
    fn may_write_named(
        &self,
        candidate: &Candidate,
        namespace: &str,
        name: &str,
    ) -> Option<Vec<Evidence>> {
        let (workload, request) = (candidate.workload, Request::secret(namespace, name));
        let named = candidate.names.get(name)?.clone();
        let may_write = match self.facts.rbac.allows(workload, &WRITE, request) {
            Answer::Unknown => workload.is_batch(),
            answer => answer == Answer::Yes,
        };
        let grant = self.facts.rbac.permissions(workload).grant(&WRITE, request);
        (may_write && !workload.waits_for_secret(name))
            .then(|| [named].into_iter().chain(grant.map(Evidence::grant)).collect())
    }

    /// What shows that it speaks of certificates, names the Secret or a consumer, and may write a
    /// `caBundle`.
    fn may_register(
        &self,
        endpoint: &Endpoint,
        secrets: &[&str],
        candidate: &Candidate,
    ) -> Option<Vec<Evidence>> {
        let consumers = self.facts.consumers_of(endpoint);
        let consumers = consumers.iter().flat_map(|consumer| consumer.object.names());
        let secret = candidate.naming(secrets.iter().copied());
        let is_batch = candidate.workload.is_batch();
        let named = match (secret, candidate.naming(consumers)) {
            (Some(secret), Some(_)) if is_batch => secret,
            (secret, consumer) if candidate.says_certificates => {
                secret.or(consumer.filter(|_| is_batch))?
            }
            _ => return None,
        };
        let permissions = self.facts.rbac.permissions(candidate.workload);
        may_write_consumers(self.facts, endpoint, permissions).then(|| vec![named.clone()])
    }

    /// Whether the candidate is a workload that the server's publisher ships to manage certificates.
    /// The server waits for its Secret, and so cannot be what makes it.
    fn is_rotator(&self, endpoint: &Endpoint, pair: &Pair, candidate: &Candidate) -> bool {
        let (workload, facts) = (candidate.workload, self.facts);
        let (Some(server), Some(name)) = (endpoint.backend(), pair.secret) else { return false };
        !workload.is_batch()
            && lexicon::says_rotator(workload.object.name)
            && workload.containers().all(|it| it.publisher() == server.publisher())
            && server.workload.waits_for_secret(name)
            && pair.shipped.is_none_or(Object::is_own)
            && may_write_consumers(facts, endpoint, facts.rbac.permissions(workload))
    }

    /// Whether the workload that made the Secret `name` was removed by an earlier run, at
    /// `cutover: 1`. That run recorded this on the server's Certificate.
    fn has_lost_maker(&self, endpoint: &Endpoint, name: &str) -> bool {
        self.facts.issuance.leaving(&endpoint.host(), name).any(|pending| pending.had_bootstrap)
    }

    /// What shows that nothing else makes the Secret, whose name may be built into the candidate.
    fn may_write_unnamed(
        &self,
        endpoint: &Endpoint,
        pair: &Pair,
        candidate: &Candidate,
    ) -> Option<Vec<Evidence>> {
        let (facts, workload, name) = (self.facts, candidate.workload, pair.secret?);
        let (permissions, request) =
            (facts.rbac.permissions(workload), Request::secret(endpoint.namespace, name));
        // Rights that a Job shares with a running workload say nothing about the Job.
        let has_own_rights = !self.running.contains(&facts.rbac.account(workload));
        let is_missing = |other: &&str| facts.secrets.is_missing(endpoint.namespace, other);
        let makes_another = candidate.names.keys().any(is_missing)
            || candidate.effects().any(|effect| matches!(effect, Effect::WritesSecret(_)));
        let is_suspect = match workload.is_batch() {
            true => candidate.says_certificates || (has_own_rights && !makes_another),
            false => {
                (permissions.may_approve_csrs() && facts.services_of(workload).is_empty())
                    || self.is_rotator(endpoint, pair, candidate)
            }
        };
        if !(is_suspect && permissions.may_write(request) && self.is_unexplained(endpoint, pair))
            || workload.waits_for_secret(name)
            || self.known.contains(&workload.id())
            || (self.has_lost_maker(endpoint, name)
                && !may_write_consumers(facts, endpoint, permissions))
        {
            return None;
        }
        let fact = format!("nothing else in the input fills Secret {name}");
        let needed = Evidence::of(endpoint.workload()?.object, fact);
        let grant = permissions.grant(&WRITE, request).map(Evidence::grant);
        Some(grant.into_iter().chain([needed]).collect())
    }
}

/// Whether `permissions` reach the bundle of a consumer that calls `endpoint`.
pub fn may_write_consumers(facts: &Facts, endpoint: &Endpoint, permissions: &Permissions) -> bool {
    if !endpoint.is_called() {
        return permissions.intends_to_register(&WRITE);
    }
    facts.consumers_of(endpoint).iter().any(|Consumer { object, .. }| {
        object.names().any(|name| permissions.may_write(Request::consumer(object.kind, name)))
    })
}
