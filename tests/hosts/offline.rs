//! OpenSSL's verdict on the pairs of `provider: offline`.

use base64::prelude::*;

use crate::sandbox::{Sandbox, example_installs};
use crate::wiring::*;
use crate::workspace::{Run, documents};

const INSTALL: &str = "examples/offline/install.yaml";
const CONFIG: &str = "examples/offline/certwire.yaml";
const HOST: &str = "defaulter.harbour.svc";

/// Renders into `folder` the manifests, the pair and the bundle. Returns the host that is called.
fn mint(sandbox: &Sandbox, folder: &str, arguments: &str) -> String {
    let rendered = sandbox.ok(&format!("certwire render --set provider=offline {arguments}"));
    sandbox.write(&format!("{folder}/rendered.yaml"), &rendered);
    let objects = documents(&rendered);
    assert!(
        objects.iter().all(|object| !text(&object["apiVersion"]).starts_with("cert-manager.io/"))
    );
    let data = &only(of_kind(&objects, &["Secret"]), "Secrets")["data"];
    let config = only(objects.iter().flat_map(client_configs), "calls");
    for (name, value) in [
        ("tls.crt", &data["tls.crt"]),
        ("tls.key", &data["tls.key"]),
        ("bundle.pem", &config["caBundle"]),
    ] {
        let pem = String::from_utf8(BASE64_STANDARD.decode(text(value)).unwrap()).unwrap();
        sandbox.write(&format!("{folder}/{name}"), &pem);
    }
    format!("{}.{}.svc", text(&config["service"]["name"]), text(&config["service"]["namespace"]))
}

fn verify(sandbox: &Sandbox, bundle: &str, certificate: &str, host: &str) -> Run {
    let strictly = format!("-x509_strict -purpose sslserver -verify_hostname {host}");
    sandbox.sh(&format!("openssl verify {strictly} -CAfile {bundle} {certificate}"))
}

#[test]
fn the_pair_verifies_for_its_host_alone() {
    for install in example_installs() {
        let sandbox = Sandbox::new();
        let host = mint(&sandbox, "out", &install);
        verify(&sandbox, "out/bundle.pem", "out/tls.crt", &host).exits(0);
        verify(&sandbox, "out/bundle.pem", "out/tls.crt", &format!("other-{host}")).exits(2);
        assert_eq!(
            sandbox.ok("openssl pkey -pubout -in out/tls.key"),
            sandbox.ok("openssl x509 -pubkey -noout -in out/tls.crt")
        );
    }
}

#[test]
fn after_a_renewal_the_bundle_verifies_both_pairs() {
    let sandbox = Sandbox::new();
    mint(&sandbox, "old", INSTALL);
    sandbox
        .append(CONFIG, "  services: [{name: harbour/defaulter, dnsNames: [extra.example.com]}]\n");
    mint(&sandbox, "new", &format!("--config {CONFIG} old/rendered.yaml"));
    verify(&sandbox, "new/bundle.pem", "new/tls.crt", "extra.example.com").exits(0);
    verify(&sandbox, "new/bundle.pem", "old/tls.crt", HOST).exits(0);
}

#[test]
fn a_ca_made_by_openssl_signs() {
    for key in ["rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-256"] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!(
            "openssl req -x509 -nodes -newkey {key} -subj '/O=Example/CN=Example CA' -days 3650 \
             -addext keyUsage=critical,keyCertSign -keyout ca-key.pem -out ca.pem"
        ));
        let [cert, key] =
            ["ca.pem", "ca-key.pem"].map(|name| sandbox.path(name).display().to_string());
        sandbox.append(CONFIG, &format!("  ca: {{certFile: {cert}, keyFile: {key}}}\n"));
        mint(&sandbox, "out", &format!("--config {CONFIG} {INSTALL}"));
        verify(&sandbox, "ca.pem", "out/tls.crt", HOST).exits(0);
    }
}
