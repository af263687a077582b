//! What `check` and `render` keep quiet about, and what they say only once.

use serde_json::json;

use crate::install::{INJECT, Install, SERVICE, bare, sound};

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
