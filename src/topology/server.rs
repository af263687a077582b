//! Servers: each container that answers TLS behind a Service.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Bootstrap, Maker, Pair, Topology, backend, suggests_serving};
use crate::config::ServiceSettings;
use crate::config::{FurtherPair, Recipe};
use crate::k8s::{Container, Kind, Object, Workload, normalize};
use crate::obstacle::Obstacle;

pub struct Server<'a> {
    /// The Service's namespace and name.
    pub namespace: &'a str,
    pub name: &'a str,
    pub service: Option<&'a Object<'a>>,
    /// The Service's port.
    pub port: i64,
    pub container: Result<Container<'a>, Obstacle>,
    /// Indexes of consumers and of their calls. None if it registers itself at run time.
    pub(super) calls: Vec<(usize, usize)>,
    /// An APIService calls it.
    pub aggregated: bool,
    pub recipe: Option<&'a Recipe>,
    /// It is one of its recipe's further pairs.
    pub further: Option<&'a FurtherPair>,
    pub settings: Option<&'a ServiceSettings>,
    pub pair: Pair<'a>,
    pub maker: Maker<'a>,
    pub bootstraps: Vec<Bootstrap<'a>>,
    /// Long-running workloads that have the rights to manage its certificate.
    pub rotators: Vec<Workload<'a>>,
}

impl<'a> Server<'a> {
    /// `namespace/name` of its Service.
    pub fn qualified_name(&self) -> String {
        format!("{}/{}", self.namespace, self.name).trim_start_matches('/').into()
    }

    /// The one name that the API server verifies.
    pub fn host(&self) -> String {
        format!("{}.{}.svc", self.name, self.namespace)
    }

    pub fn is_called(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn backend(&self) -> Option<Container<'a>> {
        self.container.as_ref().ok().copied()
    }

    /// The names its Service has had, the current one first.
    pub fn names(&self) -> Vec<&'a str> {
        self.service.map_or_else(|| vec![self.name], |service| service.names().collect())
    }

    /// The port that calls arrive on in the pod.
    pub fn container_port(&self) -> Option<i64> {
        let target = backend::target_port(self.service?, self.port)?;
        target.as_int().or_else(|| backend::declared_port(self.backend()?, target))
    }

    /// Whether it is known to read its pair only when it starts.
    pub fn reads_once(&self) -> bool {
        let reloads = |container: Container| {
            let settings = container.settings().into_iter().filter(|it| it.switch() == Some(true));
            settings
                .map(|it| normalize(it.name))
                .any(|name| name.contains("reload") && name.contains("cert"))
        };
        self.recipe.is_some_and(|recipe| recipe.reloads == Some(false))
            && !self.backend().is_some_and(reloads)
    }
}

struct Finder<'t, 'a> {
    topology: &'t Topology<'a>,
    settings: HashMap<&'a str, &'a ServiceSettings>,
    servers: Vec<Server<'a>>,
}

pub(super) fn all<'a>(topology: &Topology<'a>) -> Vec<Server<'a>> {
    let settings = topology.config.services.iter().map(|it| (it.name.as_str(), it)).collect();
    let mut finder = Finder { topology, settings, servers: Vec::new() };
    finder.called();
    finder.uncalled();
    let mut servers = finder.servers;
    for server in &mut servers {
        let pairs = server.recipe.into_iter().flat_map(|recipe| &recipe.pairs);
        server.further = pairs
            .into_iter()
            .find(|pair| server.container_port() == Some(pair.container_port.into()));
    }
    servers.sort_by_key(|server| (server.namespace, server.name, server.port));
    servers
}

