//! How near a build is to being on cert-manager. It judges a change that certwire did not plan:
//! a chart's own values, or a vendor's overlay.

use std::collections::BTreeSet;

use super::promises::Snapshot;
use crate::change::Difference;
use crate::diagnostic::Severity;
use crate::evidence::lexicon;
use crate::installs::{Job, Repository};
use crate::k8s::{Call, Kind, Object};
use crate::repository::{Item, Unit};
use crate::rules::Finding;
use crate::topology::{Server, Topology};

pub struct Readiness {
    /// The Services of called servers that have no Certificate and issuer in the build.
    unwired: BTreeSet<String>,
    /// Warnings and errors.
    findings: BTreeSet<Alarm>,
    /// A server's recipe has `chartValues`: only its chart can move that server to cert-manager.
    pub needs_chart: bool,
    /// What makes or holds the old certificates.
    machinery: BTreeSet<String>,
    /// The number of changes that a render would make.
    pub pending: usize,
    /// The webhooks, APIs, Services and workloads that a change must keep.
    essential: BTreeSet<String>,
    /// All workloads and CRDs. A value that adds one installs something, such as cert-manager.
    installed: BTreeSet<String>,
    pub snapshot: Snapshot,
}

/// A warning or an error that `certwire check` reports for a build.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Alarm {
    text: String,
    is_error: bool,
    is_fixed_by_render: bool,
}

impl Readiness {
    /// That of `items`, which are a build of `unit`.
    pub fn of_build(repository: &Repository, unit: &Unit, items: &[Item]) -> Result<Self, String> {
        let work = |job: &Job| Ok(Self::new(job, &job.changes()?, &job.findings()?));
        let built =
            repository.setup(unit).and_then(|setup| repository.on_build(&setup, items, work));
        built.map_err(|error| error.to_string())
    }

    pub fn new(job: &Job, plan: &Difference, findings: &[Finding]) -> Self {
        let topology = job.topology;
        let (install, issuance) = (topology.install, &topology.facts.issuance);
        let is_wired = |server: &&Server| {
            let chain = server.leaf().map(|leaf| issuance.chain(leaf));
            chain.is_some_and(|chain| chain.iter().all(|link| issuance.issuer(*link).is_some()))
        };
        let called = || topology.servers.iter().filter(|server| server.endpoint.is_called());
        let is_workload =
            |object: &&Object| Kind::WORKLOADS.contains(&object.kind) && !object.is_test();
        let removed = plan.removals.iter().map(|&id| &install[id]);
        let removed = removed.filter(|object| is_workload(object) || object.kind == Kind::Secret);
        let bootstraps = called().flat_map(|server| &server.bootstraps);
        let bootstraps = bootstraps.map(|bootstrap| bootstrap.workload.object);
        let machinery: BTreeSet<_> = removed.chain(bootstraps).map(Object::resource).collect();
        let all = || install.objects().iter();
        let may_go = |object: &&Object| {
            object.kind == Kind::Job && object.is_hook()
                || lexicon::says_certificates(object.name)
                || machinery.contains(&object.resource())
        };
        let serving = all().filter(|object| is_workload(object) || object.kind == Kind::Service);
        let essential = serving.filter(|object| !may_go(object)).map(Object::resource);
        let installed =
            all().filter(is_workload).chain(install.all(Kind::CustomResourceDefinition));
        let unwired = called().filter(|server| !is_wired(server));
        let found = findings.iter().filter(|finding| finding.severity > Severity::Info);
        let describe = |Finding { rule, subject, severity, fixed_by_render, .. }: &Finding| Alarm {
            text: format!("`check` finds {} in {}", rule.name, install[*subject].resource()),
            is_error: *severity == Severity::Error,
            is_fixed_by_render: *fixed_by_render,
        };
        let mut recipes = called().filter_map(|server| server.endpoint.recipe);
        Self {
            unwired: unwired.map(|server| server.endpoint.qualified_name()).collect(),
            findings: found.map(describe).collect(),
            needs_chart: recipes.any(|recipe| !recipe.chart_values.is_empty()),
            pending: plan.edits.len() + plan.removals.len() + plan.additions.len(),
            essential: essential.chain(calls(topology)).collect(),
            installed: installed.map(Object::resource).collect(),
            machinery,
            snapshot: Snapshot::new(job),
        }
    }

    /// What is still wrong with `self`, the build after a change to `before`. It is an error if
    /// the change does more than it should.
    pub fn faults(&self, before: &Self) -> Result<Vec<String>, String> {
        if let Some(lost) = before.essential.difference(&self.essential).next() {
            return Err(format!("it drops {lost}"));
        }
        if let Some(added) = self.installed.difference(&before.installed).next() {
            return Err(format!("it installs {added}"));
        }
        let unwired = |name| format!("Service {name} gets no Certificate with an issuer");
        let found = self.findings.iter().filter(|it| {
            it.is_fixed_by_render || !(before.findings.contains(it) || before.tolerates(it))
        });
        let stays = &(&before.machinery & &self.installed) | &self.machinery;
        let mut faults: Vec<_> = self.unwired.iter().map(unwired).collect();
        faults.extend(found.map(|it| it.text.clone()));
        faults.extend(stays.iter().map(|object| format!("{object} stays")));
        faults.extend(self.unsettled());
        Ok(faults)
    }

    /// The warnings of `check` that this build adds to `before`, and that are shown to the user
    /// without ruling the change out.
    pub fn tolerated(&self, before: &Self) -> Vec<String> {
        let new = self.findings.difference(&before.findings);
        new.filter(|it| before.tolerates(it)).map(|it| it.text.clone()).collect()
    }

    /// Where the chart's way is the only one, a warning is better than a pair that nothing renews.
    fn tolerates(&self, finding: &Alarm) -> bool {
        self.needs_chart && !finding.is_error
    }

    /// The fault, if a render would change the build.
    pub fn unsettled(&self) -> Option<String> {
        (self.pending > 0).then(|| "a render would still change it".into())
    }

    pub fn distance(&self, before: &Self) -> Distance {
        let Ok(faults) = self.faults(before) else { return Distance::Broken };
        Distance::Away { unwired: self.unwired.len(), faults: faults.len(), pending: self.pending }
    }
}

/// How much is wrong with a build. Less is better, and a server that is not wired counts most.
/// A build is broken if it failed, or if the change did harm.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Away { unwired: usize, faults: usize, pending: usize },
    Broken,
}

/// A name for each webhook, conversion webhook and aggregated API.
fn calls<'a>(topology: &'a Topology) -> impl Iterator<Item = String> + 'a {
    topology.facts.consumers.iter().flat_map(|consumer| {
        let object = consumer.object;
        let name = move |call: &Call| {
            call.webhook.map_or(object.name, |webhook| webhook["name"].text()).to_owned()
        };
        consumer.calls.iter().map(move |call| format!("{} {}", object.kind_name(), name(call)))
    })
}
