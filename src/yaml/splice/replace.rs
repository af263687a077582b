//! Writes a new value in place of an old one, in its style if that can hold it.

use std::ops::Range;

use super::splicer::{Margin, Slot, Splice, Splicer};
use super::tail::Tail;
use crate::yaml::emit::{self, is_nested};
use crate::yaml::layout::Style;
use crate::yaml::node::Node;
use crate::yaml::text::{
    BLANKS, BREAKS, column, indentation, line_end, next_line, next_token, starts_line,
};

impl Splicer<'_> {
    pub(super) fn replace(&mut self, old: &Node, new: &Node, slot: Slot) {
        let (text, emitter, span) = (self.text, self.emitter, old.place());
        if let Some(splice) = literal(text, old, new) {
            self.tail = Tail::of(text, old);
            return self.splices.push(splice);
        }
        if let Some(quoted) = quoted(old, new) {
            return self.put(span, quoted);
        }
        let in_lines = matches!(old.style(), Style::Block | Style::Literal | Style::Folded);
        let stays_flow = old.style() == Style::Flow && is_nested(old);
        match slot {
            Slot::Flow(margin) => self.put(span, self.flow(new, margin)),
            Slot::Root if emitter.json => {
                self.put(span, self.flow(new, Some(Margin { indent: "", step: "  " })));
            }
            _ if stays_flow => self.put(span, emitter.flow(new)),
            _ if !in_lines && !span.is_empty() && !is_nested(new) => {
                self.put(span, emitter.block(new, 0));
            }
            Slot::Root if starts_line(text, span.start) => {
                self.put(span.clone(), emitter.block(new, column(text, span.start)));
            }
            Slot::Root => {
                let marker_end = text[..span.start].trim_end_matches(BLANKS).len();
                self.replace_from(marker_end, old, &format!("\n{}", emitter.block(new, 0)));
            }
            Slot::Item(dash) => {
                self.replace_from(dash + 1, old, &emitter.item(new, column(text, dash))[1..]);
            }
            Slot::Value { key, colon } => {
                self.replace_from(colon + 1, old, &emitter.after_colon(new, column(text, key)));
            }
        }
    }

    /// Replaces `old` and what precedes it from `start` on. The comments on that stretch, or after
    /// a value of one line, follow the first line of `new`.
    fn replace_from(&mut self, start: usize, old: &Node, new: &str) {
        let (text, span) = (self.text, old.place());
        let content = next_token(text, span.start).min(span.end);
        let (lead, end) = match old.style() {
            Style::Literal | Style::Folded => (start..line_end(text, content), span.end),
            Style::Block => (start..content, line_end(text, span.end)),
            _ => (start..content, span.end),
        };
        let (head, body) = new.split_at(new.find('\n').unwrap_or(new.len()));
        self.put(start..end, format!("{head}{}", comments(text, lead)));
        self.insert(line_end(text, end), body.into());
    }
}

/// The comments in a stretch that holds no value, each with the white space before it.
fn comments(text: &str, lead: Range<usize>) -> String {
    let mut comments = String::new();
    for (index, line) in text[lead].split(BREAKS).enumerate() {
        if let Some(hash) = line.find('#') {
            let comment = &line[line[..hash].trim_end_matches(BLANKS).len()..];
            let touches = if comment.starts_with('#') { " " } else { "" };
            comments.extend([if index > 0 { "\n" } else { touches }, comment]);
        }
    }
    comments
}

fn quoted(old: &Node, new: &Node) -> Option<String> {
    let string = new.as_str()?;
    match old.style() {
        Style::DoubleQuoted => Some(emit::double_quoted(string)),
        Style::SingleQuoted if !string.contains(emit::needs_escape) => {
            Some(format!("'{}'", string.replace('\'', "''")))
        }
        _ => None,
    }
}

/// Rewrites the lines of a `|` scalar under its old header, so that unchanged ones stay so.
fn literal(text: &str, old: &Node, new: &Node) -> Option<Splice> {
    let (was, now) = (old.as_str().filter(|_| old.style() == Style::Literal)?, new.as_str()?);
    let (span, header) = (old.place(), next_token(text, old.place().start));
    let tagged = text[span.start..header].contains('!');
    let body = text.get(next_line(text, header)..span.end)?;
    let body = body.replace("\r\n", "\n").replace('\r', "\n");
    if tagged
        || outer_white_space(was)? != outer_white_space(now)?
        || ![was, now, &body].into_iter().all(emit::fits_literal)
    {
        return None;
    }
    let first =
        |text: &str| text.lines().find(|line| indentation(line) < line.len()).map(indentation);
    let indent = " ".repeat(first(&body)?.checked_sub(first(was)?)?);
    // An empty line may be written with some of the indentation.
    let mut empty = body.lines().filter(|line| indent.starts_with(line));
    let mut lines = String::new();
    for line in now.lines() {
        let indent = if line.is_empty() { empty.next().unwrap_or_default() } else { &indent };
        lines.extend(["\n", indent, line]);
    }
    Some((line_end(text, header)..span.end, lines))
}

/// The white space before a block scalar's text, and its final line breaks. The header encodes
/// both, so it can be kept only if they stay the same.
fn outer_white_space(value: &str) -> Option<(&str, &str)> {
    let start =
        value.find(|c| c != ' ' && c != '\n').filter(|&at| !value[at..].starts_with('\t'))?;
    Some((&value[..start], &value[value.trim_end_matches('\n').len()..]))
}
