//! New objects are applied in time, under Argo CD's and Helm's rules.

use serde_json::{Value, json};

use crate::install::*;
use crate::run::{Run, wired};

const OBJECTS: [(&str, &str); 4] = [
    ("Issuer", "hook-selfsigned"),
    ("Certificate", "hook-ca"),
    ("Issuer", "hook-ca"),
    ("Certificate", "hook-tls"),
];

fn with_pods_annotated(annotations: &str) -> String {
    let header = "kind: Deployment\nmetadata:\n";
    base().swap(header, &format!("{header}  annotations: {{{annotations}}}\n"))
}

fn annotated(run: &Run, key: &str) -> Value {
    json!(OBJECTS.map(|(kind, name)| run.get(kind, name)["metadata"]["annotations"][key].clone()))
}

fn waves(input: &str) -> Value {
    annotated(&wired(input, ""), "argocd.argoproj.io/sync-wave")
}

#[test]
fn an_install_with_one_wave_gets_none() {
    assert_eq!(waves(&with_certgen()), json!([null, null, null, null]));
}

#[test]
fn a_weight_is_a_wave_even_without_a_hook() {
    let input = with_pods_annotated("helm.sh/hook-weight: '-3'");
    assert_eq!(waves(&input), json!(["-4", "-4", "-3", "-3"]));
}

#[test]
fn a_pre_upgrade_hook_is_followed() {
    let run = wired(&with_pods_annotated("helm.sh/hook: pre-upgrade"), "");
    assert_eq!(annotated(&run, "helm.sh/hook"), json!(vec!["pre-upgrade"; 4]));
}

#[test]
fn the_ca_goes_first_where_a_later_wave_waits_for_its_issuer() {
    let input = with_pods_annotated("argocd.argoproj.io/sync-wave: '2'");
    assert_eq!(waves(&input), json!(["-1", "-1", null, null]));
    let cert_manager = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
        metadata: {name: certificates.cert-manager.io}\n";
    assert_eq!(waves(&input.and(cert_manager)), json!([null, null, null, null]));
}
