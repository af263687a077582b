//! What a rule may look at: the topology, less the objects that are not applied as they are
//! written.

use std::collections::BTreeMap;

use time::OffsetDateTime;

use super::resources::ObjectsByGroup;
use super::target::Target;
use crate::evidence::Facts;
use crate::k8s::{Certificate, Consumer, Install};
use crate::topology::{Server, Topology};

pub(super) struct Context<'a> {
    pub topology: &'a Topology<'a>,
    pub facts: &'a Facts<'a>,
    pub install: &'a Install<'a>,
    pub now: OffsetDateTime,
    pub target: &'a Target,
    pub objects: ObjectsByGroup<'a>,
}

impl<'a> Context<'a> {
    pub fn new(topology: &'a Topology<'a>, target: &'a Target, now: OffsetDateTime) -> Self {
        let objects = ObjectsByGroup::new(topology.install);
        Self { topology, facts: &topology.facts, install: topology.install, now, target, objects }
    }

    fn is_as_written(&self, server: &Server) -> bool {
        let workload = server.endpoint.workload().map(|workload| workload.object);
        let objects = [server.endpoint.service, workload, server.leaf().map(|leaf| leaf.object)];
        objects.into_iter().flatten().all(|object| object.caveat.is_none())
    }

    /// The servers whose objects reach the cluster as they are written. No others are judged.
    pub fn judged_servers(&self) -> impl Iterator<Item = &'a Server<'a>> {
        self.topology.servers.iter().filter(|server| self.is_as_written(server))
    }

    /// Those of the [`Self::judged_servers`] that a consumer in the input calls.
    pub fn called_servers(&self) -> impl Iterator<Item = &'a Server<'a>> {
        self.judged_servers().filter(|server| server.endpoint.is_called())
    }

    /// The consumers whose servers can all be judged.
    pub fn judged_consumers(&self) -> impl Iterator<Item = &'a Consumer<'a>> {
        let judged = |consumer: &&Consumer| {
            self.topology.servers_of(consumer).all(|server| self.is_as_written(server))
        };
        self.facts.consumers.iter().filter(judged)
    }

    /// Whether one of `consumer`'s servers is in a stage of a cut-over before the last.
    pub fn is_staged(&self, consumer: &Consumer) -> bool {
        self.topology.servers_of(consumer).any(|server| server.pending().is_some())
    }

    /// The Certificates that a server or a consumer depends on.
    pub fn certificates(&self) -> Vec<Certificate<'a>> {
        let injected = self.judged_consumers().filter_map(|it| self.facts.injection(it).source());
        let used = self.judged_servers().filter_map(Server::leaf).chain(injected);
        let links = used.flat_map(|certificate| self.facts.issuance.chain(certificate));
        links.map(|link| (link.object.id, link)).collect::<BTreeMap<_, _>>().into_values().collect()
    }
}
