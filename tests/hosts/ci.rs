//! The steps of the example workflow, run in a shell, and the hooks under real pre-commit.

use serde_json::json;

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

fn step(sandbox: &Sandbox, name: &str, variables: &str) -> Run {
    let workflow = &sandbox.load("examples/ci/workflow.yaml")[0];
    let steps = list(&workflow["jobs"]["check"]["steps"]).iter();
    let step = only(steps.filter(|step| step["name"] == name), "steps of that name");
    sandbox.write("step.sh", text(&step["run"]));
    sandbox.sh(&format!("cd repo; BASE=base RUNNER_TEMP=$PWD/.. {variables} bash -e ../step.sh"))
}

#[test]
fn the_workflow_fails_on_a_new_install_until_it_is_rendered() {
    let sandbox = repository();
    let commit = "git -c user.name=a -c user.email=a@example.com commit --allow-empty --message=.";
    sandbox.ok(&format!("cd repo; {commit}; git tag base; git add --all; {commit}"));
    let steps = || {
        ["Find new faults", "Find what must be rendered again"]
            .map(|name| step(&sandbox, name, "").status)
    };
    assert_eq!(steps(), [1, 1]);
    assert!(sandbox.read("comment.md").contains("**warning** `certgen-job`"));
    sandbox.ok(RENDER);
    assert_eq!(steps(), [0, 0]);
}

#[test]
fn the_workflow_installs_only_an_archive_with_the_given_sum() {
    let sandbox = repository();
    sandbox.ok("mkdir dist; echo binary > dist/certwire; tar -czf release.tar.gz -C dist .");
    let install = |file: &str| {
        let sum = format!("$(sha256sum ../{file} | cut -c-64)");
        let url = "file://$(realpath ../release.tar.gz)";
        let variables = format!("GITHUB_PATH=path CERTWIRE_URL={url} CERTWIRE_SHA256={sum}");
        step(&sandbox, "Install certwire", &variables)
    };
    install("dist/certwire").exits(1);
    install("release.tar.gz").exits(0);
    assert_eq!(sandbox.read("certwire"), "binary\n");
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
