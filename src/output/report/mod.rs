//! Findings, notices and the topology, written for people and for other programs.

mod escape;
mod excerpt;
mod explain;
mod github;
mod graph;
mod json;
mod krm;
mod location;
mod notices;
mod sarif;
mod text;

pub use explain::explanation;
pub use graph::{GraphFormat, graph};
pub use krm::results;
pub use location::Locator;
pub use notices::notices;
pub use text::brief;

use crate::k8s::Install;
use crate::rules::Finding;
use crate::source::Source;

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
pub fn findings(
    format: Format,
    findings: &[Finding],
    install: &Install,
    sources: &[Source],
) -> String {
    let locator = Locator { install, sources };
    match format {
        Format::Text => text::report(findings, locator),
        Format::Json => json::report(findings, locator),
        Format::Sarif => sarif::report(findings, locator),
        Format::Github => github::report(findings, locator),
    }
}
