//! Sorts an install's objects under the names that a webhook's `rules` use for them: a Deployment
//! goes under the API group `apps` and the resource `deployments`.

use indexmap::IndexMap;
use kube_core::{ApiResource, GroupVersionKind};

use crate::k8s::{Install, Kind, Object};

/// The outer key is an API group, such as `apps`. The inner one is a resource, such as `deployments`.
pub(super) struct ObjectsByGroup<'a>(pub IndexMap<&'a str, IndexMap<String, Resource<'a>>>);

pub(super) struct Resource<'a> {
    pub is_namespaced: bool,
    pub objects: Vec<&'a Object<'a>>,
}

impl<'a> ObjectsByGroup<'a> {
    pub fn new(install: &'a Install<'a>) -> Self {
        let crds = install.all(Kind::CustomResourceDefinition).map(Object::spec);
        let crds: IndexMap<_, _> =
            crds.map(|spec| ((spec["group"].text(), spec["names"]["kind"].text()), spec)).collect();
        let mut groups = IndexMap::<_, IndexMap<_, _>>::new();
        for object in install.objects().iter().filter(|it| !it.is_local_config() && !it.is_live()) {
            let (group, _) = object.group_version();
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

/// The likely name of a kind's resource, for a kind whose CRD is not in the input.
fn plural(kind: &str) -> String {
    ApiResource::from_gvk(&GroupVersionKind::gvk("", "", kind)).plural
}
