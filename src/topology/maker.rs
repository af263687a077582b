//! The fifth stage: who makes a server's certificate today.
//!
//! certwire's own objects are output, and never evidence that an install is wired: after a vendor's
//! upgrade they stand beside files that have the old mechanism again.

use super::bootstrap::{Bootstrap, Role};
use super::endpoint::Endpoint;
use super::injection::Injection;
use super::pair::Pair;
use super::rotation::Rotation;
use std::collections::BTreeSet;

use crate::diagnostic::{Conclusion, Evidence};
use crate::evidence::effects::{self, Effect, Step};
use crate::evidence::secrets::{Supplier, asks_service_ca};
use crate::evidence::{Facts, lexicon, pair_settings};
use crate::k8s::pending::Pending;
use crate::k8s::{Answer, Certificate, Consumer, Container, Kind, Object, Workload, secret};

#[derive(Clone, Copy)]
pub enum Maker<'a> {
    /// With its Certificate, if that is in the input.
    CertManager(Option<Certificate<'a>>),
    /// This Secret, which certwire minted with `provider: offline`.
    Offline(&'a Object<'a>),
    /// This Secret, written into the manifests.
    Inline(&'a Object<'a>),
    /// The server's bootstraps.
    Bootstrap,
    /// A bootstrap that a previous stage of a cut-over removed. Its Secret is still served.
    Retired,
    InitContainer(Container<'a>),
    /// OpenShift's service CA.
    ServiceCa,
    /// A SealedSecret, an ExternalSecret, a SOPS-encrypted Secret or the like.
    Supplied(Supplier<'a>),
    /// The server's rotators.
    Itself,
    /// The server makes one up, and its APIService does not verify it.
    Unverified,
    /// The Secret is mounted, and nothing makes it.
    Nobody,
    Unknown,
}

pub struct Making<'a> {
    pub maker: Maker<'a>,
    /// The Certificate that certwire has emitted for the server.
    pub own_leaf: Option<Certificate<'a>>,
    pub conclusion: Conclusion,
}

impl Maker<'_> {
    /// As a phrase.
    pub fn describe(self, bootstraps: &[Bootstrap]) -> String {
        let any = |test: fn(&Bootstrap) -> bool| bootstraps.iter().any(test);
        let phrase = match self {
            Self::CertManager(_) => "cert-manager",
            Self::Offline(_) => "a pair minted offline",
            Self::Inline(_) => "an inline Secret",
            Self::Bootstrap if any(|found| found.approves_csr) => "a CSR deployer",
            Self::Bootstrap if any(|found| found.workload.is_batch()) => "a bootstrap Job",
            Self::Bootstrap => "a certificate deployer",
            Self::Retired => "a Job or deployer that stage 1 removed",
            Self::InitContainer(_) => "an init container",
            Self::ServiceCa => "the OpenShift service CA",
            Self::Supplied(supplier) => return supplier.object.to_string(),
            Self::Itself => "self-managed",
            Self::Unverified => "insecureSkipTLSVerify",
            Self::Nobody => "a Secret that nothing makes",
            Self::Unknown => "unknown",
        };
        phrase.into()
    }
}

pub fn identify<'a>(
    facts: &Facts<'a>,
    endpoint: &Endpoint<'a>,
    pair: &Pair<'a>,
    bootstraps: &[Bootstrap<'a>],
    rotation: &Rotation<'a>,
) -> Making<'a> {
    let inquiry = Inquiry { facts, endpoint, pair, bootstraps, rotation };
    let own_leaf = inquiry.own_leaf();
    let maker = inquiry.maker(own_leaf);
    let claim = format!("the source of its certificate is: {}", maker.describe(bootstraps));
    let unused = own_leaf.filter(|_| !matches!(maker, Maker::CertManager(_)));
    let superseded = unused.map(|leaf| {
        let fact = format!("{leaf} is certwire's own, and the vendor's objects do not use it");
        Evidence::of(leaf.object, fact)
    });
    let conclusion = Conclusion::new(claim, inquiry.evidence(maker, own_leaf)).despite(superseded);
    Making { maker, own_leaf, conclusion }
}

