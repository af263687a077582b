//! Judges the build of a draft, and finds the proposals that are to blame for what is wrong in it.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::compare::compare;
use super::edit::{FieldRef, FileEdit};
use super::goal::Goal;
use super::proposal::{Expected, Proposals};
use super::readiness::Readiness;
use super::variants;
use crate::installs::Repository;
use crate::output::delta::Delta;
use crate::repository::{Fleet, Gap, Unit, Worktree};

/// An install with its proposals, of which the first is being tried.
pub struct Delivery<'a> {
    /// Of `unit` among all.
    pub index: usize,
    pub unit: &'a Unit,
    pub goal: Goal,
    pub proposals: Proposals,
}

/// The installs before any edit.
pub struct Baseline<'a> {
    pub repository: &'a Repository,
    /// Built without what certwire generated.
    pub bare: &'a Fleet<'a>,
    /// Built as the files stand.
    pub current: Fleet<'a>,
}

impl Baseline<'_> {
    /// The installs whose proposal has failed, by index, each with the cause. `built` are the
    /// installs of `draft`.
    pub fn rejected(
        &self,
        draft: &Worktree,
        built: &[Unit],
        deliveries: &[Delivery],
    ) -> BTreeMap<usize, String> {
        let built = Fleet::new(built);
        let has_failed = |unit: &Unit| built.get(&unit.id).is_some_and(|new| new.gap.is_some());
        let active = Vec::from_iter(deliveries.iter().filter(|it| !it.proposals.queue.is_empty()));
        let by_id: HashMap<_, _> = active.iter().map(|it| (&*it.unit.id, *it)).collect();
        let failures = self.bare.units.par_iter().filter_map(|unit| {
            let own = by_id.get(&*unit.id).copied();
            let verdict = match (built.get(&unit.id), own) {
                // The install that deploys it has failed, and answers for it.
                (None, _) if self.bare.ancestors(unit).any(has_failed) => Ok(()),
                (None, None) if unit.parent.is_none() => Ok(()),
                (None, _) => Err("it is no longer deployed".into()),
                (Some(new), Some(delivery)) => self.judge(delivery, new),
                (Some(new), None) => self.judge_bystander(draft, unit, new),
            };
            Some((unit, own, verdict.err()?))
        });
        let mut rejected = BTreeMap::new();
        for (unit, own, cause) in failures.collect::<Vec<_>>() {
            for culprit in self.culprits(unit, own, &active) {
                rejected.entry(culprit.index).or_insert_with(|| match culprit.unit.id == unit.id {
                    true => cause.clone(),
                    false => format!("it also reaches {}, where {cause}", unit.title()),
                });
            }
        }
        rejected
    }

    fn judge(&self, delivery: &Delivery, new: &Unit) -> Result<(), String> {
        let Delivery { unit, goal, proposals, .. } = delivery;
        check_built(new)?;
        let has = |delta| compare(delta, &unit.items, &new.items, unit.is_random);
        let readiness = || Readiness::of_build(self.repository, new, &new.items);
        let wired = || readiness()?.faults(&goal.readiness)?.into_iter().next().map_or(Ok(()), Err);
        let in_variants = |removals| variants::check(self.repository, unit, new, removals);
        match &proposals.queue[0].expected {
            Expected::Delta(delta) => {
                has(delta).and_then(|()| in_variants(Some(delta.removals.len())))
            }
            Expected::Wired => wired().and_then(|()| in_variants(None)),
            Expected::DeltaOrWired(delta) => has(delta).or_else(|cause| wired().map_err(|_| cause)),
            Expected::Settled => readiness()?.unsettled().map_or(Ok(()), Err),
        }
    }

    /// An install that is not being changed must come out as it does now.
    fn judge_bystander(&self, draft: &Worktree, unit: &Unit, new: &Unit) -> Result<(), String> {
        let old = self.current.get(&unit.id).unwrap_or(unit);
        let definition = |unit: &Unit| unit.definition.as_ref().map(|item| item.node.clone());
        let is_edited = |unit: &Unit| {
            unit.files.iter().chain(&unit.beside).any(|file| draft.changes().contains_key(file))
        };
        if definition(old) == definition(new) && !is_edited(old) && !is_edited(new) {
            return Ok(());
        }
        check_built(new)?;
        compare(&Delta::default(), &old.items, &new.items, false)
    }

    /// The deliveries that most likely made `unit` fail: those that edit its files or its
    /// definition, or else its `own`, or else those that edit an ancestor's files, or else all.
    fn culprits<'d>(
        &self,
        unit: &Unit,
        own: Option<&'d Delivery<'d>>,
        active: &[&'d Delivery<'d>],
    ) -> Vec<&'d Delivery<'d>> {
        let worktree = &self.repository.worktree;
        let definition = FieldRef::definition(worktree, unit);
        let is_definition =
            |field: &FieldRef| definition.iter().any(|it| it.is_in_same_object(field));
        let is_in_files = |edit: &FileEdit| unit.files.contains(edit.file());
        let is_above = |edit: &FileEdit| {
            self.bare.ancestors(unit).any(|above| above.files.contains(edit.file()))
        };
        let own_edits = own.map_or(&[][..], |delivery| delivery.proposals.edits());
        let with_edit = |fits: &dyn Fn(&Unit, &FileEdit) -> bool| {
            let found = active.iter().copied().filter(|other| {
                let mut edits = other.proposals.edits().iter();
                edits.any(|edit| !own_edits.contains(edit) && fits(other.unit, edit))
            });
            Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        let direct = with_edit(&|other, edit| {
            let shares_definition =
                || FieldRef::definition(worktree, other).iter().any(is_definition);
            let is_on_it = matches!(edit, FileEdit::Field(field, _) if is_definition(field))
                || is_in_files(edit)
                || (is_above(edit) && shares_definition());
            is_on_it && self.bare.ancestors(other).all(|above| above.id != unit.id)
        });
        direct
            .or(own.map(|own| vec![own]))
            .or_else(|| with_edit(&|_, edit| is_in_files(edit) || is_above(edit)))
            .unwrap_or_else(|| active.into())
    }
}

fn check_built(unit: &Unit) -> Result<(), String> {
    match &unit.gap {
        None => Ok(()),
        Some(Gap::Failed(cause)) => Err(format!("the build fails: {cause}")),
        Some(_) => Err("nothing can be built to prove it".into()),
    }
}
