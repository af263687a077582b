//! Consumers: the objects that tell the API server whom to call and which CA to trust.

use std::cell::LazyCell;

use super::field::Field;
use super::namesake::{LostCall, Namesakes};
use super::{Install, Kind, Object, Webhook, secret};
use crate::hash::{HashMap, HashSet};
use crate::pki;
use crate::placeholder;
use crate::yaml::{Node, Step};

pub const INJECT_CA_FROM: &str = "cert-manager.io/inject-ca-from";
pub const INJECT_CA_FROM_SECRET: &str = "cert-manager.io/inject-ca-from-secret";
pub const INJECT_API_SERVER_CA: &str = "cert-manager.io/inject-apiserver-ca";

/// The annotations that ask for a `caBundle`. cainjector heeds only the first of its three.
const INJECTORS: [&str; 6] = [
    INJECT_CA_FROM_SECRET,
    INJECT_CA_FROM,
    INJECT_API_SERVER_CA,
    "service.beta.openshift.io/inject-cabundle",
    "service.alpha.openshift.io/inject-cabundle",
    RETIRED_INJECTOR,
];

/// Nothing has read this since cert-manager 0.11, but many charts still write it.
const RETIRED_INJECTOR: &str = "certmanager.k8s.io/inject-ca-from";

/// A webhook configuration, a CRD with a conversion webhook, or an APIService.
pub struct Consumer<'a> {
    pub object: &'a Object<'a>,
    pub calls: Vec<Call<'a>>,
}

/// One `clientConfig`, or an APIService's `spec`.
pub struct Call<'a> {
    pub path: Vec<Step<'static>>,
    pub node: &'a Node,
    /// The admission webhook that it belongs to.
    pub webhook: Option<&'a Node>,
    /// `None` for a `url`, and for the API server itself.
    pub service: Option<Reference<'a>>,
}

/// A reference to a Service.
pub struct Reference<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub port: Field<'a, i64>,
    pub object: Option<&'a Object<'a>>,
    /// It means `object`, but gives a name or a namespace that `object` will not have.
    pub stale: bool,
}

pub enum Bundle {
    Absent,
    /// Present, with no certificate in it.
    Placeholder,
    /// A `${VAR}` that something fills in later.
    Deferred,
    Real(Vec<pki::Certificate>),
}

impl Bundle {
    pub fn into_certificates(self) -> Vec<pki::Certificate> {
        if let Self::Real(certificates) = self { certificates } else { Vec::new() }
    }
}

impl<'a> Call<'a> {
    pub fn admission(&self) -> Option<Webhook<'a>> {
        self.webhook.map(Webhook::new)
    }

    /// Whether it belongs to an admission webhook that has no rules, and so is never made.
    pub fn is_idle(&self) -> bool {
        self.admission().is_some_and(|webhook| webhook.rules().items().is_empty())
    }

    pub fn service_node(&self) -> &'a Node {
        &self.node["service"]
    }

    /// Its `caBundle`, still in base64.
    pub fn written_bundle(&self) -> Option<&'a str> {
        self.node["caBundle"].as_str()
    }

    pub fn bundle(&self) -> Bundle {
        let Some(text) = self.written_bundle() else { return Bundle::Absent };
        match pki::certificates(&secret::decode(text)) {
            _ if placeholder::is_deferred(text) => Bundle::Deferred,
            certificates if certificates.is_empty() => Bundle::Placeholder,
            certificates => Bundle::Real(certificates),
        }
    }

    pub fn has_real_bundle(&self) -> bool {
        matches!(self.bundle(), Bundle::Real(_))
    }

    /// Whether it has no CA, and no `${VAR}` that will become one.
    pub fn lacks_bundle(&self) -> bool {
        matches!(self.bundle(), Bundle::Absent | Bundle::Placeholder)
    }

    /// Whether it goes to `default/kubernetes`, as a webhook that an aggregated API serves does.
    /// The API server calls itself with credentials and a CA of its own.
    pub fn is_to_api_server(&self) -> bool {
        is_api_server(self.service_node())
    }

    pub fn skips_verification(&self) -> bool {
        self.node["insecureSkipTLSVerify"].is_true()
    }
}

