//! Where and how a value or a key is written. An install has millions of both, so each of these
//! takes eight bytes.

use std::ops::Range;

/// Offsets have this many bits, which leaves four for a tag.
const BITS: u32 = 30;
pub const MAX_OFFSET: usize = (1 << BITS) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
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

/// The span and the style of a value. The default is for one that was not parsed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Layout(TaggedSpan);

impl Layout {
    pub const NONE: Self = Self(TaggedSpan(0));
    const PARSED: u8 = 8;

    pub fn new(span: Range<usize>, style: Style) -> Self {
        Self(TaggedSpan::new(span, Self::PARSED | style as u8))
    }

    pub fn span(self) -> Option<Range<usize>> {
        (self.0.tag() & Self::PARSED != 0).then(|| self.0.span())
    }

    pub fn style(self) -> Style {
        use Style::*;
        let styles = [Plain, SingleQuoted, DoubleQuoted, Literal, Folded, Block, Flow, Indivisible];
        styles[usize::from(self.0.tag() & !Self::PARSED)]
    }
}

/// The span of a key, and its part in merging. The default is for one that was not parsed.
#[derive(Debug, Clone, Copy, Default)]
pub struct KeyLayout(TaggedSpan);

impl KeyLayout {
    const MERGES: u8 = 1;
    const INHERITED: u8 = 2;
    const HIDDEN: u8 = 4;

    pub fn new(span: Range<usize>, merges: bool) -> Self {
        Self(TaggedSpan::new(span, if merges { Self::MERGES | Self::HIDDEN } else { 0 }))
    }

    pub fn span(self) -> Range<usize> {
        self.0.span()
    }

    /// A `<<` key. The entries that it brings follow it.
    pub fn merges(self) -> bool {
        self.0.tag() & Self::MERGES != 0
    }

    /// Came through a `<<` key, so its text lies elsewhere.
    pub fn is_inherited(self) -> bool {
        self.0.tag() & Self::INHERITED != 0
    }

    /// A `<<` key itself, or overridden by a later entry.
    pub fn is_hidden(self) -> bool {
        self.0.tag() & Self::HIDDEN != 0
    }

    pub fn inherited(self) -> Self {
        Self(TaggedSpan::new(self.span(), self.0.tag() | Self::INHERITED))
    }

    pub fn hidden(self) -> Self {
        Self(TaggedSpan::new(self.span(), self.0.tag() | Self::HIDDEN))
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct TaggedSpan(u64);

impl TaggedSpan {
    fn new(Range { start, end }: Range<usize>, tag: u8) -> Self {
        debug_assert!(start.max(end) <= MAX_OFFSET);
        Self(u64::from(tag) << (2 * BITS) | (end.max(start) as u64) << BITS | start as u64)
    }

    fn span(self) -> Range<usize> {
        self.0 as usize & MAX_OFFSET..(self.0 >> BITS) as usize & MAX_OFFSET
    }

    fn tag(self) -> u8 {
        (self.0 >> (2 * BITS)) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_gives_back_what_it_was_given() {
        use Style::*;
        for style in [Plain, SingleQuoted, DoubleQuoted, Literal, Folded, Block, Flow, Indivisible]
        {
            for span in [0..0, 1..MAX_OFFSET, MAX_OFFSET..MAX_OFFSET] {
                let layout = Layout::new(span.clone(), style);
                assert_eq!((layout.span(), layout.style()), (Some(span), style));
            }
        }
        assert_eq!((Layout::default().span(), Layout::default().style()), (None, Plain));
    }
}
