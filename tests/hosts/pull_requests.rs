//! `--since`, and the comment for a pull request.

use crate::changes::releases;
use crate::workspace::{Run, Workspace};

pub fn commit(workspace: &Workspace) {
    workspace.tool("git", &["init", "--quiet"]);
    workspace.tool("git", &["add", "--all"]);
    workspace
        .tool("git", &["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm."]);
}

/// Both releases have a finding already.
fn committed() -> Workspace {
    let workspace = releases();
    commit(&workspace);
    workspace
}

fn check(workspace: &Workspace) -> Run {
    workspace.certwire("check --build --since HEAD .")
}

#[test]
fn only_what_a_change_can_affect_is_built_and_old_findings_pass() {
    let one = "1 HelmRelease; left out 1 finding";
    for (file, text, examined) in [
        ("README.md", "# A fleet\n", "the change affects no install"),
        ("releases/ferry.yaml", "  values: {a: b}\n", one),
        ("charts/ferry/templates/server.yaml", "# A comment\n", one),
        ("releases/kustomization.yaml", "# A comment\n", "2 HelmReleases; left out 2 findings"),
        ("clusters/one/apps.yaml", "  prune: true\n", "2 HelmReleases"),
    ] {
        let workspace = releases();
        workspace.write("README.md", "");
        commit(&workspace);
        workspace.append(file, text);
        if !examined.starts_with('2') {
            // A build of harbour would now fail.
            std::fs::remove_file(workspace.path("vendor/index.yaml")).unwrap();
        }
        check(&workspace).exits(0).says(&[examined]);
        assert_eq!(std::fs::read_dir(workspace.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn a_change_to_values_that_another_install_holds_is_followed() {
    let workspace = releases();
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: more, namespace: docks}\n\
               data: {values.yaml: 'validityDays: 900'}\n";
    workspace.write("settings/values.yaml", map);
    let definition = workspace.read("clusters/one/apps.yaml").replace("releases", "settings");
    workspace
        .write("clusters/one/settings.yaml", &definition.replace("name: apps", "name: settings"));
    workspace.append("releases/ferry.yaml", "  valuesFrom: [{kind: ConfigMap, name: more}]\n");
    commit(&workspace);
    workspace.replace("settings/values.yaml", "900", "5");
    check(&workspace).exits(1).says(&["is about to expire", "1 HelmRelease;"]);
}

#[test]
fn a_new_finding_fails_and_is_text_in_the_comment() {
    let workspace = committed();
    let webhook = "charts/ferry/templates/webhook.yaml";
    let name = "ValidatingWebhookConfiguration\nmetadata:\n  name: ";
    workspace.replace(
        webhook,
        &format!("{name}{{{{ .Release.Name }}}}"),
        &format!("{name}\"a\\n```\\n@all\""),
    );
    workspace.replace(webhook, "caBundle: {{ b64enc $ca.Cert }}", "caBundle: Cg==");
    let comment =
        workspace.certwire("check --build --since HEAD --format markdown .").exits(1).stdout;
    let outside_code: String = comment.split("\n````").step_by(2).collect();
    assert!(comment.contains("@all") && !outside_code.contains("@all"), "{comment}");
    assert!(comment.contains("**error** `"), "{comment}");
}

#[test]
fn a_render_shows_only_the_affected_installs() {
    let workspace = committed();
    workspace.append("releases/harbour.yaml", "  values: {replicas: 3}\n");
    let diff = workspace.certwire("render --diff --build --since HEAD .").exits(1).stdout;
    assert!(diff.contains("releases/harbour.yaml") && !diff.contains("ferry"), "{diff}");
}

#[test]
fn a_revision_is_never_a_flag() {
    let workspace = committed();
    workspace
        .certwire("check --build --since=--all .")
        .exits(2)
        .says(&["--since", "fetch that revision"]);
    releases().certwire("check --since HEAD .").exits(2).says(&["needs a Git repository"]);
}
