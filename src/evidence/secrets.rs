//! Who uses each Secret, and which ones something other than certwire fills.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use super::lexicon;
use crate::diagnostic::Evidence;
use crate::k8s::{
    Answer, Id, Import, Install, Kind, Object, SecretSource, Workload, Workloads, secret,
};
use crate::multimap::MultiMap;
use crate::yaml::Node;

/// On a Service, these have OpenShift's service CA write the Secret that they name.
pub const SERVICE_CA_ANNOTATIONS: [&str; 2] = [
    "service.beta.openshift.io/serving-cert-secret-name",
    "service.alpha.openshift.io/serving-cert-secret-name",
];

/// On an Ingress or a Gateway, these have cert-manager write each TLS Secret that it names.
const SHIM_ANNOTATIONS: [&str; 3] =
    ["cert-manager.io/issuer", "cert-manager.io/cluster-issuer", "kubernetes.io/tls-acme"];

/// By a Secret's namespace and current name.
type BySecret<'a, T> = HashMap<(&'a str, &'a str), Vec<T>>;

pub struct Secrets<'a> {
    install: &'a Install<'a>,
    volumes: BySecret<'a, (Workload<'a>, SecretSource<'a>)>,
    key_references: BySecret<'a, KeyReference<'a>>,
    suppliers: BySecret<'a, Supplier<'a>>,
    /// By namespace and name, the Secrets that a pod cannot start without.
    required: BTreeMap<(&'a str, &'a str), (&'a Object<'a>, &'a Node)>,
    /// The Secrets in the input, by each DNS name of their certificates. Few runs need it.
    by_host: OnceCell<MultiMap<String, Id>>,
}

/// A field that reads one key of a Secret or, as `envFrom` does, all of them.
#[derive(Clone, Copy)]
pub struct KeyReference<'a> {
    pub reader: &'a Object<'a>,
    pub node: &'a Node,
    pub key: Option<&'a str>,
}

/// An object that has a controller write a Secret.
#[derive(Clone, Copy)]
pub struct Supplier<'a> {
    pub object: &'a Object<'a>,
    node: &'a Node,
    /// `Unknown` for a custom resource that names the Secret, and may only read it.
    pub writes: Answer,
}

impl Supplier<'_> {
    pub fn evidence(&self, secret: &str) -> Evidence {
        let fact = match self.writes {
            Answer::Yes => format!("{} has Secret {secret} written", self.object),
            _ => format!("{} has the name of Secret {secret} here", self.object),
        };
        Evidence::at(self.object, self.node, fact)
    }
}

pub fn asks_service_ca(service: &Object, secret: &str) -> bool {
    SERVICE_CA_ANNOTATIONS.iter().any(|key| service.annotation(key) == Some(secret))
}

impl<'a> Secrets<'a> {
    pub(super) fn new(install: &'a Install<'a>, workloads: &Workloads<'a>) -> Self {
        let mut secrets = Self {
            install,
            volumes: BySecret::new(),
            key_references: BySecret::new(),
            suppliers: BySecret::new(),
            required: BTreeMap::new(),
            by_host: OnceCell::new(),
        };
        workloads.all().for_each(|workload| secrets.read_workload(workload));
        for object in install.all(Kind::Other).filter(|object| !object.is_local_config()) {
            let fields =
                object.node.entries().filter(|(key, _)| !["metadata", "status"].contains(key));
            fields.for_each(|(field, node)| secrets.read_resource(object, &mut vec![field], node));
            secrets.read_resource_name(object);
        }
        for service in install.all(Kind::Service) {
            for node in SERVICE_CA_ANNOTATIONS.map(|key| &service.annotations()[key]) {
                secrets.supply(service.namespace, service, node, Answer::Yes);
            }
        }
        for object in install.all(Kind::Secret) {
            let is_filled =
                object.annotations().entries().any(|(key, _)| lexicon::says_filled(key));
            if is_filled || secret::is_sops_encrypted(object) {
                secrets.supply(object.namespace, object, object.name_node(), Answer::Yes);
            }
        }
        secrets
    }

    /// The Secrets in the input whose certificate has this DNS name.
    pub fn naming(&self, host: &str) -> impl Iterator<Item = &'a Object<'a>> {
        let names = |object: &Object| {
            let (id, leaf) = (object.id, secret::serving_certificate(object));
            leaf.into_iter().flat_map(|leaf| leaf.dns_names).map(move |name| (name, id))
        };
        let install = self.install;
        let by_host =
            self.by_host.get_or_init(|| install.all(Kind::Secret).flat_map(names).collect());
        by_host.get(&host.to_owned()).iter().map(move |&id| &install[id])
    }

    fn read_workload(&mut self, workload: Workload<'a>) {
        let object = workload.object;
        for source in workload.secret_sources() {
            let secret = self.identity(object, source.name());
            self.volumes.entry(secret).or_default().push((workload, source));
            if !source.is_optional() {
                self.required.entry(secret).or_insert((object, source.node));
            }
        }
        for Import { node, name, key, is_optional, .. } in workload.secret_imports() {
            let (secret, reference) =
                (self.identity(object, name), KeyReference { reader: object, node, key });
            self.key_references.entry(secret).or_default().push(reference);
            if !is_optional {
                self.required.entry(secret).or_insert((object, node));
            }
        }
    }

    /// Reads the field at `path` of a resource whose schema is unknown.
    fn read_resource(&mut self, object: &'a Object<'a>, path: &mut Vec<&'a str>, node: &'a Node) {
        for (field, child) in node.entries() {
            path.push(field);
            if child.as_str().is_some() && lexicon::may_hold_name(field) {
                self.read_name(object, path, node, child);
            }
            self.read_resource(object, path, child);
            path.pop();
        }
        node.items().iter().for_each(|item| self.read_resource(object, path, item));
    }

