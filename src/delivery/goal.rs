//! What certwire would do to an install's build.

use serde_json::json;

use super::earlier::Earlier;
use super::readiness::Readiness;
use super::summary::Summary;
use super::variants;
use crate::change::Difference;
use crate::config::{Config, Provider};
use crate::error::Result;
use crate::installs::{Job, Repository};
use crate::k8s::{Certificate, Object};
use crate::output::delta::Delta;
use crate::repository::{Builder, Item, Unit};
use crate::topology::Server;

/// The configuration keys that shape what is issued. A vendor's switch would ignore them.
const SHAPING_KEYS: [&str; 8] = [
    "provider",
    "issuerRef",
    "ca",
    "certificate",
    "labels",
    "annotations",
    "bootstrap",
    "restartOnRenewal",
];

pub struct Goal {
    pub delta: Delta,
    pub summary: Summary,
    /// Of the build before any change.
    pub readiness: Readiness,
    /// The index of the install's part that has the first server to change.
    pub part: Option<usize>,
    /// Why only certwire's own plan will do, and no switch of the vendor's.
    pub needs_plan: Option<String>,
    pub is_offline: bool,
    /// `cutover` is 0, so all stays as it is.
    pub has_not_begun: bool,
    /// A server that an earlier run wired is left untouched now.
    pub unwires: bool,
}

impl Goal {
    /// That of `unit`, which is built without the `earlier` parts. Their CAs and settings are kept.
    pub fn of(
        repository: &Repository,
        builder: &Builder,
        unit: &Unit,
        earlier: &Earlier,
        explains: bool,
    ) -> Result<Self> {
        let mut setup = repository.setup(unit)?;
        earlier.restore_settings(&mut setup.config);
        setup.host.minted_secrets = variants::minted_secrets(repository, builder, unit);
        let plan = |items: &[Item]| {
            repository.on_build(&setup, items, |job| Self::new(job, items, explains))
        };
        let goal = plan(&[&unit.items[..], &earlier.objects].concat())?;
        if earlier.objects.is_empty() || goal.delta.targets().next().is_some() || goal.has_not_begun
        {
            return Ok(goal);
        }
        // The earlier objects are all that it adds, and the vendor's may no longer need them.
        let afresh = plan(&unit.items)?;
        Ok(if afresh.is_wanted() { goal } else { afresh })
    }

    /// `job` is on `items`.
    fn new(job: &Job, items: &[Item], explains: bool) -> Result<Self> {
        let outcome = job.plan_build(true)?;
        let is_wanted = !outcome.plan.difference().is_empty() || outcome.incomplete;
        let findings = if is_wanted { job.findings()? } else { Vec::new() };
        let mut reports = outcome.reports.iter();
        let first = reports.find(|report| !report.actions.is_empty() || report.obstacle.is_some());
        let is_set = job.topology.servers.iter().any(|server| server.endpoint.settings.is_some());
        Ok(Self {
            summary: Summary::new(&outcome, explains, job.locator()),
            readiness: Readiness::new(job, outcome.plan.difference(), &findings),
            part: first.map_or(Some(0), |report| items[report.subject.index()].part),
            needs_plan: refusal_of_host(job).or_else(|| needs_plan(job.config, is_set)),
            has_not_begun: job.config.has_not_begun(),
            unwires: outcome.incomplete && unwires(job, outcome.plan.difference()),
            is_offline: job.config.provider == Provider::Offline,
            delta: if job.config.has_not_begun() {
                Delta::default()
            } else {
                Delta::new(job.install, outcome.plan)
            },
        })
    }

    pub fn is_wanted(&self) -> bool {
        !self.delta.is_empty() || self.summary.incomplete
    }
}

/// Why no CA would be injected, whoever wrote the Certificates.
fn refusal_of_host(job: &Job) -> Option<String> {
    let (host, topology) = (job.host(), job.topology);
    topology.servers.iter().find_map(|server| {
        let mut consumers = topology.consumers_of(server).into_iter();
        consumers.find_map(|it| Some(host.injects(it, server.endpoint.namespace).err()?.reason))
    })
}

/// Whether `plan` leaves a leaf that was read back without the server that it was made for.
pub fn unwires(job: &Job, plan: &Difference) -> bool {
    let (topology, extras) = (job.topology, &job.config.certificates);
    let is_wired = |server: &&Server| {
        let consumers = topology.consumers_of(server).into_iter().map(|it| it.object);
        let mut objects = consumers.chain(server.endpoint.workload().map(|it| it.object));
        server.is_on_cert_manager()
            || server.endpoint.given().skip
            || objects.any(|object: &Object| plan.edits.contains_key(&object.id))
    };
    let served: Vec<_> =
        topology.servers.iter().filter(is_wired).filter_map(|it| it.earlier).collect();
    let is_needed = |leaf: &Certificate| {
        leaf.object.is_read_back
            && !leaf.is_ca()
            && extras.iter().all(|it| it.name != leaf.secret_name())
    };
    topology.facts.issuance.certificates().filter(is_needed).any(|leaf| !served.contains(&leaf))
}

fn needs_plan(config: &Config, has_service_settings: bool) -> Option<String> {
    if config.cutover.is_some() || config.keep_ca_bundle {
        return Some("they cannot be staged for a cut-over".into());
    }
    let (given, defaults) = (json!(config), json!(Config::default()));
    let changed = SHAPING_KEYS.into_iter().find(|key| given[key] != defaults[key]);
    let key = changed.or(has_service_settings.then_some("services"))?;
    Some(format!("they would not follow `{key}`"))
}
