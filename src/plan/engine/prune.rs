//! Removes what only removed objects needed: by reachability, never by name.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::task_index::TaskIndex;
use crate::change::Plan;
use crate::diagnostic::Notice;
use crate::evidence::mentions::{self, Target};
use crate::k8s::rbac::Account;
use crate::k8s::{Certificate, Id, Kind, Object, Signer, Workload};
use crate::plan::provider;
use crate::topology::{Purpose, Topology};

/// The task that frees an object, and the object that needed it until then.
type Freed<'a> = (usize, &'a Object<'a>);
type Pruned<'a> = BTreeMap<Id, Freed<'a>>;

/// The objects that `plan` leaves without a use. `changers` has the tasks that changed each object,
/// and `dependents` those that rest on it.
pub fn unreachable<'a>(
    topology: &Topology<'a>,
    plan: &Plan,
    changers: &TaskIndex,
    dependents: &TaskIndex,
) -> Pruned<'a> {
    if plan.difference().is_empty() {
        return Pruned::new();
    }
    let pruner = Pruner { topology, plan, changers };
    let mut pruned = pruner.rbac(&HashSet::new());
    let mentioned = pruner.mentioned(&pruned);
    if !mentioned.is_empty() {
        pruned = pruner.rbac(&mentioned);
    }
    // An upgrade that is wired anew in a namespace shows that the input has the whole install.
    let moved = topology.servers.iter().filter(|server| !server.is_on_cert_manager());
    let by_namespace = |service: &'a Object<'a>| {
        Some((service.namespace, (dependents.of(service.id).next()?, service)))
    };
    let upgraded: HashMap<_, _> =
        moved.filter_map(|server| by_namespace(server.endpoint.service?)).collect();
    for leaf in unused_leaves(topology, plan) {
        // A generated part has only what its install needs, in whatever namespace.
        let anywhere = upgraded.values().min_by_key(|(task, service)| (*task, service.id));
        let anywhere = anywhere.filter(|_| leaf.object.is_read_back);
        let freed =
            upgraded.get(leaf.object.namespace).or(anywhere).filter(|_| is_free(leaf.object));
        pruned.extend(freed.map(|&freed| (leaf.object.id, freed)));
    }
    pruner.issuers(&mut pruned);
    pruned
}

/// Warns of Certificates from an earlier run that nothing uses, and that `plan` leaves.
pub fn unused_output(topology: &Topology, plan: &Plan) -> Vec<Notice> {
    let warn = |leaf: Certificate| {
        let message = format!("{leaf} is from an earlier run, and nothing in this input uses it");
        Notice::warning(Some(leaf.object.id), message)
            .with("help", "if its server is gone, delete it with its CA and Issuers")
    };
    let inhabited: HashSet<_> =
        topology.facts.workloads.all().map(|workload| workload.object.namespace).collect();
    let unused = unused_leaves(topology, plan).into_iter();
    unused.filter(|leaf| inhabited.contains(leaf.object.namespace)).map(warn).collect()
}

/// certwire's own leaves that belong to no server and no entry of `certificates`, and that nothing
/// names.
fn unused_leaves<'a>(topology: &Topology<'a>, plan: &Plan) -> Vec<Certificate<'a>> {
    let facts = &topology.facts;
    let sources = facts.consumers.iter().filter_map(|consumer| facts.injection(consumer).source());
    let served = topology.servers.iter().filter_map(|server| {
        server.earlier.filter(|leaf| !(leaf.object.is_read_back && server.endpoint.given().skip))
    });
    let further =
        topology.servers.iter().filter(|server| server.earlier.is_some()).flat_map(|server| {
            let secrets = server.further_secrets().iter();
            secrets
                .flat_map(|secret| facts.issuance.writers(server.endpoint.namespace, &secret.name))
        });
    let used: HashSet<_> =
        served.chain(sources).chain(further).map(|leaf| leaf.object.id).collect();
    let mut unused: Vec<_> = topology.facts.issuance.certificates().collect();
    unused.retain(|leaf| {
        leaf.is_own()
            && !(leaf.is_ca() || used.contains(&leaf.object.id) || plan.removes(leaf.object))
            && !plan.is_claimed(Kind::Certificate, leaf.object.namespace, leaf.object.name)
            && topology.config.certificates.iter().all(|entry| entry.name != leaf.secret_name())
    });
    let secret = |leaf: &Certificate<'a>| Target {
        kind: Kind::Secret,
        namespace: leaf.object.namespace,
        name: leaf.secret_name(),
    };
    let others: Vec<_> =
        topology.install.objects().iter().filter(|object| !object.is_own()).collect();
    let found = mentions::find(&unused.iter().map(secret).collect::<Vec<_>>(), &others);
    let named: HashSet<_> = found.iter().map(|mention| unused[mention.target].object.id).collect();
    unused.retain(|leaf| !named.contains(&leaf.object.id));
    unused
}

