//! Removes what only removed objects needed: by reachability, never by name.

use std::collections::{HashMap, HashSet};

use super::Outcome;
use crate::config::Provider;
use crate::k8s::rbac::Account;
use crate::k8s::{Id, Kind, Object, Workload};
use crate::topology::{Signer, Topology, is_own};
use crate::yaml::Node;

pub fn unreachable(topology: &Topology, outcome: &mut Outcome) {
    if !outcome.plan.is_empty() {
        rbac(topology, outcome);
        issuers(topology, outcome);
    }
    let mut lists: HashMap<_, Vec<_>> = HashMap::new();
    for &(id, notice) in &outcome.removed {
        lists.entry(notice).or_default().push(&topology.install[id]);
    }
    for (notice, mut objects) in lists {
        objects.sort_by_key(|object| (is_rbac(object.kind), object.kind, object.name));
        let (rbac, others): (Vec<_>, Vec<_>) =
            objects.into_iter().partition(|object| is_rbac(object.kind));
        for list in [others, rbac].into_iter().filter(|list| !list.is_empty()) {
            let names: Vec<_> =
                list.iter().map(|it| format!("{} {}", it.kind_name(), it.name)).collect();
            outcome.notices[notice].details.push(("removed", names.join(", ")));
        }
    }
}

fn is_rbac(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::ServiceAccount
            | Kind::Role
            | Kind::RoleBinding
            | Kind::ClusterRole
            | Kind::ClusterRoleBinding
    )
}

impl Outcome {
    /// Removes `object` unless it is in doubt, and lists it under `notice`.
    fn prune(&mut self, object: &Object, notice: usize) -> bool {
        let removed = object.caveat.is_none()
            && object.pinned.is_none()
            && self.plan.removals.insert(object.id);
        self.removed.extend(removed.then_some((object.id, notice)));
        removed
    }
}

/// An account that no remaining pod uses, then its bindings, then the roles that only they bound.
fn rbac<'a>(topology: &Topology<'a>, outcome: &mut Outcome) {
    let (install, rbac) = (topology.install, &topology.rbac);
    let notices: HashMap<_, _> = outcome.removed.iter().copied().collect();
    let silent = topology
        .servers
        .iter()
        .filter(|it| it.recipe.is_some_and(|recipe| recipe.uses_api == Some(false)));
    let silent: HashSet<_> = silent
        .filter_map(|it| Some(it.backend()?.workload))
        .filter(|it| it.all_containers().count() == 1)
        .map(Workload::id)
        .collect();
    let (mut used, mut calling, mut freed) = (HashSet::new(), HashSet::new(), Vec::new());
    for workload in topology.workloads.all() {
        let account = rbac.account(workload);
        match notices.get(&workload.id()) {
            Some(&notice) => freed.push((account, notice)),
            None => {
                used.insert(account);
                calling.extend((!silent.contains(&workload.id())).then_some(account));
            }
        }
    }
    if freed.is_empty() {
        return;
    }
    let mut elsewhere = HashSet::new();
    install.all(Kind::Other).for_each(|object| account_names(object.spec(), &mut elsewhere));
    // Pods outside the input may use `default`.
    freed.retain(|(account, _)| {
        !calling.contains(account) && account.1 != "default" && !elsewhere.contains(account.1)
    });
    let idle: HashSet<Account> = freed.iter().map(|(account, _)| *account).collect();

    let mut roles = Vec::new();
    for &(account, notice) in &freed {
        for binding in rbac.bindings(account) {
            let mut subjects = binding.node["subjects"].items().iter();
            if subjects.all(|it| rbac.subject(binding, it).is_some_and(|it| idle.contains(&it)))
                && outcome.prune(binding, notice)
            {
                roles.extend(rbac.role(binding).map(|role| (role, notice)));
            }
        }
        // A binding that stays may need the account, from which kustomize takes its subject's
        // namespace.
        let mut kept =
            rbac.bindings(account).iter().filter(|it| !outcome.plan.removals.contains(&it.id));
        let leans = |binding: &&Object<'a>| {
            binding.node["subjects"].items().iter().any(|it| {
                it["namespace"].text() != account.0 && rbac.subject(binding, it) == Some(account)
            })
        };
        let needed = used.contains(&account) || kept.any(leans);
        if let Some(object) =
            install.get(Kind::ServiceAccount, account.0, account.1).filter(|_| !needed)
        {
            outcome.prune(object, notice);
        }
    }
    let bindings = install.all(Kind::RoleBinding).chain(install.all(Kind::ClusterRoleBinding));
    let bound: HashSet<Id> = bindings
        .filter(|it| !outcome.plan.removals.contains(&it.id))
        .filter_map(|it| Some(rbac.role(it)?.id))
        .collect();
    for (role, notice) in roles {
        if !bound.contains(&role.id)
            && role.labels().entries().all(|(key, _)| !key.contains("aggregate"))
        {
            outcome.prune(role, notice);
        }
    }
}

/// The accounts that custom resources name for the pods of their operators.
fn account_names<'a>(node: &'a Node, names: &mut HashSet<&'a str>) {
    names.extend(
        ["serviceAccountName", "serviceAccount"].iter().filter_map(|field| node[*field].as_str()),
    );
    node.children().for_each(|child| account_names(child, names));
}

/// Issuers that no longer sign anything, and the CAs behind them.
fn issuers<'a>(topology: &Topology<'a>, outcome: &mut Outcome) {
    let (install, issuance) = (topology.install, &topology.issuance);
    let notices: HashMap<_, _> = outcome
        .notices
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(index, it)| Some((it.subject?, index)))
        .collect();
    let removed: HashMap<_, _> = outcome.removed.iter().copied().collect();
    let services: HashMap<_, _> = topology
        .groups
        .iter()
        .flat_map(|group| {
            let subject = topology.servers[group.servers[0]].service;
            group
                .servers
                .iter()
                .filter_map(move |&index| Some((topology.servers[index].leaf()?.id, subject?.id)))
        })
        .collect();
    let (mut users, mut released) = (HashMap::<Id, usize>::new(), Vec::new());
    for certificate in install.all(Kind::Certificate) {
        let Some(issuer) = issuance.issuer(certificate) else { continue };
        let now = outcome.plan.current(certificate)["spec"]["issuerRef"]["name"].text();
        let moved = outcome.plan.edits.contains_key(&certificate.id)
            && now != issuer.name
            && issuance.missed_issuer(certificate).is_none();
        let notice = removed
            .get(&certificate.id)
            .or(services.get(&certificate.id).and_then(|id| notices.get(id)).filter(|_| moved));
        match notice {
            Some(&notice) => released.push((certificate, notice)),
            None => *users.entry(issuer.id).or_default() += 1,
        }
    }
    // Without cert-manager, no Issuer can be applied. With it, only certwire's own are its to
    // remove.
    let removable =
        |object: &Object| topology.config.provider == Provider::Offline || is_own(object);
    while let Some((certificate, notice)) = released.pop() {
        let Some(issuer) = issuance.issuer(certificate).filter(|it| removable(it)) else {
            continue;
        };
        if users.get(&issuer.id).is_none_or(|count| *count == 0)
            && outcome.prune(issuer, notice)
            && let Signer::Ca(ca) = issuance.signer(certificate)
            && topology.secrets.volumes(ca.namespace, ca.spec()["secretName"].text()).is_empty()
            && outcome.prune(ca, notice)
        {
            if let Some(count) = issuance.issuer(ca).and_then(|issuer| users.get_mut(&issuer.id)) {
                *count = count.saturating_sub(1);
            }
            released.push((ca, notice));
        }
    }
}
