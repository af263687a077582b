//! What a general rule wires, with one fact changed so that it must not.

use crate::install::*;
use crate::run::{declined, render, wired, wired_by_hint};

const COPIES: &str = include_str!("../../testdata/traps/init-copies-pair.yaml");
const FETCHES: &str = include_str!("../../testdata/traps/inline-pair-read-through-api.yaml");
const OWN_INIT: &str = include_str!("../../testdata/traps/own-image-init-makes-pair.yaml");
const PROXY: &str = include_str!("../../testdata/traps/port-declared-on-metrics-proxy.yaml");
const CRD_GROUP: &str =
    include_str!("../../testdata/traps/certgen-patches-group-without-conversion.yaml");

/// Asserts that a trap is left once `from` becomes `to`, with a warning that has `reason`.
#[track_caller]
fn left(trap: &str, [from, to]: [&str; 2], reason: &str) {
    let install = trap.swap(from, to);
    let run = render(&install, "");
    assert_eq!(run.stdout, install, "{to}");
    run.says(&["left untouched", reason]);
}

#[test]
fn a_copy_is_followed_only_if_it_is_the_same_file() {
    let convert = "openssl pkey -in /in/tls.key -out /out/key.pem";
    for (change, reason) in [
        ([convert, "openssl ec -in /in/tls.key -out /out/key.pem"], "convert"),
        ([convert, "cp /in/tls.key /out/key.pem; seal /out/key.pem"], "convert"),
        ([convert, "cp /in/tls.key /out/key.pem; cat /more >> /out/chain.pem"], "convert"),
        (["key.pem]", "key.pem, --token-signing-key=/out/key.pem]"], "token-signing-key"),
    ] {
        left(COPIES, change, reason);
    }
}

#[test]
fn a_server_of_a_copy_gets_a_leaf_that_outlasts_its_pods() {
    let reloading = COPIES.swap("key.pem]", "key.pem, --reload-cert]");
    assert_eq!(wired(&reloading, "").get("Certificate", "gate-tls")["spec"]["duration"], "87600h");
}

#[test]
fn an_unmounted_pair_is_taken_only_if_the_server_can_do_no_more_than_read_it() {
    left(FETCHES, ["[list, watch]", "[list, watch, update]"], "secretAccess: api");
    left(FETCHES, ["tls.key:", "key.pem:"], "real CA bundle");
    left(FETCHES, ["[secrets]", "[configmaps]"], "real CA bundle");
}

#[test]
fn an_unknown_init_container_goes_only_if_every_fact_agrees() {
    wired(&OWN_INIT.swap("[--setup]", "[--setup, --stderrthreshold=INFO]"), "");
    let rights = "verbs: [get, update]}";
    for change in [
        ["[--setup]", "[--setup, --migrate]"],
        ["{name: SERVICE, value: gate}", "{name: DATABASE, value: orders}"],
        ["args: [--setup]", "envFrom: [{secretRef: {name: login}}]"],
        [rights, "verbs: [get, create]}"],
        [rights, "verbs: [update]}\n- {apiGroups: [''], resources: [configmaps], verbs: [create]}"],
        ["tls.key]", "tls.key, --webhook-config=ferry]"],
    ] {
        left(OWN_INIT, change, "remove: [initContainer/prepare]");
    }
}

#[test]
fn a_proxy_that_may_listen_on_the_port_is_not_passed_over() {
    left(PROXY, ["0.0.0.0:8443", "0.0.0.0:9443"], "container: server");
}

#[test]
fn certgen_stays_if_it_patches_a_group_of_crds_that_the_input_lacks() {
    left(CRD_GROUP, ["groups=ferry.example.com", "groups=dock.example.com"], "gate-patch");
}

/// The base, and a Deployment that fills its Secret and its bundle.
fn with_own_rotator(container: &str) -> String {
    let rotator = format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: hook-cert-manager, namespace: shop}}\n\
         spec:\n  template:\n    spec:\n      serviceAccountName: rotator\n      containers:\n      \
         - {{name: main, image: example.com/shop/hook:1.0.0, {container}}}\n"
    );
    base().and(&rotator).and(&account("rotator", &[WRITES_SECRETS, WRITES_WEBHOOKS]))
}

#[test]
fn a_rotator_that_is_a_deployment_goes_with_its_rights() {
    let run = wired(&with_own_rotator("env: [{name: CA_ROTATE_INTERVAL, value: 24h}]"), "");
    assert_eq!((run.names("Deployment"), run.names("ClusterRole").len()), (vec!["hook".into()], 0));
}

