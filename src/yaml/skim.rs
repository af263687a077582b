//! Finds large blocks that certwire never reads, such as CRD schemas, so that the parser can skip
//! them.
//!
//! A block is skimmed only if it is written in the [subset](super::subset). Anything else, sound
//! or not, is left to the parser, so malformed input is still refused. The caller confirms that
//! each block really is the value of a key.

use std::ops::Range;

use super::limits::MAX_SKIMMED_BYTES;
use super::subset::{Scanner, printable};
use super::text::{indentation, line_start, next_line};

/// The blocks under `key`, each from just after the colon to the end of its last line.
pub fn blocks(text: &str, range: Range<usize>, key: &str) -> Vec<Range<usize>> {
    let text = &text[..range.end];
    let needle = format!("{key}:");
    let finder = memchr::memmem::Finder::new(&needle);
    let mut blocks = Vec::new();
    let mut from = range.start;
    while let Some(found) = finder.find(&text.as_bytes()[from..]) {
        let (start, colon) = (from + found, from + found + needle.len());
        from = next_line(text, colon);
        let lead = &text[line_start(text, start)..start];
        if indentation(lead) < lead.len() || !matches!(&text[colon..from], "\n" | "\r\n") {
            continue;
        }
        let mut scanner = Scanner::new(text, from, Some(lead.len()));
        let sound = skim(&mut scanner, lead.len()).is_some();
        let block = colon..scanner.end;
        from = scanner.end;
        if sound && block.len() <= MAX_SKIMMED_BYTES && printable(&text[block.clone()]) {
            blocks.push(block);
        }
    }
    blocks
}

/// Passes over the collection under a key in the column `parent`.
fn skim(scanner: &mut Scanner, parent: usize) -> Option<()> {
    while scanner.line.indent > parent {
        scanner.member(|_| {})?;
    }
    // After a comment or a rare line break the block may go on, and a tab may be its own error.
    let ends = |&byte: &u8| byte.is_ascii_graphic() && byte != b'#';
    (scanner.line.rest.first().is_none_or(ends) && scanner.depth() > 0).then_some(())
}
