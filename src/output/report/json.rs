//! Findings as JSON.

use serde::Serialize;
use serde_json::json;

use super::location::Locator;
use crate::rules::{Finding, Place};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    #[serde(flatten)]
    place: Position<'a>,
    related: Vec<Position<'a>>,
    fixed_by_render: bool,
    help: &'a str,
}

#[derive(Serialize)]
struct Position<'a> {
    resource: String,
    file: String,
    line: usize,
    column: Option<usize>,
    label: &'a str,
}

pub fn report(findings: &[Finding], locator: Locator) -> String {
    let entries = findings.iter().map(|finding| Entry {
        rule: finding.rule.name,
        severity: finding.severity.name(),
        message: &finding.message,
        place: position(&finding.place, locator),
        related: finding.related.iter().map(|place| position(place, locator)).collect(),
        fixed_by_render: finding.fixed_by_render,
        help: finding.help(),
    });
    format!("{:#}\n", json!({"findings": entries.collect::<Vec<_>>()}))
}

fn position<'a>(place: &'a Place, locator: Locator) -> Position<'a> {
    let location = locator.locate(place);
    Position {
        resource: location.object.resource(),
        file: location.file().into(),
        line: location.line,
        column: location.column,
        label: &place.label,
    }
}
