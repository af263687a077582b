//! The recipe format. Its doc comments become the descriptions in the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::certificate::{Algorithm, Encoding};

/// The value of `services[].recipe` that says that no recipe applies.
pub const NO_RECIPE: &str = "none";

/// The resources that `rotatorVerbs` may name, each with its API group.
pub const TRIMMABLE: [(&str, &str); 5] = [
    ("secrets", ""),
    ("mutatingwebhookconfigurations", "admissionregistration.k8s.io"),
    ("validatingwebhookconfigurations", "admissionregistration.k8s.io"),
    ("customresourcedefinitions", "apiextensions.k8s.io"),
    ("apiservices", "apiregistration.k8s.io"),
];

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Recipe {
    /// The product, as messages name it.
    pub name: String,
    /// How to recognise the serving container. One entry must fit.
    #[serde(rename = "match")]
    pub matches: Vec<Match>,
    /// The programs and subcommands that the container may run, beside those under `match`. A path
    /// counts by its last element. Unless given, it may run any.
    pub programs: Option<Vec<String>>,
    /// What shows the product under a renamed image, and its version where the tag does not.
    #[serde(default)]
    pub features: Vec<Feature>,
    /// The first version that the recipe can serve. An older or unknown one is left untouched.
    pub since: Option<String>,
    /// The first version that the recipe no longer serves.
    pub before: Option<String>,
    /// The newest version whose source was read. A newer or unknown one gets a warning.
    pub read_at: Option<String>,
    /// The server makes its own certificate, and nothing stops that as of `readAt`.
    #[serde(default)]
    pub no_switch: bool,
    /// Why the product must always be left untouched.
    pub leave: Option<String>,
    /// A Service port that serves TLS even if no consumer in the input calls it.
    pub service_port: Option<u16>,
    /// The keys of labels that the server gives its own pod, and that its Service selects.
    #[serde(default)]
    pub own_labels: Vec<String>,
    /// Where the server reads its certificate, unless a flag or variable says otherwise.
    pub cert_file: Option<String>,
    /// Where the server reads its key, unless a flag or variable says otherwise.
    pub key_file: Option<String>,
    /// Where the server reads its CA, if it does.
    pub ca_file: Option<String>,
    /// The flag that names its CA file, where the flag's name does not say so.
    pub ca_flag: Option<String>,
    /// Directories that the server writes to, so that no Secret may be mounted there.
    #[serde(default)]
    pub writes_to: Vec<String>,
    /// The flag that names a Secret which the server reads through the API instead of from files.
    pub secret_flag: Option<String>,
    /// The variable that names such a Secret.
    pub secret_env: Option<String>,
    /// The name of such a Secret, unless the flag or the variable gives another.
    pub secret_name: Option<String>,
    /// The vendor's tools or manual use the Secret by its name, so the new pair goes into it.
    #[serde(default)]
    pub keeps_secret_name: bool,
    /// The flag that names a Secret from whose `tls.crt` the server reads its CA.
    pub ca_secret_flag: Option<String>,
    /// The name of that Secret, unless the flag gives another.
    pub ca_secret_name: Option<String>,
    /// The CA that the server makes in that Secret when it manages its own certificate.
    pub own_ca: Option<OwnCa>,
    /// What stops the server from managing its own certificate.
    pub switch: Option<Switch>,
    /// It makes a certificate only if it finds no good one, so it needs no switch. With `ownCa`,
    /// the new CA is always like its own.
    #[serde(default)]
    pub keeps_given_pair: bool,
    /// The only kind of key that the server can read.
    #[serde(default)]
    pub private_key: ReadableKey,
    /// Further pairs that the server reads once it is switched.
    #[serde(default)]
    pub pairs: Vec<FurtherPair>,
    /// Secrets that other parts of the product need from the same CA, as clients and as servers.
    #[serde(default)]
    pub further_secrets: Vec<FurtherSecret>,
    /// Annotations that the server needs on its Secret.
    #[serde(default)]
    pub secret_annotations: BTreeMap<String, String>,
    /// Further names. `${SERVICE}` and `${NAMESPACE}` are filled in.
    #[serde(default)]
    pub dns_names: Vec<String>,
    /// Key usages, beside those of a server.
    #[serde(default)]
    pub usages: Vec<Usage>,
    /// Whether the server notices a renewed pair without a restart.
    pub reloads: Option<bool>,
    /// Whenever it starts, it replaces each of its CA bundles with the CA file that it reads. So a
    /// cut-over cannot be staged.
    #[serde(default)]
    pub replaces_bundles: bool,
    /// The server stops when less than this is left of its certificate.
    pub min_validity: Option<String>,
    /// Containers that do nothing but make this server's certificate and register it: those of
    /// Jobs and other workloads, and its own init containers.
    #[serde(default)]
    pub bootstrap: Vec<Match>,
    /// Empty Secrets that only the server's own certificate management uses.
    #[serde(default)]
    pub obsolete_secrets: Vec<String>,
    /// By resource, the write verbs that only its own certificate management uses.
    #[serde(default)]
    pub rotator_verbs: BTreeMap<String, Vec<String>>,
    /// The paths of Secret mounts that only its own certificate management fills. They are removed.
    #[serde(default)]
    pub obsolete_mounts: Vec<String>,
    /// False if the server makes no API calls, so that RBAC it shares with a removed Job can go.
    pub uses_api: Option<bool>,
    /// Objects that the bootstrap creates at run time. `${SERVICE}` and `${NAMESPACE}` are filled
    /// in.
    #[serde(default)]
    pub consumers: Vec<serde_json::Value>,
    /// The vendor's own cert-manager overlays.
    #[serde(default)]
    pub overlay_paths: Vec<OverlayPath>,
    /// For a product that only its chart can move to cert-manager: those values, each as
    /// `key=value`. The warning for a stream names them.
    #[serde(default)]
    pub chart_values: Vec<String>,
    /// What whoever applies the result must know. It is shown as a warning.
    pub caution: Option<String>,
    /// Where each fact was read.
    #[serde(default)]
    pub sources: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct OwnCa {
    /// Its whole subject.
    pub common_name: String,
    /// The size of its RSA key, in bits.
    pub rsa_size: u32,
    /// A flag that chooses `RSA`, `ECDSA` (P-256) or `Ed25519` for its key. Without it, RSA.
    pub algorithm_flag: Option<String>,
    /// The only encoding in which the server reads that key.
    pub encoding: Option<Encoding>,
}

/// Something that the serving container has only if it runs this product, and perhaps only in some
/// versions. All that is given must fit.
#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Feature {
    /// Flags that the container has.
    pub flags: Vec<String>,
    /// Variables that the container has.
    pub env: Vec<String>,
    /// Values by dotted path, in a YAML file that the container mounts from a ConfigMap.
    pub config: BTreeMap<String, serde_json::Value>,
    /// No earlier version has it.
    pub since: Option<String>,
    /// Neither this version nor a later one has it.
    pub before: Option<String>,
}

