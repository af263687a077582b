//! What each leaf certificate must say: one for each Secret.

use std::collections::BTreeSet;
use std::net::IpAddr;

use super::wiring::Wiring;
use crate::config::Usage;
use crate::k8s::{Kind, Workload, secret};
use crate::pki;
use crate::placeholder;
use crate::topology::{Maker, Server, Topology};

pub struct Leaf<'s, 'a> {
    pub namespace: &'a str,
    /// What the names of its objects start with.
    pub stem: &'a str,
    /// The name of its Certificate.
    pub name: String,
    pub secret: String,
    pub common_name: String,
    pub dns_names: Vec<String>,
    pub ip_addresses: Vec<IpAddr>,
    pub usages: BTreeSet<Usage>,
    pub servers: Vec<&'s Server<'a>>,
}

pub fn all<'s, 'a>(wiring: &Wiring<'_, 'a>, servers: &[&'s Server<'a>]) -> Vec<Leaf<'s, 'a>> {
    let mut leaves: Vec<Leaf> = Vec::new();
    for &server in servers {
        let (namespace, default) = (server.namespace, format!("{}-tls", server.name));
        // A name that the user gave for one server holds for all that share its Secret.
        let sharing = servers.iter().filter(|it| {
            it.namespace == namespace
                && it.pair.secret.is_some()
                && it.pair.secret == server.pair.secret
        });
        let given = sharing.chain([&server]).find_map(|it| it.settings?.secret_name.clone());
        let secret = given
            .or(server.pair.secret.clone())
            .unwrap_or_else(|| wiring.free_name(&[Kind::Secret], namespace, default.clone()));
        let index = leaves
            .iter()
            .position(|leaf| (leaf.namespace, &leaf.secret) == (namespace, &secret))
            .unwrap_or_else(|| {
                let repeated = leaves
                    .iter()
                    .any(|leaf| (leaf.namespace, leaf.stem) == (namespace, server.name));
                let name = if repeated { format!("{}-{secret}", server.name) } else { default };
                leaves.push(Leaf {
                    namespace,
                    stem: server.name,
                    name: wiring.free_name(&[Kind::Certificate], namespace, name),
                    secret,
                    // No other tool writes this, so cert-manager replaces what it finds in the
                    // Secret.
                    common_name: common_name(server.name, " (certwire)"),
                    dns_names: Vec::new(),
                    ip_addresses: Vec::new(),
                    usages: BTreeSet::from([Usage::ServerAuth]),
                    servers: Vec::new(),
                });
                leaves.len() - 1
            });
        leaves[index].servers.push(server);
    }
    for leaf in &mut leaves {
        leaf.describe(wiring.topology);
    }
    leaves
}

impl<'a> Leaf<'_, 'a> {
    fn describe(&mut self, topology: &Topology<'a>) {
        let servers = self.servers.clone();
        let mut names: Vec<_> =
            servers.iter().flat_map(|server| wanted_names(topology, server)).collect();
        for server in &servers {
            self.usages.extend(wanted_usages(server));
            let (old, client_auth) = carried(server);
            self.usages.extend(client_auth.then_some(Usage::ClientAuth));
            names.extend(old.iter().filter_map(|name| current_form(topology, &servers, name)));
        }
        for peer in servers.iter().flat_map(|server| peers(topology, server, &servers)) {
            self.usages.insert(Usage::ClientAuth);
            for service in topology.services_of(peer) {
                let host = format!("{}.{}.svc", service.name, service.namespace);
                names.extend([host.clone(), format!("{host}.{}", topology.config.cluster_domain)]);
            }
        }
        for name in names {
            match name.parse::<IpAddr>() {
                Ok(address) if !self.ip_addresses.contains(&address) => {
                    self.ip_addresses.push(address)
                }
                Err(_) if !self.dns_names.contains(&name) => self.dns_names.push(name),
                _ => {}
            }
        }
    }
}

/// The Service's own names, and those that its recipe and settings add.
pub fn wanted_names(topology: &Topology, server: &Server) -> Vec<String> {
    let own = [server.host(), format!("{}.{}", server.host(), topology.config.cluster_domain)];
    let by_recipe = server
        .recipe
        .into_iter()
        .flat_map(|recipe| &recipe.dns_names)
        .map(|name| fill(name, server));
    own.into_iter()
        .chain(by_recipe)
        .chain(server.settings.into_iter().flat_map(|it| it.dns_names.clone()))
        .collect()
}

pub fn wanted_usages(server: &Server) -> Vec<Usage> {
    let by_recipe = server.recipe.into_iter().flat_map(|recipe| &recipe.usages);
    by_recipe
        .chain(server.settings.into_iter().flat_map(|settings| &settings.usages))
        .copied()
        .collect()
}

