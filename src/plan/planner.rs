//! Plans each group, has the result proved, and plans again without the groups that failed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::action::Report;
use super::edits::Plan;
use super::notice::Notice;
use super::wiring::{Attempt, Environment, Wiring};
use super::{bootstrap, extra, hint, migrate, prune, repair, scope};
use crate::config::{self, Existing, Provider};
use crate::evidence::Obstacle;
use crate::k8s::{Id, Object};
use crate::topology::{Maker, Server, Topology};

/// Leaving one group can make another fail. After this many rounds, the rest are left too.
const MAX_ROUNDS: usize = 8;

/// Something that is wrong with a planned output. Its objects are those of the input.
pub struct Failure {
    /// The changed object, or the Service of the changed server, that it follows from.
    pub cause: Id,
    /// The object that would suffer, if the user may say that it will not.
    pub affected: Option<Id>,
    pub obstacle: Obstacle,
}

#[derive(Default)]
pub struct Outcome {
    pub plan: Plan,
    pub reports: Vec<Report>,
    /// The summaries and warnings of `reports`, and warnings about the configuration.
    pub notices: Vec<Notice>,
    /// Something that should have changed was left as it was.
    pub incomplete: bool,
}

/// A part of the plan that is kept or dropped as one.
enum Task<'t, 'a> {
    Group(Vec<&'t Server<'a>>),
    Extra(extra::Wanted<'a>),
    Scope(&'t crate::k8s::Consumer<'a>),
}

/// One plan of all tasks.
struct Round {
    plan: Plan,
    /// One for each task.
    reports: Vec<Report>,
    /// By object, the tasks that changed it.
    changers: HashMap<Id, Vec<usize>>,
    /// By object, the tasks that changed something and rest on it.
    dependents: HashMap<Id, Vec<usize>>,
}

pub fn plan<'a>(
    topology: &Topology<'a>,
    environment: &Environment,
    prove: &dyn Fn(&Plan) -> Vec<Failure>,
) -> Outcome {
    let (extras, unissued) = extra::wanted(topology);
    let is_skipped = |server: &&Server| server.settings.is_some_and(|settings| settings.skip);
    let groups = topology.groups().filter(|servers| !servers.iter().any(is_skipped));
    let tasks: Vec<_> = (groups.map(Task::Group))
        .chain(extras.into_iter().map(Task::Extra))
        .chain(scope::consumers(topology).map(Task::Scope))
        .collect();
    let (mut refused, mut rounds) = (HashMap::new(), 0);
    let Round { plan, reports, .. } = loop {
        let round = Round::new(topology, environment, &tasks, &refused);
        let failures = if round.plan.is_empty() { Vec::new() } else { prove(&round.plan) };
        let failed = round.failed(topology, &tasks, &failures);
        let Some((_, first)) = failed.first_key_value() else { break round };
        rounds += 1;
        if rounds >= MAX_ROUNDS {
            for index in round.dependents.values().flatten() {
                refused.entry(*index).or_insert_with(|| first.clone());
            }
        }
        refused.extend(failed);
    };
    let incomplete = !unissued.is_empty() || reports.iter().any(|report| report.obstacle.is_some());
    let mut notices: Vec<_> = reports.iter().flat_map(Report::notices).chain(unissued).collect();
    notices.extend(scope::unused(topology).chain(unused_settings(topology)));
    notices.extend(prune::unused_output(topology, &plan));
    Outcome { plan, reports, notices, incomplete }
}

impl<'a> Task<'_, 'a> {
    fn report(&self, topology: &Topology<'a>) -> Report {
        match self {
            Self::Group(servers) => {
                let mut names: Vec<_> =
                    servers.iter().map(|server| server.qualified_name()).collect();
                names.dedup();
                let title = format!(
                    "Service{} {}",
                    if names.len() == 1 { "" } else { "s" },
                    names.join(", ")
                );
                // A server is found through its Service or through a consumer.
                let caller = || topology.consumers_of(servers[0])[0].object;
                let mut report = Report::new(servers[0].service.unwrap_or_else(caller).id, title);
                report
                    .conclusions
                    .extend(servers.iter().flat_map(|server| server.conclusions()).cloned());
                report
            }
            Self::Extra(wanted) => {
                Report::new(wanted.workload.id(), format!("certificate {}", wanted.entry.name))
            }
            Self::Scope(consumer) => Report::new(consumer.object.id, consumer.object.to_string()),
        }
    }

    fn run(&self, wiring: &mut Wiring<'_, 'a>) -> Result<(), Obstacle> {
        match self {
            Self::Group(servers) => wire(wiring, servers),
            Self::Extra(wanted) => extra::issue(wiring, wanted),
            Self::Scope(consumer) => {
                scope::narrow(wiring, consumer);
                Ok(())
            }
        }
    }

    fn servers(&self) -> &[&Server<'a>] {
        if let Self::Group(servers) = self { servers } else { &[] }
    }
}