/// All that is given must fit.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Match {
    /// The last elements of the image's repository, such as `acme/operator`.
    pub image: Option<String>,
    /// Flags that the container has.
    #[serde(default)]
    pub flags: Vec<String>,
    /// Variables that the container has.
    #[serde(default)]
    pub env: Vec<String>,
    /// Words of its `command` and `args`, such as a subcommand. A path counts by its last element.
    #[serde(default)]
    pub command: Vec<String>,
    /// Only under `bootstrap`: the further programs, subcommands, variables and flags (with their
    /// dashes) that it may have. With anything else, or with other Secrets or storage, it may do
    /// other work. Unless given, it may have anything.
    pub allows: Option<Vec<String>>,
    /// Only under `bootstrap`: it leaves the Secrets that it finds, and has other work. So it stays,
    /// and the Certificates are applied before it.
    #[serde(default)]
    pub stays: bool,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Switch {
    /// Flags to set, each as one word. `${CERT_FILE}`, `${KEY_FILE}` and `${CERT_DIR}` are filled
    /// in.
    pub args: Vec<String>,
    /// Flags to take out. An empty Secret that one of them names goes with it.
    pub remove_args: Vec<String>,
    /// Entries to set in `--feature-gates`, beside those that it has.
    pub feature_gates: BTreeMap<String, bool>,
    /// Variables to set, filled in likewise; null removes one.
    pub env: BTreeMap<String, Option<String>>,
    /// Keys to set in a YAML file that the container mounts from a ConfigMap.
    pub config: Option<ConfigSwitch>,
    /// Fields to set in a custom resource.
    pub resource: Option<ResourceSwitch>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfigSwitch {
    /// The `kind` written in the file.
    pub kind: Option<String>,
    /// The file's key in its ConfigMap.
    pub file: Option<String>,
    /// Values by dotted path; null removes one.
    pub set: BTreeMap<String, serde_json::Value>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResourceSwitch {
    /// Its kind. The install must have exactly one.
    pub kind: String,
    /// Values by dotted path; null removes one.
    pub set: BTreeMap<String, serde_json::Value>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadableKey {
    pub algorithm: Option<Algorithm>,
    pub encoding: Option<Encoding>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FurtherPair {
    /// The container port that serves it. A Service must lead there.
    pub container_port: u16,
    pub cert_file: String,
    pub key_file: String,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FurtherSecret {
    pub name: String,
    /// `${SERVICE}` and `${NAMESPACE}` are filled in.
    pub dns_names: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OverlayPath {
    /// The last elements of the path to replace.
    pub from: String,
    /// What replaces them.
    pub to: String,
    /// A word that the rest of the path must contain.
    pub within: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SecretAccess {
    /// From files in a volume.
    Volume,
    /// Through the Kubernetes API. It is granted get, list and watch on that one Secret.
    Api,
}

/// A key usage, as cert-manager spells it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
pub enum Usage {
    #[serde(rename = "digital signature")]
    DigitalSignature,
    #[serde(rename = "key encipherment")]
    KeyEncipherment,
    #[serde(rename = "server auth")]
    ServerAuth,
    #[serde(rename = "client auth")]
    ClientAuth,
}
