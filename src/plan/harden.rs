//! Makes renewals harmless in an existing setup: a stable CA above each leaf.

use super::action::Verb;
use super::cert_manager::{self, CA_DURATION, CA_RENEW_BEFORE};
use super::policy;
use super::wiring::Wiring;
use crate::evidence::{Conclusion, Obstacle};
use crate::k8s::{Certificate, Signer};
use crate::topology::Server;

/// Returns the new source of the CA, if consumers must take it from there.
pub fn run<'a>(
    wiring: &mut Wiring<'_, 'a>,
    servers: &[&Server<'a>],
    leaves: &[Certificate<'a>],
) -> Result<Option<String>, Obstacle> {
    let issuance = &wiring.topology.issuance;
    let self_signed = |leaf: &Certificate<'a>| matches!(issuance.signer(*leaf), Signer::Itself);
    if !leaves.iter().any(self_signed) {
        for &leaf in leaves {
            for link in issuance.chain(leaf).windows(2) {
                stabilize(wiring, link[1], link[0]);
            }
        }
        return Ok(None);
    }
    let (first, because) = (leaves[0], Conclusion::configured("existing"));
    if !leaves.iter().all(|leaf| self_signed(leaf) && leaf.namespace == first.namespace)
        || servers.iter().any(|server| server.leaf().is_none())
    {
        return Err(Obstacle::new(
            "its Certificates cannot all move under one new CA",
            "sign them with one CA issuer by hand",
        ));
    }
    // A server that publishes `tls.crt` as its CA would stop being trusted.
    let consumers = servers.iter().flat_map(|server| wiring.topology.consumers_of(server));
    if servers.iter().all(|server| !server.is_called())
        || consumers.into_iter().any(|consumer| {
            consumer.active_injectors().next().is_none()
                && wiring.topology.is_self_patched(consumer)
        })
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
            let mut self_signed = first.issuer_ref().clone();
            if let Some(issuer) = issuance.issuer(first) {
                self_signed.set("name", issuer.name);
            }
            let ca = cert_manager::add_ca(
                wiring,
                (first.namespace, servers[0].name),
                None,
                &self_signed,
                &because,
            )?;
            (cert_manager::issuer_ref(&ca), ca)
        }
    };
    let settings = &wiring.config.certificate;
    for leaf in leaves {
        wiring.edit(
            Verb::Edit,
            leaf,
            &format!("signed by {}", reference["name"].text()),
            &because,
            |draft| {
                let spec = draft.entry("spec");
                spec.set("issuerRef", reference.clone());
                if Some(leaf.duration()) > crate::duration::parse(CA_RENEW_BEFORE) {
                    spec.remove("renewBeforePercentage");
                    spec.set("duration", policy::lifetime(settings));
                    spec.set("renewBefore", policy::renew_before(settings));
                }
            },
        );
    }
    Ok(Some(format!("{}/{source}", first.namespace)))
}

/// Keeps a CA's key, and renews the CA early enough that `signed` never outlives it.
fn stabilize(wiring: &mut Wiring, ca: Certificate, signed: Certificate) {
    let because = Conclusion::configured("existing");
    wiring.edit(Verb::Edit, &ca, "keeps its key", &because, |draft| {
        draft.entry("spec").entry("privateKey").set("rotationPolicy", "Never")
    });
    let needed = signed.duration();
    let planned = crate::duration::parse(wiring.current(&ca)["spec"]["renewBefore"].text());
    if needed <= planned.unwrap_or(ca.renew_before()) {
        return;
    }
    let hours = |text| crate::duration::parse(text).unwrap_or_default().as_secs() / 3600;
    let renew_before = hours(CA_RENEW_BEFORE).max(needed.as_secs().div_ceil(3600));
    let duration = hours(CA_DURATION).max(renew_before * 2);
    let description = "is renewed before any certificate that it signs could outlive it";
    wiring.edit(Verb::Edit, &ca, description, &because, |draft| {
        let spec = draft.entry("spec");
        spec.remove("renewBeforePercentage");
        if ca.duration().as_secs() / 3600 < duration {
            spec.set("duration", format!("{duration}h"));
        }
        spec.set("renewBefore", format!("{renew_before}h"));
    });
}
