//! cert-manager's objects in the input: which Certificate writes a Secret, and who signs it.

use super::certificate::Certificate;
use super::install::Install;
use super::kind::Kind;
use super::object::Object;
use super::pending::Pending;
use crate::multimap::MultiMap;

pub struct Issuance<'a> {
    install: &'a Install<'a>,
    /// Where a ClusterIssuer's CA lives.
    cluster_namespace: &'a str,
    by_secret: MultiMap<(&'a str, &'a str), Certificate<'a>>,
    by_dns_name: MultiMap<&'a str, Certificate<'a>>,
    issuers: MultiMap<&'a str, &'a Object<'a>>,
    /// By namespace.
    read_back: MultiMap<&'a str, Certificate<'a>>,
}

pub enum Signer<'a> {
    Itself,
    /// A CA that is a Certificate in the input.
    Ca(Certificate<'a>),
    /// An issuer, or its CA, outside the input.
    Outside,
}

/// An issuer of the type `ca`, with the Secret that it signs from.
pub struct CaIssuer<'a> {
    pub object: &'a Object<'a>,
    /// Where cert-manager looks for the Secret.
    pub namespace: &'a str,
    pub secret: &'a str,
}

impl<'a> Issuance<'a> {
    pub fn new(install: &'a Install<'a>, cluster_namespace: &'a str) -> Self {
        let certificates = || install.all(Kind::Certificate).map(|object| Certificate { object });
        let by_secret =
            |found: Certificate<'a>| ((found.object.namespace, found.secret_name()), found);
        let by_name = |found: Certificate<'a>| found.dns_names().map(move |name| (name, found));
        let read_back = certificates().filter(|found| found.object.is_read_back);
        Self {
            install,
            cluster_namespace,
            by_secret: certificates().map(by_secret).collect(),
            by_dns_name: certificates().flat_map(by_name).collect(),
            issuers: install.all(Kind::Issuer).map(|issuer| (issuer.namespace, issuer)).collect(),
            read_back: read_back.map(|found| (found.object.namespace, found)).collect(),
        }
    }

    pub fn certificates(&self) -> impl Iterator<Item = Certificate<'a>> + use<'a> {
        self.install.all(Kind::Certificate).map(|object| Certificate { object })
    }

    pub fn certificate(&self, namespace: &str, name: &str) -> Option<Certificate<'a>> {
        self.install.get(Kind::Certificate, namespace, name).map(|object| Certificate { object })
    }

    /// The Certificates that write a Secret.
    pub fn writers(&self, namespace: &str, secret: &str) -> Vec<Certificate<'a>> {
        self.by_secret.get(&(namespace, secret)).into()
    }

    /// The Certificates that list exactly this name.
    pub fn naming(&self, host: &str) -> Vec<Certificate<'a>> {
        self.by_dns_name.get(&host).into()
    }

    /// The unfinished cut-overs of the server at `host`, whose pods still serve from `secret`.
    pub fn leaving(&self, host: &str, secret: &str) -> impl Iterator<Item = Pending<'a>> {
        let all = self.naming(host).into_iter().filter_map(Pending::of);
        all.filter(move |pending| pending.old_secret == Some(secret))
    }

    /// The leaves in generated parts that were made for Services which are all gone.
    pub fn orphans(&self, namespace: &str) -> Vec<Certificate<'a>> {
        let suffix = format!(".{namespace}.svc");
        let is_orphan = |leaf: &&Certificate<'a>| {
            let mut services =
                leaf.dns_names().filter_map(|name| name.strip_suffix(&suffix)).peekable();
            services.peek().is_some()
                && services.all(|name| self.install.get(Kind::Service, namespace, name).is_none())
        };
        self.read_back.get(&namespace).iter().filter(is_orphan).copied().collect()
    }

    /// The issuer that `certificate` means, even if a rename has left its `issuerRef` behind.
    pub fn issuer(&self, certificate: Certificate<'a>) -> Option<&'a Object<'a>> {
        let (reference, name) = (certificate.issuer_ref(), certificate.issuer_name());
        let kind = match (reference["group"].text(), reference["kind"].text()) {
            ("" | "cert-manager.io", "" | "Issuer") => Kind::Issuer,
            ("" | "cert-manager.io", "ClusterIssuer") => Kind::ClusterIssuer,
            _ => return None,
        };
        let namespace = certificate.object.namespace;
        // A vendor's new Issuer may have taken the name of the one that certwire's objects mean.
        let own = self.install.own(kind, namespace, name).filter(|_| certificate.is_own());
        own.or_else(|| self.install.resolve(kind, namespace, name)).or_else(|| {
            // An overlay gives the Issuer the same prefix and suffix as the Certificate.
            let renamed = |issuer: &&&Object| {
                issuer.name.split_once(name).is_some_and(|(prefix, suffix)| {
                    certificate.object.name.starts_with(prefix)
                        && certificate.object.name.ends_with(suffix)
                })
            };
            let issuers = Some(self.issuers.get(&namespace));
            let issuers = issuers.filter(|_| kind == Kind::Issuer && !name.is_empty())?;
            let mut candidates = issuers.iter().filter(renamed);
            candidates.next().copied().filter(|_| candidates.next().is_none())
        })
    }

    /// The issuer that `certificate` means but, as written, does not name.
    pub fn missed_issuer(&self, certificate: Certificate<'a>) -> Option<&'a Object<'a>> {
        self.issuer(certificate).filter(|issuer| issuer.name != certificate.issuer_name())
    }

    pub fn ca_issuer(&self, certificate: Certificate<'a>) -> Option<CaIssuer<'a>> {
        let object = self.issuer(certificate)?;
        let namespace =
            if object.kind == Kind::Issuer { object.namespace } else { self.cluster_namespace };
        Some(CaIssuer { object, namespace, secret: object.spec()["ca"]["secretName"].as_str()? })
    }

    pub fn signer(&self, certificate: Certificate<'a>) -> Signer<'a> {
        if self.issuer(certificate).is_some_and(|it| it.spec().get("selfSigned").is_some()) {
            return Signer::Itself;
        }
        let writers = self.ca_issuer(certificate).map(|it| self.writers(it.namespace, it.secret));
        writers.and_then(|all| all.first().copied()).map_or(Signer::Outside, Signer::Ca)
    }

    /// Who signs the topmost Certificate of the chain.
    pub fn root_signer(&self, certificate: Certificate<'a>) -> Signer<'a> {
        self.signer(self.root(certificate))
    }

    /// `certificate`, then each CA above it that is in the input.
    pub fn chain(&self, certificate: Certificate<'a>) -> Vec<Certificate<'a>> {
        let mut chain = vec![certificate];
        while let Signer::Ca(ca) = self.signer(chain[chain.len() - 1])
            && chain.len() < 8
            && chain.iter().all(|link| link.object.id != ca.object.id)
        {
            chain.push(ca);
        }
        chain
    }

    pub fn root(&self, certificate: Certificate<'a>) -> Certificate<'a> {
        self.chain(certificate).pop().unwrap_or(certificate)
    }

    /// Whether the CA injected from `source` can verify `leaf`. Issuers outside the input might.
    pub fn may_verify(&self, source: Certificate, leaf: Certificate) -> bool {
        let (one, other) = (self.root(source), self.root(leaf));
        one.object.id == other.object.id
            || matches!((self.signer(one), self.signer(other)), (Signer::Outside, Signer::Outside))
    }
}
