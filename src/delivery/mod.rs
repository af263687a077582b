//! Writes the change to each install into a repository, where its maintainer would make it.
//!
//! Without a build, only an install's [`own_files`] can change. With one, it can also get a
//! [`vendor_overlay`], a [`component`], [`chart_values`] or a [`post_renderer`]. Each of these
//! makes proposals, and [`settle`] keeps the first that a new build confirms.

mod chart_values;
mod compare;
mod component;
mod draft;
mod earlier;
mod edit;
mod goal;
mod hand_edits;
mod kustomize_spec;
mod local_config;
mod overlay;
mod own_files;
mod post_renderer;
mod prerequisites;
mod promises;
mod proposal;
mod propose;
mod readiness;
mod settle;
mod site;
mod summary;
mod variants;
mod vendor_overlay;
mod verify;

pub use overlay::Overlay;
pub use settle::Effort;
pub use summary::Delivered;

use crate::error::Result;
use crate::installs::Repository;
use crate::output::redact::Redactor;

/// The changes to the files of `repository`. `redactor` learns the Secrets of its builds.
pub fn deliver(
    repository: &Repository,
    effort: Effort,
    redactor: &mut Redactor,
) -> Result<Delivered> {
    match &repository.builder {
        Some(builder) => settle::with_builds(repository, builder, effort, redactor),
        None => own_files::in_own_files(repository, effort.explains, redactor),
    }
}
