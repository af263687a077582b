//! The rules of `check`, one file each, and the registry that lists them.

mod finding;
mod injectors;
mod inline;
mod manual;
mod run;
mod webhook;
mod words;

mod blocked_webhook_port;
mod bootstrap_lacks_permission;
mod cert_manager_cycle;
mod certgen_job;
mod competing_rotator;
mod contested_ca_bundle;
mod control_plane_interception;
mod csr_deployer;
mod dangling_ca_injection;
mod dangling_service;
mod inline_private_key;
mod insecure_api_service;
mod invalid_inline_certificate;
mod late_certificate;
mod leaf_outlives_ca;
mod long_common_name;
mod missing_auth_delegation;
mod missing_ca_source;
mod missing_server_auth;
mod placeholder_ca_bundle;
mod san_mismatch;
mod self_blocking_webhook;
mod self_signed_leaf;
mod shared_secret_name;
mod sub_path_certificate;
mod unmounted_certificate;
mod unreadable_key;
mod unresolved_placeholder;

pub use finding::{Finding, Place};
pub use manual::explain;
pub use run::check;
pub use words::quoted;

use crate::notice::Severity;

pub struct Rule {
    pub name: &'static str,
    /// The usual severity. The explanation gives the exceptions.
    pub severity: Severity,
    /// The fault, in one sentence.
    pub summary: &'static str,
    /// What happens in the cluster, and what is not a fault, in Markdown.
    pub explanation: &'static str,
    /// Whether and how `render` mends it.
    pub fix: &'static str,
    checks: &'static [run::Check],
}

pub static ALL: [&Rule; 28] = [
    &blocked_webhook_port::RULE,
    &bootstrap_lacks_permission::RULE,
    &cert_manager_cycle::RULE,
    &certgen_job::RULE,
    &competing_rotator::RULE,
    &contested_ca_bundle::RULE,
    &control_plane_interception::RULE,
    &csr_deployer::RULE,
    &dangling_ca_injection::RULE,
    &dangling_service::RULE,
    &inline_private_key::RULE,
    &insecure_api_service::RULE,
    &invalid_inline_certificate::RULE,
    &late_certificate::RULE,
    &leaf_outlives_ca::RULE,
    &long_common_name::RULE,
    &missing_auth_delegation::RULE,
    &missing_ca_source::RULE,
    &missing_server_auth::RULE,
    &placeholder_ca_bundle::RULE,
    &san_mismatch::RULE,
    &self_blocking_webhook::RULE,
    &self_signed_leaf::RULE,
    &shared_secret_name::RULE,
    &sub_path_certificate::RULE,
    &unmounted_certificate::RULE,
    &unreadable_key::RULE,
    &unresolved_placeholder::RULE,
];

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|rule| rule.name).collect()
}
