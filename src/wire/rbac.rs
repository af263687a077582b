//! Adds the RBAC that a server lacks, limited to the objects it needs.

use super::wiring::Wiring;
use crate::config::SecretAccess;
use crate::k8s::Kind;
use crate::k8s::rbac::{AUTH_CONFIG_MAP, AUTH_DELEGATOR, Account, Request};
use crate::obstacle::Obstacle;
use crate::topology::Server;
use crate::yaml::{Node, node};

const GROUP: &str = "rbac.authorization.k8s.io";
const API_VERSION: &str = "rbac.authorization.k8s.io/v1";
const READ: [&str; 3] = ["get", "list", "watch"];

pub fn grant<'a>(
    wiring: &mut Wiring<'_, 'a>,
    server: &Server<'a>,
    secret: &str,
) -> Result<(), Obstacle> {
    let Some(container) = server.backend() else { return Ok(()) };
    let rbac = &wiring.topology.rbac;
    let (account, permissions) =
        (rbac.account(container.workload), rbac.permissions(container.workload));
    let request = Request::secret(server.namespace, secret);
    let asked = server.settings.is_some_and(|it| it.secret_access == Some(SecretAccess::Api));
    let unknown = permissions.is_partial() && !asked;
    if server.pair.through_api
        && !unknown
        && !READ.iter().all(|verb| permissions.allows(verb, request))
    {
        add_role(
            wiring,
            account,
            server.namespace,
            &format!("{}-tls-reader", server.name),
            vec![rule(request, &READ)],
        )?;
    }
    if !server.aggregated || permissions.is_partial() {
        return Ok(());
    }
    if !permissions.may_delegate() {
        bind(wiring, account, "", &cluster_name(server, "auth-delegator"), AUTH_DELEGATOR)?;
    }
    if !permissions.may_read_auth_config() {
        // A RoleBinding in kube-system would be carried off by the next `namespace:` overlay.
        let request = Request { name: AUTH_CONFIG_MAP, ..Request::cluster("", "configmaps") };
        add_role(
            wiring,
            account,
            "",
            &cluster_name(server, "auth-reader"),
            vec![rule(request, &READ)],
        )?;
    }
    Ok(())
}

/// A name for a cluster-scoped object that no other install shares.
pub fn cluster_name(server: &Server, purpose: &str) -> String {
    format!("certwire:{}:{}:{purpose}", server.namespace, server.name)
}

pub fn rule(request: Request, verbs: &[&str]) -> Node {
    node!({
        "apiGroups": [request.group],
        "resources": [request.resource],
        "resourceNames": [request.name],
        "verbs": verbs,
    })
}

/// Adds a role and binds it. With no `namespace`, both are cluster-wide.
pub fn add_role(
    wiring: &mut Wiring,
    account: Account,
    namespace: &str,
    name: &str,
    rules: Vec<Node>,
) -> Result<(), Obstacle> {
    let (kind, kind_name) = if namespace.is_empty() {
        (Kind::ClusterRole, "ClusterRole")
    } else {
        (Kind::Role, "Role")
    };
    let list = |rule: &Node, field: &str| rule[field].strings().collect::<Vec<_>>().join(", ");
    let grants = rules.iter().map(|it| {
        format!("{} on {} {}", list(it, "verbs"), list(it, "resources"), list(it, "resourceNames"))
    });
    let summary = format!("{kind_name} {name}: {}", grants.collect::<Vec<_>>().join("; "));
    let rules: Node = rules.into_iter().collect();
    match wiring.emitted_earlier(kind, namespace, name) {
        Some(own) => wiring.mend(own, "its rules", |draft| draft.set("rules", rules)),
        None if wiring.change.added(kind, namespace, name).is_some() => {}
        None => {
            wiring.say("added", summary);
            wiring.add(
                (API_VERSION, kind_name),
                namespace,
                name,
                node!({"rules": rules.to_json()}),
            )?;
        }
    }
    bind(wiring, account, namespace, name, name)
}

fn bind(
    wiring: &mut Wiring,
    account: Account,
    namespace: &str,
    name: &str,
    role: &str,
) -> Result<(), Obstacle> {
    let (kind, role_kind) = if namespace.is_empty() {
        (Kind::ClusterRoleBinding, "ClusterRole")
    } else {
        (Kind::RoleBinding, "Role")
    };
    let subject = node!({"kind": "ServiceAccount", "name": account.1, "namespace": account.0});
    let include = |binding: &mut Node| {
        if !binding["subjects"].items().contains(&subject) {
            binding.entry("subjects").push(subject.clone());
        }
    };
    if let Some(own) = wiring.emitted_earlier(kind, namespace, name) {
        wiring.mend(own, "its subjects", include);
        return Ok(());
    }
    if let Some(added) = wiring.change.added(kind, namespace, name) {
        include(added);
        return Ok(());
    }
    let body = node!({
        "roleRef": {"apiGroup": GROUP, "kind": role_kind, "name": role},
        "subjects": [subject.to_json()],
    });
    wiring.say(
        "added",
        format!("{role_kind}Binding {name}, of ServiceAccount {} to {role}", account.1),
    );
    wiring.add((API_VERSION, &format!("{role_kind}Binding")), namespace, name, body)
}
