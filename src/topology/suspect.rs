//! What a workload's command and rights show about its part in making certificates.

use std::collections::{BTreeSet, HashSet};

use super::{Part, Server, Topology, script};
use crate::k8s::Workload;
use crate::k8s::rbac::{Permissions, REGISTRATIONS, Request, WRITE};
use crate::yaml::Node;

/// What a workload that only looks after a certificate may need to write.
const CERTIFICATE_RESOURCES: [&str; 11] = [
    "secrets",
    "certificatesigningrequests",
    "signers",
    "mutatingwebhookconfigurations",
    "validatingwebhookconfigurations",
    "apiservices",
    "customresourcedefinitions",
    "events",
    "leases",
    "podsecuritypolicies",
    "securitycontextconstraints",
];

/// A workload that serves nothing and can write Secrets or consumers.
pub struct Suspect<'a> {
    pub workload: Workload<'a>,
    /// The namespace that it works on.
    pub namespace: String,
    pub permissions: Permissions<'a>,
    pub names: HashSet<String>,
    pub keys: Vec<(Part, String)>,
    pub says_certificates: bool,
    pub is_certgen: bool,
    /// Its account may write nothing but what a certificate needs.
    pub confined: bool,
    /// The absent Secrets that it names.
    pub secrets: BTreeSet<&'a str>,
}

impl<'a> Suspect<'a> {
    pub fn new(topology: &Topology<'a>, workload: Workload<'a>, known: bool) -> Option<Self> {
        let certgen =
            workload.all_containers().find(|&container| script::certgen(container).is_some());
        // kustomize's `namespace:` does not reach into arguments, so one that it left behind is
        // stale.
        let stated =
            certgen.and_then(|it| it.flag_value("namespace")).filter(|it| !it.contains('$'));
        let stated = stated
            .filter(|it| workload.object.previous_identities().all(|(earlier, _)| earlier != it));
        let namespace = stated.unwrap_or_else(|| workload.object.namespace.into());
        let permissions = topology.rbac.permissions(workload);
        let capable = permissions
            .allows_any(&["create", "update", "patch", "delete"], Request::secret(&namespace, ""))
            || REGISTRATIONS.iter().any(|&kind| permissions.may_write(Request::consumer(kind, "")));
        if !(capable || known || certgen.is_some()) {
            return None;
        }
        let texts: Vec<_> =
            workload.all_containers().map(|it| (it, script::text(topology.install, it))).collect();
        Some(Self {
            workload,
            namespace,
            names: texts
                .iter()
                .flat_map(|(_, text)| script::names(text))
                .map(String::from)
                .collect(),
            keys: texts
                .iter()
                .flat_map(|(container, text)| script::written_keys(*container, text))
                .collect(),
            says_certificates: texts
                .iter()
                .all(|(container, text)| script::says_certificates(*container, text)),
            is_certgen: workload
                .all_containers()
                .all(|container| script::certgen(container).is_some())
                && certgen.is_some(),
            confined: is_confined(&permissions),
            permissions,
            secrets: BTreeSet::new(),
        })
    }

    /// Whether it may make `secret` under a name that is built into its image.
    pub fn may_silently_make(&self, server: &Server, secret: &str) -> bool {
        let registers = self.permissions.intends_to_register(&WRITE);
        self.permissions.may_write(Request::secret(server.namespace, secret))
            && (self.permissions.may_approve_csrs()
                || (self.workload.is_batch() && (self.says_certificates || registers)))
    }
}

fn is_confined(permissions: &Permissions) -> bool {
    let confined = |rule: &Node| {
        let reads = rule["verbs"].strings().all(|verb| matches!(verb, "get" | "list" | "watch"));
        let installs_crds =
            rule["resources"].lists("customresourcedefinitions") && rule["verbs"].lists("create");
        let mut resources =
            rule["resources"].strings().filter_map(|resource| resource.split('/').next());
        reads
            || (!installs_crds
                && resources.all(|resource| CERTIFICATE_RESOURCES.contains(&resource)))
    };
    permissions.absent_roles.is_empty()
        && permissions.grants.iter().all(|grant| confined(grant.rule))
}
