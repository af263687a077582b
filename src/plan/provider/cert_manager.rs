//! The provider that has cert-manager issue and renew the pairs.

use super::interface::Provider;
use super::leaf::Leaf;
use super::lifetime::{self, Lifetime};
use super::{certificates, names, own_ca, private_key};
use crate::change::Verb;
use crate::config::{Config, Existing, IssuerRef};
use crate::diagnostic::{Attempt, Evidence, Obstacle};
use crate::k8s::{Answer, Consumer, Kind};
use crate::plan::cutover::live;
use crate::plan::engine::own;
use crate::plan::engine::wiring::Wiring;
use crate::plan::repair::reissue;
use crate::plan::steps::consumers::Trust;
use crate::plan::steps::{old_secret, scope};
use crate::printable::printable;
use crate::topology::Server;
use crate::topology::admission::Dependent;

pub struct CertManager;

impl Provider for CertManager {
    fn headline(&self) -> &'static str {
        "moved to cert-manager"
    }

    fn runs_in_cluster(&self) -> bool {
        true
    }

    fn may_replace_certificates(&self, config: &Config) -> bool {
        config.existing == Existing::Reissue
    }

    fn must_replace(&self, config: &Config, servers: &[&Server]) -> bool {
        reissue::is_due(config, servers)
    }

    fn check(&self, wiring: &Wiring, servers: &[&Server]) -> Attempt {
        private_key::check_settings(wiring, servers)?;
        servers.iter().try_for_each(|server| own_ca::check(server))?;
        one_issuer(wiring, servers)?;
        for server in servers {
            can_be_issued(wiring, server)?;
            let injects =
                |consumer| wiring.environment.host.injects(consumer, server.endpoint.namespace);
            wiring.topology.consumers_of(server).into_iter().try_for_each(injects)?;
        }
        reissue::check(wiring, servers)
    }

    /// Issues into a new Secret, so that a rollback finds the old pair. If the name must stay, the
    /// leaf goes there only when the pods are to switch.
    fn spare_old_secret(&self, wiring: &mut Wiring, leaf: &mut Leaf, is_served: bool) {
        match (old_secret::can_be_left(leaf), wiring.terms.name_in_use) {
            (true, None) => {
                wiring.has_renamed = true;
                leaf.take_new_secret(wiring);
                return live::warn_if_immutable(wiring, leaf);
            }
            _ if !is_served => return leaf.take_new_secret(wiring),
            (true, Some(cause)) => live::warn_about_overwriting(wiring, leaf, cause),
            (false, _) => {}
        }
        // cert-manager keeps a certificate that it finds in the Secret if the names are the same.
        let marker = names::marker(leaf.servers[0]);
        if !names::is_marked(&leaf.common_name) && !leaf.dns_names.contains(&marker) {
            leaf.dns_names.push(marker);
        }
    }

    fn take_over(&self, wiring: &mut Wiring, leaf: &Leaf, leaves: &[Leaf]) {
        let is_updated =
            |id| leaves.iter().any(|it| it.earlier.is_some_and(|it| it.object.id == id));
        for server in &leaf.servers {
            let names =
                [server.pair.secret, Some(&*leaf.secret), server.ca_secret()].into_iter().flatten();
            let minted =
                names.filter_map(|name| own::earlier(wiring, Kind::Secret, leaf.namespace, name));
            let certificate = server.earlier.map(|it| it.object).filter(|it| !is_updated(it.id));
            let all: Vec<_> = minted.chain(certificate).collect();
            wiring.changes.retire(all, &server.made_by);
            scope::warn_about_cycle(wiring, server);
        }
    }

    fn issue(&self, wiring: &mut Wiring, leaves: &[Leaf], _: &[&Consumer]) -> Attempt<Trust> {
        let trust = certificates::issue(wiring, leaves, wiring.config.issuer_ref.as_ref())?;
        leaves.iter().flat_map(|leaf| &leaf.servers).for_each(|it| own_ca::settle(wiring, it));
        Ok(trust)
    }

    fn issue_extra(&self, wiring: &mut Wiring, leaf: Leaf, issuer: Option<&IssuerRef>) -> Attempt {
        let (namespace, name, because) = (leaf.namespace, leaf.stem, leaf.because.clone());
        wiring.changes.retire(own::earlier(wiring, Kind::Secret, namespace, name), &because);
        if own::is_taken(wiring, Kind::Secret, namespace, name) {
            let reason = format!("there already is a Secret called {name}");
            return Err(Obstacle::new(reason, "remove it, or choose another `name`"));
        }
        let Some(earlier) = leaf.earlier else {
            return certificates::issue(wiring, &[leaf], issuer).map(drop);
        };
        certificates::follow_issuers(wiring, earlier, &because);
        let reference = match issuer {
            Some(issuer) => certificates::own_issuer(wiring, namespace, 1, issuer)?,
            None => wiring.changes.current(earlier.object)["spec"]["issuerRef"].clone(),
        };
        let ca = Lifetime::of_ca_above(wiring, earlier).filter(|_| issuer.is_none());
        let chosen = lifetime::choose(wiring, (&[], name), Some(earlier), ca);
        if ca.is_some() {
            lifetime::cover_earlier(wiring, earlier, &[chosen]);
        }
        let spec = certificates::leaf_spec(&wiring.config.certificate, &leaf, chosen, &reference);
        lifetime::warn(wiring, &[], Some(earlier), &spec);
        wiring.edit(Verb::Edit, earlier.object, "follows `certificates`", &because, |draft| {
            draft.set("spec", spec)
        });
        Ok(())
    }
}

