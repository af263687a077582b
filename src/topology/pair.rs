//! Where a server reads its certificate and key.

use super::bootstrap::Suspects;
use super::flags::{self, Named, Part};
use super::maker::asks_service_ca;
use super::{Server, Topology};
use crate::config::SecretAccess;
use crate::k8s::{Container, Kind, Mount, Setting, secret};
use crate::path::{clean_path, parent_dir};
use crate::pki;

const CONTROLLER_RUNTIME_DIR: &str = "/tmp/k8s-webhook-server/serving-certs";
const API_SERVER_DIR: &str = "apiserver.local.config/certificates";

#[derive(Clone, Default)]
pub struct Pair<'a> {
    /// The Secret that holds it today, by its current name.
    pub secret: Option<String>,
    /// The Secret is read through the API, not from files.
    pub through_api: bool,
    /// The mount that the files fall in. It need not be a Secret.
    pub mount: Option<Mount<'a>>,
    pub cert: Option<File<'a>>,
    pub key: Option<File<'a>>,
    pub ca: Option<File<'a>>,
    pub evidence: Evidence,
}

#[derive(Clone)]
pub struct File<'a> {
    pub path: String,
    /// The flag or variable that gives the whole path.
    pub setting: Option<Setting<'a>>,
    /// The name is only what the common libraries default to.
    pub assumed: bool,
}

/// How well the manifests show that this is the serving pair.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    #[default]
    None,
    /// It is the only mounted Secret with a fitting name.
    Name,
    Shown,
}

impl<'a> Pair<'a> {
    pub fn files(&self) -> impl Iterator<Item = (Part, &File<'a>)> {
        let files = [(Part::Cert, &self.cert), (Part::Key, &self.key), (Part::Ca, &self.ca)];
        files.into_iter().filter_map(|(part, file)| Some((part, file.as_ref()?)))
    }

    /// Whether the pod starts without the Secret.
    pub fn is_optional(&self) -> bool {
        self.mount.as_ref().is_none_or(|mount| mount.secrets().all(|source| source.is_optional()))
    }
}

pub(super) fn locate<'a>(
    topology: &Topology<'a>,
    suspects: &Suspects<'a>,
    server: &Server<'a>,
) -> Pair<'a> {
    let Some(container) = server.backend() else { return Pair::default() };
    if let Some(pair) = through_api(server, container) {
        return pair;
    }
    let locator = Locator { topology, suspects, server, container };
    let anchor = locator.anchor();
    let mut pair = locator.given().unwrap_or_else(|| locator.inferred(anchor.as_ref()));
    pair.mount = match &pair.cert {
        Some(cert) => container.mount_of(&cert.path),
        // A server that nobody verifies may well not use a Secret that merely names its Service.
        None => anchor.filter(|_| !locator.is_unverified()),
    };
    if pair.cert.is_some() || pair.mount.is_some() {
        pair.evidence = Evidence::Shown;
    } else if let Some(mount) = locator.likely() {
        (pair.mount, pair.evidence) = (Some(mount), Evidence::Name);
    }
    let source = pair.mount.as_ref().and_then(|mount| match &pair.cert {
        Some(cert) => mount.secret_behind(&cert.path).map(|(source, _)| source),
        None => mount
            .secrets()
            .find(|it| locator.is_made_for_service(it.name()))
            .or(mount.secrets().next()),
    });
    pair.secret =
        source.map(|source| topology.secrets.current_name(server.namespace, source.name()).into());
    pair
}

fn through_api<'a>(server: &Server<'a>, container: Container<'a>) -> Option<Pair<'a>> {
    let by_recipe =
        server.recipe.and_then(|recipe| container.flag_value(recipe.secret_flag.as_ref()?));
    let by_user = server.settings.filter(|it| it.secret_access == Some(SecretAccess::Api));
    (by_recipe.is_some() || by_user.is_some()).then(|| Pair {
        secret: by_user.and_then(|it| it.secret_name.clone()).or(by_recipe),
        through_api: true,
        evidence: Evidence::Shown,
        ..Pair::default()
    })
}

struct Locator<'t, 'a> {
    topology: &'t Topology<'a>,
    suspects: &'t Suspects<'a>,
    server: &'t Server<'a>,
    container: Container<'a>,
}

