//! Edits to the repository that may give an install its change.

use super::edit::FileEdit;
use super::prerequisites::Prerequisites;
use crate::diagnostic::{Notice, Obstacle};
use crate::output::delta::Delta;

pub struct Proposal {
    /// Such as "a Component, listed in apps/kustomization.yaml".
    pub description: String,
    pub edits: Vec<FileEdit>,
    pub prerequisites: Prerequisites,
    pub expected: Expected,
    /// Lines for the summary of a change that certwire did not plan.
    pub summary: Vec<(&'static str, String)>,
    pub warnings: Vec<Notice>,
    /// It edits the definition, and so reaches each cluster that shares that.
    pub is_in_definition: bool,
}

/// What the build must be after the edits.
pub enum Expected {
    /// The old build, with this change.
    Delta(Delta),
    /// On cert-manager, by the vendor's own means.
    Wired,
    DeltaOrWired(Delta),
    /// One that a render leaves as it is.
    Settled,
}

#[derive(Default)]
pub struct Proposals {
    /// Best first.
    pub queue: Vec<Proposal>,
    /// Labelled lines for the message, whether or not a proposal works.
    pub notes: Vec<(&'static str, String)>,
    /// Why the way that was to come last cannot be taken.
    pub refusal: Option<Obstacle>,
    /// For each proposal that failed, what it was and why.
    pub failures: Vec<String>,
    /// These take out all that an earlier run generated for the install.
    pub withdrawals: Vec<FileEdit>,
}

impl Proposals {
    pub fn refused(obstacle: Obstacle) -> Self {
        Self { refusal: Some(obstacle), ..Self::default() }
    }

    /// Adds a proposal, which also takes out whatever was generated earlier and is not renewed.
    pub fn add(
        &mut self,
        description: String,
        mut edits: Vec<FileEdit>,
        prerequisites: &Prerequisites,
        expected: Expected,
    ) -> &mut Proposal {
        let is_stale = |old: &&FileEdit| !edits.iter().any(|edit| edit.overrides(old));
        edits.extend(self.withdrawals.iter().filter(is_stale).cloned().collect::<Vec<_>>());
        self.queue.push_mut(Proposal {
            description,
            edits,
            prerequisites: prerequisites.clone(),
            expected,
            summary: Vec::new(),
            warnings: Vec::new(),
            is_in_definition: false,
        })
    }

    /// The edits of the proposal that is being tried, without its prerequisites.
    pub fn edits(&self) -> &[FileEdit] {
        self.queue.first().map_or(&[], |proposal| &proposal.edits)
    }

    /// Drops the proposal that is being tried.
    pub fn reject(&mut self, cause: &str) {
        let Proposal { description, .. } = self.queue.remove(0);
        self.failures.push(format!("{description}: {cause}"));
    }
}
