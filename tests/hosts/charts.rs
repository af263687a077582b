//! Where charts and their values come from.

use serde_json::json;

use crate::changes::releases;
use crate::workspace::{OCI_MANIFEST, Workspace, digest};

const SWITCHED: &str = "webhook.certManager.enabled=true, webhook.patch.enabled=false";

fn harbour(workspace: &Workspace, spec: &str) {
    let head =
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: harbour}\n";
    workspace.write("releases/harbour.yaml", &format!("{head}spec:\n{spec}"));
}

fn local(path: &str, more: &str) -> String {
    format!(
        "  chart:\n    spec: {{chart: {path}, sourceRef: {{kind: GitRepository, name: flux-system}}, {more}}}\n"
    )
}

/// Lays harbour out as a registry serves it.
fn push(workspace: &Workspace) {
    let store = |name: &str, bytes: &[u8]| {
        let path = workspace.path("vendor/v2/charts/harbour").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    let blob = |kind: &str, bytes: &[u8]| {
        store(&format!("blobs/{}", digest(bytes)), bytes);
        json!({"mediaType": format!("application/vnd.cncf.helm.{kind}"), "digest": digest(bytes), "size": bytes.len()})
    };
    let archive = std::fs::read(workspace.path("vendor/harbour-2.1.0.tgz")).unwrap();
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": OCI_MANIFEST,
        "config": blob("config.v1+json", br#"{"apiVersion": "v2", "name": "harbour", "version": "2.1.0"}"#),
        "layers": [blob("chart.content.v1.tar+gzip", &archive)],
    });
    let manifest = manifest.to_string().into_bytes();
    for reference in ["2.1.0", &digest(&manifest)] {
        store(&format!("manifests/{reference}"), &manifest);
    }
}

#[test]
fn a_chart_comes_from_a_registry() {
    let workspace = releases();
    push(&workspace);
    harbour(&workspace, "  chartRef: {kind: OCIRepository, name: harbour}\n");
    let source = format!(
        "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {{name: harbour}}\n\
         spec: {{url: '{}/charts/harbour', insecure: true, ref: {{tag: 2.1.0}}}}\n",
        workspace.url.replace("http", "oci")
    );
    workspace.append("releases/charts.yaml", &source);
    workspace.render().says(&[SWITCHED]);
}

#[test]
fn a_local_chart_gets_its_dependency_and_that_its_values() {
    let workspace = releases();
    let chart = format!(
        "apiVersion: v2\nname: port\nversion: 1.0.0\n\
         dependencies: [{{name: harbour, alias: inner, version: 2.1.0, repository: '{}'}}]\n",
        workspace.url
    );
    workspace.write("charts/port/Chart.yaml", &chart);
    harbour(&workspace, &local("charts/port", ""));
    workspace
        .render()
        .says(&["inner.webhook.certManager.enabled=true, inner.webhook.patch.enabled=false"]);
    assert_eq!(std::fs::read_dir(workspace.path("repo/charts/port")).unwrap().count(), 1);
}

#[test]
fn values_files_and_target_paths_count() {
    let workspace = releases();
    workspace.tool("cp", &["-R", "../vendor/harbour", "charts"]);
    workspace.write("charts/ours.yaml", "webhook: {certManager: {enabled: true}}\n");
    let files =
        local("charts/harbour", "valuesFiles: [charts/harbour/values.yaml, charts/ours.yaml]");
    let from = "  valuesFrom:\n    \
        - {kind: ConfigMap, name: harbour-values, valuesKey: jobs, targetPath: webhook.patch.enabled}\n";
    workspace.replace("releases/kustomization.yaml", "literals: [", "literals: [jobs=false, ");
    harbour(&workspace, &files);
    let graph = || workspace.certwire("graph --build .").exits(0).stdout;
    assert!(graph().contains("Certificate docks/harbour"));
    workspace.certwire("check --build .").says(&["harbour-certgen-patch"]);
    workspace.write("charts/ours.yaml", "{}\n");
    harbour(&workspace, &(files + from));
    assert!(!graph().contains("certgen"));
}

#[test]
fn values_that_bring_a_warning_are_taken_only_where_a_recipe_knows_no_other_way() {
    let workspace = releases();
    workspace.tool("cp", &["-R", "../vendor/harbour", "charts"]);
    workspace.replace("charts/harbour/templates/certificate.yaml", "  renewBefore: 87600h\n", "");
    harbour(&workspace, &local("charts/harbour", ""));
    let warning = "`check` finds leaf-outlives-ca";
    let run =
        workspace.certwire("render --diff --build .").says(&["not by the chart's values", warning]);
    assert!(!run.stdout.contains("certManager"), "{}", run.stdout);

    workspace.write(
        "certwire.yaml",
        "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {name: certs}\nspec:\n  recipes:\n  \
         - {name: Harbour, match: [{image: harbour/webhook}], chartValues: [webhook.certManager.enabled=true]}\n",
    );
    workspace.render().says(&[SWITCHED, &format!("warning: {warning}")]);
}
