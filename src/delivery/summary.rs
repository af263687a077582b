//! What a render says about the installs of a repository.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::draft;
use super::proposal::{Expected, Proposal, Proposals};
use crate::change::Report;
use crate::diagnostic::{Notice, Obstacle, Severity};
use crate::installs::Repository;
use crate::output::delta::Delta;
use crate::output::files::FileChange;
use crate::output::report::{self, Locator, Messages};
use crate::plan::Outcome;
use crate::repository::{Unit, Worktree};

/// The changes to a repository's files, which are not written yet.
pub struct Delivered {
    pub units: Vec<Unit>,
    /// Each with the index of its unit.
    pub(super) summaries: Vec<(usize, Summary)>,
    pub changes: Vec<FileChange>,
    /// About the repository as a whole.
    pub(super) notices: Vec<Notice>,
}

/// What there is to say of one install.
pub struct Summary {
    /// What changes, and the warnings about what does not.
    pub text: Messages,
    /// Only the warnings about servers that the plan leaves untouched.
    pub obstacles: Messages,
    /// A server was left untouched.
    pub incomplete: bool,
    /// Warnings about settings that fit nothing in this install. They may fit another.
    idle_settings: Vec<Messages>,
    /// An entry of `certificates` fits nothing in this install.
    unissued: bool,
    /// The files change, and with them its build.
    pub is_changed: bool,
}

impl Summary {
    pub fn new(outcome: &Outcome, explains: bool, locator: Locator) -> Self {
        let (own, idle): (Vec<_>, Vec<_>) =
            outcome.notices.iter().cloned().partition(|notice| notice.subject.is_some());
        let explained = || outcome.reports.iter().filter(|_| explains);
        let is_left = |report: &&Report| report.obstacle.is_some();
        let warnings: Vec<_> =
            outcome.reports.iter().filter(is_left).flat_map(Report::notices).collect();
        let incomplete = !warnings.is_empty();
        Self {
            text: report::explanation(explained(), locator) + report::notices(&own, locator),
            obstacles: report::explanation(explained().filter(is_left), locator)
                + report::notices(&warnings, locator),
            incomplete,
            idle_settings: idle.into_iter().map(|one| report::notices(&[one], locator)).collect(),
            unissued: outcome.incomplete && !incomplete,
            is_changed: !outcome.plan.difference().is_empty(),
        }
    }

    /// Replaces the text with the reason why the install stays as it is.
    pub fn decline(&mut self, obstacle: &Obstacle, mut details: Vec<(&'static str, String)>) {
        details.push(("help", obstacle.remedy.to_string()));
        let warning = Notice::warning(None, format!("left untouched: {}", obstacle.reason));
        self.text = Messages::from(Notice { details, ..warning }) + self.obstacles.clone();
        (self.incomplete, self.is_changed) = (true, false);
    }

    /// What there is to say once the first of `proposals` is confirmed, or none is left.
    pub fn after(mut self, worktree: &Worktree, delta: &Delta, proposals: Proposals) -> Self {
        let Proposals { queue, mut notes, refusal, failures, .. } = proposals;
        let Some(chosen) = queue.into_iter().next() else {
            notes.extend(failures.iter().map(|failure| ("tried", failure.clone())));
            let is_held_back = !delta.is_empty() || (!self.incomplete && !failures.is_empty());
            match refusal {
                Some(obstacle) if is_held_back || !self.incomplete => {
                    self.decline(&obstacle, notes)
                }
                None if is_held_back => self.decline(&no_way(!failures.is_empty()), notes),
                _ => {
                    notes.extend(refusal.map(|obstacle| ("also", obstacle.reason)));
                    let lines = notes.iter().map(|(label, text)| report::detail(label, text));
                    self.text += Messages::lines(Severity::Warning, lines.collect::<String>());
                }
            }
            return self;
        };
        let Proposal { description, edits, prerequisites, expected, summary, warnings, .. } =
            chosen;
        self.is_changed = !draft::is_in_place(worktree, &edits);
        match expected {
            _ if !self.is_changed => self.text = self.obstacles.clone(),
            Expected::Wired => {
                let live = "this switches in one step, which can fail calls; see `cutover`";
                let note =
                    Notice { details: summary, ..Notice::info(None, "moved to cert-manager") };
                (self.text, self.incomplete) =
                    (note.with("by", description).with("live", live).into(), false);
            }
            _ if delta.is_empty() && !self.incomplete => {
                self.text +=
                    Notice::info(None, "what certwire generated is no longer needed").into();
            }
            _ => {
                let note = Notice::info(None, format!("the change goes in {description}"));
                self.text += Notice { details: notes, ..note }.into();
            }
        }
        let warnings = warnings.into_iter().filter(|_| self.is_changed);
        self.text += prerequisites.notices.into_iter().chain(warnings).collect();
        self
    }
}

/// Why nothing is written, where no one cause is known. Some ways `were_tried`, or there are none.
fn no_way(were_tried: bool) -> Obstacle {
    let reason = match were_tried {
        true => "each way to write the change failed when it was tried",
        false => "what must change is in no file or kustomization that certwire may edit",
    };
    Obstacle::new(
        reason,
        "to make the change by hand, pipe the install's build through `certwire render --diff -`",
    )
}

impl Delivered {
    /// The `id` of each install whose build changes.
    pub fn changed(&self) -> HashSet<&str> {
        let changed = self.summaries.iter().filter(|(_, summary)| summary.is_changed);
        changed.map(|(index, _)| self.units[*index].id.as_str()).collect()
    }

    pub fn has_nothing_to_do(&self) -> bool {
        self.changes.is_empty() && self.summaries.iter().all(|(_, summary)| !summary.incomplete)
    }

    /// The messages of all installs, and whether `strict` fails on one of them.
    pub fn messages(&self, repository: &Repository) -> (Messages, bool) {
        let configurations = &repository.configurations;
        let mut titles: IndexMap<&Messages, Vec<String>> = IndexMap::new();
        let mut by_configuration: BTreeMap<_, Vec<&Summary>> = BTreeMap::new();
        let mut failed = false;
        for (index, summary) in &self.summaries {
            let unit = &self.units[*index];
            titles.entry(&summary.text).or_default().push(unit.title());
            let files = configurations.files_of(unit);
            for file in files.iter().map(|file| Some(*file)).chain(files.is_empty().then_some(None))
            {
                by_configuration.entry(file).or_default().push(summary);
            }
            failed |= summary.incomplete && repository.is_strict(unit);
        }
        let mut text =
            repository.configuration_messages(&self.units) + self.notices.iter().cloned().collect();
        let is_several = self.units.iter().filter(|unit| unit.is_given).count() > 1;
        for (body, titles) in titles {
            text += if is_several { body.clone().of_installs(titles) } else { body.clone() };
        }
        // A setting is idle only if it fits none of the installs that it is given to.
        for all in by_configuration.values() {
            let is_idle = |one: &&Messages| all.iter().all(|it| it.idle_settings.contains(one));
            for warning in all[0].idle_settings.iter().filter(is_idle) {
                text += warning.clone();
                failed |= repository.config().strict && all.iter().all(|it| it.unissued);
            }
        }
        (text, failed)
    }
}
