//! The configuration. Its doc comments become the descriptions in the JSON Schema.

mod certificate;
mod load;
mod recipe;
mod validate;
mod version;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use certificate::{
    Algorithm, Ca, CertificateSettings, Encoding, PrivateKey, SecretTemplate, Subject,
};
pub use load::{is_config, load, schema};
pub use recipe::{
    ConfigSwitch, Feature, FurtherPair, FurtherSecret, Match, NO_RECIPE, OverlayPath, OwnCa,
    ReadableKey, Recipe, ResourceSwitch, SecretAccess, Switch, TRIMMABLE, Usage,
};
pub use validate::unknown;
pub use version::Version;

/// What `restartOnRenewal` sets on a workload: the Secrets whose changes have Reloader roll its pods.
pub const RELOAD_ANNOTATION: &str = "secret.reloader.stakater.com/reload";
pub const API_VERSION: &str = "certwire.dev/v1alpha1";
pub const KIND: &str = "Certwire";

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// What the function does.
    pub mode: Mode,
    /// Who makes the certificates.
    pub provider: Provider,
    /// The namespace of objects that name none. If empty, it is inferred from references to them.
    pub namespace: String,
    /// The cluster's DNS domain.
    pub cluster_domain: String,
    /// Where cert-manager runs.
    pub cert_manager_namespace: String,
    /// Your own Issuer or ClusterIssuer, in place of a private CA.
    pub issuer_ref: Option<IssuerRef>,
    /// The private CA or, with `provider: offline`, your own.
    pub ca: Ca,
    /// The lifetime, key and names of leaf certificates.
    pub certificate: CertificateSettings,
    /// Labels for every object that certwire adds.
    pub labels: BTreeMap<String, String>,
    /// Annotations for every object that certwire adds.
    pub annotations: BTreeMap<String, String>,
    /// What to do with installs that already use cert-manager.
    pub existing: Existing,
    /// What to do with a Job or deployer that makes the certificate.
    pub bootstrap: Bootstrap,
    /// What to do with the rights that only a server's own rotator used.
    pub rbac: Rbac,
    /// The stage to render while a live cluster is cut over: 1, then 2, then none. With 0, the
    /// cut-over has not begun, and nothing changes.
    #[schemars(range(max = 2))]
    pub cutover: Option<u8>,
    /// Keep inline CA bundles. `cutover` does the same job, and may be applied more than once.
    pub keep_ca_bundle: bool,
    /// Annotate workloads so that Reloader restarts them when their certificate is renewed.
    pub restart_on_renewal: bool,
    /// Exit 1 if a render leaves a server untouched, or a check passes over one.
    pub strict: bool,
    /// The least severity of a finding that fails a check.
    pub fail_on: FailOn,
    /// What the manifests do not show about a Service's server.
    pub services: Vec<ServiceSettings>,
    /// Further pairs, such as a client certificate, and where to mount them.
    pub certificates: Vec<ExtraCertificate>,
    /// Webhooks that should skip some namespaces.
    pub scope: Vec<Scope>,
    /// Paths of overlays to replace, beside the built-in ones.
    pub overlay_paths: Vec<OverlayPath>,
    /// Your own recipes. They are tried before the built-in ones.
    pub recipes: Vec<Recipe>,
    /// Findings to silence.
    pub ignore: Vec<Ignore>,
    /// The keys that were given, whatever their values.
    #[serde(skip)]
    pub given: BTreeSet<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            mode: Mode::Render,
            provider: Provider::CertManager,
            namespace: String::new(),
            cluster_domain: "cluster.local".into(),
            cert_manager_namespace: "cert-manager".into(),
            issuer_ref: None,
            ca: Ca::default(),
            certificate: CertificateSettings::default(),
            labels: BTreeMap::new(),
            annotations: BTreeMap::new(),
            existing: Existing::Repair,
            bootstrap: Bootstrap::Remove,
            rbac: Rbac::Keep,
            cutover: None,
            keep_ca_bundle: false,
            restart_on_renewal: false,
            strict: false,
            fail_on: FailOn::Warning,
            services: Vec::new(),
            certificates: Vec::new(),
            scope: Vec::new(),
            overlay_paths: Vec::new(),
            recipes: Vec::new(),
            ignore: Vec::new(),
            given: BTreeSet::new(),
        }
    }
}

