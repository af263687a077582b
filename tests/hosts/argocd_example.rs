//! The example's plugin, run in its application's folder as the sidecar would.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::wiring::*;
use crate::workspace::{Run, documents};

fn generate(sandbox: &Sandbox, folder: &str, namespace: &str) -> Run {
    let step = &sandbox.load("examples/argocd/plugin.yaml")[0]["spec"]["generate"];
    let words = list(&step["command"]).iter().chain(list(&step["args"]));
    let words: Vec<_> =
        words.map(|word| format!("'{}'", text(word).replace('\'', r"'\''"))).collect();
    sandbox.sh(&format!("cd {folder}; ARGOCD_APP_NAMESPACE={namespace} {}", words.join(" ")))
}

#[test]
fn the_example_application_renders_the_same_each_time() {
    let sandbox = Sandbox::new();
    let application = &sandbox.load("examples/argocd/application.yaml")[0];
    let folder = text(&application["spec"]["source"]["path"]);
    for namespace in ["library", ""] {
        let [first, second] =
            [(); 2].map(|()| generate(&sandbox, folder, namespace).exits(0).stdout);
        assert_eq!(wired_services(&documents(&first)), ["library/converter"]);
        assert_eq!(first, second);
    }
}

#[test]
fn a_config_file_in_the_application_is_used() {
    let (sandbox, folder) = (Sandbox::new(), "examples/conversion-webhook");
    let spec = json!({"clusterDomain": "example.net"});
    sandbox.function_config(&format!("{folder}/certwire.yaml"), spec);
    let objects = documents(&generate(&sandbox, folder, "").exits(0).stdout);
    assert!(dns_names(&objects).contains("converter.library.svc.example.net"));
}

#[test]
fn a_failed_build_fails_instead_of_pruning_the_application() {
    let sandbox = Sandbox::new();
    sandbox.kustomization("app", json!({"resources": ["missing.yaml"]}));
    assert_eq!(generate(&sandbox, "app", "").exits(2).stdout, "");
}
