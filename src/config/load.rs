//! Reads the configuration from a `Certwire` object, a ConfigMap and `--set`.

use serde_json::{Value, json};
use serde_path_to_error::Segment;

use super::{API_VERSION, Config, KIND, validate};
use crate::error::{Error, Result};
use crate::source::Source;
use crate::yaml::{Node, flow};

/// The keys whose text, in `--set` or a ConfigMap, is read as a number.
const NUMBERS: [&str; 3] = ["cutover", "certificate.privateKey.size", "ca.privateKey.size"];

/// Whether `node` is a configuration for certwire, rather than something to install.
pub fn is_config(node: &Node) -> bool {
    node["apiVersion"].text().starts_with("certwire.dev/")
}

/// The configuration in `object`, if any, overridden by `KEY=VALUE` settings.
pub fn load(
    object: Option<(&Source, &Node)>,
    settings: &[(String, String)],
    rules: &[&str],
) -> Result<Config> {
    let mut spec = object.map_or(Ok(json!({})), |(source, node)| read(source, node))?;
    for (key, value) in settings {
        set(&mut spec, key, value);
    }
    drop_nulls(&mut spec);
    let error = |path: &[String], cause: String| {
        let key = path
            .iter()
            .map(|step| step.parse().map_or(format!(".{step}"), |at: usize| format!("[{at}]")));
        let key = key.collect::<String>().trim_start_matches('.').to_owned();
        let sets_key = |dotted: &str| dotted == key || dotted.starts_with(&format!("{key}."));
        match (settings.iter().rfind(|(name, _)| sets_key(name)), object) {
            (Some((name, _)), _) => Error::at(format!("--set {name}"), cause),
            (None, Some((source, node))) => {
                source.error_at(offset(node, path, sets_key), format!("{key}: {cause}"))
            }
            (None, None) => Error::at(key, cause),
        }
    };
    let given = spec.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
    let config: Config = serde_path_to_error::deserialize(spec).map_err(|failure| {
        let path = failure.path().iter().map(|step| match step {
            Segment::Seq { index } => index.to_string(),
            other => other.to_string(),
        });
        error(&path.collect::<Vec<_>>(), reword(&failure.inner().to_string()))
    })?;
    validate::check(&config, rules).map_err(|fault| {
        error(&fault.path.split('.').map(String::from).collect::<Vec<_>>(), fault.cause)
    })?;
    Ok(Config { given, ..config })
}

fn read(source: &Source, node: &Node) -> Result<Value> {
    let mut spec = json!({});
    if node["kind"].text() == "ConfigMap" {
        for (key, value) in node["data"].entries() {
            set(&mut spec, key, &value.as_str().map_or_else(|| flow(value), String::from));
        }
        return Ok(spec);
    }
    if (node["apiVersion"].text(), node["kind"].text()) != (API_VERSION, KIND) {
        let cause = format!(
            "the configuration must have `apiVersion: {API_VERSION}` and \
             `kind: {KIND}`, or be a ConfigMap"
        );
        return Err(source.error(node, cause));
    }
    if let Some((key, _)) =
        node.entries().find(|(key, _)| !["apiVersion", "kind", "metadata", "spec"].contains(key))
    {
        let is_typo = strsim::jaro(key, "spec") > 0.8;
        let hint = if is_typo { "did you mean `spec`?" } else { "settings go under `spec`" };
        let offset = node.key_span(key).unwrap_or_default().start;
        return Err(source.error_at(offset, format!("unknown key `{key}`; {hint}")));
    }
    match &node["spec"] {
        given if given.is_mapping() => Ok(given.to_json()),
        given if given.is_null() => Ok(spec),
        given => Err(source.error(given, "`spec` must be a mapping")),
    }
}

/// Sets a dotted key such as `certificate.duration`. The text stays text, unless the key takes a
/// boolean or a number.
fn set(spec: &mut Value, key: &str, text: &str) {
    let defaults = serde_json::to_value(Config::default()).unwrap_or_default();
    let boolean = text.parse::<bool>().ok().filter(|_| defaults[key].is_boolean());
    let number = text.parse::<u32>().ok().filter(|_| NUMBERS.contains(&key));
    // The name of a label or an annotation may have dots of its own.
    let map = key.split('.').take(3).position(|step| matches!(step, "labels" | "annotations"));
    let slot = key.splitn(map.map_or(4, |depth| depth + 2), '.').fold(spec, |slot, step| {
        if !slot.is_object() {
            *slot = json!({});
        }
        &mut slot[step]
    });
    *slot = boolean.map(Value::from).or(number.map(Value::from)).unwrap_or_else(|| text.into());
}

/// Removes known keys whose value is null, so that they take their defaults.
fn drop_nulls(spec: &mut Value) {
    if let Some(entries) = spec.as_object_mut() {
        let defaults = serde_json::to_value(Config::default()).unwrap_or_default();
        entries.retain(|key, value| !value.is_null() || defaults.get(key).is_none());
    }
}

/// Where an error about `path` points: at the deepest part of it that a `Certwire` object has, or
/// at the entry of a ConfigMap for which `sets_key` holds.
fn offset(object: &Node, path: &[String], sets_key: impl Fn(&str) -> bool) -> usize {
    let data = &object["data"];
    let mut span =
        data.entries().find(|(key, _)| sets_key(key)).and_then(|(key, _)| data.key_span(key));
    let mut node = &object["spec"];
    for step in path {
        let item =
            step.parse().ok().filter(|_| node.is_sequence()).map(|index: usize| &node[index]);
        span = item.map_or_else(|| node.key_span(step), Node::span).or(span);
        node = item.unwrap_or(&node[step.as_str()]);
    }
    span.or(object.span()).unwrap_or_default().start
}

/// Suggests the nearest key where serde lists them all. serde_json gives that list only as text.
fn reword(message: &str) -> String {
    let Some(rest) = message.strip_prefix("unknown field ") else {
        return message
            .replace("unknown variant", "unknown value")
            .replace("missing field", "missing key");
    };
    let mut quoted = rest.split('`').skip(1).step_by(2);
    let unknown = quoted.next().unwrap_or_default();
    validate::unknown("key", unknown, &quoted.collect::<Vec<_>>())
}

/// The JSON Schema of a `Certwire` object, for editors.
pub fn schema() -> String {
    let mut generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let spec = generator.subschema_for::<Config>();
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": KIND,
        "type": "object",
        "required": ["apiVersion", "kind"],
        "additionalProperties": false,
        "properties": {
            "apiVersion": {"const": API_VERSION},
            "kind": {"const": KIND},
            "metadata": {"type": "object"},
            "spec": spec,
        },
        "definitions": generator.definitions(),
    });
    format!("{schema:#}\n")
}
