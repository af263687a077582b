//! Servers that manage their own certificate.

use serde_json::json;

use crate::install::*;
use crate::run::{declined, wired};

fn rotating(args: &str) -> String {
    base().args(args).and(PLACEHOLDER).and(&rotator_rights())
}

#[test]
fn with_no_switch_it_is_left_and_the_printed_settings_wire_it() {
    let install = rotating("[--cert-dir=/tls]");
    let run = declined(&install, "", &["no switch"]);
    let printed =
        run.stderr.split_once("    services:").unwrap().1.swap("--FLAG", "--static-certs");
    let services = crate::run::documents(&printed).remove(0);
    let run = wired(&install, &format!("services: {services}"));
    assert_eq!(run.container()["args"], json!(["--cert-dir=/tls", "--static-certs"]));
    assert!(run.names("Secret").is_empty());
}

#[test]
fn a_visible_switch_is_thrown() {
    for (before, after) in [
        ("--enable-cert-rotation=true", "--enable-cert-rotation=false"),
        ("--enable-internal-cert-management", "--enable-internal-cert-management=false"),
        ("-disableCertRotation=false", "-disableCertRotation=true"),
        ("--manage-webhook-certs", "--manage-webhook-certs=false"),
        ("--generate-webhook-certificates=true", "--generate-webhook-certificates=false"),
    ] {
        assert_eq!(
            wired(&rotating(&format!("[{before}]")), "").container()["args"],
            json!([after])
        );
    }
    let run =
        wired(&rotating("[]\n        env: [{name: ENABLE_CERT_ROTATION, value: 'true'}]"), "");
    assert_eq!(run.container()["env"][0]["value"], "false");
}

#[test]
fn a_switch_in_a_config_map_is_thrown_with_its_comments_intact() {
    let config = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: config, namespace: shop}\ndata:\n  config.yaml: |\n    \
                  # Settings\n    internalCertManagement:\n      enable: true  # on by default\n\n    port: 9443\n";
    let install = rotating("[]")
        .swap("      volumes:\n", "        - {name: config, mountPath: /config}\n      volumes:\n      - {name: config, configMap: {name: config}}\n");
    assert!(wired(&install.and(config), "").stdout.ends_with(&config.swap("true", "false")));
}

#[test]
fn a_sibling_with_the_same_image_shows_the_switch() {
    let audit = sibling("[--disable-cert-rotation]");
    assert_eq!(
        wired(&rotating("[--port=9443]").and(&audit), "").container()["args"],
        json!(["--port=9443", "--disable-cert-rotation"])
    );
    let stranger = audit
        .swap("shop/hook:", "shop/audit:")
        .swap("serviceAccountName: hook", "serviceAccountName: audit");
    declined(&rotating("[--port=9443]").and(&stranger), "", &["no switch"]);
}

#[test]
fn a_switch_is_not_copied_to_another_program_in_the_image() {
    for other in ["[agent, --port=1]", "[--port=1]\n        command: [/agent]"] {
        let run = wired(&rotating("[--enable-cert-rotation]").and(&sibling(other)), "");
        assert_eq!(run.stdout.matches("--enable-cert-rotation").count(), 1, "{other}");
    }
}

#[test]
fn another_programs_switch_that_is_off_does_not_stop_the_server() {
    let agent = sibling("[agent, --disable-cert-rotation]");
    declined(&rotating("[serve]").and(&agent), "", &["no switch"]);
}

#[test]
fn a_peer_that_serves_with_the_same_pair_is_named_in_it() {
    let peer = SERVER
        .split_once("---\n")
        .unwrap()
        .1
        .swap("name: hook\n", "name: peer\n")
        .swap("app: hook", "app: peer")
        .swap("port: 443", "port: 9666");
    let leaf = wired(&rotating("[--enable-cert-rotation]").and(&peer), "").leaf();
    assert_eq!(
        (&leaf["dnsNames"][2], &leaf["usages"][3]),
        (&json!("peer.shop.svc"), &json!("client auth"))
    );
}

#[test]
fn a_companion_that_fills_the_secret_counts() {
    let operator =
        job("operator", "args: [run]").swap("batch/v1\nkind: Job", "apps/v1\nkind: Deployment");
    let rights = account(
        "setup",
        &[WRITES_SECRETS, WRITES_WEBHOOKS, "{apiGroups: [apps], resources: ['*'], verbs: ['*']}"],
    );
    let install = base().and(&operator).and(&rights);
    declined(
        &install.swap("example.com/tools", "example.com/shop/operator"),
        "",
        &["Deployment shop/operator may look after its certificate"],
    );
    // Another publisher's operator is only a neighbour.
    wired(&install, "");
}

#[test]
fn rights_alone_are_not_management() {
    // It cannot start without the Secret, so it only republishes the CA.
    wired(&base().and(&rotator_rights()), "");
    wired(&base().and(PLACEHOLDER).and(&grant("hook", &[WRITES_SECRETS])), "");
    wired(
        &base().and(PLACEHOLDER).and(&grant(
            "hook",
            &[&WRITES_WEBHOOKS.swap("verbs", "resourceNames: [other], verbs")],
        )),
        "",
    );
}

#[test]
fn cluster_admin_is_known_without_being_in_the_input() {
    let admin =
        grant("hook", &[]).swap("ClusterRole, name: hook", "ClusterRole, name: cluster-admin");
    declined(&base().and(PLACEHOLDER).and(&admin), "", &["has the rights to manage"]);
}

#[test]
fn a_server_that_registers_itself_is_named() {
    declined(
        &SERVER.and(&grant("hook", &[&WRITES_WEBHOOKS.swap("update", "create")])),
        "",
        &["registers it at run time"],
    );
}