    /// Reads `name`, the value of the last field in `path`, which stands in `parent`.
    fn read_name(
        &mut self,
        object: &'a Object<'a>,
        path: &[&str],
        parent: &'a Node,
        name: &'a Node,
    ) {
        let fields = &path[path.len().saturating_sub(2)..].join(".");
        let namespace = parent["namespace"].as_str().unwrap_or(object.namespace);
        if let Some(key) = parent["key"].as_str().filter(|_| !lexicon::says_config_map(fields)) {
            let reference = KeyReference { reader: object, node: parent, key: Some(key) };
            let secret = (namespace, self.current_name(namespace, name.text()));
            return self.key_references.entry(secret).or_default().push(reference);
        }
        let is_shim = SHIM_ANNOTATIONS.iter().any(|key| object.annotation(key).is_some());
        let is_secret = lexicon::says_secret(fields) || parent["kind"].text() == "Secret";
        let is_output = || path.iter().any(|field| lexicon::says_output(field));
        if path.iter().any(|field| ["volumes", "envFrom", "imagePullSecrets"].contains(field)) {
            return;
        }
        let is_request = lexicon::says_secret_request(object.kind_name());
        if (is_shim && (is_secret || lexicon::says_cert(fields)))
            || (is_secret && (is_request || is_output()))
            || (is_request && (is_output() || lexicon::says_metadata(fields)))
        {
            self.supply(namespace, object, name, Answer::Yes);
        } else if is_secret && is_custom(object) {
            self.supply(namespace, object, name, Answer::Unknown);
        }
    }

    /// Operators commonly call a Secret after the resource that asks for it.
    fn read_resource_name(&mut self, object: &'a Object<'a>) {
        let spec = object.spec();
        let named = [&spec["target"]["name"], &spec["destination"]["name"], &spec["secretName"]];
        if is_custom(object) && named.iter().all(|name| name.is_null()) {
            let is_request = lexicon::says_secret_request(object.kind_name());
            let writes = if is_request { Answer::Yes } else { Answer::Unknown };
            self.supply(object.namespace, object, object.name_node(), writes);
        }
    }

    fn supply(
        &mut self,
        namespace: &'a str,
        object: &'a Object<'a>,
        node: &'a Node,
        writes: Answer,
    ) {
        if let Some(name) = node.as_str() {
            let secret = (namespace, self.current_name(namespace, name));
            self.suppliers.entry(secret).or_default().push(Supplier { object, node, writes });
        }
    }

    fn identity(&self, user: &Object<'a>, name: &'a str) -> (&'a str, &'a str) {
        (user.namespace, self.current_name(user.namespace, name))
    }

    /// What a reference to a Secret will read once kustomize has followed its renames.
    pub fn current_name(&self, namespace: &str, name: &'a str) -> &'a str {
        self.install.resolve(Kind::Secret, namespace, name).map_or(name, |secret| secret.name)
    }

    /// The volumes that hold the Secret.
    pub fn volumes(&self, namespace: &str, name: &str) -> Vec<(Workload<'a>, SecretSource<'a>)> {
        lookup(&self.volumes, namespace, name)
    }

    pub fn key_references(&self, namespace: &str, name: &str) -> Vec<KeyReference<'a>> {
        lookup(&self.key_references, namespace, name)
    }

    /// The SealedSecrets, annotated Ingresses and the like that write the Secret, or may.
    pub fn suppliers(&self, namespace: &str, name: &str) -> Vec<Supplier<'a>> {
        lookup(&self.suppliers, namespace, name)
    }

    /// Whether one of its [`Self::suppliers`] is sure to write the Secret.
    pub fn is_supplied(&self, namespace: &str, name: &str) -> bool {
        self.suppliers(namespace, name).iter().any(|found| found.writes == Answer::Yes)
    }

    /// Whether a pod needs the Secret, and none of the vendor's objects defines or supplies it.
    pub fn is_missing(&self, namespace: &str, name: &str) -> bool {
        self.required.contains_key(&(namespace, name))
            && self.install.secret(namespace, name).is_none_or(Object::is_own)
            && !self.is_supplied(namespace, name)
    }

    /// Whether a pod needs the Secret, and it is missing or only a placeholder.
    pub fn is_unfilled(&self, namespace: &str, name: &str) -> bool {
        self.is_missing(namespace, name)
            || (self.required.contains_key(&(namespace, name))
                && self.install.secret(namespace, name).is_some_and(secret::is_empty)
                && !self.is_supplied(namespace, name))
    }

    /// The Secrets that are missing, each with one of its users.
    pub fn missing(&self) -> impl Iterator<Item = ((&'a str, &'a str), Evidence)> {
        let missing =
            self.required.iter().filter(|((namespace, name), _)| self.is_missing(namespace, name));
        missing.map(|(&secret, &(user, node))| {
            (secret, Evidence::at(user, node, format!("{user} needs Secret {}", secret.1)))
        })
    }
}

/// Whether it is a custom resource from which an operator could make pods or Secrets.
pub fn is_custom(object: &Object) -> bool {
    let group = object.api_version().split('/').next().unwrap_or_default();
    group.contains('.') && !group.ends_with(".k8s.io") && !is_monitor(object)
}

pub fn is_monitor(object: &Object) -> bool {
    object.kind == Kind::Other && object.kind_name().ends_with("Monitor")
}

/// Custom resources without a namespace are not given the inferred one, so they count anywhere.
fn lookup<T: Copy>(index: &BySecret<T>, namespace: &str, name: &str) -> Vec<T> {
    let namespaces = std::iter::once(namespace).chain((!namespace.is_empty()).then_some(""));
    namespaces.filter_map(|namespace| index.get(&(namespace, name))).flatten().copied().collect()
}
