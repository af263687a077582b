//! Moves one group from whatever makes its certificates to the configured provider.

use super::wiring::Wiring;
use super::{
    bootstrap, cert_manager, consumers, keys, leaf, mounts, offline, preflight, rbac, switches,
};
use crate::config::Provider;
use crate::k8s::{Kind, secret};
use crate::obstacle::Obstacle;
use crate::plan::annotate;
use crate::topology::{Maker, SERVICE_CA_ANNOTATIONS, Server};

pub fn run<'a>(wiring: &mut Wiring<'_, 'a>, servers: &[&Server<'a>]) -> Result<(), Obstacle> {
    let offline = wiring.config.provider == Provider::Offline;
    let consumers = wiring.begin(
        servers,
        if offline { "has a pair minted offline" } else { "moved to cert-manager" },
    );
    preflight::check(wiring, servers, &consumers)?;
    for server in servers {
        wiring.say("was", server.mechanism());
        bootstrap::remove(wiring, server, servers)?;
        retire_maker(wiring, server);
        switches::throw_all(wiring, server)?;
    }
    let leaves = leaf::all(wiring, servers);
    for leaf in &leaves {
        for server in &leaf.servers {
            mounts::provide(wiring, server, &leaf.secret)?;
            rbac::grant(wiring, server, &leaf.secret)?;
            restart_on_renewal(wiring, server, &leaf.secret);
        }
        keys::keep_file_names(wiring, leaf)?;
    }
    let trust = if offline {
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
        );
    }
}

/// Takes away the objects and annotations that held or asked for the old certificate.
fn retire_maker<'a>(wiring: &mut Wiring<'_, 'a>, server: &Server<'a>) {
    let install = wiring.topology.install;
    if let Some(certificate) = server.leaf() {
        wiring.change.remove(certificate);
    }
    if let (Maker::ServiceCa, Some(service)) = (server.maker, server.service) {
        for key in SERVICE_CA_ANNOTATIONS {
            annotate(wiring.change.edit(service), key, None);
        }
    }
    let named = |name: &String| install.resolve(Kind::Secret, server.namespace, name);
    let renewed_in_place =
        matches!(server.maker, Maker::Offline(_)) && wiring.config.provider == Provider::Offline;
    let obsolete =
        server.recipe.into_iter().flat_map(|recipe| &recipe.obsolete_secrets).filter_map(named);
    let unused = obsolete.filter(|it| {
        secret::is_empty(it) && wiring.topology.secrets.volumes(it.namespace, it.name).is_empty()
    });
    let own = [server.pair.secret.clone(), leaf::ca_secret(server)]
        .into_iter()
        .flatten()
        .filter_map(|name| named(&name));
    for secret in unused.collect::<Vec<_>>().into_iter().chain(own.filter(|_| !renewed_in_place)) {
        wiring.change.remove(secret);
    }
}

/// Asks Reloader to roll the server's pods when `secret` changes.
pub fn restart_on_renewal(wiring: &mut Wiring, server: &Server, secret: &str) {
    const RELOAD: &str = "secret.reloader.stakater.com/reload";
    let Some(container) = server.backend().filter(|_| wiring.config.restart_on_renewal) else {
        return;
    };
    wiring.mend(container.workload.object, "restarts on renewal", |draft| {
        let listed = draft["metadata"]["annotations"][RELOAD].text().to_owned();
        if listed.split(',').all(|name| name.trim() != secret) {
            annotate(draft, RELOAD, Some(format!("{listed},{secret}").trim_start_matches(',')));
        }
    });
}
