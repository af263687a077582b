//! The kinds that certwire understands. The API group counts: other groups have a `Certificate`.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Namespace,
    Service,
    Secret,
    ConfigMap,
    ServiceAccount,
    Pod,
    Deployment,
    StatefulSet,
    DaemonSet,
    ReplicaSet,
    Job,
    CronJob,
    Role,
    RoleBinding,
    ClusterRole,
    ClusterRoleBinding,
    MutatingWebhookConfiguration,
    ValidatingWebhookConfiguration,
    CustomResourceDefinition,
    ApiService,
    NetworkPolicy,
    Certificate,
    Issuer,
    ClusterIssuer,
    /// kustomize's `Kustomization` or `Component`.
    Kustomization,
    Other,
}

const RBAC: &str = "rbac.authorization.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";

/// Each kind with the API groups that it has been in, and as `kind` spells it.
const SPELLINGS: [(Kind, &[&str], &str); 26] = [
    (Kind::Namespace, &[""], "Namespace"),
    (Kind::Service, &[""], "Service"),
    (Kind::Secret, &[""], "Secret"),
    (Kind::ConfigMap, &[""], "ConfigMap"),
    (Kind::ServiceAccount, &[""], "ServiceAccount"),
    (Kind::Pod, &[""], "Pod"),
    (Kind::Deployment, &["apps", "extensions"], "Deployment"),
    (Kind::StatefulSet, &["apps"], "StatefulSet"),
    (Kind::DaemonSet, &["apps", "extensions"], "DaemonSet"),
    (Kind::ReplicaSet, &["apps", "extensions"], "ReplicaSet"),
    (Kind::Job, &["batch"], "Job"),
    (Kind::CronJob, &["batch"], "CronJob"),
    (Kind::Role, &[RBAC], "Role"),
    (Kind::RoleBinding, &[RBAC], "RoleBinding"),
    (Kind::ClusterRole, &[RBAC], "ClusterRole"),
    (Kind::ClusterRoleBinding, &[RBAC], "ClusterRoleBinding"),
    (Kind::MutatingWebhookConfiguration, &[ADMISSION], "MutatingWebhookConfiguration"),
    (Kind::ValidatingWebhookConfiguration, &[ADMISSION], "ValidatingWebhookConfiguration"),
    (Kind::CustomResourceDefinition, &["apiextensions.k8s.io"], "CustomResourceDefinition"),
    (Kind::ApiService, &["apiregistration.k8s.io"], "APIService"),
    (Kind::NetworkPolicy, &["networking.k8s.io"], "NetworkPolicy"),
    (Kind::Certificate, &["cert-manager.io"], "Certificate"),
    (Kind::Issuer, &["cert-manager.io"], "Issuer"),
    (Kind::ClusterIssuer, &["cert-manager.io"], "ClusterIssuer"),
    (Kind::Kustomization, &["kustomize.config.k8s.io", ""], "Kustomization"),
    (Kind::Kustomization, &["kustomize.config.k8s.io", ""], "Component"),
];

impl Kind {
    pub const WEBHOOK_CONFIGURATIONS: [Self; 2] =
        [Self::MutatingWebhookConfiguration, Self::ValidatingWebhookConfiguration];
    /// The kinds that can hold a `caBundle`.
    pub const CONSUMERS: [Self; 4] = [
        Self::MutatingWebhookConfiguration,
        Self::ValidatingWebhookConfiguration,
        Self::CustomResourceDefinition,
        Self::ApiService,
    ];
    pub const WORKLOADS: [Self; 7] = [
        Self::Deployment,
        Self::StatefulSet,
        Self::DaemonSet,
        Self::ReplicaSet,
        Self::Pod,
        Self::Job,
        Self::CronJob,
    ];

    pub fn of(api_version: &str, kind: &str) -> Self {
        let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
        let found =
            SPELLINGS.iter().find(|(_, groups, name)| *name == kind && groups.contains(&group));
        found.map_or(Self::Other, |(kind, ..)| *kind)
    }

    /// As `kind` spells it; empty for [`Self::Other`].
    pub fn name(self) -> &'static str {
        SPELLINGS.iter().find(|(kind, ..)| *kind == self).map_or("", |(.., name)| name)
    }

    pub fn is_cluster_scoped(self) -> bool {
        use Kind::{ClusterIssuer, ClusterRole, ClusterRoleBinding, Namespace};
        self.consumer_resource().is_some()
            || matches!(self, Namespace | ClusterRole | ClusterRoleBinding | ClusterIssuer)
    }

    pub fn is_rbac(self) -> bool {
        use Kind::{ClusterRole, ClusterRoleBinding, Role, RoleBinding, ServiceAccount};
        matches!(self, ServiceAccount | Role | RoleBinding | ClusterRole | ClusterRoleBinding)
    }

    /// Whether it only holds data for something else to read.
    pub fn is_store(self) -> bool {
        matches!(self, Self::Secret | Self::ConfigMap)
    }

    /// Whether objects of this kind can exist only to make, hold or publish a certificate.
    pub fn may_serve_certificates(self) -> bool {
        let is_issuance = matches!(self, Self::Certificate | Self::Issuer | Self::ClusterIssuer);
        is_issuance || self.is_store() || self.is_rbac() || Self::WORKLOADS.contains(&self)
    }

    pub fn is_webhook_configuration(self) -> bool {
        Self::WEBHOOK_CONFIGURATIONS.contains(&self)
    }

    /// The API group and resource of a kind that can hold a `caBundle`.
    pub fn consumer_resource(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::MutatingWebhookConfiguration => (ADMISSION, "mutatingwebhookconfigurations"),
            Self::ValidatingWebhookConfiguration => (ADMISSION, "validatingwebhookconfigurations"),
            Self::CustomResourceDefinition => ("apiextensions.k8s.io", "customresourcedefinitions"),
            Self::ApiService => ("apiregistration.k8s.io", "apiservices"),
            _ => return None,
        })
    }
}
