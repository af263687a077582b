//! What `check` and `render` keep quiet about, and what they say only once.

use serde_json::{Value, json};

use crate::install::{INJECT, Install, SERVICE, bare, sound};
use crate::pair::valid_inline;

fn messages(install: &Install) -> String {
    String::from_utf8(install.run(&["render"]).stderr).unwrap()
}

fn over_pods(install: Install) -> Install {
    install.with("[example.org], resources: [loans]", "[''], resources: [pods]")
}

#[test]
fn a_call_to_the_api_server_itself_needs_nothing() {
    let install = Install::of(&["webhook"])
        .with(INJECT, "team: desk")
        .after(SERVICE, "caBundle: ''")
        .with(SERVICE, "service: {namespace: default, name: kubernetes}");
    assert_eq!(install.report("text"), "no findings\n");
    assert_eq!(messages(&install), "nothing to change\n");
    assert!(install.stdout(&["graph"]).contains("calls the API server"));
}

#[test]
fn a_render_is_not_offered_for_the_key_that_it_minted() {
    let minted = bare().configured(json!({"provider": "offline"})).rendered();
    let findings = minted.configured(json!({})).findings();
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0]["rule"], "inline-private-key");
    assert_eq!(findings[0]["fixedByRender"], false);
}

#[test]
fn a_stage_of_a_cutover_has_no_error_and_is_not_told_to_skip_the_next() {
    let rotating = bare().object("v1", "Secret", "desk-pair", "type: Opaque");
    let rotating = rotating.self_patching().flag("--rotate-certs=true");
    let unverified = Install::of(&["server", "api-service", "delegation"])
        .with(INJECT, "team: desk")
        .after(SERVICE, "insecureSkipTLSVerify: true");
    for (install, rule, severity) in [
        (rotating.clone(), "missing-ca-source", "info"),
        (
            rotating.with("team: desk", "cert-manager.io/inject-ca-from: $(A)/$(B)"),
            "unresolved-placeholder",
            "info",
        ),
        (valid_inline(), "contested-ca-bundle", "info"),
        (valid_inline(), "inline-private-key", "warning"),
        (unverified, "insecure-api-service", "warning"),
    ] {
        let stage = |number: u8| {
            let staged = install.clone().configured(json!({"cutover": number})).rendered();
            staged.configured(json!({})).findings()
        };
        let (first, second) = (stage(1), stage(2));
        let is_expected = |found: &Value| found["rule"] == rule && found["severity"] == severity;
        assert!(first.iter().any(is_expected), "{rule}: {first:?}");
        for found in first.iter().chain(&second) {
            assert!(found["severity"] != "error" && found["fixedByRender"] == false, "{found}");
        }
    }
}

#[test]
fn a_circle_of_issuers_is_one_finding() {
    let circle = sound().with("selfSigned: {}", "ca: {secretName: desk-pair}");
    let findings = circle.findings();
    assert_eq!(findings.len(), 1, "{findings:?}");
}

#[test]
fn a_repair_that_turns_a_rotator_off_injects_the_ca() {
    let install = sound().with(INJECT, "team: desk").self_patching().flag("--rotate-certs=true");
    let rendered = install.rendered();
    assert!(rendered.text.contains("--rotate-certs=false") && rendered.text.contains(INJECT));
}

#[test]
fn render_mentions_a_webhook_that_it_puts_in_a_cycle_with_cert_manager() {
    const CYCLE: &str = "webhook loans.example.org now needs cert-manager";
    let moved = over_pods(bare());
    let said = messages(&moved);
    assert!(said.contains(CYCLE) && said.contains("excludeNamespaces: [cert-manager]"), "{said}");

    for quiet in [
        moved.clone().configured(json!({"scope": [{"webhook": "loans"}]})),
        moved.clone().configured(json!({"provider": "offline"})),
        moved.clone().after("sideEffects:", "failurePolicy: Ignore"),
        moved.clone().after("sideEffects:", "objectSelector: {matchLabels: {lent: 'yes'}}"),
        moved.rendered(),
        bare(),
    ] {
        assert!(!messages(&quiet).contains(CYCLE), "{}", quiet.text);
    }
}
