//! Whether the next commit of a cut-over is safe.

use serde_json::{Value, json};

use crate::shop::{BUNDLE, Ca, HOST, Shop, WEBHOOK, bundle};

const SAFE: &str = "it is safe to commit `cutover: 2`";
const STAGE: &str = "/metadata/annotations/certwire.dev~1cutover";
const MANAGER: &str = "/metadata/managedFields/0";

/// The pods have a pair from the returned CA, which the bundle has beside the new one.
fn at_stage_one() -> (Shop, Ca) {
    let (shop, old) = (Shop::new(), Ca::new(400));
    shop.serve(&["hook-a", "hook-b"], &old.issue(HOST, 200).pod);
    shop.set("Deployment/hook", "/spec/template/spec/volumes/0/secret/secretName", "old");
    shop.set("Certificate/hook-tls", STAGE, "stage-1");
    shop.set(WEBHOOK, BUNDLE, bundle(&[&old, &shop.ca]));
    (shop, old)
}

#[test]
fn a_settled_stage_is_safe_if_it_is_the_one_that_was_committed() {
    let (shop, _) = at_stage_one();
    shop.status(&["--set=cutover=1"]).says(0, &["Service shop/hook: stage 1", SAFE, "no findings"]);
    shop.status(&["--set=cutover=2"]).says(1, &["until stage 2 is applied"]);
    Shop::new().status(&["--set=cutover=1"]).says(1, &["until stage 1 is applied"]);
}

#[test]
fn it_waits_for_the_new_ca_and_returns_once_that_is_there() {
    let (shop, old) = at_stage_one();
    shop.set(WEBHOOK, BUNDLE, bundle(&[&old]));
    shop.status(&["--wait=1ms"]).says(1, &["has the new CA"]);
    shop.state.lock().unwrap().requests.clear();
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| shop.status(&["--wait=1h"]));
        while !shop.state.lock().unwrap().requests.iter().any(|it| it.ends_with("/portforward")) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        shop.set(WEBHOOK, BUNDLE, bundle(&[&old, &shop.ca]));
        waiting.join().unwrap().says(0, &[SAFE]);
    });
}

#[test]
fn it_waits_for_a_rollout_and_for_old_pods() {
    let (shop, _) = at_stage_one();
    shop.set("Deployment/hook", "/status/replicas", 3);
    shop.set("EndpointSlice/hook", "/endpoints/2/conditions/terminating", true);
    shop.status(&[]).says(1, &["Deployment shop/hook has rolled out", "its old pods are gone"]);
}

#[test]
fn it_waits_for_the_helm_upgrade_that_follows_the_certificates() {
    let (shop, _) = at_stage_one();
    let labels =
        json!({"helm.toolkit.fluxcd.io/name": "hook", "helm.toolkit.fluxcd.io/namespace": "apps"});
    shop.set(WEBHOOK, "/metadata/labels", labels);
    shop.add(
        "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, \
         metadata: {name: hook, namespace: apps, generation: 2}, \
         status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}",
    );
    shop.status(&[]).says(1, &["until HelmRelease apps/hook is Ready"]);
}

#[test]
fn only_a_rotators_bundle_may_lack_the_new_ca_at_stage_one() {
    let (shop, old) = at_stage_one();
    shop.set(WEBHOOK, BUNDLE, bundle(&[&old]));
    shop.set(WEBHOOK, "/metadata/annotations", Value::Null);
    shop.set(WEBHOOK, &format!("{MANAGER}/manager"), "hook-operator");
    shop.status(&[]).says(0, &[SAFE, "maybe hook-operator"]);
    shop.set("Certificate/hook-tls", STAGE, "stage-2");
    shop.status(&[]).says(1, &["has the new CA"]);
}

#[test]
fn a_client_side_applier_is_found_before_it_does_harm() {
    let (shop, _) = at_stage_one();
    shop.set(WEBHOOK, &format!("{MANAGER}/manager"), "helm-controller");
    let owned = shop.get(WEBHOOK, &format!("{MANAGER}/fieldsV1"));
    // cainjector has taken the field over, so only the leaf shows that the manifests have it.
    shop.set(WEBHOOK, &format!("{MANAGER}/fieldsV1"), json!({}));
    shop.status(&[]).says(0, &[SAFE]);
    shop.set(
        "Certificate/hook-tls",
        "/metadata/annotations/certwire.dev~1old-bundle",
        "in-manifests",
    );
    shop.status(&[]).says(1, &["warning[client-side-ca-bundle]", "applies Validating"]);
    shop.delete("Certificate/hook-tls");
    shop.set(WEBHOOK, &format!("{MANAGER}/fieldsV1"), owned);
    shop.set(WEBHOOK, "/metadata/annotations", Value::Null);
    shop.status(&[]).says(0, &["info[client-side-ca-bundle]", "nobody"]);
    shop.set(WEBHOOK, &format!("{MANAGER}/operation"), "Apply");
    shop.status(&[]).says(0, &["no findings"]);
}

#[test]
fn neither_argo_cd_nor_a_call_that_is_never_made_holds_a_stage_up() {
    let (shop, _) = at_stage_one();
    shop.set(
        "Certificate/hook-tls",
        "/metadata/annotations/certwire.dev~1old-bundle",
        "in-manifests",
    );
    shop.set(WEBHOOK, &format!("{MANAGER}/manager"), "argocd-controller");
    shop.add(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, \
         spec: {versions: [{name: v1}], conversion: {strategy: Webhook, \
         webhook: {clientConfig: {service: {namespace: shop, name: hook}}}}}}",
    );
    shop.status(&[]).says(0, &[SAFE, "not called", "no findings"]);
}
