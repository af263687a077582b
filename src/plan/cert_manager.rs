//! The cert-manager provider: a private CA that never changes its key, and leaves under it.
//!
//! The names, and the CA's subject and algorithm, must never change between releases: to a live
//! cluster a changed CA is an outage.

use serde_json::json;

use super::action::Verb;
use super::consumers::Trust;
use super::edits::annotate;
use super::leaf::{Leaf, common_name};
use super::own_ca;
use super::wiring::{Wiring, object};
use crate::config::{Algorithm, CertificateSettings, IssuerRef, OwnCa, Usage};
use crate::evidence::{Conclusion, Evidence, Obstacle};
use crate::k8s::{Certificate, Kind};
use crate::yaml::{Node, node};

const CERTIFICATE: (&str, &str) = ("cert-manager.io/v1", "Certificate");
const ISSUER: (&str, &str) = ("cert-manager.io/v1", "Issuer");
pub const CA_DURATION: &str = "87600h";
/// Longer than any leaf lasts. Never a percentage, which overflows before cert-manager 1.21.
pub const CA_RENEW_BEFORE: &str = "26280h";

pub fn issue<'a>(
    wiring: &mut Wiring<'_, 'a>,
    leaves: &[Leaf<'_, 'a>],
    issuer: Option<&IssuerRef>,
) -> Result<Trust, Obstacle> {
    let first = &leaves[0];
    let (reference, ca) = match issuer {
        Some(issuer) => (own_issuer(wiring, first.namespace, leaves.len(), issuer)?, None),
        None => private_issuer(wiring, leaves)?,
    };
    for leaf in leaves {
        let mut spec = leaf_spec(&wiring.config.certificate, leaf, &reference);
        if let Some(earlier) = leaf.earlier {
            spec = updated(&wiring.config.certificate, earlier, spec);
        }
        let signer = format!(
            "{} {}",
            reference["kind"].as_str().unwrap_or("Issuer"),
            reference["name"].text()
        );
        let description = format!("writes Secret {}, signed by {signer}", leaf.secret);
        let mut certificate =
            object(CERTIFICATE, leaf.namespace, &leaf.name, node!({"spec": spec.to_json()}));
        for (key, value) in &leaf.progress {
            annotate(&mut certificate, key, value.as_deref());
        }
        wiring.emit(Verb::Issue, certificate, &description, &leaf.because)?;
    }
    Ok(Trust::InjectFrom(format!("{}/{}", first.namespace, ca.as_ref().unwrap_or(&first.name))))
}

/// The issuer that the leaves had before, else a new CA's; and the name of that CA's Certificate.
fn private_issuer<'a>(
    wiring: &mut Wiring<'_, 'a>,
    leaves: &[Leaf<'_, 'a>],
) -> Result<(Node, Option<String>), Obstacle> {
    let (first, issuance) = (&leaves[0], &wiring.topology.issuance);
    let mut servers = leaves.iter().flat_map(|leaf| &leaf.servers);
    let ca_secret = servers.clone().find_map(|server| server.ca_secret());
    let adopted = servers.clone().find_map(|server| server.adopted_ca());
    let is_usable = |leaf: &Certificate<'a>| {
        ca_secret.is_none_or(|name| name == issuance.root(*leaf).secret_name())
    };
    let Some(earlier) = servers.find_map(|server| server.earlier).filter(is_usable) else {
        let name = wiring.free_name(
            &[Kind::Issuer],
            first.namespace,
            format!("{}-selfsigned", first.stem),
        );
        let issuer = object(ISSUER, first.namespace, &name, node!({"spec": {"selfSigned": {}}}));
        wiring.emit(Verb::Emit, issuer, "", &first.because)?;
        let ca = add_ca(
            wiring,
            (first.namespace, first.stem),
            ca_secret.map(|secret| (secret, adopted)),
            &issuer_ref(&name),
            &first.because,
        )?;
        return Ok((issuer_ref(&ca), Some(ca)));
    };
    let because = Conclusion::new(
        "it keeps the CA that it has",
        [Evidence::of(&earlier, format!("{earlier} is from an earlier run"))],
    );
    let chain = issuance.chain(earlier);
    let issuers = chain.iter().filter_map(|&link| issuance.issuer(link));
    for own in issuers.chain(chain[1..].iter().map(|ca| ca.object)).filter(|object| object.is_own())
    {
        wiring.carry_on(own, &because);
    }
    follow_issuers(wiring, earlier, &because);
    let ca = chain[1..].last().filter(|ca| ca.is_own()).map(|ca| ca.name.to_owned());
    Ok((wiring.current(&earlier)["spec"]["issuerRef"].clone(), ca))
}

