//! Mends a Certificate's names, usages and issuer.

use std::net::IpAddr;

use crate::k8s::{Kind, Object, secret};
use crate::obstacle::Obstacle;
use crate::pki;
use crate::placeholder;
use crate::topology::{Issuance, Server, is_own};
use crate::wire::cert_manager;
use crate::wire::leaf::{self, common_name, current_form};
use crate::wire::wiring::Wiring;
use crate::yaml::{Node, node};

pub fn mend<'a>(
    wiring: &mut Wiring<'_, 'a>,
    leaf: &'a Object<'a>,
    servers: &[&Server<'a>],
) -> Result<(), Obstacle> {
    let topology = wiring.topology;
    let name = leaf.spec()["secretName"].text();
    if let [one, other, ..] = topology.issuance.writers(leaf.namespace, name)[..] {
        return Err(Obstacle::new(
            format!("{one} and {other} both write the Secret {name}"),
            "give each a `secretName` of its own",
        ));
    }
    if let Some(inline) = topology.install.get(Kind::Secret, leaf.namespace, name)
        && !secret::is_sops_encrypted(inline)
        && inline.annotation("cert-manager.io/certificate-name").is_none()
        && secret::keys(inline)
            .all(|key| [secret::CERT_KEY, secret::KEY_KEY, secret::CA_KEY].contains(&key))
        && !secret::is_empty(inline)
    {
        // Each apply would put it back over the issued pair.
        wiring.change.remove(inline);
    }
    dns_names(wiring, leaf, servers);
    follow_issuers(wiring, leaf);
    for link in topology.issuance.chain(leaf) {
        if Issuance::lacks_server_auth(link) {
            wiring.mend(link, "usages has server auth", |it| {
                it.entry("spec").entry("usages").push("server auth")
            });
        }
        let written = link.spec()["commonName"].text();
        if placeholder::is_unresolved(written)
            || (written.len() > 64 && !placeholder::is_deferred(written))
        {
            let name = current_form(topology, servers, written).unwrap_or(link.name.into());
            wiring.mend(link, "commonName is valid", |it| {
                it.entry("spec").set("commonName", common_name(&name, ""))
            });
        }
    }
    if is_own(leaf) {
        let settings = &wiring.config.certificate;
        wiring.mend(leaf, "follows `certificate`", |draft| {
            cert_manager::apply_settings(settings, draft.entry("spec"))
        });
        for usage in
            servers.iter().flat_map(|server| leaf::wanted_usages(server)).map(|usage| node!(usage))
        {
            wiring.mend(leaf, &format!("usages has {}", usage.text()), |draft| {
                include(draft.entry("spec").entry("usages"), usage)
            });
        }
    }
    Ok(())
}

/// Corrects each `issuerRef` in a chain that a rename has left behind.
pub fn follow_issuers<'a>(wiring: &mut Wiring<'_, 'a>, leaf: &'a Object<'a>) {
    let issuance = &wiring.topology.issuance;
    for link in issuance.chain(leaf) {
        if let Some(issuer) = issuance.missed_issuer(link) {
            wiring.mend(link, &format!("issuerRef names {}", issuer.name), |it| {
                it.entry("spec").entry("issuerRef").set("name", issuer.name)
            });
        }
    }
}

fn include(list: &mut Node, item: Node) {
    if !list.items().contains(&item) {
        list.push(item);
    }
}

/// Follows renames and fills placeholders, adds what is missing, and keeps other names.
fn dns_names(wiring: &mut Wiring, leaf: &Object, servers: &[&Server]) {
    let topology = wiring.topology;
    let written: Vec<_> = leaf.spec()["dnsNames"].strings().collect();
    let covered = |names: &[&str], host: &str| {
        names.iter().any(|name| pki::covers(name, host) || placeholder::is_deferred(name))
    };
    let needed: Vec<_> = servers
        .iter()
        .filter(|it| it.is_called() || is_own(leaf) || it.recipe.is_some())
        .map(|it| it.host())
        .collect();
    let broken = needed.iter().any(|host| !covered(&written, host))
        || written.iter().any(|name| placeholder::is_unresolved(name));
    let mut names = Node::from_iter(written.iter().copied());
    if broken {
        names = Node::from_iter(Vec::<Node>::new());
        written
            .iter()
            .filter_map(|name| current_form(topology, servers, name))
            .for_each(|name| include(&mut names, name.into()));
    }
    let asked = servers.iter().flat_map(|server| match server.settings {
        _ if is_own(leaf) => leaf::wanted_names(topology, server),
        settings => settings.map(|settings| settings.dns_names.clone()).unwrap_or_default(),
    });
    for host in needed.into_iter().chain(asked).filter(|host| host.parse::<IpAddr>().is_err()) {
        if !covered(&names.strings().collect::<Vec<_>>(), &host) {
            names.push(host);
        }
    }
    if !names.items().is_empty() {
        wiring.mend(leaf, "dnsNames cover the Service", |draft| {
            draft.entry("spec").set("dnsNames", names)
        });
    }
}

/// Moves certwire's own leaves to an `issuerRef` that was set since. Returns what to inject from.
pub fn adopt_issuer(wiring: &mut Wiring, leaves: &[&Object]) -> Result<Option<String>, Obstacle> {
    let (Some(issuer), Some(first)) = (&wiring.config.issuer_ref, leaves.first()) else {
        return Ok(None);
    };
    if !leaves.iter().all(|leaf| is_own(leaf)) {
        return Ok(None);
    }
    let reference = cert_manager::own_issuer(wiring, first.namespace, leaves.len(), issuer)?;
    let moved = leaves.iter().any(|leaf| leaf.spec()["issuerRef"] != reference);
    for leaf in leaves {
        wiring.mend(leaf, "follows `issuerRef`", |draft| {
            draft.entry("spec").set("issuerRef", reference.clone())
        });
    }
    Ok(moved.then(|| first.qualified_name()))
}
