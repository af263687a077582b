//! Finds lines by offset, without a table of every line.

use std::ops::Range;

use memchr::memchr_iter;

const BLOCK: usize = 1024;

/// For each block of a text, how many line feeds precede it.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let totals = text.as_bytes().chunks(BLOCK).scan(0, |total, block| {
            *total += memchr_iter(b'\n', block).count();
            Some(*total)
        });
        Self(std::iter::once(0).chain(totals).collect())
    }

    /// The line of `text` that holds `offset`, counted from 1, and its bytes up to the line feed.
    pub fn line(&self, text: &str, offset: usize) -> (usize, Range<usize>) {
        let (text, offset) = (text.as_bytes(), offset.min(text.len()));
        let block = offset / BLOCK;
        let before = self.0[block] + memchr_iter(b'\n', &text[block * BLOCK..offset]).count();
        let start = before.checked_sub(1).and_then(|last| self.line_feed(text, last));
        (
            before + 1,
            start.map_or(0, |at| at + 1)..self.line_feed(text, before).unwrap_or(text.len()),
        )
    }

    /// Where the line feed is that `count` others precede.
    fn line_feed(&self, text: &[u8], count: usize) -> Option<usize> {
        let block = self.0.partition_point(|&before| before <= count) - 1;
        let at = memchr_iter(b'\n', text.get(block * BLOCK..)?).nth(count - self.0[block])?;
        Some(block * BLOCK + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_offset_is_on_its_line() {
        let lengths = [0, 5, BLOCK - 8, 0, 0, 3 * BLOCK, 1, BLOCK - 1];
        for last in [0, 7, BLOCK - 4] {
            let lines: Vec<_> = lengths.iter().chain([&last]).map(|&n| "x".repeat(n)).collect();
            let text = lines.join("\n");
            let (index, mut start) = (LineIndex::new(&text), 0);
            for (number, line) in (1..).zip(&lines) {
                let end = start + line.len();
                assert!((start..=end).all(|at| index.line(&text, at) == (number, start..end)));
                start = end + 1;
            }
        }
    }
}
