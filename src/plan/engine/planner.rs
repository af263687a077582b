//! Plans each task, has the result proved, and plans again without the tasks that failed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::task::Task;
use super::task_index::TaskIndex;
use super::wiring::{Environment, Finished, Terms, Wiring};
use super::{hint, ordering, prune};
use crate::change::{
    Failure, Harm, Permit, Plan, Report, Stage, Standing, Transaction, Use, Verdict,
};
use crate::diagnostic::{Notice, Obstacle};
use crate::k8s::Id;
use crate::k8s::sync_order::SyncStep;
use crate::plan::extra;
use crate::plan::overlay_paths::OverlayPath;
use crate::plan::steps::scope;
use crate::proof::{self, Proved};
use crate::topology::Topology;

/// Leaving one group can make another fail. After this many rounds, the rest are left too.
const MAX_ROUNDS: usize = 8;

#[derive(Default)]
pub struct Outcome {
    pub plan: Proved,
    /// One for each task.
    pub reports: Vec<Report>,
    /// Warnings that belong to no report, such as those about the configuration.
    pub notices: Vec<Notice>,
    /// Something that should have changed was left as it was.
    pub incomplete: bool,
}

struct Planner<'t, 'a> {
    topology: &'t Topology<'a>,
    environment: &'t Environment,
    tasks: Vec<Task<'t, 'a>>,
    last_sync_step: Option<SyncStep>,
    /// By task, why it is left.
    refused: HashMap<usize, Obstacle>,
    /// By task, why its Secrets must keep their names.
    names_in_use: HashMap<usize, Obstacle>,
    /// By task, the account of uses of the last whole change that was planned for it.
    accounts: HashMap<usize, Vec<Use>>,
}

/// Which task did what in one plan of all tasks.
#[derive(Default)]
struct Round {
    reports: Vec<Report>,
    /// By object, the tasks that changed it.
    changers: TaskIndex,
    /// By object, the tasks that changed something and rest on it.
    dependents: TaskIndex,
    /// By task, what stopped it.
    obstacles: HashMap<usize, Obstacle>,
    /// The tasks that issue into a Secret of a new name.
    renamers: HashSet<usize>,
    /// Warnings about certwire's own objects that stay, though nothing uses them.
    left_over: Vec<Notice>,
}

pub fn plan(topology: &Topology, environment: &Environment, paths: &[OverlayPath]) -> Outcome {
    let (extras, mut notices) = extra::wanted(topology);
    let mut planner = Planner {
        topology,
        environment,
        tasks: Task::all(topology, extras, paths),
        last_sync_step: ordering::last_sync_step(topology),
        refused: HashMap::new(),
        names_in_use: HashMap::new(),
        accounts: HashMap::new(),
    };
    // A cut-over is begun only if its end is sound, so the last stage is always proved.
    let last = planner.settle(Stage::Last);
    let (plan, Round { mut reports, left_over, .. }) = match Stage::of(topology.config) {
        Stage::Last => last,
        stage => {
            planner.refused.extend(last.1.obstacles);
            planner.settle(stage)
        }
    };
    planner.accounts.into_iter().for_each(|(index, account)| reports[index].account = account);
    let incomplete = !notices.is_empty() || reports.iter().any(|report| report.obstacle.is_some());
    notices.extend(scope::unused(topology).chain(unused_settings(topology)).chain(left_over));
    if topology.config.has_not_begun() {
        notices.push(Notice::info(None, "`cutover` is 0, so nothing is changed yet"));
    }
    Outcome { plan, reports, notices, incomplete }
}

impl Planner<'_, '_> {
    /// Plans `stage` until the proof has nothing against it.
    fn settle(&mut self, stage: Stage) -> (Proved, Round) {
        let mut rounds = 0;
        loop {
            let (plan, round) = self.round(stage);
            let (Verdict { failures, uses }, proved) =
                proof::prove(self.topology, plan, stage, self.environment.now);
            if stage == Stage::Last {
                self.accounts.extend(self.by_task(&round, uses));
            }
            let (mut failed, mut retried) = self.blame(&round, &failures);
            retried.retain(|_, _| stage == Stage::Last);
            rounds += 1;
            let blamed = failed.values().chain(retried.values()).next();
            let against_all = match (blamed, proved) {
                (None, Some(proved)) => return (proved, round),
                // No task can be blamed for the failure, so none is safe.
                (None, None) => failures.first().map(|failure| &failure.obstacle),
                (first, _) => first.filter(|_| rounds >= MAX_ROUNDS),
            };
            for (obstacle, index) in against_all.into_iter().cycle().zip(round.dependents.all()) {
                self.refused.entry(index).or_insert_with(|| obstacle.clone());
            }
            failed.retain(|index, _| !retried.contains_key(index));
            self.refused.extend(failed);
            self.names_in_use.extend(retried);
        }
    }

