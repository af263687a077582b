//! Findings as [SARIF 2.1](https://docs.oasis-open.org/sarif/sarif/v2.1.0/sarif-v2.1.0.html).

use serde_json::{Value, json};

use super::escape::printable;
use super::location::{Location, Locator};
use crate::plan::Severity;
use crate::rules::{self, Finding, Place, Rule};

pub fn report(findings: &[Finding], locator: Locator) -> String {
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules::all().map(descriptor).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(|finding| result(finding, locator)).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.description(), "markdown": rule.description()},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Finding, locator: Locator) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, place)| {
        let mut location = location(place, locator);
        location["id"] = id.into();
        location
    });
    json!({
        "ruleId": finding.rule.name,
        "ruleIndex": rules::all().position(|rule| rule.name == finding.rule.name),
        "level": level(finding.severity),
        "message": message(&format!("{}\nhelp: {}", printable(&finding.message), finding.help())),
        "locations": [location(&finding.place, locator)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "properties": {"fixedByRender": finding.fixed_by_render},
    })
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Info { "note" } else { severity.name() }
}

/// Viewers read `[text](target)` as a link and `{0}` as an argument, unless they are escaped.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))})
}

fn location(place: &Place, locator: Locator) -> Value {
    let location = locator.locate(place);
    let resource = location.object.resource();
    json!({
        "physicalLocation": {
            "artifactLocation": {"uri": uri(&location)},
            "region": {"startLine": location.line, "startColumn": location.column.unwrap_or(1)},
        },
        "logicalLocations": [{"fullyQualifiedName": resource, "kind": "resource"}],
        "message": message(&printable(&place.label)),
    })
}

fn uri(location: &Location) -> String {
    let path = if location.is_stdin() { "stdin" } else { location.file() };
    let encoded = path.bytes().map(|byte| match char::from(byte) {
        std::path::MAIN_SEPARATOR => "/".into(),
        c if c.is_ascii_alphanumeric() || "-._~/".contains(c) => c.to_string(),
        _ => format!("%{byte:02X}"),
    });
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", encoded.collect::<String>())
}
