//! One running server: its pods, what they present, and what each call to it would meet.

use time::OffsetDateTime;

use super::index::Index;
use super::renewer::Renewer;
use crate::cluster::{Dial, Handshake, Observed};
use crate::k8s::live::{self, Address};
use crate::k8s::pending::Pending;
use crate::k8s::{Call, Certificate, Consumer, secret, service};
use crate::pki::{self, Rejection};
use crate::topology::{Server, Topology};

/// No more pods of one server are dialled.
const MAX_PODS: usize = 64;

pub struct LiveServer<'a> {
    pub server: &'a Server<'a>,
    /// The Certificate whose pair its pods are to present now.
    pub leaf: Option<Certificate<'a>>,
    /// The Certificate that a cut-over is taking it to.
    pub next: Option<Certificate<'a>>,
    pub renewer: Renewer<'a>,
    pub calls: Vec<LiveCall<'a>>,
    /// The handshakes that judge it.
    pub dials: Vec<Dial>,
    /// The pods that present an earlier pair than `leaf` has now, each with when that expires.
    pub stale_pods: Vec<(String, OffsetDateTime)>,
    /// Why some of its pods could not be examined.
    pub gaps: Vec<String>,
    pub has_terminating_pods: bool,
}

pub struct LiveCall<'a> {
    pub consumer: &'a Consumer<'a>,
    pub call: &'a Call<'a>,
    pub outcome: Outcome,
    pub expiry: Option<Expiry>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// It is of a webhook with no rules, or of a CRD with one version.
    NeverMade,
    Verifies,
    /// It would succeed, whatever certificate the pods have.
    Unverified,
    Unknown,
    Fails(Fault),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    NoService,
    NoPort,
    NoReadyPod,
    NoBundle,
    Expired,
    /// Why the handshake would fail, as a clause.
    Untrusted(String),
}

/// The first certificate to expire, among all that a call depends on.
#[derive(Clone)]
pub struct Expiry {
    pub not_before: OffsetDateTime,
    pub not_after: OffsetDateTime,
    pub is_leaf: bool,
}

/// A chain, and who has it: a pod or, in a dump, a Secret or Certificate.
struct Holder {
    name: String,
    leaf: pki::Certificate,
    intermediates: Vec<pki::Certificate>,
}

/// What a call would meet behind the Service, whatever its bundle.
#[derive(Default)]
struct Backends {
    fault: Option<Fault>,
    holders: Vec<Holder>,
}

impl<'a> LiveServer<'a> {
    pub(super) fn new(
        topology: &'a Topology<'a>,
        index: &Index<'a>,
        observed: &Observed,
        server: &'a Server<'a>,
        now: OffsetDateTime,
    ) -> Self {
        let named = topology.facts.issuance.naming(&server.endpoint.host());
        let leaf = server.leaf().or(server.earlier.filter(|_| server.serves_earlier()));
        let mut this = Self {
            server,
            leaf,
            next: named.into_iter().find(|leaf| Pending::of(*leaf).is_some()),
            renewer: Renewer::of(topology, observed, server, leaf),
            calls: Vec::new(),
            dials: Vec::new(),
            stale_pods: Vec::new(),
            gaps: Vec::new(),
            has_terminating_pods: false,
        };
        let mut backends = Backends { fault: this.find_pods(index, observed), ..<_>::default() };
        let issued = leaf.and_then(|leaf| index.issued(leaf));
        if observed.handshakes.is_some() {
            this.read_handshakes(observed, &mut backends);
            this.find_stale_pods(&backends.holders, issued.as_deref());
        } else {
            backends.holders.extend(this.stored(topology, issued));
        }
        let judged = topology.calls_to(server).map(|(consumer, call)| {
            let (outcome, expiry) = match call.is_idle() || consumer.converts_nothing() {
                true => (Outcome::NeverMade, None),
                false => this.judge(call, &backends, now),
            };
            LiveCall { consumer, call, outcome, expiry }
        });
        this.calls = judged.collect();
        this
    }

