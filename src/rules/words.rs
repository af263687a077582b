//! Values from the manifests, as messages put them.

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
