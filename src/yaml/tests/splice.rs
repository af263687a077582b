//! The exact text after an edit.

use super::{assert_edits, edited};

#[test]
fn scalars_keep_their_quotes_and_surroundings() {
    assert_edits(&[
        ("a:   x  # c\nb: 0644\n", "a = z", "a:   z  # c\nb: 0644\n"),
        ("a: x\n", "a = 'on'", "a: \"on\"\n"),
        ("a: 'x'\n", "a = it's", "a: 'it''s'\n"),
        ("a: 'x'\n", "a = \"x\\ny\"", "a: \"x\\ny\"\n"),
        ("a: \"x\"\n", "a = z", "a: \"z\"\n"),
        ("a: \"x\"#c\n", "a = 1", "a: 1 #c\n"),
        ("a: # c\n  x\n  x # d\n", "a = z", "a: # c\n  z # d\n"),
        ("a: !!str 1\n", "a = 2", "a: 2\n"),
        ("é: ü # ö\n", "é = x", "é: x # ö\n"),
        ("a: yes\nb: 0x10\n", "a = true; b = 16", "a: yes\nb: 0x10\n"),
    ]);
}

#[test]
fn empty_values_fill_and_collections_empty() {
    assert_edits(&[
        ("a:\nb: 1\n", "a = x", "a: x\nb: 1\n"),
        ("a: # c\nb: 1\n", "a = x", "a: x # c\nb: 1\n"),
        ("a: # c\nb: 1\n", "a.k = v", "a: # c\n  k: v\nb: 1\n"),
        ("a: {} # c\n", "a.k = v", "a: # c\n  k: v\n"),
        ("a: null\n", "a.0 = v", "a:\n- v\n"),
        ("-\n- b\n", "0 = {k: v, l: w}", "- k: v\n  l: w\n- b\n"),
        ("- x # c\n", "0 = {k: v, l: w}", "- k: v # c\n  l: w\n"),
        ("a: # c\n  # d\n  k: v # of k\nb: 1\n", "-a.k", "a: {} # c\n  # d\nb: 1\n"),
        ("a:\n- x\nb: 1\n", "-a.0", "a: []\nb: 1\n"),
        ("--- # c\n---\nb: 1\n", "a = 1", "--- # c\na: 1\n---\nb: 1\n"),
    ]);
}

#[test]
fn entries_come_and_go_by_whole_lines() {
    assert_edits(&[
        ("a:\n    k: v # c\n\n# d\nb: 1\n", "a.l = w", "a:\n    k: v # c\n    l: w\n\n# d\nb: 1\n"),
        ("a:\n  k: v\n  # l: w\n", "b = 1", "a:\n  k: v\n  # l: w\nb: 1\n"),
        ("# c\na: 1 # of a\n  # more\n# d\nb: 2\n", "-a", "# c\n# d\nb: 2\n"),
        ("a:\n  k: v\n  l: w\n", "-a.l; b = 1", "a:\n  k: v\nb: 1\n"),
        ("a:\n    # c\n    k: v\n", "a = {l: w}", "a:\n    # c\n    l: w\n"),
        ("a: 1\nb: 2\n", "-a; a = 1", "a: 1\nb: 2\n"),
        ("? a\n: 1\nb: 2\n", "b = 3", "a: 1\nb: 3\n"),
    ]);
}

#[test]
fn the_place_beside_a_dash_stays_filled() {
    assert_edits(&[
        ("- a: 1\n  b: 2\n  c: 3\n", "-0.a; -0.b", "- c: 3\n"),
        ("- a: 1\n  # c\n  b: 2\n", "-0.a", "- # c\n  b: 2\n"),
        ("- a: 1\n- b\n", "0 = {c: 1, d: 2}", "- c: 1\n  d: 2\n- b\n"),
        ("- - a\n  - b\n", "-0.0", "- - b\n"),
        ("-   - a\n", "0.0 ^ z", "-   - z\n    - a\n"),
    ]);
}

#[test]
fn lists_follow_the_indentation_in_use() {
    assert_edits(&[
        ("a:\n- x\n", "a.1 = {k: [v]}", "a:\n- x\n- k:\n  - v\n"),
        ("a:\n  - x\n", "a.1 = {k: [v]}", "a:\n  - x\n  - k:\n      - v\n"),
        ("a: 1\n---\nb:\n  - x\n", "c = [z]", "a: 1\nc:\n  - z\n---\nb:\n  - x\n"),
        ("- a # c\n- b # d\n", "1 ^ z; 0 ^ w", "- w\n- a # c\n- z\n- b # d\n"),
        ("a:\n- k: v\n  l: w\n- x # c\n", "-a.0", "a:\n- x # c\n"),
    ]);
}

#[test]
fn assigning_a_list_keeps_the_items_that_it_had() {
    assert_edits(&[
        ("a:\n- 'p' # c\n- 'q' # d\n", "a = [o, p, x, q]", "a:\n- o\n- 'p' # c\n- x\n- 'q' # d\n"),
        ("a: ['p', 'q', 'r']\n", "a = [r, p, q, s]", "a: [r, 'p', 'q', s]\n"),
        ("a: [p, '1', q, \"1\"]\n", "a = [q, '1']", "a: [q, \"1\"]\n"),
    ]);
}

