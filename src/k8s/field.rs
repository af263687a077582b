//! Fields whose type matters. An absent field has a default; a mistyped one has no meaning.

use super::kind::Kind;
use super::object::Object;
use super::workload::Workload;
use crate::yaml::{Node, flow};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Field<'a, T> {
    Absent,
    Value(T),
    Mistyped(&'a Node),
}

impl<'a> Field<'a, i64> {
    pub fn integer(node: &'a Node) -> Self {
        match node.as_int() {
            Some(value) => Self::Value(value),
            None if node.is_null() => Self::Absent,
            None => Self::Mistyped(node),
        }
    }
}

/// A field that the API server would refuse, and that certwire would otherwise misread.
pub struct Mistyped<'a> {
    pub node: &'a Node,
    /// Such as "`port` is "8443", and must be a number".
    pub description: String,
}

impl<'a> Mistyped<'a> {
    pub fn number(field: &str, node: &'a Node) -> Self {
        let description = format!("`{field}` is `{}`, and must be a number", flow(node));
        let hint = if node.text().parse::<i64>().is_ok() { " without quotes" } else { "" };
        Self { node, description: description + hint }
    }
}

/// The first of the fields that certwire edits in `object` whose value has the wrong shape.
pub fn misshapen<'a>(object: &'a Object<'a>) -> Option<Mistyped<'a>> {
    let wrong = |parent: &'a Node, field: &str, fits: fn(&Node) -> bool, shape: &str| {
        let node = Some(&parent[field]).filter(|node| !node.is_null() && !fits(node))?;
        Some(Mistyped { node, description: format!("`{field}` must be {shape}") })
    };
    let list = |parent, field| wrong(parent, field, Node::is_sequence, "a list");
    let annotations = wrong(&object.node["metadata"], "annotations", Node::is_mapping, "a mapping");
    if !Kind::WORKLOADS.contains(&object.kind) {
        return annotations;
    }
    let workload = Workload::new(object);
    let containers = ["initContainers", "containers"].map(|field| workload.pod()[field].items());
    let container_fields = containers.into_iter().flatten().flat_map(|container| {
        ["command", "args", "env", "volumeMounts"].map(|field| (container, field))
    });
    let items = workload.secret_sources().map(|source| (source.node, "items"));
    let mut fields = container_fields.chain([(workload.pod(), "volumes")]).chain(items);
    annotations.or_else(|| fields.find_map(|(parent, field)| list(parent, field)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::node;

    #[test]
    fn absent_and_mistyped_differ() {
        let service = node!({"plain": 8443, "quoted": "8443"});
        assert_eq!(Field::integer(&service["plain"]), Field::Value(8443));
        assert_eq!(Field::integer(&service["absent"]), Field::Absent);
        assert_eq!(Field::integer(&service["quoted"]), Field::Mistyped(&service["quoted"]));
    }
}
