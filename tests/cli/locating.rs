//! Finding the server and its pair, and giving it the new one under the old names.

use serde_json::json;

use crate::install::*;
use crate::run::{declined, wired};

#[test]
fn flags_and_variables_name_the_files_in_many_spellings() {
    for args in [
        "[--tls-cert-file=/tls/a.pem, --tls-private-key-file=/tls/b.pem]",
        "[-tlsCertFile, /tls/a.pem, -tlsKeyFile, /tls/b.pem]",
        "[--web.cert-file=/tls//a.pem, --web.key-file=/tls/b.pem, --metrics-cert-file=/other/tls.crt]",
        "[--webhook-cert-path=/tls, --webhook-cert-name=a.pem, --webhook-cert-key=b.pem]",
        "[]\n        env: [{name: TLS_CERT, value: /tls/a.pem}, {name: TLS_KEY, value: /tls/b.pem}]",
        "['--cert=$(DIR)/a.pem', '--key=$(DIR)/b.pem']\n        env: [{name: DIR, value: /tls}]",
        "[sh, -c, 'exec server --tls-cert /tls/a.pem --tls-key /tls/b.pem']",
    ] {
        let run = wired(&base().args(args), "");
        assert_eq!(
            [run.opens("/tls/a.pem"), run.opens("/tls/b.pem")],
            ["hook-tls/tls.crt", "hook-tls/tls.key"],
            "{args}"
        );
        assert_eq!(run.opens("/tls/ca.crt"), "hook-tls/ca.crt");
    }
}

#[test]
fn standard_names_need_no_edit_of_the_workload() {
    for install in [base(), base().args("[]").mounted_at(DEFAULT_DIR)] {
        let deployment = install.split("---\n").find(|it| it.contains("kind: Deployment")).unwrap();
        assert!(wired(&install, KEEPS_NAME).stdout.contains(deployment));
    }
}

#[test]
fn stateful_sets_and_daemon_sets_serve_too() {
    for kind in ["StatefulSet", "DaemonSet"] {
        let run = wired(&with_certgen().swap("kind: Deployment", &format!("kind: {kind}")), "");
        assert_eq!(
            run.get(kind, "hook")["spec"]["template"]["spec"]["volumes"][0]["secret"]["items"][0],
            json!({"key": "tls.crt", "path": "cert"})
        );
    }
}

#[test]
fn with_no_declared_port_the_container_that_is_no_sidecar_serves() {
    let install = SERVER
        .and(API_SERVICE)
        .unmounted()
        .args("[--secure-port=8443]")
        .swap("targetPort: https", "targetPort: 8443");
    let run = wired(
        &install
            .swap("      containers:\n", "      containers:\n      - {name: etcd, image: etcd}\n"),
        "",
    );
    assert_eq!(run.pod()["containers"][0], json!({"name": "etcd", "image": "etcd"}));
    assert_eq!(run.pod()["containers"][1]["volumeMounts"][0]["mountPath"], "/etc/certwire/hook");
    declined(
        &install
            .swap("      containers:\n", "      containers:\n      - {name: twin, image: twin}\n"),
        "",
        &["container: server"],
    );
}

#[test]
fn an_inline_secret_is_replaced_and_its_names_are_carried_over() {
    let (secret, bundle) = inline_secret(
        &["hook.shop.svc", "hook.example.com"],
        ["server.pem", "server-key.pem", "root.pem"],
    );
    let other = PLACEHOLDER.swap("hook-cert", "database-tls");
    let run = wired(&base().args("[]").bundle(&bundle).and(&secret).and(&other), "");
    assert_eq!(run.names("Secret"), ["database-tls"]);
    assert_eq!(
        run.leaf()["dnsNames"],
        json!(["hook.shop.svc", "hook.shop.svc.cluster.local", "hook.example.com"])
    );
    assert_eq!(
        ["server.pem", "server-key.pem", "root.pem"].map(|it| run.opens(&format!("/tls/{it}"))),
        ["tls.crt", "tls.key", "ca.crt"].map(|it| format!("hook-tls/{it}"))
    );
    assert!(run.webhooks()["webhooks"][0]["clientConfig"].get("caBundle").is_none());
    run.says(&["live cluster", "`cutover`"]);
}

#[test]
fn one_container_may_serve_two_services_from_two_directories() {
    let (second, _) = inline_secret(&["second.shop.svc"], ["tls.crt", "tls.key", "ca.crt"]);
    let service = SERVER.split("---\n").nth(1).unwrap().swap("name: hook", "name: second");
    let volumes = "        - {name: two, mountPath: /two}\n      volumes:\n      - {name: two, secret: {secretName: second-cert}}\n";
    for first in [
        with_inline_secret().args("[]").mounted_at(DEFAULT_DIR),
        with_inline_secret().args("[--webhook-cert-dir=/tls]"),
    ] {
        let other =
            WEBHOOK.swap("name: shop\n", "name: second\n").swap("name: hook", "name: second");
        let run = wired(
            &first
                .swap("      volumes:\n", volumes)
                .and(&service)
                .and(&other)
                .and(&second.swap("hook-cert", "second-cert")),
            "",
        );
        assert_eq!(
            (
                &run.leaf()["secretName"],
                &run.get("Certificate", "second-tls")["spec"]["secretName"]
            ),
            (&json!("hook-tls"), &json!("second-tls"))
        );
    }
}

