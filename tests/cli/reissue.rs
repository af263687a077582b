//! Moving an install that is already on cert-manager to another issuer.

use serde_json::json;

use crate::cutover::stages_with;
use crate::install::*;
use crate::run::{declined, objects, render, wired};

const VAULT: &str = "issuerRef: {kind: ClusterIssuer, name: vault}";
const REISSUE: &str = "existing: reissue, issuerRef: {kind: ClusterIssuer, name: vault}";

#[test]
fn a_vendors_certificate_is_replaced_in_stages() {
    let fields = "  secretName: hook-cert\n  duration: 87600h\n  privateKey: {encoding: PKCS8}\n";
    let input = on_cert_manager().swap("  secretName: hook-cert\n  dns", &format!("{fields}  dns"));
    let [first, _, last] = stages_with(&input, REISSUE);
    assert_eq!(first.get("Certificate", "serving"), objects(&input)["Certificate/shop/serving"]);
    assert_eq!(first.opens("/tls/tls.crt"), "hook-cert/tls.crt");
    assert_eq!(first.injected_from(), "shop/hook-tls");
    assert_eq!(last.names("Certificate"), ["hook-tls"]);
    assert_eq!(last.opens("/tls/tls.crt"), "hook-tls/tls.crt");
    let leaf = last.says(&["`cutover` avoids that"]).leaf();
    assert_eq!([&leaf["issuerRef"]["name"], &leaf["duration"]], ["vault", "17520h"]);
    assert_eq!(leaf["privateKey"], json!({"encoding": "PKCS8", "rotationPolicy": "Always"}));
}

#[test]
fn with_no_issuer_it_moves_under_a_private_ca() {
    let [.., last] = stages_with(&on_cert_manager(), "existing: reissue");
    assert_eq!(last.injected_from(), "shop/hook-ca");
}

#[test]
fn one_that_has_the_issuer_only_gets_the_policy() {
    let spec =
        "existing: reissue, issuerRef: {name: selfsigned}, certificate: {privateKey: {size: 4096}}";
    let run = wired(&on_cert_manager(), spec);
    assert_eq!(run.names("Certificate"), ["serving"]);
    assert_eq!(run.get("Certificate", "serving")["spec"]["privateKey"], json!({"size": 4096}));
}

#[test]
fn an_earlier_runs_leaf_waits_until_the_new_ca_is_trusted() {
    let earlier = wired(&with_certgen(), "");
    let [first, _, last] = stages_with(&earlier.stdout, REISSUE);
    assert_eq!((first.leaf(), first.pod()), (earlier.leaf(), earlier.pod()));
    assert_eq!(first.injected_from(), "shop/hook-tls-next");
    assert_eq!(first.get("Certificate", "hook-tls-next")["spec"]["issuerRef"]["name"], "vault");
    assert_eq!(objects(&last.stdout), objects(&wired(&with_certgen(), VAULT).stdout));
    assert_eq!(objects(&wired(&first.stdout, "").stdout), objects(&earlier.stdout));
}

#[test]
fn a_ca_that_also_signs_for_others_is_left() {
    let certificate = |name: &str, spec: &str| {
        format!(
            "apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {{name: {name}, namespace: shop}}\nspec: {{secretName: {name}, {spec}}}\n"
        )
    };
    let input = on_cert_manager()
        .swap("issuerRef: {name: selfsigned}", "issuerRef: {name: root}")
        .and(&certificate("root", "isCA: true, commonName: root, issuerRef: {name: selfsigned}"))
        .and("apiVersion: cert-manager.io/v1\nkind: Issuer\nmetadata: {name: root, namespace: shop}\nspec: {ca: {secretName: root}}\n");
    wired(&input, REISSUE);
    let client = certificate("client", "commonName: client, issuerRef: {name: root}");
    declined(&input.and(&client), REISSUE, &["Certificate shop/client has the same CA"]);
}

#[test]
fn an_issuer_that_has_no_effect_gets_a_warning() {
    let run = render(&on_cert_manager(), VAULT);
    assert_eq!(run.stdout, on_cert_manager());
    run.says(&["`issuerRef` has no effect on shop/hook", "existing: reissue"]);
    for (input, spec) in [
        (on_cert_manager(), "issuerRef: {name: selfsigned}"),
        (wired(&base(), VAULT).stdout, VAULT),
    ] {
        assert_eq!(render(&input, spec).stderr, "nothing to change\n");
    }
}