/// Other workloads that serve with a self-made pair. Its old names and usages cannot be seen, so
/// the new one is made good for mutual TLS among them.
fn peers<'a>(
    topology: &Topology<'a>,
    server: &Server<'a>,
    servers: &[&Server<'a>],
) -> Vec<Workload<'a>> {
    let secret = server.pair.secret.as_deref().filter(|_| matches!(server.maker, Maker::Itself));
    let mounting = secret
        .into_iter()
        .flat_map(|name| topology.secrets.volumes(server.namespace, name))
        .map(|(workload, _)| workload);
    let is_server = |it: &Workload| {
        servers.iter().filter_map(|server| server.backend()).any(|own| own.workload.id() == it.id())
    };
    mounting.filter(|it| !is_server(it) && !topology.services_of(*it).is_empty()).collect()
}

/// The names that the old certificate had, and whether it was also a client's.
fn carried(server: &Server) -> (Vec<String>, bool) {
    match server.maker {
        Maker::Inline(old) | Maker::Offline(old) => {
            let firsts = secret::keys(old)
                .filter_map(|key| pki::certificates(&secret::value(old, key)).into_iter().next());
            // A CA has no names, unless it is also the leaf.
            let Some(leaf) = firsts.max_by_key(|it| (!it.is_ca, it.dns_names.len())) else {
                return (Vec::new(), false);
            };
            let addresses = leaf.ip_addresses.iter().map(ToString::to_string);
            (leaf.dns_names.iter().cloned().chain(addresses).collect(), leaf.client_auth)
        }
        Maker::CertManager(Some(old)) => {
            let names = old.spec()["dnsNames"].strings().chain(old.spec()["ipAddresses"].strings());
            (names.map(String::from).collect(), old.spec()["usages"].lists("client auth"))
        }
        _ => {
            let hosts = server
                .bootstraps
                .iter()
                .flat_map(|it| it.certgen("create"))
                .filter_map(|it| it.flag_value("host"));
            (
                hosts
                    .flat_map(|hosts| {
                        hosts.split(',').map(|host| host.trim().to_owned()).collect::<Vec<_>>()
                    })
                    .collect(),
                false,
            )
        }
    }
}

/// `name` as it reads after any rename of the Service it stands for. `None` if it is no name.
pub fn current_form(topology: &Topology, servers: &[&Server], name: &str) -> Option<String> {
    let labels: Vec<_> = name.splitn(3, '.').collect();
    let (first, namespace, rest) = (labels[0], labels.get(1).copied(), labels.get(2).copied());
    let of_service = rest.is_none_or(|rest| rest == "svc" || rest.starts_with("svc."));
    let exists = topology
        .install
        .get(Kind::Service, namespace.unwrap_or(servers[0].namespace), first)
        .is_some();
    let was = |server: &&&Server| {
        let moved = namespace.is_none_or(|it| {
            it == server.namespace || placeholder::is_unresolved(it) || rest.is_some()
        });
        let earlier = server.service.is_some_and(|it| {
            it.previous_identities().any(|id| id == (namespace.unwrap_or(id.0), first))
        });
        // Once built, a stream no longer shows the name that a prefix or suffix was added to.
        let affixed =
            rest.is_some() && format!("-{}-", server.name).contains(&format!("-{first}-"));
        earlier || (moved && (server.names().contains(&first) || affixed))
    };
    let unresolved =
        || servers.first().filter(|_| servers.len() == 1 && placeholder::is_unresolved(first));
    if let Some(server) =
        servers.iter().find(was).or_else(unresolved).filter(|_| of_service && !exists)
    {
        let labels = [Some(server.name), namespace.map(|_| server.namespace), rest];
        return Some(labels.into_iter().flatten().collect::<Vec<_>>().join("."));
    }
    let valid =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-.*_:".contains(c));
    ((valid && !placeholder::is_unresolved(name)) || placeholder::is_deferred(name))
        .then(|| name.into())
}

/// The Secret from whose `tls.crt` the server reads its CA.
pub fn ca_secret(server: &Server) -> Option<String> {
    server.backend()?.flag_value(server.recipe?.ca_secret_flag.as_ref()?)
}

/// Fills in a recipe's `${SERVICE}` and `${NAMESPACE}`.
pub fn fill(template: &str, server: &Server) -> String {
    template.replace("${SERVICE}", server.name).replace("${NAMESPACE}", server.namespace)
}

/// `stem` and `suffix` within X.509's 64 bytes.
pub fn common_name(stem: &str, suffix: &str) -> String {
    format!("{}{suffix}", &stem[..stem.floor_char_boundary(64 - suffix.len())])
}
