//! Tests of the YAML layer, through its public interface.

mod documents;
mod emit;
mod errors;
mod large;
mod oddities;
mod properties;
mod read;
mod sharing;
mod skim;
mod splice;
mod styles;
mod subset;

use std::collections::BTreeMap;

use super::{Node, Rewrite, Step, Stream};

const SKIM: Option<&str> = Some("openAPIV3Schema");

#[track_caller]
fn parse(text: &str) -> Stream {
    Stream::parse(text.into(), SKIM).unwrap_or_else(|(_, error)| panic!("{error:?} in:\n{text}"))
}

#[track_caller]
fn value(text: &str) -> Node {
    parse(text).root(0).clone()
}

/// `text` after a change to its first document.
#[track_caller]
fn edited(text: &str, change: impl FnOnce(&mut Node)) -> String {
    let stream = parse(text);
    let mut root = stream.root(0).clone();
    change(&mut root);
    let wanted = root.to_json();
    let rewrites = BTreeMap::from([(0, Rewrite { root: Some(root), ..Rewrite::default() })]);
    stream.rewrite(&rewrites).unwrap_or_else(|error| panic!("{error:?} for {wanted} in:\n{text}"))
}

/// Checks rows of a text, its edits and the exact result.
///
/// Edits are separated by `; `. With a path such as `a.0.b` and a value in YAML, `path = value`
/// assigns, `path ^ value` inserts an item before that index, and `-path` removes.
#[track_caller]
fn assert_edits(rows: &[(&str, &str, &str)]) {
    for (text, edits, expected) in rows {
        let output = edited(text, |root| edits.split("; ").for_each(|edit| apply(root, edit)));
        assert_eq!(output, *expected, "{edits} in {text:?}");
    }
}

fn apply(root: &mut Node, edit: &str) {
    let (path, rest) = edit.split_once(' ').unwrap_or((edit, ""));
    let steps = path.trim_start_matches('-').split('.');
    let path: Vec<_> =
        steps.map(|step| step.parse().map_or(Step::Key(step), Step::Index)).collect();
    let (last, parent) = path.split_last().unwrap();
    match (rest.split_once(' '), *last) {
        (Some(("=", new)), _) => root.at_mut(&path).assign(value(new)),
        (Some(("^", new)), Step::Index(index)) => {
            root.at_mut(parent).items_mut().insert(index, value(new).to_json().into());
        }
        (None, Step::Index(index)) => _ = root.at_mut(parent).items_mut().remove(index),
        (None, Step::Key(key)) => assert!(root.at_mut(parent).remove(key)),
        _ => panic!("not an edit: {edit}"),
    }
}
