//! Effective RBAC: what a ServiceAccount may do, by the roles and bindings in the input.

use std::collections::{HashMap, HashSet};

use super::selector::{self, Answer, Labels};
use super::{Id, Install, Kind, Object, Workload};
use crate::placeholder;
use crate::yaml::Node;

pub const WRITE: [&str; 3] = ["create", "update", "patch"];
/// The kinds that register a server with the API server, and do nothing else.
pub const REGISTRATIONS: [Kind; 3] =
    [Kind::MutatingWebhookConfiguration, Kind::ValidatingWebhookConfiguration, Kind::ApiService];
pub const AUTH_DELEGATOR: &str = "system:auth-delegator";
pub const AUTH_READER: &str = "extension-apiserver-authentication-reader";
pub const AUTH_CONFIG_MAP: &str = "extension-apiserver-authentication";

/// A ServiceAccount's namespace and name. It need not be in the input.
pub type Account<'a> = (&'a str, &'a str);

#[derive(Clone, Copy)]
pub struct Request<'r> {
    pub group: &'r str,
    pub resource: &'r str,
    /// Empty for cluster-scoped resources.
    pub namespace: &'r str,
    /// Empty for any name.
    pub name: &'r str,
}

impl<'r> Request<'r> {
    pub fn cluster(group: &'r str, resource: &'r str) -> Self {
        Self { group, resource, namespace: "", name: "" }
    }

    pub fn secret(namespace: &'r str, name: &'r str) -> Self {
        Self { group: "", resource: "secrets", namespace, name }
    }

    /// A webhook configuration, CRD or APIService.
    pub fn consumer(kind: Kind, name: &'r str) -> Self {
        let (group, resource) = kind.consumer_resource().unwrap_or_default();
        Self { group, resource, namespace: "", name }
    }
}

pub struct Rbac<'a> {
    install: &'a Install<'a>,
    bindings: HashMap<Account<'a>, Vec<&'a Object<'a>>>,
    /// Bindings to groups such as `system:serviceaccounts`, by group.
    group_bindings: HashMap<&'a str, Vec<&'a Object<'a>>>,
    /// The ClusterRoles that an aggregating one takes its rules from.
    aggregated: HashMap<Id, Vec<&'a Object<'a>>>,
    /// By each name that they have had; `None` where several have had it.
    accounts: HashMap<&'a str, Option<Account<'a>>>,
}

impl<'a> Rbac<'a> {
    pub fn new(install: &'a Install<'a>) -> Self {
        let mut rbac = Self {
            install,
            bindings: HashMap::new(),
            group_bindings: HashMap::new(),
            aggregated: HashMap::new(),
            accounts: HashMap::new(),
        };
        for object in install.all(Kind::ServiceAccount) {
            let account = Some((object.namespace, object.name));
            for name in object.names() {
                let known = rbac.accounts.entry(name).or_insert(account);
                *known = known.filter(|_| *known == account);
            }
        }
        for binding in install.all(Kind::RoleBinding).chain(install.all(Kind::ClusterRoleBinding)) {
            for subject in binding.node["subjects"].items() {
                if let Some(account) = rbac.subject(binding, subject) {
                    rbac.bindings.entry(account).or_default().push(binding);
                } else if subject["kind"].text() == "Group" {
                    rbac.group_bindings.entry(subject["name"].text()).or_default().push(binding);
                }
            }
        }
        let mut labelled: HashMap<_, Vec<_>> = HashMap::new();
        for role in install.all(Kind::ClusterRole) {
            for (key, value) in role.labels().entries() {
                labelled.entry((key, value.text())).or_default().push(role);
            }
        }
        for role in install.all(Kind::ClusterRole) {
            for wanted in role.node["aggregationRule"]["clusterRoleSelectors"].items() {
                let carriers = wanted["matchLabels"]
                    .entries()
                    .map(|(key, value)| labelled.get(&(key, value.text())));
                let mut parts = match carriers.min_by_key(|carriers| carriers.map_or(0, Vec::len)) {
                    Some(rarest) => rarest.cloned().unwrap_or_default(),
                    None => install.all(Kind::ClusterRole).collect(),
                };
                parts.retain(|part| {
                    selector::selects(wanted, &Labels::of(part.labels())) == Answer::Yes
                });
                rbac.aggregated.entry(role.id).or_default().extend(parts);
            }
        }
        rbac
    }

