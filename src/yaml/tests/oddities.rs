//! Texts that fuzzing turned up.

use std::collections::BTreeMap;

use super::{assert_edits, parse, value};
use crate::yaml::{Rewrite, node};

#[test]
fn an_explicit_key_without_a_value_ends_where_the_key_does() {
    assert_eq!(parse("? a").root(0)["a"].span(), Some(3..3));
    assert_edits(&[("? a\n# c\n---\n", "b = 1", "a: null\nb: 1\n# c\n---\n")]);
}

#[test]
fn an_explicit_key_may_follow_its_question_mark_on_the_next_line() {
    assert_edits(&[("{a: 1, ? # c\n b\n c: 2}\n", "-a", "b c: 2\n")]);
}

#[test]
fn tabs_on_a_blank_line_go_with_the_plain_scalar_that_allowed_them() {
    assert_edits(&[
        ("a: x\n \t\nb: 1\n", "a = []", "a: []\n \nb: 1\n"),
        ("a: x\n \t# c\n", "a = {}", "a: {}\n # c\n"),
        ("a: ''\nb: x\n \t\n", "-b", "a: ''\n \n"),
    ]);
}

#[test]
fn a_literal_scalar_with_mixed_line_breaks() {
    assert_edits(&[
        ("a: |\n\r x\n", r#"a = "\nz\n""#, "a: |\n\n z\n"),
        ("a: |\n x\u{2028}\n", "a = z", "a: z\u{2028}\n"),
        ("a: |\n\u{2028} x\n", r#"a = "z\n""#, "a: \"z\\n\"\n"),
    ]);
}

#[test]
fn a_schema_goes_on_after_a_rare_line_break() {
    let root = value("openAPIV3Schema:\n  a: |\n    x\n\r    # z\n");
    assert_eq!(root, node!({"openAPIV3Schema": {"a": "x\n\n# z\n"}}));
}

#[test]
fn unicode_line_breaks_are_line_breaks() {
    assert_edits(&[
        ("- a\u{2028}- b\n", "1 = [c]", "- a\u{2028}- - c\n"),
        ("a: |+\u{85}\u{85}b: 1", "-b", "a: |+\u{85}\u{85}"),
        ("a: 1\u{85}b:\n", "b.c = 2", "a: 1\u{85}b:\n  c: 2\n"),
    ]);
}

#[test]
fn indented_dashes_do_not_open_a_document() {
    let rewrites = BTreeMap::from([(0, Rewrite { remove: true, ..Rewrite::default() })]);
    assert_eq!(parse(" --- a\n---\nb: 1\n").rewrite(&rewrites).unwrap(), "---\nb: 1\n");
}

#[test]
fn a_byte_order_mark_before_a_separator_does_not_outlast_its_empty_document() {
    let rewrite = Rewrite { followed_by: vec![node!({"a": 1})], ..Rewrite::default() };
    let output = parse("---\n\u{feff}---\nb: 1\n").rewrite(&BTreeMap::from([(0, rewrite)]));
    assert_eq!(output.unwrap(), "---\n---\na: 1\n---\nb: 1\n");
}
