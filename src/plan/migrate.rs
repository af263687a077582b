//! Moves one group from whatever makes its certificates to the configured provider.

use super::action::Verb;
use super::edits::annotate;
use super::leaf::Leaf;
use super::rbac::Earlier;
use super::wiring::Wiring;
use super::{
    bootstrap, cert_manager, consumers, keys, leaf, mounts, offline, preflight, rbac, switches,
};
use crate::config::Provider;
use crate::evidence::secrets::SERVICE_CA_ANNOTATIONS;
use crate::evidence::{Conclusion, Evidence, Obstacle};
use crate::k8s::{Kind, secret};
use crate::topology::{Maker, Server};

pub fn run<'a>(wiring: &mut Wiring<'_, 'a>, servers: &[&Server<'a>]) -> Result<(), Obstacle> {
    let is_offline = wiring.config.provider == Provider::Offline;
    let headline = if is_offline { "has a pair minted offline" } else { "moved to cert-manager" };
    let consumers = wiring.begin(servers, headline);
    preflight::check(wiring, servers, &consumers)?;
    bootstrap::remove(wiring, servers)?;
    for server in servers {
        wiring.replaces(server.mechanism());
        retire_maker(wiring, server);
        switches::turn_all_off(wiring, server)?;
    }
    let leaves = leaf::all(wiring, servers);
    for leaf in &leaves {
        retire_earlier_output(wiring, leaf, &leaves);
        for server in &leaf.servers {
            mounts::provide(wiring, server, &leaf.secret)?;
            restart_on_renewal(wiring, server, &leaf.secret);
        }
        rbac::grant(wiring, &leaf.servers, &leaf.secret, Earlier::Replaced)?;
        keys::keep_file_names(wiring, &leaf.servers, &leaf.secret)?;
    }
    let trust = if is_offline {
        offline::issue(wiring, &leaves, &consumers)?
    } else {
        cert_manager::issue(wiring, &leaves, wiring.config.issuer_ref.as_ref())?
    };
    for consumer in &consumers {
        consumers::trust(wiring, consumer, &trust);
    }
    let mut uncalled: Vec<_> = servers.iter().filter(|server| !server.is_called()).collect();
    uncalled.dedup_by_key(|server| server.qualified_name());
    uncalled.into_iter().try_for_each(|server| consumers::generate(wiring, server, &trust))?;
    servers.iter().for_each(|server| warn_about_reloading(wiring, server));
    servers.iter().for_each(|server| super::scope::warn_about_cycle(wiring, server));
    Ok(())
}

fn warn_about_reloading(wiring: &mut Wiring, server: &Server) {
    if server.reads_once() && !wiring.config.restart_on_renewal {
        let name = server.qualified_name();
        let days = wiring.config.certificate.renew_before().as_secs() / 86400;
        wiring.warn(
            format!("the server behind {name} reads its certificate only when it starts"),
            format!(
                "restart it within {days} days of each renewal, or run Reloader and set \
                 `restartOnRenewal: true`"
            ),
            server.recipe.map(|recipe| Evidence::recipe(recipe, "it does not reload")),
        );
    }
}

/// Takes away the vendor's objects and annotations that held or asked for the old certificate.
fn retire_maker<'a>(wiring: &mut Wiring<'_, 'a>, server: &Server<'a>) {
    let topology = wiring.topology;
    if let (Maker::ServiceCa, Some(service)) = (server.maker, server.service) {
        wiring.edit(
            Verb::Remove,
            service,
            "no longer asks the service CA",
            &server.made_by,
            |draft| {
                SERVICE_CA_ANNOTATIONS.iter().for_each(|key| annotate(draft, key, None));
            },
        );
    }
    let named = |name: &str| topology.install.resolve(Kind::Secret, server.namespace, name);
    let obsolete = server.recipe.into_iter().flat_map(|recipe| &recipe.obsolete_secrets);
    let unused = obsolete.filter_map(|name| named(name)).filter(|found| {
        secret::is_empty(found) && topology.secrets.volumes(found.namespace, found.name).is_empty()
    });
    let secrets = [server.pair.secret, server.ca_secret()].into_iter().flatten().filter_map(named);
    let all = unused.chain(secrets).chain(server.leaf().map(|leaf| leaf.object));
    wiring.retire(all.filter(|object| !object.is_own()), &server.made_by);
}

/// Takes away what an earlier run emitted for these servers and `leaves` do not carry on.
fn retire_earlier_output<'a>(
    wiring: &mut Wiring<'_, 'a>,
    leaf: &Leaf<'_, 'a>,
    leaves: &[Leaf<'_, 'a>],
) {
    let is_offline = wiring.config.provider == Provider::Offline;
    for server in &leaf.servers {
        let is_carried_on =
            |id| leaves.iter().any(|leaf| leaf.earlier.is_some_and(|own| own.id == id));
        let certificate = server.earlier.filter(|own| is_offline || !is_carried_on(own.id));
        let names =
            [server.pair.secret, Some(&*leaf.secret), server.ca_secret()].into_iter().flatten();
        let stale = names.filter(|&name| {
            !is_offline || (name != leaf.secret && Some(name) != server.ca_secret())
        });
        let minted = stale.filter_map(|name| wiring.earlier(Kind::Secret, server.namespace, name));
        let all: Vec<_> = minted.chain(certificate.map(|own| own.object)).collect();
        wiring.retire(all, &server.made_by);
    }
}

/// Asks Reloader to roll the server's pods when `secret` changes.
pub fn restart_on_renewal(wiring: &mut Wiring, server: &Server, secret: &str) {
    const RELOAD: &str = "secret.reloader.stakater.com/reload";
    let Some(container) = server.backend().filter(|_| wiring.config.restart_on_renewal) else {
        return;
    };
    let because = Conclusion::configured("restartOnRenewal");
    wiring.edit(Verb::Edit, container.workload.object, "restarts on renewal", &because, |draft| {
        let listed = draft["metadata"]["annotations"][RELOAD].text().to_owned();
        if listed.split(',').all(|name| name.trim() != secret) {
            annotate(draft, RELOAD, Some(format!("{listed},{secret}").trim_start_matches(',')));
        }
    });
}
