//! The first stage: which container answers TLS behind each Service.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use super::backend;
use super::products::Products;
use crate::config::{FurtherPair, Recipe, ServiceSettings};
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::evidence::Facts;
use crate::evidence::lexicon::{
    says_leader, says_other_use, says_reload, says_webhook, suggests_serving,
};
use crate::k8s::field::{Field, Mistyped};
use crate::k8s::service::{self, Target};
use crate::k8s::{Call, Consumer, Container, Kind, Object, ServicePort, Setting, Workload};
use crate::recipes::Product;

/// Flags that only a server built on `k8s.io/apiserver` is likely to have.
const API_SERVER_FLAGS: [&str; 6] = [
    "secure-port",
    "etcd-servers",
    "cert-dir",
    "tls-cipher-suites",
    "authentication-kubeconfig",
    "requestheader-client-ca-file",
];

/// A flag which shows that `container` is built on `k8s.io/apiserver`.
pub fn api_server_flag(container: Container<'_>) -> Option<&Setting> {
    API_SERVER_FLAGS.iter().find_map(|flag| container.flag(flag))
}

/// A port of a Service, and one container that answers there.
pub struct Endpoint<'a> {
    /// The Service's namespace and name.
    pub namespace: &'a str,
    pub name: &'a str,
    pub service: Option<&'a Object<'a>>,
    /// The Service's port.
    pub port: i64,
    pub container: Attempt<Container<'a>>,
    /// Indexes of consumers and of their calls. There are none if it registers itself at run time.
    pub(super) calls: Vec<(usize, usize)>,
    /// An APIService calls it.
    pub is_aggregated: bool,
    /// What the container is, or may be.
    pub product: Option<Product<'a>>,
    /// The product's recipe, unless the manifests only suggest it.
    pub recipe: Option<&'a Recipe>,
    /// The entry of its recipe's `pairs` that it serves with, if it is not the product's main port.
    pub extra_pair: Option<&'a FurtherPair>,
    pub settings: Option<&'a ServiceSettings>,
    /// That this container serves the port.
    pub serves: Conclusion,
}

impl<'a> Endpoint<'a> {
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

    pub fn workload(&self) -> Option<Workload<'a>> {
        Some(self.backend()?.workload)
    }

    /// The names that its Service has had, the current one first.
    pub fn names(&self) -> Vec<&'a str> {
        self.service.map_or_else(|| vec![self.name], |service| service.names().collect())
    }

    /// The port that calls arrive on in the pod.
    pub fn container_port(&self) -> Option<i64> {
        let Target::Port(target) = service::target(self.service?, self.port) else { return None };
        target.as_int().or_else(|| self.backend()?.declared_port(target))
    }

    /// Whether it elects a leader and listens on controller-runtime's port, as a manager does.
    pub fn is_like_controller_runtime(&self) -> bool {
        let mut flags =
            self.backend().into_iter().flat_map(Container::settings).filter(|it| it.is_flag());
        self.container_port() == Some(9443) && flags.any(|flag| says_leader(&flag.name))
    }

    pub fn is_told_to_reload(&self) -> bool {
        let mut settings = self.backend().into_iter().flat_map(Container::settings);
        settings.any(|setting| setting.switch() == Some(true) && says_reload(&setting.name))
    }

    /// The user's entry in `services`, or a blank one.
    pub fn given(&self) -> &'a ServiceSettings {
        static BLANK: LazyLock<ServiceSettings> = LazyLock::new(ServiceSettings::default);
        self.settings.unwrap_or(&BLANK)
    }

    /// Whether the user's `remove` lists `object`.
    pub fn may_remove(&self, object: &Object) -> bool {
        object.is_listed_in(&self.given().remove)
    }

    pub fn may_remove_init_container(&self, container: Container) -> bool {
        let mut listed = self.given().remove.iter();
        listed.any(|entry| entry.strip_prefix("initContainer/") == Some(container.name()))
    }

    /// Whether the user's `certFile` says which files it opens.
    pub fn has_given_files(&self) -> bool {
        self.given().cert_file.is_some()
    }

    /// Whether the user's `ignore` lists `object`.
    pub fn ignores(&self, object: &Object) -> bool {
        object.is_listed_in(&self.given().ignore)
    }

    /// Whether the user has said, with `args` or `env`, that it will not manage its certificate.
    pub fn is_switched_by_user(&self) -> bool {
        self.given().args.is_some() || self.given().env.is_some()
    }
}

