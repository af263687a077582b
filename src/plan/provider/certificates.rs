//! Writes cert-manager's objects: a private CA that never changes its key, and leaves under it.
//!
//! The names, and the CA's subject and algorithm, must never change between releases: to a live
//! cluster a changed CA is an outage.

use super::leaf::{self, Leaf};
use super::lifetime::{self, Lifetime};
use super::names::MARK;
use super::policy::{self, common_name};
use super::{own_ca, private_key};
use crate::change::{Verb, annotate};
use crate::config::{CertificateSettings, IssuerRef, Usage};
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::duration;
use crate::k8s::{Certificate, Kind, SERVICE_PORTS};
use crate::plan::engine::own;
use crate::plan::engine::wiring::Wiring;
use crate::plan::steps::consumers::Trust;
use crate::recipes::MadeCa;
use crate::topology::Server;
use crate::yaml::{Node, node};

const CERTIFICATE: (&str, &str) = ("cert-manager.io/v1", "Certificate");
const ISSUER: (&str, &str) = ("cert-manager.io/v1", "Issuer");

/// What signs a group's leaves.
struct Signing {
    reference: Node,
    /// The name of the private CA's Certificate.
    ca: Option<String>,
    /// For each leaf, the result of [`lifetime::choose`].
    lifetimes: Vec<Option<Lifetime>>,
}

pub fn issue(wiring: &mut Wiring, leaves: &[Leaf], issuer: Option<&IssuerRef>) -> Attempt<Trust> {
    let first = &leaves[0];
    let Signing { reference, ca, lifetimes } = match issuer {
        Some(issuer) => Signing {
            reference: own_issuer(wiring, first.namespace, leaves.len(), issuer)?,
            ca: None,
            lifetimes: choose_lifetimes(wiring, leaves, None),
        },
        None => private_issuer(wiring, leaves)?,
    };
    for (leaf, chosen) in leaves.iter().zip(lifetimes) {
        let settings = private_key::settings(wiring, &leaf.servers);
        let spec = leaf_spec(&settings, leaf, chosen, &reference);
        lifetime::warn(wiring, &leaf.servers, leaf.earlier, &spec);
        let kind = reference["kind"].as_str().unwrap_or("Issuer");
        let signer = format!("{kind} {}", reference["name"].text());
        let description = format!("writes Secret {}, signed by {signer}", leaf.secret);
        let mut certificate =
            own::object(CERTIFICATE, leaf.namespace, &leaf.name, node!({"spec": spec.to_json()}));
        for (key, value) in &leaf.progress {
            annotate(&mut certificate, key, value.as_deref());
        }
        annotate(&mut certificate, SERVICE_PORTS, leaf.service_ports(leaves).as_deref());
        own::emit(wiring, Verb::Issue, certificate, &description, &leaf.because)?;
        issue_further(wiring, leaf, &spec)?;
    }
    Ok(Trust::InjectFrom(format!("{}/{}", first.namespace, ca.as_ref().unwrap_or(&first.name))))
}

/// Adds a Certificate for each of the `furtherSecrets` in the server's recipe. Each is a copy of
/// `spec`, which is that of `leaf`, with a Secret and names of its own.
fn issue_further(wiring: &mut Wiring, leaf: &Leaf, spec: &Node) -> Attempt {
    let Some(server) = leaf.servers.first() else { return Ok(()) };
    for further in server.further_secrets() {
        let (mut spec, secret) = (spec.clone(), further.name.as_str());
        let names: Vec<_> = further.dns_names.iter().map(|it| leaf::fill(it, server)).collect();
        spec.set("commonName", common_name(secret, MARK));
        spec.set("dnsNames", node!(names));
        spec.set("secretName", secret);
        if !leaf.usages.contains(&Usage::ClientAuth) {
            spec.entry("usages").push(node!(Usage::ClientAuth));
        }
        spec.remove("ipAddresses");
        let name = format!("{secret}-tls");
        let name = own::free_name(wiring, &[Kind::Certificate], leaf.namespace, name);
        let body = node!({"spec": spec.to_json()});
        let certificate = own::object(CERTIFICATE, leaf.namespace, &name, body);
        let description = format!("writes Secret {secret}, for another part of the product");
        own::emit(wiring, Verb::Issue, certificate, &description, &leaf.because)?;
    }
    Ok(())
}

