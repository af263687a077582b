//! `render --in-place --build`, kind by kind.

use crate::cluster::Cluster;
use crate::workspace::Workspace;

const ROTATOR_RIGHTS: &str = "\
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ferry}
rules:
- {apiGroups: [''], resources: [secrets], verbs: [get, create, update]}
- {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ferry}
roleRef: {kind: ClusterRole, name: ferry}
subjects: [{kind: ServiceAccount, name: default, namespace: docks}]
";

/// A cluster whose Flux Kustomization builds `path`. `more` is further fields of its `spec`.
pub fn deploy(workspace: &Workspace, cluster: &str, path: &str, more: &str) {
    let text = format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: apps, namespace: flux-system}}\n\
         spec:\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: ./{path}\n{more}"
    );
    workspace.write(&format!("clusters/{cluster}/apps.yaml"), &text);
}

/// One cluster with the example's two HelmReleases.
pub fn releases() -> Workspace {
    let workspace =
        Workspace::with(|path| path.starts_with("releases") || path.starts_with("charts"));
    deploy(&workspace, "one", "releases", "");
    workspace
}

/// One cluster with the example's production overlay of a base.
pub fn library() -> Workspace {
    let workspace =
        Workspace::with(|path| path.starts_with("apps/library") && !path.contains("staging"));
    deploy(&workspace, "one", "apps/library/production", "");
    workspace
}

/// Has the chart repository serve harbour with one of its files changed.
fn change_harbour(workspace: &Workspace, file: &str, from: &str, to: &str) {
    workspace.replace(&format!("../vendor/harbour/{file}"), from, to);
    workspace.publish("../vendor/harbour");
}

#[test]
fn a_flux_prefix_replaces_the_kustomizations_own() {
    let workspace = library();
    workspace.append("clusters/one/apps.yaml", "  namePrefix: town-\n");
    workspace.render().says(&["listed in Flux Kustomization flux-system/apps"]);
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["library/town-library"]);
}

#[test]
fn a_base_with_no_namespace_keeps_its_references() {
    let workspace = library();
    workspace.replace("apps/library/base/install.yaml", "\n  namespace: library\n", "\n");
    workspace.render();
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["library/city-library"]);
}

#[test]
fn patches_follow_a_patch_that_would_undo_them() {
    let workspace = library();
    let patch = r#"[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "Cg=="}]"#;
    let entry =
        format!("  - target: {{kind: ValidatingWebhookConfiguration}}\n    patch: '{patch}'\n");
    workspace.append("apps/library/production/kustomization.yaml", &entry);
    workspace.render().says(&["a Component and patches"]);
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["library/city-library"]);
}

#[test]
fn a_stale_component_shows_in_the_diff_and_is_renewed() {
    let workspace = library();
    workspace.render();
    workspace.replace("apps/library/base/install.yaml", "name: library\n", "name: lending\n");
    workspace.certwire("check --build .").exits(1).says(&["could not be built"]);
    workspace.certwire("render --diff --build .").exits(1).says(&["+  - city-lending.library.svc"]);
    workspace.render();
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["library/city-lending"]);
    assert_eq!(Cluster::build(&workspace, "one").all("Certificate").count(), 2);
}

#[test]
fn what_is_no_longer_needed_is_taken_out() {
    let workspace = releases();
    workspace.replace("releases/kustomization.yaml", "  - harbour.yaml\n", "");
    let before = workspace.files();
    workspace.render();
    workspace.write("charts/ferry/templates/webhook.yaml", "");
    workspace.render().says(&["no longer needed"]);
    let mut after = workspace.files();
    after.insert(
        "charts/ferry/templates/webhook.yaml".into(),
        before["charts/ferry/templates/webhook.yaml"].clone(),
    );
    assert_eq!(after, before);
}

#[test]
fn clusters_that_share_a_release_each_get_their_own_names() {
    let workspace = releases();
    deploy(&workspace, "two", "releases", "  targetNamespace: piers\n");
    let shared = workspace.read("releases/ferry.yaml");
    workspace.render();
    assert_eq!(workspace.read("releases/ferry.yaml"), shared);
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["docks/ferry", "docks/harbour"]);
    assert_eq!(Cluster::build(&workspace, "two").wired(), ["piers/ferry", "piers/harbour"]);
    workspace.certwire("check --build .").exits(0).says(&["no findings"]);
}

#[test]
fn values_that_do_not_pass_check_give_way_to_post_renderers() {
    let workspace = releases();
    change_harbour(&workspace, "templates/certificate.yaml", ".svc", ".example.com");
    workspace.render().says(&["Flux 2.9", "san-mismatch"]);
    assert!(!workspace.read("releases/harbour.yaml").contains("certManager"));
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["docks/ferry", "docks/harbour"]);
}

