//! Builds that fail, and repositories that ask for what `--build` must not do.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::changes::releases;
use crate::workspace::{Run, Workspace, binary, write};

fn script(workspace: &Workspace, name: &str, body: &str) {
    write(&workspace.path(name), &format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(workspace.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Runs certwire with the workspace's `bin` as the whole of `PATH`.
fn with_only_bin(workspace: &Workspace, args: &str) -> Run {
    Run::of(workspace.command(binary()).args(args.split(' ')).env("PATH", workspace.path("bin")))
}

fn link_tool(workspace: &Workspace, name: &str) {
    std::fs::create_dir_all(workspace.path("bin")).unwrap();
    symlink(
        workspace.tool("sh", &["-c", &format!("command -v {name}")]).trim(),
        workspace.path("bin").join(name),
    )
    .unwrap();
}

#[test]
fn a_failed_build_is_reported_and_the_others_go_on() {
    let workspace = releases();
    workspace.replace("releases/harbour.yaml", "2.x", "9.9.9");
    let cause = ["HelmRelease docks/harbour could not be built: helm: ", "9.9.9"];
    workspace
        .certwire("check --build --fail-on error .")
        .exits(1)
        .says(&cause)
        .says(&["inline-private-key"]);
    workspace
        .certwire("render --in-place --build --set strict=true .")
        .exits(1)
        .says(&["no file was written"]);
    workspace
        .certwire("render --in-place --build .")
        .exits(1)
        .says(&cause)
        .says(&["wrote releases/ferry.yaml"]);
}

#[test]
fn kubectl_stands_in_for_kustomize_and_a_missing_helm_is_named() {
    let workspace = releases();
    link_tool(&workspace, "kubectl");
    with_only_bin(&workspace, "check --build .")
        .exits(1)
        .says(&["examined 1 Flux Kustomization", "--build needs helm on PATH"]);
}

#[test]
fn a_build_that_hangs_is_ended() {
    let workspace = releases();
    link_tool(&workspace, "sleep");
    script(&workspace, "bin/kustomize", "exec sleep 600");
    with_only_bin(&workspace, "check --build --build-timeout 200ms .")
        .exits(1)
        .says(&["did not end within 200ms"]);
}

#[test]
fn a_signal_or_a_timeout_leaves_no_child_and_no_folder() {
    for (timeout, end) in [("1s", "wait"), ("1h", r#"kill -TERM "$!"; wait"#)] {
        let workspace = releases();
        let pid = workspace.path("pid").display().to_string();
        script(&workspace, "bin/kustomize", &format!("sleep 600 & echo $! > {pid}; wait"));
        let run = format!(
            r#"PATH="$1:$PATH" "$0" check --build --build-timeout {timeout} . &
               until [ -s {pid} ]; do sleep 0.1; done; {end}
               while ps -o state= -p "$(cat {pid})" | grep -qv Z; do sleep 0.1; done"#
        );
        let paths = [binary(), workspace.path("bin")];
        Run::of(workspace.command("timeout").args(["60", "sh", "-c", &run]).args(paths)).exits(0);
        assert_eq!(std::fs::read_dir(workspace.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn no_plugin_runs() {
    let workspace = Workspace::with(|path| path.starts_with("apps/bakery"));
    let mark = workspace.path("ran");
    script(&workspace, "plugin", &format!("touch {}; cat", mark.display()));
    let function = format!(
        "apiVersion: example.com/v1\nkind: Plugin\nmetadata:\n  name: p\n  annotations:\n    \
         config.kubernetes.io/function: 'exec: {{path: {}}}'\n",
        workspace.path("plugin").display()
    );
    workspace.write("apps/bakery/plugin.yaml", &function);
    workspace.append("apps/bakery/kustomization.yaml", "transformers: [plugin.yaml]\n");
    workspace
        .certwire("check --build .")
        .exits(1)
        .says(&["could not be built", "plugins disabled"]);
    assert!(!mark.exists());
}

#[test]
fn text_of_the_repository_is_never_a_flag() {
    let workspace = releases();
    workspace.append("releases/ferry.yaml", "  releaseName: --help\n");
    workspace.replace("releases/harbour.yaml", "chart: harbour", "chart: --help");
    workspace.write(
        "chart/kustomization.yaml",
        &format!("helmCharts: [{{name: ferry, repo: '{}', releaseName: --help}}]\n", workspace.url),
    );
    workspace.write(
        "base/kustomization.yaml",
        &format!("resources: ['{}/a/b.git?ref=--help']\n", workspace.url),
    );
    workspace.certwire("check --build .").exits(1).says(&[
        "`--help` is not the name of a release",
        "`--help` is not the name of a chart",
        "helm would take `--help`",
        "git would take",
    ]);
}

#[test]
fn nothing_outside_the_repository_is_read() {
    let workspace = Workspace::with(|_| false);
    std::fs::create_dir(workspace.path("repo/.git")).unwrap();
    let outside = workspace.path("vendor/zoo.yaml");
    workspace.write("up/kustomization.yaml", "resources: [../../vendor/zoo.yaml]\n");
    workspace
        .write("absolute/kustomization.yaml", &format!("resources: [{}]\n", outside.display()));
    workspace
        .write("link/kustomization.yaml", "configMapGenerator: [{name: a, files: [b=zoo.txt]}]\n");
    symlink(&outside, workspace.path("repo/link/zoo.txt")).unwrap();
    workspace.write(
        "home/kustomization.yaml",
        &format!(
            "helmGlobals: {{chartHome: ../../home}}\nhelmCharts: [{{name: ferry, repo: '{}'}}]\n",
            workspace.url
        ),
    );
    let report = workspace.certwire("check --build .").exits(1).stdout;
    assert_eq!(report.matches("outside the repository").count(), 4, "{report}");
}
