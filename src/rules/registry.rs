//! The list of all rules.

use super::check::Check;
use super::rule::Rule;

macro_rules! registry {
    ($($module:ident,)*) => { &[$((&super::$module::RULE, super::$module::CHECKS)),*] };
}

pub static ALL: &[(&Rule, &[Check])] = registry![
    blocked_teardown,
    blocked_webhook_port,
    bootstrap_lacks_permission,
    cert_manager_cycle,
    certgen_job,
    client_side_ca_bundle,
    competing_rotator,
    contested_ca_bundle,
    control_plane_interception,
    csr_deployer,
    dangling_ca_injection,
    dangling_service,
    denied_secret,
    disabled_injector,
    disabled_server,
    duplicate_consumer,
    early_admitted_object,
    early_cert_manager_object,
    expiring_certificate,
    inline_private_key,
    insecure_api_service,
    invalid_inline_certificate,
    late_certificate,
    leaf_outlives_ca,
    leftover_rotator_rights,
    long_common_name,
    missing_auth_delegation,
    missing_ca_source,
    missing_server_auth,
    per_replica_ca,
    placeholder_ca_bundle,
    refused_certificate,
    removed_api_version,
    renewal_disabled,
    replaced_ca_bundle,
    san_mismatch,
    self_blocking_webhook,
    self_signed_leaf,
    shared_secret_name,
    stale_certificate,
    stray_endpoint,
    strict_mesh_port,
    sub_path_certificate,
    taken_host_port,
    unavailable_api_service,
    unexamined_webhook,
    uninjected_ca_bundle,
    unmounted_certificate,
    unreadable_key,
    unready_certificate,
    unready_service,
    unresolved_placeholder,
    untrusted_certificate,
    unusable_cert_manager,
    unusable_issuer,
];

pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    ALL.iter().map(|(rule, _)| *rule)
}

pub fn names() -> Vec<&'static str> {
    all().map(|rule| rule.name).collect()
}
