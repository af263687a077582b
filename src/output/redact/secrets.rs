//! Finds the Secrets in manifests, at any depth: in a List, or inside another object.

use std::collections::HashSet;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::k8s::live::LAST_APPLIED;
use crate::yaml::{self, Node, Stream};

/// What one walk over the input finds.
#[derive(Default)]
pub struct SecretScan<'n> {
    /// Every value of a Secret, both as plain text and in base64.
    pub values: HashSet<String>,
    /// The kinds, names and namespaces of objects, and the images of containers.
    pub names: Vec<&'n str>,
}

impl<'n> SecretScan<'n> {
    pub fn of(roots: impl Iterator<Item = &'n Node>) -> Self {
        let mut scan = Self::default();
        roots.for_each(|root| visit(root, &mut |node| scan.read(node)));
        scan
    }

    fn read(&mut self, node: &'n Node) {
        for (key, child) in node.entries() {
            match key {
                "kind" => {
                    secrets(node).flat_map(data).for_each(|value| self.add(scalar_text(value)))
                }
                "secretGenerator" => {
                    let pairs = literals(node).filter_map(|literal| literal.text().split_once('='));
                    pairs.for_each(|(_, value)| self.add(value.into()));
                }
                "metadata" if child.is_mapping() => {
                    let identity = [&node["kind"], &child["name"], &child["namespace"]];
                    self.names.extend(identity.map(Node::text));
                }
                "containers" => {
                    self.names.extend(child.items().iter().map(|it| it["image"].text()))
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, value: String) {
        let decoded = BASE64_STANDARD.decode(value.split_whitespace().collect::<String>());
        self.values.extend(decoded.ok().and_then(|bytes| String::from_utf8(bytes).ok()));
        self.values.extend([BASE64_STANDARD.encode(&value), value]);
    }
}

/// Where the values of Secrets are written, however short they are. A value for which `is_secret`
/// holds also counts under an anchor, since the Secret that used the anchor may have been removed.
pub fn spans(stream: &Stream, is_secret: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for root in stream.roots() {
        visit(root, &mut |node| {
            let copies =
                secrets(node).map(|secret| &secret["metadata"]["annotations"][LAST_APPLIED]);
            let values = secrets(node).flat_map(data).chain(copies).chain(literals(node));
            spans.extend(values.filter(|value| !is_blank(value)).filter_map(Node::span));
        });
        anchored_scalars(stream.text(), root, false, &mut |scalar| {
            spans.extend(scalar.span().filter(|_| is_secret(&scalar_text(scalar))));
        });
    }
    // The parser adds a line break to a text that lacks one, and a span may include it.
    spans.iter().map(|span| span.start..span.end.min(stream.text().len())).collect()
}

/// Where each Secret, and each list of Secrets to generate, is written.
pub fn extents(stream: &Stream) -> Vec<Range<usize>> {
    let mut extents = Vec::new();
    for root in stream.roots() {
        visit(root, &mut |node| {
            extents.extend(secrets(node).filter_map(Node::span));
            let generator = node.key_span("secretGenerator").zip(node["secretGenerator"].span());
            extents.extend(generator.map(|(key, list)| key.start..list.end.max(key.end)));
        });
    }
    extents
}

/// Calls `action` on each mapping. The parser limits the depth.
fn visit<'n>(node: &'n Node, action: &mut impl FnMut(&'n Node)) {
    if node.is_mapping() {
        action(node);
    }
    node.children().for_each(|child| visit(child, action));
}

fn anchored_scalars(text: &str, node: &Node, under_anchor: bool, action: &mut impl FnMut(&Node)) {
    let written = node.span().and_then(|span| text.get(span)).unwrap_or_default();
    let under_anchor = under_anchor || written.starts_with('&');
    if node.is_mapping() || node.is_sequence() {
        node.children().for_each(|child| anchored_scalars(text, child, under_anchor, action));
    } else if under_anchor && !is_blank(node) {
        action(node);
    }
}

/// `node` if it is a Secret, or its items if it is a SecretList, where they need no `kind`.
fn secrets(node: &Node) -> impl Iterator<Item = &Node> {
    let found = match node["kind"].text() {
        "Secret" => std::slice::from_ref(node),
        "SecretList" => node["items"].items(),
        _ => &[],
    };
    found.iter()
}

fn data(secret: &Node) -> impl Iterator<Item = &Node> {
    secret["data"].children().chain(secret["stringData"].children())
}

/// The `KEY=VALUE` entries from which a kustomization generates Secrets.
fn literals(node: &Node) -> impl Iterator<Item = &Node> {
    node["secretGenerator"].items().iter().flat_map(|generator| generator["literals"].items())
}

fn is_blank(value: &Node) -> bool {
    value.is_null() || value.as_str() == Some("")
}

/// A PIN that is written without quotes is parsed as a number.
fn scalar_text(value: &Node) -> String {
    value.as_str().map_or_else(|| yaml::flow(value), String::from)
}
