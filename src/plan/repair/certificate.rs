//! Repairs a Certificate's names, usages and issuer.

use std::net::IpAddr;

use super::issuer;
use crate::change::Permit;
use crate::change::{Stage, Verb};
use crate::config::Existing;
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::k8s::Certificate;
use crate::k8s::secret::{self, Part};
use crate::plan::engine::wiring::Wiring;
use crate::plan::provider::leaf::{self, current_form};
use crate::plan::provider::lifetime::{self, Lifetime};
use crate::plan::provider::policy::{self, common_name};
use crate::plan::provider::{certificates, names, private_key};
use crate::topology::{Endpoint, Server};
use crate::yaml::{Node, node};
use crate::{pki, placeholder};

pub fn repair(wiring: &mut Wiring, leaf: Certificate, servers: &[&Server]) -> Attempt {
    let (topology, name, because) = (wiring.topology, leaf.secret_name(), &servers[0].made_by);
    let mut writers = topology.facts.issuance.writers(leaf.object.namespace, name);
    writers.retain(|writer| !wiring.changes.is_removed(writer.object));
    if let [one, other, ..] = writers[..] {
        let evidence =
            [one, other].map(|writer| Evidence::of(writer.object, "it writes the Secret"));
        let reason = format!("{one} and {other} both write the Secret {name}");
        return Err(Obstacle::new(reason, "give each a `secretName` of its own").citing(evidence));
    }
    if let Some(inline) = topology.install.secret(leaf.object.namespace, name)
        && !secret::is_sops_encrypted(inline)
        && inline.annotation(crate::k8s::secret::ISSUED_FOR).is_none()
        && secret::keys(inline).all(|key| Part::of_issued_key(key).is_some())
        && !secret::is_empty(inline)
    {
        // Each apply would put it back over the issued pair.
        wiring.changes.remove(Permit::superseded(inline, because));
    }
    dns_names(wiring, leaf, servers);
    certificates::follow_issuers(wiring, leaf, because);
    for link in topology.facts.issuance.chain(leaf) {
        if link.lacks_server_auth() {
            wiring.edit(Verb::Edit, link.object, "usages has server auth", because, |draft| {
                draft.entry("spec").entry("usages").push("server auth")
            });
        }
        let written = link.common_name();
        if placeholder::is_unresolved(written)
            || (written.len() > 64 && !placeholder::is_deferred(written))
        {
            let name = current_form(topology, servers, written).unwrap_or(link.object.name.into());
            wiring.edit(Verb::Edit, link.object, "commonName is valid", because, |draft| {
                draft.entry("spec").set("commonName", common_name(&name, ""))
            });
        }
    }
    let is_postponed =
        wiring.terms.stage != Stage::Last && issuer::is_changing(wiring.config, leaf);
    let is_managed = leaf.is_own() || wiring.config.existing == Existing::Reissue;
    if is_managed && !is_postponed {
        follow_settings(wiring, leaf, servers)?;
    }
    if leaf.is_own() {
        certificates::follow_ca_settings(wiring, leaf, servers[0]);
        for usage in
            servers.iter().flat_map(|server| leaf::wanted_usages(server)).map(|usage| node!(usage))
        {
            let description = format!("usages has {}", usage.text());
            wiring.edit(Verb::Edit, leaf.object, &description, because, |draft| {
                include(draft.entry("spec").entry("usages"), usage)
            });
        }
    }
    if !is_postponed {
        let ca = Lifetime::of_ca_above(wiring, leaf).filter(|_| wiring.config.issuer_ref.is_none());
        let chosen = lifetime::choose(wiring, (servers, name), Some(leaf), ca);
        // `existing: harden` may have put a vendor's leaf under the private CA.
        if is_managed || ca.and(chosen).is_some() {
            lifetime::follow(wiring, leaf, servers, chosen);
        }
    }
    Ok(())
}

fn include(list: &mut Node, item: Node) {
    if !list.items().contains(&item) {
        list.push(item);
    }
}

/// Follows renames and fills placeholders, adds what is missing, and keeps other names.
fn dns_names(wiring: &mut Wiring, leaf: Certificate, servers: &[&Server]) {
    let topology = wiring.topology;
    let written: Vec<_> = leaf.dns_names().collect();
    let covered = |names: &[&str], host: &str| {
        names.iter().any(|name| pki::covers(name, host) || placeholder::is_deferred(name))
    };
    let endpoints = servers.iter().map(|server| &server.endpoint);
    let needed = endpoints.filter(|it| it.is_called() || it.recipe.is_some() || leaf.is_own());
    let needed: Vec<_> = needed.map(Endpoint::host).collect();
    let broken = needed.iter().any(|host| !covered(&written, host))
        || written.iter().any(|name| placeholder::is_unresolved(name));
    let mut names = Node::from_iter(written.iter().copied());
    if broken {
        names = Node::from_iter(Vec::<Node>::new());
        let current = written.iter().filter_map(|name| current_form(topology, servers, name));
        current.for_each(|name| include(&mut names, name.into()));
    }
    let is_limited = names::limited(topology, servers, Some(leaf), &written).is_some();
    let asked = servers.iter().flat_map(|server| match leaf.is_own() && !is_limited {
        true => leaf::wanted_names(topology, server),
        false => server.endpoint.given().dns_names.clone(),
    });
    let was_self_made = leaf.is_own() && !is_limited && !servers[0].rotation.switches.is_empty();
    let dialled = was_self_made.then(|| topology.dialled_hosts(servers)).into_iter().flatten();
    let wanted = needed.into_iter().chain(asked).chain(dialled);
    for host in wanted.filter(|host| host.parse::<IpAddr>().is_err()) {
        if !covered(&names.strings().collect::<Vec<_>>(), &host) {
            names.push(host);
        }
    }
    if !names.items().is_empty() {
        let description = "dnsNames cover the Service";
        wiring.edit(Verb::Edit, leaf.object, description, &servers[0].endpoint.serves, |draft| {
            draft.entry("spec").set("dnsNames", names)
        });
    }
}

/// Brings a leaf in line with what `certificate` and `issuerRef` name.
fn follow_settings(wiring: &mut Wiring, leaf: Certificate, servers: &[&Server]) -> Attempt {
    let (topology, config, first) = (wiring.topology, wiring.config, servers[0]);
    let because = Conclusion::configured("certificate");
    let common_name = names::configured_common_name(config, first)?;
    let is_named = config.certificate.common_name.is_some() || names::is_marked(leaf.common_name());
    private_key::check_settings(wiring, servers)?;
    let settings = private_key::settings(wiring, servers);
    wiring.edit(Verb::Edit, leaf.object, "follows `certificate`", &because, |draft| {
        let spec = draft.entry("spec");
        policy::apply_to_leaf(&settings, (first.endpoint.name, first.endpoint.namespace), spec);
        match common_name.filter(|_| is_named) {
            Some(name) if name.is_empty() => _ = spec.remove("commonName"),
            Some(name) => spec.set("commonName", name),
            None => {}
        }
        let written: Vec<_> = spec["dnsNames"].strings().collect();
        if let Some(kept) = names::limited(topology, servers, None, &written) {
            let (addresses, hosts): (Vec<_>, Vec<_>) =
                kept.into_iter().partition(|name| name.parse::<IpAddr>().is_ok());
            spec.set("dnsNames", Node::from_iter(hosts));
            match addresses.is_empty() {
                true => _ = spec.remove("ipAddresses"),
                false => spec.set("ipAddresses", Node::from_iter(addresses)),
            }
        }
    });
    Ok(())
}