impl<'a> Facts<'a> {
    /// The calls that reach `endpoint`.
    pub fn calls_to(
        &self,
        endpoint: &Endpoint,
    ) -> impl Iterator<Item = (&Consumer<'a>, &Call<'a>)> {
        endpoint.calls.iter().map(|&(consumer, call)| {
            (&self.consumers[consumer], &self.consumers[consumer].calls[call])
        })
    }

    /// Whether some call to `endpoint` verifies its certificate.
    pub fn is_verified(&self, endpoint: &Endpoint) -> bool {
        self.calls_to(endpoint).any(|(_, call)| !call.skips_verification())
    }

    /// The consumers that call `endpoint`, each once.
    pub fn consumers_of(&self, endpoint: &Endpoint) -> Vec<&Consumer<'a>> {
        let mut consumers: Vec<_> = self.calls_to(endpoint).map(|(consumer, _)| consumer).collect();
        consumers.dedup_by_key(|consumer| consumer.object.id);
        consumers
    }
}

/// A Service's namespace, name and port.
type ServiceAddress<'a> = (&'a str, &'a str, i64);

struct EndpointFinder<'f, 'a> {
    facts: &'f Facts<'a>,
    products: Products<'f, 'a>,
}

/// All endpoints, sorted by Service.
pub fn all<'a>(facts: &Facts<'a>) -> Vec<Endpoint<'a>> {
    let finder = EndpointFinder { facts, products: Products::new(facts) };
    let mut endpoints = finder.called();
    endpoints.extend(finder.uncalled(&endpoints));
    endpoints.sort_by_key(|endpoint| (endpoint.namespace, endpoint.name, endpoint.port));
    endpoints
}

