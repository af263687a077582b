//! The one graph behind render, check and graph:
//! consumer → Service → container → Secret → who makes it.

pub mod admission;
mod backend;
mod bootstrap;
mod consumer;
mod flags;
mod group;
mod issuance;
mod maker;
mod pair;
mod script;
mod secrets;
mod server;
mod suspect;
mod switch;
mod trust;

use std::collections::HashMap;

pub use backend::target_port;
pub use bootstrap::Bootstrap;
pub use consumer::{Bundle, Call, Consumer, INJECT_CA_FROM};
pub use flags::{Part, part_of_file, suggests_serving};
pub use group::Group;
pub use issuance::{Issuance, Signer};
pub use maker::{Maker, SERVICE_CA_ANNOTATIONS};
pub use pair::{Evidence, File, Pair};
pub use server::Server;
pub use switch::{Switch, Throw};
pub use trust::{ALLOW_DIRECT_INJECTION, Injection};

use crate::config::Config;
use crate::config::Recipe;
use crate::k8s::rbac::Rbac;
use crate::k8s::{Id, Install, Kind, Object, Workload, Workloads};

/// Marks what certwire emitted. The value is the provider.
pub const MARK: &str = "certwire.dev/provider";

/// Whether certwire emitted it.
pub fn is_own(object: &Object) -> bool {
    object.annotation(MARK).is_some()
}

pub struct Topology<'a> {
    pub install: &'a Install<'a>,
    pub config: &'a Config,
    pub recipes: &'a [Recipe],
    pub rbac: Rbac<'a>,
    pub workloads: Workloads<'a>,
    pub issuance: Issuance<'a>,
    pub secrets: secrets::Secrets<'a>,
    pub consumers: Vec<Consumer<'a>>,
    /// Sorted by Service.
    pub servers: Vec<Server<'a>>,
    pub groups: Vec<Group>,
    servers_by_consumer: HashMap<Id, Vec<usize>>,
    services_by_workload: HashMap<Id, Vec<&'a Object<'a>>>,
}

impl<'a> Topology<'a> {
    pub fn new(install: &'a Install<'a>, config: &'a Config, recipes: &'a [Recipe]) -> Self {
        let workloads = Workloads::new(install);
        let mut topology = Self {
            install,
            config,
            recipes,
            rbac: Rbac::new(install),
            issuance: Issuance::new(install, &config.cert_manager_namespace),
            secrets: secrets::Secrets::new(install, &workloads),
            workloads,
            consumers: consumer::all(install),
            servers: Vec::new(),
            groups: Vec::new(),
            servers_by_consumer: HashMap::new(),
            services_by_workload: HashMap::new(),
        };
        for service in install.all(Kind::Service) {
            for workload in backend::selected(&topology, service) {
                topology.services_by_workload.entry(workload.id()).or_default().push(service);
            }
        }
        let mut servers = server::all(&topology);
        let suspects = bootstrap::Suspects::new(&topology, &servers);
        for server in &mut servers {
            server.pair = pair::locate(&topology, &suspects, server);
        }
        let unexplained = suspects.unexplained(&topology, &servers);
        for server in &mut servers {
            server.bootstraps = suspects.bootstraps(&topology, server, &unexplained);
            server.rotators = maker::rotators(&topology, &suspects, server);
            server.maker = maker::identify(&topology, server);
        }
        for (index, server) in servers.iter().enumerate() {
            let ids: Vec<_> = topology.consumers_of(server).iter().map(|it| it.object.id).collect();
            for id in ids {
                topology.servers_by_consumer.entry(id).or_default().push(index);
            }
        }
        topology.groups = group::all(&servers);
        topology.servers = servers;
        topology
    }

    /// The Services that select `workload`.
    pub fn services_of(&self, workload: Workload) -> &[&'a Object<'a>] {
        self.services_by_workload.get(&workload.id()).map_or(&[], Vec::as_slice)
    }

    /// The calls that reach `server`.
    pub fn calls_to(&self, server: &Server) -> impl Iterator<Item = (&Consumer<'a>, &Call<'a>)> {
        server.calls.iter().map(|&(consumer, call)| {
            (&self.consumers[consumer], &self.consumers[consumer].calls[call])
        })
    }

    /// The consumers that call `server`, each once.
    pub fn consumers_of(&self, server: &Server) -> Vec<&Consumer<'a>> {
        let mut consumers: Vec<_> = self.calls_to(server).map(|(consumer, _)| consumer).collect();
        consumers.dedup_by_key(|consumer| consumer.object.id);
        consumers
    }

    pub fn servers_of(&self, consumer: &Consumer) -> impl Iterator<Item = &Server<'a>> {
        let indexes = self.servers_by_consumer.get(&consumer.object.id);
        indexes.into_iter().flatten().map(|&index| &self.servers[index])
    }
}
