//! Findings as a comment for a pull request. All text of the repository stands in code, where it can
//! be no link, mention or markup.

use super::coverage::Coverage;
use super::diagnostic::Diagnostic;
use super::escape::detail;
use super::text;
use crate::printable::printable;

/// GitHub refuses a comment of more than 65,536 characters. The rest is for the coverage.
const MAX_BYTES: usize = 50_000;
const MAX_COVERAGE_BYTES: usize = 10_000;

pub fn report(findings: &[Diagnostic], coverage: &Coverage) -> String {
    let mut report = format!("### certwire\n\n{}\n", text::closing(findings, coverage));
    for (index, section) in findings.iter().map(section).enumerate() {
        if report.len() + section.len() > MAX_BYTES {
            report += &format!("{} more did not fit.\n\n", findings.len() - index);
            break;
        }
        report += &section;
    }
    let covered = coverage.text();
    report + &block(&covered[..covered.floor_char_boundary(MAX_COVERAGE_BYTES)])
}

fn section(finding: &Diagnostic) -> String {
    let mut body = format!("{}\n", printable(&finding.message));
    for place in [&finding.place].into_iter().chain(&finding.related) {
        body += &detail("at", &format!("{}:{}: {}", place.file, place.line, place.label));
    }
    body.extend(finding.installs.iter().map(|install| detail("in", install)));
    body += &detail("help", &finding.help);
    format!("**{}** `{}`\n\n{}", finding.severity.name(), finding.rule, block(&body))
}

/// `text` between fences that nothing in it can end.
pub fn block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    match (text.trim_end(), "`".repeat(longest.max(2) + 1)) {
        ("", _) => String::new(),
        (text, fence) => format!("{fence}text\n{text}\n{fence}\n\n"),
    }
}
