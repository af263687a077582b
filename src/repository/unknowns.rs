//! Stand-ins for the values of a release that come from outside the repository.
//!
//! A release is examined with their defaults. A change to it must also hold with another value for
//! each, which shows that the change does not depend on that one.

use serde_json::Value;

use super::flux::default_of;
use super::part::{Release, Variant};
use super::values::typed;

/// Fills in the release's unknown expressions, as its variant says.
pub fn assume(values: &mut Value, release: &Release) {
    match values {
        Value::Array(items) => items.iter_mut().for_each(|item| assume(item, release)),
        Value::Object(entries) => entries.values_mut().for_each(|value| assume(value, release)),
        Value::String(text) if release.unknowns.contains(text) => {
            let whole = stand_in(text, release);
            *values = if whole == *text { whole.into() } else { typed(&whole).to_json() };
        }
        Value::String(text) => {
            for expression in release.unknowns.iter().filter(|it| default_of(it).is_some()) {
                *text = text.replace(expression, &stand_in(expression, release));
            }
        }
        _ => {}
    }
}

fn stand_in(expression: &str, release: &Release) -> String {
    let is_doubted = matches!(&release.variant, Variant::Otherwise(other) if other == expression);
    match (default_of(expression), is_doubted) {
        (default, false) => default.unwrap_or(expression).into(),
        // With no default, the expression itself has stood in, and a template takes it for true.
        (None | Some("true"), true) => "false".into(),
        (Some("false"), true) => "true".into(),
        (Some(default), true) => match default.parse::<i64>() {
            Ok(number) => number.saturating_add(1).to_string(),
            Err(_) => format!("other-{default}"),
        },
    }
}
