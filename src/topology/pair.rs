//! The second stage: where a server reads its certificate and key.

use std::cell::OnceCell;

use super::candidate::Candidates;
use super::endpoint::Endpoint;
use super::fetched::{self, Fetched};
use super::ports;
use crate::config::SecretAccess;
use crate::diagnostic::{Conclusion, Evidence};
use crate::evidence::Facts;
use crate::evidence::copies::Copies;
use crate::evidence::effects::Effect;
use crate::evidence::lexicon::{self, Purpose};
use crate::evidence::pair_settings::{self, PairSetting};
use crate::evidence::secrets::{Supplier, asks_service_ca};
use crate::k8s::secret::{self, Part};
use crate::k8s::{Container, Mount, Object, SecretSource, Setting};
use crate::path::{clean_path, parent_dir};
use crate::pki;

const CONTROLLER_RUNTIME_DIR: &str = "/tmp/k8s-webhook-server/serving-certs";
const API_SERVER_DIR: &str = "apiserver.local.config/certificates";

#[derive(Clone)]
pub struct Pair<'a> {
    /// The Secret that holds it today, by its current name.
    pub secret: Option<&'a str>,
    /// That Secret, if it is in the input.
    pub shipped: Option<&'a Object<'a>>,
    /// The Secret is read through the API, not from files.
    pub through_api: bool,
    /// The container that has its files under these paths: the server, or an init container that
    /// copies them for it.
    pub reader: Option<Container<'a>>,
    /// The mount that the files fall in. It need not be a Secret.
    pub mount: Option<Mount<'a>>,
    pub cert: Option<File<'a>>,
    pub key: Option<File<'a>>,
    pub ca: Option<File<'a>>,
    pub certainty: Certainty,
    /// Another mounted Secret that its callers trust for its name, and so may be the port's.
    pub rival: Option<&'a str>,
    /// If no Secret was found for it, those that it could be reading through the API.
    pub(super) fetchable: Vec<Fetched<'a>>,
    pub conclusion: Conclusion,
}

#[derive(Clone)]
pub struct File<'a> {
    pub path: String,
    /// The flag or variable that gives the whole path.
    pub setting: Option<&'a Setting>,
    /// The name is only what the common libraries default to.
    pub is_assumed: bool,
    evidence: Evidence,
}

/// How well the manifests show that this is the serving pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Unknown,
    /// It is the only mounted Secret with a fitting name.
    ByName,
    Shown,
}

/// The certificate, the key and the CA.
type Files<'a> = [Option<File<'a>>; 3];

impl<'a> Pair<'a> {
    fn unknown() -> Self {
        Self {
            secret: None,
            shipped: None,
            through_api: false,
            reader: None,
            mount: None,
            cert: None,
            key: None,
            ca: None,
            certainty: Certainty::Unknown,
            rival: None,
            fetchable: Vec::new(),
            conclusion: Conclusion::new("it is unknown where it reads its pair", []),
        }
    }

