//! Findings as JSON.

use serde::Serialize;
use serde_json::json;

use super::location::Input;
use crate::rules::{Finding, Place};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    #[serde(flatten)]
    place: Spot<'a>,
    related: Vec<Spot<'a>>,
    fixed_by_render: bool,
    help: &'a str,
}

#[derive(Serialize)]
struct Spot<'a> {
    resource: String,
    file: String,
    line: usize,
    column: Option<usize>,
    label: &'a str,
}

pub fn report(findings: &[Finding], input: Input) -> String {
    let entries = findings.iter().map(|finding| Entry {
        rule: finding.rule.name,
        severity: finding.severity.name(),
        message: &finding.message,
        place: spot(&finding.place, input),
        related: finding.related.iter().map(|place| spot(place, input)).collect(),
        fixed_by_render: finding.fixed_by_render,
        help: finding.help(),
    });
    format!("{:#}\n", json!({"findings": entries.collect::<Vec<_>>()}))
}

fn spot<'a>(place: &'a Place, input: Input) -> Spot<'a> {
    let location = input.locate(place);
    Spot {
        resource: location.object.resource(),
        file: location.file().into(),
        line: location.line,
        column: location.column,
        label: &place.label,
    }
}
