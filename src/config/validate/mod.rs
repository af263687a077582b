//! The constraints on a configuration that its types cannot express.

mod certificate;
mod fault;
mod metadata;
mod recipe;

use super::{Config, ExtraCertificate, OverlayPath, Provider, ServiceSettings};
use crate::path::clean_path;
use fault::{BOTH_FILES, Checked, each, flags, is_name, require};

const ABSOLUTE: &str = "must be an absolute path";

/// `rules` has the names that `ignore` may give.
pub fn check(config: &Config, rules: &[&str]) -> Checked {
    signer(config)?;
    certificate::check(config)?;
    metadata::labels(&config.labels, "labels")?;
    metadata::annotations(&config.annotations, "annotations")?;
    cutover(config)?;
    require(is_name(&config.cluster_domain), "clusterDomain", "must be a DNS name")?;
    let (namespace, cause) = (&config.namespace, "must be a namespace's name");
    require(is_name(&config.cert_manager_namespace), "certManagerNamespace", cause)?;
    require(namespace.is_empty() || is_name(namespace), "namespace", cause)?;
    each("services", &config.services, service)?;
    each("certificates", &config.certificates, extra_certificate)?;
    each("scope", &config.scope, |scope| {
        let are_names = scope.exclude_namespaces.iter().all(|name| is_name(name));
        require(are_names, "excludeNamespaces", "must list namespaces' names")
    })?;
    each("overlayPaths", &config.overlay_paths, |OverlayPath { from, to, .. }| {
        let (from, to) = (clean_path(from), clean_path(to));
        require(!from.is_empty() && !to.is_empty() && from != to, "", "needs two different paths")
    })?;
    each("recipes", &config.recipes, recipe::check)?;
    each("ignore", &config.ignore, |ignore| {
        require(rules.contains(&&*ignore.rule), "rule", &unknown("rule", &ignore.rule, rules))
    })
}

fn service(service: &ServiceSettings) -> Checked {
    let ServiceSettings { name, secret_name, cert_file, key_file, ca_file, .. } = service;
    let (namespace, name) = name.split_once('/').unwrap_or_default();
    require(is_name(namespace) && is_name(name), "name", "must be `namespace/name`")?;
    require(secret_name.as_deref().is_none_or(is_name), "secretName", "must be a Secret's name")?;
    require(
        service.ca_name.as_deref().is_none_or(is_name),
        "caName",
        "must be a Certificate's name",
    )?;
    require(cert_file.is_some() == key_file.is_some(), "keyFile", BOTH_FILES)?;
    for (key, path) in [("certFile", cert_file), ("keyFile", key_file), ("caFile", ca_file)] {
        require(path.as_ref().is_none_or(|path| path.starts_with('/')), key, ABSOLUTE)?;
    }
    let is_kind = |kind: &str| kind == "initContainer" || kind.starts_with(char::is_uppercase);
    let is_reference = |text: &String| {
        text.split_once('/').is_some_and(|(kind, name)| is_kind(kind) && !name.is_empty())
    };
    for (key, objects) in [("remove", &service.remove), ("ignore", &service.ignore)] {
        let cause = "each must be `Kind/name`, such as `Job/make-cert`";
        require(objects.iter().all(is_reference), key, cause)?;
    }
    recipe::version(&service.version, "version")?;
    flags(service.args.as_deref().unwrap_or_default(), "args")
}

fn extra_certificate(certificate: &ExtraCertificate) -> Checked {
    let ExtraCertificate { name, workload, mount_path, common_name, .. } = certificate;
    require(is_name(name), "name", "must be a Secret's name")?;
    require(workload.contains('/'), "workload", "must be `Kind/name`, such as `Deployment/proxy`")?;
    require(mount_path.starts_with('/'), "mountPath", ABSOLUTE)?;
    certificate::common_name(common_name.as_ref().unwrap_or(name), "commonName")
}

/// Checks `ca` and `issuerRef`, which say who signs the leaves, against `provider`.
fn signer(config: &Config) -> Checked {
    let (ca, is_offline) = (&config.ca, config.provider == Provider::Offline);
    let is_own_ca = ca.cert_file.is_some() || ca.key_file.is_some() || ca.secret_name.is_some();
    let cause = "needs `provider: offline`; with cert-manager, use `issuerRef`";
    require(is_offline || !is_own_ca, "ca", cause)?;
    let cause = "needs cert-manager; with `provider: offline`, use `ca`";
    require(!is_offline || config.issuer_ref.is_none(), "issuerRef", cause)?;
    require(ca.cert_file.is_some() == ca.key_file.is_some(), "ca", BOTH_FILES)?;
    let has_both = ca.cert_file.is_some() && ca.secret_name.is_some();
    require(!has_both, "ca", "give either files or `secretName`")?;
    let Some(issuer) = &config.issuer_ref else { return Ok(()) };
    require(is_name(&issuer.name), "issuerRef.name", "must be an issuer's name")?;
    let is_built_in = matches!(issuer.kind.as_deref(), None | Some("Issuer" | "ClusterIssuer"));
    let cause = "must be `Issuer` or `ClusterIssuer`, unless `group` is given";
    require(is_built_in || issuer.group.is_some(), "issuerRef.kind", cause)
}

fn cutover(config: &Config) -> Checked {
    let Some(stage @ 1..) = config.cutover else { return Ok(()) };
    require(stage <= 2, "cutover", "must be 0, 1 or 2; leave it out for the last stage")?;
    let cause = "needs cert-manager; with `provider: offline`, use `keepCaBundle`";
    require(config.provider == Provider::CertManager, "cutover", cause)?;
    require(!config.keep_ca_bundle, "cutover", "takes the place of `keepCaBundle`; give only one")
}

/// Says that `word` is none of `known`, and suggests the nearest.
pub fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    let score = |other: &str| strsim::jaro_winkler(&word.to_lowercase(), &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| score(a).total_cmp(&score(b)));
    match nearest.filter(|nearest| score(nearest) > 0.7) {
        Some(nearest) => format!("unknown {what} `{word}`; did you mean `{nearest}`?"),
        None => format!("unknown {what} `{word}`; expected one of {}", known.join(", ")),
    }
}
