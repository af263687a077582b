//! A second `render --in-place --build` keeps what is the user's, and what the first decided.

use serde_json::Value;

use crate::changes::{library, releases};
use crate::cluster::Cluster;
use crate::workspace::Workspace;

const COMPONENT: &str = "apps/library/production/certwire";
const BASE: &str = "apps/library/base/install.yaml";

fn issuance(workspace: &Workspace) -> Vec<Value> {
    let cluster = Cluster::build(workspace, "one");
    cluster.all("Issuer").chain(cluster.all("Certificate")).cloned().collect()
}

#[test]
fn what_a_user_adds_to_a_component_stays() {
    let workspace = library();
    workspace.render();
    let index = format!("{COMPONENT}/kustomization.yaml");
    let mine = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: mine}\n";
    let patch =
        "- target: {kind: Deployment}\n  patch: '- {op: add, path: /spec/paused, value: true}'\n";
    workspace.write(&format!("{COMPONENT}/mine.yaml"), mine);
    workspace.write(&format!("{COMPONENT}/NOTES.md"), "Ask before you change this.\n");
    workspace.replace(&index, "resources:\n", "resources:\n- mine.yaml\n");
    workspace.replace(&index, "patches:\n", &format!("patches:\n{patch}"));
    workspace.append(&index, "images:\n- {name: absent, newTag: v2}\n");
    workspace.certwire("render --in-place --build --set certificate.duration=9000h .").exits(0);

    let cluster = Cluster::build(&workspace, "one");
    assert_eq!(cluster.wired(), ["library/city-library"]);
    assert!(cluster.all("Certificate").any(|it| it["spec"]["duration"] == "9000h"));
    assert_eq!(cluster.get("Deployment", "library", "city-library")["spec"]["paused"], true);
    cluster.get("ConfigMap", "library", "city-mine");
    assert!(workspace.read(&index).contains("newTag: v2"));
    assert!(workspace.read(&format!("{COMPONENT}/NOTES.md")).starts_with("Ask"));
}

#[test]
fn a_users_post_renderer_patch_and_document_stay() {
    let workspace = releases();
    workspace.render();
    let patch =
        "{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}";
    let mine = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: mine}\n";
    let text = workspace.read("releases/ferry.yaml");
    let entry = text.lines().find(|line| line.trim_start().starts_with("- patch:")).unwrap();
    let indent = &entry[..entry.find('-').unwrap()];
    workspace.replace(
        "releases/ferry.yaml",
        "patches:\n",
        &format!("patches:\n{indent}- {patch}\n"),
    );
    workspace.append("releases/ferry-certificates.yaml", mine);
    workspace.append("releases/ferry.yaml", "  releaseName: raft\n");
    workspace.render();
    assert!(workspace.read("releases/ferry.yaml").contains(patch));
    assert!(workspace.read("releases/ferry-certificates.yaml").contains("{name: mine}"));
}

#[test]
fn a_line_added_to_a_generated_patch_leaves_the_install() {
    let workspace = library();
    workspace.render();
    let is_patch = |name: &String| name.starts_with(COMPONENT) && name.contains("deployment");
    let patch = workspace.files().into_keys().find(is_patch).unwrap();
    workspace.append(&patch, "- {op: add, path: /spec/paused, value: true}\n");
    let before = workspace.files();
    workspace
        .certwire("render --in-place --build --set certificate.duration=9000h .")
        .says(&["/spec/paused", "move it into a patch of your own"]);
    assert_eq!(workspace.files(), before);
}

#[test]
fn settings_that_are_not_given_again_are_read_back() {
    let vault = "--set issuerRef.name=vault --set issuerRef.kind=ClusterIssuer";
    let own = "--set certificate.duration=9000h --set restartOnRenewal=true --set labels.team=a";
    for settings in [vault, own] {
        for workspace in [library(), releases()] {
            workspace.certwire(&format!("render --in-place --build {settings} .")).exits(0);
            workspace.certwire("render --diff --build .").exits(0);
        }
    }
}

