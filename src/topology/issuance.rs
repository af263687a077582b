//! cert-manager's objects in the input: which Certificate writes a Secret, and who signs it.

use std::collections::HashMap;
use std::time::Duration;

use crate::k8s::{Install, Kind, Object};

pub struct Issuance<'a> {
    install: &'a Install<'a>,
    /// Where a ClusterIssuer's CA lives.
    cluster_namespace: &'a str,
    by_secret: HashMap<(&'a str, &'a str), Vec<&'a Object<'a>>>,
    by_dns_name: HashMap<&'a str, Vec<&'a Object<'a>>>,
    issuers: HashMap<&'a str, Vec<&'a Object<'a>>>,
}

pub enum Signer<'a> {
    Itself,
    /// A CA that is a Certificate in the input.
    Ca(&'a Object<'a>),
    /// An issuer, or its CA, outside the input.
    Outside,
}

impl<'a> Issuance<'a> {
    pub(super) fn new(install: &'a Install<'a>, cluster_namespace: &'a str) -> Self {
        let mut issuance = Self {
            install,
            cluster_namespace,
            by_secret: HashMap::new(),
            by_dns_name: HashMap::new(),
            issuers: HashMap::new(),
        };
        for certificate in install.all(Kind::Certificate) {
            let secret = (certificate.namespace, certificate.spec()["secretName"].text());
            issuance.by_secret.entry(secret).or_default().push(certificate);
            for name in certificate.spec()["dnsNames"].strings() {
                issuance.by_dns_name.entry(name).or_default().push(certificate);
            }
        }
        for issuer in install.all(Kind::Issuer) {
            issuance.issuers.entry(issuer.namespace).or_default().push(issuer);
        }
        issuance
    }

    /// The Certificates that write a Secret.
    pub fn writers(&self, namespace: &str, secret: &str) -> Vec<&'a Object<'a>> {
        self.by_secret.get(&(namespace, secret)).cloned().unwrap_or_default()
    }

    /// The Certificates that list exactly this name.
    pub fn naming(&self, host: &str) -> Vec<&'a Object<'a>> {
        self.by_dns_name.get(host).cloned().unwrap_or_default()
    }

    /// The issuer that `certificate` means, even if a rename has left its `issuerRef` behind.
    pub fn issuer(&self, certificate: &Object<'a>) -> Option<&'a Object<'a>> {
        let reference = &certificate.spec()["issuerRef"];
        let name = reference["name"].text();
        let kind = match (reference["group"].text(), reference["kind"].text()) {
            ("" | "cert-manager.io", "" | "Issuer") => Kind::Issuer,
            ("" | "cert-manager.io", "ClusterIssuer") => Kind::ClusterIssuer,
            _ => return None,
        };
        self.install.resolve(kind, certificate.namespace, name).or_else(|| {
            // The prefix or suffix that the Certificate got, the Issuer got too.
            let renamed = |issuer: &&&Object| {
                issuer.name.split_once(name).is_some_and(|(prefix, suffix)| {
                    certificate.name.starts_with(prefix) && certificate.name.ends_with(suffix)
                })
            };
            let mut candidates = self
                .issuers
                .get(certificate.namespace)
                .filter(|_| kind == Kind::Issuer && !name.is_empty())?
                .iter()
                .filter(renamed);
            candidates.next().copied().filter(|_| candidates.next().is_none())
        })
    }

    /// The issuer that `certificate` means but, as written, does not name.
    pub fn missed_issuer(&self, certificate: &Object<'a>) -> Option<&'a Object<'a>> {
        self.issuer(certificate)
            .filter(|issuer| issuer.name != certificate.spec()["issuerRef"]["name"].text())
    }

    pub fn signer(&self, certificate: &Object<'a>) -> Signer<'a> {
        let Some(issuer) = self.issuer(certificate) else { return Signer::Outside };
        if issuer.spec().get("selfSigned").is_some() {
            return Signer::Itself;
        }
        let namespace =
            if issuer.kind == Kind::Issuer { issuer.namespace } else { self.cluster_namespace };
        let secret = issuer.spec()["ca"]["secretName"].as_str();
        secret
            .and_then(|secret| self.writers(namespace, secret).first().copied())
            .map_or(Signer::Outside, Signer::Ca)
    }

    /// `certificate`, then each CA above it that is in the input.
    pub fn chain(&self, certificate: &'a Object<'a>) -> Vec<&'a Object<'a>> {
        let mut chain = vec![certificate];
        while let Signer::Ca(ca) = self.signer(chain[chain.len() - 1])
            && chain.len() < 8
            && chain.iter().all(|link| link.id != ca.id)
        {
            chain.push(ca);
        }
        chain
    }

    pub fn root(&self, certificate: &'a Object<'a>) -> &'a Object<'a> {
        self.chain(certificate).pop().unwrap_or(certificate)
    }

    /// Whether the CA injected from `source` can verify `leaf`. Issuers outside the input might.
    pub fn may_verify(&self, source: &'a Object<'a>, leaf: &'a Object<'a>) -> bool {
        let (one, other) = (self.root(source), self.root(leaf));
        one.id == other.id
            || matches!((self.signer(one), self.signer(other)), (Signer::Outside, Signer::Outside))
    }

    /// A Certificate's lifetime, after cert-manager's default.
    pub fn duration(certificate: &Object) -> Duration {
        crate::duration::parse(certificate.spec()["duration"].text())
            .unwrap_or(Duration::from_hours(2160))
    }

    /// How long before its end a Certificate is renewed, after cert-manager's default.
    pub fn renew_before(certificate: &Object) -> Duration {
        let (spec, duration) = (certificate.spec(), Self::duration(certificate));
        let percentage = spec["renewBeforePercentage"]
            .as_int()
            .map(|it| duration / 100 * it.clamp(0, 100) as u32);
        crate::duration::parse(spec["renewBefore"].text()).or(percentage).unwrap_or(duration / 3)
    }

    /// Whether its `usages` rule out serving. No extended usage at all is fine for Go.
    pub fn lacks_server_auth(certificate: &Object) -> bool {
        let usages = &certificate.spec()["usages"];
        usages.lists("client auth") && !usages.lists("server auth") && !usages.lists("any")
    }
}