fn choose_lifetimes(
    wiring: &Wiring,
    leaves: &[Leaf],
    ca: Option<Lifetime>,
) -> Vec<Option<Lifetime>> {
    let choose =
        |leaf: &Leaf| lifetime::choose(wiring, (&leaf.servers, &leaf.secret), leaf.earlier, ca);
    leaves.iter().map(choose).collect()
}

/// The issuer that the leaves had before, else a new CA's.
fn private_issuer(wiring: &mut Wiring, leaves: &[Leaf]) -> Attempt<Signing> {
    let (first, issuance) = (&leaves[0], &wiring.facts.issuance);
    let mut servers = leaves.iter().flat_map(|leaf| &leaf.servers);
    let ca_secret = servers.clone().find_map(|server| server.ca_secret());
    let adopted = servers.clone().find_map(|server| server.adopted_ca());
    let ca_name = servers.clone().find_map(|server| server.endpoint.given().ca_name.as_deref());
    let is_usable = |leaf: &Certificate| {
        ca_secret.is_none_or(|name| name == issuance.root(*leaf).secret_name())
    };
    let Some(earlier) = servers.find_map(|server| server.earlier).filter(is_usable) else {
        let stem = ca_name.map_or(first.stem, stem_of_ca);
        let name = format!("{stem}-selfsigned");
        let name = own::free_name(wiring, &[Kind::Issuer], first.namespace, name);
        let issuer =
            own::object(ISSUER, first.namespace, &name, node!({"spec": {"selfSigned": {}}}));
        own::emit(wiring, Verb::Emit, issuer, "", &first.because)?;
        let lifetimes = choose_lifetimes(wiring, leaves, Some(Lifetime::of_new_ca(wiring.config)));
        let home = ca_secret.map(|secret| (secret, adopted));
        let owner = (first.namespace, first.stem, ca_name);
        let ca = add_ca(wiring, owner, home, &issuer_ref(&name), &lifetimes, &first.because)?;
        return Ok(Signing { reference: issuer_ref(&ca), ca: Some(ca), lifetimes });
    };
    let evidence = Evidence::of(earlier.object, format!("{earlier} is from an earlier run"));
    let because = Conclusion::new("it keeps the CA that it has", [evidence]);
    let chain = issuance.chain(earlier);
    let issuers = chain.iter().filter_map(|&link| issuance.issuer(link));
    for own in issuers.chain(chain[1..].iter().map(|ca| ca.object)).filter(|object| object.is_own())
    {
        own::carry_on(wiring, own, &because);
    }
    follow_issuers(wiring, earlier, &because);
    follow_ca_settings(wiring, earlier, first.servers[0]);
    let lifetimes = choose_lifetimes(wiring, leaves, Lifetime::of_ca_above(wiring, earlier));
    lifetime::cover_earlier(wiring, earlier, &lifetimes);
    Ok(Signing {
        reference: wiring.changes.current(earlier.object)["spec"]["issuerRef"].clone(),
        ca: chain[1..].last().filter(|ca| ca.is_own()).map(|ca| ca.object.name.to_owned()),
        lifetimes,
    })
}

/// Corrects each `issuerRef` in a chain that a rename has left behind.
pub fn follow_issuers(wiring: &mut Wiring, leaf: Certificate, because: &Conclusion) {
    let issuance = &wiring.facts.issuance;
    for link in issuance.chain(leaf) {
        if let Some(issuer) = issuance.missed_issuer(link) {
            let description = format!("issuerRef names {}", issuer.name);
            wiring.edit(Verb::Edit, link.object, &description, because, |draft| {
                draft.entry("spec").entry("issuerRef").set("name", issuer.name);
            });
        }
    }
}

