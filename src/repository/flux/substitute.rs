//! Flux's `postBuild` substitution of variables.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::repository::item::Item;
use crate::source::Source;
use crate::yaml;

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Clone, Default)]
pub struct Variables {
    /// `None` for a variable whose value is encrypted.
    pub values: BTreeMap<String, Option<String>>,
    /// Some come from outside the repository, so one that is not listed may still be set.
    pub is_partial: bool,
    /// Defaults are filled in even if no variable is given.
    pub is_always_applied: bool,
    /// A variable that has no value and no default fails the build.
    pub is_strict: bool,
}

/// A text with its variables filled in.
#[derive(Default)]
struct Expansion {
    text: String,
    /// The expressions that stay as they are written, since their values cannot be known.
    unknowns: Vec<String>,
    /// The names of the variables that have no value and no default.
    unset: Vec<String>,
}

impl Variables {
    /// Whether Flux substitutes at all.
    pub fn are_applied(&self) -> bool {
        !self.values.is_empty() || self.is_partial || self.is_always_applied
    }

    pub fn apply(&self, item: Item) -> Result<Item, String> {
        let metadata = &item.node["metadata"];
        let opts_out = ["labels", "annotations"]
            .iter()
            .any(|key| metadata[*key][OPT_OUT].text() == "disabled");
        if opts_out || !self.are_applied() {
            return Ok(item);
        }
        let (old, name) =
            (yaml::document(&item.node), format!("{} {}", item.kind_name(), item.name()));
        let Expansion { text, unknowns, unset } = self.expand(&old);
        if let Some(variable) = unset.first().filter(|_| self.is_strict) {
            return Err(format!(
                "{name} has `${{{variable}}}`, which has no value; from Flux 2.9 that fails the \
                 build, and `$${{{variable}}}` keeps the text"
            ));
        }
        if text == old {
            return Ok(Item { unknowns, ..item });
        }
        let parsed = Source::parse(format!("{name} after substitution"), text.into());
        let source = Arc::new(parsed.map_err(|error| error.to_string())?.into_built());
        let node = source.stream.roots().next().cloned().unwrap_or_default();
        Ok(Item { source, unknowns, ..item.with_node(node) })
    }

    fn expand(&self, text: &str) -> Expansion {
        let (mut expansion, mut rest) = (Expansion::default(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expansion.text += before;
            let Some((inner, tail)) = expression(after) else {
                expansion.text += "$";
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            let value = self
                .value(inner, &mut expansion)
                .unwrap_or_else(|| expansion.unknowns.push_mut(format!("${{{inner}}}")).clone());
            expansion.text += &value;
            rest = tail;
        }
        expansion.text += rest;
        expansion
    }

    /// The value of the inside of `${…}`, if it can be known.
    fn value(&self, expression: &str, outer: &mut Expansion) -> Option<String> {
        let (name, operation, default) = split(expression);
        let value = match self.values.get(name) {
            Some(value) => value.as_deref()?,
            None if self.is_partial || name.is_empty() => return None,
            None => {
                outer.unset.extend(default.is_none().then(|| name.into()));
                ""
            }
        };
        match (operation, default) {
            (_, Some(default)) if value.is_empty() => {
                let inner = self.expand(default);
                outer.unknowns.extend(inner.unknowns);
                Some(inner.text)
            }
            ("", _) | (_, Some(_)) => Some(value.into()),
            ("^^", _) => Some(value.to_uppercase()),
            (",,", _) => Some(value.to_lowercase()),
            _ => {
                let (every, rest) = match operation.strip_prefix("//") {
                    Some(rest) => (usize::MAX, rest),
                    None => (1, operation.strip_prefix('/')?),
                };
                let (from, to) = rest.split_once('/').filter(|_| !rest.starts_with(['#', '%']))?;
                Some(value.replacen(from, to, every))
            }
        }
    }
}

/// The inside of `${…}` as its variable's name, what follows that, and the default if that is one.
fn split(expression: &str) -> (&str, &str, Option<&str>) {
    let end = expression.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let (name, operation) = expression.split_at(end.unwrap_or(expression.len()));
    (name, operation, [":=", ":-", "="].iter().find_map(|sign| operation.strip_prefix(sign)))
}

/// The default in a whole expression, such as `${NAME:=default}`.
pub fn default_of(expression: &str) -> Option<&str> {
    split(expression.strip_prefix("${")?.strip_suffix('}')?).2
}

/// `text` as it reads if no variable is set.
pub fn with_defaults(text: &str) -> String {
    Variables::default().expand(text).text
}

/// The inside of the braces that `text` starts with, and what follows them.
fn expression(text: &str) -> Option<(&str, &str)> {
    /// Bounds the search for a closing brace, and with it the depth of defaults in defaults.
    const MAX_BYTES: usize = 1024;
    let inside = text.strip_prefix('{')?;
    let mut depth = 0;
    for (at, byte) in inside.bytes().enumerate().take(MAX_BYTES) {
        match byte {
            b'{' if inside[..at].ends_with('$') => depth += 1,
            b'}' if depth == 0 => return Some((&inside[..at], &inside[at + 1..])),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variables(is_partial: bool) -> Variables {
        let values = [("a", Some("x.y.z")), ("empty", Some("")), ("secret", None)];
        let values = values.map(|(name, value)| (name.into(), value.map(String::from)));
        Variables { values: values.into(), is_partial, ..Variables::default() }
    }

    #[test]
    fn expressions_are_filled_in() {
        let text = "${a} $a $${a} ${empty:=d} ${b:-${a}} ${b} ${a/./-} ${a//./-} ${a^^} ${";
        assert_eq!(
            variables(false).expand(text).text,
            "x.y.z $a ${a} d x.y.z  x-y.z x-y-z X.Y.Z ${"
        );
    }

    #[test]
    fn what_cannot_be_known_stays() {
        let text = "${secret} ${secret:=d} ${b} ${b:=d} ${a:1:2}";
        let expansion = variables(true).expand(text);
        assert_eq!((&*expansion.text, &*expansion.unknowns.join(" ")), (text, text));
    }
}
