//! Skimming saves time and changes nothing else.

use super::styles::damaged;
use super::{assert_edits, parse, value};
use crate::yaml::{Stream, document, fuzz};

const SCHEMA: &str = r#"spec:
- name: v1
  openAPIV3Schema:
    description: A long text
      that goes on - and on, see https://example.com/#top

    properties:
      mode:
        description: |-
          Either: # this

            or that
        enum:
        - 'it''s: one
          of two'
        - "a \"b\" \
          \ c\n\u2019\xe9"
        title: |2-

            indented
          less so
        default: {}
      rules:
        - rule: self > -1
          message: >
            folded
        - nothing:
    type: object
  served: true
"#;

fn is_skimmed(text: &str) -> bool {
    !parse(text).root(0)["spec"][0]["openAPIV3Schema"].is_mapping()
}

#[test]
fn a_usual_schema_is_left_unread() {
    assert!(is_skimmed(SCHEMA));
    assert!(is_skimmed(&SCHEMA.replace('\n', "\r\n")));
    assert_eq!(value(SCHEMA)["spec"][0]["served"].as_bool(), Some(true));
}

#[test]
fn an_unread_schema_compares_and_prints_as_its_value() {
    let full = Stream::parse(SCHEMA.into(), None).unwrap().root(0).clone();
    assert_eq!(value(SCHEMA), full);
    assert_ne!(value(SCHEMA), value(&SCHEMA.replace("object", "string")));
    assert_eq!(value(SCHEMA).to_json(), full.to_json());
    assert_eq!(document(&value(SCHEMA)), document(&full));
}

#[test]
fn the_key_inside_a_string_is_no_schema() {
    let text = "a: |\n  openAPIV3Schema:\n    type: object\n";
    assert_eq!(value(text)["a"].text(), "openAPIV3Schema:\n  type: object\n");
}

#[test]
fn edits_go_around_a_schema() {
    let text = "a:\n  openAPIV3Schema:\n    k: 'v'\n  b: 1\n";
    let shared = "a: &x\n  openAPIV3Schema:\n    k: v\nb: *x\n";
    assert_edits(&[
        (text, "-a.b; a.c = 2", "a:\n  openAPIV3Schema:\n    k: 'v'\n  c: 2\n"),
        (text, "-a.openAPIV3Schema", "a:\n  b: 1\n"),
        (shared, "-a", "b:\n  openAPIV3Schema:\n    k: v\n"),
    ]);
}

#[test]
fn a_damaged_schema_gets_the_verdict_of_a_full_parse() {
    let (mut refused, mut skimmed) = (0, 0);
    for seed in 0..5000 {
        let text = damaged(SCHEMA, seed);
        match fuzz::parse_both_ways(&text) {
            None => refused += 1,
            Some(_) => skimmed += usize::from(is_skimmed(&text)),
        }
    }
    assert!(refused > 500 && skimmed > 500, "{refused} refused, {skimmed} skimmed");
}

fn as_json(text: &str) -> String {
    format!("{:#}\n", value(text).to_json())
}

#[test]
fn a_schema_in_json_is_left_unread_too() {
    let json = as_json(SCHEMA);
    assert!(is_skimmed(&json));
    assert_eq!(value(&json).to_json(), value(SCHEMA).to_json());
    assert_edits(&[(
        r#"{"openAPIV3Schema": {"k": "}"}, "b": 1}"#,
        "b = 2",
        r#"{"openAPIV3Schema": {"k": "}"}, "b": 2}"#,
    )]);
    assert!(value(r#"{"a": ["openAPIV3Schema", {"k": 1}]}"#)["a"][1].is_mapping());
}

#[test]
fn a_schema_in_json_is_refused_as_by_a_full_parse() {
    let deep = format!("{}{}", "[".repeat(201), "]".repeat(201));
    for inner in [r#""\ud83d""#, r#""\udc00""#, r#""\q""#, "[1,,]", &deep] {
        let text = format!(r#"{{"openAPIV3Schema": {{"k": {inner}}}}}"#);
        assert!(fuzz::parse_both_ways(&text).is_none(), "{inner}");
    }
}
