//! Findings, notices and the topology, written for people and for other programs.

pub mod coverage;
mod diagnostic;
mod escape;
mod excerpt;
mod explain;
mod github;
mod graph;
mod inventory;
mod json;
mod krm;
mod location;
mod messages;
mod notices;
mod sarif;
mod text;

pub use coverage::Coverage;
pub use diagnostic::{Diagnostic, Position};
pub use escape::{detail, printable};
pub use explain::explanation;
pub use graph::{GraphFormat, graph, graphs, marked_graph};
pub use inventory::{inventory, servers};
pub use krm::results;
pub use location::{Location, Locator};
pub use messages::{Messages, ReportFormat, Verbosity};
pub use notices::{general_notices, notices};
pub use text::brief;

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
}

/// The report of `check`. Text always has ANSI styles, for the caller to strip.
pub fn findings(format: Format, findings: &[Diagnostic], coverage: &Coverage) -> String {
    match format {
        Format::Text => text::report(findings, coverage),
        Format::Json => json::report(findings, coverage),
        Format::Sarif => sarif::report(findings, coverage),
        Format::Github => github::report(findings, coverage),
    }
}
