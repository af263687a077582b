//! Nothing that remains refers to a removed object.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::comparison::{Comparison, Move};
use crate::evidence::lexicon::Words;
use crate::evidence::mentions::{self, Target};
use crate::evidence::{Evidence, Obstacle, text};
use crate::k8s::permissions::Request;
use crate::k8s::{Id, Kind, Object, Workload};
use crate::plan::Failure;

pub fn check(comparison: &Comparison) -> Vec<Failure> {
    let Comparison { before, after, plan, .. } = comparison;
    let exists = |Target { kind, namespace, name }: &Target| {
        after.install.resolve(*kind, namespace, name).is_some()
            || (*kind == Kind::Secret && !after.issuance.writers(namespace, name).is_empty())
    };
    let removed = plan.removals.iter().map(|&id| &before.install[id]);
    let removed = removed.filter(|object| Target::all(object).all(|target| !exists(&target)));
    let removed = removed.flat_map(|object| Target::all(object).map(|target| (object.id, target)));
    // A Secret that a Job made is gone too, if the new pair goes into another.
    let abandoned = comparison.moves.iter().filter_map(|moved| {
        let target = Target {
            kind: Kind::Secret,
            namespace: moved.before.namespace,
            name: moved.before.pair.secret?,
        };
        (!exists(&target)).then_some((moved, target))
    });
    let readers = api_readers(comparison, abandoned.clone().collect());
    let abandoned = abandoned.map(|(moved, target)| (moved.service, target));
    let count = plan.removals.len() + comparison.moves.len();
    let mut sought: (Vec<Id>, _) = (Vec::with_capacity(count), Vec::with_capacity(count));
    sought.extend(removed.chain(abandoned));
    let (causes, targets) = sought;
    let found = mentions::find(&targets, &comparison.remaining).into_iter().filter_map(|mention| {
        let (referrer, Target { kind, name, .. }) =
            (&after.install[mention.referrer], targets[mention.target]);
        let reason = format!("{referrer} refers to {} {name}, which would be gone", kind.name());
        let obstacle =
            Obstacle::new(reason, "take that reference out").citing([mention.evidence(referrer)]);
        // A subject that does not exist is granted nothing, and the binding's others are unharmed.
        let is_subject = kind == Kind::ServiceAccount && referrer.kind.is_rbac();
        (!referrer.is_own() && !is_subject)
            .then(|| comparison.failure(causes[mention.target], Some(referrer), obstacle))
    });
    found.chain(readers).chain(orphans(comparison)).chain(selected_jobs(comparison)).collect()
}

/// Workloads whose role lists a Secret that would be gone, so that they may read it by that name.
fn api_readers(comparison: &Comparison, abandoned: Vec<(&Move, Target)>) -> Vec<Failure> {
    let after = comparison.after;
    let by_name: HashMap<_, _> =
        abandoned.iter().map(|(moved, target)| ((target.namespace, target.name), moved)).collect();
    let mut failures = Vec::new();
    for workload in after.workloads.all().filter(|_| !by_name.is_empty()) {
        let (object, namespace) = (workload.object, workload.object.namespace);
        for grant in &after.rbac.permissions(workload).grants {
            for name in grant.rule["resourceNames"].strings() {
                let Some(moved) = by_name.get(&(namespace, name)) else { continue };
                // Rights to write it were those of the maker, which has stopped.
                let request = Request::secret(namespace, name);
                if grant.allows("get", request)
                    && !after.rbac.permissions(workload).may_write(request)
                {
                    let reason = format!("{object} may read Secret {name}, which would be gone");
                    let obstacle = Obstacle::new(reason, "take that reference out");
                    let obstacle = obstacle.citing([Evidence::grant(grant)]);
                    failures.push(comparison.failure(moved.service, Some(object), obstacle));
                }
            }
        }
    }
    failures
}

