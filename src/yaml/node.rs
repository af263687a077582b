//! The value tree. Parsed nodes remember where they were written, and so do their clones.

use std::collections::HashMap;
use std::ops::{Index, Range};

use super::unread::Unread;

/// A YAML value. Indexing never fails: what is absent reads as null.
#[derive(Debug, Clone, Default)]
pub struct Node {
    pub(super) value: Value,
    pub(super) layout: Option<Layout>,
}

#[derive(Debug, Clone, Default)]
pub(super) enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Box<str>),
    Sequence(Vec<Node>),
    Mapping(Vec<Entry>),
    /// A block that was checked but not read. It compares and prints as its value does, but
    /// shows no children.
    Skimmed(Box<Unread<Node>>),
}

impl Value {
    /// Kubernetes converts to JSON, which does not tell 8.0 from 8.
    pub fn number(value: f64) -> Self {
        let whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
        if whole { Self::Int(value as i64) } else { Self::Float(value) }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub key: Box<str>,
    pub key_span: Range<u32>,
    pub value: Node,
    /// A `<<` key. The entries that it brings follow it.
    pub merges: bool,
    /// Came through a `<<` key, so its text lies elsewhere.
    pub inherited: bool,
    /// A `<<` key itself, or overridden by a later entry.
    pub hidden: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub start: u32,
    pub end: u32,
    pub style: Style,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    Block,
    Flow,
    /// An alias, or a collection in a rare form such as `? key`. It is rewritten whole.
    Indivisible,
}

/// One step of a path into a [`Node`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

static NULL: Node = Node { value: Value::Null, layout: None };

impl Node {
    pub(super) fn new(value: Value) -> Self {
        Self { value, layout: None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.value, Value::Mapping(_))
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self.value, Value::Sequence(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The string, or `""` for anything else.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.value {
            Value::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The items of a sequence; none for anything else.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::Sequence(items) => items,
            _ => &[],
        }
    }

    pub fn strings(&self) -> impl Iterator<Item = &str> + Clone {
        self.items().iter().filter_map(Node::as_str)
    }

    pub fn lists(&self, wanted: &str) -> bool {
        self.strings().any(|item| item == wanted)
    }

    pub(super) fn all_entries(&self) -> &[Entry] {
        match &self.value {
            Value::Mapping(entries) => entries,
            _ => &[],
        }
    }

    /// The entries of a mapping; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> + Clone {
        let visible = self.all_entries().iter().filter(|entry| !entry.hidden);
        visible.map(|entry| (&*entry.key, &entry.value))
    }

    /// The values of a mapping or the items of a sequence.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.entries().map(|(_, value)| value).chain(self.items())
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn at(&self, path: &[Step]) -> &Node {
        path.iter().fold(self, |node, step| match *step {
            Step::Key(key) => &node[key],
            Step::Index(index) => &node[index],
        })
    }

    /// The bytes of the source that this node was parsed from.
    pub fn span(&self) -> Option<Range<usize>> {
        self.layout.map(|layout| layout.start as usize..layout.end as usize)
    }

    /// The span of a node that is known to have been parsed.
    pub(super) fn place(&self) -> Range<usize> {
        self.span().unwrap_or_default()
    }

    pub(super) fn style(&self) -> Style {
        self.layout.map_or(Style::Plain, |layout| layout.style)
    }

    pub fn key_span(&self, key: &str) -> Option<Range<usize>> {
        let entry = self.all_entries().iter().rfind(|entry| &*entry.key == key)?;
        entry.value.layout.map(|_| entry.key_span.start as usize..entry.key_span.end as usize)
    }

    /// The value under `key`, which is added as null if absent. Anything but a mapping becomes one.
    pub fn entry(&mut self, key: &str) -> &mut Node {
        if !self.is_mapping() {
            self.value = Value::Mapping(Vec::new());
        }
        let Value::Mapping(entries) = &mut self.value else { unreachable!("just made a mapping") };
        let found = entries.iter().position(|entry| !entry.hidden && &*entry.key == key);
        let index = found.unwrap_or_else(|| {
            entries.push(Entry::new(key, Node::default()));
            entries.len() - 1
        });
        &mut entries[index].value
    }

