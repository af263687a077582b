//! Findings, notices and the topology, written for people and for other programs.

pub mod coverage;
mod diagnostic;
mod escape;
mod excerpt;
mod explain;
pub mod github;
mod graph;
mod inventory;
mod krm;
mod location;
pub mod markdown;
mod messages;
pub mod sarif;
pub mod status;
pub mod text;

pub use coverage::Coverage;
pub use diagnostic::Diagnostic;
pub use escape::detail;
pub use explain::explanation;
pub use graph::{GraphFormat, trace};
pub use inventory::servers;
pub use krm::results;
pub use location::{Locator, Position};
pub use messages::{Messages, ReportFormat, Verbosity, notices};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source snippets, for people
    Text,
    /// One JSON object, for scripts
    Json,
    /// SARIF 2.1, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A comment for a pull request
    Markdown,
}
