//! The work in progress on one task: what it is given, what it has changed, and its report.

use std::collections::BTreeSet;

use time::OffsetDateTime;

use crate::change::{Plan, Report, Stage, Transaction, Verb};
use crate::config::Config;
use crate::diagnostic::{Attempt, Conclusion, Obstacle};
use crate::evidence::Facts;
use crate::k8s::sync_order::SyncStep;
use crate::k8s::{Consumer, Id, Install, Object, Workload, field};
use crate::pki::mint::Authority;
use crate::plan::host::Host;
use crate::topology::{Role, Server, Topology};
use crate::yaml::Node;

/// What wiring needs from outside.
pub struct Environment {
    pub now: OffsetDateTime,
    /// The user's CA, for `provider: offline`.
    pub authority: Option<Authority>,
    /// The output is saved, so the next run will see what this one mints.
    pub is_saved: bool,
    pub host: Host,
}

/// What the planner has decided before the work on a task starts.
#[derive(Clone, Copy)]
pub struct Terms<'t> {
    /// The stage to plan.
    pub stage: Stage,
    /// From [`super::ordering::last_sync_step`].
    pub last_sync_step: Option<SyncStep>,
    /// What would break if the group's Secrets got new names, so they must keep theirs.
    pub name_in_use: Option<&'t Obstacle>,
}

pub struct Wiring<'t, 'a> {
    pub topology: &'t Topology<'a>,
    pub facts: &'t Facts<'a>,
    pub install: &'a Install<'a>,
    pub config: &'a Config,
    pub environment: &'t Environment,
    pub terms: Terms<'t>,
    pub changes: Transaction<'t, 'a>,
    pub report: Report,
    /// A pair goes into a Secret of a new name. If the proof fails, the old name is worth a try.
    pub has_renamed: bool,
    /// The objects that the decisions rest on.
    pub(super) involved: Vec<Id>,
    /// The other workloads that wait for a server's Secret.
    pub(super) waiting: Vec<Id>,
    /// The task is a group of servers.
    pub(super) has_servers: bool,
}

/// The result of the work on one task.
pub struct Finished {
    pub plan: Plan,
    pub report: Report,
    pub involved: Vec<Id>,
    pub has_renamed: bool,
}

impl<'t, 'a> Wiring<'t, 'a> {
    pub fn new(
        topology: &'t Topology<'a>,
        environment: &'t Environment,
        terms: Terms<'t>,
        base: &'t Plan,
        report: Report,
    ) -> Self {
        Self {
            topology,
            facts: &topology.facts,
            install: topology.install,
            config: topology.config,
            environment,
            terms,
            changes: Transaction::new(topology.install, base),
            involved: vec![report.subject],
            report,
            has_renamed: false,
            waiting: Vec::new(),
            has_servers: false,
        }
    }

    /// Starts work on `servers`, and returns their consumers.
    pub fn begin(&mut self, servers: &[&Server], headline: &'static str) -> Vec<&'t Consumer<'a>> {
        self.report.headline = headline;
        self.has_servers = true;
        let callers = servers.iter().flat_map(|server| self.topology.consumers_of(server));
        let mut consumers: Vec<_> = callers.collect();
        consumers.sort_by_key(|consumer| (consumer.object.kind, consumer.object.name));
        consumers.dedup_by_key(|consumer| consumer.object.id);
        self.involved.extend(consumers.iter().map(|consumer| consumer.object.id));
        for server @ Server { endpoint, .. } in servers {
            self.involved.extend(endpoint.service.map(|service| service.id));
            self.involved.extend(server.leaf().or(server.earlier).map(|leaf| leaf.object.id));
            self.involved.extend(endpoint.workload().map(Workload::id));
            let staying = server.bootstraps.iter().filter(|it| it.role == Role::Stays);
            self.waiting.extend(staying.map(|bootstrap| bootstrap.workload.id()));
        }
        let secrets = &self.facts.secrets;
        let names = servers.iter().filter_map(|it| Some((it.endpoint.namespace, it.pair.secret?)));
        for (namespace, name) in names.collect::<BTreeSet<_>>() {
            self.waiting.extend(secrets.volumes(namespace, name).iter().map(|(user, _)| user.id()));
            let references = secrets.key_references(namespace, name);
            self.waiting.extend(references.iter().map(|reference| reference.reader.id));
        }
        consumers
    }

    /// See [`Transaction::edit`].
    pub fn edit<T>(
        &mut self,
        verb: Verb,
        object: &Object,
        description: &str,
        because: &Conclusion,
        edit: impl FnOnce(&mut Node) -> T,
    ) -> T {
        self.changes.edit(verb, object, description, because, edit)
    }

    /// Takes a step of a cut-over, unless it is due in a later stage than the one being planned.
    pub fn at<T>(&mut self, due: Stage, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outer = self.changes.due.replace(due);
        let result = (due <= self.terms.stage).then(|| step(self));
        self.changes.due = outer;
        result
    }

    /// The same for a step that an obstacle can stop.
    pub fn try_at(&mut self, due: Stage, step: impl FnOnce(&mut Self) -> Attempt) -> Attempt {
        self.at(due, step).unwrap_or(Ok(()))
    }

    /// Keeps the changes, unless the work failed or rests on objects that are in doubt.
    pub fn finish(self, worked: Attempt) -> Finished {
        let Self { install, mut report, involved, has_renamed, .. } = self;
        let (mut plan, actions) = self.changes.finish();
        let difference = plan.difference();
        if !difference.is_empty() || worked.is_err() {
            let rested_on =
                || involved.iter().chain(difference.edits.keys()).map(|&id| &install[id]);
            let removed = || difference.removals.iter().map(|&id| &install[id]);
            let caveat = rested_on().chain(removed()).find_map(|object| object.caveat.as_ref());
            let caveat = caveat.or(removed().find_map(|object| object.pinned.as_ref()));
            let misshapen = rested_on()
                .find_map(|object| Some(Obstacle::mistyped(object, &field::misshapen(object)?)));
            report.obstacle = caveat.map(Obstacle::from).or(misshapen).or(worked.err());
            match report.obstacle {
                Some(_) => plan = Plan::default(),
                None => report.actions = actions,
            }
        }

        Finished { plan, report, involved, has_renamed }
    }
}
