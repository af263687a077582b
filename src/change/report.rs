//! What became of one task, and the summary that is written from its actions.

use indexmap::{IndexMap, IndexSet};

use super::action::{Action, Verb};
use super::verdict::Use;
use crate::diagnostic::{Conclusion, Evidence, Notice, Obstacle};
use crate::k8s::Id;

/// A warning cites no more evidence than this. `--explain` shows all of it.
const MAX_EVIDENCE: usize = 4;
/// More objects than this in one line of a summary are counted instead.
const MAX_NAMED: usize = 2;

/// What became of one group, or of one entry of `certificates` or `scope`.
pub struct Report {
    /// The object that its messages point at.
    pub subject: Id,
    pub title: String,
    pub headline: &'static str,
    /// What made the certificates before.
    pub mechanisms: IndexSet<String>,
    /// What was concluded about its servers.
    pub premises: Vec<Conclusion>,
    pub actions: Vec<Action>,
    /// Who uses what it takes away, and the names that it takes.
    pub account: Vec<Use>,
    /// The last lines of the summary: what the user does next, each with its label.
    pub advice: Vec<(&'static str, String)>,
    /// Shown with the summary.
    warnings: IndexSet<Notice>,
    /// Warnings that are shown even when nothing changes.
    reminders: Vec<Notice>,
    /// Why it was left untouched.
    pub obstacle: Option<Obstacle>,
    /// A way to do it without certwire, which is shown beside the obstacle.
    pub alternative: Option<String>,
}

impl Report {
    pub fn new(subject: Id, title: String) -> Self {
        Self {
            subject,
            title,
            headline: "",
            mechanisms: IndexSet::new(),
            premises: Vec::new(),
            actions: Vec::new(),
            account: Vec::new(),
            advice: Vec::new(),
            warnings: IndexSet::new(),
            reminders: Vec::new(),
            obstacle: None,
            alternative: None,
        }
    }

    /// The conclusions about its servers, then the others that its actions rest on.
    pub fn conclusions(&self) -> IndexSet<&Conclusion> {
        self.premises.iter().chain(self.actions.iter().map(|action| &action.because)).collect()
    }

    /// Adds a line to the end of the summary.
    pub fn advise(&mut self, label: &'static str, text: String) {
        self.advice.push((label, text));
    }

    /// Adds a warning, which is shown if anything changes.
    pub fn warn(&mut self, message: String, help: impl Into<String>, evidence: Option<Evidence>) {
        let warning = Notice::warning(Some(self.subject), message).with("help", help);
        self.warnings.insert(warning.citing(evidence));
    }

    /// Adds a warning that is shown even if nothing changes.
    pub fn remind(&mut self, warning: Notice) {
        if self.reminders.iter().all(|other| other.message != warning.message) {
            self.reminders.push(warning);
        }
    }

    /// The summary and its warnings, or the reason why nothing was done.
    pub fn notices(&self) -> Vec<Notice> {
        if let Some(obstacle @ Obstacle { remedy, evidence, .. }) = &self.obstacle {
            let message = format!("{} left untouched: {}", self.title, obstacle.cause());
            let evidence: IndexSet<_> = evidence.iter().cloned().collect();
            let mut warning = Notice::warning(Some(self.subject), message);
            warning.details.extend(self.alternative.clone().map(|other| ("note", other)));
            let warning = warning.with("help", remedy.to_string());
            return vec![warning.citing(evidence.into_iter().take(MAX_EVIDENCE))];
        }
        if self.actions.is_empty() && self.advice.is_empty() {
            return self.reminders.clone();
        }
        let message = format!("{}: {}", self.title, self.headline);
        let summary =
            Notice { details: self.details(), ..Notice::info(Some(self.subject), message) };
        [summary].into_iter().chain(self.warnings.iter().chain(&self.reminders).cloned()).collect()
    }

    fn details(&self) -> Vec<(&'static str, String)> {
        let (mut issued, mut added, mut bare, mut removed) = (vec![], vec![], vec![], vec![]);
        let mut changed: IndexMap<&str, IndexSet<String>> = IndexMap::new();
        for Action { verb, object, description, .. } in &self.actions {
            match (verb, description.as_str()) {
                (Verb::Remove, "") => removed.push(object),
                (Verb::Emit, "") => bare.push(object.short()),
                (Verb::Emit, _) => added.push(format!("{}: {description}", object.short())),
                (Verb::Issue, _) => issued.push(format!("{} {description}", object.short())),
                _ => _ = changed.entry(description).or_default().insert(object.qualified()),
            }
        }
        let changed = changed.into_iter().map(|(description, objects)| {
            let names: Vec<_> = objects.into_iter().collect();
            match names.len() {
                count if count > MAX_NAMED => {
                    format!("{} and {} more: {description}", names[0], count - 1)
                }
                _ => format!("{}: {description}", names.join(", ")),
            }
        });
        removed.sort();
        let removed = [false, true].map(|is_rbac| {
            let objects = removed.iter().filter(|object| object.kind.is_rbac() == is_rbac);
            objects.map(|object| object.short()).collect::<Vec<_>>().join(", ")
        });
        let sections = [
            ("was", self.mechanisms.iter().cloned().collect()),
            ("now", issued),
            ("added", [vec![bare.join(", ")], added].concat()),
            ("changed", changed.collect()),
            ("removed", removed.into()),
        ];
        let lines = sections.into_iter().flat_map(|(label, lines): (_, Vec<_>)| {
            lines.into_iter().map(move |line| (label, line))
        });
        lines.filter(|(_, line)| !line.is_empty()).chain(self.advice.iter().cloned()).collect()
    }
}
