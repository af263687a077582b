//! Removing and adding whole documents.

use std::collections::BTreeMap;

use super::{assert_edits, parse};
use crate::yaml::{Rewrite, node};

fn rewritten(text: &str, index: usize, rewrite: Rewrite) -> String {
    parse(text).rewrite(&BTreeMap::from([(index, rewrite)])).unwrap()
}

#[test]
fn removal() {
    for (text, index, expected) in [
        ("a: 1\n---\nb: 2\n", 0, "---\nb: 2\n"),
        ("a: 1\n---\n# of b\nb: 2", 1, "a: 1\n"),
        ("a: 1\n---\nb: 2\n...\n---\nc: 3", 1, "a: 1\n---\nc: 3"),
        ("# licence\n\n# of a\na: 1\n---\nb: 2\n", 0, "# licence\n\n---\nb: 2\n"),
        ("# licence\r\n\r\na: 1\r\n", 0, "# licence\r\n\r\n"),
        ("# licence\n---\na: 1\n---\nb: 2\n", 0, "# licence\n---\nb: 2\n"),
        ("\u{feff}a: 1\n---\n\u{feff}b: 2\n", 0, "\u{feff}---\n\u{feff}b: 2\n"),
        ("{\"a\": 1}\n{\"b\": 2}\n", 0, "{\"b\": 2}\n"),
        ("a: 1\n", 0, ""),
    ] {
        assert_eq!(
            rewritten(text, index, Rewrite { remove: true, ..Rewrite::default() }),
            expected
        );
    }
}

#[test]
fn addition_in_the_style_of_the_text() {
    let json = "{\n  \"k\": [\n    \"v\"\n  ]\n}\n";
    for (text, expected) in [
        ("a: 1\n---\nb: 2", "a: 1\n---\nk:\n- v\n---\nb: 2"),
        ("a:\r\n  - 1", "a:\r\n  - 1\r\n---\r\nk:\r\n  - v\r\n"),
        ("a: |\n  x", "a: |\n  x\n---\nk:\n- v\n"),
        ("a: 1\n...\n", "a: 1\n...\n---\nk:\n- v\n"),
        ("{\"a\": 1}", &format!("{{\"a\": 1}}\n---\n{json}")),
        ("{}{}\n", &format!("{{}}\n{json}{{}}\n")),
    ] {
        let followed_by = vec![node!({"k": ["v"]})];
        assert_eq!(rewritten(text, 0, Rewrite { followed_by, ..Rewrite::default() }), expected);
    }
}

#[test]
fn a_document_gives_way_to_others() {
    let followed_by = vec![node!({"k": "v\nw\n"}), node!({"l": 1})];
    let output = rewritten(
        "\u{feff}a: 1\n",
        0,
        Rewrite { block_scalars: false, root: None, remove: true, followed_by },
    );
    assert_eq!(output, "\u{feff}---\nk: |\n  v\n  w\n---\nl: 1\n");
}

#[test]
fn an_edit_stays_inside_its_markers() {
    assert_edits(&[
        ("%YAML 1.1\n---\na: 1\n... # end\n", "b = 2", "%YAML 1.1\n---\na: 1\nb: 2\n... # end\n"),
        ("a: 1\n# c\n---\nb: 0644\n", "b = 2", "a: 1\nb: 2\n# c\n---\nb: 0644\n"),
        ("--- {a: 1}\n", "b = 2", "--- {a: 1, b: 2}\n"),
    ]);
}

#[test]
fn a_terminated_text_ends_in_its_own_line_break() {
    assert_eq!(parse("a: 1\r\nb: 2").terminated(), "a: 1\r\nb: 2\r\n");
    assert_eq!(parse("a: 1\n").terminated(), "a: 1\n");
}
