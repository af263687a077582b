//! What a released version accepted or wrote still opens. See `testdata/released/README.md`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use serde_json::json;

use crate::install::{Builder, base, encode};
use crate::run::{Repo, Run, certwire_in, objects};

fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/released/v1alpha1")
}

fn read(name: &str) -> String {
    std::fs::read_to_string(directory().join(name)).unwrap()
}

/// The files of a folder, by their paths from the version's directory.
fn files(folder: &str) -> BTreeMap<String, String> {
    let entries = std::fs::read_dir(directory().join(folder)).unwrap();
    let names = entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()));
    names.map(|name| (name.clone(), read(&name))).collect()
}

#[track_caller]
fn succeeds(args: &[&str], input: &str) -> Run {
    let run = certwire_in(&directory(), args, input.as_bytes());
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    run
}

/// Asserts that a render keeps `rendered` as it is, and that `check` finds no error in it.
#[track_caller]
fn assert_settled(rendered: &str, options: &[&str]) {
    let run = succeeds(&[&["render"], options].concat(), rendered);
    assert_eq!(run.stdout, rendered, "{}", run.stderr);
    assert!(!run.stderr.contains("left untouched"), "{}", run.stderr);
    succeeds(&[&["check", "--fail-on", "error"], options].concat(), rendered);
}

#[test]
fn a_configuration_with_every_key_loads() {
    let run = succeeds(&["render", "--config", "config/cert-manager.yaml"], &read("install.yaml"));
    let leaf = &run.get("Certificate", "webhook-tls")["spec"];
    assert_eq!(
        (&leaf["issuerRef"]["name"], &leaf["duration"]),
        (&json!("company"), &json!("2160h"))
    );
    assert_eq!(run.get("Certificate", "oven-client")["spec"]["commonName"], "baker");
}

#[test]
fn a_config_map_loads() {
    let run = succeeds(&["render", "--config", "config/config-map.yaml"], &read("install.yaml"));
    assert_eq!(run.get("Certificate", "webhook-tls")["spec"]["duration"], "2160h");
}

#[test]
fn both_ways_to_name_a_ca_load() {
    let (key, mut params) = (KeyPair::generate().unwrap(), CertificateParams::default());
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let (certificate, key) = (params.self_signed(&key).unwrap().pem(), key.serialize_pem());
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "company-ca", "annotations": {"config.kubernetes.io/local-config": "true"}},
        "stringData": {"tls.crt": certificate, "tls.key": key},
    });
    let repo = Repo::new(&[("ca.crt", &certificate), ("ca.key", &key)]);
    for (config, input) in [
        ("config/ca-files.yaml", read("install.yaml")),
        ("config/ca-secret.yaml", read("install.yaml").and(&format!("{secret}\n"))),
    ] {
        repo.write("certwire.yaml", read(config));
        let run = repo.pipe(&["render", "--config", "certwire.yaml"], &input);
        let webhook = &run.get("ValidatingWebhookConfiguration", "bakery")["webhooks"][0];
        assert_eq!(webhook["clientConfig"]["caBundle"], encode(&certificate));
    }
}

#[test]
fn a_users_recipe_gives_the_same_objects() {
    let (options, output) = (["--config", "recipe/certwire.yaml"], read("recipe/output.yaml"));
    let run = succeeds(&[&["render"], &options[..]].concat(), &read("recipe/input.yaml"));
    // A first render now leaves the old Secret and the live bundle whole, as the way back.
    let injected = "      cert-manager.io/inject-ca-from: loom/loom-webhook-ca\n";
    let server_side = "      argocd.argoproj.io/sync-options: ServerSideApply=true\n";
    let today = output
        .swap("secretName: loom-cert", "secretName: loom-webhook-tls")
        .swap(injected, &format!("{injected}{server_side}"));
    assert_eq!(objects(&run.stdout), objects(&today));
    assert_settled(&output, &options);
}

#[test]
fn rendered_output_is_a_fixed_point_without_errors() {
    let rendered = files("rendered");
    assert_eq!(rendered.len(), 7);
    rendered.values().for_each(|text| assert_settled(text, &[]));
}

#[test]
fn an_offline_secret_is_kept_byte_for_byte() {
    let output = read("offline/output.yaml");
    assert!(output.contains("tls.key: "));
    assert_settled(&output, &["--config", "offline/certwire.yaml"]);
}

#[test]
fn overlay_replaces_the_old_component() {
    // With another install, none of the old files may be left over.
    for input in [read("install.yaml"), base()] {
        let (old, fresh) = (Repo::new(&[]), Repo::new(&[]));
        files("component").iter().for_each(|(name, text)| old.write(name, text));
        for repo in [&old, &fresh] {
            repo.pipe(&["overlay", "--output", "component"], &input)
                .says(&["wrote component/kustomization.yaml"]);
        }
        assert_eq!(old.files(), fresh.files());
    }
}