impl Config {
    /// Whether a render is to change nothing yet.
    pub fn has_not_begun(&self) -> bool {
        self.cutover == Some(0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Rewrite the manifests.
    Render,
    /// Change nothing, and fail on findings.
    Check,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    /// Emit Issuers and Certificates.
    CertManager,
    /// Mint the certificates here, and emit Secrets and CA bundles.
    Offline,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Existing {
    /// Mend what is broken, and nothing else.
    Repair,
    /// Also put a stable CA above a self-signed leaf, and mend a CA that its leaves cannot rely on.
    Harden,
    /// Move them to the configured issuer, and to the settings under `certificate`.
    Reissue,
    /// Change nothing.
    Leave,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Rbac {
    /// Leave them.
    Keep,
    /// Remove the write verbs that the server's recipe lists.
    Trim,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Bootstrap {
    /// Remove it with its RBAC.
    Remove,
    /// Leave it in charge, and add the RBAC that it lacks.
    Keep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IssuerRef {
    /// `Issuer` unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    pub name: String,
    /// The API group of an external issuer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

impl IssuerRef {
    pub fn is_cluster_scoped(&self) -> bool {
        self.kind.as_deref().is_some_and(|kind| kind.ends_with("ClusterIssuer"))
    }
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ServiceSettings {
    /// The Service, as `namespace/name`.
    pub name: String,
    /// Leave it, and the servers that are wired with it, untouched without a warning.
    #[serde(default)]
    pub skip: bool,
    /// The container that serves it.
    pub container: Option<String>,
    /// The name of the recipe for that container, or `none` if it only looks like a known product.
    pub recipe: Option<String>,
    /// The version of the product that the container runs, for a recipe that depends on it.
    pub version: Option<String>,
    /// The Secret that holds its pair.
    pub secret_name: Option<String>,
    /// The name of its private CA's Certificate. It keeps a live CA where certwire cannot see its
    /// earlier output.
    pub ca_name: Option<String>,
    /// The path from which the server reads its certificate.
    pub cert_file: Option<String>,
    /// The path from which the server reads its key.
    pub key_file: Option<String>,
    /// The path from which the server reads its CA.
    pub ca_file: Option<String>,
    /// Names for the certificate, beside the Service's own.
    #[serde(default)]
    pub dns_names: Vec<String>,
    /// Key usages, beside those of a server.
    #[serde(default)]
    pub usages: Vec<Usage>,
    /// Flags to set on the container, each as one word. Giving `args` or `env`, even empty, says
    /// that the server will then not manage its own certificate.
    pub args: Option<Vec<String>>,
    /// Environment variables to set on the container; null removes one.
    pub env: Option<BTreeMap<String, Option<String>>>,
    /// How the server gets its Secret.
    pub secret_access: Option<SecretAccess>,
    /// For a server that keeps its own CA in a Secret: true if it has made one on the cluster,
    /// which cert-manager then takes over; false if cert-manager was there first.
    pub adopt_ca: Option<bool>,
    /// Objects that serve only its old certificate and can go, each as `Kind/name`. An init
    /// container of the server is `initContainer/name`.
    #[serde(default)]
    pub remove: Vec<String>,
    /// Objects that must not keep it from being wired, each as `Kind/name`. They are not taken
    /// for the maker of its certificate, and what the change does to them is not checked.
    #[serde(default)]
    pub ignore: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ExtraCertificate {
    /// The name of the Certificate and of its Secret.
    pub name: String,
    /// The workload's namespace, if its name alone is ambiguous.
    pub namespace: Option<String>,
    /// The workload that gets the pair, such as `Deployment/proxy`.
    pub workload: String,
    /// The container that gets it, if there are several.
    pub container: Option<String>,
    /// The directory in which `tls.crt`, `tls.key` and `ca.crt` appear.
    pub mount_path: String,
    /// The subject's common name, which is a client's identity. `name` unless given.
    pub common_name: Option<String>,
    #[serde(default)]
    pub dns_names: Vec<String>,
    /// Extended key usages. `client auth` unless given.
    #[serde(default)]
    pub usages: Vec<Usage>,
    /// Who signs it. Unless given, the top-level `issuerRef`, else a CA of its own.
    pub issuer_ref: Option<IssuerRef>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Scope {
    /// The name of a webhook, or of a webhook configuration for all its webhooks.
    pub webhook: String,
    /// The namespaces to skip. If none is listed, those in which the webhook deadlocks.
    #[serde(default)]
    pub exclude_namespaces: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    /// The rule's name.
    pub rule: String,
    /// `Kind/namespace/name` or `Kind/name`. Every resource unless given.
    pub resource: Option<String>,
    /// Why, for the next reader.
    pub reason: Option<String>,
}
