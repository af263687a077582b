//! The labels and annotations that new objects get, beside certwire's own.

use crate::change::{Verb, stamp};
use crate::config::{Existing, Version};
use crate::diagnostic::Conclusion;
use crate::k8s::Object;
use crate::plan::engine::wiring::Wiring;
use crate::topology::{Server, Topology};
use crate::yaml::Node;

/// How the labels begin by which a deployment tool knows its objects. It would prune a Secret that
/// has one and is not in its manifests.
const OWNERSHIP: [&str; 10] = [
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "applyset.kubernetes.io/",
    "argocd.argoproj.io/",
    "configsync.gke.io/",
    "helm.toolkit.fluxcd.io/",
    "kapp.k14s.io/",
    "kustomize.toolkit.fluxcd.io/",
    "objectset.rio.cattle.io/",
    "controller.cert-manager.io/",
];

/// The labels of the Secret that the manifests ship for `server`, for the one that replaces it.
pub fn carried_labels<'a>(server: &Server<'a>) -> Vec<(&'a str, &'a Node)> {
    let labels = server.pair.shipped.into_iter().flat_map(|old| old.labels().entries());
    let is_carried = |(key, value): &(&str, &Node)| {
        // A version would make the Certificate stale at each release of the vendor's.
        let is_version = key.ends_with("version") || Version::in_tag(value.text()).is_some();
        !is_version && !OWNERSHIP.iter().any(|start| key.starts_with(start))
    };
    labels.filter(is_carried).collect()
}

/// The objects of an earlier run, if there is anything to set on them.
pub fn to_stamp<'a>(topology: &Topology<'a>) -> Vec<&'a Object<'a>> {
    let config = topology.config;
    let is_wanted = config.existing != Existing::Leave
        && !(config.labels.is_empty() && config.annotations.is_empty());
    topology.install.objects().iter().filter(|object| is_wanted && object.is_own()).collect()
}

pub fn stamp_earlier(wiring: &mut Wiring, objects: &[&Object]) {
    let (config, because) = (wiring.config, Conclusion::configured("labels"));
    wiring.report.headline = "brought up to date";
    for object in objects {
        if !wiring.changes.is_removed(object) {
            let description = "follows `labels` and `annotations`";
            wiring
                .changes
                .edit(Verb::Edit, object, description, &because, |draft| stamp(config, draft));
        }
    }
}
