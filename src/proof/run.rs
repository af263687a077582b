//! Runs each part of the proof.

use time::OffsetDateTime;

use super::comparison::Comparison;
use super::{calls, findings, immutable, ingress, keys, old_ca, references, stage};
use crate::k8s::Install;
use crate::plan::{Failure, Plan};
use crate::topology::Topology;

/// What would go wrong if `plan` were applied to the install of `before`.
pub fn prove(before: &Topology, plan: &Plan, now: OffsetDateTime) -> Vec<Failure> {
    let objects = plan.objects(before.install);
    let origins = objects.iter().map(|object| object.id).collect();
    let install = Install::new(objects, &before.config.namespace);
    let after = Topology::new(&install, before.config, before.recipes);
    let comparison = Comparison::new(before, &after, plan, origins);
    let parts = [
        immutable::check,
        references::check,
        keys::check,
        old_ca::check,
        ingress::check,
        calls::check,
        stage::check,
    ];
    let mut failures: Vec<_> = parts.iter().flat_map(|check| check(&comparison)).collect();
    // The rules judge a finished install, and the plan for that has been proved before its stages.
    if !plan.is_staged {
        failures.extend(findings::check(&comparison, now));
    }
    failures
}
