//! Every hint that the real installs give, pasted as it is printed.

use std::fs::read_to_string;

use serde_json::{Value, json};

use crate::real_installs::data;
use crate::sandbox::{Sandbox, folders};
use crate::workspace::documents;

/// The `services` entries in the warnings of a run.
fn hints(stderr: &str) -> Vec<Value> {
    let entries = stderr.split("\n    services:\n").skip(1).flat_map(|rest| {
        let lines = rest.lines().take_while(|line| line.starts_with("    "));
        let list = documents(&lines.collect::<Vec<_>>().join("\n")).remove(0);
        list.as_array().unwrap().clone()
    });
    entries.collect()
}

/// With a value of the right shape for each blank that only a user can fill in.
fn filled(entries: &[Value]) -> Value {
    let blanks = [
        ("/PATH/", "/hinted/"),
        ("--FLAG", "--hinted"),
        ("X.Y.Z", "999.0.0"),
        ("CERT_FILE", "tls.crt"),
        ("KEY_FILE", "tls.key"),
        ("CA_FILE", "ca.crt"),
    ];
    let text = json!(entries).to_string();
    let text = blanks.iter().fold(text, |text, (blank, value)| text.replace(blank, value));
    serde_json::from_str(&text).unwrap()
}

#[test]
#[ignore = "needs the real installs"]
fn each_settles_its_warning() {
    let (sandbox, mut followed, mut failures) = (Sandbox::new(), 0, Vec::new());
    for corpus in ["corpus", "corpus-wider", "corpus-configured"].map(|name| data().join(name)) {
        for folder in folders(&corpus).into_iter().map(|name| corpus.join(name)) {
            let case = &documents(&read_to_string(folder.join("case.yaml")).unwrap())[0];
            let namespace =
                case["source"]["namespace"].as_str().map(|it| format!("--namespace {it}"));
            let render = |services: Value| {
                sandbox.function_config("certwire.yaml", json!({"services": services}));
                let (namespace, input) =
                    (namespace.as_deref().unwrap_or_default(), folder.join("input.yaml"));
                let command = format!(
                    "certwire render --config certwire.yaml {namespace} {}",
                    input.display()
                );
                sandbox.sh(&command).exits(0).stderr
            };
            let entries = hints(&render(json!([])));
            if entries.is_empty() {
                continue;
            }
            followed += 1;
            let stderr = render(filled(&entries));
            let is_left = |entry: &Value| {
                let mut warnings = stderr.lines().filter(|line| line.contains("left untouched"));
                warnings.any(|line| line.contains(entry["name"].as_str().unwrap()))
            };
            if entries.iter().any(is_left) {
                failures.push(format!("{}:\n{stderr}", folder.display()));
            }
        }
    }
    assert!(followed > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