impl<'a> Consumer<'a> {
    /// Its injection annotations and their values, in order of precedence.
    pub fn injectors(&self) -> impl Iterator<Item = (&'static str, &'a Node)> + use<'a> {
        let annotations = self.object.annotations();
        INJECTORS.into_iter().filter_map(|key| Some((key, annotations.get(key)?)))
    }

    /// The injection annotations that are switched on.
    pub fn active_injectors(&self) -> impl Iterator<Item = (&'static str, &'a Node)> + use<'a> {
        self.injectors().filter(|&(key, value)| match key {
            _ if key == RETIRED_INJECTOR => false,
            _ if placeholder::is_deferred(value.text()) => true,
            INJECT_CA_FROM | INJECT_CA_FROM_SECRET => !is_blank(value),
            INJECT_API_SERVER_CA => value.text() == "true",
            _ => value.text().eq_ignore_ascii_case("true"),
        })
    }

    /// The first of its [`Self::active_injectors`].
    pub fn injector(&self) -> Option<(&'static str, &'a Node)> {
        self.active_injectors().next()
    }

    /// The blank annotations that hide one which is switched on. cainjector takes the first that
    /// is present, whatever its value: see `Configured` in
    /// <https://github.com/cert-manager/cert-manager/blob/master/pkg/controller/cainjector/sources.go>.
    pub fn blank_injectors(&self) -> impl Iterator<Item = &'static str> + use<'a> {
        let hidden = self.injector().map(|(key, _)| key);
        let hidden = hidden.filter(|key| key.starts_with("cert-manager.io/"));
        let keys = self.injectors().map(|(key, _)| key);
        keys.take_while(move |&key| hidden.is_some_and(|hidden| hidden != key))
    }

    /// Whether it is a CRD with one version, whose conversion webhook is never called.
    pub fn converts_nothing(&self) -> bool {
        self.object.spec()["versions"].items().len() == 1
    }

    /// In seconds, how long the API server waits for one of its webhooks.
    pub fn timeout(&self, webhook: &Node) -> i64 {
        Webhook::new(webhook).timeout_seconds.unwrap_or(if self.is_beta() { 30 } else { 10 })
    }

    /// No `failurePolicy` means Fail, except in v1beta1.
    pub fn fails_closed(&self, webhook: &Node) -> bool {
        let default = if self.is_beta() { "Ignore" } else { "Fail" };
        Webhook::new(webhook).failure_policy.unwrap_or(default) == "Fail"
    }

    /// Whether it is written in an API version that Kubernetes 1.22 removed.
    pub fn is_beta(&self) -> bool {
        self.object.api_version().ends_with("/v1beta1")
    }
}

/// What charts write into an injection annotation when cert-manager is turned off.
fn is_blank(value: &Node) -> bool {
    matches!(value.text(), "" | "none" | "false")
}

fn is_api_server(service: &Node) -> bool {
    (service["namespace"].text(), service["name"].text()) == ("default", "kubernetes")
}

pub fn all<'a>(install: &'a Install<'a>) -> Vec<Consumer<'a>> {
    let services = Services::new(install);
    let consumer = |object: &'a Object<'a>| {
        let call = |(path, webhook): (Vec<_>, _)| {
            let node = object.node.at(&path);
            let written = Some(&node["service"]).filter(|service| service.is_mapping());
            let service = written.filter(|service| !is_api_server(service));
            let service = service.map(|service| services.reference(object, service));
            let is_call = written.is_some() || !node["url"].is_null();
            is_call.then_some(Call { path, node, webhook, service })
        };
        Consumer { object, calls: client_configs(object).into_iter().filter_map(call).collect() }
    };
    let objects = Kind::CONSUMERS.into_iter().flat_map(|kind| install.all(kind));
    let mut all: Vec<_> = objects.map(consumer).filter(|found| !found.calls.is_empty()).collect();
    services.follow_namesakes(&mut all);
    all
}

/// The namespace and name of the Service in each of an object's calls, as they are written.
pub fn written_services<'a>(object: &Object<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let services =
        client_configs(object).into_iter().map(|(path, _)| &object.node.at(&path)["service"]);
    let services = services.filter(|service| service.is_mapping());
    services.map(|service| (service["namespace"].text(), service["name"].text()))
}

/// Whether `object` has a webhook, or is an APIService.
pub fn has_calls(object: &Object) -> bool {
    !client_configs(object).is_empty()
}

/// A JSON pointer to each `caBundle` that is written in `object`.
pub fn bundle_pointers(object: &Object) -> Vec<String> {
    let paths = client_configs(object).into_iter().map(|(path, _)| path);
    let pointer = |path: Vec<Step>| {
        let steps = path.iter().map(|step| match step {
            Step::Key(key) => format!("/{key}"),
            Step::Index(index) => format!("/{index}"),
        });
        steps.chain(["/caBundle".into()]).collect()
    };
    paths.filter(|path| object.node.at(path).get("caBundle").is_some()).map(pointer).collect()
}

/// Whether `object` is a whole consumer, and not a patch of one.
pub fn is_whole(object: &Object) -> bool {
    let mut webhooks = object.node["webhooks"].items().iter().map(Webhook::new);
    match object.kind {
        Kind::ApiService | Kind::CustomResourceDefinition => !object.spec()["group"].is_null(),
        kind => kind.is_webhook_configuration() && webhooks.any(|it| !it.rules().is_null()),
    }
}

