//! What a command examined, and what it did not.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::messages::{Message, Messages};
use crate::diagnostic::Severity;
use crate::printable::printable;
use crate::repository::Gap;

/// More installs than this with one reason are counted, and not named.
const MAX_NAMED: usize = 3;

/// Empty for a stream or a plain folder that was examined whole.
#[derive(Clone, Default)]
pub struct Coverage {
    pub examined: Vec<InstallRef>,
    pub missed: Vec<Missed>,
    /// Manifests that no install takes.
    pub unbuilt_files: Vec<String>,
    /// The installs were built.
    pub is_built: bool,
    /// The input is a repository. For a stream, `examined` is empty though its objects were checked.
    pub is_of_repository: bool,
    /// Only the installs that a change can affect were taken.
    pub is_since: bool,
    /// How many findings were left out, since they were there before that change.
    pub known_findings: usize,
}

/// An install, and where it is defined.
#[derive(Clone, Serialize)]
pub struct InstallRef {
    pub kind: &'static str,
    pub name: String,
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Serialize)]
pub struct Missed {
    #[serde(flatten)]
    install: InstallRef,
    status: Status,
    reason: String,
    /// `--build` would examine it.
    #[serde(skip)]
    needs_build: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// It was examined without some of its objects or values.
    Partial,
    Skipped,
    Failed,
}

/// One sentence about installs that were missed for the same reason.
pub struct MissedGroup<'a> {
    pub status: Status,
    pub sentence: String,
    pub first: &'a InstallRef,
}

impl<'a> MissedGroup<'a> {
    fn of(alike: &[&'a Missed]) -> Self {
        let Missed { install: first, status, reason, needs_build } = alike[0];
        let verb = if alike.len() == 1 { "was" } else { "were" };
        let outcome = match status {
            Status::Partial => format!("{verb} examined only in part;"),
            Status::Skipped => format!("{verb} not examined;"),
            Status::Failed => "could not be built:".into(),
        };
        let mut names: Vec<_> = alike.iter().take(MAX_NAMED).map(|it| &*it.install.name).collect();
        names.extend((alike.len() > MAX_NAMED).then_some("…"));
        let who = match names[..] {
            _ if *needs_build => counted(alike.len(), first.kind),
            [name] => format!("{} {name}", first.kind),
            _ => format!("{} ({})", counted(alike.len(), first.kind), names.join(", ")),
        };
        Self { status: *status, sentence: format!("{who} {outcome} {reason}"), first }
    }
}

impl Coverage {
    /// Records that `gap` kept an install from being examined, whole or in part.
    pub fn miss(&mut self, install: InstallRef, status: Status, gap: Gap) {
        let (status, reason, needs_build) = match gap {
            Gap::NeedsBuild => (status, "pass --build".into(), true),
            Gap::Unsupported(reason) => (status, reason, false),
            Gap::Failed(cause) => (Status::Failed, cause, false),
        };
        self.missed.push(Missed { install, status, reason, needs_build });
    }

    pub fn is_empty(&self) -> bool {
        self.examined.is_empty() && self.missed.is_empty()
    }

    /// Whether there were installs, and none could be examined.
    pub fn has_missed_all(&self) -> bool {
        self.examined.is_empty()
            && self.missed.iter().any(|it| it.status != Status::Partial)
            && self.is_of_repository
    }

    /// Whether it makes the exit status 1.
    pub fn fails(&self, strict: bool) -> bool {
        self.missed.iter().any(|missed| strict || missed.status == Status::Failed)
    }

    pub fn groups(&self) -> Vec<MissedGroup<'_>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for missed @ Missed { install, status, reason, .. } in &self.missed {
            groups.entry((*status, install.kind, reason)).or_default().push(missed);
        }
        groups.values().map(|alike| MissedGroup::of(alike)).collect()
    }

    /// The sentence on what was examined.
    pub fn tally(&self) -> Option<String> {
        let mut counts = BTreeMap::new();
        self.examined.iter().for_each(|install| *counts.entry(install.kind).or_insert(0) += 1);
        let counts: Vec<_> = counts.into_iter().map(|(kind, count)| counted(count, kind)).collect();
        let unbuilt = match self.unbuilt_files.len() {
            0 => String::new(),
            count => format!("; passed over {} that nothing builds", counted(count, "file")),
        };
        let known = match self.known_findings {
            0 => String::new(),
            count => format!("; left out {} from before the change", counted(count, "finding")),
        };
        match counts.is_empty() {
            true => (self.is_since && self.missed.is_empty())
                .then(|| "the change affects no install".into()),
            false => Some(format!("examined {}{unbuilt}{known}", counts.join(", "))),
        }
    }

    /// The closing lines of a command. What was missed counts as a warning.
    fn lines(&self) -> impl Iterator<Item = (Severity, String)> {
        let tally = self.tally().map(|line| (Severity::Info, line));
        let missed = self.groups().into_iter().map(|group| (Severity::Warning, group.sentence));
        tally.into_iter().chain(missed).map(|(severity, line)| (severity, printable(&line) + "\n"))
    }

    pub fn text(&self) -> String {
        self.lines().map(|(_, line)| line).collect()
    }

    pub fn messages(&self) -> Messages {
        self.lines().map(|(severity, text)| Message::Lines { severity, text }).collect()
    }

    /// A JSON report that has `results` under `key`, and then the coverage.
    pub fn json_with(&self, key: &str, results: impl Serialize) -> Value {
        let mut report = json!({key: results});
        if !self.is_empty() {
            report["examined"] = json!(self.examined);
            report["notExamined"] = json!(self.missed);
            report["unbuiltFiles"] = json!(self.unbuilt_files);
            report["summary"] = self.text().lines().collect();
        }
        report
    }

    /// The command that renders what was examined.
    pub fn render_command(&self) -> &'static str {
        if self.is_built { "certwire render --in-place --build" } else { "certwire render" }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
