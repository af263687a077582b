//! Who uses each Secret, and which ones another tool supplies.

use std::collections::HashMap;

use crate::k8s::{Install, Kind, Object, SecretSource, Workload, Workloads};
use crate::yaml::Node;

type Index<'a, T> = HashMap<(&'a str, &'a str), Vec<T>>;

pub struct Secrets<'a> {
    install: &'a Install<'a>,
    volumes: Index<'a, (Workload<'a>, SecretSource<'a>)>,
    key_references: Index<'a, (&'a Object<'a>, &'a str)>,
    suppliers: Index<'a, &'a Object<'a>>,
}

impl<'a> Secrets<'a> {
    pub(super) fn new(install: &'a Install<'a>, workloads: &Workloads<'a>) -> Self {
        let mut secrets = Self {
            install,
            volumes: Index::new(),
            key_references: Index::new(),
            suppliers: Index::new(),
        };
        for workload in workloads.all() {
            let namespace = workload.object.namespace;
            for source in workload.secret_sources() {
                let name = secrets.current_name(namespace, source.name());
                secrets.volumes.entry((namespace, name)).or_default().push((workload, source));
            }
            for container in workload.all_containers() {
                secrets.find_key_references(workload.object, "", &container.node["env"]);
            }
        }
        for object in install.all(Kind::Other) {
            secrets.find_key_references(object, "", object.spec());
            if let Some(name) = supplied(object) {
                secrets.suppliers.entry((object.namespace, name)).or_default().push(object);
            }
        }
        secrets
    }

    fn find_key_references(&mut self, object: &'a Object<'a>, field: &'a str, node: &'a Node) {
        if let (Some(name), Some(key)) = (node["name"].as_str(), node["key"].as_str())
            && !field.starts_with("configMap")
        {
            let name = self.current_name(object.namespace, name);
            self.key_references.entry((object.namespace, name)).or_default().push((object, key));
        }
        for (field, child) in node.entries().chain(node.items().iter().map(|item| (field, item))) {
            self.find_key_references(object, field, child);
        }
    }

    /// What a reference to a Secret will read once kustomize has followed its renames.
    pub fn current_name(&self, namespace: &str, name: &'a str) -> &'a str {
        self.install.resolve(Kind::Secret, namespace, name).map_or(name, |secret| secret.name)
    }

    /// The volumes that hold the Secret.
    pub fn volumes<'s>(
        &'s self,
        namespace: &'s str,
        name: &'s str,
    ) -> Vec<(Workload<'a>, SecretSource<'a>)> {
        lookup(&self.volumes, namespace, name).collect()
    }

    /// The objects that read one key of the Secret, through `env` or a field of their own.
    pub fn key_references(&self, namespace: &str, name: &str) -> Vec<(&'a Object<'a>, &'a str)> {
        lookup(&self.key_references, namespace, name).collect()
    }

    /// A SealedSecret, an ExternalSecret or the like that becomes this Secret.
    pub fn supplier(&self, namespace: &str, name: &str) -> Option<&'a Object<'a>> {
        lookup(&self.suppliers, namespace, name).next()
    }

    /// The mounted Secrets that nothing in the input defines.
    pub(super) fn absent(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let absent = |&(namespace, name): &(&str, &str)| {
            self.install.get(Kind::Secret, namespace, name).is_none()
                && self.supplier(namespace, name).is_none()
        };
        self.volumes.keys().copied().filter(absent)
    }
}

/// Custom resources without a namespace are not given the inferred one, so they count anywhere.
fn lookup<T: Copy>(index: &Index<T>, namespace: &str, name: &str) -> std::vec::IntoIter<T> {
    let anywhere = (!namespace.is_empty()).then_some("");
    let found = std::iter::once(namespace)
        .chain(anywhere)
        .filter_map(|namespace| index.get(&(namespace, name)));
    found.flatten().copied().collect::<Vec<_>>().into_iter()
}

/// The name of the Secret that a custom resource has an operator write.
fn supplied<'a>(object: &Object<'a>) -> Option<&'a str> {
    let spec = object.spec();
    let names = [
        &spec["target"]["name"],
        &spec["destination"]["name"],
        &spec["secretName"],
        &spec["secretTemplates"][0]["name"],
        &spec["secretObjects"][0]["secretName"],
        &spec["template"]["metadata"]["name"],
    ];
    let kind = object.kind_name();
    (kind.contains("Secret") || kind.ends_with("Certificate"))
        .then(|| names.into_iter().find_map(Node::as_str).unwrap_or(object.name))
}
