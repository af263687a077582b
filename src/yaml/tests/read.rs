//! Values are what `kubectl label --local -o json` 1.34 makes of the same text.

use serde_json::{Value, json};

use super::{parse, value};
use crate::yaml::{Encoding, node};

#[track_caller]
fn assert_values(rows: &[(&str, Value)]) {
    for (text, expected) in rows {
        assert_eq!(value(&format!("v: {text}\n"))["v"].to_json(), *expected, "{text}");
    }
}

#[test]
fn integers() {
    let rows = [
        ("0644", 420),
        ("-0644", -420),
        ("0o644", 420),
        ("08", 8),
        ("0X1f", 31),
        ("-0x1F", -31),
        ("0b101", 5),
        ("1_000", 1000),
        ("-_1", -1),
        ("+1", 1),
        ("1e3", 1000),
        ("1.", 1),
        ("-0.0", 0),
        ("1e18", 1_000_000_000_000_000_000),
        ("9223372036854775807", i64::MAX),
        ("-9223372036854775808", i64::MIN),
    ];
    assert_values(&rows.map(|(text, number)| (text, json!(number))));
}

#[test]
fn floats() {
    assert_values(&[
        ("-.5", json!(-0.5)),
        (".5_5", json!(0.55)),
        ("1e-7", json!(1e-7)),
        ("0xFFFFFFFFFFFFFFFF", json!(u64::MAX as f64)),
        ("123456789012345678901234567890", json!(1.234_567_890_123_456_8e29)),
    ]);
}

#[test]
fn booleans_and_null() {
    assert_values(&["y", "Yes", "ON", "true"].map(|text| (text, json!(true))));
    assert_values(&["N", "no", "Off", "FALSE"].map(|text| (text, json!(false))));
    assert_values(&["", "~", "null", "NULL"].map(|text| (text, json!(null))));
}

#[test]
fn strings_that_look_like_something_else() {
    let texts = "12:30 = << 2001-12-14 1.2.3 _1 ._5 0x 0o-7 0x1p3 1e 1e400 -inf +nan + . yEs nULL";
    assert_values(&texts.split(' ').map(|text| (text, json!(text))).collect::<Vec<_>>());
}

#[test]
fn quotes_and_tags() {
    assert_values(&[
        ("'on'", json!("on")),
        ("\"0644\"", json!("0644")),
        ("!!str 1", json!("1")),
        ("! 1", json!("1")),
        ("!custom 1", json!("1")),
        ("!!int \"1\"", json!(1)),
        ("!!bool \"yes\"", json!(true)),
        ("!!binary aGk=", json!("hi")),
        (">-\n  a\n  b", json!("a b")),
        ("|+\n  a\n", json!("a\n\n")),
    ]);
}

#[test]
fn keys_and_merges() {
    assert_values(&[
        ("{1: a, on: b, 0x10: c, 1.5: d}", json!({"1": "a", "true": "b", "16": "c", "1.5": "d"})),
        ("{a: 1, a: 2}", json!({"a": 2})),
        ("{<<: {a: 2}, a: 1}", json!({"a": 1})),
        ("{a: 1, <<: {a: 2}}", json!({"a": 2})),
        ("{<<: [{a: 1}, {a: 2, b: 2}]}", json!({"a": 1, "b": 2})),
        ("{!!merge <<: {a: 1}}", json!({"a": 1})),
        ("{!!str <<: {a: 1}}", json!({"<<": {"a": 1}})),
        ("{\"<<\": {a: 1}}", json!({"<<": {"a": 1}})),
        ("[&x 1, &x 2, *x]", json!([1, 2, 2])),
        ("[a: b]", json!([{"a": "b"}])),
    ]);
}

#[test]
fn files_as_people_save_them() {
    for text in [
        "a:\n- é\nb: |\n  x\n",
        "a:\n  - é\nb: |\n  x",
        "\u{feff}a:\r\n- é\r\nb: |\r\n  x\r\n",
        "a:\r- é\rb: |\r  x\r",
        "%YAML 1.1\n---\na: [é]\nb: \"x\\n\"\n...\n",
        "--- # first\n\u{feff}a: [é]\nb: \"x\\n\"\n",
        "\u{feff}\t{\n\t\"a\"\n\t: [\"\\u00e9\"],\"b\":\"x\\n\"}",
    ] {
        assert_eq!(value(text), node!({"a": ["é"], "b": "x\n"}), "{text:?}");
    }
}

#[test]
fn json_that_is_not_yaml() {
    let key = "k".repeat(2000);
    let text = format!("{{\"a\": \"\\ud83d\\ude00\u{7f}\u{85}\", \"{key}\": 1}}\n");
    let expected = node!({"a": "😀\u{7f}\u{85}", key: 1});
    assert_eq!(value(&text), expected);
    assert_eq!(value(&(text + "---\nb: 1\n")), expected);
}

#[test]
fn documents_are_counted_with_the_empty_ones() {
    for (text, expected) in [
        ("", json!([])),
        ("# nothing\n", json!([])),
        ("---\n# nothing\n---\na: 1\n---", json!([null, {"a": 1}, null])),
        ("{\"a\": 1}{\"a\": 2}\n{}", json!([{"a": 1}, {"a": 2}, {}])),
    ] {
        let roots: Value = parse(text).roots().map(|root| root.to_json()).collect();
        assert_eq!(roots, expected, "{text:?}");
    }
}

#[test]
fn spans_lead_to_lines() {
    let stream = parse("\u{feff}é: 1\r\nkey: [x, 'y'] # c");
    let span = stream.root(0)["key"][1].span().unwrap();
    let (number, line) = stream.line(span.start);
    assert_eq!(&stream.text()[span], "'y'");
    assert_eq!((number, &stream.text()[line]), (2, "key: [x, 'y'] # c"));
    assert_eq!(&stream.text()[stream.root(0).key_span("é").unwrap()], "é");
}

#[test]
fn encodings_round_trip() {
    for mark in [&b""[..], b"\xff\xfe", b"\xfe\xff"] {
        let (encoding, _) = Encoding::decode(mark.into()).unwrap();
        let text = "a: é😀\r\n";
        assert_eq!(Encoding::decode(encoding.encode(text)), Ok((encoding, text.into())));
    }
}