fn wire<'a>(wiring: &mut Wiring<'_, 'a>, servers: &[&Server<'a>]) -> Result<(), Obstacle> {
    let config = wiring.config;
    let is_called = servers.iter().any(|server| server.is_called());
    let mut deciding = servers
        .iter()
        .filter(|server| server.is_called() || !is_called || server.earlier.is_some());
    if deciding.all(|server| server.is_on_cert_manager()) {
        let servers: Vec<_> =
            servers.iter().copied().filter(|server| server.is_on_cert_manager()).collect();
        return match (config.existing, config.provider) {
            (Existing::Leave, _) => Ok(()),
            (_, Provider::CertManager) => repair::run(wiring, &servers),
            (_, Provider::Offline) => migrate::run(wiring, &servers),
        };
    }
    let has_bootstrap = servers.iter().any(|server| matches!(server.maker, Maker::Bootstrap));
    if config.bootstrap == config::Bootstrap::Keep && has_bootstrap {
        return bootstrap::keep(wiring, servers);
    }
    migrate::run(wiring, servers)
}

impl Round {
    fn new<'a>(
        topology: &Topology<'a>,
        environment: &Environment,
        tasks: &[Task<'_, 'a>],
        refused: &HashMap<usize, Obstacle>,
    ) -> Self {
        let (changers, dependents) = (HashMap::new(), HashMap::new());
        let mut round = Self { plan: Plan::default(), reports: Vec::new(), changers, dependents };
        for (index, task) in tasks.iter().enumerate() {
            let mut wiring = Wiring::new(topology, environment, &round.plan, task.report(topology));
            let worked = refused.get(&index).cloned().map_or_else(|| task.run(&mut wiring), Err);
            let Attempt { plan, mut report, involved } = wiring.finish(worked);
            let earlier = task
                .servers()
                .iter()
                .find_map(|server| server.earlier.filter(|_| !server.is_on_cert_manager()));
            if let (Some(obstacle), Some(earlier)) = (&mut report.obstacle, earlier) {
                obstacle.reason +=
                    &format!(". Applying this takes it off cert-manager, while {earlier} stays");
            }
            for &id in plan.edits.keys().chain(&plan.removals) {
                round.changers.entry(id).or_default().push(index);
            }
            for id in involved.into_iter().filter(|_| !plan.is_empty()) {
                round.dependents.entry(id).or_default().push(index);
            }
            round.plan.merge(plan);
            round.reports.push(report);
        }
        for (object, task, action) in
            prune::unreachable(topology, &round.plan, &round.changers, &round.dependents)
        {
            round.plan.removals.insert(object);
            round.changers.entry(object).or_default().push(task);
            round.reports[task].conclusions.insert(action.because.clone());
            round.reports[task].actions.push(action);
        }
        round.plan.settle(topology.install);
        round
    }

    /// By task, why it must be left. A failure about an object under the user's `ignore` is waived.
    fn failed<'a>(
        &self,
        topology: &Topology<'a>,
        tasks: &[Task<'_, 'a>],
        failures: &[Failure],
    ) -> BTreeMap<usize, Obstacle> {
        let mut by_task: BTreeMap<_, Vec<&Failure>> = BTreeMap::new();
        for failure in failures {
            let causing = self.changers.get(&failure.cause).or(self.dependents.get(&failure.cause));
            for &index in causing.into_iter().flatten() {
                let is_ignored = |id: Id| {
                    tasks[index]
                        .servers()
                        .iter()
                        .any(|server| server.ignores(&topology.install[id]))
                };
                if !failure.affected.is_some_and(is_ignored) {
                    by_task.entry(index).or_default().push(failure);
                }
            }
        }
        let obstacle = |(index, failures): (usize, Vec<&Failure>)| {
            let decisive = failures.iter().find(|failure| failure.affected.is_none());
            let mut obstacle = decisive.unwrap_or(&failures[0]).obstacle.clone();
            if let (Some(server), None) = (tasks[index].servers().first(), decisive) {
                let affected: Vec<&Object> = failures
                    .iter()
                    .filter_map(|failure| Some(&topology.install[failure.affected?]))
                    .collect();
                let lead = format!("{}; or, if you know that no harm is done", obstacle.remedy);
                obstacle.remedy = hint::listing(server, &lead, "ignore", &affected);
            }
            (index, obstacle)
        };
        by_task.into_iter().map(obstacle).collect()
    }
}

/// A mistyped name in `services` would otherwise do nothing, silently.
fn unused_settings<'t>(topology: &'t Topology) -> impl Iterator<Item = Notice> + 't {
    let known: HashSet<_> =
        topology.servers.iter().filter_map(|server| Some(&server.settings?.name)).collect();
    let unused = topology
        .config
        .services
        .iter()
        .filter(move |entry| !entry.skip && !known.contains(&entry.name));
    unused.map(|entry| {
        Notice::warning(
            None,
            format!("`services` names {}, which is no server in this input", entry.name),
        )
    })
}
