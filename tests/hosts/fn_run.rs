//! `kustomize fn run`, which renders a folder in place.

use crate::sandbox::{CERTGEN, Sandbox};
use crate::wiring::*;

const FN_RUN: &str = r#"kustomize fn run package --enable-exec --exec-path "$PWD/bin/certwire""#;
const INSTALL: &str = "package/app/install.yaml";

fn package() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(INSTALL, &sandbox.read(CERTGEN));
    sandbox
}

#[test]
fn new_objects_land_beside_their_service_and_settle() {
    let sandbox = package();
    sandbox.ok(FN_RUN);
    let (once, objects) = (sandbox.snapshot("package"), sandbox.load_all("package"));
    assert_eq!(Vec::from_iter(once.keys()), ["app/install.yaml", "app/webhook-certificates.yaml"]);
    assert_eq!(wired_services(&objects), ["bakery/webhook"]);
    assert!(of_kind(&objects, &["Job"]).is_empty());
    sandbox.ok(FN_RUN);
    assert_eq!(sandbox.snapshot("package"), once);
}

#[test]
fn setter_comments_stay_and_are_not_copied() {
    let sandbox = package();
    let service = "Service\nmetadata:\n  name: webhook";
    let commented = format!("{service} # kpt-set: ${{name}}\n");
    sandbox.replace(INSTALL, &format!("{service}\n"), &commented);
    sandbox.ok(FN_RUN);
    assert!(sandbox.read(INSTALL).contains(&commented));
    assert!(!sandbox.read("package/app/webhook-certificates.yaml").contains("kpt-set"));
}

#[test]
fn flat_keys_configure_it() {
    let sandbox = package();
    sandbox.ok(&format!("{FN_RUN} -- clusterDomain=example.net"));
    assert!(dns_names(&sandbox.load_all("package")).contains("webhook.bakery.svc.example.net"));
}

#[test]
fn a_kustomization_in_the_package_lists_the_new_file() {
    let sandbox = Sandbox::new();
    sandbox.base("package", CERTGEN);
    sandbox.ok(FN_RUN);
    assert_eq!(wired_services(&sandbox.built("package")), ["bakery/webhook"]);
}

#[test]
fn check_mode_fails_with_results_and_writes_nothing() {
    let sandbox = package();
    let before = sandbox.snapshot("package");
    sandbox.sh(&format!("mkdir results; {FN_RUN} --results-dir results -- mode=check")).exits(1);
    assert_eq!(sandbox.snapshot("package"), before);
    let files = sandbox.load_all("results");
    let results = list(only(&files, "result files"));
    let findings: Vec<_> = results.iter().filter(|result| result["tags"].is_object()).collect();
    assert!(!findings.is_empty());
    assert!(findings.iter().all(|finding| finding["resourceRef"]["kind"] == "Job"));
    assert!(results.iter().all(|result| result["file"]["path"] == "app/install.yaml"));
}