#[test]
fn moving_an_item_leaves_the_others_alone() {
    let output = edited("- a # 1\n- b # 2\n- c\n", |root| root.items_mut().rotate_right(1));
    assert_eq!(output, "- c\n- a # 1\n- b # 2\n");
}

#[test]
fn line_breaks_stay_as_they_are() {
    assert_edits(&[
        ("a: 1\r\nb: 2\r\n", "-a; c.d = 3", "b: 2\r\nc:\r\n  d: 3\r\n"),
        ("a: 1\rb: 2\r", "-a; c.d = 3", "b: 2\rc:\r  d: 3\r"),
        ("a: |\r\n  x\r\n  z\r\n", "a = \"x\\nw\\n\"", "a: |\r\n  x\r\n  w\r\n"),
        ("a: 1", "b = 2", "a: 1\nb: 2"),
        ("a: 1\r\nb: 2", "-b", "a: 1"),
        ("a: |\n  x", "b = 2", "a: |\n  x\nb: 2"),
        ("a: |\n  x\nb: 2", "-b", "a: |\n  x\n"),
        ("\u{feff}a: 1\nb: 2\n", "-a; c = 3", "\u{feff}b: 2\nc: 3\n"),
        ("---\n\u{feff}a: 1\nb: 2\n", "-a", "---\n\u{feff}b: 2\n"),
    ]);
}

#[test]
fn flow_style_on_one_line() {
    assert_edits(&[
        ("a: {k: 'v'} # c\n", "a.l = [x, 'p,q']", "a: {k: 'v', l: [x, \"p,q\"]} # c\n"),
        ("a: { k: v, l: w }\n", "-a.k", "a: { l: w }\n"),
        ("a: { k: v, l: w }\n", "-a.l", "a: { k: v }\n"),
        ("a: { k: v }\n", "a = {l: w}", "a: { l: w }\n"),
        ("a: [p, q, r,]\n", "-a.2; -a.1; a.0 ^ o", "a: [o, p,]\n"),
        ("a: [p, # c\n  q]\n", "-a.1", "a: [p, # c\n  ]\n"),
        ("a: [p]\n", "-a.0", "a: []\n"),
        ("a: [k: v, x]\n", "a.0.l = w", "a: [{k: v, l: w}, x]\n"),
    ]);
}

#[test]
fn flow_style_over_several_lines() {
    assert_edits(&[
        ("[\n  p, # c\n  q # d\n]\n", "2 = r", "[\n  p, # c\n  q, # d\n  r\n]\n"),
        ("[\n  p, # c\n  q # d\n]\n", "-1", "[\n  p # c\n]\n"),
        ("{\n  # c\n  a: 1,\n  b: 2,\n}\n", "-a; c = 3", "{\n  # c\n  b: 2,\n  c: 3,\n}\n"),
    ]);
}

#[test]
fn json_stays_json() {
    assert_edits(&[
        (r#"{"a":1,"b":[]}"#, "a = x; b.0 = {k: v}", r#"{"a":"x","b":[{"k": "v"}]}"#),
        ("{\n\t\"a\": 1\n}\n", "b = [x]", "{\n\t\"a\": 1,\n\t\"b\": [\n\t\t\"x\"\n\t]\n}\n"),
        ("{\n \"a\": {}\n}\n", "a.k = v", "{\n \"a\": {\n  \"k\": \"v\"\n }\n}\n"),
        ("{\n  \"a\": 1,\n  \"b\": 2\n}", "-b", "{\n  \"a\": 1\n}"),
        ("{}", "a = x", "{\n  \"a\": \"x\"\n}"),
    ]);
}

#[test]
fn duplicate_keys() {
    assert_edits(&[
        ("a: 1\nb: 2\na: 3\n", "a = 4", "a: 1\nb: 2\na: 4\n"),
        ("a: 1\nb: 2\na: 3\n", "-a", "b: 2\n"),
    ]);
}

#[test]
fn a_literal_scalar_changes_only_the_edited_line() {
    assert_edits(&[
        (
            "a: | # c\n   p\n  \n    q\n\nb: 1\n",
            r#"a = "p\n\n r\n""#,
            "a: | # c\n   p\n  \n    r\n\nb: 1\n",
        ),
        ("- |-\n  p\n  q\n", r#"0 = "p\nx\nq""#, "- |-\n  p\n  x\n  q\n"),
        ("a: |2+\n   p\n\nb: 1\n", r#"a = " q\n\n""#, "a: |2+\n   q\n\nb: 1\n"),
        ("a: | # c\n  p\n", "a = q", "a: q # c\n"),
        ("a: >\n  p\n  q\n", r#"a = "p r\n""#, "a: \"p r\\n\"\n"),
        ("a: !!binary |\n  aGk=\n", "a = ho", "a: ho\n"),
    ]);
}

#[test]
fn a_block_scalar_swallows_nothing() {
    assert_edits(&[
        ("a: |+\n  p\n\n", "b = 1", "a: |+\n  p\n\nb: 1\n"),
        ("a: |+\n  p\nb: 1\n\nc: 2\n", "-b", "a: |+\n  p\nc: 2\n"),
        ("a: |\n  p\nb: 1\n\nc: 2\n", "-b", "a: |\n  p\n\nc: 2\n"),
        ("a: |\n  p\nb: 1\n     \nc: 2\n", "-b", "a: |\n  p\nc: 2\n"),
        ("a: |\n  p\nb: 1\n  # of b\n", "-b", "a: |\n  p\n"),
    ]);
}
