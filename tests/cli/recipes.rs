//! Each built-in recipe on a small stand-in for its product, and the user's own.

use serde_json::json;

use crate::install::*;
use crate::run::{Run, declined, render, wired};

fn product(image: &str, args: &str) -> String {
    base().swap("example.com/shop/hook:1.0.0", image).args(args)
}

fn self_managed(image: &str, args: &str) -> String {
    product(image, args).and(&rotator_rights())
}

fn unregistered(install: &str) -> String {
    install.swap(&format!("---\n{WEBHOOK}"), "")
}

/// With `text` as a mounted configuration file.
fn configured(install: &str, text: &str) -> String {
    install
        .swap("      volumes:\n", "        - {name: config, mountPath: /config}\n      volumes:\n      - {name: config, configMap: {name: config}}\n")
        .and(&format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: config, namespace: shop}}\ndata:\n  config.yaml: {text:?}\n"))
}

fn config_text(run: &Run) -> serde_json::Value {
    run.get("ConfigMap", "config")["data"]["config.yaml"].clone()
}

fn service(name: &str, port: u16, target: u16) -> String {
    format!(
        "apiVersion: v1\nkind: Service\nmetadata: {{name: {name}, namespace: shop}}\nspec: {{selector: {{app: hook}}, ports: [{{port: {port}, targetPort: {target}}}]}}\n"
    )
}

#[test]
fn every_recipe_has_a_test_and_its_sources() {
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/recipes/builtin")).unwrap()
    {
        let path = entry.unwrap().path();
        let test =
            format!("fn {}()", path.file_stem().unwrap().to_str().unwrap().replace('-', "_"));
        assert!(include_str!("recipes.rs").contains(&test), "no {test}");
        assert!(
            std::fs::read_to_string(&path).unwrap().contains("\nsources:\n- "),
            "{}",
            path.display()
        );
    }
}

#[test]
fn the_manuals_example_works() {
    let manual = include_str!("../../docs/recipes.md");
    let example = crate::run::documents(
        manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap(),
    )
    .remove(0);
    let spec = format!("recipes: {}", example["spec"]["recipes"]);
    let install =
        self_managed("mirror.example.com/acme/widget-operator:v2.4.0", "[--leader-elect]")
            .unmounted();
    declined(&install, "", &["no switch"]);
    let run = wired(&install, &spec);
    assert_eq!(run.container()["args"], json!(["--leader-elect", "--self-signed=false"]));
    assert_eq!(run.opens("/var/lib/widget/pki/server.pem"), "hook-tls/tls.crt");
    declined(&install.swap("v2.4.0", "v2.0.9"), &spec, &["needs version 2.1.0"]);
    for tag in ["latest", "v0.0.0", "v2.1.0@sha256:00"] {
        wired(&install.swap("v2.4.0", tag), &spec);
    }
}

#[test]
fn kubeflow_pipelines() {
    let deployer = job("deployer", "args: []")
        .swap("example.com/tools", "ghcr.io/kubeflow/kfp-cache-deployer");
    let install = unregistered(&product("gcr.io/ml-pipeline/cache-server:1.8.1", "[]"))
        .mounted_at("/etc/webhook/certs")
        .and(&deployer);
    let run = wired(&install, "");
    assert_eq!(run.opens("/etc/webhook/certs/cert.pem"), "hook-cert/tls.crt");
    let generated = run.get("MutatingWebhookConfiguration", "cache-webhook-shop");
    assert_eq!(
        generated["webhooks"][0]["clientConfig"],
        json!({"service": {"name": "hook", "namespace": "shop", "path": "/mutate"}})
    );
    assert!(run.names("Job").is_empty());
    run.says(&["only when it starts"]);
    assert!(wired(&install, "provider: offline").get("MutatingWebhookConfiguration", "cache-webhook-shop")["webhooks"][0]["clientConfig"]["caBundle"].is_string());
}

#[test]
fn a_known_deployer_is_not_taken_for_a_neighbours() {
    let deployer = job("deployer", "args: []")
        .swap("example.com/tools", "cache-deployer")
        .swap("batch/v1\nkind: Job", "apps/v1\nkind: Deployment");
    let cache = SERVER
        .swap("example.com/shop/hook", "kfp-cache-server")
        .args("[]")
        .mounted_at("/etc/webhook/certs")
        .swap("hook-cert", "cache-cert");
    let cache = cache
        .swap(": hook", ": cache")
        .and(&deployer)
        .and(&account("setup", &[WRITES_SECRETS, WRITES_WEBHOOKS]));
    let run = wired(&base().and(&cache), "");
    assert_eq!(run.names("Certificate"), ["cache-ca", "cache-tls", "hook-ca", "hook-tls"]);
    assert_eq!(run.names("MutatingWebhookConfiguration"), ["cache-webhook-shop"]);
}

