//! Flux's `postBuild` substitution of variables.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::item::Item;
use crate::source::Source;
use crate::yaml;

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Clone, Default)]
pub struct Variables {
    /// `None` for a variable whose value is encrypted.
    pub values: BTreeMap<String, Option<String>>,
    /// Some come from outside the repository, so one that is not listed may still be set.
    pub is_partial: bool,
}

impl Variables {
    pub fn apply(&self, item: Item) -> Result<Item, String> {
        let metadata = &item.node["metadata"];
        let opts_out = ["labels", "annotations"]
            .iter()
            .any(|key| metadata[*key][OPT_OUT].text() == "disabled");
        if opts_out || (self.values.is_empty() && !self.is_partial) {
            return Ok(item);
        }
        let old = yaml::document(&item.node);
        let new = self.expand(&old);
        if new == old {
            return Ok(item);
        }
        let name = format!("{} {} after substitution", item.kind_name(), item.name());
        let parsed = Source::parse(name, new.into()).map_err(|error| error.to_string())?;
        let source = Arc::new(parsed.into_built());
        let node = source.stream.roots().next().cloned().unwrap_or_default();
        Ok(Item { source, ..item.with_node(node) })
    }

    /// An expression whose value cannot be known stays as it is written.
    pub fn expand(&self, text: &str) -> String {
        let (mut output, mut rest) = (String::with_capacity(text.len()), text);
        while let Some((before, after)) = rest.split_once('$') {
            output.push_str(before);
            let known =
                expression(after).and_then(|(inner, tail)| Some((self.value(inner)?, tail)));
            let (value, tail) =
                known.unwrap_or_else(|| ("$".into(), after.strip_prefix('$').unwrap_or(after)));
            output.push_str(&value);
            rest = tail;
        }
        output + rest
    }

    fn value(&self, expression: &str) -> Option<String> {
        let end = expression.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, operation) = expression.split_at(end.unwrap_or(expression.len()));
        let default = [":=", ":-", "="].iter().find_map(|sign| operation.strip_prefix(sign));
        let value = match self.values.get(name) {
            Some(value) => value.as_deref()?,
            None if self.is_partial && default.is_none() => return None,
            None => "",
        };
        match (operation, default) {
            (_, Some(default)) if value.is_empty() => Some(self.expand(default)),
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
        Variables { values: values.into(), is_partial }
    }

    #[test]
    fn expressions_are_filled_in() {
        let text = "${a} $a $${a} ${empty:=d} ${b:-${a}} ${b} ${a/./-} ${a//./-} ${a^^} ${";
        assert_eq!(variables(false).expand(text), "x.y.z $a ${a} d x.y.z  x-y.z x-y-z X.Y.Z ${");
    }

    #[test]
    fn what_cannot_be_known_stays() {
        let text = "${secret} ${secret:=d} ${b} ${a:1:2}";
        assert_eq!(variables(true).expand(text), text);
    }
}
