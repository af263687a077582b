//! Fills parameters into each string of a template.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::repository::build::Builder;
use crate::repository::unit::Gap;

#[derive(Clone, Copy)]
pub struct Templating<'a> {
    /// The set has `goTemplate`.
    pub is_go: bool,
    pub builder: Option<&'a Builder<'a>>,
}

impl Templating<'_> {
    /// `template` once for each of `parameters`.
    pub fn fill(self, template: &Value, parameters: &[Value]) -> Result<Vec<Value>, Gap> {
        let mut texts = Vec::new();
        map_strings(template, &mut |text| {
            texts.push(text.to_owned());
            String::new()
        });
        let inserted = |one: &Value| {
            let flat = flattened(one);
            texts.iter().map(|text| insert(text, &flat)).collect::<Result<Vec<_>, _>>()
        };
        let rows = match (parameters.iter().map(inserted).collect(), self.builder) {
            (Ok(rows), _) => rows,
            (Err(name), _) if !self.is_go => {
                return Err(Gap::Unsupported(format!("no generator gives `{{{{{name}}}}}`")));
            }
            (Err(_), None) => return Err(Gap::NeedsBuild),
            (Err(_), Some(builder)) => {
                builder.go_templates(&texts, parameters).map_err(Gap::Unsupported)?
            }
        };
        let rebuilt = |row: Vec<String>| {
            let mut row = row.into_iter();
            map_strings(template, &mut |_| row.next().unwrap_or_default())
        };
        Ok(Vec::into_iter(rows).map(rebuilt).collect())
    }
}

/// `value` with `change` made to each key and string that has an action.
fn map_strings(value: &Value, change: &mut dyn FnMut(&str) -> String) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| map_strings(item, change)).collect(),
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| {
                let key = if key.contains("{{") { change(key) } else { key.clone() };
                (key, map_strings(value, change))
            };
            entries.iter().map(entry).collect()
        }
        Value::String(text) if text.contains("{{") => change(text).into(),
        other => other.clone(),
    }
}

/// Replaces each `{{name}}` or `{{ .name }}` with that parameter. If a `{{…}}` names no parameter,
/// the error is the text between its braces.
fn insert(text: &str, parameters: &BTreeMap<String, String>) -> Result<String, String> {
    let (mut output, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((name, after)) = after.split_once("}}")
    {
        output += before;
        output += parameters.get(name.trim().trim_start_matches('.')).ok_or(name)?;
        rest = after;
    }
    Ok(output + rest)
}

/// The parameters by names such as `path.basename`, as a template without `goTemplate` has them.
pub fn flattened(parameters: &Value) -> BTreeMap<String, String> {
    fn add(all: &mut BTreeMap<String, String>, name: &str, value: &Value) {
        let below = |key: &str| if name.is_empty() { key.into() } else { format!("{name}.{key}") };
        match value {
            Value::Object(entries) => {
                if let Some(Value::Array(segments)) = entries.get("segments") {
                    add(all, name, &value["path"]);
                    (0..).zip(segments).for_each(|(at, it)| add(all, &format!("{name}[{at}]"), it));
                }
                entries.iter().for_each(|(key, value)| add(all, &below(key), value));
            }
            Value::Array(items) => {
                (0..).zip(items).for_each(|(at, item)| add(all, &below(&format!("{at}")), item));
            }
            Value::Null => {}
            Value::String(text) => _ = all.insert(name.into(), text.clone()),
            other => _ = all.insert(name.into(), other.to_string()),
        }
    }
    let mut all = BTreeMap::new();
    add(&mut all, "", parameters);
    all
}
