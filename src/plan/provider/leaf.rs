//! What each leaf certificate must say: one for each Secret.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::net::IpAddr;

use indexmap::IndexSet;

use super::names;
use crate::config::Usage;
use crate::diagnostic::{Attempt, Conclusion};
use crate::k8s::pending::Pending;
use crate::k8s::{Certificate, Id, Kind, Workload};
use crate::plan::engine::own;
use crate::plan::engine::wiring::Wiring;
use crate::plan::steps::{metadata, ports};
use crate::topology::{Maker, Server, Topology};
use crate::yaml::Node;
use crate::{pki, placeholder};

pub struct Leaf<'s, 'a> {
    pub namespace: &'a str,
    /// What the names of its objects start with.
    pub stem: &'a str,
    /// The name of its Certificate.
    pub name: String,
    pub secret: String,
    /// Its annotations, which say how far a cut-over has come.
    pub progress: [(&'static str, Option<String>); 6],
    /// The labels that its Secret takes over from the old one.
    pub secret_labels: Vec<(&'a str, &'a Node)>,
    /// Empty for none.
    pub common_name: String,
    pub dns_names: Vec<String>,
    pub ip_addresses: Vec<IpAddr>,
    pub usages: BTreeSet<Usage>,
    pub servers: Vec<&'s Server<'a>>,
    /// The Certificate that an earlier run emitted for these servers, which this leaf updates.
    pub earlier: Option<Certificate<'a>>,
    pub because: Conclusion,
}

pub fn all<'s, 'a>(wiring: &mut Wiring, servers: &[&'s Server<'a>]) -> Attempt<Vec<Leaf<'s, 'a>>> {
    let mut leaves: Vec<Leaf> = Vec::new();
    // A name that the user gave for one server holds for all that share its Secret.
    let given = servers.iter().rev().filter_map(|server| {
        let name = server.endpoint.given().secret_name.as_deref()?;
        Some(((server.endpoint.namespace, server.pair.secret?), name))
    });
    let given: HashMap<_, _> = given.collect();
    let (mut by_secret, mut stems, mut taken) = (HashMap::new(), HashSet::new(), HashSet::new());
    for &server in servers {
        let namespace = server.endpoint.namespace;
        let shared = server.pair.secret.and_then(|old| given.get(&(namespace, old)).copied());
        let secret = secret_name(wiring, server, shared);
        let index = *by_secret.entry((namespace, secret.clone())).or_insert(leaves.len());
        if let Some(leaf) = leaves.get_mut(index) {
            leaf.servers.push(server);
            continue;
        }
        let earlier = server.earlier.filter(|own| !taken.contains(own.object.name));
        let is_repeated = !stems.insert((namespace, server.endpoint.name));
        let name =
            format!("{}-{}", server.endpoint.name, if is_repeated { &secret } else { "tls" });
        leaves.push(Leaf {
            namespace,
            stem: server.endpoint.name,
            name: earlier.map_or_else(
                || own::free_name(wiring, &[Kind::Certificate], namespace, name),
                |own| own.object.name.into(),
            ),
            secret,
            progress: Pending::annotations(None),
            common_name: names::common_name_for(wiring.config, server, earlier)?,
            secret_labels: metadata::carried_labels(server),
            dns_names: Vec::new(),
            ip_addresses: Vec::new(),
            usages: BTreeSet::from([Usage::ServerAuth]),
            servers: vec![server],
            earlier,
            because: server.made_by.clone(),
        });
        taken.insert(leaves[index].name.clone());
    }
    for leaf in &mut leaves {
        leaf.describe(wiring);
    }
    Ok(leaves)
}

/// The Secret that the server has, or is to get. Servers with the same one share a leaf.
fn secret_name(wiring: &Wiring, server: &Server, shared: Option<&str>) -> String {
    let given = shared.or_else(|| server.endpoint.given().secret_name.as_deref());
    match given.or(server.pair.secret).or(server.earlier.map(Certificate::secret_name)) {
        Some(name) => name.into(),
        None => {
            let name = format!("{}-tls", server.endpoint.name);
            own::free_name(wiring, &[Kind::Secret], server.endpoint.namespace, name)
        }
    }
}

impl<'a> Leaf<'_, 'a> {
    /// Chooses a Secret that is named after the Certificate, and that nothing else uses.
    pub fn take_new_secret(&mut self, wiring: &Wiring) {
        let mut earlier = self.earlier.map(Certificate::secret_name);
        let is_vendors =
            |name| wiring.install.secret(self.namespace, name).is_some_and(|it| !it.is_own());
        earlier.take_if(|name| self.servers[0].pair.secret == Some(name) || is_vendors(name));
        // A kustomization above a generated part renames its Certificate, and not the Secret.
        let is_read_back = self.earlier.is_some_and(|leaf| leaf.object.is_read_back);
        let kept = earlier.filter(|name| is_read_back || name.starts_with(&self.name));
        let fresh = || own::free_name(wiring, &[Kind::Secret], self.namespace, self.name.clone());
        self.secret = kept.map_or_else(fresh, String::from);
    }

    /// The ports that present it, if a container presents another of `leaves` for the same Service.
    /// Under one CA, nothing else would tell a later run which is which.
    pub fn service_ports(&self, leaves: &[Leaf]) -> Option<String> {
        let own = self.servers.first()?;
        let is_sibling = |other: &Leaf| {
            other.secret != self.secret && other.servers.iter().any(|it| ports::are_alike(own, it))
        };
        let ports = self.servers.iter().map(|server| server.endpoint.port.to_string());
        let ports: Vec<_> = IndexSet::<String>::from_iter(ports).into_iter().collect();
        leaves.iter().any(is_sibling).then(|| ports.join(","))
    }

    /// Fills in the names and usages that the leaf needs.
    fn describe(&mut self, wiring: &mut Wiring) {
        let (topology, servers) = (wiring.topology, self.servers.clone());
        let mut names: IndexSet<_> =
            servers.iter().flat_map(|server| wanted_names(topology, server)).collect();
        self.usages.extend(servers.iter().flat_map(|server| wanted_usages(server)));
        let (mut sources, mut is_known) = (HashSet::new(), false);
        for server in servers.iter().filter(|server| sources.insert(old_source(server))) {
            let (old, client_auth) = server.old_certificate();
            is_known |= !old.is_empty();
            self.usages.extend(client_auth.then_some(Usage::ClientAuth));
            names.extend(old.iter().filter_map(|name| current_form(topology, &servers, name)));
        }
        for peer in peers(topology, &servers) {
            self.usages.insert(Usage::ClientAuth);
            for service in topology.facts.services_of(peer) {
                let host = format!("{}.{}.svc", service.name, service.namespace);
                names.extend([host.clone(), format!("{host}.{}", topology.config.cluster_domain)]);
            }
        }
        if !is_known {
            names.extend(topology.dialled_hosts(&servers));
        }
        let marker = names::marker(servers[0]);
        let has_marker =
            self.earlier.is_some_and(|leaf| leaf.dns_names().any(|name| name == marker));
        names.extend(has_marker.then_some(marker));
        if let Some(earlier) = self.earlier.filter(|leaf| leaf.object.is_read_back) {
            // Someone may have added these by hand, or with a setting that is no longer given.
            let written = earlier.dns_names().chain(earlier.ip_addresses());
            names.extend(written.filter_map(|name| current_form(topology, &servers, name)));
            self.usages.extend(earlier.has_usage("client auth").then_some(Usage::ClientAuth));
        }
        let all: Vec<_> = names.iter().map(String::as_str).collect();
        if let Some(kept) = names::limited(topology, &servers, self.earlier, &all) {
            let domain = format!(".svc.{}", topology.config.cluster_domain);
            let is_lost = |name: &&str| {
                !name.ends_with(&domain) && !kept.iter().any(|own| pki::covers(own, name))
            };
            let lost: Vec<_> = all.into_iter().filter(is_lost).collect();
            if !lost.is_empty() {
                wiring.report.warn(
                    format!("the new certificate of {} is not valid for {}", servers[0].endpoint.qualified_name(), lost.join(", ")),
                    "the API server needs none of them; if another client does, add it under `services[].dnsNames`",
                    None,
                );
            }
            names = kept.into_iter().collect();
        }
        for name in names {
            match name.parse::<IpAddr>() {
                Ok(address) => self.ip_addresses.push(address),
                Err(_) => self.dns_names.push(name),
            }
        }
    }
}

/// The Service's own names, and those that its recipe and settings add.
pub fn wanted_names(topology: &Topology, server: &Server) -> Vec<String> {
    let host = server.endpoint.host();
    let own = [host.clone(), format!("{host}.{}", topology.config.cluster_domain)];
    let templates = server.endpoint.recipe.into_iter().flat_map(|recipe| &recipe.dns_names);
    let by_recipe = templates.map(|name| fill(name, server));
    own.into_iter().chain(by_recipe).chain(server.endpoint.given().dns_names.clone()).collect()
}

pub fn wanted_usages(server: &Server) -> Vec<Usage> {
    let by_recipe = server.endpoint.recipe.into_iter().flat_map(|recipe| &recipe.usages);
    by_recipe.chain(server.endpoint.given().usages.iter()).copied().collect()
}

/// Other workloads that serve with a self-made pair. Its old names and usages cannot be seen, so
/// the new one is made good for mutual TLS among them.
fn peers<'a>(topology: &Topology<'a>, servers: &[&Server<'a>]) -> Vec<Workload<'a>> {
    let self_made = servers.iter().filter(|server| matches!(server.maker, Maker::Itself));
    let secrets: IndexSet<_> = self_made
        .filter_map(|server| Some((server.endpoint.namespace, server.pair.secret?)))
        .collect();
    let serving: HashSet<_> =
        servers.iter().filter_map(|server| Some(server.endpoint.workload()?.id())).collect();
    let volumes = secrets
        .iter()
        .flat_map(|(namespace, name)| topology.facts.secrets.volumes(namespace, name));
    let others =
        volumes.map(|(workload, _)| workload).filter(|other| !serving.contains(&other.id()));
    others.filter(|&other| !topology.facts.services_of(other).is_empty()).collect()
}

/// The objects that [`Server::old_certificate`] reads, so that it is asked once for servers that share them.
fn old_source(server: &Server) -> Vec<Id> {
    match server.maker {
        Maker::Inline(old) | Maker::Offline(old) => vec![old.id],
        Maker::CertManager(_) | Maker::Nobody | Maker::Retired => {
            server.leaf().or(server.earlier).iter().map(|old| old.object.id).collect()
        }
        _ => server.bootstraps.iter().map(|bootstrap| bootstrap.workload.id()).collect(),
    }
}

/// `name` as it reads after any rename of the Service it stands for. `None` if it is no name.
pub fn current_form(topology: &Topology, servers: &[&Server], name: &str) -> Option<String> {
    let labels: Vec<_> = name.splitn(3, '.').collect();
    let (first, namespace, rest) = (labels[0], labels.get(1).copied(), labels.get(2).copied());
    let of_service = rest.is_none_or(|rest| rest == "svc" || rest.starts_with("svc."));
    let home = namespace.unwrap_or(servers[0].endpoint.namespace);
    let exists = topology.install.get(Kind::Service, home, first).is_some();
    let was = |server: &&&Server| {
        let moved = namespace.is_none_or(|stated| {
            stated == server.endpoint.namespace
                || placeholder::is_unresolved(stated)
                || rest.is_some()
        });
        let earlier = server.endpoint.service.is_some_and(|service| {
            service.previous_identities().any(|id| id == (namespace.unwrap_or(id.0), first))
        });
        // Once built, a stream no longer shows the name that a prefix or suffix was added to.
        let affixed =
            rest.is_some() && format!("-{}-", server.endpoint.name).contains(&format!("-{first}-"));
        earlier || (moved && (server.endpoint.names().contains(&first) || affixed))
    };
    let unresolved =
        || servers.first().filter(|_| servers.len() == 1 && placeholder::is_unresolved(first));
    if of_service
        && !exists
        && let Some(server) = servers.iter().find(was).or_else(unresolved)
    {
        let labels =
            [Some(server.endpoint.name), namespace.map(|_| server.endpoint.namespace), rest];
        return Some(labels.into_iter().flatten().collect::<Vec<_>>().join("."));
    }
    let valid =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-.*_:".contains(c));
    ((valid && !placeholder::is_unresolved(name)) || placeholder::is_deferred(name))
        .then(|| name.into())
}

/// Fills in a recipe's `${SERVICE}` and `${NAMESPACE}`.
pub fn fill(template: &str, server: &Server) -> String {
    placeholder::fill(template, server.endpoint.name, server.endpoint.namespace)
}
