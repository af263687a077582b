//! One error that a render fixes and one warning that it does not, in each format.

use std::process::Output;

use serde_json::{Value, json};

use crate::install::{Install, assert_golden, sound};
use crate::pair::HOST;
use crate::support::{self, command};

fn faulty() -> Install {
    sound().with(HOST, "desk.attic.svc").and("policy")
}

fn piped(args: &[&str], variables: &[(&str, &str)], input: &str) -> Output {
    support::piped(command(args).envs(variables.iter().copied()), input.as_bytes())
}

#[test]
fn text_shows_each_place_and_what_to_do() {
    assert_golden("report.txt", &faulty().report("text"));
}

#[test]
fn text_is_coloured_only_on_request_off_a_terminal() {
    let is_coloured =
        |variables| piped(&["check", "-"], variables, &faulty().text).stdout.contains(&0x1b);
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn json_has_the_documented_fields() {
    assert_golden("report.json", &faulty().report("json"));
}

#[test]
fn sarif_ties_results_to_rules_and_lines() {
    let log: Value = serde_json::from_str(&faulty().report("sarif")).unwrap();
    let (run, finding) = (&log["runs"][0], &faulty().findings()[0]);
    let result = &run["results"][0];
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(log["version"], "2.1.0");
    assert_eq!([&result["ruleId"], &rule["id"]], ["san-mismatch"; 2]);
    assert_eq!([&result["level"], &run["results"][1]["level"]], ["error", "warning"]);
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "install.yaml"},
            "region": {"startLine": finding["line"], "startColumn": finding["column"]},
        })
    );
}

#[test]
fn github_annotates_files_but_not_standard_input() {
    assert_golden("report.github", &faulty().report("github"));
    let output = piped(&["check", "--format", "github", "-"], &[], &faulty().text);
    assert!(output.stdout.starts_with(b"::error title=san-mismatch::"));
}

#[test]
fn a_resource_list_gets_results_and_a_brief_report() {
    let api = json!({
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {"name": "v1.a.org", "annotations": {
            "internal.config.kubernetes.io/path": "api.yaml",
            "internal.config.kubernetes.io/index": "2",
        }},
        "spec": {"service": {"name": "desk"}, "insecureSkipTLSVerify": true},
    });
    let list = json!({
        "apiVersion": "config.kubernetes.io/v1",
        "kind": "ResourceList",
        "functionConfig": {"apiVersion": "v1", "kind": "ConfigMap", "data": {"mode": "check"}},
        "items": [api],
    });
    let output = piped(&[], &[], &list.to_string());
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    let results = answer["results"].as_array().unwrap();
    let result = results.iter().find(|it| it["tags"]["rule"] == "insecure-api-service").unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(answer["items"], list["items"]);
    assert_eq!(result["severity"], "warning");
    assert_eq!(result["resourceRef"]["name"], "v1.a.org");
    assert_eq!(result["file"], json!({"path": "api.yaml", "index": 2}));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("  in: APIService v1.a.org (api.yaml): ")
    );
}

#[test]
fn a_render_labels_its_warnings_and_indents_their_details() {
    let stderr = |install: Install| String::from_utf8(install.run(&["render"]).stderr).unwrap();
    let shared = "spec: {secretName: desk-pair, issuerRef: {name: signer}}";
    let left = stderr(sound().object("cert-manager.io/v1", "Certificate", "twin", shared));
    assert!(
        left.starts_with("warning: ")
            && left.contains("\n  see: install.yaml:")
            && left.contains("\n  help: "),
        "{left}"
    );
    assert!(stderr(faulty()).starts_with("Service library/desk"));
}
