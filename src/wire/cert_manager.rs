//! The cert-manager provider: a private CA that never changes its key, and leaves under it.
//!
//! The names, and the CA's subject and algorithm, must never change between releases: to a live
//! cluster a changed CA is an outage.

use serde_json::json;

use super::consumers::Trust;
use super::leaf::{Leaf, common_name};
use super::wiring::Wiring;
use crate::config::Usage;
use crate::config::{Algorithm, CertificateSettings, IssuerRef};
use crate::k8s::Kind;
use crate::obstacle::Obstacle;
use crate::yaml::{Node, node};

const CERTIFICATE: (&str, &str) = ("cert-manager.io/v1", "Certificate");
const ISSUER: (&str, &str) = ("cert-manager.io/v1", "Issuer");
pub const CA_DURATION: &str = "87600h";
/// Longer than any leaf lasts. Never a percentage, which overflows before cert-manager 1.21.
pub const CA_RENEW_BEFORE: &str = "26280h";

pub fn issue(
    wiring: &mut Wiring,
    leaves: &[Leaf],
    issuer: Option<&IssuerRef>,
) -> Result<Trust, Obstacle> {
    let first = &leaves[0];
    let (reference, source) = match issuer {
        Some(issuer) => {
            (own_issuer(wiring, first.namespace, leaves.len(), issuer)?, first.name.clone())
        }
        None => {
            let self_signed = wiring.free_name(
                &[Kind::Issuer],
                first.namespace,
                format!("{}-selfsigned", first.stem),
            );
            wiring.add(
                ISSUER,
                first.namespace,
                &self_signed,
                node!({"spec": {"selfSigned": {}}}),
            )?;
            let secret = leaves
                .iter()
                .flat_map(|leaf| &leaf.servers)
                .find_map(|server| super::leaf::ca_secret(server));
            let ca =
                add_ca(wiring, first.namespace, first.stem, secret, &issuer_ref(&self_signed))?;
            (issuer_ref(&ca), ca)
        }
    };
    for leaf in leaves {
        let spec = leaf_spec(&wiring.config.certificate, leaf, &reference);
        wiring.add(CERTIFICATE, leaf.namespace, &leaf.name, node!({"spec": spec.to_json()}))?;
        let signer = format!(
            "{} {}",
            reference["kind"].as_str().unwrap_or("Issuer"),
            reference["name"].text()
        );
        wiring.say(
            "now",
            format!("Certificate {} writes Secret {}, signed by {signer}", leaf.name, leaf.secret),
        );
    }
    Ok(Trust::InjectFrom(format!("{}/{source}", first.namespace)))
}

/// The reference to the user's issuer, for this many leaves that must share a CA.
pub fn own_issuer(
    wiring: &Wiring,
    namespace: &str,
    leaves: usize,
    issuer: &IssuerRef,
) -> Result<Node, Obstacle> {
    let kind = if issuer.is_cluster_scoped() { Kind::ClusterIssuer } else { Kind::Issuer };
    let object = wiring.topology.install.resolve(kind, namespace, &issuer.name);
    if let Some(object) = object.filter(|it| it.spec().get("selfSigned").is_some() && leaves > 1) {
        return Err(Obstacle::new(
            format!("{object} is self-signed, and these servers need one CA"),
            "name a CA issuer in `issuerRef`, or none",
        ));
    }
    // kustomize does not follow a rename into `issuerRef`.
    Ok(node!(IssuerRef {
        name: object.map_or(&*issuer.name, |it| it.name).into(),
        ..issuer.clone()
    }))
}

pub fn issuer_ref(name: &str) -> Node {
    node!({"kind": "Issuer", "name": name})
}

/// Adds a CA and its Issuer, and returns the name of both.
pub fn add_ca(
    wiring: &mut Wiring,
    namespace: &str,
    stem: &str,
    secret: Option<String>,
    self_signed: &Node,
) -> Result<String, Obstacle> {
    let name = wiring.free_name(
        &[Kind::Certificate, Kind::Issuer, Kind::Secret],
        namespace,
        format!("{stem}-ca"),
    );
    let secret = secret.unwrap_or_else(|| name.clone());
    let certificate = node!({"spec": {
        "isCA": true,
        "commonName": common_name(stem, "-ca"),
        "secretName": secret,
        "duration": CA_DURATION,
        "renewBefore": CA_RENEW_BEFORE,
        "revisionHistoryLimit": 1,
        "privateKey": {"algorithm": "ECDSA", "size": 256, "rotationPolicy": "Never"},
        "issuerRef": self_signed.to_json(),
    }});
    wiring.add(CERTIFICATE, namespace, &name, certificate)?;
    wiring.add(ISSUER, namespace, &name, node!({"spec": {"ca": {"secretName": secret}}}))?;
    Ok(name)
}

pub fn leaf_spec(settings: &CertificateSettings, leaf: &Leaf, issuer: &Node) -> Node {
    let mut usages = leaf.usages.clone();
    usages.insert(Usage::DigitalSignature);
    usages.extend(
        matches!(settings.algorithm, None | Some(Algorithm::Rsa)).then_some(Usage::KeyEncipherment),
    );
    let mut spec = node!({
        "commonName": leaf.common_name,
        "dnsNames": leaf.dns_names,
        "ipAddresses": leaf.ip_addresses,
        "secretName": leaf.secret,
        "duration": duration(settings),
        "renewBefore": renew_before(settings),
        "revisionHistoryLimit": 1,
        "usages": usages,
        "privateKey": private_key(settings).to_json(),
        "issuerRef": issuer.to_json(),
    });
    for list in ["dnsNames", "ipAddresses"] {
        if spec[list].items().is_empty() {
            spec.remove(list);
        }
    }
    spec
}

/// Brings a leaf of an earlier run in line with the settings that are given now.
pub fn apply_settings(settings: &CertificateSettings, spec: &mut Node) {
    if settings.duration.is_some() || settings.renew_before.is_some() {
        spec.set("duration", duration(settings));
        spec.set("renewBefore", renew_before(settings));
    }
    if settings.algorithm.is_some() {
        spec.set("privateKey", private_key(settings));
    }
}

pub fn duration(settings: &CertificateSettings) -> String {
    settings.duration.clone().unwrap_or_else(|| go_duration(settings.duration()))
}

pub fn renew_before(settings: &CertificateSettings) -> String {
    settings.renew_before.clone().unwrap_or_else(|| go_duration(settings.renew_before()))
}

fn go_duration(duration: std::time::Duration) -> String {
    let minutes = duration.as_secs() / 60;
    if minutes.is_multiple_of(60) { format!("{}h", minutes / 60) } else { format!("{minutes}m") }
}

/// The policy is written out because its default changed in cert-manager 1.18.
fn private_key(settings: &CertificateSettings) -> Node {
    Node::from(match settings.algorithm.unwrap_or(Algorithm::Rsa) {
        Algorithm::Rsa => json!({"algorithm": "RSA", "size": 2048, "rotationPolicy": "Always"}),
        Algorithm::Ecdsa => json!({"algorithm": "ECDSA", "size": 256, "rotationPolicy": "Always"}),
        Algorithm::Ed25519 => json!({"algorithm": "Ed25519", "rotationPolicy": "Always"}),
    })
}
