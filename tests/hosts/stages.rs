//! A cut-over in a repository: what each stage needs of Flux, and each environment at its own.

use serde_json::Value;

use crate::changes::{deploy, releases};
use crate::cluster::Cluster;
use crate::workspace::Workspace;

const FERRY: &str = "releases/ferry.yaml";

/// The example's releases, where ferry keeps the pair that the cluster has.
fn with_lookup() -> Workspace {
    let (workspace, file) = (releases(), "charts/ferry/templates/webhook.yaml");
    let kept = |key, new| format!("index $live {key:?} | default (b64enc {new})");
    let lookup = r#"{{- $name := printf "%s-cert" .Release.Name }}
{{- $live := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
"#;
    workspace.replace(file, "apiVersion: v1\n", lookup);
    workspace.replace(file, "\ndata:\n", "\ndata:\n  ca.crt: {{ b64enc $ca.Cert }}\n");
    for (key, new) in [("tls.crt", "$pair.Cert"), ("tls.key", "$pair.Key"), ("ca.crt", "$ca.Cert")]
    {
        workspace.replace(file, &format!("b64enc {new}"), &kept(key, new));
    }
    workspace
}

fn stage(number: u8) -> String {
    format!("render --in-place --build --set cutover={number} .")
}

fn ferry(workspace: &Workspace, cluster: &str) -> Value {
    Cluster::build(workspace, cluster).get("HelmRelease", "docks", "ferry")["spec"].clone()
}

#[test]
fn a_cut_over_is_staged_with_post_renderers_and_stays_with_them() {
    let workspace = with_lookup();
    for number in [1, 2] {
        workspace.certwire(&stage(number)).exits(0).says(&["wrote releases/ferry.yaml"]);
        workspace.certwire(&stage(number).replace("--in-place", "--diff")).exits(0);
        Cluster::build(&workspace, "one").get("Secret", "docks", "ferry-cert");
        assert_eq!(ferry(&workspace, "one")["upgrade"]["serverSideApply"], "enabled");
    }
    workspace.render();
    assert!(!workspace.read("releases/harbour.yaml").contains("certManager"));
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["docks/ferry", "docks/harbour"]);
    // Staging a later install does not take these back.
    workspace.certwire("render --diff --build --set cutover=1 .").exits(0);
}

#[test]
fn a_chart_that_mints_a_pair_at_each_upgrade_is_not_staged() {
    let workspace = releases();
    workspace.leaves(FERRY, &stage(1), "a new pair in Secret docks/ferry-cert at each upgrade");
}

#[test]
fn a_release_that_must_stay_client_side_is_not_staged() {
    let workspace = with_lookup();
    workspace.append(FERRY, "  upgrade: {serverSideApply: disabled}\n");
    workspace.leaves(FERRY, &stage(1), "Helm would apply it client-side");
}

#[test]
fn drift_detection_ignores_a_bundle_only_while_it_has_two_writers() {
    let workspace = with_lookup();
    workspace.append(FERRY, "  driftDetection:\n    mode: enabled\n");
    workspace.certwire(&stage(1)).exits(0);
    let rules = || ferry(&workspace, "one")["driftDetection"]["ignore"].clone();
    assert_eq!(rules()[0]["paths"][0], "/webhooks/0/clientConfig/caBundle");
    workspace.certwire(&stage(2)).exits(0);
    assert_eq!(rules(), Value::Null);
}

/// Two clusters whose overlays share the releases. Each has the stage that is given for it.
fn environments(stages: [u8; 2]) -> Workspace {
    let workspace = with_lookup();
    std::fs::create_dir(workspace.path("repo/.git")).unwrap();
    for (name, stage) in ["one", "two"].into_iter().zip(stages) {
        deploy(&workspace, name, &format!("overlays/{name}"), "");
        let settings = format!(
            "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {{name: certs}}\n\
             spec: {{cutover: {stage}}}\n"
        );
        workspace.write(&format!("overlays/{name}/certwire.yaml"), &settings);
        let index = format!("overlays/{name}/kustomization.yaml");
        workspace.write(&index, "resources:\n  - ../../releases\n");
    }
    workspace
}

#[test]
fn staging_is_at_stage_two_while_production_has_not_begun() {
    let workspace = environments([2, 0]);
    let untouched = ferry(&workspace, "two");
    workspace.render().says(&["stage 2 of its cut-over"]);
    assert_eq!(ferry(&workspace, "two"), untouched);
    assert_eq!(Cluster::build(&workspace, "two").all("Certificate").count(), 0);
    assert_eq!(Cluster::build(&workspace, "one").all("Certificate").count(), 4);

    workspace.replace("overlays/two/certwire.yaml", "cutover: 0", "cutover: 1");
    workspace.replace("overlays/one/certwire.yaml", "cutover: 2", "");
    workspace.render();
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["docks/ferry", "docks/harbour"]);
    let second = Cluster::build(&workspace, "two");
    let webhook = &second.get("ValidatingWebhookConfiguration", "docks", "ferry")["webhooks"][0];
    assert!(webhook["clientConfig"]["caBundle"].is_string());
}

#[test]
fn one_folder_gets_what_it_gets_with_all_others() {
    let [whole, part] = [(); 2].map(|()| environments([2, 1]));
    whole.render();
    part.certwire("render --in-place --build overlays/one").exits(0);
    let of_first = |workspace: &Workspace| {
        let files = workspace.files().into_iter();
        files.filter(|(name, _)| name.starts_with("overlays/one")).collect::<Vec<_>>()
    };
    assert_eq!(of_first(&part), of_first(&whole));
    assert!(of_first(&part).len() > 2);
}

#[test]
fn settings_among_applied_files_are_marked_as_local() {
    let workspace = Workspace::with(|path| path.starts_with("apps/post"));
    deploy(&workspace, "one", "apps/post", "");
    let settings = "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata:\n  name: certs\n";
    workspace.write("apps/post/certwire.yaml", settings);
    workspace.render().says(&["is now marked as not to be applied"]);
    assert_eq!(Cluster::build(&workspace, "one").all("Certwire").count(), 0);
}
