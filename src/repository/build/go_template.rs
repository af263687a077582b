//! Has helm evaluate an ApplicationSet's Go templates. Both have Go's engine with Sprig's
//! functions, less those that read the environment.

use serde_json::{Value, json};

use super::chart;
use super::process::{self, Sandbox};

const CHART: &str = "{apiVersion: v2, name: goTemplate, version: 1.0.0}";
/// Argo CD's own function, as a template.
const NORMALIZE: &str = r#"{{ define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trimAll "-." }}{{ end }}"#;
const RESULTS: &str = r#"{{- $rows := list }}
{{- range $one := .Values.parameters }}
{{- $row := list }}
{{- range until (int $.Values.count) }}{{ $row = append $row (include (print "text" .) $one) }}{{ end }}
{{- $rows = append $rows $row }}
{{- end }}
rows: {{ toJson $rows | replace "\\u003cno value\\u003e" "" }}
"#;

/// For each of `parameters`, the result of each of `texts`.
pub fn evaluate(
    sandbox: &Sandbox,
    texts: &[String],
    parameters: &[Value],
) -> Result<Vec<Vec<String>>, String> {
    let define = |(index, text): (_, &String)| {
        format!("{{{{ define \"text{index}\" }}}}{}{{{{ end }}}}\n", with_includes(text))
    };
    let definitions: String = texts.iter().enumerate().map(define).collect();
    let values = json!({"parameters": parameters, "count": texts.len()});
    for (name, text) in [
        ("Chart.yaml", CHART),
        ("values.yaml", &values.to_string()),
        ("templates/_texts.tpl", &(definitions + NORMALIZE)),
        ("templates/results.yaml", RESULTS),
    ] {
        sandbox.write(&sandbox.path("chart").join(name), text)?;
    }
    let output =
        chart::helm(sandbox, &["template".into(), process::argument(&sandbox.path("chart"))]);
    let output =
        process::parse("helm", output.map_err(|cause| format!("its template fails: {cause}"))?)?;
    let rows = output.stream.roots().find_map(|root| root.get("rows")).map(|rows| rows.to_json());
    serde_json::from_value(rows.unwrap_or_default()).map_err(|cause| cause.to_string())
}

/// `text` with each call of `normalize` turned into one of [`NORMALIZE`].
fn with_includes(text: &str) -> String {
    let action = |part: &str| {
        let (action, rest) = part.split_at(part.find("}}").unwrap_or(0));
        let words = action.split_inclusive([' ', '(', ')', '|']).map(|word| {
            match word.trim_end_matches([' ', '(', ')', '|']) {
                "normalize" => word.replace("normalize", "include \"normalize\" "),
                _ => word.into(),
            }
        });
        words.collect::<String>() + rest
    };
    text.split_inclusive("{{").map(action).collect()
}