impl<'a> Finder<'_, 'a> {
    fn recipe(&self, container: Container) -> Option<&'a Recipe> {
        self.topology.recipes.iter().find(|recipe| recipe.fits(container))
    }

    /// The servers behind one port of a Service.
    fn behind(
        &self,
        (namespace, name, port): (&'a str, &'a str, i64),
        service: Option<&'a Object<'a>>,
    ) -> Vec<Server<'a>> {
        let earlier = service.into_iter().flat_map(Object::previous_identities);
        let mut identities = [(namespace, name)].into_iter().chain(earlier);
        let settings = identities.find_map(|(namespace, name)| {
            self.settings.get(format!("{namespace}/{name}").as_str()).copied()
        });
        let containers = match service {
            Some(service) => backend::containers(
                self.topology,
                service,
                port,
                settings.and_then(|it| it.container.as_deref()),
            ),
            None => Err(Obstacle::new(
                "the Service is not in the input",
                "run certwire on the consumer, its Service and the workload together",
            )),
        };
        let containers = containers
            .map_or_else(|obstacle| vec![Err(obstacle)], |all| all.into_iter().map(Ok).collect());
        let server = |container: Result<Container<'a>, Obstacle>| Server {
            namespace,
            name,
            service,
            port,
            recipe: container.as_ref().ok().and_then(|&container| self.recipe(container)),
            container,
            calls: Vec::new(),
            aggregated: false,
            further: None,
            settings,
            pair: Pair::default(),
            maker: Maker::Unknown,
            bootstraps: Vec::new(),
            rotators: Vec::new(),
        };
        containers.into_iter().map(server).collect()
    }

    fn called(&mut self) {
        let consumers = &self.topology.consumers;
        let mut ports = BTreeMap::new();
        for (index, consumer) in consumers.iter().enumerate() {
            for (position, call) in consumer.calls.iter().enumerate() {
                let Some(reference) = &call.service else { continue };
                let (namespace, name) = reference
                    .object
                    .map_or((reference.namespace, reference.name), |it| (it.namespace, it.name));
                let entry = ports
                    .entry((namespace, name, reference.port))
                    .or_insert((reference.object, Vec::new()));
                entry.1.push((index, position));
            }
        }
        for (key, (service, calls)) in ports {
            let aggregated =
                calls.iter().any(|&(index, _)| consumers[index].object.kind == Kind::ApiService);
            for server in self.behind(key, service) {
                self.servers.push(Server { calls: calls.clone(), aggregated, ..server });
            }
        }
    }

    /// Servers that no consumer in the input calls: a recipe, the user or their RBAC reveals them.
    fn uncalled(&mut self) {
        let topology = self.topology;
        let called: HashSet<_> =
            self.servers.iter().filter_map(|it| Some(it.backend()?.workload.id())).collect();
        let mut known: HashSet<_> = self
            .servers
            .iter()
            .filter_map(|it| Some((it.backend()?.key(), it.container_port())))
            .collect();
        let deploys = |&it: &Workload<'a>| {
            topology.services_of(it).is_empty()
                && self.registers(it)
                && topology.rbac.permissions(it).may_approve_csrs()
        };
        let deployed: HashSet<_> =
            topology.workloads.all().filter(deploys).map(|it| it.object.namespace).collect();
        let services: HashSet<_> = self.servers.iter().map(|it| (it.namespace, it.name)).collect();
        for service in topology
            .install
            .all(Kind::Service)
            .filter(|it| !services.contains(&(it.namespace, it.name)))
        {
            let ports = service.spec()["ports"].items();
            for entry in ports {
                let port = entry["port"].as_int().unwrap_or_default();
                let https = port == 443
                    || says_webhook(entry["name"].text())
                    || says_webhook(entry["targetPort"].text());
                for server in self.behind((service.namespace, service.name, port), Some(service)) {
                    let Some(container) = server.backend() else { continue };
                    let uncalled = !called.contains(&container.workload.id());
                    let by_recipe = server.recipe.is_some_and(|recipe| {
                        (uncalled && recipe.service_port.map(i64::from) == Some(port))
                            || recipe.pairs.iter().any(|pair| {
                                server.container_port() == Some(pair.container_port.into())
                            })
                    });
                    let by_user =
                        server.settings.is_some_and(|it| !it.skip) && (https || ports.len() == 1);
                    let by_rbac = uncalled
                        && (https || says_webhook(service.name))
                        && (self.registers(container.workload)
                            || (deployed.contains(service.namespace)
                                && self.awaits_pair(container)));
                    if (by_recipe || by_user || by_rbac)
                        && known.insert((container.key(), server.container_port()))
                    {
                        self.servers.push(server);
                    }
                }
            }
        }
    }

    /// Whether it mounts what looks like a serving pair, and nothing in the input defines that.
    fn awaits_pair(&self, container: Container) -> bool {
        let (topology, namespace) = (self.topology, container.workload.object.namespace);
        let absent = |name| {
            topology.install.resolve(Kind::Secret, namespace, name).is_none()
                && topology.issuance.writers(namespace, name).is_empty()
        };
        container.mounts().any(|mount| {
            mount
                .secrets()
                .any(|it| !it.is_optional() && suggests_serving(it.name()) && absent(it.name()))
        })
    }

    fn registers(&self, workload: Workload<'a>) -> bool {
        self.topology.rbac.permissions(workload).intends_to_register(&["create"])
    }
}

pub(super) fn says_webhook(name: &str) -> bool {
    ["webhook", "admission", "validating", "mutating"].iter().any(|word| name.contains(word))
}