fn one_issuer(wiring: &Wiring, servers: &[&Server]) -> Attempt {
    let issuer = wiring.config.issuer_ref.as_ref();
    if let Some(other) =
        servers.iter().find(|server| server.endpoint.namespace != servers[0].endpoint.namespace)
        && !issuer.is_some_and(|issuer| issuer.is_cluster_scoped())
    {
        return Err(Obstacle::new(
            format!(
                "one CA must serve the namespaces {} and {}, and an Issuer reaches only its own",
                servers[0].endpoint.namespace, other.endpoint.namespace
            ),
            "name a CA ClusterIssuer:\nissuerRef: {kind: ClusterIssuer, name: NAME}",
        ));
    }
    if issuer.is_some() && servers.iter().any(|server| !server.further_secrets().is_empty()) {
        return Err(Obstacle::new(
            "it lets in any client that its CA has signed, so that CA must be a private one",
            "leave `issuerRef` out for this install",
        ));
    }
    match servers.iter().find_map(|server| server.ca_secret()) {
        Some(secret) if issuer.is_some() => Err(Obstacle::new(
            format!("it reads its CA from the Secret {secret}, which only a private CA can fill"),
            "leave `issuerRef` out for this install",
        )),
        _ => Ok(()),
    }
}

/// A webhook that must admit its own certificate would never get one.
fn can_be_issued(wiring: &Wiring, server: &Server) -> Attempt {
    for (consumer, call) in wiring.topology.calls_to(server) {
        let Some(webhook) = call.webhook.filter(|webhook| consumer.fails_closed(webhook)) else {
            continue;
        };
        let mut interceptions =
            wiring.topology.interceptions_of(Dependent::OwnCertificate, webhook, Some(server));
        if let Some(blocked) = interceptions.find(|found| found.answer == Answer::Yes)
            && !scope::exclusions(wiring.topology, consumer, call)
                .contains(server.endpoint.namespace)
        {
            let name = printable(webhook["name"].text());
            return Err(Obstacle::new(
                format!(
                    "its webhook {name} fails closed on {} in {}, so cert-manager \
                     could not issue its certificate",
                    blocked.resource, server.endpoint.namespace
                ),
                format!(
                    "if that namespace may skip the webhook:\nscope:\n- webhook: \
                     {name}\n  excludeNamespaces: [{}]",
                    printable(server.endpoint.namespace)
                ),
            )
            .citing([Evidence::at(
                consumer.object,
                &webhook["rules"],
                "its rules cover them",
            )]));
        }
    }
    Ok(())
}
