//! Seeded properties of random values in random styles.

use std::ops::Range;

use fastrand::Rng;
use serde_json::Value;

use super::styles::{Writer, random_mapping, random_value};
use super::{edited, parse, value};
use crate::yaml::{Node, Step, document, flow, fuzz};

fn for_each_case(sharing: bool, check: impl Fn(&mut Rng, &Value, &str)) {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let model = random_mapping(&mut rng, 4);
        let text = Writer::new(&mut rng, sharing).document(&model);
        check(&mut rng, &model, &text);
    }
}

/// A path to a value below the root, or to a place just after the members of a collection.
fn random_path<'v>(rng: &mut Rng, mut model: &'v Value) -> Vec<Step<'v>> {
    let mut path = Vec::new();
    loop {
        let (step, child) = match model {
            Value::Object(entries) => match entries.iter().nth(rng.usize(..=entries.len())) {
                Some((key, child)) => (Step::Key(key), Some(child)),
                None => (Step::Key("new"), None),
            },
            Value::Array(items) => {
                let index = rng.usize(..=items.len());
                (Step::Index(index), items.get(index))
            }
            _ => return path,
        };
        path.push(step);
        match child.filter(|_| rng.usize(..4) > 0) {
            Some(child) => model = child,
            None => return path,
        }
    }
}

/// Sets or removes what is at `path`, in the text and in a model that knows nothing of YAML.
fn random_edit(rng: &mut Rng, model: &Value, text: &str, path: &[Step]) -> (Value, String) {
    let (last, parents) = path.split_last().unwrap();
    let mut expected = model.clone();
    let parent = parents.iter().fold(&mut expected, |value, step| match *step {
        Step::Key(key) => &mut value[key],
        Step::Index(index) => &mut value[index],
    });
    let new = (rng.usize(..3) > 0).then(|| random_value(rng, 2));
    match (parent, *last, new.clone()) {
        (Value::Object(entries), Step::Key(key), Some(new)) => _ = entries.insert(key.into(), new),
        (Value::Object(entries), Step::Key(key), None) => _ = entries.remove(key),
        (Value::Array(items), Step::Index(at), new) => {
            _ = items.splice(at..items.len().min(at + 1), new)
        }
        _ => unreachable!("the path leads through collections"),
    }
    let output = edited(text, |root| match (new, *last) {
        (Some(new), _) => root.at_mut(path).assign(new),
        (None, Step::Key(key)) => _ = root.at_mut(parents).remove(key),
        (None, Step::Index(at)) if at == root.at(parents).items().len() => {}
        (None, Step::Index(at)) => _ = root.at_mut(parents).items_mut().remove(at),
    });
    (expected, output)
}

#[test]
fn style_does_not_change_a_value() {
    for_each_case(true, |_, model, text| assert_eq!(value(text).to_json(), *model, "{text}"));
}

#[test]
fn an_edit_changes_the_value_it_names_and_no_other() {
    for_each_case(true, |rng, model, text| {
        let path = random_path(rng, model);
        let (expected, output) = random_edit(rng, model, text, &path);
        assert_eq!(value(&output).to_json(), expected, "{text}\n=>\n{output}");
    });
}

/// The text of the member at `path`, from its key or dash on.
fn member(root: &Node, text: &str, path: &[Step]) -> Range<usize> {
    let span = root.at(path).span().unwrap();
    match path.split_last() {
        Some((Step::Key(key), parents)) => root.at(parents).key_span(key).unwrap().start..span.end,
        Some(_) => text[..span.start].rfind(['-', '[', ',']).unwrap()..span.end,
        None => span,
    }
}

/// The text that an edit at `path` may touch. An only member takes its collection with it.
fn reach(root: &Node, text: &str, path: &[Step]) -> Range<usize> {
    let parents = &path[..path.len() - 1];
    let parent = root.at(parents);
    if root.at(path).span().is_none() {
        let end = parent.children().last().unwrap_or(parent).span().unwrap().end;
        return end..end;
    }
    member(root, text, if parent.children().count() == 1 { parents } else { path })
}

#[test]
fn untouched_lines_and_comments_stay() {
    for_each_case(false, |rng, model, text| {
        let path = random_path(rng, model);
        let (_, output) = random_edit(rng, model, text, &path);
        let stream = parse(text);
        let Range { start, end } = reach(stream.root(0), text, &path);
        let (before, after) =
            (&text[..stream.line(start).1.start], &text[stream.line(end).1.end..]);
        // A neighbour may gain or lose a comma, move up beside a dash, or lose a blank line.
        let squeezed = |text: &str| text.replace([',', ' ', '\r', '\n'], "");
        let (kept, context) = (squeezed(&output), format!("{path:?} in\n{text}\n=>\n{output}"));
        assert!(kept.starts_with(&squeezed(before)), "{context}");
        assert!(kept.ends_with(&squeezed(after)), "{context}");
        // Beyond the neighbours not a byte changes.
        let far_before = before.trim_end().rsplit_once('\n').unwrap_or_default().0;
        let far_after = after.trim().split_once('\n').unwrap_or_default().1;
        assert!(
            output.starts_with(far_before) && output.trim_end().ends_with(far_after),
            "{context}"
        );
    });
}

#[test]
fn emitted_text_reads_back() {
    let alphabet: Vec<_> =
        "an01ex_./$-+:#,[]{}'\"\\ \t\n\r&*!|>%@~=<?é\u{85}\u{2028}\u{feff}".chars().collect();
    for_each_case(false, |rng, model, _| {
        let word: String = (0..rng.usize(..5)).map(|_| rng.choice(&alphabet).unwrap()).collect();
        let root = Node::from(serde_json::json!({"model": model, &word: [&word, {"k": &word}]}));
        fuzz::assert_reads_as(&document(&root), std::slice::from_ref(&root));
        fuzz::assert_reads_as(&flow(&root), &[root]);
    });
}

#[test]
fn many_edits_to_many_documents_hold_the_fuzzed_properties() {
    for_each_case(true, |rng, model, text| {
        let second = Writer::new(rng, true).document(model);
        let mut data = format!("{text}\n---\n{}\0", second.trim_start_matches("---")).into_bytes();
        data.extend((0..200).map(|_| rng.u8(..)));
        fuzz::run(&data);
    });
}