    /// Whether the user's `ignore` for the task at `index` lists `object`.
    fn ignores(&self, index: usize, object: Id) -> bool {
        let mut servers = self.tasks[index].servers().iter();
        servers.any(|server| server.endpoint.ignores(&self.topology.install[object]))
    }

    fn by_task(&self, round: &Round, uses: Vec<Use>) -> HashMap<usize, Vec<Use>> {
        let mut accounts: HashMap<_, Vec<_>> = HashMap::new();
        for entry in uses {
            for index in round.causing(entry.cause) {
                let standing = match entry.standing {
                    Standing::Stops(_) if self.ignores(index, entry.user) => {
                        Standing::Vouched("`ignore`")
                    }
                    standing => standing,
                };
                accounts.entry(index).or_default().push(Use { standing, ..entry.clone() });
            }
        }
        accounts
    }

    /// By task, why it must be left, and why it should be tried again under its Secrets' old names.
    fn blame(
        &self,
        round: &Round,
        failures: &[Failure],
    ) -> (BTreeMap<usize, Obstacle>, BTreeMap<usize, Obstacle>) {
        let (mut failed, mut retried) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for failure in failures {
            for index in round.causing(failure.cause) {
                let is_waived = failure.affected.is_some_and(|id| self.ignores(index, id));
                if !is_waived {
                    failed.entry(index).or_default().push(failure);
                }
                if round.renamers.contains(&index)
                    && (!is_waived || failure.harm == Harm::NeedsOldName)
                {
                    retried.entry(index).or_insert_with(|| failure.obstacle.clone());
                }
            }
        }
        let obstacle = |(index, failures): (usize, Vec<_>)| {
            (index, hint::for_failures(self.topology, self.tasks[index].servers(), &failures))
        };
        (failed.into_iter().map(obstacle).collect(), retried)
    }

    fn round(&self, stage: Stage) -> (Plan, Round) {
        let Self { topology, environment, last_sync_step, .. } = *self;
        let (mut whole, mut round) = (Plan::default(), Round::default());
        for (index, task) in self.tasks.iter().enumerate() {
            let terms = Terms { stage, last_sync_step, name_in_use: self.names_in_use.get(&index) };
            let mut wiring =
                Wiring::new(topology, environment, terms, &whole, task.report(topology));
            let worked =
                self.refused.get(&index).cloned().map_or_else(|| task.run(&mut wiring), Err);
            let Finished { plan, mut report, involved, has_renamed } = wiring.finish(worked);
            round.renamers.extend(has_renamed.then_some(index));
            round.obstacles.extend(report.obstacle.clone().map(|obstacle| (index, obstacle)));
            let earlier = task.servers().iter().find_map(|server| {
                server.earlier.filter(|_| server.is_cut_over() && !server.is_on_cert_manager())
            });
            if let (Some(obstacle), Some(earlier)) = (&mut report.obstacle, earlier) {
                obstacle.reason +=
                    &format!(". Applying this takes it off cert-manager, while {earlier} stays");
            }
            let difference = plan.difference();
            for &id in difference.edits.keys().chain(&difference.removals) {
                round.changers.insert(id, index);
            }
            for id in involved.into_iter().filter(|_| !difference.is_empty()) {
                round.dependents.insert(id, index);
            }
            whole.merge(plan);
            round.reports.push(report);
        }
        for (id, (task, user)) in
            prune::unreachable(topology, &whole, &round.changers, &round.dependents)
        {
            let mut changes = Transaction::new(topology.install, &whole);
            changes.remove(Permit::unused(&topology.install[id], user));
            let (plan, actions) = changes.finish();
            whole.merge(plan);
            round.reports[task].actions.extend(actions);
            round.changers.insert(id, task);
        }
        round.left_over = prune::unused_output(topology, &whole);
        (whole, round)
    }
}

impl Round {
    /// The tasks that a change to `cause`, or to the server behind it, is due to.
    fn causing(&self, cause: Id) -> impl Iterator<Item = usize> {
        let is_changed = self.changers.of(cause).next().is_some();
        if is_changed { &self.changers } else { &self.dependents }.of(cause)
    }
}

/// A mistyped name in `services` would otherwise do nothing, silently.
fn unused_settings<'t>(topology: &'t Topology) -> impl Iterator<Item = Notice> + 't {
    let used = topology.servers.iter().filter_map(|server| server.endpoint.settings);
    let known: HashSet<_> = used.map(|entry| &entry.name).collect();
    let entries = topology.config.services.iter();
    let unused = entries.filter(move |entry| !entry.skip && !known.contains(&entry.name));
    unused.map(|entry| {
        let message = format!("`services` names {}, which is no server in this input", entry.name);
        Notice::warning(None, message)
    })
}
