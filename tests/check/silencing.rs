//! What keeps a finding out of the report, or from failing the check.

use serde_json::json;

use crate::install::{Install, SERVICE, sound};
use crate::pair::HOST;

/// It has an error on the Certificate and a warning on the webhook configuration.
fn faulty() -> Install {
    sound().with(HOST, "desk.attic.svc").after(SERVICE, "caBundle: Cg==")
}

fn rules(install: &Install) -> Vec<String> {
    install.findings().iter().map(|it| it["rule"].as_str().unwrap().into()).collect()
}

#[test]
fn an_annotation_silences_the_rules_that_it_lists_on_its_object() {
    let listed = "certwire.dev/ignore: 'placeholder-ca-bundle, san-mismatch'";
    assert_eq!(rules(&faulty()), ["san-mismatch", "placeholder-ca-bundle"]);
    assert_eq!(rules(&faulty().annotating("serving", listed)), ["placeholder-ca-bundle"]);
}

#[test]
fn the_configuration_silences_a_rule_on_one_resource_or_on_all() {
    for (resource, left) in [
        (json!(null), 1),
        (json!("Certificate/library/serving"), 1),
        (json!("Certificate/library/authority"), 2),
    ] {
        let ignore = json!({"ignore": [{"rule": "san-mismatch", "resource": resource}]});
        assert_eq!(faulty().configured(ignore).findings().len(), left, "{resource}");
    }
}

#[test]
fn an_object_with_two_definitions_is_not_judged() {
    let spec = "spec: {secretName: desk-pair, dnsNames: [a.org], issuerRef: {name: signer}}";
    let twice = sound().object("cert-manager.io/v1", "Certificate", "serving", spec);
    assert!(rules(&twice).is_empty());
}

#[test]
fn the_exit_status_follows_the_gravest_finding() {
    let status =
        |install: &Install, fail_on| install.run(&["check", "--fail-on", fail_on]).status.code();
    let warned = sound().after(SERVICE, "caBundle: Cg==");
    assert_eq!(status(&faulty(), "error"), Some(1));
    assert_eq!(status(&warned, "warning"), Some(1));
    assert_eq!(status(&warned, "error"), Some(0));
    assert_eq!(status(&Install::of(&["webhook"]), "warning"), Some(0));
}
