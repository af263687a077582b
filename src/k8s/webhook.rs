//! An entry of a webhook configuration's `webhooks`.

use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Webhook<'a> {
    pub node: &'a Node,
    pub name: &'a str,
    pub namespace_selector: &'a Node,
    pub object_selector: &'a Node,
    /// `None` if it is not written. [`super::Consumer::fails_closed`] knows the default.
    pub failure_policy: Option<&'a str>,
    /// `None` if it is not written. [`super::Consumer::timeout`] knows the default.
    pub timeout_seconds: Option<i64>,
}

impl<'a> Webhook<'a> {
    pub fn new(node: &'a Node) -> Self {
        Self {
            node,
            name: node["name"].text(),
            namespace_selector: &node["namespaceSelector"],
            object_selector: &node["objectSelector"],
            failure_policy: node["failurePolicy"].as_str(),
            timeout_seconds: node["timeoutSeconds"].as_int(),
        }
    }

    pub fn rules(self) -> &'a Node {
        &self.node["rules"]
    }

    pub fn has_match_conditions(self) -> bool {
        !self.node["matchConditions"].items().is_empty()
    }

    /// Whether one of its rules matches a request. `resource` may have a subresource, as in
    /// `pods/binding`. In a rule, `*` covers no subresource, and `pods/*` covers pods too.
    pub fn covers(
        self,
        operation: &str,
        (group, version): (&str, &str),
        resource: &str,
        is_namespaced: bool,
    ) -> bool {
        let (resource, subresource) = split_resource(resource);
        let scope = if is_namespaced { "Namespaced" } else { "Cluster" };
        self.rules().items().iter().any(|rule| {
            let covers = |field: &str, wanted| rule[field].lists(wanted) || rule[field].lists("*");
            let is_named = |(name, part): (&str, &str)| {
                [resource, "*"].contains(&name) && [subresource, "*"].contains(&part)
            };
            covers("apiGroups", group)
                && covers("operations", operation)
                && covers("apiVersions", version)
                && rule["resources"].strings().map(split_resource).any(is_named)
                && ["", "*", scope].contains(&rule["scope"].text())
        })
    }
}

/// `pods` and `binding` for `pods/binding`.
pub fn split_resource(resource: &str) -> (&str, &str) {
    resource.split_once('/').unwrap_or((resource, ""))
}