/// What the stages before this one concluded about one server.
struct Inquiry<'s, 'a> {
    facts: &'s Facts<'a>,
    endpoint: &'s Endpoint<'a>,
    pair: &'s Pair<'a>,
    bootstraps: &'s [Bootstrap<'a>],
    rotation: &'s Rotation<'a>,
}

impl<'a> Inquiry<'_, 'a> {
    fn writers(&self) -> Vec<Certificate<'a>> {
        let writers = |name| self.facts.issuance.writers(self.endpoint.namespace, name);
        self.pair.secret.map(writers).unwrap_or_default()
    }

    /// The leaf that certwire has emitted. A Service may have several, one for each Secret.
    fn own_leaf(&self) -> Option<Certificate<'a>> {
        let named = self.facts.issuance.naming(&self.endpoint.host());
        let mut own: Vec<_> = self.writers().into_iter().chain(named).collect();
        own.retain(|leaf| leaf.is_own() && !leaf.is_ca() && leaf.is_for_port(self.endpoint.port));
        let replaces = |leaf: &Certificate<'a>| Pending::of(*leaf)?.old_secret;
        let is_ours = |leaf: &&Certificate<'a>| {
            Some(replaces(leaf).unwrap_or(leaf.secret_name())) == self.pair.secret
        };
        own.iter().find(is_ours).or(own.first()).copied().or_else(|| self.leaf_before_rename())
    }

    /// The one leaf whose Service is gone, if this is the one called Service that has no leaf.
    fn leaf_before_rename(&self) -> Option<Certificate<'a>> {
        let (facts, namespace) = (self.facts, self.endpoint.namespace);
        let [orphan] = facts.issuance.orphans(namespace)[..] else { return None };
        let calls = facts.consumers.iter().flat_map(|consumer| &consumer.calls);
        let hosts: BTreeSet<_> = calls
            .filter_map(|call| call.service.as_ref().filter(|it| it.namespace == namespace))
            .map(|service| format!("{}.{namespace}.svc", service.name))
            .filter(|host| facts.issuance.naming(host).is_empty())
            .collect();
        hosts.into_iter().eq([self.endpoint.host()]).then_some(orphan)
    }

    /// The Secret that certwire has minted for it.
    fn minted(&self) -> Option<&'a Object<'a>> {
        self.facts.install.own(Kind::Secret, self.endpoint.namespace, self.pair.secret?)
    }

    /// The vendor's Secret, if it is in the input. An export from a cluster has cert-manager's.
    fn inline(&self) -> Option<&'a Object<'a>> {
        self.pair.shipped.filter(|secret| !secret.is_own())
    }

    fn maker(&self, own_leaf: Option<Certificate<'a>>) -> Maker<'a> {
        if let Some(leaf) = self.writers().into_iter().find(|leaf| !leaf.is_own()) {
            return Maker::CertManager(Some(leaf));
        }
        let pending = own_leaf.and_then(Pending::of);
        let old = self.old_mechanism(pending.as_ref());
        if let Some(maker) = self.vendors_cert_manager(old, own_leaf.is_some()) {
            return maker;
        }
        match (own_leaf, self.minted()) {
            _ if self.has_old_mechanism(old) => old,
            (_, minted) if pending.is_some() => minted.map_or(old, Maker::Offline),
            (Some(leaf), _) if self.lost_its_flags(leaf) => Maker::Unverified,
            (Some(leaf), _) if self.is_wired_to(leaf) => Maker::CertManager(Some(leaf)),
            (None, Some(minted)) => Maker::Offline(minted),
            _ => old,
        }
    }

    /// cert-manager, if the vendor's own objects ask for it.
    fn vendors_cert_manager(&self, old: Maker<'a>, has_own_leaf: bool) -> Option<Maker<'a>> {
        let (facts, namespace) = (self.facts, self.endpoint.namespace);
        let consumers = facts.consumers_of(self.endpoint);
        let injections: Vec<_> =
            consumers.iter().map(|consumer| facts.injection(consumer)).collect();
        let mut named = facts.issuance.naming(&self.endpoint.host());
        named.retain(|leaf| !leaf.is_own());
        let mut sources = injections.iter().filter_map(|injection| injection.source());
        if let Some(source) = sources.find(|source| !(source.is_own() && has_own_leaf)) {
            let leaf = named.into_iter().find(|&leaf| facts.issuance.may_verify(source, leaf));
            let serves = !source.is_ca() && source.object.namespace == namespace;
            return (leaf.is_some() || !source.is_own())
                .then_some(Maker::CertManager(leaf.or(serves.then_some(source))));
        }
        let is_unmade = matches!(old, Maker::Nobody | Maker::Unknown);
        let is_asked = injections.iter().any(|injection| !matches!(injection, Injection::None));
        if let [leaf] = named[..]
            && (is_unmade || (is_asked && self.pair.secret.is_none()))
        {
            return Some(Maker::CertManager(Some(leaf)));
        }
        // A Certificate that is kept apart from the install is unknown, not missing.
        let is_outside = |injection: &Injection| match injection {
            Injection::Elsewhere => !matches!(old, Maker::Bootstrap | Maker::Inline(_)),
            Injection::Outside { namespace: stated, .. } => *stated == namespace && is_unmade,
            _ => false,
        };
        (!has_own_leaf && self.minted().is_none() && injections.iter().any(is_outside))
            .then_some(Maker::CertManager(None))
    }

    /// Whether the vendor's objects have something that a render takes away.
    fn has_old_mechanism(&self, old: Maker) -> bool {
        let is_export = |secret: &Object| secret.annotation(secret::ISSUED_FOR).is_some();
        let is_on = self.rotation.governing_switches().any(|switch| !switch.is_off);
        match old {
            Maker::Bootstrap => self.bootstraps.iter().any(Bootstrap::may_write),
            Maker::InitContainer(_) | Maker::ServiceCa | Maker::Unverified => true,
            Maker::Supplied(supplier) if supplier.writes == Answer::Yes => true,
            _ => is_on || self.inline().is_some_and(|secret| !is_export(secret)),
        }
    }

    /// Whether an aggregated server no longer has the mount and flags that a render gave it.
    fn lost_its_flags(&self, leaf: Certificate) -> bool {
        let is_mounted = |container: Container| {
            container.workload.secret_sources().any(|source| source.name() == leaf.secret_name())
        };
        self.endpoint.is_aggregated
            && leaf.secret_name() == format!("{}-tls", self.endpoint.name)
            && (self.pair.secret.is_none() && self.pair.cert.is_none() && !self.pair.through_api)
            && !self.endpoint.backend().is_some_and(is_mounted)
    }

    /// Whether the server's consumers and volumes are as a render leaves them.
    fn is_wired_to(&self, leaf: Certificate) -> bool {
        let is_injected = self.facts.calls_to(self.endpoint).all(|(consumer, call)| {
            !matches!(self.facts.injection(consumer), Injection::None) && !call.skips_verification()
        });
        let is_opened = self.pair.secret.is_none_or(|name| name == leaf.secret_name())
            && self.pair.unissued_file(leaf.secret_name()).is_none();
        is_injected && is_opened
    }

    /// The maker, going by everything but cert-manager's objects and certwire's.
    fn old_mechanism(&self, pending: Option<&Pending>) -> Maker<'a> {
        let (facts, endpoint, pair) = (self.facts, self.endpoint, self.pair);
        let (name, inline) = (pair.secret.unwrap_or_default(), self.inline());
        let mut suppliers = facts.secrets.suppliers(endpoint.namespace, name);
        suppliers
            .retain(|found| !endpoint.ignores(found.object) && !endpoint.may_remove(found.object));
        if endpoint.service.is_some_and(|service| asks_service_ca(service, name)) {
            return Maker::ServiceCa;
        }
        if let Some(&supplier) = suppliers.iter().find(|supplier| supplier.writes == Answer::Yes) {
            return Maker::Supplied(supplier);
        }
        if let Some(inline) = inline.filter(|inline| !secret::is_empty(inline)) {
            return Maker::Inline(inline);
        }
        if self.bootstraps.iter().any(|bootstrap| bootstrap.role != Role::CleansUp) {
            return Maker::Bootstrap;
        }
        if pending.is_some_and(|pending| pending.had_bootstrap) {
            return Maker::Retired;
        }
        if let Some(container) = self.known_init_container().or_else(|| self.init_container()) {
            return Maker::InitContainer(container);
        }
        // A pod that waits for the Secret cannot be what makes it.
        let could_make = |rotator: &Workload| inline.is_some() || !rotator.waits_for_secret(name);
        if self.rotation.rotators.iter().any(could_make) {
            return Maker::Itself;
        }
        if pair.secret.is_some() || pair.through_api {
            return suppliers.first().map_or(Maker::Nobody, |&supplier| Maker::Supplied(supplier));
        }
        let is_unverified = endpoint.is_called() && !facts.is_verified(endpoint);
        if is_unverified { Maker::Unverified } else { Maker::Unknown }
    }

    /// An init container that the server's recipe lists, or that is seen to write its Secret.
    fn known_init_container(&self) -> Option<Container<'a>> {
        let writes = |step: &Step| match &step.effect {
            Effect::WritesSecret(to) => Some(&*to.name) == self.pair.secret,
            _ => false,
        };
        self.endpoint.workload()?.init_containers().find(|&init| {
            self.endpoint.recipe.is_some_and(|recipe| recipe.may_be_bootstrap(init))
                || effects::of_container(self.facts.install, init).iter().any(writes)
        })
    }

    /// An init container that may fill the emptyDir from which the server reads its pair.
    fn init_container(&self) -> Option<Container<'a>> {
        let shared = self.pair.mount.as_ref().filter(|mount| mount.is_empty_dir())?;
        let mut sharing = self.endpoint.workload()?.init_containers().filter(|container| {
            container.mounts().any(|mount| mount.volume_index == shared.volume_index)
        });
        sharing.find(|&container| {
            let mut names = [container.name(), container.image().0]
                .into_iter()
                .chain(container.command_line().program());
            let steps = effects::of_container(self.facts.install, container);
            let is_shared = |path| {
                container.mount_of(path).is_some_and(|it| it.volume_index == shared.volume_index)
            };
            let is_told_where = pair_settings::all(container).iter().any(|it| is_shared(it.path));
            names.any(lexicon::says_certificates)
                || is_told_where
                || steps.iter().any(|step| step.effect == Effect::MakesCertificate)
        })
    }

    fn evidence(&self, maker: Maker, own_leaf: Option<Certificate>) -> Vec<Evidence> {
        let (facts, name) = (self.facts, self.pair.secret.unwrap_or_default());
        let consumer = facts.calls_to(self.endpoint).next();
        let annotated =
            |object: &Object, fact: &str| Evidence::at(object, object.annotations(), fact);
        let evidence = match maker {
            Maker::CertManager(Some(leaf)) => {
                let fact = format!("{leaf} writes Secret {}", leaf.secret_name());
                Some(Evidence::of(leaf.object, fact))
            }
            Maker::CertManager(None) => {
                consumer.map(|(found, _)| annotated(found.object, "cainjector is asked for a CA"))
            }
            Maker::Offline(secret) | Maker::Inline(secret) => {
                Some(Evidence::of(secret, format!("{secret} has data")))
            }
            Maker::Bootstrap => {
                let firsts =
                    self.bootstraps.iter().filter_map(|found| found.conclusion.evidence().next());
                return firsts.collect();
            }
            Maker::Retired => {
                own_leaf.map(|it| annotated(it.object, &format!("{it} records what it wrote")))
            }
            Maker::InitContainer(init) => {
                let fact = format!("init container {} runs before it", init.name());
                Some(Evidence::at(init.workload.object, init.node, fact))
            }
            Maker::ServiceCa => self
                .endpoint
                .service
                .map(|service| annotated(service, &format!("it asks for Secret {name}"))),
            Maker::Supplied(supplier) => Some(supplier.evidence(name)),
            Maker::Itself => return self.rotation.evidence.clone(),
            Maker::Unverified => consumer.map(|(Consumer { object, .. }, call)| {
                Evidence::at(object, call.node, format!("{object} has no CA of its own"))
            }),
            Maker::Nobody => {
                self.endpoint.backend().zip(self.pair.mount.as_ref()).map(|(own, mount)| {
                    let fact = format!("nothing in the input fills Secret {name}");
                    Evidence::at(own.workload.object, mount.volume, fact)
                })
            }
            Maker::Unknown => None,
        };
        evidence.into_iter().collect()
    }
}
