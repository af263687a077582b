//! The objects of an install that one of its own webhooks must admit.

use indexmap::IndexMap;

use super::context::Context;
use super::webhook::Interceptor;
use crate::k8s::selector::Labels;
use crate::k8s::{Install, Kind, Object};
use crate::topology::admission::Request;

/// How many objects of one resource are tried against each webhook, so that the time stays linear.
const MAX_OBJECTS: usize = 256;

/// By API group, and then by resource.
pub(super) struct ObjectsByGroup<'a>(IndexMap<&'a str, IndexMap<String, Resource<'a>>>);

struct Resource<'a> {
    is_namespaced: bool,
    objects: Vec<&'a Object<'a>>,
}

impl<'a> ObjectsByGroup<'a> {
    pub fn new(install: &'a Install<'a>) -> Self {
        let crds = install.all(Kind::CustomResourceDefinition).map(Object::spec);
        let crds: IndexMap<_, _> =
            crds.map(|spec| ((spec["group"].text(), spec["names"]["kind"].text()), spec)).collect();
        let mut groups = IndexMap::<_, IndexMap<_, _>>::new();
        for object in install.objects().iter().filter(|it| !it.is_local_config() && !it.is_live()) {
            let (group, _) = object.api_version().rsplit_once('/').unwrap_or_default();
            let (name, is_namespaced) = match crds.get(&(group, object.kind_name())) {
                Some(crd) => {
                    (crd["names"]["plural"].text().into(), crd["scope"].text() != "Cluster")
                }
                None => (plural(object.kind_name()), !object.kind.is_cluster_scoped()),
            };
            let resource = Resource { is_namespaced, objects: Vec::new() };
            groups.entry(group).or_default().entry(name).or_insert(resource).objects.push(object);
        }
        Self(groups)
    }
}

/// The name of a kind's resource, as kubectl guesses it where it has no CRD.
fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with('s') => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

/// Those of the objects that `is_wanted` accepts whose `operation` is sure to reach `webhook`.
pub(super) fn by<'a>(
    cx: &Context<'a>,
    webhook: &Interceptor,
    operation: &str,
    is_wanted: impl Fn(&Object, Option<&str>) -> bool,
) -> Vec<&'a Object<'a>> {
    let (groups, mut found) = (&cx.objects.0, Vec::new());
    let rules = webhook.entry.rules().items().iter();
    let mut names: Vec<_> = rules.flat_map(|rule| rule["apiGroups"].strings()).collect();
    if names.contains(&"*") {
        names = groups.keys().copied().collect();
    }
    names.sort_unstable();
    names.dedup();
    for group in names {
        for (resource, Resource { is_namespaced, objects }) in
            groups.get(group).into_iter().flatten()
        {
            let is_admitted = |object: &&&Object| {
                let namespace = is_namespaced.then_some(object.namespace);
                let version = object.api_version().rsplit('/').next().unwrap_or_default();
                let labels = Labels::of(object.labels());
                let request = Request { operation, group, version, resource, namespace, labels };
                is_wanted(object, namespace) && webhook.is_sure_to_get(cx, &request)
            };
            found.extend(objects.iter().take(MAX_OBJECTS).filter(is_admitted));
        }
    }
    found
}
