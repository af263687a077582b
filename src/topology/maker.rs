//! Who makes a server's certificate today.

use super::bootstrap::{Suspects, may_write_consumers};
use super::{Injection, Server, Topology, is_own, script};
use crate::k8s::rbac::Request;
use crate::k8s::{Container, Kind, Object, Workload, secret};

pub const SERVICE_CA_ANNOTATIONS: [&str; 2] = [
    "service.beta.openshift.io/serving-cert-secret-name",
    "service.alpha.openshift.io/serving-cert-secret-name",
];

/// Whether `service` has OpenShift's service CA write the Secret `name`.
pub(super) fn asks_service_ca(service: &Object, name: &str) -> bool {
    SERVICE_CA_ANNOTATIONS.iter().any(|key| service.annotation(key) == Some(name))
}

#[derive(Clone, Copy)]
pub enum Maker<'a> {
    /// With its Certificate, if that is in the input.
    CertManager(Option<&'a Object<'a>>),
    /// This Secret, from an earlier run with `provider: offline`.
    Offline(&'a Object<'a>),
    /// This Secret, written into the manifests.
    Inline(&'a Object<'a>),
    /// The server's `bootstraps`.
    Bootstrap,
    InitContainer(Container<'a>),
    /// OpenShift's service CA.
    ServiceCa,
    /// This SealedSecret, ExternalSecret, SOPS-encrypted Secret or the like.
    Supplied(&'a Object<'a>),
    /// The server's `rotators`.
    Itself,
    /// The server makes one up, and its APIService does not verify it.
    Unverified,
    /// The Secret is mounted, and nothing makes it.
    Nobody,
    Unknown,
}

impl Server<'_> {
    pub fn is_on_cert_manager(&self) -> bool {
        matches!(self.maker, Maker::CertManager(_))
    }

    /// Its maker, as a phrase.
    pub fn mechanism(&self) -> String {
        match self.maker {
            Maker::CertManager(_) => "cert-manager".into(),
            Maker::Offline(_) => "a pair minted offline".into(),
            Maker::Inline(_) => "an inline Secret".into(),
            Maker::Bootstrap if self.bootstraps.iter().any(|it| it.approves_csr) => {
                "a CSR deployer".into()
            }
            Maker::Bootstrap if self.bootstraps.iter().any(|it| it.workload.is_batch()) => {
                "a bootstrap Job".into()
            }
            Maker::Bootstrap => "a certificate deployer".into(),
            Maker::InitContainer(_) => "an init container".into(),
            Maker::ServiceCa => "the OpenShift service CA".into(),
            Maker::Supplied(object) => object.to_string(),
            Maker::Itself => "self-managed".into(),
            Maker::Unverified => "insecureSkipTLSVerify".into(),
            Maker::Nobody => "a Secret that nothing makes".into(),
            Maker::Unknown => "unknown".into(),
        }
    }
}

pub(super) fn rotators<'a>(
    topology: &Topology<'a>,
    suspects: &Suspects<'a>,
    server: &Server<'a>,
) -> Vec<Workload<'a>> {
    let Some(container) = server.backend() else { return Vec::new() };
    let volumes =
        server.pair.secret.iter().flat_map(|name| topology.secrets.volumes(server.namespace, name));
    let mut candidates: Vec<_> = [container.workload]
        .into_iter()
        .chain(volumes.map(|it| it.0))
        .chain(suspects.companions(topology, server))
        .collect();
    candidates.sort_by_key(|it| (it.object.kind, it.object.name));
    candidates.dedup_by_key(|it| it.id());
    candidates.retain(|&workload| {
        let permissions = topology.rbac.permissions(workload);
        let requests_csrs = permissions.intends(
            &["create"],
            Request::cluster("certificates.k8s.io", "certificatesigningrequests"),
        );
        !workload.is_batch()
            && server.bootstraps.iter().all(|it| it.workload.id() != workload.id())
            && (requests_csrs || may_write_consumers(topology, server, &permissions))
    });
    candidates
}

