//! Runs the user's kustomize and helm. They see copies of the repository's files in a temporary
//! directory, and write nowhere else.

mod archive;
mod builder;
mod chart;
mod go_template;
mod helm;
mod kustomize;
mod process;
mod progress;
mod upgrade;

pub use builder::Builder;
pub use chart::dependencies;
pub use process::Sandbox;
pub use progress::Progress;
