//! Whether a consumer's injected CA is the one that its servers present.

use super::consumer::INJECT_CA_FROM_SECRET;
use super::{Consumer, INJECT_CA_FROM, Maker, Server, Signer, Topology};
use crate::k8s::rbac::Request;
use crate::k8s::{Kind, Object};
use crate::placeholder;

pub const ALLOW_DIRECT_INJECTION: &str = "cert-manager.io/allow-direct-injection";

/// What cainjector makes of a consumer's annotations.
#[derive(Clone, Copy)]
pub enum Injection<'a> {
    /// It is not asked to inject.
    None,
    From(&'a Object<'a>),
    /// A `$(VAR)` or a scaffold's marker.
    Unresolved,
    /// Not `namespace/name`.
    Malformed,
    /// Well formed, but no Certificate in the input has that name.
    Outside {
        namespace: &'a str,
        name: &'a str,
    },
    /// A Secret that no Certificate in the input writes, the cluster's CA, or a `${VAR}`.
    Elsewhere,
}

impl<'a> Injection<'a> {
    pub fn source(self) -> Option<&'a Object<'a>> {
        match self {
            Self::From(certificate) => Some(certificate),
            _ => None,
        }
    }
}

impl<'a> Topology<'a> {
    pub fn injection(&self, consumer: &Consumer<'a>) -> Injection<'a> {
        let first = consumer
            .active_injectors()
            .next()
            .filter(|(key, _)| key.starts_with("cert-manager.io/"));
        let Some((key, value)) = first else { return Injection::None };
        let value = value.text();
        if placeholder::is_unresolved(value) {
            return Injection::Unresolved;
        }
        let named = value
            .split_once('/')
            .filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty());
        let found = named.and_then(|(namespace, name)| match key {
            INJECT_CA_FROM_SECRET => self.issuance.writers(namespace, name).first().copied(),
            _ => self.install.get(Kind::Certificate, namespace, name),
        });
        match (found, named) {
            (Some(certificate), _) => Injection::From(certificate),
            _ if key != INJECT_CA_FROM || placeholder::is_deferred(value) => Injection::Elsewhere,
            (None, Some((namespace, name))) => Injection::Outside { namespace, name },
            (None, None) => Injection::Malformed,
        }
    }

    /// The Certificates in the input that serve `consumer`'s calls.
    pub fn leaves_of(&self, consumer: &Consumer) -> Vec<&'a Object<'a>> {
        self.servers_of(consumer).filter_map(Server::leaf).collect()
    }

    /// Whether its annotation misses the Certificates in the input that serve it.
    pub fn is_misdirected(&self, consumer: &Consumer<'a>) -> bool {
        let leaves = self.leaves_of(consumer);
        match self.injection(consumer) {
            Injection::None | Injection::Elsewhere => false,
            Injection::From(source) => {
                leaves.iter().any(|leaf| !self.issuance.may_verify(source, leaf))
            }
            // A leaf whose CA is outside the input may well be trusted through that CA.
            Injection::Outside { name, .. } => leaves.iter().any(|leaf| {
                leaf.name.contains(name)
                    || leaf.spec()["secretName"].text() == name
                    || !matches!(self.issuance.signer(self.issuance.root(leaf)), Signer::Outside)
            }),
            Injection::Unresolved | Injection::Malformed => true,
        }
    }

    /// The Certificate whose Secret `consumer` asks for directly, though the Secret does not allow
    /// that.
    pub fn refused_source(&self, consumer: &Consumer<'a>) -> Option<&'a Object<'a>> {
        consumer.active_injectors().next().filter(|(key, _)| *key == INJECT_CA_FROM_SECRET)?;
        let source = self.injection(consumer).source()?;
        let shipped =
            self.install.get(Kind::Secret, source.namespace, source.spec()["secretName"].text());
        let allowed = source.spec()["secretTemplate"]["annotations"]
            .get(ALLOW_DIRECT_INJECTION)
            .is_some()
            || shipped.is_some_and(|secret| secret.annotation(ALLOW_DIRECT_INJECTION).is_some());
        (!allowed).then_some(source)
    }

    /// Whether a server of `consumer`, or a companion, may write the bundle itself.
    pub fn is_self_patched(&self, consumer: &Consumer) -> bool {
        let request = Request::consumer(consumer.object.kind, consumer.object.name);
        let mut rotators = self.servers_of(consumer).flat_map(|server| &server.rotators);
        rotators.any(|&workload| {
            self.rbac.permissions(workload).allows_any(&["update", "patch"], request)
        })
    }

    /// Whether nothing shows that the server gets its Certificate's Secret.
    pub fn is_unmounted(&self, server: &Server<'a>) -> bool {
        let (Some(leaf), Some(container)) = (server.leaf(), server.backend()) else { return false };
        let (secret, workload) = (leaf.spec()["secretName"].text(), container.workload);
        if server.pair.secret.as_deref() == Some(secret) {
            return false;
        }
        let by_csi = container.mounts().any(|mount| mount.volume.get("csi").is_some());
        // A server that is told to open files does not read the Secret instead.
        let opens_files = server.pair.cert.is_some()
            && server.pair.mount.as_ref().is_none_or(|it| !it.is_empty_dir());
        let otherwise = || {
            workload.secret_sources().any(|source| source.name() == secret)
                || self
                    .secrets
                    .key_references(server.namespace, secret)
                    .iter()
                    .any(|(it, _)| it.id == workload.id())
                || self
                    .rbac
                    .permissions(workload)
                    .allows_any(&["get", "list"], Request::secret(server.namespace, secret))
                || self.rbac.permissions(workload).is_partial()
        };
        !by_csi && (opens_files || !otherwise())
    }
}

impl<'a> Server<'a> {
    /// The Certificate in the input that it serves with.
    pub fn leaf(&self) -> Option<&'a Object<'a>> {
        match self.maker {
            Maker::CertManager(leaf) => leaf,
            _ => None,
        }
    }
}
