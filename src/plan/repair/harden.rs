//! Makes renewals harmless in an existing setup: a stable CA above each leaf.

use crate::change::Verb;
use crate::diagnostic::{Attempt, Conclusion, Obstacle};
use crate::k8s::{Certificate, Signer};
use crate::plan::engine::wiring::Wiring;
use crate::plan::provider::certificates;
use crate::plan::provider::lifetime::{self, Lifetime};
use crate::topology::Server;

/// Returns the new source of the CA, if consumers must take it from there.
pub fn run(
    wiring: &mut Wiring,
    servers: &[&Server],
    leaves: &[Certificate],
) -> Attempt<Option<String>> {
    let issuance = &wiring.facts.issuance;
    let self_signed = |leaf: &Certificate| matches!(issuance.signer(*leaf), Signer::Itself);
    let config = wiring.config;
    let served = |leaf: Certificate| -> Vec<_> {
        let is_served = |server: &&Server| server.leaf() == Some(leaf);
        servers.iter().copied().filter(is_served).collect()
    };
    if !leaves.iter().any(self_signed) {
        for &leaf in leaves {
            for link in issuance.chain(leaf).windows(2) {
                stabilize(wiring, link[1], link[0]);
            }
            // A private CA that was too brief may have room for a long leaf now.
            let ca = Lifetime::of_ca_above(wiring, leaf).filter(|_| config.issuer_ref.is_none());
            let served = served(leaf);
            let chosen = lifetime::choose(wiring, (&served, leaf.secret_name()), Some(leaf), ca);
            if chosen == Some(Lifetime::LONG) {
                lifetime::follow(wiring, leaf, &served, chosen);
            }
        }
        return Ok(None);
    }
    let (first, because) = (leaves[0], Conclusion::configured("existing"));
    if !leaves
        .iter()
        .all(|leaf| self_signed(leaf) && leaf.object.namespace == first.object.namespace)
        || servers.iter().any(|server| server.leaf().is_none())
    {
        let reason = "its Certificates cannot all move under one new CA";
        return Err(Obstacle::new(reason, "sign them with one CA issuer by hand"));
    }
    // A server that publishes `tls.crt` as its CA would stop being trusted.
    let consumers = servers.iter().flat_map(|server| wiring.topology.consumers_of(server));
    if servers.iter().all(|server| !server.endpoint.is_called())
        || consumers.into_iter().any(|consumer| wiring.topology.is_only_self_patched(consumer))
    {
        let reason = "it registers its own CA bundle, which may be the leaf itself";
        return Err(Obstacle::new(reason, "put a CA above the leaf by hand"));
    }
    let ca = config.issuer_ref.is_none().then(|| Lifetime::of_new_ca(config));
    let choose = |&leaf: &Certificate| {
        // A vendor's lifetime stays, unless it is too long for the usual CA.
        let fits = leaf.duration() <= Lifetime::above(Lifetime::SHORT.duration).renew_before;
        lifetime::choose(wiring, (&served(leaf), leaf.secret_name()), fits.then_some(leaf), ca)
    };
    let lifetimes: Vec<_> = leaves.iter().map(choose).collect();
    let (reference, source) = match &wiring.config.issuer_ref {
        Some(own) => (
            certificates::own_issuer(wiring, first.object.namespace, leaves.len(), own)?,
            first.object.name.into(),
        ),
        None => {
            let mut self_signed = first.issuer_ref().clone();
            if let Some(issuer) = issuance.issuer(first) {
                self_signed.set("name", issuer.name);
            }
            let given =
                servers.iter().find_map(|server| server.endpoint.given().ca_name.as_deref());
            let owner = (first.object.namespace, servers[0].endpoint.name, given);
            let ca = certificates::add_ca(wiring, owner, None, &self_signed, &lifetimes, &because)?;
            (certificates::issuer_ref(&ca), ca)
        }
    };
    for (&leaf, chosen) in leaves.iter().zip(lifetimes) {
        let description = format!("signed by {}", reference["name"].text());
        let spec = wiring.edit(Verb::Edit, leaf.object, &description, &because, |draft| {
            let spec = draft.entry("spec");
            spec.set("issuerRef", reference.clone());
            if chosen.is_some() {
                lifetime::apply(chosen, &config.certificate, spec);
            }
            spec.clone()
        });
        lifetime::warn(wiring, &served(leaf), Some(leaf), &spec);
    }
    Ok(Some(format!("{}/{source}", first.object.namespace)))
}

/// Keeps a CA's key, and renews the CA early enough that `signed` never outlives it.
fn stabilize(wiring: &mut Wiring, ca: Certificate, signed: Certificate) {
    let because = Conclusion::configured("existing");
    wiring.edit(Verb::Edit, ca.object, "keeps its key", &because, |draft| {
        draft.entry("spec").entry("privateKey").set("rotationPolicy", "Never")
    });
    let needed = Certificate::duration_in(&wiring.changes.current(signed.object)["spec"]);
    if needed <= Certificate::renew_before_in(&wiring.changes.current(ca.object)["spec"]) {
        return;
    }
    let least = Lifetime::above(needed);
    let description = "is renewed before any certificate that it signs could outlive it";
    wiring.edit(Verb::Edit, ca.object, description, &because, |draft| {
        Lifetime { duration: least.duration.max(ca.duration()), ..least }.write(draft.entry("spec"))
    });
}
