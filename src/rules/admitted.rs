//! The objects of an install that one of its own webhooks must admit.

use super::context::Context;
use super::resources::Resource;
use super::webhook::Interceptor;
use crate::k8s::Object;
use crate::k8s::selector::Labels;
use crate::topology::admission::Request;

/// Each webhook is tried against at most this many objects of one kind. Without a limit, the time
/// would grow as webhooks times objects.
const MAX_OBJECTS: usize = 256;

/// The objects whose `operation` is sure to reach `webhook`. `is_wanted` picks among them, and is
/// given each with its namespace.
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
                let (_, version) = object.group_version();
                let labels = Labels::of(object.labels());
                let request = Request { operation, group, version, resource, namespace, labels };
                is_wanted(object, namespace) && webhook.is_sure_to_get(cx, &request)
            };
            found.extend(objects.iter().take(MAX_OBJECTS).filter(is_admitted));
        }
    }
    found
}
