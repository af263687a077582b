//! Jobs and deployers that make a server's certificate or register its CA.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::suspect::Suspect;
use super::{Consumer, Part, Server, Topology, script};
use crate::k8s::rbac::{Permissions, Request, WRITE};
use crate::k8s::{Container, Kind, Workload, secret};
use crate::path::parent_dir;

#[derive(Clone)]
pub struct Bootstrap<'a> {
    pub workload: Workload<'a>,
    /// It clearly does nothing else, so it can go.
    pub dedicated: bool,
    /// It approves its own CertificateSigningRequest.
    pub approves_csr: bool,
    /// The keys that it writes into the Secret, where it shows them.
    pub keys: Vec<(Part, String)>,
    /// The other absent Secrets that it names, and so may make.
    pub other_secrets: Vec<&'a str>,
}

impl<'a> Bootstrap<'a> {
    /// Whether the Secret that it makes has the type `kubernetes.io/tls`.
    pub fn writes_tls_type(&self) -> bool {
        let typed =
            |word: &str| word.contains("create secret tls") || word.ends_with("kubernetes.io/tls");
        self.workload.all_containers().flat_map(Container::words).any(typed)
    }

    /// Its containers that run kube-webhook-certgen's `create` or `patch`.
    pub fn certgen(&self, command: &str) -> impl Iterator<Item = Container<'a>> {
        self.workload
            .all_containers()
            .filter(move |&container| script::certgen(container) == Some(command))
    }
}

#[derive(Default)]
pub(super) struct Suspects<'a> {
    all: Vec<Suspect<'a>>,
    by_name: HashMap<(String, String), Vec<usize>>,
    /// By namespace, those that name none of the Secrets they might make.
    silent: HashMap<String, Vec<usize>>,
    /// By namespace, those that a recipe knows.
    by_recipe: HashMap<String, Vec<usize>>,
}

/// By namespace, the mounted Secrets that nothing is known to make.
pub(super) type Unexplained<'a> = HashMap<&'a str, BTreeSet<&'a str>>;