    fn through_api(secret: Option<&'a str>, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        Self {
            secret,
            through_api: true,
            certainty: Certainty::Shown,
            conclusion: Conclusion::new("it reads its Secret through the API", evidence),
            ..Self::unknown()
        }
    }

    pub fn files(&self) -> impl Iterator<Item = (Part, &File<'a>)> {
        let files = Part::ALL.into_iter().zip([&self.cert, &self.key, &self.ca]);
        files.filter_map(|(part, file)| Some((part, file.as_ref()?)))
    }

    /// Whether the pod starts without the Secret.
    pub fn is_optional(&self) -> bool {
        self.mount.as_ref().is_none_or(|mount| mount.secrets().all(|source| source.is_optional()))
    }

    /// Whether it lies where controller-runtime looks for one.
    pub fn is_at_default_path(&self) -> bool {
        self.cert.as_ref().is_some_and(|file| parent_dir(&file.path) == CONTROLLER_RUNTIME_DIR)
    }

    /// The names by which its Secret is or was known.
    pub fn secret_names(&self) -> Vec<&'a str> {
        self.shipped.map_or_else(|| Vec::from_iter(self.secret), |object| object.names().collect())
    }

    pub fn has_shipped_keys(&self) -> bool {
        self.shipped.is_some_and(|shipped| secret::keys(shipped).next().is_some())
    }

    /// The Secret behind `file`, and the key that fills it. The key is `None` if `items` hides it.
    pub fn secret_behind(&self, file: &File) -> Option<(SecretSource<'a>, Option<String>)> {
        self.reader?.mount_of(&file.path)?.secret_behind(&file.path)
    }

    /// The first of its files that is not the part of `secret` that cert-manager writes for it.
    pub fn unissued_file(&self, secret: &str) -> Option<(Part, &File<'a>)> {
        self.files().filter(|(_, file)| !file.is_assumed).find(|(part, file)| {
            !self.secret_behind(file).is_some_and(|(source, key)| {
                source.name() == secret && key.as_deref() == Some(part.issued_key())
            })
        })
    }
}

impl File<'_> {
    fn new(path: &str, evidence: Evidence) -> Self {
        Self { path: clean_path(path), setting: None, is_assumed: false, evidence }
    }
}

pub fn locate<'a>(
    facts: &Facts<'a>,
    candidates: &Candidates<'a>,
    endpoint: &Endpoint<'a>,
) -> Pair<'a> {
    let Some(container) = endpoint.backend() else { return Pair::unknown() };
    let pair = through_api(endpoint, container).unwrap_or_else(|| {
        let (own_mount, trusted) = (OnceCell::new(), ports::trusted_secrets(facts, endpoint));
        let locator = Locator { facts, candidates, endpoint, container, own_mount, trusted };
        let pair = locator.locate();
        if pair.certainty == Certainty::Unknown { locator.fetched(pair) } else { pair }
    });
    Pair {
        shipped: pair.secret.and_then(|name| facts.install.secret(endpoint.namespace, name)),
        ..pair
    }
}

fn through_api<'a>(endpoint: &Endpoint<'a>, container: Container<'a>) -> Option<Pair<'a>> {
    let by_recipe = endpoint.recipe.and_then(|recipe| {
        let name = recipe.fetched_secret(container)?;
        Some((name, Evidence::recipe(recipe, format!("it fetches Secret {name}"))))
    });
    let by_user = endpoint.settings.filter(|given| given.secret_access == Some(SecretAccess::Api));
    let (flagged, recipe) = by_recipe.unzip();
    let evidence =
        by_user.map(|_| Evidence::configuration("`secretAccess` is `api`")).or(recipe)?;
    let secret = by_user.and_then(|given| given.secret_name.as_deref()).or(flagged);
    Some(Pair::through_api(secret, [evidence]))
}

struct Locator<'f, 'a> {
    facts: &'f Facts<'a>,
    candidates: &'f Candidates<'a>,
    endpoint: &'f Endpoint<'a>,
    container: Container<'a>,
    /// Kept, since finding it reads every mount and it is asked for once for each flag.
    own_mount: OnceCell<Option<Mount<'a>>>,
    /// From [`ports::trusted_secrets`].
    trusted: Vec<&'a str>,
}

