//! A scaffold's markers in a Certificate or a ServiceMonitor that has nothing to do with a consumer,
//! such as those for metrics.

use super::server::Server;
use super::stages::Topology;
use crate::evidence::secrets::is_monitor;
use crate::hash::HashSet;
use crate::k8s::selector::{self, Answer, Labels};
use crate::k8s::{Certificate, Kind, Object};
use crate::placeholder;
use crate::yaml::Node;

/// An object in which host names stand for a Service that is still to be filled in.
pub struct Marked<'a> {
    pub object: &'a Object<'a>,
    pub hosts: Vec<&'a Node>,
    /// The Service, if only one can be meant.
    pub service: Option<&'a Object<'a>>,
}

impl<'a> Topology<'a> {
    pub fn marked(&self) -> Vec<Marked<'a>> {
        let served: HashSet<_> =
            self.servers.iter().filter_map(Server::leaf).map(|leaf| leaf.object.id).collect();
        let others =
            self.facts.issuance.certificates().filter(|it| !served.contains(&it.object.id));
        let certificates = others.filter_map(|certificate| {
            let hosts = marked(certificate.object.spec()["dnsNames"].items().iter())?;
            Some(Marked {
                object: certificate.object,
                hosts,
                service: self.presenting(certificate),
            })
        });
        let monitors =
            self.install.all(Kind::Other).filter(|it| is_monitor(it)).filter_map(|object| {
                let endpoints = object.spec()["endpoints"].items().iter();
                let hosts = marked(endpoints.map(|endpoint| &endpoint["tlsConfig"]["serverName"]))?;
                Some(Marked { object, hosts, service: only(self.scraped_by(object)) })
            });
        certificates.chain(monitors).collect()
    }

    /// The Service in front of the pods that mount `certificate`'s Secret, other than a server's.
    fn presenting(&self, certificate: Certificate<'a>) -> Option<&'a Object<'a>> {
        let facts = &self.facts;
        let users = facts.secrets.volumes(certificate.object.namespace, certificate.secret_name());
        let services = users.into_iter().flat_map(|(user, _)| facts.services_of(user)).copied();
        only(services.filter(|service| !self.is_called(service)))
    }

    fn scraped_by(&self, monitor: &'a Object<'a>) -> impl Iterator<Item = &'a Object<'a>> {
        let ports: Vec<_> =
            monitor.spec()["endpoints"].items().iter().map(|it| &it["port"]).collect();
        self.install.all(Kind::Service).filter(move |service| {
            let labels = Labels::of(service.labels());
            service.namespace == monitor.namespace
                && selector::selects(&monitor.spec()["selector"], &labels) == Answer::Yes
                && service.spec()["ports"].items().iter().any(|it| ports.contains(&&it["name"]))
        })
    }

    fn is_called(&self, service: &Object) -> bool {
        let mut called = self.servers.iter().filter(|server| server.endpoint.is_called());
        called.any(|server| server.endpoint.service.is_some_and(|own| own.id == service.id))
    }
}

/// Those of `hosts` that have a marker, if any has.
fn marked<'a>(hosts: impl Iterator<Item = &'a Node>) -> Option<Vec<&'a Node>> {
    let found: Vec<_> = hosts.filter(|host| placeholder::has_marker(host.text())).collect();
    (!found.is_empty()).then_some(found)
}

fn only<'a>(mut services: impl Iterator<Item = &'a Object<'a>>) -> Option<&'a Object<'a>> {
    let first = services.next()?;
    services.all(|other| other.id == first.id).then_some(first)
}
