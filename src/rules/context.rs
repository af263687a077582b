//! What a rule may look at: the topology, less the objects that are not applied as they are
//! written.

use std::collections::BTreeMap;
use std::ops::Deref;

use time::OffsetDateTime;

use crate::k8s::{Certificate, Consumer};
use crate::topology::{Server, Topology};

pub(super) struct Context<'a> {
    pub topology: &'a Topology<'a>,
    pub now: OffsetDateTime,
}

impl<'a> Deref for Context<'a> {
    type Target = Topology<'a>;

    fn deref(&self) -> &Topology<'a> {
        self.topology
    }
}

impl<'a> Context<'a> {
    /// Whether the server's objects reach the cluster as they are written.
    fn is_as_written(&self, server: &Server) -> bool {
        let workload = server.backend().map(|container| container.workload.object);
        [server.service, workload, server.leaf().map(|leaf| leaf.object)]
            .into_iter()
            .flatten()
            .all(|object| object.caveat.is_none())
    }

    /// The servers that can be judged.
    pub fn judged_servers(&self) -> impl Iterator<Item = &'a Server<'a>> {
        self.topology.servers.iter().filter(|server| self.is_as_written(server))
    }

    /// The consumers whose servers can all be judged.
    pub fn judged_consumers(&self) -> impl Iterator<Item = &'a Consumer<'a>> {
        let judged = |consumer: &&Consumer| {
            self.servers_of(consumer).all(|server| self.is_as_written(server))
        };
        self.topology.consumers.iter().filter(judged)
    }

    /// Whether one of `consumer`'s servers is in a stage of a cut-over before the last.
    pub fn is_staged(&self, consumer: &Consumer) -> bool {
        self.servers_of(consumer).any(|server| server.pending().is_some())
    }

    /// The Certificates that a server or a consumer depends on.
    pub fn certificates(&self) -> Vec<Certificate<'a>> {
        let injected =
            self.judged_consumers().filter_map(|consumer| self.injection(consumer).source());
        let used = self.judged_servers().filter_map(Server::leaf).chain(injected);
        let links = used.flat_map(|certificate| self.issuance.chain(certificate));
        links.map(|link| (link.id, link)).collect::<BTreeMap<_, _>>().into_values().collect()
    }
}
