//! The settings by which certificates fit a company's PKI.

use serde_json::{Value, json};

use crate::install::*;
use crate::run::{Run, attempt, certwire, declined, objects, render, wired};

const VAULT: &str = "issuerRef: {kind: ClusterIssuer, name: vault}";
const SVC_ONLY: &str = "certificate: {dnsNames: ['${SERVICE}.${NAMESPACE}.svc']}";

fn ca(run: &Run) -> Value {
    run.get("Certificate", "hook-ca")["spec"].clone()
}

/// The vendor's `input` again, beside the objects that `run` added.
fn upgraded(input: &str, run: &Run) -> String {
    let own = run.stdout.split("---\n").filter(|it| it.contains("certwire.dev/provider"));
    own.fold(input.to_owned(), |all, document| all.and(document))
}

#[test]
fn under_a_users_issuer_the_common_name_is_the_host_or_absent() {
    assert_eq!(wired(&with_certgen(), VAULT).leaf()["commonName"], "hook.shop.svc");
    let long = base().swap("namespace: shop", &format!("namespace: {}", "n".repeat(60)));
    assert!(wired(&long, VAULT).leaf().get("commonName").is_none());
    let earlier = wired(&base(), "").stdout;
    assert_eq!(wired(&earlier, VAULT).leaf()["commonName"], "hook.shop.svc");
}

#[test]
fn an_old_certificate_cannot_pass_for_the_new_one() {
    assert_eq!(wired(&base(), VAULT).opens("/tls/tls.crt"), "hook-tls/tls.crt");
    let same_secret = format!("{VAULT}, services: [{{name: shop/hook, secretName: hook-cert}}]");
    let run = wired(&base(), &format!("{same_secret}, {SVC_ONLY}"));
    assert_eq!(run.leaf()["dnsNames"], json!(["hook.shop.svc", "certwire.hook.shop.svc"]));
}

#[test]
fn names_can_be_limited_and_stay_so() {
    let run = wired(&with_certgen(), &format!("{VAULT}, {SVC_ONLY}"));
    run.says(&["is not valid for hook, 10.0.0.7"]);
    assert_eq!(run.leaf()["dnsNames"], json!(["hook.shop.svc"]));
    assert!(run.leaf().get("ipAddresses").is_none());
    assert_eq!(render(&run.stdout, "").stdout, run.stdout);
    assert_eq!(wired(&upgraded(&with_certgen(), &run), "").leaf(), run.leaf());

    let later = wired(&wired(&with_certgen(), "").stdout, &format!("{VAULT}, {SVC_ONLY}"));
    assert_eq!(later.leaf(), run.leaf());
    let without_host = wired(&base(), "certificate: {dnsNames: [shop.example.com]}");
    assert_eq!(without_host.leaf()["dnsNames"], json!(["shop.example.com", "hook.shop.svc"]));
}

#[test]
fn cert_managers_fields_reach_a_new_leaf_and_an_earlier_one() {
    const SPEC: &str = "certificate: {commonName: '${SERVICE}.example.com', \
        privateKey: {algorithm: ECDSA, size: 384, encoding: PKCS8}, \
        subject: {organizations: [Acme], organizationalUnits: ['${NAMESPACE}']}, \
        secretTemplate: {labels: {service: '${SERVICE}'}, annotations: {note: 'yes'}}}";
    let leaf = wired(&with_certgen(), SPEC).leaf();
    assert_eq!(leaf["commonName"], "hook.example.com");
    let key =
        json!({"algorithm": "ECDSA", "size": 384, "encoding": "PKCS8", "rotationPolicy": "Always"});
    assert_eq!(leaf["privateKey"], key);
    assert_eq!(leaf["usages"], json!(["digital signature", "server auth"]));
    assert_eq!(
        leaf["subject"],
        json!({"organizations": ["Acme"], "organizationalUnits": ["shop"]})
    );
    let template = json!({"labels": {"service": "hook"}, "annotations": {"note": "yes"}});
    assert_eq!(leaf["secretTemplate"], template);
    assert_eq!(wired(&wired(&with_certgen(), "").stdout, SPEC).leaf(), leaf);
}

#[test]
fn a_later_run_changes_only_what_is_named() {
    let first = wired(
        &base(),
        "certificate: {duration: 2160h, renewBefore: 360h, privateKey: {size: 4096}}",
    );
    for input in [first.stdout.clone(), upgraded(&base(), &first)] {
        assert_eq!(render(&input, "certificate: {algorithm: RSA}").leaf(), first.leaf());
        let lifetime = |spec: &str| {
            let leaf = render(&input, &format!("certificate: {{{spec}}}")).leaf();
            [leaf["duration"].clone(), leaf["renewBefore"].clone()]
        };
        assert_eq!(lifetime("renewBefore: 720h"), ["2160h", "720h"]);
        assert_eq!(lifetime("duration: 720h"), ["720h", "360h"]);
        assert_eq!(lifetime("duration: 240h"), ["240h", "120h"]);
    }
}

