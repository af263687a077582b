//! The namespace of objects that name none, inferred from the references to them.

use std::collections::BTreeSet;

use super::{Kind, Object};
use crate::hash::{HashMap, HashSet};
use crate::placeholder;
use crate::yaml::Node;

/// The one namespace that all references agree on. A stream is applied with one `--namespace`.
/// `None` too if no object needs one.
pub fn infer<'a>(objects: &[Object<'a>]) -> Option<&'a str> {
    let is_lacking = |object: &Object| {
        object.namespace.is_empty()
            && object.kind != Kind::Other
            && !object.kind.is_cluster_scoped()
    };
    if !objects.iter().any(is_lacking) {
        return None;
    }
    let known: HashSet<_> =
        objects.iter().map(|object| (object.kind, object.namespace, object.name)).collect();
    let mut votes = BTreeSet::new();
    let mut vote = |kind, reference: &'a Node| {
        let (namespace, name) = (reference["namespace"].text(), reference["name"].text());
        if known.contains(&(kind, "", name)) && !known.contains(&(kind, namespace, name)) {
            votes.insert(namespace);
        }
    };
    let mut subjects = Vec::new();
    for object in objects.iter().filter(|object| object.caveat.is_none()) {
        for webhook in object.node["webhooks"].items() {
            vote(Kind::Service, &webhook["clientConfig"]["service"]);
        }
        vote(Kind::Service, &object.spec()["service"]);
        vote(Kind::Service, &object.spec()["conversion"]["webhook"]["clientConfig"]["service"]);
        subjects.extend(object.node["subjects"].items());
    }
    for subject in subjects {
        vote(Kind::ServiceAccount, subject);
    }
    if votes.is_empty() {
        votes = selecting_services(objects);
    }
    votes.retain(|namespace| !namespace.is_empty() && !placeholder::is_unresolved(namespace));
    votes.first().copied().filter(|_| votes.len() == 1)
}

/// The namespaces of Services whose selector fits only pods that have no namespace.
fn selecting_services<'a>(objects: &[Object<'a>]) -> BTreeSet<&'a str> {
    let mut labelled: HashMap<_, HashSet<&str>> = HashMap::default();
    for object in objects {
        for (key, value) in object.spec()["template"]["metadata"]["labels"].entries() {
            labelled.entry((key, value.text())).or_default().insert(object.namespace);
        }
    }
    let all_in = |service: &Object, namespace| {
        service.spec()["selector"].entries().all(|(key, value)| {
            labelled.get(&(key, value.text())).is_some_and(|seen| seen.contains(namespace))
        })
    };
    let services = objects.iter().filter(|object| object.kind == Kind::Service);
    services
        .filter(|service| all_in(service, "") && !all_in(service, service.namespace))
        .map(|service| service.namespace)
        .collect()
}