#[test]
fn katib() {
    let install =
        self_managed("katib-controller:v0.19.0", "[]").mounted_at("/tmp/cert").and(PLACEHOLDER);
    let run = wired(
        &configured(
            &install,
            "kind: KatibConfig\ninit:\n  certGenerator: {webhookServiceName: x}\n  port: 1\n",
        ),
        "",
    );
    assert_eq!(config_text(&run), "kind: KatibConfig\ninit:\n  port: 1\n");
    let enabled = "kind: KatibConfig\ninit:\n  certGenerator: {enable: true}\n  port: 1\n";
    let run = wired(&configured(&install, enabled), "");
    assert_eq!(config_text(&run), "kind: KatibConfig\ninit:\n  port: 1\n");
    assert!(!run.stderr.contains("enable: false"), "{}", run.stderr);
}

#[test]
fn kubeflow_poddefaults() {
    let run = wired(&product("poddefaults-webhook", "[]").mounted_at("/etc/webhook/certs"), "");
    assert_eq!(run.opens("/etc/webhook/certs/key.pem"), "hook-cert/tls.key");
}

#[test]
fn cloudnative_pg() {
    let run = wired(
        &self_managed("cloudnative-pg:1.30.0", "[]")
            .mounted_at("/run/secrets/cnpg.io/webhook")
            .and(PLACEHOLDER),
        "",
    );
    assert_eq!(
        run.container()["env"],
        json!([{"name": "WEBHOOK_CERT_DIR", "value": "/run/secrets/cnpg.io/webhook"}])
    );
    assert_eq!(run.opens("/run/secrets/cnpg.io/webhook/apiserver.key"), "hook-tls/tls.key");
}

#[test]
fn jobset() {
    let install = with_rotator().swap("example.com/shop/hook:1.0.0", "jobset/jobset:v0.12.0");
    let rules = &wired(&install, "rbac: trim").get("ClusterRole", "hook")["rules"];
    assert_eq!(
        [&rules[0]["verbs"], &rules[1]["verbs"]],
        [&json!(["get", "create"]), &json!(["get"])]
    );
}

#[test]
fn azure_workload_identity() {
    let install = self_managed("azure/workload-identity/webhook:v1.6.0", "[--log-level=info]");
    let run = wired(&install.mounted_at("/certs").and(PLACEHOLDER), "");
    assert_eq!(run.container()["args"][1], "--disable-cert-rotation");
    assert_eq!(run.opens("/certs/tls.key"), "hook-tls/tls.key");
}

#[test]
fn elastic_cloud_on_kubernetes() {
    let install = self_managed("eck/eck-operator:3.5.0", "[manager]").mounted_at(DEFAULT_DIR);
    let run = wired(&install.and(PLACEHOLDER), "");
    assert_eq!(run.container()["args"], json!(["manager", "--manage-webhook-certs=false"]));

    let sound = configured(&install, "manage-webhook-certs: false\n")
        .injected("shop/serving")
        .and(SELF_SIGNED);
    assert_eq!(render(&sound, "").stdout, sound);
}

#[test]
fn frr_k8s() {
    let exporter = sibling("[--port=7573]\n        command: [/frr-metrics]");
    let install = self_managed("IMAGE", "[--log-level=info]\n        command: [/statuscleaner]")
        .and(&exporter.swap("example.com/shop/hook:1.0.0", "IMAGE"))
        .swap("IMAGE", "metallb/frr-k8s:v0.0.25");
    let run = wired(&install.mounted_at(DEFAULT_DIR).and(PLACEHOLDER), "");
    assert_eq!(run.container()["args"][1], "--disable-cert-rotation");
    assert_eq!(run.stdout.matches("--disable-cert-rotation").count(), 1);
}

#[test]
fn eks_pod_identity_webhook() {
    let run = wired(
        &self_managed("IMAGE", "[--in-cluster, --tls-secret=x, --annotation-prefix=y]").unmounted(),
        "",
    );
    assert_eq!(
        (&run.container()["args"][0], &run.container()["args"][3]),
        (&json!("--in-cluster=false"), &json!("--tls-cert=/etc/webhook/certs/tls.crt"))
    );
    assert_eq!(run.opens("/etc/webhook/certs/tls.crt"), "hook-tls/tls.crt");
}

#[test]
fn external_secrets() {
    let install = product("external-secrets:v2.9.0", "[--dns-name=hook.shop.svc, --cert-dir=/tls]");
    wired(&install, "");
    declined(&install, "certificate: {duration: 2160h}", &["less than 2160h"]);
}

