//! A refusal names the place and the cause.

use super::SKIM;
use crate::yaml::limits::MAX_NODES;
use crate::yaml::{Encoding, Stream};

/// Checks rows of a text, the line of its fault and part of the message.
#[track_caller]
fn assert_refused(rows: &[(&str, usize, &str)]) {
    for (text, line, cause) in rows {
        let Err((back, error)) = Stream::parse((*text).into(), SKIM) else {
            panic!("read {text:?}")
        };
        assert_eq!(back, *text);
        assert!(error.message.contains(cause), "{error:?} for {text:?}");
        assert_eq!(text[..error.offset].matches('\n').count() + 1, *line, "{text:?}");
    }
}

#[test]
fn familiar_causes() {
    assert_refused(&[
        ("a:\n\tb: 1\n", 2, "a tab indents"),
        ("a:\n  b: 1\n\tc: 2\n", 3, "a tab indents"),
        ("a: |\n  x\n\ty\n", 3, "a tab indents"),
        ("a: 1\nname: {{ .Values.name }}\n", 2, "unrendered template"),
        ("a: {{ .Release.Name }}-web\n", 1, "unrendered template"),
        ("a: 1\n{% if on %}\nb: 1\n", 2, "unrendered template"),
        ("a:\u{a0}1\nb: 2\n", 2, "no-break space"),
        ("{{- if .Values.on }}\na: 1\n{{- end }}\n", 1, "unrendered template"),
        ("a:\n  {{- include \"labels\" . | nindent 2 }}\nb: 1\n", 2, "unrendered template"),
        ("a: \"{{ include \"name\" . }}\"\n", 1, "unrendered template"),
        ("a: x <<<<<<< y\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n", 2, "merge conflict"),
        ("a: 1\n\u{feff}---\nb: 2\n", 2, "byte order mark"),
        ("a\0:\0 \x001\0", 1, "UTF-16"),
    ]);
}

#[test]
fn a_harmless_look_alike_is_not_blamed() {
    assert_refused(&[
        ("a: '{{ $labels.pod }}'\n b: 1\n", 2, "invalid YAML"),
        ("{\n\t\"a\": 1\n\t\"b\": 2\n}\n", 3, "expected ',' or '}'"),
    ]);
}

#[test]
fn malformed_text() {
    assert_refused(&[
        ("a: 1\nb: \"open\nc: 2\n", 2, "quoted scalar"),
        ("a: 1\nno colon\nc: 2\n", 2, "expected ':'"),
        ("a: [1", 1, "flow sequence"),
        ("a: 1\nb: \u{1}\n", 2, "control characters"),
        ("a: &x 1\n---\nb: *x\n", 3, "no anchor"),
        ("a: &x [*x]\n", 1, "no anchor"),
        ("a: 1\n<<: 2\n", 2, "`<<` needs a mapping"),
        ("[a]: 1\n", 1, "a key must be a string"),
        ("~: 1\n", 1, "a key must be a string"),
        ("a: 1\n...\nb: 2\n", 3, "document start"),
        ("%TAG !e! tag:example.com,2000:\n---\na: 1\n", 1, "%TAG"),
        ("{\n\"a\": \"\\ud83d\"}", 2, "surrogate"),
    ]);
}

#[test]
fn nesting_is_limited() {
    let nested = |depth, inner| format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Stream::parse(nested(200, "x"), None).is_ok());
    let cause = "limit of 200 levels";
    assert_refused(&[
        (&nested(201, "x"), 1, cause),
        (&"[".repeat(1_000_000), 1, cause),
        (&"- ".repeat(1_000_000), 1, cause),
        (&format!("{{\"a\": {}}}", nested(100_000, "1")), 1, cause),
        (&format!("a: &x {}\nb: {}\n", nested(150, "x"), nested(150, "*x")), 2, cause),
    ]);
}

#[test]
fn alias_expansion_is_limited() {
    let level = |n: usize| format!(", &a{} [{}]", n + 1, format!("*a{n}, ").repeat(9));
    let laughs = format!("[&a0 ha{}]", (0..30).map(level).collect::<String>());
    let wide = format!("[&a {}{}]", "x".repeat(100_000), ", *a".repeat(100_000));
    assert_refused(&[(&laughs, 1, "limit of 24 MiB"), (&wide, 1, "limit of 24 MiB")]);
}

#[test]
fn the_number_of_nodes_is_limited() {
    // Each of the two objects is within the limit.
    let half = format!("{{\"a\": [{}[]]}}\n", "\"\",".repeat(MAX_NODES / 2));
    assert_refused(&[(&half.repeat(2), 2, "limit of 5 million")]);
}

#[test]
fn undecodable_bytes() {
    for (bytes, before, cause) in [
        (&b"a: \xe9\n"[..], "a: ", "UTF-8"),
        (b"\xff\xfea\0b", "a", "UTF-16"),
        (b"\xfe\xff\0a\xd8\x3d\0b", "a", "UTF-16"),
    ] {
        let (text, error) = Encoding::decode(bytes.into()).unwrap_err();
        assert_eq!((&*text, error.offset), (before, before.len()));
        assert!(error.message.ends_with(cause));
    }
}
