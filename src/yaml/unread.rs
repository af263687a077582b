//! A block that was skimmed. It is parsed after all if its value is ever needed.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::node::Node;
use super::parse;
use super::text::next_line;

#[derive(Clone)]
pub struct Unread {
    text: Arc<String>,
    lines: Range<u32>,
}

impl Unread {
    pub fn new(text: &Arc<String>, block: &Range<usize>) -> Self {
        let lines = block.start as u32..next_line(text, block.end) as u32;
        Self { text: Arc::clone(text), lines }
    }

    pub fn text(&self) -> &str {
        &self.text[self.lines()]
    }

    pub fn read(&self) -> Node {
        // Only a well-formed block is skimmed.
        let mut documents = parse::documents(&self.text, self.lines(), None).unwrap_or_default();
        documents.pop().map(|document| document.root).unwrap_or_default()
    }

    fn lines(&self) -> Range<usize> {
        self.lines.start as usize..self.lines.end as usize
    }
}

impl fmt::Debug for Unread {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.text().fmt(formatter)
    }
}
