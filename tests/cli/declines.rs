//! What cannot be wired soundly comes out untouched, with the reason.

use crate::install::*;
use crate::run::{attempt, declined, render, wired};

#[test]
fn each_obstacle_is_named() {
    let (secret, bundle) = inline_secret(&["hook.shop.svc"], ["tls.crt", "tls.key", "ca.crt"]);
    let sealed = "apiVersion: bitnami.com/v1alpha1\nkind: SealedSecret\nmetadata: {name: hook-cert, namespace: shop}\n";
    let by_url = "- name: other.example.com\n  clientConfig: {url: 'https://example.com'}\n";
    let by_env =
        "[]\n        env: [{name: CERT, valueFrom: {secretKeyRef: {name: hook-cert, key: cert}}}]";
    let unverified = SERVER.and(API_SERVICE).unmounted();
    for (install, reason) in [
        (WEBHOOK.to_owned(), "the Service is not in the input"),
        (base().swap("selector: {app: hook}", "selector: {app: other}"), "selects no workload"),
        (base().swap("port: 443", "port: 8443"), "no port 443"),
        (
            base().swap(
                "hook, namespace: shop}\n  rules",
                "hook, namespace: shop, port: '8443'}\n  rules",
            ),
            "without quotes",
        ),
        (base().args("[]"), "under which names"),
        (base().args("[]").unmounted(), "do not show where"),
        (base().bundle(&bundle), "real CA bundle"),
        (base().and(sealed), "SealedSecret shop/hook-cert supplies"),
        (base().and(&format!("{secret}sops: {{version: '3'}}\n")), "SOPS"),
        (base().and(&format!("{secret}  password: aHVudGVyMg==\n")), "also holds `password`"),
        (
            base().args("[--tls-cert-file=/tls/both.pem, --tls-key-file=/tls/both.pem]"),
            "more than one part",
        ),
        (base() + by_url, "mixes `url` and `service`"),
        (
            with_certgen()
                .swap("[--tls-cert-file=/tls/cert, --tls-private-key-file=/tls/key]", by_env),
            "reads the key `cert`",
        ),
        (unverified.args("[--port=443]"), "an unknown flag would stop it"),
        (unverified.args("[sh, -c, 'server --secure-port=443']"), "starts through a shell"),
        (base().and(&SERVER.swap("1.0.0", "2.0.0")), "defined twice"),
    ] {
        declined(&install, "", &[reason]);
    }
}

#[test]
fn another_listeners_pair_is_not_taken_for_the_servers() {
    let (other, _) = inline_secret(&["ui.example.com"], ["tls.crt", "tls.key", "ca.crt"]);
    declined(
        &base().and(&other).and(&rotator_rights()),
        "",
        &["nothing shows that Secret shop/hook-cert"],
    );

    let (webhooks, _) = inline_secret(&["hook.shop.svc"], ["tls.crt", "tls.key", "ca.crt"]);
    let unverified = SERVER.and(API_SERVICE).args("[--webhook-cert-dir=/tls]").and(&webhooks);
    declined(&unverified, "", &["an unknown flag would stop it"]);
}

#[test]
fn two_namespaces_need_a_cluster_issuer() {
    let second =
        "- name: far.example.com\n  clientConfig: {service: {name: hook, namespace: depot}}\n";
    let install = (base() + second).and(&SERVER.swap("namespace: shop", "namespace: depot"));
    declined(&install, "", &["ClusterIssuer"]);
    let run = wired(&install, "issuerRef: {kind: ClusterIssuer, name: corp}");
    assert_eq!((run.names("Certificate").len(), run.names("Issuer").len()), (2, 0));
    assert_eq!(run.injected_from(), "depot/hook-tls");
}

#[test]
fn a_group_is_wired_whole_or_not_at_all() {
    let second =
        "- name: absent.example.com\n  clientConfig: {service: {name: absent, namespace: shop}}\n";
    declined(
        &(with_certgen()
            + "---\n"
            + WEBHOOK.swap("name: shop\n", "name: other\n").as_str()
            + second),
        "",
        &["not in the input"],
    );
}

#[test]
fn a_webhook_that_would_block_its_own_certificate_needs_a_scope() {
    let install = base().swap("[shop.example.com]", "['']").swap("[orders]", "[secrets]");
    declined(&install, "", &["fails closed on secrets", "scope:"]);
    assert_eq!(wired(&install, "scope: [{webhook: shop}]").injected_from(), "shop/hook-ca");
    wired(&install.swap("sideEffects: None", "failurePolicy: Ignore"), "");
}

#[test]
fn strict_turns_a_warning_into_exit_1_and_skip_silences_it() {
    let install = base().args("[]");
    let run = attempt(&install, "strict: true");
    assert_eq!((run.status, run.stdout), (1, install.clone()));
    let run = render(&install, "strict: true, services: [{name: shop/hook, skip: true}]");
    assert_eq!((run.stdout, run.stderr.as_str()), (install, "nothing to change\n"));
}
