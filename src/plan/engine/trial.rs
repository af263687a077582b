//! Tries each hint before it is printed, so that it works when it is pasted.
//!
//! A hint that only leads to a further one is completed with it. A hint that leads to an obstacle
//! which no setting overcomes is withdrawn, and that obstacle is named instead.

use std::collections::BTreeMap;

use super::hint::BLANKS;
use super::planner;
use super::wiring::Environment;
use crate::change::Report;
use crate::config::{Config, ServiceSettings};
use crate::diagnostic::{Hint, Key, Obstacle, Remedy, Witness};
use crate::k8s::{Id, Kind};
use crate::topology::Topology;

/// How many hints are joined into one, at most.
const MAX_TRIALS: usize = 5;

/// Plans again with the hints in `reports` pasted in, and revises those that do not work.
pub fn revise_hints(topology: &Topology, environment: &Environment, reports: &mut [Report]) {
    let hint_of = |report: &Report| match &report.obstacle.as_ref()?.remedy {
        Remedy::Hint(hint) if can_be_tried(hint) => Some((report.subject, Hint::clone(hint))),
        _ => None,
    };
    let mut open: BTreeMap<Id, _> = reports.iter().filter_map(hint_of).collect();
    for _ in 0..MAX_TRIALS {
        if open.is_empty() {
            break;
        }
        let config = with_hints(topology, &open);
        let pasted = Topology::new(topology.install, &config, topology.facts.recipes);
        let mut next: BTreeMap<_, _> =
            (planner::plan(&pasted, environment, &[]).reports.into_iter())
                .filter_map(|report| Some((report.subject, report.obstacle?)))
                .collect();
        for report in reports.iter_mut() {
            if let (Some(obstacle), Some(hint), Some(next)) =
                (&mut report.obstacle, open.remove(&report.subject), next.remove(&report.subject))
            {
                open.extend(revise(obstacle, hint, next).map(|hint| (report.subject, hint)));
            }
        }
    }
}

fn can_be_tried(hint: &Hint) -> bool {
    !hint.has(|key| *key == Key::Skip)
}

/// The configuration with `hints` pasted in, and with all other groups skipped to save time.
fn with_hints(topology: &Topology, hints: &BTreeMap<Id, Hint>) -> Config {
    let mut services: BTreeMap<_, _> =
        topology.config.services.iter().map(|given| (given.name.clone(), given.clone())).collect();
    let mut paste = |hint: &Hint| {
        let blank = ServiceSettings { name: hint.service.clone(), ..ServiceSettings::default() };
        let settings = services.entry(hint.service.clone()).or_insert(blank);
        hint.keys.iter().for_each(|(key, _)| key.write(settings));
        fill_blanks(settings);
    };
    hints.values().flat_map(Hint::entries).for_each(&mut paste);
    for group in topology.groups() {
        let mut ids = group.iter().filter_map(|server| Some(server.endpoint.service?.id));
        if !ids.any(|id| hints.contains_key(&id)) {
            paste(&Hint::skip(group[0].endpoint.qualified_name()));
        }
    }
    Config { services: services.into_values().collect(), ..topology.config.clone() }
}

fn fill_blanks(ServiceSettings { cert_file, key_file, ca_file, args, .. }: &mut ServiceSettings) {
    for value in
        [cert_file, key_file, ca_file].into_iter().flatten().chain(args.iter_mut().flatten())
    {
        BLANKS.iter().for_each(|(blank, stand_in)| *value = value.replace(blank, stand_in));
    }
    args.iter_mut().for_each(|flags| flags.retain(|flag| !flag.is_empty()));
}

/// Revises `obstacle`, whose `hint` leads to `next`. Returns a longer hint to try.
fn revise(obstacle: &mut Obstacle, hint: Hint, next: Obstacle) -> Option<Hint> {
    // The first obstacle and the last one say enough. The hint shows those in between.
    if next.reason != obstacle.reason {
        obstacle.beyond = Some(next.reason);
    }
    // A warning shows only the first few pieces of evidence.
    obstacle.evidence.truncate(2);
    // What the trial's configuration says is not something that the user wrote.
    let observed = next.evidence.into_iter().filter(|it| it.witness != Witness::Configuration);
    obstacle.evidence.extend(observed);
    let Remedy::Hint(further) = next.remedy else {
        obstacle.remedy = next.remedy;
        return None;
    };
    let joined = join(&hint, *further).unwrap_or_else(|| Hint::skip(hint.service));
    obstacle.remedy = joined.clone().into();
    Some(joined).filter(can_be_tried)
}

/// Both hints as one. `None` if `next` adds nothing, or would only wave the proof through.
fn join(hint: &Hint, next: Hint) -> Option<Hint> {
    // A workload that the pasted hint harms may be what shows that the hint is wrong.
    let is_workload = |entry: &String| {
        Kind::WORKLOADS.iter().any(|kind| entry.split('/').next() == Some(kind.name()))
    };
    let ignores = |hint: &Hint| {
        hint.has(|key| matches!(key, Key::Ignore(all) if all.iter().any(is_workload)))
    };
    let is_sound = (ignores(hint) || !ignores(&next)) && !next.has(|key| *key == Key::Skip);
    let mut joined = hint.clone().merged(&next);
    let adds = joined != *hint;
    if !hint.condition.contains(&next.condition) {
        joined.condition += &format!("; and {}", next.condition);
    }
    (is_sound && adds).then_some(joined)
}
