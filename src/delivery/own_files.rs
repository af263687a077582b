//! Wires an install in the files that hold its objects.

use std::collections::{HashMap, HashSet};

use super::edit::FileEdit;
use super::goal::Goal;
use super::prerequisites::Prerequisites;
use super::proposal::{Expected, Proposals};
use super::site::{Site, Surroundings};
use super::summary::{Delivered, Summary};
use super::{draft, local_config};
use crate::change::Addition;
use crate::diagnostic::{Attempt, Notice, Obstacle};
use crate::error::Result;
use crate::installs::{Access, Repository};
use crate::k8s::Kind;
use crate::output::files::{self, FileChange};
use crate::output::redact::Redactor;
use crate::repository::{Mode, Part, Paths, Unit, Worktree};

struct Edited {
    summary: Summary,
    changes: Vec<FileChange>,
    adds_certificates: bool,
}

fn edit(repository: &Repository, unit: &Unit, explains: bool) -> Result<Edited> {
    repository.on_files(unit, Access::Write, |job| {
        let outcome = job.plan_files(true)?;
        let summary = Summary::new(&outcome, explains, job.locator());
        let is_certificate = |new: &Addition| new.kind() == Kind::Certificate;
        let adds_certificates = outcome.plan.difference().additions.iter().any(is_certificate);
        let changes = files::in_place(job.input, job.tree, job.install, outcome.plan)?;
        Ok(Edited { summary, changes, adds_certificates })
    })
}

pub fn propose(
    site: &Site,
    goal: &Goal,
    prerequisites: &Prerequisites,
    proposals: &mut Proposals,
) -> Result<()> {
    let Site { repository, worktree, unit, .. } = site;
    let changes = edit(repository, unit, false)?.changes.into_iter();
    let edits: Vec<_> = changes
        .map(|change| FileEdit::Whole(absolute(&worktree.paths, &change), change.new))
        .collect();
    // Keys that are minted for the files differ from those that were minted for the build.
    let expected = if goal.is_offline {
        Expected::Settled
    } else {
        Expected::DeltaOrWired(goal.delta.clone())
    };
    if !edits.is_empty() {
        proposals.add("its own files".into(), edits, prerequisites, expected);
    }
    Ok(())
}

/// With no build to confirm it, a file changes only if each install that uses it needs that change.
pub fn in_own_files(
    repository: &Repository,
    explains: bool,
    redactor: &mut Redactor,
) -> Result<Delivered> {
    let mut units = repository.units(Mode::Read, redactor)?;
    let mut edited = repository.each(&mut units, |unit| edit(repository, unit, explains))?;
    let (worktree, surroundings) = (&repository.worktree, Surroundings::new(repository, &units));
    let mut prerequisites = HashMap::new();
    for (index, own) in &mut edited {
        match prerequisites_of(&surroundings, &units[*index], own) {
            Ok(found) => _ = prerequisites.insert(*index, found),
            Err(obstacle) => own.decline(&obstacle),
        }
    }
    drop_disputed(&worktree.paths, &units, &mut edited);
    let (mut changes, mut summaries, mut edits) = (Vec::new(), Vec::new(), Vec::new());
    for (index, mut own) in edited {
        if let Some(needed) = prerequisites.remove(&index).filter(|_| !own.changes.is_empty()) {
            edits.extend(needed.edits);
            own.summary.text += needed.notices.into_iter().collect();
        }
        changes.extend(own.changes);
        summaries.push((index, own.summary));
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup_by(|a, b| a.path == b.path);
    let notices = add_edits(worktree, &units, &edits, &mut changes)?;
    Ok(Delivered { units, summaries, changes, notices })
}

impl Edited {
    fn decline(&mut self, obstacle: &Obstacle) {
        self.summary.decline(obstacle, Vec::new());
        self.changes.clear();
    }
}

fn prerequisites_of<'a>(
    surroundings: &Surroundings<'a>,
    unit: &'a Unit,
    own: &Edited,
) -> Attempt<Prerequisites> {
    let paths = &surroundings.repository.worktree.paths;
    for part in unit.parts.iter().filter_map(Part::kustomize) {
        for change in own.changes.iter().filter(|change| change.new.is_some()) {
            if let Some(hider) = part.hider(&absolute(paths, change)) {
                let reason = format!("{hider} would hide {} from Flux", change.path.display());
                return Err(Obstacle::new(reason, "let Flux see that file"));
            }
        }
    }
    if own.adds_certificates {
        Prerequisites::of(surroundings, unit)
    } else {
        Ok(Prerequisites::default())
    }
}

/// Makes `edits` on top of `changes`, and marks the settings that a host would apply.
fn add_edits(
    worktree: &Worktree,
    units: &[Unit],
    edits: &[FileEdit],
    changes: &mut Vec<FileChange>,
) -> Result<Vec<Notice>> {
    let settings = units.iter().flat_map(|unit| &unit.applied_settings).map(String::as_str);
    let files: HashSet<_> = edits.iter().map(FileEdit::file).chain(settings).collect();
    let mut draft = worktree.clone();
    for change in changes.extract_if(.., |it| files.contains(&*absolute(&worktree.paths, it))) {
        draft.write(&absolute(&worktree.paths, &change), change.new)?;
    }
    edits.iter().try_for_each(|edit| edit.apply(&mut draft))?;
    let notices = local_config::mark(worktree, &mut draft, units);
    changes.extend(draft::changes(worktree, &draft));
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(notices)
}

/// Drops all changes of an install if another that uses one of its files would not make the same
/// change there. That can start a dispute over another file, so it is repeated.
fn drop_disputed(paths: &Paths, units: &[Unit], edited: &mut [(usize, Edited)]) {
    let mut users: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, unit) in units.iter().enumerate() {
        unit.files.iter().for_each(|file| users.entry(file.clone()).or_default().push(index));
    }
    for (index, own) in edited.iter() {
        let created = own.changes.iter().filter(|change| change.old.is_none());
        created.for_each(|change| users.entry(absolute(paths, change)).or_default().push(*index));
    }
    loop {
        let mut texts = HashMap::new();
        for (index, own) in edited.iter() {
            texts.extend(own.changes.iter().map(|one| ((*index, absolute(paths, one)), &one.new)));
        }
        let dispute = |change: &FileChange| {
            let file = absolute(paths, change);
            let agrees = |user| texts.get(&(user, file.clone())) == Some(&&change.new);
            let other = &units[*users.get(&file)?.iter().find(|&&user| !agrees(user))?];
            let (other, file) = (other.title(), change.path.display());
            Some(format!("{other} also builds {file}, and cannot take the same change"))
        };
        let reasons: Vec<_> =
            edited.iter().map(|(_, own)| own.changes.iter().find_map(dispute)).collect();
        if reasons.iter().all(Option::is_none) {
            return;
        }
        for ((_, own), reason) in edited.iter_mut().zip(reasons) {
            let Some(reason) = reason else { continue };
            let help = "pass --build, which gives each a Component of its own";
            own.decline(&Obstacle::new(reason, help));
        }
    }
}

fn absolute(paths: &Paths, change: &FileChange) -> String {
    paths.absolute(&change.path.to_string_lossy())
}
