//! Reports leak no Secret, and the input's text stays text.

use serde_json::json;

use crate::install::{Install, SERVICE, sound};
use crate::pair::{Ca, HOST, base64, inline};

/// The output of `check` in each format, and of `graph` in each.
fn reports(install: &Install) -> Vec<String> {
    let checks = ["text", "json", "sarif", "github"].map(|format| install.report(format));
    let graphs = ["tree", "mermaid"].map(|format| install.stdout(&["graph", "--format", format]));
    checks.into_iter().chain(graphs).collect()
}

#[track_caller]
fn assert_hidden(install: &Install, secret: &str) {
    assert!(install.text.contains(secret) && !install.findings().is_empty());
    for report in reports(install) {
        assert!(!report.contains(secret), "{report}");
    }
}

#[test]
fn a_secret_on_one_line_shows_none_of_its_data() {
    let ca = Ca::new(900);
    let pair = ca.server(HOST, -1);
    let install = inline(&pair, &ca.pem()).with("data: {", "data: {pin: c2VzYW1l, ");
    assert_hidden(&install, "c2VzYW1l");
    assert_hidden(&install, &base64(&pair.key)[..24]);
}

#[test]
fn a_secret_beside_the_fault_is_cut_from_the_line() {
    let secret = "{kind: Secret, apiVersion: v1, stringData: {pin: sesame}}";
    let api = "{apiVersion: apiregistration.k8s.io/v1, kind: APIService,\n  \
               metadata: {name: v1.a}, spec: {service: {name: desk}, insecureSkipTLSVerify: true}}";
    assert_hidden(
        &Install::default().plus(format!("kind: List\nitems: [{api}, {secret}]")),
        "sesame",
    );
}

#[test]
fn minified_json_is_trimmed() {
    let items = (0..200).map(|index| {
        json!([
            {"apiVersion": "v1", "kind": "Secret", "stringData": {"pin": "sesame"}},
            {
                "apiVersion": "apiregistration.k8s.io/v1",
                "kind": "APIService",
                "metadata": {"name": format!("v{index}.a.org")},
                "spec": {"service": {"name": "desk"}, "insecureSkipTLSVerify": true},
            },
        ])
    });
    let items: Vec<_> = items.flat_map(|pair| pair.as_array().unwrap().clone()).collect();
    let install = Install::default().plus(json!({"kind": "List", "items": items}));
    assert_hidden(&install, "sesame");
    assert!(install.report("text").lines().all(|line| line.chars().count() < 200));
}

#[test]
fn a_key_pasted_into_the_wrong_field_is_not_shown() {
    let key = Ca::new(900).server(HOST, 1).key;
    let (encoded, body) = (base64(&key), &key.lines().nth(1).unwrap()[..24]);
    assert_hidden(&sound().after(SERVICE, &format!("caBundle: {encoded}")), &encoded[..24]);
    assert_hidden(&sound().with("library/serving", &json!(key).to_string()), body);
}

#[test]
fn names_cannot_break_out_of_a_report() {
    let name = r#""x\e[2J\n::stop-commands::y %0A \"]-->z[\" <b> [a](b) {0} \u202E""#;
    let install =
        sound().with("name: loans\n", &format!("name: {name}\n")).after(SERVICE, "caBundle: Cg==");
    let [text, _, sarif, github, tree, mermaid] = &reports(&install)[..] else { panic!() };
    for report in [text, github, tree, mermaid] {
        assert!(!report.contains(['\x1b', '\u{202e}']) && !report.contains("\n::stop"), "{report}");
    }
    assert!(github.contains("%250A"), "{github}");
    assert!(sarif.contains(r"\\[a\\](b) {{0}}"), "{sarif}");
    assert!(!mermaid.contains("<b>") && !mermaid.contains("-->z"), "{mermaid}");
}
