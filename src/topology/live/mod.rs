//! Conclusions about a running cluster: what each call would meet now.
//!
//! They are drawn from the objects that `status` lists and the handshakes that it makes, or from a
//! dump, in which a stored certificate stands in for the one that the pods present.

mod cutover;
mod index;
mod renewer;
mod server;

use time::OffsetDateTime;

pub use cutover::Progress;
pub use renewer::Renewer;
pub use server::{Expiry, Fault, LiveCall, LiveServer, Outcome};

use super::Topology;
use crate::cluster::Observed;
use index::Index;

pub struct Live<'a> {
    pub topology: &'a Topology<'a>,
    pub observed: &'a Observed,
    /// Those that a live consumer calls.
    pub servers: Vec<LiveServer<'a>>,
    index: Index<'a>,
    now: OffsetDateTime,
}

impl<'a> Live<'a> {
    /// With `only`, takes just the servers in that namespace.
    pub fn new(
        topology: &'a Topology<'a>,
        observed: &'a Observed,
        only: Option<&str>,
        now: OffsetDateTime,
    ) -> Self {
        let is_wanted = |server: &&super::Server| {
            server.endpoint.extra_pair.is_none()
                && only.is_none_or(|only| only == server.endpoint.namespace)
                && topology.calls_to(server).any(|(consumer, _)| consumer.object.is_live())
        };
        let (wanted, index) =
            (topology.servers.iter().filter(is_wanted), Index::new(topology.install));
        let servers =
            wanted.map(|it| LiveServer::new(topology, &index, observed, it, now)).collect();
        Self { topology, observed, servers, index, now }
    }

    pub fn calls(&self) -> impl Iterator<Item = (&LiveServer<'a>, &LiveCall<'a>)> {
        self.servers.iter().flat_map(|server| server.calls.iter().map(move |call| (server, call)))
    }

    /// How far each group in a cut-over has come.
    pub fn cutovers(&self) -> Vec<Progress> {
        cutover::all(self.topology, &self.index, &self.servers, self.now)
    }

    /// Why cert-manager has not issued `certificate` yet, as its latest request says.
    pub fn cause_of_delay(&self, certificate: crate::k8s::Certificate) -> Option<String> {
        self.index.cause_of_delay(certificate)
    }
}