    fn current(&self, namespace: &'a str, name: &'a str) -> Account<'a> {
        let object = self.install.resolve(Kind::ServiceAccount, namespace, name);
        object.map_or((namespace, name), |object| (object.namespace, object.name))
    }

    /// The account that a subject of `binding` names.
    pub fn subject(&self, binding: &Object<'a>, subject: &'a Node) -> Option<Account<'a>> {
        let (written, name) = (subject["namespace"].text(), subject["name"].text());
        let namespace = if written.is_empty() { binding.namespace } else { written };
        // kustomize fills in a subject's namespace only after the function has run.
        let open = namespace.is_empty() || placeholder::is_unresolved(namespace);
        let only = self.accounts.get(name).copied().flatten().filter(|_| open);
        (subject["kind"].text() == "ServiceAccount")
            .then(|| only.unwrap_or_else(|| self.current(namespace, name)))
    }

    pub fn account(&self, workload: Workload<'a>) -> Account<'a> {
        self.current(workload.object.namespace, workload.service_account())
    }

    /// The bindings that name `account` itself.
    pub fn bindings(&self, account: Account<'a>) -> &[&'a Object<'a>] {
        self.bindings.get(&account).map_or(&[], Vec::as_slice)
    }

    pub fn role(&self, binding: &Object<'a>) -> Option<&'a Object<'a>> {
        let reference = &binding.node["roleRef"];
        let kind = if reference["kind"].text() == "Role" { Kind::Role } else { Kind::ClusterRole };
        self.install.resolve(kind, binding.namespace, reference["name"].text())
    }

    /// What `workload`'s account is granted.
    pub fn permissions(&self, workload: Workload<'a>) -> Permissions<'a> {
        let account = self.account(workload);
        let groups = [
            "system:authenticated",
            "system:serviceaccounts",
            &format!("system:serviceaccounts:{}", account.0),
        ];
        let shared =
            groups.into_iter().filter_map(|group| self.group_bindings.get(group)).flatten();
        let mut permissions = Permissions::default();
        for &binding in self.bindings(account).iter().chain(shared) {
            let Some(role) = self.role(binding) else {
                permissions.absent_roles.push(binding);
                continue;
            };
            let (mut pending, mut seen) = (vec![role], HashSet::new());
            while let Some(role) = pending.pop() {
                if seen.insert(role.id) {
                    let rules = role.node["rules"].items().iter();
                    permissions.grants.extend(rules.map(|rule| Grant { binding, role, rule }));
                    pending.extend(self.aggregated.get(&role.id).into_iter().flatten());
                }
            }
        }
        permissions
    }
}

/// One rule of a role, as a binding grants it.
pub struct Grant<'a> {
    pub binding: &'a Object<'a>,
    pub role: &'a Object<'a>,
    pub rule: &'a Node,
}

impl Grant<'_> {
    pub fn allows(&self, verb: &str, request: Request) -> bool {
        let covers =
            |field: &str, wanted| self.rule[field].lists(wanted) || self.rule[field].lists("*");
        let names = &self.rule["resourceNames"];
        reaches(self.binding, request)
            && covers("verbs", verb)
            && covers("apiGroups", request.group)
            && covers("resources", request.resource)
            && (names.items().is_empty() || request.name.is_empty() || names.lists(request.name))
    }
}

fn reaches(binding: &Object, request: Request) -> bool {
    binding.kind == Kind::ClusterRoleBinding
        || (binding.namespace == request.namespace
            && (request.group.is_empty() || !request.namespace.is_empty()))
}

#[derive(Default)]
pub struct Permissions<'a> {
    pub grants: Vec<Grant<'a>>,
    /// Bindings to roles that are not in the input, such as the built-in ones.
    pub absent_roles: Vec<&'a Object<'a>>,
}

impl Permissions<'_> {
    pub fn allows(&self, verb: &str, request: Request) -> bool {
        self.grants.iter().any(|grant| grant.allows(verb, request))
            || self
                .absent_roles
                .iter()
                .any(|binding| built_in(binding, verb, request) == Some(true))
    }

    pub fn allows_any(&self, verbs: &[&str], request: Request) -> bool {
        verbs.iter().any(|verb| self.allows(verb, request))
    }

    pub fn may_write(&self, request: Request) -> bool {
        self.allows_any(&WRITE, request)
    }

    /// Whether a rule names the resource. That shows intent, where a wildcard does not.
    pub fn intends(&self, verbs: &[&str], request: Request) -> bool {
        let mut naming =
            self.grants.iter().filter(|grant| grant.rule["resources"].lists(request.resource));
        naming.any(|grant| verbs.iter().any(|verb| grant.allows(verb, request)))
    }

    /// Whether it `intends` one of `verbs` on webhook configurations or APIServices.
    pub fn intends_to_register(&self, verbs: &[&str]) -> bool {
        REGISTRATIONS.iter().any(|&kind| self.intends(verbs, Request::consumer(kind, "")))
    }

    /// Whether a role that is neither in the input nor built in may grant more.
    pub fn is_partial(&self) -> bool {
        self.absent_roles
            .iter()
            .any(|binding| built_in(binding, "", Request::cluster("", "")).is_none())
    }

    pub fn may_approve_csrs(&self) -> bool {
        let approval =
            Request::cluster("certificates.k8s.io", "certificatesigningrequests/approval");
        self.intends(&["update", "patch"], approval)
    }

    /// Whether an aggregated server can have the API server authenticate and authorize for it.
    pub fn may_delegate(&self) -> bool {
        self.allows("create", Request::cluster("authentication.k8s.io", "tokenreviews"))
            && self
                .allows("create", Request::cluster("authorization.k8s.io", "subjectaccessreviews"))
    }

    /// Whether an aggregated server can read the CA of the API server's proxy.
    pub fn may_read_auth_config(&self) -> bool {
        self.allows(
            "get",
            Request {
                group: "",
                resource: "configmaps",
                namespace: "kube-system",
                name: AUTH_CONFIG_MAP,
            },
        )
    }
}

/// What a role that every cluster has says to a request; `None` if it is no such role.
fn built_in(binding: &Object, verb: &str, request: Request) -> Option<bool> {
    let reads = matches!(verb, "get" | "list" | "watch");
    let allowed = match binding.node["roleRef"]["name"].text() {
        "cluster-admin" => true,
        "admin" | "edit" => matches!(request.resource, "secrets" | "configmaps"),
        "view" => reads && request.resource == "configmaps",
        AUTH_DELEGATOR => {
            verb == "create" && matches!(request.resource, "tokenreviews" | "subjectaccessreviews")
        }
        AUTH_READER => {
            reads && request.name == AUTH_CONFIG_MAP && binding.kind == Kind::RoleBinding
        }
        _ => return None,
    };
    Some(allowed && reaches(binding, request))
}
