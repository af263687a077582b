//! Moves certwire's own leaves to an `issuerRef` that was set after they were made.
//!
//! Under `cutover`, a stand-in Certificate from the new issuer first gets its CA into the bundles.

use super::reissue;
use crate::change::{Stage, Verb};
use crate::config::Config;
use crate::diagnostic::{Attempt, Conclusion};
use crate::k8s::Certificate;
use crate::k8s::pending::Pending;
use crate::plan::cutover::live;
use crate::plan::cutover::schedule::Schedule;
use crate::plan::engine::wiring::Wiring;
use crate::plan::provider::certificates;
use crate::plan::provider::leaf::{self, Leaf};
use crate::topology::Server;

pub fn is_changing(config: &Config, leaf: Certificate) -> bool {
    leaf.is_own()
        && config.issuer_ref.as_ref().is_some_and(|new| !reissue::names(leaf.issuer_ref(), new))
}

/// Returns the Certificate that consumers must now take their CA from, if that changes.
pub fn follow(
    wiring: &mut Wiring,
    servers: &[&Server],
    leaves: &[Certificate],
) -> Attempt<Option<String>> {
    let (issuance, because) = (&wiring.facts.issuance, Conclusion::configured("issuerRef"));
    let Some(&first) = leaves.first().filter(|_| leaves.iter().all(|leaf| leaf.is_own())) else {
        return Ok(None);
    };
    let name = format!("{}-next", first.object.name);
    let stand_in = issuance.certificate(first.object.namespace, &name).filter(|own| own.is_own());
    let reference = match &wiring.config.issuer_ref {
        Some(issuer) => {
            certificates::own_issuer(wiring, first.object.namespace, leaves.len(), issuer)?
        }
        None => first.issuer_ref().clone(),
    };
    let moves = wiring.config.issuer_ref.is_some()
        && leaves.iter().any(|leaf| *leaf.issuer_ref() != reference);
    if moves && wiring.terms.stage != Stage::Last {
        let leaf = Leaf {
            secret: name.clone(),
            name,
            progress: Pending::annotations(Some(&Pending {
                stage: live::stage_to_record(wiring, stand_in),
                ..Pending::default()
            })),
            ..leaf::all(wiring, servers)?.swap_remove(0)
        };
        let issuer = wiring.config.issuer_ref.as_ref();
        let source = format!("{}/{}", leaf.namespace, leaf.name);
        certificates::issue(wiring, &[leaf], issuer)?;
        live::describe_stage(wiring, servers, &Schedule::AT_ONCE);
        return Ok(Some(source));
    }
    wiring.changes.retire(stand_in.map(|own| own.object), &because);
    if !moves {
        let root = Some(issuance.root(first)).filter(|root| root.is_own()).unwrap_or(first);
        return Ok(stand_in.map(|_| root.object.qualified_name()));
    }
    for leaf in leaves {
        wiring.edit(Verb::Edit, leaf.object, "follows `issuerRef`", &because, |draft| {
            draft.entry("spec").set("issuerRef", reference.clone())
        });
    }
    Ok(Some(first.object.qualified_name()))
}
