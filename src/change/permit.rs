//! The grounds on which an object may be removed. A name alone is never one.

use std::collections::HashMap;

use crate::diagnostic::{Conclusion, Evidence};
use crate::evidence::effects::{Effect, Step};
use crate::k8s::{Kind, Object};
use crate::topology::{Bootstrap, Purpose, Reach, Role, Server, Topology};

/// Proof that an object may be removed. Each constructor checks one ground.
pub struct Permit<'a> {
    object: &'a Object<'a>,
    because: Conclusion,
}

/// Why a Job or deployer of `server` must stay.
pub struct Refusal<'s, 'a> {
    pub server: &'s Server<'a>,
    pub bootstrap: &'s Bootstrap<'a>,
    pub reason: String,
    pub evidence: Vec<Evidence>,
}

impl<'a> Permit<'a> {
    pub fn object(&self) -> &'a Object<'a> {
        self.object
    }

    pub fn because(&self) -> &Conclusion {
        &self.because
    }

    /// For a Secret or Certificate whose pair is issued anew, or an object that certwire emitted.
    pub fn superseded(object: &'a Object<'a>, because: &Conclusion) -> Option<Self> {
        (object.is_own() || matches!(object.kind, Kind::Secret | Kind::Certificate))
            .then(|| Self { object, because: because.clone() })
    }

    /// For RBAC or a cert-manager object that only `user`, which goes, had a use for.
    pub fn unused(object: &'a Object<'a>, user: &Object) -> Option<Self> {
        let evidence = Evidence::of(user, format!("{user} was its user"));
        let because = Conclusion::new(format!("nothing that remains needs {object}"), [evidence]);
        let is_issuance =
            matches!(object.kind, Kind::Certificate | Kind::Issuer | Kind::ClusterIssuer);
        (object.kind.is_rbac() || is_issuance).then_some(Self { object, because })
    }

    /// For the objects that the user's `remove` lists.
    pub fn listed(topology: &Topology<'a>, server: &Server<'a>) -> Vec<Self> {
        let (settings, namespace) = (server.endpoint.settings, server.endpoint.namespace);
        let objects = settings.map(|given| topology.facts.listed(&given.remove, namespace));
        let permit = |object| Self { object, because: Conclusion::configured("remove") };
        objects.into_iter().flatten().map(permit).collect()
    }

    /// For the Jobs and deployers of `group`, if none does any other work.
    pub fn bootstraps<'s>(
        topology: &Topology<'a>,
        group: &[&'s Server<'a>],
    ) -> Result<Vec<Self>, Vec<Refusal<'s, 'a>>> {
        let (mut permits, mut refused) = (Vec::new(), Vec::new());
        // Servers often share a bootstrap, so what depends on the whole group is worked out once.
        let (mut vouched, mut belonging) = (HashMap::new(), HashMap::new());
        for &server in group {
            for bootstrap in server.bootstraps.iter().filter(|it| it.role != Role::Stays) {
                let object = bootstrap.workload.object;
                let is_listed = || group.iter().any(|other| other.endpoint.may_remove(object));
                let is_vouched = *vouched.entry(object.id).or_insert_with(is_listed);
                let outside = bootstrap.reach.iter().find(|reach| {
                    let known = belonging.entry((reach.kind, &reach.namespace, &reach.name));
                    !*known.or_insert_with(|| belongs(topology, group, reach))
                });
                match (
                    objection(server, bootstrap, outside).filter(|_| !is_vouched),
                    bootstrap.role,
                ) {
                    (None, _) => permits.push(Permit {
                        object: bootstrap.workload.object,
                        because: bootstrap.conclusion.clone(),
                    }),
                    // cert-manager writes a deleted Secret again, so a clean-up that stays does no
                    // harm.
                    (Some(_), Role::CleansUp) => {}
                    (Some((reason, evidence)), _) => {
                        refused.push(Refusal { server, bootstrap, reason, evidence })
                    }
                }
            }
        }
        if refused.is_empty() { Ok(permits) } else { Err(refused) }
    }
}

/// Why `bootstrap` must stay, if it must. `outside` is an object beyond the group that it reaches.
fn objection(
    server: &Server,
    bootstrap: &Bootstrap,
    outside: Option<&Reach>,
) -> Option<(String, Vec<Evidence>)> {
    let (object, conclusion) = (bootstrap.workload.object, &bootstrap.conclusion);
    if bootstrap.purpose == Purpose::Recipe {
        return None;
    }
    let (does, changes) = match bootstrap.role {
        Role::MayWrite => ("may look after", "may also work on"),
        _ => ("looks after", "also works on"),
    };
    if bootstrap.purpose == Purpose::Unknown {
        let evidence = conclusion.supporting().iter().take(1).chain(conclusion.opposing());
        let reason = format!("{object} {does} its certificate, but may do other work too");
        return Some((reason, evidence.cloned().collect()));
    }
    if let Some(Reach { kind, name, evidence, .. }) = outside {
        let reason =
            format!("{object} {changes} {} {name}, which is not wired with it", kind.name());
        return Some((reason, vec![evidence.clone()]));
    }
    // Of two workloads that could each do the whole job, one is there for something else.
    let is_rival = |other: &&Bootstrap| other.workload.id() != object.id && other.may_write();
    if let Some(rival) =
        server.bootstraps.iter().find(is_rival).filter(|_| bootstrap.role == Role::MayWrite)
    {
        let reason = format!("it is not clear what {object} does beside {}", rival.workload.object);
        return Some((reason, conclusion.evidence().chain(rival.conclusion.evidence()).collect()));
    }
    let step = bootstrap.steps.iter().find(|step| sets_unknown_policy(step))?;
    let reason = format!("{object} sets a failure policy that the manifests do not show");
    Some((reason, vec![step.evidence.clone()]))
}

fn sets_unknown_policy(step: &Step) -> bool {
    let Effect::PublishesCa(publication) = &step.effect else { return false };
    publication.failure_policy.as_ref().is_some_and(|policy| policy.is_dynamic)
}

/// Whether the object is one that cert-manager takes over with `group`, or needs no CA.
fn belongs(
    topology: &Topology,
    group: &[&Server],
    Reach { kind, namespace, name, .. }: &Reach,
) -> bool {
    let is_called = |object: &Object| object.kind == *kind && object.names().any(|own| own == name);
    let mut servers = group
        .iter()
        .filter(|server| namespace.is_empty() || server.endpoint.namespace == namespace);
    match kind {
        Kind::Secret => servers.any(|server| server.pair.secret_names().contains(&&**name)),
        Kind::Service => servers.any(|server| server.endpoint.names().contains(&&**name)),
        Kind::Job => servers
            .flat_map(|server| &server.bootstraps)
            .any(|other| is_called(other.workload.object)),
        _ => {
            let converts_nothing =
                |crd: &Object| crd.spec()["conversion"]["strategy"].text() != "Webhook";
            let is_crd = *kind == Kind::CustomResourceDefinition;
            let crd = topology.install.resolve(*kind, "", name).filter(|_| is_crd);
            crd.is_some_and(converts_nothing)
                || servers
                    .flat_map(|server| topology.consumers_of(server))
                    .any(|found| is_called(found.object))
        }
    }
}
