//! An edit never reaches the other users of an anchor.

use super::assert_edits;

#[test]
fn an_edit_through_an_alias_writes_it_out() {
    assert_edits(&[
        ("a: &x {k: v}\nb: *x # c\n", "b.l = w", "a: &x {k: v}\nb: # c\n  k: v\n  l: w\n"),
        ("a: &x v\nb: [*x, *x]\n", "b.0 = w", "a: &x v\nb: [w, *x]\n"),
        ("a: &x {k: v}\nb: *x\n", "c = 1", "a: &x {k: v}\nb: *x\nc: 1\n"),
    ]);
}

#[test]
fn an_edit_to_an_anchor_writes_its_aliases_out() {
    assert_edits(&[
        ("a: &x\n  k: v\nb: *x\n", "a.k = w", "a: &x\n  k: w\nb:\n  k: v\n"),
        ("a: &x v\nb: *x\n", "a = w", "a: w\nb: v\n"),
        ("a:\n  k: &x [v]\nb: {l: *x}\n", "-a", "b: {l: [v]}\n"),
        ("a: &x 1\nb: &z [*x]\nc: *z\n", "a = 2", "a: 2\nb: &z [1]\nc: *z\n"),
        ("a: &x 1\nb: *x\nc: &x 2\nd: *x\n", "-c", "a: &x 1\nb: *x\nd: 2\n"),
        ("&x a: 1\nb: *x\n", "-a", "b: a\n"),
    ]);
}

#[test]
fn merged_entries_are_overridden_or_spelt_out() {
    let text = "a: &x {k: 1, l: 2}\nb:\n  <<: *x\n  m: 3 # c\n";
    assert_edits(&[
        (text, "b.k = 4", "a: &x {k: 1, l: 2}\nb:\n  <<: *x\n  m: 3 # c\n  k: 4\n"),
        (text, "-b.k", "a: &x {k: 1, l: 2}\nb:\n  <<:\n    l: 2\n  m: 3 # c\n"),
        (text, "-b.k; -b.l", "a: &x {k: 1, l: 2}\nb:\n  m: 3 # c\n"),
        (text, "-a.k", "a: &x {l: 2}\nb:\n  <<:\n    k: 1\n    l: 2\n  m: 3 # c\n"),
        ("<<: {k: 1}\nk: 2\nl: 3\n", "-k", "l: 3\n"),
        ("k: 2\n<<: {k: 1}\n", "k = 3", "<<: {k: 1}\nk: 3\n"),
    ]);
}
