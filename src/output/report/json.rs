//! Findings as JSON.

use serde::Serialize;
use serde_json::json;

use super::coverage::Coverage;
use super::diagnostic::{Diagnostic, Position};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    related: Vec<Place<'a>>,
    fixed_by_render: bool,
    help: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    installs: &'a [String],
}

#[derive(Serialize)]
struct Place<'a> {
    resource: &'a str,
    file: &'a str,
    line: usize,
    column: Option<usize>,
    label: &'a str,
}

pub fn report(findings: &[Diagnostic], coverage: &Coverage) -> String {
    let entries = findings.iter().map(|finding| Entry {
        rule: finding.rule.name,
        severity: finding.severity.name(),
        message: &finding.message,
        place: place(&finding.place),
        related: finding.related.iter().map(place).collect(),
        fixed_by_render: finding.fixed_by_render,
        help: &finding.help,
        installs: &finding.installs,
    });
    let mut report = json!({"findings": entries.collect::<Vec<_>>()});
    coverage.add_to(&mut report);
    format!("{report:#}\n")
}

fn place(position: &Position) -> Place<'_> {
    let Position { resource, file, line, column, label, .. } = position;
    Place { resource, file, line: *line, column: *column, label }
}
