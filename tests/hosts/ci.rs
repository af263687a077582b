//! The steps of the example workflow, run in a shell, and the hooks under real pre-commit.

use serde_json::{Value, json};

use crate::sandbox::{CERTGEN, Sandbox};
use crate::wiring::*;
use crate::workspace::Run;

const RENDER: &str = "cd repo; certwire render --in-place manifests";

/// A repository whose manifests still have a certgen Job.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/manifests/install.yaml", &sandbox.read(CERTGEN));
    sandbox.ok("git init repo");
    sandbox
}

fn step(sandbox: &Sandbox, name: &str) -> Run {
    let workflow = &sandbox.load("examples/ci/workflow.yaml")[0];
    let steps = list(&workflow["jobs"]["check"]["steps"]).iter();
    let step = only(steps.filter(|step| step["name"] == name), "steps of that name");
    sandbox.write("step.sh", text(&step["run"]));
    sandbox.sh("cd repo; bash -e ../step.sh")
}

#[test]
fn the_workflow_writes_sarif_that_points_into_the_job() {
    let sandbox = repository();
    step(&sandbox, "Write SARIF").exits(0);
    let sarif: Value = serde_json::from_str(&sandbox.read("repo/certwire.sarif")).unwrap();
    let results = list(&only(list(&sarif["runs"]), "runs")["results"]);
    assert!(results.iter().all(|result| result["ruleId"] == "certgen-job"), "{results:?}");
    let location = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "manifests/install.yaml");
    let install = sandbox.read("repo/manifests/install.yaml");
    let above = install.lines().take(location["region"]["startLine"].as_u64().unwrap() as usize);
    let version = above.filter(|line| line.starts_with("apiVersion")).last();
    assert_eq!(version, Some("apiVersion: batch/v1"));
}

#[test]
fn the_workflow_fails_with_annotations_until_the_install_is_rendered() {
    let sandbox = repository();
    let annotate = || step(&sandbox, "Annotate the change");
    assert!(annotate().exits(1).stdout.contains("::warning file=manifests/install.yaml,line="));
    sandbox.ok(RENDER);
    assert!(!annotate().exits(0).stdout.contains("::warning"));
}

fn assert_the_hook_fails_until_rendered(sandbox: &Sandbox) {
    sandbox.sh("cd repo; git add .; pre-commit run --all-files").exits(1).says(&["certgen-job"]);
    sandbox.ok(RENDER);
    sandbox.sh("cd repo; pre-commit run --all-files").exits(0).says(&["Passed"]);
}

#[test]
fn the_example_pre_commit_config_works() {
    let sandbox = repository();
    sandbox.ok("cp examples/ci/pre-commit-config.yaml repo/.pre-commit-config.yaml");
    assert_the_hook_fails_until_rendered(&sandbox);
}

#[test]
fn the_hook_that_uses_the_installed_binary_works() {
    let sandbox = repository();
    let hooks = &sandbox.load("checkout/.pre-commit-hooks.yaml")[0];
    let hook =
        only(list(hooks).iter().filter(|hook| hook["id"] == "certwire-check-system"), "hooks");
    let config = json!({"repos": [{"repo": "local", "hooks": [hook]}]});
    sandbox.dump("repo/.pre-commit-config.yaml", &[config]);
    assert_the_hook_fails_until_rendered(&sandbox);
}
