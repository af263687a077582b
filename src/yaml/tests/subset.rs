//! The subset's reader saves time and changes nothing else.

use super::styles::damaged;
use super::{parse, value};
use crate::yaml::events::Kind;
use crate::yaml::subset_events::Reader;
use crate::yaml::{fuzz, node};

const PRINTED: &str = r#"---
kind: Sample
on: 0644
"8443": open
none:
empty: {}
list:
- plain text
- folded
  plain

  text
- 'single'
- 'it''s'
- "double"
- "a\tb \
  \ c"
- []
- name: a
  missing:
- nested:
    - deep: true
  after: |
    one

      two

- |-
  stripped
- |2
    indented
- >
  folded
  lines
last:
"#;

/// Whether the first document is read without libyaml's help with its structure.
fn is_in_subset(text: &str) -> bool {
    let Some(mut reader) = Reader::new(text, 0, &[]) else { return false };
    let mut depth = 0;
    while let Ok(event) = reader.next() {
        match event.kind {
            Kind::MappingStart(_) | Kind::SequenceStart(_) => depth += 1,
            Kind::CollectionEnd if depth == 1 => return true,
            Kind::CollectionEnd => depth -= 1,
            _ => {}
        }
    }
    false
}

#[test]
fn each_form_that_tools_print_is_in_the_subset() {
    let expected = node!({
        "kind": "Sample", "true": 420, "8443": "open", "none": null, "empty": {},
        "list": [
            "plain text", "folded plain\ntext", "single", "it's", "double", "a\tb  c", [],
            {"name": "a", "missing": null},
            {"nested": [{"deep": true}], "after": "one\n\n  two\n"},
            "stripped", "  indented\n", "folded lines\n",
        ],
        "last": null,
    });
    for text in [PRINTED, &PRINTED["---\n".len()..], &PRINTED.replace('\n', "\r\n")] {
        assert!(is_in_subset(text));
        assert_eq!(value(text).to_json(), expected.to_json());
        assert!(fuzz::parse_both_ways(text).is_some());
    }
}

#[test]
fn libyaml_reads_on_from_the_first_document_outside_the_subset() {
    for other in ["a: [1]\n", "a: 1 # note\n", "a: &x 1\nb: *x\n", "- 1\n", "", "a: 1\n...\n"] {
        assert!(!is_in_subset(other), "{other}");
        let text = format!("{PRINTED}---\n{other}{PRINTED}");
        assert!(fuzz::parse_both_ways(&text).is_some());
        let roots: Vec<_> = parse(&text).roots().cloned().collect();
        assert_eq!((roots.len(), &roots[0]), (3, &roots[2]), "{other}");
    }
}

#[test]
fn a_damaged_document_gets_the_values_places_and_errors_of_libyaml() {
    let schema = "---\nspec:\n  openAPIV3Schema:\n    type: object\n  served: true\n";
    let sample = format!("{PRINTED}{schema}");
    let (mut refused, mut read) = (0, 0);
    for seed in 0..5000 {
        let text = damaged(&sample, seed);
        match fuzz::parse_both_ways(&text) {
            None => refused += 1,
            Some(_) => read += usize::from(is_in_subset(&text)),
        }
    }
    assert!(refused > 500 && read > 500, "{refused} refused, {read} read");
}
