//! Findings, notices and the topology, written for people and for other programs.

mod excerpt;
mod github;
mod graph;
mod json;
mod krm;
mod location;
mod notices;
mod sarif;
mod text;

pub use graph::{GraphFormat, graph};
pub use krm::results;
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
    let input = location::Input { install, sources };
    match format {
        Format::Text => text::report(findings, input),
        Format::Json => json::report(findings, input),
        Format::Sarif => sarif::report(findings, input),
        Format::Github => github::report(findings, input),
    }
}

/// Whether a character would move the cursor, start an escape sequence or reorder the line.
fn is_disruptive(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with disruptive characters written as escapes.
fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        if is_disruptive(c) {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    printable
}

/// `label: text`, indented. Further lines are configuration to paste, and keep their shape.
fn detail(label: &str, text: &str) -> String {
    let lines: Vec<_> = text.lines().map(printable).collect();
    format!("  {label}: {}\n", lines.join("\n    "))
}
