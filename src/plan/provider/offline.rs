//! The offline provider: mints Secrets and CA bundles here, and keeps those that are still good.

use std::collections::BTreeSet;

use time::OffsetDateTime;

use super::interface::Provider;
use super::leaf::Leaf;
use super::lifetime;
use super::policy::common_name;
use super::private_key;
use crate::change::Verb;
use crate::config::{Algorithm, Config, Encoding, IssuerRef, ReadableKey, Usage};
use crate::diagnostic::{Attempt, Obstacle};
use crate::k8s::secret::{self, CA_KEY, CERT_KEY, KEY_KEY};
use crate::k8s::{Consumer, Kind, Object};
use crate::pki::Certificate;
use crate::pki::mint::{Authority, Request};
use crate::plan::engine::own;
use crate::plan::engine::wiring::Wiring;
use crate::plan::steps::consumers::Trust;
use crate::plan::steps::ports;
use crate::topology::{Maker, Server};
use crate::yaml::{Node, node};

const TLS_TYPE: &str = "kubernetes.io/tls";

pub struct Offline;

impl Provider for Offline {
    fn headline(&self) -> &'static str {
        "has a pair minted offline"
    }

    fn runs_in_cluster(&self) -> bool {
        false
    }

    fn may_replace_certificates(&self, _: &Config) -> bool {
        true
    }

    fn must_replace(&self, _: &Config, _: &[&Server]) -> bool {
        true
    }

    fn check(&self, _: &Wiring, servers: &[&Server]) -> Attempt {
        let key =
            ReadableKey { algorithm: Some(Algorithm::Ecdsa), encoding: Some(Encoding::Pkcs8) };
        let remedy = "use cert-manager for this install";
        private_key::check(servers, key, remedy)?;
        let needs_more = |it: &&&Server| it.keeps_own_ca() || !it.further_secrets().is_empty();
        if let Some(recipe) = servers.iter().find(needs_more).and_then(|it| it.endpoint.recipe) {
            let reason = format!("{} needs more than a pair and a CA's certificate", recipe.name);
            return Err(Obstacle::new(reason, remedy));
        }
        ports::stay_apart(servers)
    }

    fn take_over(&self, wiring: &mut Wiring, leaf: &Leaf, _: &[Leaf]) {
        for server in &leaf.servers {
            let is_left = |name: &&str| *name != leaf.secret && Some(*name) != server.ca_secret();
            let old = server.pair.secret.filter(is_left);
            let minted =
                old.and_then(|name| own::earlier(wiring, Kind::Secret, leaf.namespace, name));
            let certificate = server.earlier.map(|it| it.object);
            wiring.changes.retire(minted.into_iter().chain(certificate), &server.made_by);
        }
    }

    fn issue(
        &self,
        wiring: &mut Wiring,
        leaves: &[Leaf],
        consumers: &[&Consumer],
    ) -> Attempt<Trust> {
        mint(wiring, leaves, consumers)
    }

    fn issue_extra(&self, wiring: &mut Wiring, leaf: Leaf, _: Option<&IssuerRef>) -> Attempt {
        wiring.changes.retire(leaf.earlier.map(|own| own.object), &leaf.because);
        mint(wiring, &[leaf], &[]).map(drop)
    }
}

fn mint(wiring: &mut Wiring, leaves: &[Leaf], consumers: &[&Consumer]) -> Attempt<Trust> {
    let (environment, settings) = (wiring.environment, &wiring.config.certificate);
    let (now, until) = (environment.now, environment.now + settings.duration());
    let failed = |cause| {
        let reason = format!("its certificate could not be minted: {cause}");
        Obstacle::new(reason, "check its names, and `ca`")
    };
    let earlier: Vec<_> =
        leaves.iter().map(|leaf| minted_earlier(wiring, leaf.namespace, &leaf.secret)).collect();
    let mut due: Vec<_> = leaves.iter().zip(&earlier).collect();
    due.retain(|(leaf, old)| !old.is_some_and(|old| is_good(wiring, leaf, old)));

    // An old CA stays trusted until it expires, since pods serve the old pair for a while yet.
    let old_cas = earlier.iter().flatten().flat_map(|old| secret::certificates(old, CA_KEY));
    let mut trusted: Vec<_> = old_cas.collect();
    let generated = match &environment.authority {
        None if !due.is_empty() => Some(
            Authority::generate(&common_name(leaves[0].stem, "-ca"), now, until).map_err(failed)?,
        ),
        _ => None,
    };
    let authority = environment.authority.as_ref().or(generated.as_ref());
    trusted.extend(authority.map(|authority| authority.certificate.clone()));
    let own = bundle(trusted.clone(), now);

    for (leaf, _) in due {
        let request = Request {
            common_name: &leaf.common_name,
            dns_names: &leaf.dns_names,
            ip_addresses: &leaf.ip_addresses,
            server_auth: leaf.usages.contains(&Usage::ServerAuth),
            client_auth: leaf.usages.contains(&Usage::ClientAuth),
        };
        let Some(authority) = authority else { continue };
        let pair = authority.sign(&request, now, until).map_err(failed)?;
        let data = node!({
            CERT_KEY: secret::encode(&pair.certificate),
            KEY_KEY: secret::encode(&pair.key),
            CA_KEY: own,
        });
        let end = until.min(authority.certificate.not_after).date();
        let description = format!("holds a pair that is valid until {end}");
        let body = node!({"type": secret_type(wiring, leaf), "data": data.to_json()});
        write_secret(wiring, leaf, &leaf.secret, body, &description)?;
        warn_about_key(wiring, leaf);
        lifetime::warn_about_expiry(wiring, &leaf.servers, settings.renew_before());
    }
    for leaf in leaves {
        if let Some(name) = leaf.servers.iter().find_map(|server| server.ca_secret()) {
            let body = node!({"type": "Opaque", "data": {CERT_KEY: own}});
            write_secret(wiring, leaf, name, body, "holds the CA")?;
        }
    }
    if wiring.config.keep_ca_bundle {
        let calls = consumers.iter().flat_map(|consumer| &consumer.calls);
        trusted.extend(calls.flat_map(|call| call.bundle().into_certificates()));
    }
    Ok(Trust::Bundle(bundle(trusted, now)))
}

