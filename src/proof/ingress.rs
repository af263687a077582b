//! No Ingress or the like presents the replaced certificate to clients that will not trust it.

use super::comparison::Comparison;
use crate::evidence::mentions::{self, Target};
use crate::evidence::{Obstacle, lexicon};
use crate::k8s::Kind;
use crate::plan::Failure;

pub fn check(comparison: &Comparison) -> Vec<Failure> {
    let secrets = comparison.moves.iter().filter_map(|moved| {
        let (namespace, name) = (moved.after.namespace, moved.after.pair.secret?);
        Some((moved.service, Target { kind: Kind::Secret, namespace, name }))
    });
    let (causes, targets): (Vec<_>, Vec<_>) = secrets.unzip();
    let mut ingresses = comparison.remaining.clone();
    ingresses
        .retain(|object| object.kind == Kind::Other && lexicon::says_ingress(object.kind_name()));
    let found = mentions::find(&targets, &ingresses).into_iter();
    let presented = found.filter(|mention| mention.path.contains(&"tls")).map(|mention| {
        let (ingress, name) =
            (&comparison.after.install[mention.referrer], targets[mention.target].name);
        let reason =
            format!("{ingress} presents Secret {name} too, and its clients do not know the new CA");
        let obstacle = Obstacle::new(reason, "give it a Secret of its own");
        comparison.failure(
            causes[mention.target],
            Some(ingress),
            obstacle.citing([mention.evidence(ingress)]),
        )
    });
    presented.collect()
}
