//! Installs that are built in less common ways, each beside a look-alike that must be left.

use serde_json::json;

use crate::install::*;
use crate::run::{declined, documents, render, wired};

fn aggregated() -> String {
    SERVER.unmounted().args("[--secure-port=9443]").and(API_SERVICE)
}

#[test]
fn a_configuration_under_two_helm_hooks_is_wired_in_both_forms() {
    let idle = WEBHOOK.swap("[orders]", "[]");
    let hooked = |hook: &str| {
        idle.swap("  name: shop\n", &format!("  name: shop\n  annotations: {{{hook}}}\n"))
    };
    let run = wired(&base().and(&hooked("helm.sh/hook: post-delete")), "");
    let twins = documents(&run.stdout).into_iter().filter(|it| it["webhooks"].is_array());
    let sources: Vec<_> = twins
        .map(|it| it["metadata"]["annotations"]["cert-manager.io/inject-ca-from"].clone())
        .collect();
    assert_eq!(sources, ["shop/hook-ca", "shop/hook-ca"]);
    declined(&base().and(&hooked("team: shop")), "", &["defined twice"]);
}

#[test]
fn a_service_may_select_a_label_that_the_leader_gives_itself() {
    let selecting =
        |label| base().swap("selector: {app: hook}", &format!("selector: {{app: hook, {label}}}"));
    let rights = grant("hook", &["{apiGroups: [''], resources: [pods], verbs: [patch]}"]);
    wired(&selecting("role: leader").and(&rights), "");
    declined(&selecting("role: leader"), "", &["selects no workload"]);
    declined(&selecting("role: operand").and(&rights), "", &["selects no workload"]);
}

#[test]
fn a_wildcard_does_not_make_an_unverified_server_a_rotator() {
    let rights = |resource| {
        grant("hook", &[&format!("{{apiGroups: ['*'], resources: ['{resource}'], verbs: ['*']}}")])
    };
    wired(&aggregated().and(&rights("*")), "").says(&["was: insecureSkipTLSVerify"]);
    declined(&aggregated().and(&rights("apiservices")), "", &["no switch"]);
}

#[test]
fn a_server_that_can_change_neither_secret_nor_bundle_is_no_rotator() {
    let install = base().and(&format!("{PLACEHOLDER}data: {{tls.crt: null, tls.key: null}}\n"));
    let registers = WRITES_WEBHOOKS.swap("get, update", "get, create, delete");
    wired(&install.and(&grant("hook", &[&registers])), "");
    declined(&install.and(&grant("hook", &[&registers, WRITES_SECRETS])), "", &["no switch"]);
    declined(&install.and(&grant("hook", &[WRITES_WEBHOOKS])), "", &["no switch"]);
}

#[test]
fn a_placeholder_may_hold_other_text_or_reserve_a_key_for_its_ca() {
    let text = format!("{PLACEHOLDER}stringData: {{tls.crt: CHANGE-ME, tls.key: CHANGE-ME}}\n");
    wired(&base().args("[]").and(&text), "");
    declined(&base().args("[]").and(&text).and(&rotator_rights()), "", &["nothing shows"]);

    let reserving = |key| {
        let secret = format!("{PLACEHOLDER}data: {{tls.crt: '', tls.key: '', {key}: ''}}\n");
        base().swap("args: [", "args: [--rotate-certs, ").and(&rotator_rights()).and(&secret)
    };
    wired(&reserving("ca.key"), "");
    declined(&reserving("token"), "", &["`token`"]);
}

#[test]
fn a_secret_may_be_read_through_the_api() {
    let install = |keys, verbs: &str| {
        let (secret, bundle) = inline_secret(&["hook.shop.svc"], keys);
        let rights = grant("hook", &[&WRITES_SECRETS.swap("get, create, update", verbs)]);
        base().unmounted().args("[--pair=hook-cert]").bundle(&bundle).and(&secret).and(&rights)
    };
    let issued = ["tls.crt", "tls.key", "ca.crt"];
    let run = wired(&install(issued, "get, list, watch"), "");
    assert_eq!(
        (&run.leaf()["secretName"], &run.pod()["volumes"]),
        (&json!("hook-cert"), &json!(null))
    );
    declined(&install(issued, "get, update"), "", &["secretAccess: api"]);
    declined(&install(["crt.pem", "key.pem", "ca.pem"], "get"), "", &["real CA bundle"]);
}

