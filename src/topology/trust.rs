//! Whether a consumer's injected CA is the one that its servers present.

use super::injection::Injection;
use super::server::Server;
use super::stages::Topology;
use crate::k8s::consumer::INJECT_CA_FROM_SECRET;
use crate::k8s::permissions::Request;
use crate::k8s::{Certificate, Consumer, Kind, Signer};

pub const ALLOW_DIRECT_INJECTION: &str = "cert-manager.io/allow-direct-injection";

impl<'a> Topology<'a> {
    /// The Certificates in the input that serve `consumer`'s calls.
    pub fn leaves_of(&self, consumer: &Consumer) -> Vec<Certificate<'a>> {
        self.servers_of(consumer).filter_map(Server::leaf).collect()
    }

    /// Whether its annotation misses the Certificates in the input that serve it.
    pub fn is_misdirected(&self, consumer: &Consumer<'a>) -> bool {
        let leaves = self.leaves_of(consumer);
        match self.injection(consumer) {
            Injection::None | Injection::Elsewhere => false,
            Injection::From(source) => {
                leaves.iter().any(|&leaf| !self.issuance.may_verify(source, leaf))
            }
            // A leaf whose CA is outside the input may well be trusted through that CA.
            Injection::Outside { name, .. } => leaves.iter().any(|&leaf| {
                leaf.name.contains(name)
                    || leaf.secret_name() == name
                    || !matches!(self.issuance.signer(self.issuance.root(leaf)), Signer::Outside)
            }),
            Injection::Unresolved | Injection::Malformed => true,
        }
    }

    /// The Certificate whose Secret `consumer` asks for directly, though the Secret does not allow
    /// that.
    pub fn refused_source(&self, consumer: &Consumer<'a>) -> Option<Certificate<'a>> {
        consumer.active_injectors().next().filter(|(key, _)| *key == INJECT_CA_FROM_SECRET)?;
        let source = self.injection(consumer).source()?;
        let shipped = self.install.get(Kind::Secret, source.namespace, source.secret_name());
        let allowed = source.spec()["secretTemplate"]["annotations"]
            .get(ALLOW_DIRECT_INJECTION)
            .is_some()
            || shipped.is_some_and(|secret| secret.annotation(ALLOW_DIRECT_INJECTION).is_some());
        (!allowed).then_some(source)
    }

    /// Whether a server of `consumer`, or a companion, may write the bundle itself.
    pub fn is_self_patched(&self, consumer: &Consumer) -> bool {
        let request = Request::consumer(consumer.object.kind, consumer.object.name);
        let mut rotators = self.servers_of(consumer).flat_map(|server| &server.rotation.rotators);
        rotators.any(|&workload| {
            self.rbac.permissions(workload).allows_any(&["update", "patch"], request)
        })
    }

    /// Whether nothing shows that the server gets its Certificate's Secret.
    pub fn is_unmounted(&self, server: &Server<'a>) -> bool {
        let (Some(leaf), Some(container)) = (server.leaf(), server.backend()) else { return false };
        let (secret, workload) = (leaf.secret_name(), container.workload);
        if server.pair.secret == Some(secret) {
            return false;
        }
        let by_csi = container.mounts().any(|mount| mount.volume.get("csi").is_some());
        // A server that is told to open files does not read the Secret instead.
        let opens_files = server.pair.cert.is_some()
            && server.pair.mount.as_ref().is_none_or(|mount| !mount.is_empty_dir());
        let otherwise = || {
            workload.secret_sources().any(|source| source.name() == secret)
                || self
                    .secrets
                    .key_references(server.namespace, secret)
                    .iter()
                    .any(|reference| reference.reader.id == workload.id())
                || self
                    .rbac
                    .permissions(workload)
                    .allows_any(&["get", "list"], Request::secret(server.namespace, secret))
                || self.rbac.permissions(workload).is_partial()
        };
        !by_csi && (opens_files || !otherwise())
    }
}