#[test]
fn a_file_in_a_config_map_keeps_its_last_line_break() {
    let workspace = releases();
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  server.yaml: |\n    port: 8443\n    \
        enableCertRotation: true\n";
    workspace.write("charts/ferry/templates/settings.yaml", settings);
    // With no Secret in the chart, the server makes its own pair until that file says otherwise.
    let webhook = include_str!("../../examples/repository/repo/apps/museum/install.yaml")
        .rsplit("---\n")
        .next()
        .unwrap()
        .to_owned();
    let webhook = webhook
        .replace("name: museum", "name: ferry")
        .replace("namespace: museum", "namespace: docks");
    workspace.write("charts/ferry/templates/webhook.yaml", &format!("{webhook}{ROTATOR_RIGHTS}"));
    let server = "charts/ferry/templates/server.yaml";
    workspace.replace(
        server,
        "volumeMounts:\n",
        "volumeMounts:\n            - {name: settings, mountPath: /etc/ferry}\n",
    );
    workspace.replace(server, "args:\n", "args:\n            - --config=/etc/ferry/server.yaml\n");
    workspace.append(server, "        - {name: settings, configMap: {name: settings}}\n");
    workspace.render();
    let cluster = Cluster::build(&workspace, "one");
    let file = &cluster.get("ConfigMap", "docks", "settings")["data"]["server.yaml"];
    assert_eq!(file, "port: 8443\nenableCertRotation: false\n");
}

#[test]
fn a_word_that_only_a_template_names_is_found() {
    let workspace = releases();
    for file in ["templates/certificate.yaml", "templates/webhook.yaml", "templates/server.yaml"] {
        change_harbour(
            &workspace,
            file,
            ".Values.webhook.certManager.enabled",
            r#"(eq .Values.webhook.issuance "CertManager")"#,
        );
    }
    change_harbour(&workspace, "values.yaml", "certManager:\n    enabled: false", "issuance: job");
    workspace.render().says(&["webhook.issuance=CertManager, webhook.patch.enabled=false"]);
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["docks/ferry", "docks/harbour"]);
}

#[test]
fn hooks_that_a_post_renderer_cannot_see_are_left() {
    let workspace = releases();
    change_harbour(&workspace, "templates/certificate.yaml", ".svc", ".example.com");
    workspace.append("releases/harbour.yaml", "  postRenderStrategy: nohooks\n");
    let before = workspace.read("releases/harbour.yaml");
    workspace.render().says(&["left untouched", "is a hook", "san-mismatch"]);
    assert_eq!(workspace.read("releases/harbour.yaml"), before);
}

#[test]
fn values_that_cannot_be_read_keep_a_release_as_it_is() {
    let workspace = releases();
    workspace.append("releases/harbour.yaml", "    - {kind: Secret, name: elsewhere}\n");
    let before = workspace.read("releases/harbour.yaml");
    workspace.render().says(&["left untouched", "Secret elsewhere", "only in part"]);
    assert_eq!(workspace.read("releases/harbour.yaml"), before);
}

#[test]
fn variables_and_a_parents_patches_reach_the_release() {
    let workspace = releases();
    workspace.write("clusters/one/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: flux-system}\ndata: {folder: releases}\n");
    workspace.append("releases/ferry.yaml", "  releaseName: ${folder}-${boat:=raft}\n");
    workspace.append("clusters/one/apps.yaml", "  postBuild:\n    substituteFrom: [{kind: ConfigMap, name: settings}]\n  patches:\n    - target: {kind: HelmRelease, name: harbour}\n      patch: '{kind: HelmRelease, metadata: {name: x}, spec: {targetNamespace: quay}}'\n");
    workspace
        .certwire("check --build .")
        .says(&["Secret docks/releases-raft-cert", "Job quay/quay-harbour-certgen-create"]);
}

#[test]
fn nothing_outside_the_given_paths_is_written() {
    let workspace = releases();
    std::fs::create_dir(workspace.path("repo/.git")).unwrap();
    let before = workspace.files();
    workspace
        .certwire("render --in-place --build clusters")
        .exits(0)
        .says(&["outside the given paths"]);
    let changed: Vec<_> = workspace
        .files()
        .into_iter()
        .filter(|(name, text)| before.get(name) != Some(text))
        .map(|(name, _)| name)
        .collect();
    assert_eq!(changed, ["clusters/one/apps.yaml"]);
}
