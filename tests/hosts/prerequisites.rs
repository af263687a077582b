//! cert-manager, where the repository installs it, and the order in which a new cluster starts.

use serde_json::json;

use crate::changes::{library, releases};
use crate::cluster::Cluster;
use crate::workspace::Workspace;

/// Has the cluster install cert-manager. `more` is further fields of that Flux Kustomization.
fn install(workspace: &Workspace, version: &str, injector_args: &str, more: &str) {
    let deployment = |name: &str, args: &str| {
        format!(
            "---\napiVersion: apps/v1\nkind: Deployment\n\
             metadata: {{name: {name}, namespace: cert-manager}}\n\
             spec: {{template: {{spec: {{containers: [{{name: main, args: [{args}], \
             image: 'quay.io/jetstack/cert-manager-{name}:{version}'}}]}}}}}}\n"
        )
    };
    let text = deployment("controller", "") + &deployment("cainjector", injector_args);
    workspace.write("infrastructure/cert-manager.yaml", &text);
    let definition = workspace.read("clusters/one/apps.yaml");
    let (head, _) = definition.split_once("  path:").unwrap();
    let head = head.replace("name: apps", "name: infrastructure");
    let text = format!("{head}  path: ./infrastructure\n  wait: true\n{more}");
    workspace.write("clusters/one/infrastructure.yaml", &text);
}

#[track_caller]
fn is_left(workspace: &Workspace, settings: &str, reason: &str) {
    let before = workspace.files();
    workspace.certwire(&format!("render --in-place --build {settings}.")).says(&[reason]);
    assert_eq!(workspace.files(), before);
}

#[test]
fn an_install_comes_to_wait_for_cert_manager() {
    for workspace in [library(), releases()] {
        install(&workspace, "v1.21.3", "", "");
        workspace.render().says(&["now waits for Flux Kustomization flux-system/infrastructure"]);
        let cluster = Cluster::build(&workspace, "one");
        let spec = &cluster.get("Kustomization", "flux-system", "apps")["spec"];
        assert_eq!(spec["dependsOn"], json!([{"name": "infrastructure"}]));
    }
}

#[test]
fn an_install_that_cert_manager_waits_for_is_left() {
    let workspace = library();
    install(&workspace, "v1.21.3", "", "  dependsOn: [{name: apps}]\n");
    is_left(&workspace, "", "since cert-manager waits for that");
}

#[test]
fn certificates_stay_out_of_the_apply_that_installs_cert_manager() {
    let workspace = library();
    install(&workspace, "v1.21.3", "", "");
    std::fs::remove_file(workspace.path("repo/clusters/one/infrastructure.yaml")).unwrap();
    workspace.write("infrastructure/kustomization.yaml", "resources: [cert-manager.yaml]\n");
    let index = "apps/library/production/kustomization.yaml";
    workspace.replace(index, "resources:\n", "resources:\n  - ../../../infrastructure\n");
    is_left(&workspace, "", "which also installs cert-manager");
}

#[test]
fn a_cainjector_that_would_not_inject_leaves_the_install() {
    for (args, reason) in [
        ("--namespace=cert-manager", "reads only the namespace cert-manager"),
        ("--enable-certificates-data-source=false", "does not inject from Certificates"),
        (
            "--enable-validatingwebhookconfigurations-injectable=false",
            "does not inject into the kind",
        ),
    ] {
        let workspace = releases();
        install(&workspace, "v1.21.3", args, "");
        is_left(&workspace, "", reason);
        let report = workspace.certwire("check --build .").stdout;
        assert!(!report.contains("fixes this"), "{report}");
    }
}

#[test]
fn a_cainjector_that_replaces_bundles_cannot_stage() {
    for (version, args, reason) in [
        ("v1.18.2", "", "older than 1.19"),
        ("v1.21.3", "--feature-gates=CAInjectorMerging=false", "CAInjectorMerging turned off"),
    ] {
        let workspace = releases();
        install(&workspace, version, args, "");
        is_left(&workspace, "--set cutover=1 ", reason);
    }
}

#[test]
fn certificates_get_the_namespace_that_helm_would_make_too_late() {
    let workspace = releases();
    let fields = "  targetNamespace: quay\n  install: {createNamespace: true}\n";
    workspace.append("releases/ferry.yaml", fields);
    workspace.replace("releases/kustomization.yaml", "namespace: docks\n", "");
    workspace.render().says(&["Namespace quay is added"]);
    assert!(workspace.tool("kustomize", &["build", "releases"]).contains("kind: Namespace"));
}