fn client_configs<'a>(object: &Object<'a>) -> Vec<(Vec<Step<'static>>, Option<&'a Node>)> {
    use Step::{Index, Key};
    match object.kind {
        Kind::ApiService => vec![(vec![Key("spec")], None)],
        Kind::CustomResourceDefinition
            if object.spec()["conversion"]["strategy"].text() == "Webhook" =>
        {
            vec![
                (vec![Key("spec"), Key("conversion"), Key("webhook"), Key("clientConfig")], None),
                (vec![Key("spec"), Key("conversion"), Key("webhookClientConfig")], None),
            ]
        }
        _ => {
            let webhooks = object.node["webhooks"].items().iter().enumerate();
            webhooks
                .map(|(index, webhook)| {
                    (vec![Key("webhooks"), Index(index), Key("clientConfig")], Some(webhook))
                })
                .collect()
        }
    }
}

struct Services<'a> {
    install: &'a Install<'a>,
    /// The Services, by each current or earlier name. One whose name ends in `webhook-service` is
    /// listed under that too, because kubebuilder's consumers name it without its prefix.
    by_name: HashMap<&'a str, Vec<&'a Object<'a>>>,
}

impl<'a> Services<'a> {
    const SCAFFOLD: &'static str = "webhook-service";

    fn new(install: &'a Install<'a>) -> Self {
        let mut by_name: HashMap<_, Vec<&Object>> = HashMap::default();
        for service in install.all(Kind::Service) {
            for name in service
                .names()
                .chain(service.name.ends_with(Self::SCAFFOLD).then_some(Self::SCAFFOLD))
            {
                let services = by_name.entry(name).or_default();
                if services.last().is_none_or(|last| last.id != service.id) {
                    services.push(service);
                }
            }
        }
        Self { install, by_name }
    }

    fn only(&self, name: &str) -> Option<&'a Object<'a>> {
        self.by_name.get(name).filter(|services| services.len() == 1).map(|services| services[0])
    }

    /// Points each call that names the wrong namespace at the Service that it means.
    fn follow_namesakes(&self, consumers: &mut [Consumer<'a>]) {
        let reached = |consumer: &Consumer| -> HashSet<_> {
            let references = consumer.calls.iter().filter_map(|call| call.service.as_ref());
            references.filter_map(|reference| Some(reference.object?.id)).collect()
        };
        let called: HashSet<_> = consumers.iter().flat_map(reached).collect();
        let namesakes = LazyCell::new(|| Namesakes::new(self.install, called));
        for consumer in consumers {
            let source = consumer.object.annotation(INJECT_CA_FROM);
            let source = source.and_then(|source| source.split_once('/'));
            let siblings = reached(consumer);
            for call in &mut consumer.calls {
                let lost = call.service.as_ref().filter(|found| found.object.is_none());
                let Some(&Reference { namespace, name, port, .. }) = lost else { continue };
                let is_open = placeholder::is_deferred(namespace) || namespace.contains("{{");
                let beside_source = || self.install.get(Kind::Service, source?.0, name);
                let namesake = self.only(name).or_else(beside_source);
                let Some(namesake) = namesake.filter(|found| found.name == name && !is_open) else {
                    continue;
                };
                let lost = LostCall {
                    host: format!("{name}.{namespace}.svc"),
                    port: if let Field::Value(port) = port { port } else { 443 },
                    source,
                    bundle: call.bundle().into_certificates(),
                    has_sibling: siblings.contains(&namesake.id),
                };
                if namesakes.is_meant(&lost, namesake) {
                    let object = Some(namesake);
                    call.service = Some(Reference { namespace, name, port, object, stale: true });
                }
            }
        }
    }

    fn reference(&self, consumer: &Object, node: &'a Node) -> Reference<'a> {
        let (namespace, name) = (node["namespace"].text(), node["name"].text());
        let port = Field::integer(&node["port"]);
        if let Some(object) = self.install.resolve(Kind::Service, namespace, name) {
            // kustomize follows a rename in the other consumers, but not in a CRD.
            let stale = consumer.kind == Kind::CustomResourceDefinition
                && self.install.in_kustomize
                && (object.namespace, object.name) != (namespace, name);
            return Reference { namespace, name, port, object: Some(object), stale };
        }
        let object = if placeholder::is_unresolved(name) {
            self.only(Self::SCAFFOLD)
        } else if placeholder::is_unresolved(namespace)
            || placeholder::is_scaffold_service(namespace, name)
        {
            self.only(name)
        } else {
            // A Service that names no namespace may yet be applied to this one.
            self.only(name).filter(|service| service.namespace.is_empty())
        };
        let stale = object.is_some_and(|service| !service.namespace.is_empty());
        Reference { namespace, name, port, object, stale }
    }
}
