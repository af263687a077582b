//! The RBAC that certwire adds.

use serde_json::json;

use crate::install::*;
use crate::run::{render, wired};

fn aggregated() -> String {
    SERVER.and(API_SERVICE)
}

#[test]
fn an_aggregated_server_gets_delegation_limited_by_name() {
    let run = wired(&aggregated(), "");
    let delegator = run.get("ClusterRoleBinding", "certwire:shop:hook:auth-delegator");
    assert_eq!(delegator["roleRef"]["name"], "system:auth-delegator");
    assert_eq!(
        delegator["subjects"],
        json!([{"kind": "ServiceAccount", "name": "hook", "namespace": "shop"}])
    );
    assert_eq!(
        run.get("ClusterRole", "certwire:shop:hook:auth-reader")["rules"],
        json!([{"apiGroups": [""], "resources": ["configmaps"], "resourceNames": ["extension-apiserver-authentication"], "verbs": ["get", "list", "watch"]}])
    );
}

#[test]
fn rights_that_it_already_has_are_not_added() {
    let reviews = "{apiGroups: ['*'], resources: [tokenreviews, subjectaccessreviews, configmaps], verbs: ['*']}";
    assert_eq!(
        wired(&aggregated().and(&grant("hook", &[reviews])), "").names("ClusterRoleBinding"),
        ["hook"]
    );

    let part = format!(
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {{name: part, labels: {{to: hook}}}}\nrules: [{reviews}]\n"
    );
    let whole = grant("hook", &[])
        .swap("rules: []", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: hook}}]}");
    assert_eq!(
        wired(&aggregated().and(&whole).and(&part), "").names("ClusterRoleBinding"),
        ["hook"]
    );
}

#[test]
fn a_server_that_reads_through_the_api_gets_its_one_secret() {
    let run = wired(
        &base().args("[]").unmounted(),
        "services: [{name: shop/hook, secretAccess: api, secretName: pair}]",
    );
    assert_eq!(run.leaf()["secretName"], "pair");
    assert_eq!(
        run.get("Role", "hook-tls-reader")["rules"],
        json!([{"apiGroups": [""], "resources": ["secrets"], "resourceNames": ["pair"], "verbs": ["get", "list", "watch"]}])
    );
    assert!(run.pod().get("volumes").is_none());
}

#[test]
fn a_kept_deployer_gets_just_the_verbs_that_it_lacks() {
    let creates = WRITES_WEBHOOKS.swap("update", "create");
    let install = base()
        .and(&job("deployer", "args: [--service, hook, --secret, hook-cert]"))
        .and(&account("setup", &[WRITES_SECRETS, &creates]));
    let run = wired(&install, "bootstrap: keep");
    assert_eq!((run.names("Job").len(), run.names("Certificate").len()), (1, 0));
    let rule = &run.get("ClusterRole", "certwire:shop:hook:deployer")["rules"][0];
    assert_eq!(
        (&rule["verbs"], &rule["resourceNames"]),
        (&json!(["patch", "delete"]), &json!(["shop"]))
    );
    assert_eq!(render(&with_certgen(), "bootstrap: keep").stdout, with_certgen());
}

#[test]
fn a_server_that_reads_through_the_api_need_not_name_its_secret() {
    let run = wired(&base().unmounted(), "services: [{name: shop/hook, secretAccess: api}]");
    assert_eq!(run.get("Role", "hook-tls-reader")["rules"][0]["resourceNames"][0], "hook-tls");
}
