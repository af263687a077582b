//! A block that was skimmed. It is parsed after all if its value is ever needed.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Parses some lines of a text. The parser builds on this file, so it is handed in.
pub type ReadLines<T> = fn(&Arc<String>, Range<usize>) -> T;

pub struct Unread<T> {
    text: Arc<String>,
    lines: Range<u32>,
    read: ReadLines<T>,
}

impl<T> Unread<T> {
    pub fn new(text: &Arc<String>, lines: Range<usize>, read: ReadLines<T>) -> Self {
        let lines = lines.start as u32..lines.end as u32;
        Self { text: Arc::clone(text), lines, read }
    }

    pub fn text(&self) -> &str {
        &self.text[self.lines()]
    }

    pub fn read(&self) -> T {
        (self.read)(&self.text, self.lines())
    }

    fn lines(&self) -> Range<usize> {
        self.lines.start as usize..self.lines.end as usize
    }
}

impl<T> fmt::Debug for Unread<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.text().fmt(formatter)
    }
}