fn minted_earlier<'a>(
    wiring: &Wiring<'_, 'a>,
    namespace: &str,
    name: &str,
) -> Option<&'a Object<'a>> {
    own::earlier(wiring, Kind::Secret, namespace, name)
        .filter(|own| !secret::is_sops_encrypted(own))
}

fn is_good(wiring: &Wiring, leaf: &Leaf, old: &Object) -> bool {
    let (environment, settings) = (wiring.environment, &wiring.config.certificate);
    let Some(certificate) = secret::certificates(old, CERT_KEY).into_iter().next() else {
        return false;
    };
    let signers = match &environment.authority {
        Some(authority) => vec![authority.certificate.clone()],
        None => secret::certificates(old, CA_KEY),
    };
    // A pair that ends with the user's CA would be no longer for being renewed.
    let ca_end = environment.authority.as_ref().map(|ca| ca.certificate.not_after);
    let capped = ca_end.is_some_and(|end| end <= certificate.not_after);
    let fresh = capped || environment.now + settings.renew_before() < certificate.not_after;
    fresh
        && certificate.not_before <= environment.now
        && leaf.dns_names.iter().all(|name| certificate.dns_names.contains(name))
        && leaf.ip_addresses.iter().all(|address| certificate.ip_addresses.contains(address))
        && (certificate.client_auth || !leaf.usages.contains(&Usage::ClientAuth))
        && (certificate.server_auth || !leaf.usages.contains(&Usage::ServerAuth))
        && certificate.fits_key(&secret::value(old, KEY_KEY)) == Some(true)
        && signers.iter().any(|ca| ca.not_after > environment.now && certificate.is_signed_by(ca))
}

/// The unexpired CAs, newest first and each once, in base64.
fn bundle(certificates: Vec<Certificate>, now: OffsetDateTime) -> String {
    let valid = certificates.into_iter().filter(|certificate| certificate.not_after > now);
    let sorted: BTreeSet<_> =
        valid.map(|certificate| (certificate.not_before, certificate.pem())).collect();
    secret::encode(&sorted.into_iter().rev().map(|(_, pem)| pem).collect::<String>())
}

/// A live Secret's type cannot be changed, so the new one has the type that the old one had.
fn secret_type<'a>(wiring: &Wiring<'_, 'a>, leaf: &Leaf) -> &'a str {
    if let Some(old) = wiring.install.secret(leaf.namespace, &leaf.secret) {
        return old.node["type"].as_str().unwrap_or("Opaque");
    }
    let opaque = leaf.servers.iter().any(|server| match server.maker {
        Maker::Bootstrap => !server.secret_writes().any(|write| write.is_tls_type),
        Maker::Itself => server.pair.secret.is_some() && !server.pair.through_api,
        _ => false,
    });
    if opaque { "Opaque" } else { TLS_TYPE }
}

fn write_secret(
    wiring: &mut Wiring,
    leaf: &Leaf,
    name: &str,
    body: Node,
    description: &str,
) -> Attempt {
    let Some(old) = minted_earlier(wiring, leaf.namespace, name) else {
        let mut secret = own::object(("v1", "Secret"), leaf.namespace, name, body);
        for &(key, value) in leaf.secret_labels.iter().filter(|_| name == leaf.secret) {
            secret.entry("metadata").entry("labels").set(key, value.text());
        }
        return own::emit(wiring, Verb::Issue, secret, description, &leaf.because);
    };
    wiring.edit(Verb::Issue, old, description, &leaf.because, |draft| {
        draft.set("data", body["data"].clone())
    });
    Ok(())
}

fn warn_about_key(wiring: &mut Wiring, leaf: &Leaf) {
    let secret = format!("Secret {}/{}", leaf.namespace, leaf.secret);
    let help = "keep it out of git, or encrypt it with SOPS first";
    wiring.report.warn(format!("{secret} holds a private key"), help, None);
    if !wiring.environment.is_saved {
        let message = "a host that runs certwire on every build will mint a new CA each time, and \
            each apply will break calls";
        let help = "save the output and render that from then on, or use `render --in-place`";
        wiring.report.warn(message.into(), help, None);
    }
}
