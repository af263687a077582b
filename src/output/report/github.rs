//! Findings as workflow commands, which GitHub Actions shows as annotations.

use super::escape::printable;
use super::location::Locator;
use super::text;
use crate::plan::Severity;
use crate::rules::Finding;

pub fn report(findings: &[Finding], locator: Locator) -> String {
    let commands = findings.iter().map(|finding| command(finding, locator));
    commands.collect::<String>() + &text::count(findings)
}

fn command(finding: &Finding, locator: Locator) -> String {
    let level = if finding.severity == Severity::Info { "notice" } else { finding.severity.name() };
    let location = locator.locate(&finding.place);
    let mut properties = String::new();
    if !location.is_stdin() {
        let file = data(location.file()).replace(':', "%3A").replace(',', "%2C");
        let column = location.column.map(|column| format!("col={column},")).unwrap_or_default();
        properties = format!("file={file},line={},{column}", location.line);
    }
    let mut lines = vec![data(&finding.message)];
    lines.extend(
        finding
            .places()
            .map(|place| data(&format!("{}: {}", locator.install[place.object], place.label))),
    );
    lines.extend(format!("help: {}", finding.help()).lines().map(data));
    format!("::{level} {properties}title={}::{}\n", finding.rule.name, lines.join("%0A"))
}

/// One line of text that cannot end the command or start another.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}
