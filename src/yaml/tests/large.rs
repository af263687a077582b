//! Sizes at which anything quadratic would hold the suite up for minutes.

use super::{edited, value};
use crate::yaml::{Node, node};

const COUNT: usize = 20_000;

fn repeated(part: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(part).collect()
}

#[test]
fn every_key_of_a_mapping_changes() {
    let after = repeated(|n| format!("k{n}: new\n"));
    let before = repeated(|n| format!("k{n}: old\ngone{n}: 1\n"));
    assert!(edited(&before, |root| root.assign(value(&after))) == after);
}

#[test]
fn every_other_item_of_a_list_is_new() {
    let before = repeated(|n| format!("- {n} # c\n"));
    let new = (0..COUNT).flat_map(|n| [node!(n), node!("new")]).collect::<Node>();
    assert!(
        edited(&before, |root| root.assign(new)) == repeated(|n| format!("- {n} # c\n- new\n"))
    );
}

#[test]
fn a_list_is_reversed() {
    let output = edited(&repeated(|n| format!("- {n}\n")), |root| root.items_mut().reverse());
    assert!(output == repeated(|n| format!("- {}\n", COUNT - 1 - n)));
}

#[test]
fn one_long_line_is_edited_throughout() {
    let line = |item: &str| format!("{{\"a\":[{}{item}]}}", format!("{item},").repeat(COUNT));
    let output = edited(&line("[1]"), |root| {
        root.entry("a").items_mut().iter_mut().for_each(|item| item.push(true));
    });
    assert!(output == line("[1, true]"));
}

#[test]
fn each_lost_anchor_costs_the_next() {
    let chain = repeated(|n| format!("- {{? k: *a{n}, l: &a{} 1}}\n", n + 1));
    let output = edited(&format!("- &a0 1\n{chain}"), |root| drop(root.items_mut().remove(0)));
    assert!(output == "- k: 1\n  l: 1\n".repeat(COUNT));
}

#[test]
fn indentation_has_no_limit() {
    let indent = " ".repeat(70_000);
    let output = edited(&format!("{indent}a: 1\n"), |root| root.set("a", node!([1])));
    assert!(output == format!("{indent}a:\n{indent}- 1\n"));
}