impl<'a> Locator<'_, 'a> {
    fn locate(&self) -> Pair<'a> {
        let anchor = self.anchor();
        let opened = self.given().unwrap_or_else(|| self.inferred(anchor.as_ref()));
        let (reader, [cert, key, ca]) = self.originals(&opened).unwrap_or((self.container, opened));
        let shown = match &cert {
            Some(cert) => reader.mount_of(&cert.path),
            // A server that nobody verifies may well not use a Secret that merely names its
            // Service.
            None => anchor.filter(|_| !self.is_unverified()),
        };
        let (mount, certainty) = match shown {
            None if cert.is_none() => match self.likely() {
                Some(mount) => (Some(mount), Certainty::ByName),
                None => (None, Certainty::Unknown),
            },
            mount => (mount, Certainty::Shown),
        };
        let source = mount.as_ref().and_then(|mount| match &cert {
            Some(cert) => mount.secret_behind(&cert.path).map(|(source, _)| source),
            None => (mount.secrets().find(|source| self.is_made_for_service(source.name())))
                .or(mount.secrets().next()),
        });
        let namespace = self.endpoint.namespace;
        let secret = source.map(|source| self.facts.secrets.current_name(namespace, source.name()));
        let mut others =
            self.trusted.iter().map(|name| self.facts.secrets.current_name(namespace, name));
        let rival = others.find(|name| secret.is_some_and(|own| own != *name));
        let reader = Some(reader);
        let pair =
            Pair { secret, reader, mount, cert, key, ca, certainty, rival, ..Pair::unknown() };
        Pair { conclusion: self.conclude(&pair), ..pair }
    }

    /// The init container that copies all of the files `opened` from a Secret, and their paths there.
    fn originals(&self, opened: &Files<'a>) -> Option<(Container<'a>, Files<'a>)> {
        let copies = Copies::of(self.container.workload);
        let (copier, _) = copies.original(self.container, &opened[0].as_ref()?.path)?;
        let mut originals = opened.clone();
        for file in originals.iter_mut().flatten() {
            let (by, path) = copies.original(self.container, &file.path)?;
            let mount = by.mount_of(&path).filter(|_| by.key() == copier.key())?;
            mount.secret_behind(&path).filter(|_| mount.sub_path().is_none())?;
            let fact = format!("{copier} copies {path} to {}", file.path);
            *file = File::new(&path, Evidence::at(self.workload(), copier.command_node(), fact));
        }
        Some((copier, originals))
    }

    /// The one Secret for its Service that it may read but not write, or else the `unknown` pair.
    fn fetched(&self, unknown: Pair<'a>) -> Pair<'a> {
        let fetchable = fetched::all(self.facts, self.candidates, self.endpoint);
        let is_pair =
            |secret: &&Fetched<'a>| secret.is_shown && self.is_made_for_service(secret.name);
        match fetchable.iter().filter(is_pair).collect::<Vec<_>>()[..] {
            [only] => Pair::through_api(Some(only.name), only.evidence.clone()),
            _ => Pair { fetchable, ..unknown },
        }
    }

    fn conclude(&self, pair: &Pair) -> Conclusion {
        let paths: Vec<_> = pair.files().map(|(_, file)| file.path.as_str()).collect();
        let claim = match (pair.secret, paths.join(", ")) {
            (None, paths) if paths.is_empty() => return pair.conclusion.clone(),
            (None, paths) => format!("it opens {paths}, which no Secret fills"),
            (Some(secret), _) if pair.certainty == Certainty::ByName => {
                format!("its pair may be in Secret {secret}, going by names alone")
            }
            (Some(secret), paths) if paths.is_empty() => format!("its pair is in Secret {secret}"),
            (Some(secret), paths) => format!("it opens {paths}, from Secret {secret}"),
        };
        let mounted = pair.mount.as_ref().map(|mount| {
            let fact = format!("volume {} is mounted at {}", mount.name(), mount.path);
            Evidence::at(self.workload(), mount.node, fact)
        });
        Conclusion::new(claim, pair.files().map(|(_, file)| file.evidence.clone()).chain(mounted))
    }

    fn workload(&self) -> &'a Object<'a> {
        self.container.workload.object
    }

    /// The mount of the one Secret that passes `test`.
    fn only_mount(&self, test: impl Fn(&Mount, &'a str) -> bool) -> Option<Mount<'a>> {
        let passing = |mount: Mount<'a>| {
            let name =
                mount.secrets().map(|source| source.name()).find(|name| test(&mount, name))?;
            Some((name, mount))
        };
        let mut mounts = self.container.mounts().filter_map(passing);
        let (name, first) = mounts.next()?;
        mounts.all(|(other, _)| other == name).then_some(first)
    }

    fn is_unverified(&self) -> bool {
        self.facts.calls_to(self.endpoint).any(|(_, call)| call.skips_verification())
    }

    fn is_default_dir(&self, path: &str) -> bool {
        if self.endpoint.is_aggregated {
            path.ends_with(API_SERVER_DIR)
        } else {
            path == CONTROLLER_RUNTIME_DIR
        }
    }

    /// The mount that the user, the callers' CA, a default path or the Secret's maker shows to be
    /// the pair's, whatever the flags say.
    fn anchor(&self) -> Option<Mount<'a>> {
        let wanted = self.endpoint.given().secret_name.as_deref();
        let is_default = |mount: &Mount| self.is_default_dir(mount.directory());
        self.only_mount(|_, name| Some(name) == wanted)
            .or_else(|| self.only_mount(|_, name| self.trusted == [name]))
            .or_else(|| self.only_mount(|mount, name| is_default(mount) && !self.is_anothers(name)))
            .or_else(|| self.own_mount().cloned())
    }

    /// The mount of the one Secret that is made for the Service.
    fn own_mount(&self) -> Option<&Mount<'a>> {
        let find = || self.only_mount(|_, name| self.is_made_for_service(name));
        self.own_mount.get_or_init(find).as_ref()
    }

    /// Whether this Secret is made for some other Service, and the container has one for ours too.
    fn is_anothers(&self, name: &str) -> bool {
        let (facts, namespace) = (self.facts, self.endpoint.namespace);
        let current = facts.secrets.current_name(namespace, name);
        let inline = facts.install.secret(namespace, current);
        let is_asking = |supplier: &Supplier| {
            let mut services = facts.services_of(self.container.workload).iter();
            asks_service_ca(supplier.object, name)
                && services.any(|service| service.id == supplier.object.id)
        };
        let is_made = inline.is_some_and(|inline| !secret::is_empty(inline))
            || !facts.issuance.writers(namespace, current).is_empty()
            || facts.secrets.suppliers(namespace, current).iter().any(is_asking)
            || !self.candidates.naming(namespace, name).is_empty();
        is_made && !self.is_made_for_service(name) && self.own_mount().is_some()
    }

    /// Whether this Secret's certificate, or whatever makes it, names the Service.
    fn is_made_for_service(&self, name: &str) -> bool {
        let (facts, endpoint) = (self.facts, self.endpoint);
        let (namespace, host) = (endpoint.namespace, endpoint.host());
        let current = facts.secrets.current_name(namespace, name);
        let names_host = |chain: Vec<pki::Certificate>| chain[0].covers(&host);
        let is_injected = |id| facts.injected_cas(endpoint).any(|from| from.object.id == id);
        let inline = facts.install.secret(namespace, current);
        let mut writers = facts.issuance.writers(namespace, current).into_iter();
        inline.is_some_and(|inline| secret::chains(inline).any(names_host))
            || writers.any(|leaf| leaf.covers(&host) || (!leaf.is_ca() && is_injected(leaf.object.id)))
            || endpoint.service.is_some_and(|service| asks_service_ca(service, name))
            || self.is_named_with_service(name)
            // Stage 1 of a cut-over removes the Job that showed this.
            || facts.issuance.leaving(&host, current).next().is_some()
    }

    /// Whether one workload is given both this Secret's name and the Service's.
    fn is_named_with_service(&self, secret: &str) -> bool {
        let services = self.endpoint.names();
        let is_service = |host: &String| services.contains(&host.split('.').next().unwrap_or(host));
        self.candidates.naming(self.endpoint.namespace, secret).into_iter().any(|candidate| {
            candidate.naming(services.iter().copied()).is_some()
                || candidate.effects().any(
                    |effect| matches!(effect, Effect::Names(hosts) if hosts.iter().any(is_service)),
                )
        })
    }

    /// The last resort: a mounted Secret that is named like a serving certificate.
    fn likely(&self) -> Option<Mount<'a>> {
        let fits = |mount: &Mount, name: &str| {
            lexicon::suggests_serving(&format!("{} {} {name}", mount.path, mount.name()))
        };
        self.only_mount(fits).filter(|_| !self.is_unverified())
    }

    /// The paths that the user or an entry of the recipe's `pairs` states.
    fn given(&self) -> Option<Files<'a>> {
        let by_user = self.endpoint.settings.and_then(|given| {
            let file = |path: &Option<String>, key| {
                let evidence = Evidence::configuration(format!("`{key}` names it"));
                Some(File::new(path.as_ref()?, evidence))
            };
            Some([file(&given.cert_file, "certFile")?, file(&given.key_file, "keyFile")?])
        });
        let by_recipe = self.endpoint.extra_pair.zip(self.endpoint.recipe).map(|(pair, recipe)| {
            [&pair.cert_file, &pair.key_file]
                .map(|path| File::new(path, Evidence::recipe(recipe, format!("it opens {path}"))))
        });
        let [cert, key] = by_user.or(by_recipe)?;
        Some([Some(cert), Some(key), self.given_ca()])
    }

    fn given_ca(&self) -> Option<File<'a>> {
        let path = self.endpoint.given().ca_file.as_ref()?;
        Some(File::new(path, Evidence::configuration("`caFile` names it")))
    }

    /// The settings that speak of this server's pair.
    fn relevant(&self, anchor: Option<&Mount>) -> Vec<PairSetting<'a>> {
        let secrets = |named: &PairSetting| -> Vec<&'a str> {
            let mount = self.container.mount_of(&clean_path(named.path));
            mount.iter().flat_map(Mount::secrets).map(|source| source.name()).collect()
        };
        let is_anchored = |named: &PairSetting| {
            let mut anchored = anchor.into_iter().flat_map(Mount::secrets);
            anchored.any(|own| secrets(named).contains(&own.name()))
        };
        let mut all = pair_settings::all(self.container);
        // `--queue-tls-cert` is the serving certificate only if more than its name says so.
        all.retain(|named| named.purpose != Purpose::Unknown || is_anchored(named));
        all.retain(|named| !secrets(named).into_iter().any(|name| self.is_anothers(name)));
        let is_cert = |named: &PairSetting| named.part == Some(Part::Cert);
        let for_webhook = |named: &PairSetting| named.purpose == Purpose::Webhook;
        if self.endpoint.is_aggregated {
            let has_own = self.is_unverified()
                || all.iter().any(|named| is_cert(named) && !for_webhook(named));
            all.retain(|named| !(has_own && for_webhook(named)));
            // An aggregated server's directory is scratch space, unless a Secret is mounted there.
            all.retain(|named| named.part.is_some() || !secrets(named).is_empty());
        }
        if anchor.is_some() {
            let is_elsewhere =
                |named: &PairSetting| !is_anchored(named) && named.path.starts_with('/');
            let has_other_cert = all.iter().any(|named| is_cert(named) && is_elsewhere(named));
            // Files named on no mount at all are where the server looks, whatever is mounted.
            let is_unmounted = |named: &PairSetting| {
                let mount = self.container.mount_of(&clean_path(named.path));
                has_other_cert && named.part.is_some() && mount.is_none()
            };
            // Its callers trust the anchor, and would refuse the pair in any other Secret.
            let is_refused =
                |named: &PairSetting| self.trusted.len() == 1 && !secrets(named).is_empty();
            all.retain(|named| {
                (for_webhook(named) && !is_refused(named))
                    || !is_elsewhere(named)
                    || is_unmounted(named)
            });
        }
        all
    }

    fn inferred(&self, anchor: Option<&Mount>) -> Files<'a> {
        let (all, recipe) = (self.relevant(anchor), self.endpoint.recipe);
        let dir = pick(&all, None).filter(|named| named.path.starts_with('/'));
        let (dir_path, anchored) = (dir.map(|named| named.path), anchor.map(Mount::directory));
        let file = |part: Part, known: Option<&String>| {
            let cite = |named: PairSetting, what| {
                Evidence::setting(self.container, named.setting, &format!("names its {what}"))
            };
            let within = |dir: &str, name, evidence| File::new(&format!("{dir}/{name}"), evidence);
            match (pick(&all, Some(part)), known.zip(recipe)) {
                (Some(named), _) if named.path.starts_with('/') => {
                    let file = File::new(named.path, cite(named, part.noun()));
                    Some(File { setting: Some(named.setting), ..file })
                }
                (Some(named), _) => {
                    let dir = dir_path.or(known.map(|path| parent_dir(path))).or(anchored)?;
                    Some(within(dir, named.path, cite(named, part.noun())))
                }
                (None, Some((known, recipe))) => {
                    let evidence = Evidence::recipe(recipe, format!("it opens {known} by default"));
                    let name = known.rsplit('/').next()?;
                    Some(within(dir_path.unwrap_or(parent_dir(known)), name, evidence))
                }
                (None, None) => {
                    let name = self.default_name(part)?;
                    let (path, evidence) = match (dir, anchor) {
                        (Some(named), _) => (named.path, cite(named, "directory")),
                        (None, Some(mount)) if self.is_default_dir(mount.directory()) => {
                            let fact = "this is where its kind of server looks by default";
                            (mount.directory(), Evidence::at(self.workload(), mount.node, fact))
                        }
                        _ => return None,
                    };
                    Some(File { is_assumed: true, ..within(path, name, evidence) })
                }
            }
        };
        let cert = file(Part::Cert, recipe.and_then(|recipe| recipe.cert_file.as_ref()));
        let key = file(Part::Key, recipe.and_then(|recipe| recipe.key_file.as_ref()));
        // A CA elsewhere is one that the server trusts, not the one that signs for it.
        let ca = file(Part::Ca, recipe.and_then(|recipe| recipe.ca_file.as_ref())).filter(|ca| {
            cert.as_ref().is_some_and(|cert| parent_dir(&cert.path) == parent_dir(&ca.path))
        });
        [cert, key, self.given_ca().or_else(|| self.flagged_ca()).or(ca)]
    }

    fn flagged_ca(&self) -> Option<File<'a>> {
        let recipe = self.endpoint.recipe?;
        let setting = self.container.flag(recipe.ca_flag.as_ref()?)?;
        let evidence = Evidence::recipe(recipe, format!("{} names its CA", setting.name));
        Some(File { setting: Some(setting), ..File::new(setting.value.as_ref()?, evidence) })
    }

    /// The file names of `k8s.io/apiserver` and of controller-runtime.
    fn default_name(&self, part: Part) -> Option<&'static str> {
        match (part, self.endpoint.is_aggregated) {
            (Part::Ca, _) => None,
            (Part::Cert, true) => Some("apiserver.crt"),
            (Part::Key, true) => Some("apiserver.key"),
            (_, false) => Some(part.issued_key()),
        }
    }
}

/// The setting for `part`. The webhook's own beats a general one; two that disagree settle nothing.
fn pick<'a>(all: &[PairSetting<'a>], part: Option<Part>) -> Option<PairSetting<'a>> {
    let mut fitting = all.iter().filter(|named| named.part == part);
    let best = *fitting.clone().max_by_key(|named| named.purpose)?;
    let is_rival = |named: &PairSetting| {
        named.purpose == best.purpose
            && named.setting.name != best.setting.name
            && named.path != best.path
    };
    (!fitting.any(is_rival)).then_some(best)
}