#[test]
fn gatekeeper() {
    let run = wired(
        &self_managed("openpolicyagent/gatekeeper:v3.23.0", "[--port=9443]")
            .mounted_at("/certs")
            .and(PLACEHOLDER),
        "",
    );
    assert_eq!(
        (&run.container()["args"][1], &run.leaf()["usages"][3]),
        (&json!("--disable-cert-rotation"), &json!("client auth"))
    );
}

#[test]
fn istio() {
    declined(
        &product("istio/pilot", "[--monitoringAddr=:15014, --cert-dir=/tls]"),
        "",
        &["whole mesh"],
    );
}

#[test]
fn k8s_metadata_injection() {
    let setup = job("cert-setup", "args: [--service, hook, --secret, hook-cert]")
        .swap("Name: setup", "Name: hook");
    let run = wired(
        &self_managed("k8s-metadata-injection:1.4.0", "[]")
            .mounted_at("/etc/tls-key-cert-pair")
            .and(&setup),
        "",
    );
    assert_eq!((run.names("ClusterRole").len(), run.names("ServiceAccount").len()), (0, 1));
}

#[test]
fn kueue() {
    let install = configured(
        &self_managed("kueue/kueue:v0.19.2", "[]").mounted_at(DEFAULT_DIR).and(PLACEHOLDER),
        "kind: Configuration\n",
    );
    declined(&install, "", &["port 8082"]);
    let install =
        install.and(&service("visibility", 443, 8082)).and(&service("metrics", 8443, 8443));
    let run = wired(&install, "");
    assert_eq!(
        config_text(&run),
        "kind: Configuration\ninternalCertManagement:\n  enable: false\n"
    );
    assert_eq!(
        [run.opens("/visibility/tls.crt"), run.opens("/etc/kueue/metrics/certs/tls.key")],
        ["visibility-tls/tls.crt", "metrics-tls/tls.key"]
    );
    declined(&install.swap("v0.19.2", "v0.13.0"), "", &["0.14.0"]);
}

#[test]
fn kyverno() {
    let install = unregistered(&self_managed(
        "kyverno/kyverno:v1.19.0",
        "[--tlsSecretName=pair, --caSecretName=root]",
    ))
    .unmounted();
    let run = wired(&install, "");
    assert_eq!(
        (&run.leaf()["secretName"], &run.get("Certificate", "hook-ca")["spec"]["secretName"]),
        (&json!("pair"), &json!("root"))
    );
    assert_eq!(run.container()["args"][2], "--disableCertManagerController=true");
    assert_eq!(wired(&install, "provider: offline").names("Secret"), ["pair", "root"]);
    declined(&install, "issuerRef: {name: corp}", &["only a private CA"]);
}

#[test]
fn metallb() {
    let run = wired(
        &self_managed("metallb/controller:v0.16.1", "[--cert-dir=/unused]")
            .mounted_at(DEFAULT_DIR)
            .and(PLACEHOLDER),
        "",
    );
    assert_eq!(run.container()["args"][1], "--disable-cert-rotation");
    assert_eq!(run.container()["volumeMounts"].as_array().unwrap().len(), 1);
}

#[test]
fn spark_operator() {
    let install =
        unregistered(&product("spark-operator:v1beta2-1.3.8-3.1.1", "[-webhook-svc-name=hook]"));
    assert_eq!(
        wired(&install.mounted_at("/etc/webhook-certs"), "")
            .opens("/etc/webhook-certs/ca-cert.pem"),
        "hook-cert/ca.crt"
    );
    let later = install.unmounted().and(&rotator_rights());
    assert_eq!(render(&later, "").stdout, later);
}

#[test]
fn vault_k8s() {
    let install = self_managed(
        "hashicorp/vault-k8s:1.7.6",
        "[agent-inject, '2>&1']\n        env: [{name: AGENT_INJECT_TLS_AUTO, value: shop}]",
    )
    .unmounted();
    let run = wired(&install.and(&PLACEHOLDER.swap("hook-cert", "vault-injector-certs")), "");
    assert_eq!(
        run.container()["env"][0],
        json!({"name": "AGENT_INJECT_TLS_CERT_FILE", "value": "/etc/webhook/certs/tls.crt"})
    );
    assert_eq!(
        (run.opens("/etc/webhook/certs/tls.key"), run.names("Secret").len()),
        ("hook-tls/tls.key".into(), 0)
    );
}

#[test]
fn vertical_pod_autoscaler() {
    let install = unregistered(&product("vpa-admission-controller:1.7.1", "[--v=4]"))
        .mounted_at("/etc/tls-certs");
    assert_eq!(
        wired(&install, "").says(&["only when it starts"]).opens("/etc/tls-certs/caCert.pem"),
        "hook-cert/ca.crt"
    );
    assert!(!wired(&install.swap("--v=4", "--reload-cert"), "").stderr.contains("when it starts"));
}