impl<'a> EndpointFinder<'_, 'a> {
    /// The endpoints at one address. `fault` is a reason not to follow it.
    fn at(
        &self,
        (namespace, name, port): ServiceAddress<'a>,
        service: Option<&'a Object<'a>>,
        calls: &[(usize, usize)],
        fault: Option<Obstacle>,
    ) -> Vec<Endpoint<'a>> {
        let facts = self.facts;
        let settings = self.products.settings((namespace, name), service);
        let wanted = settings.and_then(|settings| settings.container.as_deref());
        let found = match (fault, service) {
            (Some(fault), _) => Err(fault),
            (None, Some(service)) => backend::containers(facts, service, port, wanted),
            (None, None) => Err(Obstacle::new(
                "the Service is not in the input",
                "run certwire on the consumer, its Service and the workload together",
            )),
        };
        let consumers = || calls.iter().map(|&(index, call)| (&facts.consumers[index], call));
        let caller = consumers().next().map(|(Consumer { object, calls }, call)| {
            let fact = format!("{object} calls port {port} of Service {name}");
            Evidence::at(object, calls[call].service_node(), fact)
        });
        let endpoint = |found: Attempt<(Container<'a>, Evidence)>| {
            let container = found.as_ref().ok().map(|(container, _)| *container);
            let product = container.and_then(|container| self.products.of(container));
            let recipe = product.as_ref().and_then(Product::certain_recipe);
            let claim = match container {
                Some(container) => format!("{container} serves Service {name}"),
                None => format!("it is unknown what serves Service {name}"),
            };
            let chosen = found.as_ref().ok().map(|(_, evidence)| evidence.clone());
            let known = recipe.and(product.as_ref()).map(Product::evidence);
            let mut endpoint = Endpoint {
                namespace,
                name,
                service,
                port,
                container: found.map(|(container, _)| container),
                calls: calls.into(),
                is_aggregated: consumers().any(|(found, _)| found.object.kind == Kind::ApiService),
                product,
                recipe,
                extra_pair: None,
                settings,
                serves: Conclusion::new(
                    claim,
                    [caller.clone(), chosen, known].into_iter().flatten(),
                ),
            };
            let mut pairs = recipe.into_iter().flat_map(|recipe| &recipe.pairs);
            endpoint.extra_pair =
                pairs.find(|pair| endpoint.container_port() == Some(pair.container_port.into()));
            endpoint
        };
        match found {
            Ok(containers) => containers.into_iter().map(|found| endpoint(Ok(found))).collect(),
            Err(obstacle) => vec![endpoint(Err(obstacle))],
        }
    }

    fn called(&self) -> Vec<Endpoint<'a>> {
        let mut addresses = BTreeMap::new();
        for (index, consumer) in self.facts.consumers.iter().enumerate() {
            for (position, call) in consumer.calls.iter().enumerate() {
                let Some(reference) = &call.service else { continue };
                let written = (reference.namespace, reference.name);
                let (namespace, name) =
                    reference.object.map_or(written, |service| (service.namespace, service.name));
                let (port, fault) = match reference.port {
                    Field::Absent => (443, None),
                    Field::Value(port) => (port, None),
                    Field::Mistyped(node) => {
                        let field = Mistyped::number("port", node);
                        (0, Some(Obstacle::mistyped(consumer.object, &field)))
                    }
                };
                let entry = addresses.entry((namespace, name, port));
                entry.or_insert((reference.object, Vec::new(), fault)).1.push((index, position));
            }
        }
        let endpoints = addresses.into_iter().flat_map(|(address, (service, calls, fault))| {
            self.at(address, service, &calls, fault)
        });
        endpoints.collect()
    }

    /// Servers that no consumer in the input calls: a recipe, the user or their RBAC reveals them.
    fn uncalled(&self, called: &[Endpoint<'a>]) -> Vec<Endpoint<'a>> {
        let facts = self.facts;
        let port_of =
            |endpoint: &Endpoint| Some((endpoint.backend()?.key(), endpoint.container_port()));
        let mut known: HashSet<_> = called.iter().filter_map(port_of).collect();
        let serving: HashSet<_> = known.iter().map(|((workload, ..), _)| *workload).collect();
        let services: HashSet<_> =
            called.iter().map(|found| (found.namespace, found.name)).collect();
        let is_deployer = |&workload: &Workload<'a>| {
            facts.services_of(workload).is_empty()
                && self.registers(workload)
                && facts.rbac.permissions(workload).may_approve_csrs()
        };
        let deployers = facts.workloads.all().filter(is_deployer);
        let deployed: HashSet<_> = deployers.map(|workload| workload.object.namespace).collect();

        let mut endpoints = Vec::new();
        for service in facts.install.all(Kind::Service) {
            if services.contains(&(service.namespace, service.name)) {
                continue;
            }
            let has_one_port = ServicePort::all(service).len() == 1;
            for ServicePort { name, port, target } in ServicePort::all(service) {
                let port = port.as_int().unwrap_or_default();
                let is_https = port == 443 || says_webhook(name) || says_webhook(target.text());
                let is_webhooks = says_webhook(service.name) && !says_other_use(name);
                for endpoint in
                    self.at((service.namespace, service.name, port), Some(service), &[], None)
                {
                    let Some(container) = endpoint.backend() else { continue };
                    let is_idle = !serving.contains(&container.workload.id());
                    let recipe_port =
                        endpoint.product.as_ref().and_then(|it| it.recipe.service_port);
                    let by_recipe = endpoint.extra_pair.is_some()
                        || (is_idle && recipe_port.map(i64::from) == Some(port));
                    let by_user = endpoint.settings.is_some_and(|settings| !settings.skip)
                        && (is_https || has_one_port);
                    let by_rbac = is_idle
                        && (is_https || is_webhooks)
                        && (self.registers(container.workload)
                            || (deployed.contains(service.namespace)
                                && self.awaits_pair(container)));
                    if (by_recipe || by_user || by_rbac)
                        && port_of(&endpoint).is_some_and(|port| known.insert(port))
                    {
                        endpoints.push(endpoint);
                    }
                }
            }
        }
        endpoints
    }

    /// Whether it mounts what looks like a serving pair, and nothing in the input defines that.
    fn awaits_pair(&self, container: Container) -> bool {
        let (facts, namespace) = (self.facts, container.workload.object.namespace);
        let is_absent = |name| {
            facts.install.resolve(Kind::Secret, namespace, name).is_none()
                && facts.issuance.writers(namespace, name).is_empty()
        };
        let mut required = container.mounts().flat_map(|mount| mount.secrets());
        required.any(|source| {
            !source.is_optional() && suggests_serving(source.name()) && is_absent(source.name())
        })
    }

    /// Whether its role lets it create webhook configurations or APIServices.
    fn registers(&self, workload: Workload) -> bool {
        self.facts.rbac.permissions(workload).intends_to_register(&["create"])
    }
}
