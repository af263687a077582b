//! The rules of `check`, one file each, and the registry that lists them.

mod check;
mod context;
mod finding;
mod injectors;
mod inline;
mod manual;
mod registry;
mod rule;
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
pub use registry::{all, names};
pub use rule::Rule;
pub use run::check;
pub use words::quoted;