/// Secrets that a pod needs, and that only a removed workload may have filled.
fn orphans(comparison: &Comparison) -> Vec<Failure> {
    let Comparison { before, after, plan, .. } = comparison;
    let made = |workload| {
        let (namespace, permissions) =
            (before.install[Workload::id(workload)].namespace, before.rbac.permissions(workload));
        let passages = Workload::all_containers(workload).flat_map(text::arguments);
        passages.flat_map(|passage| text::tokens(passage.text)).filter_map(move |name| {
            (after.secrets.is_unfilled(namespace, name)
                && !workload.waits_for_secret(name)
                && permissions.may_write(Request::secret(namespace, name)))
            .then_some(((namespace, name), workload.object))
        })
    };
    let (removed, kept): (Vec<_>, Vec<_>) =
        before.workloads.all().partition(|workload| plan.removals.contains(&workload.id()));
    let mut lost: BTreeMap<_, _> = removed.into_iter().flat_map(made).collect();
    lost.retain(|&(namespace, name), _| {
        after.issuance.writers(namespace, name).is_empty()
            && after.install.own(Kind::Secret, namespace, name).is_none()
    });
    // Until the last stage of a cut-over, pods serve from the Secret that the cluster already has.
    for Move { before, .. } in &comparison.pending {
        before.pair.secret.into_iter().for_each(|name| _ = lost.remove(&(before.namespace, name)));
    }
    if !lost.is_empty() {
        kept.into_iter().flat_map(made).for_each(|(secret, _)| _ = lost.remove(&secret));
    }
    let mut failures = Vec::new();
    for ((namespace, name), maker) in lost {
        for (user, source) in after.secrets.volumes(namespace, name) {
            let reason = format!(
                "{} needs Secret {name}, which nothing would fill without {maker}",
                user.object
            );
            let obstacle = Obstacle::new(reason, "take that volume out, or make its Secret")
                .citing([Evidence::at(user.object, source.node, "it mounts the Secret here")]);
            failures.push(comparison.failure(maker.id, Some(user.object), obstacle));
        }
    }
    failures
}

/// Commands that pick a removed Job by a label, as `kubectl wait job -l app=setup` does.
fn selected_jobs(comparison: &Comparison) -> Vec<Failure> {
    let Comparison { before, after, plan, .. } = comparison;
    let labels = |job: &Object| -> Vec<_> {
        let all =
            job.labels().entries().chain(job.spec()["template"]["metadata"]["labels"].entries());
        all.map(|(key, value)| (job.namespace.to_owned(), format!("{key}={}", value.text())))
            .collect()
    };
    let kept: HashSet<_> = after.install.all(Kind::Job).flat_map(labels).collect();
    let removed = before.install.all(Kind::Job).filter(|job| plan.removals.contains(&job.id));
    let mut lost: HashMap<_, _> =
        removed.flat_map(|job| labels(job).into_iter().map(move |label| (label, job))).collect();
    lost.retain(|label, _| !kept.contains(label));
    let mut failures = Vec::new();
    for container in
        after.workloads.all().filter(|_| !lost.is_empty()).flat_map(Workload::all_containers)
    {
        let (object, passages) = (container.workload.object, text::arguments(container));
        let selected = passages.iter().find_map(|passage| {
            let mut terms = passage.text.trim_start_matches("-l").split(',');
            terms.find_map(|term| {
                Some((passage, *lost.get(&(object.namespace.into(), term.into()))?))
            })
        });
        if let Some((passage, job)) = selected
            && passages.iter().any(|passage| Words::of(passage.text).has("job"))
        {
            let reason = format!("{object} selects {job} by a label, and that Job would be gone");
            let evidence = Evidence::at(object, passage.node, "it has the Job's label");
            let obstacle = Obstacle::new(reason, "take that reference out").citing([evidence]);
            failures.push(comparison.failure(job.id, Some(object), obstacle));
        }
    }
    failures
}
