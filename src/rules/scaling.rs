//! The fewest pods that a workload runs: its autoscaler's minimum, or else its `replicas`.

use super::context::Context;
use crate::k8s::{Kind, Object, Workload};

/// `None` if the manifests do not show it, as for a DaemonSet or an autoscaler that may go to zero.
pub(super) fn fewest_replicas(cx: &Context, workload: Workload) -> Option<i64> {
    let object = workload.object;
    let scales_it = |other: &&Object| {
        other.namespace == object.namespace
            && other.spec()["scaleTargetRef"]["name"].text() == object.name
    };
    match cx.install.all(Kind::Other).find(scales_it).map(Object::spec) {
        Some(scaler) => {
            let fewest = scaler["minReplicas"].as_int().or(scaler["minReplicaCount"].as_int());
            fewest.filter(|count| *count > 0)
        }
        None => object.spec()["replicas"].as_int(),
    }
}
