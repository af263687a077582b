//! Values from the manifests, as messages put them.

use time::OffsetDateTime;

use std::fmt::Display;

use crate::placeholder;

/// A value in backticks. One that is long or has several lines is cut, as it could be a key.
pub fn quoted(value: &str) -> String {
    let line = value.lines().next().unwrap_or_default();
    match line.char_indices().nth(20) {
        Some((cut, _)) if value.len() > 130 => format!("`{}…`", &line[..cut]),
        _ if line.len() < value.trim_end().len() => format!("`{line}…`"),
        _ => format!("`{line}`"),
    }
}

/// `a`, `a and b`, `a, b and c`.
pub(super) fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Whether the value in the cluster will not be the one written.
pub(super) fn is_templated(text: &str) -> bool {
    placeholder::is_unresolved(text) || placeholder::is_deferred(text)
}

/// Such as `expires in 3 days`, or `expired 2 hours ago`.
pub(super) fn time_left(end: OffsetDateTime, now: OffsetDateTime) -> String {
    let span = (end - now).abs();
    let counts = [
        (span.whole_days(), "days"),
        (span.whole_hours(), "hours"),
        (span.whole_minutes(), "minutes"),
    ];
    let (count, unit) = counts
        .into_iter()
        .find(|(count, _)| *count > 1)
        .unwrap_or((span.whole_seconds(), "seconds"));
    match end > now {
        true => format!("expires in {count} {unit}"),
        false => format!("expired {count} {unit} ago"),
    }
}