#[test]
fn the_ca_outlives_a_renamed_service() {
    let workspace = library();
    workspace.render();
    let cas = || {
        let all = issuance(&workspace).into_iter();
        all.filter(|it| it["spec"]["isCA"] == true).collect::<Vec<_>>()
    };
    let before = cas();
    workspace.replace(
        BASE,
        "kind: Service\nmetadata:\n  name: library",
        "kind: Service\nmetadata:\n  name: hook",
    );
    workspace.replace(BASE, "service:\n        name: library", "service:\n        name: hook");
    workspace.render();
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["library/city-hook"]);
    assert_eq!((cas(), before.len()), (before, 1));
}

#[test]
fn a_vendors_issuer_with_certwires_name_is_made_way_for() {
    let workspace = library();
    workspace.render();
    let before = issuance(&workspace);
    let signer = before.iter().find(|it| it["spec"]["ca"].is_object()).unwrap();
    let name = signer["metadata"]["name"].as_str().unwrap().trim_start_matches("city-");
    workspace.append(
        BASE,
        &format!(
            "---\napiVersion: cert-manager.io/v1\nkind: Issuer\n\
             metadata: {{name: {name}, namespace: library}}\nspec: {{selfSigned: {{}}}}\n"
        ),
    );
    workspace.render().says(&["the vendor has taken its name"]);
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["library/city-library"]);
    assert!(issuance(&workspace).iter().any(|it| it["spec"] == signer["spec"]));
}

#[test]
fn what_was_generated_stays_while_its_server_cannot_be_wired() {
    let workspace = library();
    workspace.render();
    let reader = "---\napiVersion: example.com/v1\nkind: Reader\n\
                  metadata: {name: reader, namespace: library}\nspec: {secretName: library-cert}\n";
    workspace.append(BASE, reader);
    let before = workspace.files();
    workspace.certwire("render --in-place --build .").says(&["Reader"]);
    assert_eq!(workspace.files(), before);
}

#[test]
fn a_bump_that_changes_nothing_about_tls_makes_nothing_stale() {
    let workspace = releases();
    let labels = "metadata:\n  labels: {helm.sh/chart: 'ferry-{{ .Chart.Version }}'}\n  name:";
    for file in ["server", "webhook"] {
        workspace.replace(
            &format!("charts/ferry/templates/{file}.yaml"),
            "metadata:\n  name:",
            labels,
        );
    }
    workspace.render();
    workspace.replace("charts/ferry/Chart.yaml", "\nversion: ", "\nversion: 1");
    workspace.certwire("render --diff --build .").exits(0);
}

#[test]
fn a_rename_in_the_chart_fails_the_post_renderer() {
    let workspace = releases();
    workspace.render();
    let name = "ValidatingWebhookConfiguration\nmetadata:\n  name: ";
    workspace.replace("charts/ferry/templates/webhook.yaml", name, &format!("{name}new-"));
    workspace.certwire("check --build .").exits(1).says(&["run-certwire-render-again"]);
    workspace.render();
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["docks/ferry", "docks/harbour"]);
}

#[test]
fn a_skipped_server_loses_all_that_was_generated_for_it() {
    let workspace = releases();
    let before = workspace.read("releases/ferry.yaml");
    workspace.render();
    workspace.write(
        "certwire.yaml",
        "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {name: certs}\n\
         spec: {services: [{name: docks/ferry, skip: true}]}\n",
    );
    workspace.render().says(&["deleted releases/ferry-certificates.yaml"]);
    assert_eq!(workspace.read("releases/ferry.yaml"), before);
}

#[test]
fn a_renamed_service_keeps_its_ca_by_an_earlier_overlay_or_by_a_setting() {
    let workspace = library();
    let overlay = format!("overlay {BASE} --output tls");
    workspace.certwire(&overlay).exits(0);
    workspace.replace(BASE, "name: library\n", "name: lending\n");
    workspace.certwire(&overlay).exits(0);
    let in_overlay = workspace.files().into_iter().filter(|(name, _)| name.starts_with("tls/"));
    let in_overlay: String = in_overlay.map(|(_, text)| text).collect();
    workspace.write(
        "../settings.yaml",
        "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {name: certs}\n\
         spec: {services: [{name: library/lending, caName: library-ca}]}\n",
    );
    let stream = workspace.certwire(&format!("render --config ../settings.yaml {BASE}")).stdout;
    for output in [in_overlay, stream] {
        assert!(
            output.contains("commonName: library-ca") && !output.contains("lending-ca"),
            "{output}"
        );
    }
}