fn is_free(object: &Object) -> bool {
    object.caveat.is_none() && object.pinned.is_none() && object.controller().is_none()
}

struct Pruner<'p, 'a> {
    topology: &'p Topology<'a>,
    plan: &'p Plan,
    changers: &'p TaskIndex,
}

impl<'a> Pruner<'_, 'a> {
    /// The task that removes `object`.
    fn remover(&self, object: &Object) -> Option<usize> {
        self.changers.of(object.id).next().filter(|_| self.plan.removes(object))
    }

    /// The accounts that no remaining pod uses, their bindings, and the roles that only those bound.
    fn rbac(&self, kept: &HashSet<Id>) -> Pruned<'a> {
        let (install, rbac) = (self.topology.install, &self.topology.facts.rbac);
        let (freed, running) = self.freed_accounts(kept);
        let is_prunable = |object: &Object| {
            is_free(object) && !kept.contains(&object.id) && !self.plan.removes(object)
        };
        let (mut pruned, mut roles) = (Pruned::new(), Vec::new());
        for (&account, &(task, workload)) in &freed {
            let bindings = rbac.bindings(account);
            for &binding in bindings {
                let is_freed =
                    |subject: Option<_>| subject.is_some_and(|it| freed.contains_key(&it));
                if is_prunable(binding) && rbac.subjects(binding).all(is_freed) {
                    pruned.insert(binding.id, (task, workload));
                    roles.extend(rbac.role(binding).map(|role| (role, (task, binding))));
                }
            }
            // A binding that is shared with a running workload stays, and then names no account.
            let is_gone = |binding: &&Object| {
                pruned.contains_key(&binding.id)
                    || self.plan.removes(binding)
                    || rbac.subjects(binding).flatten().any(|other| running.contains(&other))
            };
            let is_unused = !running.contains(&account) && bindings.iter().all(is_gone);
            let object = install.get(Kind::ServiceAccount, account.0, account.1);
            let object = object.filter(|object| is_unused && is_prunable(object));
            pruned.extend(object.map(|object| (object.id, (task, workload))));
        }
        let bindings = install.all(Kind::RoleBinding).chain(install.all(Kind::ClusterRoleBinding));
        let staying = bindings
            .filter(|binding| !pruned.contains_key(&binding.id) && !self.plan.removes(binding));
        let bound: HashSet<_> =
            staying.filter_map(|binding| Some(rbac.role(binding)?.id)).collect();
        for (role, freed) in roles {
            if is_prunable(role) && !bound.contains(&role.id) && !rbac.may_be_aggregated(role) {
                pruned.insert(role.id, freed);
            }
        }
        pruned
    }

    /// The accounts whose rights only removed workloads used, and the accounts that pods still run
    /// as.
    fn freed_accounts(
        &self,
        kept: &HashSet<Id>,
    ) -> (BTreeMap<Account<'a>, Freed<'a>>, HashSet<Account<'a>>) {
        let topology = self.topology;
        let without_api = topology.servers.iter().filter(|server| {
            server.endpoint.recipe.is_some_and(|recipe| recipe.uses_api == Some(false))
        });
        let without_api: HashSet<_> = (without_api.filter_map(|server| server.endpoint.workload()))
            .filter(|workload| workload.all_containers().count() == 1)
            .map(Workload::id)
            .collect();
        let (mut freed, mut running, mut calling) =
            (BTreeMap::new(), HashSet::new(), HashSet::new());
        for workload in topology.facts.workloads.all() {
            let account = topology.facts.rbac.account(workload);
            if let Some(task) = self.remover(workload.object) {
                freed.entry(account).or_insert((task, workload.object));
                continue;
            }
            running.insert(account);
            calling.extend((!without_api.contains(&workload.id())).then_some(account));
        }
        let bootstraps = topology.servers.iter().flat_map(|server| &server.bootstraps);
        let by_recipe = bootstraps.filter(|bootstrap| bootstrap.purpose == Purpose::Recipe);
        let by_recipe: HashSet<_> = by_recipe.map(|bootstrap| bootstrap.workload.id()).collect();
        freed.retain(|account @ &(namespace, name), (_, user)| {
            let object = topology.install.get(Kind::ServiceAccount, namespace, name);
            // A vendor may define its bootstrap's account with the cluster-scoped objects.
            (topology.facts.rbac.is_defined(*account)
                || (by_recipe.contains(&user.id) && name != "default"))
                && !calling.contains(account)
                && object.is_none_or(|object| !kept.contains(&object.id))
        });
        (freed, running)
    }

    /// The objects in `pruned`, and the accounts of removed workloads, that must stay because
    /// something other than a binding names them.
    fn mentioned(&self, pruned: &Pruned) -> HashSet<Id> {
        let (topology, install) = (self.topology, self.topology.install);
        let is_gone =
            |object: &Object| pruned.contains_key(&object.id) || self.plan.removes(object);
        let gone = topology.facts.workloads.all().filter(|workload| is_gone(workload.object));
        let accounts = gone.filter_map(|workload| {
            let (namespace, name) = topology.facts.rbac.account(workload);
            install.get(Kind::ServiceAccount, namespace, name)
        });
        let objects = pruned.keys().map(|&id| &install[id]).chain(accounts);
        let candidates: BTreeMap<_, _> = objects.map(|object| (object.id, object)).collect();
        let (ids, targets): (Vec<_>, Vec<_>) = candidates
            .values()
            .flat_map(|object| Target::all(object).map(|target| (object.id, target)))
            .unzip();
        let found = mentions::find(&targets, &mentions::remaining(&topology.facts, &is_gone));
        let is_accounted_for = |path: &[&str], referrer: &Object| {
            referrer.kind.is_rbac()
                || (Kind::WORKLOADS.contains(&referrer.kind)
                    && path.last().is_some_and(|field| field.starts_with("serviceAccount")))
        };
        let others = found
            .iter()
            .filter(|mention| !is_accounted_for(&mention.path, &install[mention.referrer]));
        others.map(|mention| ids[mention.target]).collect()
    }

    /// Issuers that no longer sign anything, and the CAs behind them.
    fn issuers(&self, pruned: &mut Pruned<'a>) {
        let (topology, issuance) = (self.topology, &self.topology.facts.issuance);
        let (mut users, mut released) = (HashMap::<Id, usize>::new(), Vec::new());
        for certificate in issuance.certificates() {
            let Some(issuer) = issuance.issuer(certificate) else { continue };
            let now =
                self.plan.difference().current(certificate.object)["spec"]["issuerRef"]["name"]
                    .text();
            let has_moved = now != issuer.name && issuance.missed_issuer(certificate).is_none();
            let mover = self.changers.of(certificate.object.id).next().filter(|_| has_moved);
            let pruner = pruned.get(&certificate.object.id).map(|&(task, _)| task);
            match self.remover(certificate.object).or(mover).or(pruner) {
                Some(task) => released.push((certificate, task)),
                None => *users.entry(issuer.id).or_default() += 1,
            }
        }
        // Without cert-manager, no Issuer can be applied. With it, only certwire's own are its to
        // remove.
        let is_prunable = |object: &Object| {
            is_free(object)
                && (!provider::of(topology.config).runs_in_cluster() || object.is_own())
                && !self.plan.is_claimed(object.kind, object.namespace, object.name)
        };
        while let Some((certificate, task)) = released.pop() {
            let is_idle = |issuer: &&Object| {
                is_prunable(issuer) && users.get(&issuer.id).is_none_or(|count| *count == 0)
            };
            let Some(issuer) = issuance.issuer(certificate).filter(is_idle) else { continue };
            if pruned.insert(issuer.id, (task, certificate.object)).is_none()
                && let Signer::Ca(ca) = issuance.signer(certificate)
                && is_prunable(ca.object)
                && topology.facts.secrets.volumes(ca.object.namespace, ca.secret_name()).is_empty()
            {
                pruned.insert(ca.object.id, (task, issuer));
                if let Some(count) =
                    issuance.issuer(ca).and_then(|issuer| users.get_mut(&issuer.id))
                {
                    *count = count.saturating_sub(1);
                }
                released.push((ca, task));
            }
        }
    }
}