/// Corrects each `issuerRef` in a chain that a rename has left behind.
pub fn follow_issuers<'a>(
    wiring: &mut Wiring<'_, 'a>,
    leaf: Certificate<'a>,
    because: &Conclusion,
) {
    let issuance = &wiring.topology.issuance;
    for link in issuance.chain(leaf) {
        if let Some(issuer) = issuance.missed_issuer(link) {
            wiring.edit(
                Verb::Edit,
                &link,
                &format!("issuerRef names {}", issuer.name),
                because,
                |draft| {
                    draft.entry("spec").entry("issuerRef").set("name", issuer.name);
                },
            );
        }
    }
}

/// `wanted`, with the lifetime, key type and further fields of `earlier`, unless they are
/// configured.
fn updated(settings: &CertificateSettings, earlier: Certificate, mut wanted: Node) -> Node {
    const DERIVED: [&str; 6] =
        ["commonName", "dnsNames", "ipAddresses", "secretName", "usages", "issuerRef"];
    for (key, value) in earlier.spec().entries().filter(|(key, _)| !DERIVED.contains(key)) {
        wanted.set(key, value.clone());
    }
    apply_settings(settings, &mut wanted);
    wanted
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
    if let Some(object) =
        object.filter(|found| found.spec().get("selfSigned").is_some() && leaves > 1)
    {
        return Err(Obstacle::new(
            format!("{object} is self-signed, and these servers need one CA"),
            "name a CA issuer in `issuerRef`, or none",
        ));
    }
    // kustomize does not follow a rename into `issuerRef`.
    Ok(node!(IssuerRef {
        name: object.map_or(&*issuer.name, |found| found.name).into(),
        ..issuer.clone()
    }))
}

pub fn issuer_ref(name: &str) -> Node {
    node!({"kind": "Issuer", "name": name})
}

/// Adds a CA and its Issuer, and returns the name of both. `home` is the Secret in which a server
/// expects the CA, and the CA to take over there.
pub fn add_ca(
    wiring: &mut Wiring,
    (namespace, stem): (&str, &str),
    home: Option<(&str, Option<&OwnCa>)>,
    self_signed: &Node,
    because: &Conclusion,
) -> Result<String, Obstacle> {
    let name = wiring.free_name(
        &[Kind::Certificate, Kind::Issuer, Kind::Secret],
        namespace,
        format!("{stem}-ca"),
    );
    let (secret, adopted) = home.unwrap_or((&name, None));
    let mut certificate = node!({"spec": {
        "isCA": true,
        "commonName": common_name(stem, "-ca"),
        "secretName": secret,
        "duration": CA_DURATION,
        "renewBefore": CA_RENEW_BEFORE,
        "revisionHistoryLimit": 1,
        "privateKey": {"algorithm": "ECDSA", "size": 256, "rotationPolicy": "Never"},
        "issuerRef": self_signed.to_json(),
    }});
    adopted.into_iter().for_each(|own| own_ca::adopt(own, certificate.entry("spec")));
    wiring.emit(Verb::Emit, object(CERTIFICATE, namespace, &name, certificate), "", because)?;
    let issuer = object(ISSUER, namespace, &name, node!({"spec": {"ca": {"secretName": secret}}}));
    wiring.emit(Verb::Emit, issuer, "", because)?;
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
