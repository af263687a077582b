//! Whether the next commit of a cut-over is safe, and what it waits for if not.

use indexmap::{IndexMap, IndexSet};
use time::OffsetDateTime;

use super::index::Index;
use super::server::{LiveCall, LiveServer, Outcome};
use crate::evidence::cert_manager::CertManager;
use crate::k8s::pending::Pending;
use crate::k8s::{Certificate, live};
use crate::pki;
use crate::topology::Topology;

/// A group of servers whose cut-over is under way.
pub struct Progress {
    pub services: Vec<String>,
    /// `None` if the stage was rendered by certwire 0.1.0.
    pub stage: Option<u8>,
    /// What must come true before the next commit, each as a clause.
    pub waits: Vec<String>,
}

pub(super) fn all<'a>(
    topology: &'a Topology<'a>,
    index: &Index<'a>,
    servers: &[LiveServer<'a>],
    now: OffsetDateTime,
) -> Vec<Progress> {
    let replacing = CertManager::of(topology.install).replaces_bundles();
    // The servers of a group share their CA.
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (server, next) in servers.iter().filter_map(|server| Some((server, server.next?))) {
        let stage = Stage { topology, index, server, next, replacing: replacing.as_deref(), now };
        groups.entry(topology.facts.issuance.root(next).object.id).or_default().push(stage);
    }
    let progress = |stages: Vec<Stage>| {
        let services = stages.iter().map(|it| it.server.server.endpoint.qualified_name());
        Progress {
            services: Vec::from_iter(services.collect::<IndexSet<_>>()),
            stage: stages.iter().map(Stage::number).min().flatten(),
            waits: Vec::from_iter(stages.iter().flat_map(Stage::waits).collect::<IndexSet<_>>()),
        }
    };
    groups.into_values().map(progress).collect()
}

/// One server on its way to the Certificate `next`.
struct Stage<'s, 'a> {
    topology: &'a Topology<'a>,
    index: &'s Index<'a>,
    server: &'s LiveServer<'a>,
    next: Certificate<'a>,
    /// Why cainjector would drop the old CA from a bundle.
    replacing: Option<&'s str>,
    now: OffsetDateTime,
}

impl<'a> Stage<'_, 'a> {
    fn number(&self) -> Option<u8> {
        Pending::of(self.next)?.stage
    }

    fn waits(&self) -> Vec<String> {
        let chain = self.topology.facts.issuance.chain(self.next).into_iter();
        let unready = chain.filter(|link| !live::is_ready(link.object));
        let mut waits: Vec<_> = unready.map(|link| format!("{link} is Ready")).collect();
        let (issued, wanted) = (self.index.issued(self.next), self.topology.config.cutover);
        if let Some(wanted) = wanted.filter(|wanted| self.number().is_some_and(|it| it != *wanted))
        {
            return vec![format!("stage {wanted} is applied")];
        }
        if waits.is_empty() && issued.is_none() {
            waits.push(format!("a CertificateRequest shows what {} was issued", self.next));
        }
        waits.extend(self.of_pods());
        waits.extend(
            self.server.calls.iter().filter_map(|call| self.of_call(call, issued.as_deref())),
        );
        waits
    }

    fn of_pods(&self) -> Vec<String> {
        let LiveServer { server, stale_pods, has_terminating_pods, .. } = self.server;
        // Another workload with the same Secret may have run a rotator too.
        let secrets = server.pair.secret.into_iter();
        let volumes = secrets
            .flat_map(|name| self.topology.facts.secrets.volumes(server.endpoint.namespace, name));
        let workloads = server.endpoint.workload().into_iter().chain(volumes.map(|(it, _)| it));
        let rolling = workloads.filter(|workload| !live::is_rolled_out(workload.object));
        let mut waits: Vec<_> = rolling.map(|it| format!("{} has rolled out", it.object)).collect();
        waits.extend(has_terminating_pods.then(|| "its old pods are gone".into()));
        waits.extend(stale_pods.iter().map(|(pod, _)| format!("{pod} presents the new pair")));
        waits
    }

    fn of_call(&self, live: &LiveCall<'a>, issued: Option<&[pki::Certificate]>) -> Option<String> {
        let LiveCall { consumer, call, outcome, .. } = live;
        let object = consumer.object;
        let release = live::helm_release(object).and_then(|name| self.index.helm_release(name));
        if let Some(release) = release.filter(|release| !live::is_ready(release)) {
            return Some(format!("{release} is Ready"));
        }
        match outcome {
            Outcome::Verifies => {}
            Outcome::NeverMade | Outcome::Unverified => return None,
            Outcome::Unknown => return Some("all its pods can be examined".into()),
            Outcome::Fails(_) => return Some(format!("calls from {object} succeed")),
        }
        let is_first = self.number() == Some(1);
        // A rotator's bundle gets the new CA only in stage 2, when the rotator is off.
        let had_rotator = Pending::of(self.next)
            .is_some_and(|pending| !pending.had_bootstrap && !pending.has_written_bundle);
        if let Some(cause) = self.replacing {
            return Some(format!("cainjector keeps old CAs: {cause}"));
        } else if is_first && had_rotator && consumer.injector().is_none() {
            return None;
        } else if let Some(applier) = self.server.endangering_applier(live) {
            return Some(format!("{applier} applies {object} server-side"));
        }
        let (bundle, host) =
            (call.bundle().into_certificates(), self.server.server.endpoint.host());
        let verified = pki::verify(issued?.split_first()?, &bundle, &host, self.now);
        verified.result.is_err().then(|| format!("the caBundle of {object} has the new CA"))
    }
}
