//! Turns the difference between a parsed document and its changed clone into edits of the text.
//!
//! The text ends in a line break, or is JSON.

mod align;
mod inline;
mod lines;
mod replace;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::compose::Document;
use super::emit::Manner;
use super::node::{Node, Style, Value};
use super::text::{BLANKS, BREAKS, WHITE, line_end, next_token, skip_white};

/// Text to put in place of a range. Its line breaks are `\n`.
pub type Splice = (Range<usize>, String);

/// After so many rounds of losing anchors, all aliases are written out.
const MAX_ROUNDS: usize = 4;

/// The edits that make `document` hold `new`, in the order of the text.
pub fn splices(text: &str, document: &Document, new: &Node, manner: Manner) -> Vec<Splice> {
    let anchors: BTreeSet<_> = document.aliases.iter().map(|alias| alias.anchor).collect();
    let (mut stale, mut rounds) = (BTreeSet::new(), 0);
    // An edit must not reach the other users of an anchor, so their aliases are written out.
    // That may drop further anchors, hence the loop.
    loop {
        let (splices, touched) = (Vec::new(), Vec::new());
        let mut splicer =
            Splicer { text, manner, stale: &stale, splices, touched, tail: Tail::Closed };
        splicer.node(&document.root, new, Slot::Root);
        let Splicer { mut splices, touched, .. } = splicer;
        let changed: HashSet<_> =
            touched.into_iter().flat_map(|span| anchors.range(span)).collect();
        let known = stale.len();
        rounds += 1;
        let aliases = document.aliases.iter();
        let affected =
            aliases.filter(|alias| rounds > MAX_ROUNDS || changed.contains(&alias.anchor));
        stale.extend(affected.map(|alias| alias.at));
        if stale.len() == known {
            splices.sort_by_key(|(range, _)| (range.start, range.end));
            return without_loose_tabs(text, splices);
        }
    }
}

/// Blank lines may hold tabs only after a plain scalar, so those after a splice lose them.
fn without_loose_tabs(text: &str, splices: Vec<Splice>) -> Vec<Splice> {
    let mut all = Vec::with_capacity(splices.len());
    let mut splices = splices.into_iter().peekable();
    while let Some(splice) = splices.next() {
        let start = splice.0.end;
        let limit = splices.peek().map_or(text.len(), |next| next.0.start.max(start));
        let white = &text[start..skip_white(&text[..limit], start)];
        let before_comment = text[start + white.len()..].starts_with('#');
        let blank = if before_comment { white } else { white.trim_end_matches(BLANKS) };
        let own_line = if text[..start].ends_with(BREAKS) { 0 } else { line_end(blank, 0) };
        all.push(splice);
        let tabs = blank.match_indices('\t').filter(|&(at, _)| at >= own_line);
        all.extend(tabs.map(|(at, _)| (start + at..start + at + 1, String::new())));
    }
    all
}

/// Where a node stands.
#[derive(Clone, Copy)]
enum Slot<'t> {
    Root,
    /// After the colon of the key at this offset.
    Value {
        key: usize,
        colon: usize,
    },
    /// After the dash at this offset.
    Item(usize),
    /// In a flow collection, with its indentation if each member has its own lines.
    Flow(Option<Margin<'t>>),
}

#[derive(Clone, Copy)]
struct Margin<'t> {
    /// What precedes a member on its line.
    indent: &'t str,
    /// What each level adds to that.
    step: &'t str,
}

/// Which blank lines after a value would become part of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Closed,
    /// Those with enough white space, as it ends in a block scalar.
    Open,
    /// All, as it ends in `|+` or `>+`.
    Keeping,
}

impl Tail {
    pub fn of(text: &str, node: &Node) -> Self {
        match node.style() {
            Style::Literal | Style::Folded => {
                let header = text[next_token(text, node.place().start)..].split(WHITE).next();
                if header.is_some_and(|it| it.contains('+')) { Self::Keeping } else { Self::Open }
            }
            _ if matches!(node.value, Value::Skimmed(_)) => Self::Open,
            Style::Block | Style::Indivisible => {
                let entry = node.all_entries().iter().rfind(|entry| !entry.inherited);
                let last = entry.map(|entry| &entry.value).or(node.items().last());
                last.map_or(Self::Closed, |last| Self::of(text, last))
            }
            _ => Self::Closed,
        }
    }
}

struct Splicer<'a> {
    text: &'a str,
    manner: Manner,
    /// The offsets of aliases whose anchor changes or goes.
    stale: &'a BTreeSet<usize>,
    splices: Vec<Splice>,
    /// Anchors that start in these ranges no longer name the same value.
    touched: Vec<Range<usize>>,
    /// That of the output so far.
    tail: Tail,
}

impl Splicer<'_> {
    fn node(&mut self, old: &Node, new: &Node, slot: Slot) {
        let span = old.place();
        if old != new {
            self.touched.push(span.start..span.start + 1);
        } else if self.stale.range(span).next().is_none() {
            self.tail = Tail::of(self.text, old);
            return;
        }
        self.tail = Tail::Closed;
        let Some(hunks) = align::hunks(self.text, old, new) else {
            self.touched.push(old.place());
            return self.replace(old, new, slot);
        };
        let removed = hunks.iter().flat_map(|hunk| &hunk.removed);
        self.touched.extend(removed.map(|member| member.span.clone()));
        if old.style() == Style::Block {
            return self.lines(&hunks, None);
        }
        match lines::margin(self.text, old, &hunks) {
            Some(margin) => self.lines(&hunks, Some(margin)),
            None => self.inline(&hunks),
        }
        self.tail = Tail::Closed;
    }

    fn put(&mut self, range: Range<usize>, mut text: String) {
        // A comment may touch a quote or a bracket, but not what takes its place.
        let (before, after) = self.text.split_at(range.end);
        if after.starts_with('#') && !before.ends_with(WHITE) {
            text.push(' ');
        }
        self.splices.push((range, text));
    }

    fn insert(&mut self, at: usize, text: String) {
        self.put(at..at, text);
    }

    fn delete(&mut self, range: Range<usize>) {
        self.put(range, String::new());
    }

    /// A value for a flow collection. JSON that is printed over several lines goes on so.
    fn flow(&self, value: &Node, margin: Option<Margin>) -> String {
        match margin.filter(|_| self.manner.json) {
            Some(Margin { indent, step }) => self.manner.spread(value, indent, step),
            None => self.manner.flow(value),
        }
    }

    fn flow_member(&self, addition: &align::Addition, margin: Option<Margin>) -> String {
        let key = addition.key.map(|key| self.manner.flow_key(key)).unwrap_or_default();
        key + &self.flow(addition.value, margin)
    }
}

/// The comma that follows a member of a flow collection.
fn comma(text: &str, member: &align::Member) -> Option<usize> {
    Some(next_token(text, member.span.end)).filter(|&at| text[at..].starts_with(','))
}
