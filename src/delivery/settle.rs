//! Tries the best proposal of every install at once, builds again, and moves the installs that fail
//! on to their next proposal, until a build confirms all that remain.

use std::collections::BTreeMap;

use super::earlier::Earlier;
use super::edit::FieldRef;
use super::goal::Goal;
use super::proposal::Proposals;
use super::site::{Site, Surroundings};
use super::summary::Delivered;
use super::verify::{Baseline, Delivery};
use super::{draft, local_config, propose};
use crate::error::Result;
use crate::installs::Repository;
use crate::output::redact::Redactor;
use crate::repository::{Builder, Fleet, Mode, Unit, Worktree};

/// How much work a render does beside the change itself.
#[derive(Clone, Copy)]
pub struct Effort {
    pub explains: bool,
    /// Searches for the values that move a chart to cert-manager, which takes many builds.
    pub tries_values: bool,
}

pub fn with_builds(
    repository: &Repository,
    builder: &Builder,
    effort: Effort,
    redactor: &mut Redactor,
) -> Result<Delivered> {
    let worktree = &repository.worktree;
    let mut units = repository.units(Mode::BuildBare(builder), redactor)?;
    let (bare, current) = (units.clone(), repository.units_in(worktree, Mode::Build(builder)));
    let surroundings = Surroundings::new(repository, &bare);
    let planned = repository.each(&mut units, |unit| plan(&surroundings, builder, unit, effort))?;
    let mut deliveries: Vec<_> = (planned.into_iter())
        .map(|(index, (goal, proposals))| Delivery { index, unit: &bare[index], goal, proposals })
        .collect();
    let baseline =
        Baseline { repository, bare: &surroundings.fleet, current: Fleet::new(&current) };
    let mut draft = loop {
        let mut rejected = disputed(worktree, &deliveries);
        if rejected.is_empty() {
            match draft_of(worktree, &deliveries) {
                Ok(draft) => {
                    let built = repository.units_in(&draft, Mode::Build(builder));
                    rejected = baseline.rejected(&draft, &built, &deliveries);
                    if rejected.is_empty() {
                        break draft;
                    }
                }
                Err((index, cause)) => _ = rejected.insert(index, cause),
            }
        }
        for Delivery { index, proposals, .. } in &mut deliveries {
            rejected.get(index).into_iter().for_each(|cause| proposals.reject(cause));
        }
    };
    let notices = local_config::mark(worktree, &mut draft, &units);
    let summaries = deliveries.into_iter().map(|Delivery { index, goal, proposals, .. }| {
        (index, goal.summary.after(worktree, &goal.delta, proposals))
    });
    Ok(Delivered {
        summaries: summaries.collect(),
        changes: draft::changes(worktree, &draft),
        notices,
        units,
    })
}

/// What `unit` is to become, and the ways to write that.
fn plan(
    surroundings: &Surroundings,
    builder: &Builder,
    unit: &Unit,
    effort: Effort,
) -> Result<(Goal, Proposals)> {
    let repository = surroundings.repository;
    let site = |part| Site::new(surroundings, unit, part);
    let (mut earlier, mut home) = (Earlier::default(), None);
    for part in 0..unit.parts.len() {
        if earlier.is_empty() {
            earlier = Earlier::of(&site(part))?;
            home = (!earlier.is_empty()).then_some(part);
        }
    }
    let goal = Goal::of(repository, builder, unit, &earlier, effort.explains)?;
    let mut proposals = match home.or(goal.part).filter(|&part| part < unit.parts.len()) {
        Some(part) => propose::all(&site(part), &goal, &earlier, effort.tries_values)?,
        None => Proposals::default(),
    };
    proposals.queue.sort_by_cached_key(|one| !draft::is_in_place(&repository.worktree, &one.edits));
    Ok((goal, proposals))
}

/// The installs that would edit a definition, though another cluster that shares it needs
/// something else. Each is given by its index, with the cause.
fn disputed(worktree: &Worktree, deliveries: &[Delivery]) -> BTreeMap<usize, String> {
    let mut sharers = BTreeMap::<_, Vec<_>>::new();
    for delivery in deliveries.iter().filter(|it| !it.proposals.queue.is_empty()) {
        if let Some(definition) = FieldRef::definition(worktree, delivery.unit) {
            sharers.entry(definition).or_default().push(delivery);
        }
    }
    let differ = |all: &&Vec<&Delivery>| {
        all.iter().any(|it| it.proposals.edits() != all[0].proposals.edits())
    };
    let editing = sharers
        .values()
        .filter(differ)
        .flatten()
        .filter(|it| it.proposals.queue[0].is_in_definition);
    editing
        .map(|it| (it.index, "another cluster that shares it needs another change".into()))
        .collect()
}

/// The files with all edits made, or the index of an install whose edit cannot be, and why.
fn draft_of(
    worktree: &Worktree,
    all: &[Delivery],
) -> std::result::Result<Worktree, (usize, String)> {
    let each = all.iter().filter_map(|it| Some((it.index, it.proposals.queue.first()?)));
    let edits = each.flat_map(|(index, it)| {
        it.edits.iter().chain(&it.prerequisites.edits).map(move |edit| (index, edit))
    });
    draft::with_edits(worktree, edits.collect())
}