pub(super) fn identify<'a>(topology: &Topology<'a>, server: &Server<'a>) -> Maker<'a> {
    let secret = server.pair.secret.as_deref();
    if let Some(leaf) =
        secret.and_then(|name| topology.issuance.writers(server.namespace, name).first().copied())
    {
        return Maker::CertManager(Some(leaf));
    }
    let injections: Vec<_> =
        topology.consumers_of(server).into_iter().map(|it| topology.injection(it)).collect();
    if let Some(source) = injections.iter().find_map(|injection| injection.source()) {
        let mut named = topology.issuance.naming(&server.host()).into_iter();
        let serves = !source.spec()["isCA"].is_true() && source.namespace == server.namespace;
        return Maker::CertManager(
            named.find(|it| topology.issuance.may_verify(source, it)).or(serves.then_some(source)),
        );
    }
    let maker = without_cert_manager(topology, server);
    let asked = injections.iter().any(|it| !matches!(it, Injection::None));
    if let [leaf] = topology.issuance.naming(&server.host())[..]
        && (matches!(maker, Maker::Nobody | Maker::Unknown) || (asked && secret.is_none()))
    {
        return Maker::CertManager(Some(leaf));
    }
    // A Certificate that is kept apart from the install is unknown, not missing.
    let outside = injections.iter().any(|injection| match injection {
        Injection::Elsewhere => {
            !matches!(maker, Maker::Bootstrap | Maker::Inline(_) | Maker::Offline(_))
        }
        Injection::Outside { namespace, .. } => {
            *namespace == server.namespace && matches!(maker, Maker::Nobody | Maker::Unknown)
        }
        _ => false,
    });
    if outside { Maker::CertManager(None) } else { maker }
}

fn without_cert_manager<'a>(topology: &Topology<'a>, server: &Server<'a>) -> Maker<'a> {
    let (pair, namespace) = (&server.pair, server.namespace);
    let name = pair.secret.as_deref().unwrap_or_default();
    let inline = topology.install.get(Kind::Secret, namespace, name);
    if let Some(supplier) = inline
        .filter(|it| secret::is_sops_encrypted(it))
        .or(topology.secrets.supplier(namespace, name))
    {
        return Maker::Supplied(supplier);
    }
    if server.service.is_some_and(|it| asks_service_ca(it, name)) {
        return Maker::ServiceCa;
    }
    if let Some(inline) = inline.filter(|it| !secret::is_empty(it)) {
        return if is_own(inline) { Maker::Offline(inline) } else { Maker::Inline(inline) };
    }
    if !server.bootstraps.is_empty() {
        return Maker::Bootstrap;
    }
    if let Some(container) = init_container(topology, server) {
        return Maker::InitContainer(container);
    }
    // A pod that waits for the Secret cannot be what makes it.
    let starts_without = |it: &Workload| {
        it.secret_sources().all(|source| source.name() != name || source.is_optional())
    };
    if server.rotators.iter().any(|it| inline.is_some() || starts_without(it)) {
        return Maker::Itself;
    }
    if pair.secret.is_some() || pair.through_api {
        return Maker::Nobody;
    }
    let unverified =
        server.is_called() && topology.calls_to(server).all(|(_, call)| call.skips_verification());
    if unverified { Maker::Unverified } else { Maker::Unknown }
}

/// An init container that fills an emptyDir from which the server reads its pair.
fn init_container<'a>(topology: &Topology<'a>, server: &Server<'a>) -> Option<Container<'a>> {
    let shared = server.pair.mount.as_ref().filter(|mount| mount.is_empty_dir())?;
    server.backend()?.workload.init_containers().find(|&container| {
        container.mounts().any(|mount| mount.volume_index == shared.volume_index)
            && script::says_certificates(container, &script::text(topology.install, container))
    })
}

impl<'a> Maker<'a> {
    /// The init container, if it clearly does nothing but make the pair.
    pub fn dedicated_init_container(self) -> Option<Container<'a>> {
        match self {
            Self::InitContainer(it)
                if script::only_runs_openssl(it) && it.mounts().count() == 1 =>
            {
                Some(it)
            }
            _ => None,
        }
    }
}