#[test]
fn a_rotator_that_may_do_more_needs_the_users_word() {
    let install = with_own_rotator("args: [--sync-catalogue]");
    let run = wired_by_hint(&install, &["remove: [Deployment/hook-cert-manager]"]);
    assert_eq!(run.names("Deployment"), ["hook"]);

    let other = WEBHOOK.swap("name: shop\n", "name: depot\n").swap("name: hook,", "name: depot,");
    declined(&with_own_rotator("args: []").and(&other), "", &["depot"]);
}

#[test]
fn a_secret_keeps_its_name_for_a_service_that_the_input_lacks() {
    let install = |hosts: &[&str]| {
        let (secret, bundle) = inline_secret(hosts, ["tls.crt", "tls.key", "ca.crt"]);
        wired(&base().bundle(&bundle).and(&secret), "").leaf()["secretName"].clone()
    };
    assert_eq!(install(&["hook.shop.svc"]), "hook-tls");
    assert_eq!(install(&["hook.shop.svc", "started-later.shop.svc"]), "hook-cert");
}

#[test]
fn a_hint_covers_every_service_that_must_move_together() {
    let second =
        "- name: b.example.com\n  clientConfig: {service: {name: audit, namespace: shop}}\n";
    let directory = |install: &str| install.args("[--cert-dir=/tls]");
    let install = (directory(&base()) + second).and(&directory(SERVER).swap("hook", "audit"));
    let run = wired_by_hint(&install, &["- name: shop/audit", "- name: shop/hook"]);
    assert_eq!(run.names("Certificate").len(), 3);
}

#[test]
fn a_script_may_end_in_a_backslash() {
    let script =
        r#"[sh, -ec, "serve \\\n  --tls-cert-file=/tls/a --tls-private-key-file=/tls/b \\\n"]"#;
    assert_eq!(wired(&base().args(script), "").opens("/tls/b"), "hook-tls/tls.key");
}

#[test]
fn a_label_that_a_server_gives_itself_takes_a_recipe_and_the_right_to_edit_pods() {
    let recipe =
        "recipes: [{name: Hook, match: [{image: shop/hook}], ownLabels: [example.com/ready]}]";
    let install = base().swap("selector: {app: hook}", "selector: {example.com/ready: 'yes'}");
    let allowed =
        install.and(&grant("hook", &["{apiGroups: [''], resources: [pods], verbs: [patch]}"]));
    wired(&allowed, recipe);
    declined(&allowed, "", &["selects no workload"]);
    declined(&install, recipe, &["selects no workload"]);
}

#[test]
fn a_missing_secret_holds_back_a_maker_unless_another_job_is_there_for_it() {
    let store = sibling("[]").swap("secretName: hook-cert", "secretName: store-tls");
    let install = (base().and(&store))
        .and(&job("gencert", "args: [--secret=hook-cert, --service=hook]"))
        .and(&account("setup", &[WRITES_SECRETS, WRITES_WEBHOOKS]));
    declined(&install, "", &["store-tls"]);

    let other = job("store-tls-init", "args: [run]").swap("Name: setup", "Name: store");
    let run = render(
        &install.and(&other).and(&account("store", &[WRITES_SECRETS])),
        "services: [{name: shop/hook, ignore: [Job/store-tls-init]}]",
    );
    assert_eq!(run.names("Job"), ["store-tls-init"], "{}", run.stderr);
}

#[test]
fn a_directory_is_enough_only_beside_the_signs_of_controller_runtime() {
    let manager = base().args("[--cert-dir=/tls, --leader-elect]");
    assert_eq!(wired(&manager, "").opens("/tls/tls.key"), "hook-tls/tls.key");
    declined(&manager.swap("9443", "8443"), "", &["under which names"]);
    declined(&manager.swap(", --leader-elect", ""), "", &["under which names"]);
}

#[test]
fn a_server_that_registers_itself_is_wired_if_its_ca_is_a_file_of_its_secret() {
    let registrar = |verbs| grant("hook", &[&WRITES_WEBHOOKS.swap("get, update", verbs)]);
    let server = SERVER.swap("tls.key]", "tls.key, --ca-cert-file=/tls/ca.crt]");
    assert_eq!(
        wired(&server.and(&registrar("create, update")), "").opens("/tls/ca.crt"),
        "hook-tls/ca.crt"
    );
    declined(&SERVER.and(&registrar("create, update")), "", &["a CA of its own"]);
}
