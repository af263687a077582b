//! The difference between an object and its draft as a JSON patch that fails on a changed base.

use crate::yaml::{Node, node};

pub fn operations(old: &Node, new: &Node) -> Node {
    let mut patch = Patch(Vec::new());
    patch.diff("", old, new);
    patch.0.into_iter().collect()
}

struct Patch(Vec<Node>);

impl Patch {
    fn push(&mut self, op: &str, path: &str, value: Option<&Node>) {
        let mut operation = node!({"op": op, "path": path});
        if let Some(value) = value {
            operation.set("value", value.clone());
        }
        self.0.push(operation);
    }

    fn diff(&mut self, path: &str, old: &Node, new: &Node) {
        if old == new {
            return;
        }
        // kustomize keeps its own state in each object's annotations while it patches, so they are
        // changed key by key and never replaced whole.
        if (old.is_mapping() && new.is_mapping()) || path == "/metadata/annotations" {
            self.mapping(path, old, new);
        } else if old.is_sequence() && new.is_sequence() {
            self.sequence(path, old, new);
        } else {
            // A whole file would otherwise silently take the place of the vendor's next one.
            if path.starts_with("/data/") && old.text().trim_end().contains('\n') {
                self.push("test", path, Some(old));
            }
            self.push("replace", path, Some(new));
        }
    }

    fn mapping(&mut self, path: &str, old: &Node, new: &Node) {
        let child = |key: &str| format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
        let by_key = |key| (path, key) == ("/metadata", "annotations");
        for (key, value) in old.entries() {
            match new.get(key) {
                Some(_) => self.diff(&child(key), value, &new[key]),
                None if by_key(key) => self.mapping(&child(key), value, &new[key]),
                None => self.push("remove", &child(key), None),
            }
        }
        for (key, value) in new.entries().filter(|(key, _)| old.get(key).is_none()) {
            if by_key(key) {
                self.mapping(&child(key), &old[key], value);
                continue;
            }
            // `add` would silently replace a collection that the base has gained since.
            if value.children().next().is_some() {
                self.push("test", &child(key), Some(&Node::default()));
            }
            self.push("add", &child(key), Some(value));
        }
    }

    fn sequence(&mut self, path: &str, old: &Node, new: &Node) {
        let mut rest = old.items();
        for (index, item) in new.items().iter().enumerate() {
            let here = format!("{path}/{index}");
            match rest.iter().position(|old| old.same_origin(item)) {
                Some(skipped) => {
                    rest[..skipped].iter().for_each(|gone| self.remove_item(&here, gone));
                    if rest[skipped] != *item {
                        self.test_item(&here, &rest[skipped]);
                        self.diff(&here, &rest[skipped], item);
                    }
                    rest = &rest[skipped + 1..];
                }
                None if rest.is_empty() => self.push("add", &format!("{path}/-"), Some(item)),
                None => {
                    self.test_item(&here, &rest[0]);
                    self.push("add", &here, Some(item));
                }
            }
        }
        rest.iter()
            .for_each(|gone| self.remove_item(&format!("{path}/{}", new.items().len()), gone));
    }

    fn remove_item(&mut self, path: &str, item: &Node) {
        self.test_item(path, item);
        self.push("remove", path, None);
    }

    /// Makes sure that an index still means the same item.
    fn test_item(&mut self, path: &str, item: &Node) {
        match ["mountPath", "name", "path"].into_iter().find(|key| item.get(key).is_some()) {
            Some(key) => self.push("test", &format!("{path}/{key}"), Some(&item[key])),
            None => self.push("test", path, Some(item)),
        }
    }
}
