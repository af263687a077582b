//! Helm values: merging them, and setting one by its path.

use crate::yaml::{Node, Step};

/// Helm refuses a larger index too.
const MAX_INDEX: usize = 65536;
/// Helm refuses a deeper path too.
const MAX_DEPTH: usize = 30;

/// Merges mappings key by key. Anything else in `over` replaces what `base` has.
pub fn merge(base: &mut Node, over: &Node) {
    for (key, value) in over.entries() {
        match base.entry(key) {
            old if old.is_mapping() && value.is_mapping() => merge(old, value),
            old => *old = value.clone(),
        }
    }
}

/// Sets the value at a path in the syntax of `helm --set`, such as `a.b[0].c\.d`.
pub fn set(values: &mut Node, path: &str, value: Node) -> Result<(), String> {
    let escaped = path.replace("\\.", "\0");
    let segments: Vec<_> = escaped.split('.').map(|key| key.replace('\0', ".")).collect();
    let invalid = || format!("`{path}` is not a path of a Helm value");
    let mut steps = Vec::new();
    for segment in &segments {
        let mut pieces = segment.split('[');
        steps.push(Step::Key(pieces.next().filter(|key| !key.is_empty()).ok_or_else(invalid)?));
        for piece in pieces {
            let index = piece.strip_suffix(']').and_then(|index| index.parse().ok());
            steps.push(Step::Index(index.filter(|&index| index <= MAX_INDEX).ok_or_else(invalid)?));
        }
    }
    if steps.len() > MAX_DEPTH {
        return Err(invalid());
    }
    *values.at_mut(&steps) = value;
    Ok(())
}

/// The value that `helm --set` makes of a text.
pub fn typed(text: &str) -> Node {
    if let Some(list) = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) {
        return list.split(',').map(scalar).collect();
    }
    scalar(&text.replace("\\,", ","))
}

fn scalar(text: &str) -> Node {
    let number = text.parse::<i64>().ok().filter(|_| text == "0" || !text.starts_with('0'));
    match text.to_ascii_lowercase().as_str() {
        "true" => true.into(),
        "false" => false.into(),
        "null" => Node::default(),
        _ => number.map_or_else(|| text.into(), |number| serde_json::Value::from(number).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::node;

    #[test]
    fn mappings_merge_and_lists_are_replaced() {
        let mut base = node!({"a": {"b": 1, "c": [1, 2]}, "d": {"e": 1}});
        merge(&mut base, &node!({"a": {"c": [3]}, "d": null}));
        assert_eq!(base, node!({"a": {"b": 1, "c": [3]}, "d": null}));
    }

    #[test]
    fn paths_and_values_are_read_as_helm_reads_them() {
        let mut values = node!({});
        for (path, text) in [("a.b[1].c", "TRUE"), ("x\\.y", "010"), ("n", "7"), ("l", "{a,1}")] {
            set(&mut values, path, typed(text)).unwrap();
        }
        let expected =
            node!({"a": {"b": [null, {"c": true}]}, "x.y": "010", "n": 7, "l": ["a", 1]});
        assert_eq!(values, expected);
        for path in ["", "a..b", "a[x]", "a[99999999]"] {
            assert!(set(&mut values, path, typed("")).is_err(), "{path}");
        }
    }
}