    /// The client-side applier that would delete the bundle of `call` in stage 2.
    pub fn endangering_applier(&self, call: &LiveCall<'a>) -> Option<&'a str> {
        let object = call.consumer.object;
        let is_written = match self.next.and_then(Pending::of) {
            Some(pending) => pending.has_written_bundle,
            None => self.leaf.is_none() && live::has_applied_bundle(object),
        };
        live::client_side_applier(object).filter(|_| is_written && call.call.has_real_bundle())
    }

    /// Fills in `dials`, or says why no call reaches a pod.
    fn find_pods(&mut self, index: &Index<'a>, observed: &Observed) -> Option<Fault> {
        let endpoint = &self.server.endpoint;
        let Some(service) = endpoint.service else {
            let is_gone = observed.has_all("Service", endpoint.namespace);
            self.gaps.extend((!is_gone).then(|| "its Service could not be listed".into()));
            return is_gone.then_some(Fault::NoService);
        };
        let mut miss = |reason: String| self.gaps.push(reason);
        if service::type_of(service) == "ExternalName" {
            miss("it leads out of the cluster".into());
            return None;
        }
        let Some(addresses) = index.addresses(service, endpoint.port) else {
            return Some(Fault::NoPort);
        };
        let ready: Vec<_> = addresses.iter().filter(|address| address.is_ready).collect();
        let dial = |address: &&Address| {
            let (namespace, pod) = (service.namespace.into(), address.pod?.into());
            Some(Dial { namespace, pod, port: address.port?, host: endpoint.host() })
        };
        let mut dials: Vec<_> = ready.iter().filter_map(dial).collect();
        if dials.len() < ready.len() {
            miss("it has endpoints that are not its namespace's pods".into());
        } else if dials.len() > MAX_PODS {
            miss(format!("only {MAX_PODS} of its {} pods were dialled", dials.len()));
        }
        dials.truncate(MAX_PODS);
        self.dials = dials;
        self.has_terminating_pods = addresses.iter().any(|address| address.is_terminating);
        (ready.is_empty() && observed.has_all("EndpointSlice", service.namespace))
            .then_some(Fault::NoReadyPod)
    }

    fn read_handshakes(&mut self, observed: &Observed, backends: &mut Backends) {
        for dial in &self.dials {
            let name = format!("Pod {}/{}", dial.namespace, dial.pod);
            match observed.handshakes.as_ref().and_then(|all| all.get(dial)) {
                Some(Handshake::Presented(chain)) => {
                    backends.holders.extend(Holder::new(name, chain))
                }
                Some(Handshake::Failed(cause)) => {
                    backends.fault = Some(Fault::Untrusted(format!("{name} {cause}")));
                }
                Some(Handshake::Unreachable(reason)) => {
                    self.gaps.push(format!("a pod is out of reach: {reason}"))
                }
                None => {}
            }
        }
    }

    fn find_stale_pods(&mut self, holders: &[Holder], issued: Option<&[pki::Certificate]>) {
        let start = self.leaf.and_then(|leaf| live::time(leaf.object, "notBefore"));
        // A pod may have a new pair a moment before the Certificate's status says so.
        let is_stale = |held: &pki::Certificate| match issued {
            Some([new, ..]) => held != new && held.not_before <= new.not_before,
            _ => start.is_some_and(|start| held.not_before < start),
        };
        let stale = holders.iter().filter(|holder| is_stale(&holder.leaf));
        self.stale_pods =
            stale.map(|holder| (holder.name.clone(), holder.leaf.not_after)).collect();
    }

    /// In a dump, the chain that the pods are given.
    fn stored(&self, topology: &Topology, issued: Option<Vec<pki::Certificate>>) -> Option<Holder> {
        if let Some(leaf) = self.leaf {
            return Holder::new(leaf.to_string(), &issued?);
        }
        let stored =
            topology.install.secret(self.server.endpoint.namespace, self.server.pair.secret?)?;
        let leaf = secret::serving_certificate(stored)?;
        Holder::new(
            stored.to_string(),
            &secret::chains(stored).find(|chain| chain.first() == Some(&leaf))?,
        )
    }

    fn judge(
        &self,
        call: &Call,
        backends: &Backends,
        now: OffsetDateTime,
    ) -> (Outcome, Option<Expiry>) {
        let (bundle, host) = (call.bundle().into_certificates(), self.server.endpoint.host());
        let is_blind = backends.holders.is_empty() || !self.gaps.is_empty();
        let (mut outcome, mut expiries) = (Outcome::Verifies, Vec::new());
        for Holder { name, leaf, intermediates } in &backends.holders {
            let verification = pki::verify((leaf, intermediates), &bundle, &host, now);
            let first @ &pki::Certificate { not_before, not_after, .. } =
                verification.first_to_expire;
            expiries.push(Expiry { not_before, not_after, is_leaf: first == leaf });
            outcome = outcome.max(match verification.result {
                Ok(()) => Outcome::Verifies,
                Err(Rejection::Expired) => Outcome::Fails(Fault::Expired),
                Err(why) => {
                    Outcome::Fails(Fault::Untrusted(format!("the certificate of {name} {why}")))
                }
            });
        }
        // With no chain to go by, the bundle's last CA is the limit.
        let last_ca = bundle.iter().max_by_key(|ca| ca.not_after).filter(|_| expiries.is_empty());
        if let Some(&pki::Certificate { not_before, not_after, .. }) = last_ca {
            expiries.push(Expiry { not_before, not_after, is_leaf: false });
            outcome = if not_after < now { Outcome::Fails(Fault::Expired) } else { outcome };
        }
        let outcome = match &backends.fault {
            _ if call.service.as_ref().is_some_and(|it| it.stale) => {
                Outcome::Fails(Fault::NoService)
            }
            Some(fault) => Outcome::Fails(fault.clone()),
            None if call.skips_verification() => Outcome::Unverified,
            None if bundle.is_empty() => Outcome::Fails(Fault::NoBundle),
            None if is_blind => outcome.max(Outcome::Unknown),
            None => outcome,
        };
        (outcome, expiries.into_iter().min_by_key(|expiry| expiry.not_after))
    }
}

impl Holder {
    fn new(name: String, chain: &[pki::Certificate]) -> Option<Self> {
        let (leaf, intermediates) = chain.split_first()?;
        Some(Self { name, leaf: leaf.clone(), intermediates: intermediates.into() })
    }
}