/// The reference to the user's issuer, for this many leaves that must share a CA.
pub fn own_issuer(
    wiring: &Wiring,
    namespace: &str,
    leaves: usize,
    issuer: &IssuerRef,
) -> Attempt<Node> {
    let kind = if issuer.is_cluster_scoped() { Kind::ClusterIssuer } else { Kind::Issuer };
    let object = wiring.install.resolve(kind, namespace, &issuer.name);
    if let Some(object) =
        object.filter(|found| found.spec().get("selfSigned").is_some() && leaves > 1)
    {
        let reason = format!("{object} is self-signed, and these servers need one CA");
        return Err(Obstacle::new(reason, "name a CA issuer in `issuerRef`, or none"));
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

/// The Service that a private CA of this name was named after.
fn stem_of_ca(name: &str) -> &str {
    let name = name.trim_end_matches("-certwire");
    name.strip_suffix("-ca").unwrap_or(name)
}

/// Adds a CA and its Issuer, and returns the name of both: `given`, or else one after `service`.
/// `home` is the Secret in which a server expects its CA, with the CA that the server made there
/// if that is to be adopted. `leaves` are the results of [`lifetime::choose`].
pub fn add_ca(
    wiring: &mut Wiring,
    (namespace, service, given): (&str, &str, Option<&str>),
    home: Option<(&str, Option<MadeCa>)>,
    self_signed: &Node,
    leaves: &[Option<Lifetime>],
    because: &Conclusion,
) -> Attempt<String> {
    let kinds = [Kind::Certificate, Kind::Issuer, Kind::Secret];
    let chosen = || own::free_name(wiring, &kinds, namespace, format!("{service}-ca"));
    let (name, stem) = (given.map_or_else(chosen, String::from), given.map_or(service, stem_of_ca));
    let (secret, adopted) = home.unwrap_or((&name, None));
    let usual = Lifetime::above(Lifetime::SHORT.duration);
    let mut certificate = node!({"spec": {
        "isCA": true,
        "commonName": common_name(stem, "-ca"),
        "secretName": secret,
        "duration": duration::format(usual.duration),
        "renewBefore": duration::format(usual.renew_before),
        "revisionHistoryLimit": 1,
        "privateKey": {"algorithm": "ECDSA", "size": 256, "rotationPolicy": "Never"},
        "issuerRef": self_signed.to_json(),
    }});
    match adopted {
        Some(own) => {
            own_ca::adopt(own, certificate.entry("spec"));
            own_ca::ask_for_label(wiring, namespace, secret);
        }
        None => policy::apply_to_ca(wiring.config, (stem, namespace), certificate.entry("spec")),
    }
    lifetime::cover(wiring.config, leaves, certificate.entry("spec"));
    if wiring.config.ca.has_identity() && adopted.is_none() {
        warn_about_new_identity(wiring, namespace, secret);
    }
    let certificate = own::object(CERTIFICATE, namespace, &name, certificate);
    own::emit(wiring, Verb::Emit, certificate, "", because)?;
    let issuer =
        own::object(ISSUER, namespace, &name, node!({"spec": {"ca": {"secretName": secret}}}));
    own::emit(wiring, Verb::Emit, issuer, "", because)?;
    Ok(name)
}

/// Brings a CA of an earlier run in line with `ca`.
pub fn follow_ca_settings(wiring: &mut Wiring, leaf: Certificate, server: &Server) {
    let (config, ca) = (wiring.config, wiring.facts.issuance.root(leaf));
    if !(ca.is_own() && ca.is_ca()) || server.adopted_ca().is_some() {
        return;
    }
    let stem = stem_of_ca(ca.object.name);
    wiring.edit(Verb::Edit, ca.object, "follows `ca`", &Conclusion::configured("ca"), |draft| {
        policy::apply_to_ca(config, (stem, ca.object.namespace), draft.entry("spec"))
    });
    let changes =
        |field: &str| wiring.changes.current(ca.object)["spec"][field] != ca.object.spec()[field];
    if ["commonName", "subject", "privateKey"].into_iter().any(changes) {
        warn_about_new_identity(wiring, ca.object.namespace, ca.secret_name());
    }
}

fn warn_about_new_identity(wiring: &mut Wiring, namespace: &str, secret: &str) {
    wiring.report.warn(
        format!(
            "`ca` sets the key or subject of the CA in Secret {namespace}/{secret}; changing \
             those of a live CA is a cut-over, not a renewal"
        ),
        "if the cluster has that CA with other values, delete the Secret after the apply, wait \
         until each caBundle has both CAs, and then renew its leaves",
        None,
    );
}

/// The `spec` of `leaf`. What is not derived from the install comes from the user's settings, then
/// from the Certificate that it replaces, and then from the defaults.
pub fn leaf_spec(
    settings: &CertificateSettings,
    leaf: &Leaf,
    chosen: Option<Lifetime>,
    issuer: &Node,
) -> Node {
    const DERIVED: [&str; 6] =
        ["commonName", "dnsNames", "ipAddresses", "secretName", "usages", "issuerRef"];
    let mut spec = node!({
        "commonName": leaf.common_name,
        "dnsNames": leaf.dns_names,
        "ipAddresses": leaf.ip_addresses,
        "secretName": leaf.secret,
        "duration": duration::format(Lifetime::SHORT.duration),
        "renewBefore": duration::format(Lifetime::SHORT.renew_before),
        "revisionHistoryLimit": 1,
        "usages": [],
        // The policy is written out because its default changed in cert-manager 1.18.
        "privateKey": {"algorithm": "RSA", "size": 2048, "rotationPolicy": "Always"},
        "issuerRef": issuer.to_json(),
    });
    let vendors = leaf.servers.iter().find_map(|server| server.leaf()).filter(|old| !old.is_own());
    // A vendor's lifetime was chosen for its own issuer, and could outlast the new CA.
    for (old, dropped) in [(vendors, &lifetime::FIELDS[..]), (leaf.earlier, &[])] {
        let fields = old.into_iter().flat_map(|old| old.object.spec().entries());
        for (key, value) in
            fields.filter(|(key, _)| !DERIVED.contains(key) && !dropped.contains(key))
        {
            spec.set(key, Node::from(value.to_json()));
        }
        if spec["privateKey"].get("rotationPolicy").is_none() {
            spec.entry("privateKey").set("rotationPolicy", "Always");
        }
    }
    if spec.get("renewBeforePercentage").is_some() {
        spec.remove("renewBefore");
    }
    for &(key, value) in &leaf.secret_labels {
        spec.entry("secretTemplate").entry("labels").set(key, value.text());
    }
    let recipes = leaf.servers.iter().filter_map(|server| server.endpoint.recipe);
    for (key, value) in recipes.flat_map(|recipe| &recipe.secret_annotations) {
        spec.entry("secretTemplate").entry("annotations").set(key, value.as_str());
    }
    lifetime::apply(chosen, settings, &mut spec);
    policy::apply_to_leaf(settings, (leaf.stem, leaf.namespace), &mut spec);

    let mut usages = leaf.usages.clone();
    usages.insert(Usage::DigitalSignature);
    let is_rsa = matches!(spec["privateKey"]["algorithm"].text(), "" | "RSA");
    usages.extend(is_rsa.then_some(Usage::KeyEncipherment));
    spec.set("usages", node!(usages));
    for field in ["commonName", "dnsNames", "ipAddresses"] {
        if spec[field].items().is_empty() && spec[field].text().is_empty() {
            spec.remove(field);
        }
    }
    spec
}
