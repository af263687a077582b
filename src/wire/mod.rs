//! Decides what changes. Each group of servers is wired completely or left exactly as it was.

mod bootstrap;
mod cert_manager;
mod consumers;
mod container;
mod extra;
mod harden;
mod keys;
mod leaf;
mod migrate;
mod mounts;
mod offline;
mod preflight;
mod prune;
mod rbac;
mod repair;
mod scope;
mod switches;
mod wiring;

use std::collections::HashSet;

use time::OffsetDateTime;

use crate::config::{self, Existing, Provider};
use crate::k8s::Id;
use crate::notice::Notice;
use crate::obstacle::Obstacle;
use crate::pki::mint::Authority;
use crate::plan::Plan;
use crate::topology::{Maker, Server, Topology};
use wiring::Wiring;

/// What wiring needs from outside.
pub struct Environment {
    pub now: OffsetDateTime,
    /// The user's CA, for `provider: offline`.
    pub authority: Option<Authority>,
    /// The output is saved, so the next run will see what this one mints.
    pub is_saved: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub plan: Plan,
    pub notices: Vec<Notice>,
    /// Something that should have changed was left as it was.
    pub incomplete: bool,
    /// Removed objects, each with the index of the notice that lists it.
    removed: Vec<(Id, usize)>,
}

pub fn plan(topology: &Topology, environment: &Environment) -> Outcome {
    let mut outcome = Outcome::default();
    for group in &topology.groups {
        let servers: Vec<_> = group.servers.iter().map(|&index| &topology.servers[index]).collect();
        if servers.iter().any(|server| server.settings.is_some_and(|settings| settings.skip)) {
            continue;
        }
        let subject =
            servers[0].service.or(topology.consumers_of(servers[0]).first().map(|it| it.object));
        let Some(subject) = subject else { continue };
        let title = wiring::title(&servers);
        outcome.attempt(topology, environment, subject.id, &title, |wiring| wire(wiring, &servers));
    }
    extra::issue_all(topology, environment, &mut outcome);
    scope::narrow_all(topology, environment, &mut outcome);
    outcome.notices.extend(unused_settings(topology));
    prune::unreachable(topology, &mut outcome);
    outcome
}

fn wire<'a>(wiring: &mut Wiring<'_, 'a>, servers: &[&Server<'a>]) -> Result<(), Obstacle> {
    let config = wiring.config;
    let called = servers.iter().any(|server| server.is_called());
    let deciding = || servers.iter().filter(|server| server.is_called() || !called);
    if deciding().all(|server| server.is_on_cert_manager()) {
        let servers: Vec<_> =
            servers.iter().copied().filter(|server| server.is_on_cert_manager()).collect();
        return match (config.existing, config.provider) {
            (Existing::Leave, _) => Ok(()),
            (_, Provider::CertManager) => repair::run(wiring, &servers),
            (_, Provider::Offline) => migrate::run(wiring, &servers),
        };
    }
    if config.bootstrap == config::Bootstrap::Keep
        && servers.iter().any(|it| matches!(it.maker, Maker::Bootstrap))
    {
        return bootstrap::keep(wiring, servers);
    }
    migrate::run(wiring, servers)
}

impl Outcome {
    /// Keeps all that `work` changes or, if it meets an obstacle, none of it.
    fn attempt<'a>(
        &mut self,
        topology: &Topology<'a>,
        environment: &Environment,
        subject: Id,
        title: &str,
        work: impl FnOnce(&mut Wiring<'_, 'a>) -> Result<(), Obstacle>,
    ) {
        let mut wiring = Wiring::new(topology, environment, &self.plan, subject);
        let worked = work(&mut wiring);
        match wiring.finish(worked) {
            Ok((plan, notices)) => {
                self.removed.extend(plan.removals.iter().map(|&id| (id, self.notices.len())));
                self.notices.extend(notices);
                self.plan.merge(plan);
            }
            Err(Obstacle { reason, remedy }) => {
                self.incomplete = true;
                let warning =
                    Notice::warning(Some(subject), format!("{title} left untouched: {reason}"));
                self.notices.push(warning.with("help", remedy));
            }
        }
    }
}

/// A mistyped name in `services` would otherwise do nothing, silently.
fn unused_settings(topology: &Topology) -> Vec<Notice> {
    let known: HashSet<_> =
        topology.servers.iter().filter_map(|server| Some(&server.settings?.name)).collect();
    let unused = topology
        .config
        .services
        .iter()
        .filter(|settings| !settings.skip && !known.contains(&settings.name));
    unused
        .map(|it| {
            Notice::warning(
                None,
                format!("`services` names {}, which is no server in this input", it.name),
            )
        })
        .collect()
}