    /// The items, for changing. Anything but a sequence becomes one.
    pub fn items_mut(&mut self) -> &mut Vec<Node> {
        if !self.is_sequence() {
            self.value = Value::Sequence(Vec::new());
        }
        let Value::Sequence(items) = &mut self.value else { unreachable!("just made a sequence") };
        items
    }

    /// The node at `path`, which is created if absent.
    pub fn at_mut(&mut self, path: &[Step]) -> &mut Node {
        path.iter().fold(self, |node, step| match *step {
            Step::Key(key) => node.entry(key),
            Step::Index(index) => {
                let items = node.items_mut();
                if items.len() <= index {
                    items.resize_with(index + 1, Node::default);
                }
                &mut items[index]
            }
        })
    }

    pub fn push(&mut self, item: impl Into<Node>) {
        self.items_mut().push(item.into());
    }

    pub fn set(&mut self, key: &str, value: impl Into<Node>) {
        self.entry(key).assign(value);
    }

    /// Removes `key`, and says whether it was there.
    pub fn remove(&mut self, key: &str) -> bool {
        let Value::Mapping(entries) = &mut self.value else { return false };
        let before = entries.len();
        entries.retain(|entry| entry.merges || &*entry.key != key);
        entries.len() < before
    }

    /// Whether both nodes stem from the same place in one text, whatever they hold now.
    pub fn same_origin(&self, other: &Node) -> bool {
        self.layout.is_some() && self.span() == other.span()
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Skimmed(block) => block.read().to_json(),
            Value::Bool(value) => (*value).into(),
            Value::Int(value) => (*value).into(),
            Value::Float(value) => (*value).into(),
            Value::String(value) => (**value).into(),
            Value::Sequence(items) => items.iter().map(Node::to_json).collect(),
            Value::Mapping(_) => self.entries().map(|(key, node)| (key, node.to_json())).collect(),
        }
    }
}

impl Entry {
    pub fn new(key: &str, value: Node) -> Self {
        Self {
            key: key.into(),
            key_span: 0..0,
            value,
            merges: false,
            inherited: false,
            hidden: false,
        }
    }
}

/// Compares values alone: neither layout nor the order of keys counts.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::String(a), Value::String(b)) => a == b,
            (Value::Skimmed(a), Value::Skimmed(b)) if a.text() == b.text() => true,
            (Value::Skimmed(block), _) => block.read() == *other,
            (_, Value::Skimmed(block)) => *self == block.read(),
            (Value::Sequence(a), Value::Sequence(b)) => a == b,
            (Value::Mapping(_), Value::Mapping(_)) => {
                let (ours, theirs) = (self.entries(), other.entries());
                if ours.clone().map(|entry| entry.0).eq(theirs.clone().map(|entry| entry.0)) {
                    return ours.eq(theirs);
                }
                ours.collect::<HashMap<_, _>>() == theirs.collect()
            }
            _ => false,
        }
    }
}

impl Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(&NULL)
    }
}

impl Index<usize> for Node {
    type Output = Node;

    fn index(&self, index: usize) -> &Node {
        self.items().get(index).unwrap_or(&NULL)
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Self::new(Value::String(text.into()))
    }
}

impl From<String> for Node {
    fn from(text: String) -> Self {
        Self::new(Value::String(text.into()))
    }
}

impl From<bool> for Node {
    fn from(value: bool) -> Self {
        Self::new(Value::Bool(value))
    }
}

impl<T: Into<Node>> FromIterator<T> for Node {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::new(Value::Sequence(items.into_iter().map(Into::into).collect()))
    }
}

impl From<serde_json::Value> for Node {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::default(),
            Json::Bool(value) => value.into(),
            Json::Number(number) => Self::new(match number.as_i64() {
                Some(integer) => Value::Int(integer),
                None => Value::number(number.as_f64().unwrap_or_default()),
            }),
            Json::String(text) => text.into(),
            Json::Array(items) => items.into_iter().collect(),
            Json::Object(entries) => Self::new(Value::Mapping(
                entries.into_iter().map(|(key, value)| Entry::new(&key, value.into())).collect(),
            )),
        }
    }
}