#[test]
fn the_ca_follows_its_settings_and_a_new_identity_is_called_a_cut_over() {
    const LIFETIME: &str = "ca: {duration: 43800h}";
    const IDENTITY: &str =
        "ca: {privateKey: {algorithm: RSA, size: 4096}, subject: {organizations: [Acme]}}";
    let earlier = wired(&base(), "").stdout;
    for input in [base(), earlier] {
        let run = wired(&input, LIFETIME);
        assert_eq!([&ca(&run)["duration"], &ca(&run)["renewBefore"]], ["43800h", "17520h"]);
        assert!(!run.stderr.contains("is a cut-over"), "{}", run.stderr);
        let run = wired(&input, IDENTITY);
        let key = json!({"algorithm": "RSA", "size": 4096, "rotationPolicy": "Never"});
        assert_eq!((&ca(&run)["privateKey"], &ca(&run)["commonName"]), (&key, &json!("hook-ca")));
        run.says(&["a live CA is a cut-over"]);
        assert_eq!(render(&run.stdout, IDENTITY).stderr, "nothing to change\n");
    }
}

#[test]
fn labels_and_annotations_go_on_every_new_object_and_on_no_other() {
    const SPEC: &str =
        "labels: {example.com/team: '007'}, annotations: {argocd.argoproj.io/sync-wave: '-5'}";
    let input = unverified();
    let run = wired(&input, SPEC);
    for (name, object) in objects(&run.stdout) {
        let (metadata, is_new) = (&object["metadata"], !objects(&input).contains_key(&name));
        assert_eq!(metadata["labels"]["example.com/team"] == "007", is_new, "{name}");
        assert_eq!(
            metadata["annotations"]["argocd.argoproj.io/sync-wave"] == "-5",
            is_new,
            "{name}"
        );
    }
    assert_eq!(objects(&wired(&wired(&input, "").stdout, SPEC).stdout), objects(&run.stdout));
    assert_eq!(objects(&wired(&upgraded(&input, &run), SPEC).stdout), objects(&run.stdout));
}

#[test]
fn flat_keys_may_have_dots_and_numbers() {
    let settings =
        ["--set=labels.app.kubernetes.io/part-of=shop", "--set=certificate.privateKey.size=3072"];
    let leaf =
        certwire(&[&["render"], &settings[..]].concat(), &base()).get("Certificate", "hook-tls");
    assert_eq!(leaf["metadata"]["labels"], json!({"app.kubernetes.io/part-of": "shop"}));
    assert_eq!(leaf["spec"]["privateKey"]["size"], 3072);
}

#[test]
fn a_replaced_secrets_labels_carry_over_unless_it_would_be_pruned_by_them() {
    let labels = "{name: hook-cert, namespace: shop, labels: {backup: 'no', app.kubernetes.io/instance: shop, \
        kustomize.toolkit.fluxcd.io/name: apps}}";
    let input = with_inline_secret().swap("{name: hook-cert, namespace: shop}", labels);
    assert_eq!(wired(&input, "").leaf()["secretTemplate"], json!({"labels": {"backup": "no"}}));
    let minted = wired(&input, "provider: offline").get("Secret", "hook-cert");
    assert_eq!(minted["metadata"]["labels"], json!({"backup": "no"}));
}

#[test]
fn what_cert_manager_would_refuse_is_refused_with_its_key() {
    let long = format!("certificate: {{commonName: {}}}", "a".repeat(65));
    for (spec, words) in [
        (
            "certificate: {privateKey: {size: 1024}}",
            "certificate.privateKey.size: must be from 2048",
        ),
        (
            "certificate: {algorithm: ECDSA, privateKey: {size: 2048}}",
            "size: must be 256, 384 or 521",
        ),
        ("certificate: {algorithm: RSA, privateKey: {algorithm: ECDSA}}", "algorithm: differs"),
        ("certificate: {privateKey: {encoding: DER}}", "certificate.privateKey.encoding"),
        (&long, "certificate.commonName: must be at most 64"),
        ("certificate: {dnsNames: ['a b']}", "certificate.dnsNames[0]: must be a DNS name"),
        (
            "certificate: {secretTemplate: {annotations: {cert-manager.io/x: a}}}",
            "cert-manager's own",
        ),
        ("certificate: {secretTemplate: {labels: {a: 'b c'}}}", "secretTemplate.labels: the value"),
        ("labels: {'a b': c}", "labels: `a b` must be a name"),
        ("annotations: {certwire.dev/provider: me}", "certwire's own"),
        ("ca: {duration: 8760h}", "ca.duration: must be more than `certificate.duration`"),
        ("ca: {renewBefore: 720h}", "certificate.duration: must be at most `720h`"),
        ("ca: {privateKey: {rotationPolicy: Always}}", "must be `Never`"),
        ("issuerRef: {name: a}, ca: {duration: 43800h}", "ca: describes the private CA"),
        (
            "provider: offline, certificate: {subject: {}}",
            "certificate.subject: needs cert-manager",
        ),
    ] {
        attempt(&base(), spec).refuses(&[words]);
    }
    let filled = format!("certificate: {{commonName: '${{SERVICE}}.{}'}}", "a".repeat(61));
    declined(&base(), &filled, &["`certificate.commonName` gives hook."]);
}