impl<'a> Suspects<'a> {
    pub fn new(topology: &Topology<'a>, servers: &[Server<'a>]) -> Self {
        let serving: HashSet<_> =
            servers.iter().filter_map(|it| Some(it.backend()?.workload.id())).collect();
        let running = topology.workloads.all().filter(|workload| !workload.is_batch());
        let accounts: HashSet<_> =
            running.map(|workload| topology.rbac.account(workload)).collect();
        let mut absent: HashMap<&str, HashSet<&str>> = HashMap::new();
        for (namespace, name) in topology.secrets.absent() {
            absent.entry(namespace).or_default().insert(name);
        }
        let mut suspects = Self::default();
        for workload in topology.workloads.all().filter(|it| !serving.contains(&it.id())) {
            let mut recipes = topology.recipes.iter().flat_map(|recipe| &recipe.bootstrap);
            let known = recipes.any(|it| workload.containers().any(|container| it.fits(container)));
            let Some(mut suspect) = Suspect::new(topology, workload, known) else { continue };
            let namespace = suspect.namespace.clone();
            let here = absent.get(namespace.as_str());
            let named = suspect.names.iter().filter_map(|name| here?.get(name.as_str()).copied());
            suspect.secrets = named.collect();
            let index = suspects.all.len();
            for name in &suspect.names {
                suspects.by_name.entry((namespace.clone(), name.clone())).or_default().push(index);
            }
            // Rights that a Job borrows from a running workload say nothing about the Job.
            let borrows = workload.is_batch()
                && !suspect.says_certificates
                && accounts.contains(&topology.rbac.account(workload));
            if known {
                suspects.by_recipe.entry(namespace.clone()).or_default().push(index);
            } else if suspect.secrets.is_empty() && !suspect.is_certgen && !borrows {
                suspects.silent.entry(namespace).or_default().push(index);
            }
            suspects.all.push(suspect);
        }
        suspects
    }

    pub fn naming(&self, namespace: &str, name: &str) -> impl Iterator<Item = usize> + use<'_, 'a> {
        self.by_name.get(&(namespace.into(), name.into())).into_iter().flatten().copied()
    }

    /// Whether one of them names both the server's Service and this Secret.
    pub fn names_together(&self, server: &Server, secret: &str) -> bool {
        let mut naming = self.naming(server.namespace, secret).map(|index| &self.all[index]);
        naming.any(|suspect| server.names().iter().any(|name| suspect.names.contains(*name)))
    }

    fn of_recipe(&self, server: &Server<'a>) -> Vec<usize> {
        let matches = server.recipe.map_or(&[][..], |recipe| &recipe.bootstrap);
        let known = self
            .by_recipe
            .get(server.namespace)
            .filter(|_| !matches.is_empty())
            .into_iter()
            .flatten()
            .copied();
        known
            .filter(|&index| {
                self.all[index].workload.containers().all(|it| matches.iter().any(|m| m.fits(it)))
            })
            .collect()
    }

    pub fn unexplained(&self, topology: &Topology<'a>, servers: &[Server<'a>]) -> Unexplained<'a> {
        let known = servers.iter().filter(|server| !self.of_recipe(server).is_empty());
        let explained: HashSet<_> =
            known.filter_map(|it| Some((it.namespace, it.pair.secret.as_deref()?))).collect();
        let mut unexplained = Unexplained::new();
        for (namespace, name) in topology.secrets.absent() {
            let required = topology
                .secrets
                .volumes(namespace, name)
                .iter()
                .any(|(_, source)| !source.is_optional());
            if required
                && !explained.contains(&(namespace, name))
                && self.naming(namespace, name).next().is_none()
                && topology.issuance.writers(namespace, name).is_empty()
            {
                unexplained.entry(namespace).or_default().insert(name);
            }
        }
        unexplained
    }

    /// The suspects that name the server's Secret or one of its consumers.
    fn related(&self, topology: &Topology<'a>, server: &Server<'a>) -> BTreeSet<usize> {
        let consumers =
            topology.consumers_of(server).into_iter().flat_map(|consumer| consumer.object.names());
        let names = secret_names(topology, server).into_iter().chain(consumers.map(String::from));
        names.flat_map(|name| self.naming(server.namespace, &name)).collect()
    }

    pub fn bootstraps(
        &self,
        topology: &Topology<'a>,
        server: &Server<'a>,
        unexplained: &Unexplained,
    ) -> Vec<Bootstrap<'a>> {
        let by_recipe = self.of_recipe(server);
        let mut found: Vec<_> = by_recipe.iter().map(|&index| (index, true)).collect();
        let related =
            self.related(topology, server).into_iter().filter(|index| !by_recipe.contains(index));
        found
            .extend(related.filter_map(|index| {
                Some((index, self.judge(topology, server, &self.all[index])?))
            }));

        let secret = server.pair.secret.as_deref().unwrap_or_default();
        if let Some(open) = unexplained.get(server.namespace).filter(|open| open.contains(secret)) {
            for &index in self.silent.get(server.namespace).into_iter().flatten() {
                let suspect = &self.all[index];
                if suspect.may_silently_make(server, secret)
                    && topology.services_of(suspect.workload).is_empty()
                {
                    found.retain(|(other, _)| *other != index);
                    found.push((index, suspect.confined && open.len() == 1));
                }
            }
        }
        let bootstrap = |(index, dedicated): (usize, bool)| {
            let suspect = &self.all[index];
            Bootstrap {
                workload: suspect.workload,
                dedicated,
                approves_csr: suspect.permissions.may_approve_csrs(),
                keys: suspect.keys.clone(),
                other_secrets: suspect
                    .secrets
                    .iter()
                    .copied()
                    .filter(|&other| other != secret && !suspect.is_certgen)
                    .collect(),
            }
        };
        found.into_iter().map(bootstrap).collect()
    }

    /// Whether a related suspect is dedicated to the server's certificate; `None` if it has no part
    /// in it.
    fn judge(
        &self,
        topology: &Topology<'a>,
        server: &Server<'a>,
        suspect: &Suspect<'a>,
    ) -> Option<bool> {
        let (workload, secrets) = (suspect.workload, secret_names(topology, server));
        if suspect.is_certgen {
            let ours = |it: Container| {
                it.flag_value("secret-name").is_some_and(|name| secrets.contains(&name))
            };
            return workload
                .all_containers()
                .any(ours)
                .then(|| workload.all_containers().all(ours));
        }
        let named = secrets.iter().find(|name| suspect.names.contains(*name));
        if let Some(name) = named.filter(|_| workload.is_batch())
            && workload
                .all_containers()
                .all(|container| self.only_deletes(container, server.namespace, name))
        {
            return Some(true);
        }
        let needs_it = workload
            .secret_sources()
            .any(|it| !it.is_optional() && secrets.iter().any(|name| name == it.name()));
        let makes = named.is_some_and(|name| {
            !needs_it && suspect.permissions.may_write(Request::secret(server.namespace, name))
        });
        let registers = may_write_consumers(topology, server, &suspect.permissions);
        if !(makes
            || (registers && suspect.says_certificates && (named.is_some() || workload.is_batch())))
        {
            return None;
        }
        let names_service = server.names().iter().any(|name| suspect.names.contains(*name));
        let shares_account = server.backend().is_some_and(|it| {
            topology.rbac.account(it.workload) == topology.rbac.account(workload)
        });
        let dedicated = if suspect.confined {
            suspect.says_certificates
                || names_service
                || registers
                || suspect.permissions.may_approve_csrs()
        } else {
            // Rights that it shares with the server say nothing about what the Job does.
            shares_account
                && suspect.says_certificates
                && names_service
                && workload.is_batch()
                && workload.all_containers().count() == 1
                && workload.containers().all(|it| it.script().is_none())
        };
        // A long-running workload with other work is a companion that rotates, not a bootstrap.
        let deployer = dedicated && topology.services_of(workload).is_empty();
        (workload.is_batch() || deployer).then_some(dedicated)
    }

    /// Whether a script does nothing but delete the Secret, or the Job that made it.
    fn only_deletes(&self, container: Container, namespace: &str, secret: &str) -> bool {
        let makers: Vec<_> = self
            .naming(namespace, secret)
            .map(|index| self.all[index].workload.object.name)
            .collect();
        let commands = script::commands(container);
        let deletes = |command: &String| {
            let last = command
                .split_whitespace()
                .rfind(|word| word.contains("/secrets/") || word.contains("/jobs/"));
            let by_kubectl =
                command.split_once("delete secret ").and_then(|(_, rest)| rest.split(' ').next());
            let target = last
                .and_then(|url| url.rsplit('/').next())
                .filter(|_| command.contains("DELETE"))
                .or(by_kubectl);
            target.is_some_and(|name| name == secret || makers.contains(&name))
        };
        !commands.is_empty() && commands.iter().all(deletes)
    }

    /// Long-running workloads, other than servers, that may be looking after this certificate.
    pub fn companions(&self, topology: &Topology<'a>, server: &Server<'a>) -> Vec<Workload<'a>> {
        let Some(name) = server.pair.secret.as_deref() else { return Vec::new() };
        let names = secret_names(topology, server);
        let mut found: Vec<_> =
            names.iter().flat_map(|name| self.naming(server.namespace, name)).collect();
        // Rights alone tie a workload to this Secret only if nothing else accounts for the Secret,
        // and its image has the server's publisher: a shared namespace is full of broad rights.
        let inline = topology.install.get(Kind::Secret, server.namespace, name);
        if server.bootstraps.is_empty()
            && inline.is_none_or(secret::is_empty)
            && topology.issuance.writers(server.namespace, name).is_empty()
        {
            let consumers = topology.consumers_of(server);
            let intends = |index: &&usize| {
                let Suspect { permissions, workload, .. } = &self.all[**index];
                let writes = |it: &&Consumer| {
                    it.object.kind != Kind::CustomResourceDefinition
                        && permissions.intends(
                            &["update", "patch"],
                            Request::consumer(it.object.kind, it.object.name),
                        )
                };
                let own = server.backend().map(publisher);
                workload.containers().any(|it| Some(publisher(it)) == own)
                    && permissions.may_write(Request::secret(server.namespace, name))
                    && consumers.iter().any(writes)
            };
            found.extend(self.silent.get(server.namespace).into_iter().flatten().filter(intends));
        }
        found
            .into_iter()
            .map(|index| self.all[index].workload)
            .filter(|it| !it.is_batch())
            .collect()
    }
}

/// An image's repository without its last element.
fn publisher(container: Container<'_>) -> &str {
    parent_dir(container.image().0)
}

/// Whether `permissions` reach the bundle of a consumer that calls `server`.
pub(super) fn may_write_consumers(
    topology: &Topology,
    server: &Server,
    permissions: &Permissions,
) -> bool {
    if !server.is_called() {
        return permissions.intends_to_register(&WRITE);
    }
    let may_write = |it: &&Consumer| {
        it.object.names().any(|name| permissions.may_write(Request::consumer(it.object.kind, name)))
    };
    topology.consumers_of(server).iter().any(may_write)
}

/// The names by which the server's Secret is or was known.
fn secret_names(topology: &Topology, server: &Server) -> Vec<String> {
    let Some(name) = &server.pair.secret else { return Vec::new() };
    match topology.install.get(Kind::Secret, server.namespace, name) {
        Some(object) => object.names().map(String::from).collect(),
        None => vec![name.clone()],
    }
}