#[test]
fn a_companion_may_hold_an_election() {
    let install = |args: &str, role: &str| {
        let companion =
            job("gencert", &format!("args: [--secret=hook-cert, --service=hook{args}]"))
                .swap("batch/v1\nkind: Job", "apps/v1\nkind: Deployment");
        let locks =
            grant("setup", &["{apiGroups: [''], resources: [configmaps], verbs: [update]}"])
                .swap("ClusterRole", "Role")
                .swap(
                    "metadata: {name: setup}",
                    &format!("metadata: {{name: {role}, namespace: shop}}"),
                )
                .swap("Role, name: setup", &format!("Role, name: {role}"));
        base()
            .and(&companion)
            .and(&account("setup", &[WRITES_SECRETS, WRITES_WEBHOOKS]))
            .and(&locks)
    };
    let run = wired(&install(", --leader-elect", "leader-election"), "");
    assert_eq!(run.names("Deployment"), ["hook"]);
    declined(&install("", "leader-election"), "", &["gencert"]);
    declined(&install(", --leader-elect", "publisher"), "", &["gencert"]);
}

#[test]
fn a_webhook_that_is_served_through_an_api_service_is_not_ours_to_certify() {
    let proxied =
        WEBHOOK.swap("{name: hook, namespace: shop}", "{name: kubernetes, namespace: default}");
    let run = wired(&aggregated().and(&proxied), "");
    assert!(run.injected_from().is_null());

    let mixed = base() + proxied.split_once("webhooks:\n").unwrap().1;
    assert_eq!(render(&mixed, "").says(&["split it"]).stdout, mixed);
}

#[test]
fn a_companion_that_fills_a_second_placeholder_stays() {
    let install = |args: &str| {
        let client =
            sibling("[]").swap("hook-cert", "hook-root").swap("Name: hook\n", "Name: audit\n");
        (base().and(&client).and(&PLACEHOLDER.swap("hook-cert", "hook-root")))
            .and(&job("gencert", &format!("args: [hook, hook-cert{args}]")))
            .and(&account("setup", &[WRITES_SECRETS, WRITES_WEBHOOKS]))
    };
    wired(&install(""), "");
    declined(&install(", hook-root"), "", &["may also work on Secret hook-root"]);
}

#[test]
fn a_configuration_file_may_name_the_files() {
    let install = |text: &str| {
        configured(&base().args("[]"), text)
            .and(&job("gencert", "args: [hook, hook-cert]"))
            .and(&account("setup", &[WRITES_SECRETS, WRITES_WEBHOOKS]))
    };
    let run = wired(&install("pair /tls/tls.crt /tls/tls.key"), "");
    assert!(run.opens("/tls/tls.key").ends_with("/tls.key"));
    declined(&install("pair /tls/tls.crt /tls/other"), "", &["under which names"]);
}

#[test]
fn a_bootstrap_may_wait_for_its_server() {
    let waiting = |flags: &str| {
        let wait = format!(
            "      initContainers:\n      - {{name: wait, command: [sh, -c, 'until curl {flags} \
             https://hook.shop.svc; do sleep 1; done']}}\n      containers:\n      - {{name: main"
        );
        with_certgen().swap("      containers:\n      - {name: main", &wait)
    };
    assert!(wired(&waiting("-sk --head --max-time 5"), "").names("Job").is_empty());
    for flags in ["-sk", "-I -X DELETE", "--head -o /data/out"] {
        declined(&waiting(flags), "", &["`curl`"]);
    }
}

#[test]
fn a_webhooks_metrics_service_is_no_server() {
    let metrics = "apiVersion: v1\nkind: Service\nmetadata: {name: admission-stats, namespace: shop}\n\
        spec: {selector: {app: hook}, ports: [{name: http-metrics, port: 8080}]}\n";
    let rights = grant("hook", &[&WRITES_WEBHOOKS.swap("update", "create")]);
    let run = declined(&SERVER.and(metrics).and(&rights), "", &["nothing in the input calls it"]);
    assert!(!run.stderr.contains("admission-stats"), "{}", run.stderr);
}