#[test]
fn a_client_that_mounts_the_secret_keeps_its_files_too() {
    let client = job(
        "probe",
        "args: [--ca=/trust/ca], volumeMounts: [{name: trust, mountPath: /trust}]",
    )
    .swap("setup", "default")
    .swap("namespace: shop}", "namespace: shop, annotations: {helm.sh/hook: post-install}}")
        + "      volumes: [{name: trust, secret: {secretName: hook-cert, items: [{key: ca, path: ca}]}}]\n";
    let run = wired(&with_certgen().and(&client), "");
    assert_eq!(
        run.get("Job", "probe")["spec"]["template"]["spec"]["volumes"][0]["secret"]["items"],
        json!([{"key": "ca.crt", "path": "ca"}])
    );
}

#[test]
fn a_projected_volume_is_mapped_like_any_other() {
    let run = wired(
        &with_certgen().swap(
            "secret:\n          secretName: hook-cert",
            "projected:\n          sources: [{secret: {name: hook-cert}}]",
        ),
        "",
    );
    assert_eq!(
        run.pod()["volumes"][0]["projected"]["sources"][0]["secret"]["items"][1],
        json!({"key": "tls.key", "path": "key"})
    );
}

#[test]
fn a_pair_mounted_by_sub_path_moves_to_a_directory() {
    let mounts = "- {name: tls, mountPath: /tls/tls.crt, subPath: tls.crt}\n        - {name: tls, mountPath: /tls/tls.key, subPath: tls.key}";
    let run = wired(&base().swap("- {name: tls, mountPath: /tls}", mounts), "");
    assert_eq!(run.container()["args"][0], "--tls-cert-file=/etc/certwire/hook/tls.crt");
    assert_eq!(run.opens("/etc/certwire/hook/tls.key"), "hook-tls/tls.key");
}

#[test]
fn an_unverified_aggregated_server_gets_flags_that_its_parser_reaches() {
    let (cert, key) = (
        "--tls-cert-file=/etc/certwire/hook/tls.crt",
        "--tls-private-key-file=/etc/certwire/hook/tls.key",
    );
    for (before, after) in [
        ("[--cert-dir=/tmp]", json!(["--cert-dir=/tmp", cert, key])),
        (
            "[serve, --secure-port, '443', extra]",
            json!(["serve", cert, key, "--secure-port", "443", "extra"]),
        ),
        ("[--secure-port=443, '2>&1']", json!(["--secure-port=443", cert, key, "2>&1"])),
    ] {
        let run = wired(&SERVER.and(API_SERVICE).unmounted().args(before), "");
        assert_eq!(run.container()["args"], after);
        assert_eq!(run.opens("/etc/certwire/hook/tls.crt"), "hook-tls/tls.crt");
        assert_eq!(
            run.get("APIService", "v1.shop.example.com")["spec"],
            json!({"service": {"name": "hook", "namespace": "shop"}})
        );
    }
}

#[test]
fn the_service_ca_is_replaced_only_for_services_that_back_a_consumer() {
    let asks = "  annotations: {service.beta.openshift.io/serving-cert-secret-name: hook-cert}\nspec:\n  selector: {app";
    let other = "apiVersion: v1\nkind: Service\nmetadata:\n  name: ui\n  annotations: {service.beta.openshift.io/serving-cert-secret-name: ui}\n";
    let install = base().args("[]").swap("spec:\n  selector: {app", asks).injected("x").swap(
        "cert-manager.io/inject-ca-from: x",
        "service.beta.openshift.io/inject-cabundle: 'true'",
    );
    let run = wired(&install.and(other), "");
    assert_eq!(
        run.get("Service", "hook")["metadata"],
        json!({"name": "hook", "namespace": "shop"})
    );
    assert_eq!(
        run.webhooks()["metadata"]["annotations"],
        json!({"cert-manager.io/inject-ca-from": "shop/hook-ca"})
    );
    assert!(run.stdout.ends_with(other));
}

#[test]
fn the_namespace_is_inferred_from_references() {
    let run = wired(
        &base()
            .swap("  namespace: shop\n", "")
            .swap("{name: hook, namespace: shop}\n---", "{name: hook}\n---"),
        "",
    );
    assert_eq!(run.get("Certificate", "hook-tls")["metadata"]["namespace"], "shop");
    assert_eq!(run.leaf()["dnsNames"][0], "hook.shop.svc");
}

#[test]
fn names_that_are_taken_or_long_stay_valid() {
    let run = wired(&base().and(&PLACEHOLDER.swap("hook-cert", "hook-ca")), "");
    assert_eq!(run.injected_from(), "shop/hook-ca-certwire");
    let long = "h".repeat(63);
    let run = wired(
        &base()
            .swap("name: hook\n", &format!("name: {long}\n"))
            .swap("service: {name: hook", &format!("service: {{name: {long}")),
        "",
    );
    for name in run.names("Certificate") {
        assert_eq!(run.get("Certificate", &name)["spec"]["commonName"].as_str().unwrap().len(), 64);
    }
}

#[test]
fn a_custom_resource_that_reads_an_old_key_gets_the_new_one() {
    let monitor = "apiVersion: example.com/v1\nkind: Monitor\nmetadata: {name: m, namespace: shop}\nspec: {ca: {secret: {name: hook-cert, key: ca}}}\n";
    let monitor = wired(&with_certgen().and(monitor), "").get("Monitor", "m");
    assert_eq!(monitor["spec"]["ca"]["secret"], json!({"name": "hook-cert", "key": "ca.crt"}));
}