impl<'a> Locator<'_, 'a> {
    /// The mount of the one Secret that passes `test`.
    fn only_mount(&self, test: impl Fn(&Mount, &str) -> bool) -> Option<Mount<'a>> {
        let passing =
            |mount: &Mount<'a>| mount.secrets().map(|it| it.name()).find(|name| test(mount, name));
        let mut mounts =
            self.container.mounts().filter_map(|mount| Some((passing(&mount)?, mount)));
        let (name, first) = mounts.next()?;
        mounts.all(|(other, _)| other == name).then_some(first)
    }

    fn is_unverified(&self) -> bool {
        self.topology.calls_to(self.server).any(|(_, call)| call.skips_verification())
    }

    fn is_default_dir(&self, path: &str) -> bool {
        if self.server.aggregated {
            path.ends_with(API_SERVER_DIR)
        } else {
            path == CONTROLLER_RUNTIME_DIR
        }
    }

    /// The mount that is the pair's whatever the flags say.
    fn anchor(&self) -> Option<Mount<'a>> {
        let wanted = self.server.settings.and_then(|it| it.secret_name.as_deref());
        let default = |mount: &Mount| {
            self.is_default_dir(if mount.sub_path().is_some() {
                parent_dir(&mount.path)
            } else {
                &mount.path
            })
        };
        self.only_mount(|_, name| Some(name) == wanted)
            .or_else(|| self.only_mount(|mount, name| default(mount) && !self.is_anothers(name)))
            .or_else(|| self.only_mount(|_, name| self.is_made_for_service(name)))
    }

    /// Whether this Secret is made for some other Service, and the container has one for ours too.
    fn is_anothers(&self, name: &str) -> bool {
        let (topology, namespace) = (self.topology, self.server.namespace);
        let current = topology.secrets.current_name(namespace, name);
        let made = topology
            .install
            .get(Kind::Secret, namespace, current)
            .is_some_and(|it| !secret::is_empty(it))
            || !topology.issuance.writers(namespace, current).is_empty()
            || topology
                .services_of(self.container.workload)
                .iter()
                .any(|it| asks_service_ca(it, name))
            || self.suspects.naming(namespace, name).next().is_some();
        made && !self.is_made_for_service(name)
            && self.only_mount(|_, other| self.is_made_for_service(other)).is_some()
    }

    /// Whether whoever makes this Secret names the Service.
    fn is_made_for_service(&self, name: &str) -> bool {
        let (topology, server) = (self.topology, self.server);
        let (namespace, host) = (server.namespace, server.host());
        let current = topology.secrets.current_name(namespace, name);
        let names_host = |key: Vec<u8>| {
            pki::certificates(&key).first().is_some_and(|certificate| certificate.covers(&host))
        };
        let inline = topology.install.get(Kind::Secret, namespace, current);
        let injected = |id| {
            topology
                .consumers_of(server)
                .iter()
                .any(|it| topology.injection(it).source().is_some_and(|it| it.id == id))
        };
        inline.is_some_and(|it| secret::keys(it).any(|key| names_host(secret::value(it, key))))
            || topology.issuance.writers(namespace, current).iter().any(|certificate| {
                certificate.spec()["dnsNames"].strings().any(|name| pki::covers(name, &host))
                    || (!certificate.spec()["isCA"].is_true() && injected(certificate.id))
            })
            || server.service.is_some_and(|it| asks_service_ca(it, name))
            || self.suspects.names_together(server, name)
    }

    /// The last resort: a mounted Secret that is named like a serving certificate.
    fn likely(&self) -> Option<Mount<'a>> {
        if self.is_unverified() {
            return None;
        }
        self.only_mount(|mount, name| {
            flags::suggests_serving(&format!("{} {} {name}", mount.path, mount.node["name"].text()))
        })
    }

    /// The paths that the user or a recipe's further pair states.
    fn given(&self) -> Option<Pair<'a>> {
        let settings = self.server.settings;
        let by_user = settings.and_then(|it| it.cert_file.as_ref().zip(it.key_file.as_ref()));
        let (cert, key) =
            by_user.or(self.server.further.map(|it| (&it.cert_file, &it.key_file)))?;
        let ca = settings.and_then(|it| it.ca_file.as_deref());
        Some(Pair {
            cert: Some(stated(cert)),
            key: Some(stated(key)),
            ca: ca.map(stated),
            ..Pair::default()
        })
    }

    /// The settings that speak of this server's pair.
    fn relevant(&self, anchor: Option<&Mount>) -> Vec<Named<'a>> {
        let mut named = flags::named(self.container);
        let mounted = |path: &str| self.container.mount_of(&clean_path(path));
        named.retain(|it| {
            mounted(&it.path)
                .is_none_or(|mount| !mount.secrets().any(|it| self.is_anothers(it.name())))
        });
        if self.server.aggregated {
            // An aggregated server's directory is scratch space, unless a Secret is mounted there.
            let secret = |it: &Named| {
                mounted(&it.path).is_some_and(|mount| mount.secrets().next().is_some())
            };
            let specific = self.is_unverified()
                || named.iter().any(|it| it.part == Some(Part::Cert) && !it.for_webhook);
            named.retain(|it| !(specific && it.for_webhook) && (it.part.is_some() || secret(it)));
        }
        if let Some(anchor) = anchor {
            let inside = |it: &Named| {
                mounted(&it.path).is_some_and(|mount| {
                    mount
                        .secrets()
                        .any(|it| anchor.secrets().any(|other| other.name() == it.name()))
                })
            };
            let elsewhere = named
                .iter()
                .any(|it| it.part == Some(Part::Cert) && !inside(it) && it.path.starts_with('/'));
            // Files named on no mount at all are where the server looks, whatever is mounted.
            let unmounted =
                |it: &Named| elsewhere && it.part.is_some() && mounted(&it.path).is_none();
            named.retain(|it| {
                it.for_webhook || inside(it) || unmounted(it) || !it.path.starts_with('/')
            });
        }
        named
    }

    fn inferred(&self, anchor: Option<&Mount>) -> Pair<'a> {
        let (named, recipe) = (self.relevant(anchor), self.server.recipe);
        // The webhook's own setting beats a general one. Two that disagree settle nothing.
        let pick = |part| {
            let all = || named.iter().filter(move |it| it.part == part);
            let best = all().max_by_key(|it| it.for_webhook)?;
            let rival = |it: &Named| {
                it.for_webhook == best.for_webhook
                    && it.setting.name != best.setting.name
                    && it.path != best.path
            };
            (!all().any(rival)).then_some(best)
        };
        let anchored =
            anchor.map(|it| if it.sub_path().is_some() { parent_dir(&it.path) } else { &it.path });
        let dir = pick(None).map(|it| it.path.as_str()).filter(|path| path.starts_with('/'));
        let conventional = dir.or(anchored.filter(|dir| self.is_default_dir(dir)));
        let stem = if self.server.aggregated { "apiserver" } else { "tls" };
        let file = |part, known: Option<&String>, extension: Option<&str>| {
            let join = |dir: &str, name: &str| stated(&format!("{dir}/{name}"));
            match (pick(Some(part)), known) {
                (Some(it), _) if it.path.starts_with('/') => {
                    Some(File { setting: Some(it.setting.clone()), ..stated(&it.path) })
                }
                (Some(it), _) => {
                    Some(join(dir.or(known.map(|it| parent_dir(it))).or(anchored)?, &it.path))
                }
                (None, Some(known)) => {
                    Some(join(dir.unwrap_or(parent_dir(known)), known.rsplit('/').next()?))
                }
                (None, None) => Some(File {
                    assumed: true,
                    ..join(conventional?, &format!("{stem}.{}", extension?))
                }),
            }
        };
        let cert = file(Part::Cert, recipe.and_then(|it| it.cert_file.as_ref()), Some("crt"));
        let key = file(Part::Key, recipe.and_then(|it| it.key_file.as_ref()), Some("key"));
        let ca = file(Part::Ca, recipe.and_then(|it| it.ca_file.as_ref()), None);
        // A CA elsewhere is one that the server trusts, not the one that signs for it.
        let beside = |ca: &File| {
            cert.as_ref().is_some_and(|cert| parent_dir(&cert.path) == parent_dir(&ca.path))
        };
        let ca = self
            .server
            .settings
            .and_then(|it| it.ca_file.as_deref())
            .map(stated)
            .or(ca.filter(beside));
        Pair { cert, key, ca, ..Pair::default() }
    }
}

fn stated<'a>(path: &str) -> File<'a> {
    File { path: clean_path(path), setting: None, assumed: false }
}
