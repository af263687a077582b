//! Makes renewals harmless in an existing setup: a stable CA above each leaf.

use super::cert_manager::{self, CA_DURATION, CA_RENEW_BEFORE};
use super::wiring::Wiring;
use crate::k8s::Object;
use crate::obstacle::Obstacle;
use crate::topology::{Issuance, Server, Signer};

/// Returns the new source of the CA, if consumers must take it from there.
pub fn run<'a>(
    wiring: &mut Wiring<'_, 'a>,
    servers: &[&Server<'a>],
    leaves: &[&'a Object<'a>],
) -> Result<Option<String>, Obstacle> {
    let issuance = &wiring.topology.issuance;
    let self_signed = |leaf: &&Object<'a>| matches!(issuance.signer(leaf), Signer::Itself);
    if !leaves.iter().any(self_signed) {
        for leaf in leaves {
            for link in issuance.chain(leaf).windows(2) {
                stabilize(wiring, link[1], link[0]);
            }
        }
        return Ok(None);
    }
    let first = leaves[0];
    if !leaves.iter().all(|leaf| self_signed(leaf) && leaf.namespace == first.namespace)
        || servers.iter().any(|it| it.leaf().is_none())
    {
        return Err(Obstacle::new(
            "its Certificates cannot all move under one new CA",
            "sign them with one CA issuer by hand",
        ));
    }
    // A server that publishes `tls.crt` as its CA would stop being trusted.
    let consumers = servers.iter().flat_map(|server| wiring.topology.consumers_of(server));
    if servers.iter().all(|server| !server.is_called())
        || consumers
            .into_iter()
            .any(|it| it.active_injectors().next().is_none() && wiring.topology.is_self_patched(it))
    {
        return Err(Obstacle::new(
            "it registers its own CA bundle, which may be the leaf itself",
            "put a CA above the leaf by hand",
        ));
    }
    let (reference, source) = match &wiring.config.issuer_ref {
        Some(own) => (
            cert_manager::own_issuer(wiring, first.namespace, leaves.len(), own)?,
            first.name.into(),
        ),
        None => {
            let mut self_signed = first.spec()["issuerRef"].clone();
            if let Some(issuer) = issuance.issuer(first) {
                self_signed.set("name", issuer.name);
            }
            let ca =
                cert_manager::add_ca(wiring, first.namespace, servers[0].name, None, &self_signed)?;
            wiring.say("added", format!("Certificate and Issuer {ca}, a CA that keeps its key"));
            (cert_manager::issuer_ref(&ca), ca)
        }
    };
    let settings = &wiring.config.certificate;
    for leaf in leaves {
        wiring.mend(leaf, &format!("signed by {}", reference["name"].text()), |draft| {
            let spec = draft.entry("spec");
            spec.set("issuerRef", reference.clone());
            if Some(Issuance::duration(leaf)) > crate::duration::parse(CA_RENEW_BEFORE) {
                spec.remove("renewBeforePercentage");
                spec.set("duration", cert_manager::duration(settings));
                spec.set("renewBefore", cert_manager::renew_before(settings));
            }
        });
    }
    Ok(Some(format!("{}/{source}", first.namespace)))
}

/// Keeps a CA's key, and renews the CA early enough that `signed` never outlives it.
fn stabilize(wiring: &mut Wiring, ca: &Object, signed: &Object) {
    wiring.mend(ca, "keeps its key", |draft| {
        draft.entry("spec").entry("privateKey").set("rotationPolicy", "Never")
    });
    let needed = Issuance::duration(signed);
    let planned = crate::duration::parse(wiring.change.edit(ca)["spec"]["renewBefore"].text());
    if needed <= planned.unwrap_or(Issuance::renew_before(ca)) {
        return;
    }
    let hours = |text| crate::duration::parse(text).unwrap_or_default().as_secs() / 3600;
    let renew_before = hours(CA_RENEW_BEFORE).max(needed.as_secs().div_ceil(3600));
    let duration = hours(CA_DURATION).max(renew_before * 2);
    wiring.mend(ca, "is renewed before any certificate that it signs could outlive it", |draft| {
        let spec = draft.entry("spec");
        spec.remove("renewBeforePercentage");
        if Issuance::duration(ca).as_secs() / 3600 < duration {
            spec.set("duration", format!("{duration}h"));
        }
        spec.set("renewBefore", format!("{renew_before}h"));
    });
}
