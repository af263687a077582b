//! Everything that is known before any conclusion is drawn, indexed once.

use super::lexicon::says_leader;
use super::secrets::Secrets;
use crate::config::{Config, Recipe};
use crate::hash::HashMap;
use crate::k8s::permissions::{EDIT, Request};
use crate::k8s::rbac::Rbac;
use crate::k8s::{
    Consumer, Id, Install, Issuance, Kind, Object, ServicePort, Workload, Workloads, consumer,
    service,
};
use crate::multimap::MultiMap;
use crate::yaml::Node;

pub struct Facts<'a> {
    pub install: &'a Install<'a>,
    pub config: &'a Config,
    pub recipes: &'a [Recipe],
    pub rbac: Rbac<'a>,
    pub workloads: Workloads<'a>,
    pub issuance: Issuance<'a>,
    pub secrets: Secrets<'a>,
    pub consumers: Vec<Consumer<'a>>,
    services_by_workload: MultiMap<Id, &'a Object<'a>>,
    /// The objects that have a name which some `remove` lists.
    removable: HashMap<&'a str, Vec<&'a Object<'a>>>,
}

impl<'a> Facts<'a> {
    pub fn new(install: &'a Install<'a>, config: &'a Config, recipes: &'a [Recipe]) -> Self {
        let workloads = Workloads::new(install);
        let rbac = Rbac::new(install, &workloads);
        let selections = install.all(Kind::Service).flat_map(|service| {
            let selected = selected(&workloads, &rbac, recipes, service).into_iter();
            selected.map(move |workload| (workload.id(), service))
        });
        let services_by_workload = selections.collect();
        let listed = config.services.iter().flat_map(|service| &service.remove);
        let mut removable: HashMap<_, _> =
            listed.map(|reference| (last_element(reference), Vec::new())).collect();
        for object in install.objects() {
            for name in object.names() {
                removable.entry(name).and_modify(|namesakes| namesakes.push(object));
            }
        }
        Self {
            install,
            config,
            recipes,
            rbac,
            issuance: Issuance::new(install, &config.cert_manager_namespace),
            secrets: Secrets::new(install, &workloads),
            consumers: consumer::all(install),
            workloads,
            services_by_workload,
            removable,
        }
    }

    /// The objects that the user lists as `Kind/namespace/name`, or as `Kind/name` in `namespace`.
    pub fn listed(&self, references: &[String], namespace: &str) -> Vec<&'a Object<'a>> {
        let mut found = Vec::new();
        for reference in references {
            let has_namespace = reference.matches('/').count() > 1;
            let namesakes = self.removable.get(last_element(reference)).into_iter().flatten();
            found.extend(namesakes.filter(|object| {
                object.is_listed_in(std::slice::from_ref(reference))
                    && (has_namespace || ["", namespace].contains(&object.namespace))
            }));
        }
        found
    }

    /// Whether the input has the Secret, or something that writes it or may.
    pub fn accounts_for_secret(&self, namespace: &str, name: &str) -> bool {
        self.install.secret(namespace, name).is_some()
            || !self.issuance.writers(namespace, name).is_empty()
            || !self.secrets.suppliers(namespace, name).is_empty()
    }

    /// The long-running workloads that `service` selects.
    pub fn selected_by(&self, service: &Object) -> Vec<Workload<'a>> {
        selected(&self.workloads, &self.rbac, self.recipes, service)
    }

    /// The Services that select `workload`.
    pub fn services_of(&self, workload: Workload) -> &[&'a Object<'a>] {
        self.services_by_workload.get(&workload.id())
    }
}

fn last_element(reference: &str) -> &str {
    reference.rsplit('/').next().unwrap_or(reference)
}

fn selected<'a>(
    workloads: &Workloads<'a>,
    rbac: &Rbac<'a>,
    recipes: &[Recipe],
    service: &Object,
) -> Vec<Workload<'a>> {
    let labelled = |labels: &Node| {
        let mut found = workloads.labelled(service.namespace, labels);
        found.retain(|workload| !workload.is_batch());
        found
    };
    let selector = service::selector(service);
    let found = labelled(selector);
    // The replica that wins an election may label itself, so that only it is called.
    let is_known = |key: &str| recipes.iter().flat_map(|it| &it.own_labels).any(|own| own == key);
    let is_given_later = |(key, value): &(&str, &Node)| {
        says_leader(key) || says_leader(value.text()) || is_known(key)
    };
    let Some((key, _)) = selector.entries().filter(|_| found.is_empty()).find(is_given_later)
    else {
        return found;
    };
    let mut others = selector.clone();
    others.remove(key);
    let pods = Request { group: "", resource: "pods", namespace: service.namespace, name: "" };
    let labels_itself = |workload: Workload<'a>| {
        workload.pod_labels().get(key).is_none()
            && rbac.permissions(workload).allows_any(&EDIT, pods)
    };
    // With no other label to go by, the name of the target port picks the workload.
    let has_port = |workload: &Workload| {
        let mut targets = ServicePort::all(service).map(|port| port.target);
        targets.any(|port| {
            port.as_str().is_some()
                && workload.containers().any(|it| it.declared_port(port).is_some())
        })
    };
    let candidates = match others.entries().next() {
        None if is_known(key) => {
            workloads.running_in(service.namespace).iter().copied().filter(has_port).collect()
        }
        _ => labelled(&others),
    };
    match candidates[..] {
        [only] if labels_itself(only) => vec![only],
        _ => found,
    }
}
