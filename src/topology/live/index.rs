//! Finds the live objects that have no [`Kind`] of their own.

use crate::k8s::live::{self, Address, Condition};
use crate::k8s::{Certificate, Install, Kind, Object, secret, service};
use crate::multimap::MultiMap;
use crate::pki;

const SERVICE_LABEL: &str = "kubernetes.io/service-name";
const REVISION: &str = "cert-manager.io/certificate-revision";

pub struct Index<'a> {
    install: &'a Install<'a>,
    /// By kind, namespace, and the name of the object that they belong to.
    objects: MultiMap<(&'a str, &'a str, &'a str), &'a Object<'a>>,
}

impl<'a> Index<'a> {
    pub fn new(install: &'a Install<'a>) -> Self {
        let keyed = |object: &'a Object<'a>| {
            let owner = match object.kind_name() {
                "EndpointSlice" => object.labels()[SERVICE_LABEL].as_str()?,
                "CertificateRequest" => object.annotation(secret::ISSUED_FOR)?,
                "HelmRelease" => object.name,
                _ => return None,
            };
            Some(((object.kind_name(), object.namespace, owner), object))
        };
        Self { install, objects: install.all(Kind::Other).filter_map(keyed).collect() }
    }

    fn of(&self, kind: &'a str, namespace: &'a str, owner: &'a str) -> Vec<&'a Object<'a>> {
        self.objects.get(&(kind, namespace, owner)).to_vec()
    }

    pub fn helm_release(&self, (namespace, name): (&'a str, &'a str)) -> Option<&'a Object<'a>> {
        self.of("HelmRelease", namespace, name).pop()
    }

    /// The endpoints behind a port of `service`. `None` if it has no such port.
    pub fn addresses(&self, service: &Object<'a>, port: i64) -> Option<Vec<Address<'a>>> {
        let mut ports = service::ports(service).iter();
        let name = ports.find(|own| own["port"].as_int() == Some(port))?["name"].text();
        let slices = self.of("EndpointSlice", service.namespace, service.name).into_iter();
        let mut all: Vec<_> = slices.flat_map(|slice| live::addresses(slice, name)).collect();
        // A dual-stack Service has each pod in two slices.
        all.sort_by_key(|address| address.pod);
        all.dedup_by(|one, other| one.pod.is_some() && one.pod == other.pod);
        Some(all)
    }

    /// The chain that `certificate` was last issued. A CertificateRequest shows it without the key.
    pub fn issued(&self, certificate: Certificate<'a>) -> Option<Vec<pki::Certificate>> {
        let object = certificate.object;
        let stored = self.install.secret(object.namespace, certificate.secret_name());
        let in_secret = stored.map(|found| secret::certificates(found, secret::CERT_KEY));
        let in_request = || {
            let request = self.request(certificate, object.node["status"]["revision"].as_int()?)?;
            Some(pki::certificates(&secret::decode(request.node["status"]["certificate"].text())))
        };
        in_secret.or_else(in_request).filter(|chain| !chain.is_empty())
    }

    pub fn cause_of_delay(&self, certificate: Certificate<'a>) -> Option<String> {
        let revision = certificate.object.node["status"]["revision"].as_int().unwrap_or(0);
        let ready = Condition::of(self.request(certificate, revision.saturating_add(1))?, "Ready")?;
        (!ready.is_true()).then(|| ready.cause())
    }

    fn request(&self, certificate: Certificate<'a>, revision: i64) -> Option<&'a Object<'a>> {
        let (object, revision) = (certificate.object, revision.to_string());
        let mut requests = self.of("CertificateRequest", object.namespace, object.name);
        requests.retain(|request| request.annotation(REVISION) == Some(&revision));
        requests.into_iter().max_by_key(|request| request.metadata()["creationTimestamp"].text())
    }
}
