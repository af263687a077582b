//! Each fault of a live cluster gives its finding, and no other.

use serde_json::{Value, json};

use crate::api_server::Pod;
use crate::shop::{BUNDLE, Ca, HOST, Shop, WEBHOOK, bundle, encode};

const PODS: &[&str] = &["hook-a", "hook-b"];
const API_SERVICE: &str = "
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.example.com}
spec: {group: example.com, insecureSkipTLSVerify: true, service: {namespace: shop, name: hook}}
status:
  conditions: [{type: Available, status: 'False', reason: FailedDiscoveryCheck, message: bad status}]
";

/// `status` must find just `rules`, and so must `check` on a dump if the fault shows there.
#[track_caller]
fn finds(shop: &Shop, rules: &[&str], words: &[&str], is_in_dump: bool) {
    let (run, dumped) = (shop.status(&[]), shop.on_dump(&["check"]));
    run.says(1, words);
    assert_eq!(run.rules(), rules, "{}", run.text);
    assert_eq!(dumped.rules(), if is_in_dump { rules } else { &[] }, "{}", dumped.text);
}

#[test]
fn a_healthy_cluster_has_no_finding() {
    let shop = Shop::new();
    let run = shop.status(&[]);
    run.says(
        0,
        &["shop/hook  validating hook  yes       cert-manager  20", " leaf\n", "no findings"],
    );
}

#[test]
fn a_dump_has_no_false_alarm_and_the_issued_expiry() {
    let shop = Shop::new();
    let (old, new) = (shop.ca.issue(HOST, 1), shop.ca.issue(HOST, 200));
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {
            "name": "hook-tls",
            "namespace": "shop",
            "annotations": {"cert-manager.io/certificate-name": "hook-tls"},
        },
        "data": {"cert": encode(&old.pem), "tls.crt": encode(&new.pem), "tls.key": encode(&new.key)},
    });
    shop.add(&secret.to_string());
    shop.set("Certificate/hook-tls", "/status/notAfter", Value::Null);
    shop.on_dump(&["check"]).says(0, &["no findings"]);
    shop.on_dump(&["graph", "--format=json"]).says(0, &[&new.end.date().to_string()]);
}

#[test]
fn a_bundle_with_another_ca() {
    let shop = Shop::new();
    shop.set(WEBHOOK, BUNDLE, bundle(&[&Ca::new(3000)]));
    finds(&shop, &["untrusted-certificate"], &["signed by no CA in the bundle", "hook  no "], true);
}

#[test]
fn one_pod_of_two_that_cannot_be_verified() {
    let shop = Shop::new();
    shop.serve(&["hook-b"], &shop.ca.issue("other.shop.svc", 301).pod);
    finds(&shop, &["untrusted-certificate"], &["Pod shop/hook-b is for other names"], false);
    shop.serve(&["hook-b"], &Pod::Plain);
    finds(&shop, &["untrusted-certificate"], &["Pod shop/hook-b does not speak TLS"], false);
}

#[test]
fn a_pod_with_an_old_pair() {
    let shop = Shop::new();
    shop.serve(&["hook-b"], &shop.ca.issue(HOST, 100).pod);
    let words = ["Pod shop/hook-b presents an old pair, which expires in 100 days"];
    finds(&shop, &["stale-certificate"], &words, false);
    shop.delete("CertificateRequest/hook-tls-1");
    finds(&shop, &["stale-certificate"], &words, false);
}

#[test]
fn a_leaf_is_expiring_only_once_its_renewal_is_overdue() {
    let shop = Shop::new();
    let with = |days| {
        let pair = shop.ca.issue(HOST, days);
        shop.record(&pair);
        shop.serve(PODS, &pair.pod);
    };
    with(20);
    shop.status(&[]).says(0, &["no findings"]);
    with(3);
    finds(&shop, &["expiring-certificate"], &["warning[", "expires in 3 days"], true);
    shop.status(&["--fail-on=error"]).says(0, &[]);
    with(-3);
    finds(&shop, &["expiring-certificate"], &["error[", "expired 2 days ago"], true);
}

#[test]
fn a_ca_that_expires_before_its_leaf() {
    let (shop, ca) = (Shop::new(), Ca::new(10));
    let pair = ca.issue(HOST, 300);
    shop.record(&pair);
    shop.serve(PODS, &pair.pod);
    shop.set(WEBHOOK, BUNDLE, bundle(&[&shop.ca, &ca]));
    finds(&shop, &["expiring-certificate"], &["the CA of hook.shop.svc expires in 10 days"], true);
}

#[test]
fn a_bundle_that_was_never_injected() {
    let shop = Shop::new();
    shop.set(WEBHOOK, BUNDLE, Value::Null);
    finds(&shop, &["uninjected-ca-bundle"], &["never injected"], true);
}

#[test]
fn a_certificate_that_is_not_ready() {
    let shop = Shop::new();
    let condition = json!([{"type": "Ready", "status": "False", "reason": "No\u{1b}[31mIssuer"}]);
    shop.set("Certificate/hook-ca", "/status/conditions", condition);
    finds(&shop, &["unready-certificate"], &["Certificate shop/hook-ca is not Ready: No\\"], true);
}

#[test]
fn a_service_with_no_pod_and_one_that_is_gone() {
    let shop = Shop::new();
    shop.set("EndpointSlice/hook", "/endpoints", Value::Null);
    finds(&shop, &["unready-service"], &["no ready pod"], true);
    shop.delete("Service/hook");
    finds(&shop, &["dangling-service"], &["Service shop/hook is gone"], true);
}

#[test]
fn an_api_service_that_is_neither_available_nor_verified() {
    let shop = Shop::new();
    shop.add(API_SERVICE);
    let run = shop.status(&[]);
    run.says(1, &["FailedDiscoveryCheck: bad status", "skipped"]);
    assert_eq!(run.rules(), ["insecure-api-service", "unavailable-api-service"]);
}

#[test]
fn a_cert_manager_that_cannot_inject() {
    let (shop, rule) = (Shop::new(), ["unusable-cert-manager"]);
    shop.set("Deployment/cainjector", "/status/availableReplicas", 0);
    finds(&shop, &rule, &["Deployment certs/cainjector has no available pod"], true);
    let args = "/spec/template/spec/containers/0/args";
    shop.set("Deployment/cainjector", args, json!(["--namespace=certs"]));
    finds(&shop, &rule, &["reads only the namespace certs"], true);
    shop.refuse("/certificates", 404);
    shop.status(&[]).says(1, &["it is not installed"]);
}
