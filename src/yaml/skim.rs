//! Finds large blocks that certwire never reads, such as CRD schemas, so that the parser can skip
//! them.
//!
//! A block is skimmed only if it is written in a small subset of YAML that is checked here line
//! by line. Anything else, sound or not, is left to the parser, so malformed input is still
//! refused. The caller confirms that each block really is the value of a key.

use std::ops::Range;

use super::limits::{MAX_DEPTH, MAX_SKIMMED_BYTES};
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
        let mut skimmer = Skimmer { text: text.as_bytes(), next: from, end: colon };
        let sound = skimmer.block(lead.len()).is_some();
        from = skimmer.end.max(from);
        if sound && skimmer.end - colon <= MAX_SKIMMED_BYTES && printable(&text[colon..skimmer.end])
        {
            blocks.push(colon..skimmer.end);
        }
    }
    blocks
}

/// Whether libyaml takes every character as text, and only `\n` and `\r\n` break lines.
fn printable(block: &str) -> bool {
    let bytes = block.as_bytes();
    let common = |byte: u8| (byte.wrapping_sub(b' ') < 0x5f) | (byte == b'\n');
    let allowed = |at: usize| match block.get(at..).and_then(|rest| rest.chars().next()) {
        Some('\r') => bytes.get(at + 1) == Some(&b'\n'),
        Some('\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => false,
        Some(character) => !character.is_control() || matches!(character, '\n' | '\t'),
        None => true,
    };
    // Without a branch in it, the first test compiles to vector instructions.
    let (chunks, rest) = bytes.as_chunks::<64>();
    chunks.iter().enumerate().all(|(index, chunk)| {
        chunk.iter().fold(0, |rare, &byte| rare | u8::from(!common(byte))) == 0
            || (index * 64..index * 64 + 64).all(allowed)
    }) && (bytes.len() - rest.len()..bytes.len()).all(allowed)
}

struct Skimmer<'t> {
    text: &'t [u8],
    /// The start of the next line.
    next: usize,
    /// The end of the last line that was taken.
    end: usize,
}

struct Line<'t> {
    indent: usize,
    rest: &'t [u8],
    end: usize,
    next: usize,
    /// The longest run of spaces among the blank lines before it.
    blank: usize,
}

#[derive(PartialEq)]
enum Open {
    Mapping(usize),
    Sequence(usize),
}

impl<'t> Skimmer<'t> {
    /// The next line that is not blank. The end of the text reads as an empty one.
    #[inline(always)]
    fn peek(&self) -> Line<'t> {
        let (mut start, mut blank) = (self.next, 0);
        loop {
            let tail = &self.text[start..];
            // Other line breaks than these are found by `printable`.
            let (line, next) = match memchr::memchr(b'\n', tail) {
                Some(at) => (tail[..at].strip_suffix(b"\r").unwrap_or(&tail[..at]), start + at + 1),
                None => (tail, self.text.len()),
            };
            let indent = indentation(tail);
            if indent < line.len() || next == start {
                return Line {
                    indent,
                    rest: &line[indent..],
                    end: start + line.len(),
                    next,
                    blank,
                };
            }
            (start, blank) = (next, blank.max(indent));
        }
    }

    fn take(&mut self, line: &Line) -> Option<()> {
        (self.next, self.end) = (line.next, line.end);
        // A last line without its break is left to the parser.
        (line.end < line.next).then_some(())
    }

    fn block(&mut self, parent: usize) -> Option<()> {
        let mut open = Vec::new();
        // The column of a key whose value, if it has one, starts on the next line.
        let mut awaiting = Some(parent);
        let mut line = self.peek();
        while line.indent > parent {
            self.take(&line)?;
            let item = line.rest.strip_prefix(b"- ");
            let level = if item.is_some() { Open::Sequence } else { Open::Mapping }(line.indent);
            if awaiting.is_some_and(|key| line.indent + usize::from(item.is_some()) > key) {
                open.push(level);
            } else {
                while *open.last()? != level {
                    open.pop();
                }
            }
            let column = line.indent + if item.is_some() { 2 } else { 0 };
            let rest = item.unwrap_or(line.rest);
            awaiting = None;
            line = match after_key(rest) {
                Some(value) => {
                    open.extend(item.map(|_| Open::Mapping(column)));
                    if value.is_empty() {
                        awaiting = Some(column);
                        self.peek()
                    } else {
                        self.scalar(value, column)?
                    }
                }
                None => self.scalar(item?, line.indent)?,
            };
            if open.len() > MAX_DEPTH / 2 {
                return None;
            }
        }
        // After a comment or a rare line break the block may go on, and a tab may be its own error.
        let ended = line.rest.first().is_none_or(|&byte| byte.is_ascii_graphic() && byte != b'#');
        (ended && !open.is_empty()).then_some(())
    }

    /// Takes the scalar that starts with `first`, and returns the line after it.
    fn scalar(&mut self, first: &[u8], parent: usize) -> Option<Line<'t>> {
        match first {
            b"{}" | b"[]" => Some(self.peek()),
            [b'|' | b'>', header @ ..] => self.block_scalar(header, parent),
            [quote @ (b'"' | b'\''), rest @ ..] => self.quoted(rest, *quote, parent),
            _ if starts_plain(first) => {
                let mut text = first;
                loop {
                    if !stays_plain(text) {
                        return None;
                    }
                    let line = self.peek();
                    if line.indent <= parent {
                        return Some(line);
                    }
                    self.take(&line)?;
                    text = line.rest;
                }
            }
            _ => None,
        }
    }

    /// `+` is left to the parser: it would keep blank lines that lie beyond the block.
    fn block_scalar(&mut self, header: &[u8], parent: usize) -> Option<Line<'t>> {
        let mut line = self.peek();
        let evident = line.indent > parent && line.indent >= line.blank;
        let indent = match header.strip_suffix(b"-").unwrap_or(header) {
            [digit @ b'1'..=b'9'] => parent + usize::from(digit - b'0'),
            [] if evident && !line.rest.starts_with(b"\t") => line.indent,
            _ => return None,
        };
        while line.indent >= indent {
            self.take(&line)?;
            line = self.peek();
        }
        (line.blank <= indent).then_some(line)
    }

    fn quoted(&mut self, first: &[u8], quote: u8, parent: usize) -> Option<Line<'t>> {
        let mut rest = first;
        loop {
            rest = match memchr::memchr2(quote, b'\\', rest).map(|at| &rest[at..]) {
                Some([b'\\', tail @ ..]) if quote == b'\'' => tail,
                Some([b'\\', escape, tail @ ..]) => after_escape(*escape, tail)?,
                Some([b'\'', b'\'', tail @ ..]) => tail,
                Some([b'\\']) | None => {
                    let line = Some(self.peek()).filter(|line| line.indent > parent)?;
                    self.take(&line)?;
                    line.rest
                }
                Some([_]) => return Some(self.peek()),
                Some(_) => return None,
            };
        }
    }
}

/// What follows a valid escape, given its letter and the bytes after that.
fn after_escape(letter: u8, rest: &[u8]) -> Option<&[u8]> {
    let length = match letter {
        b'x' => 2,
        b'u' => 4,
        b'U' => 8,
        _ => return b"0abtnvfre \"\\N_LP".contains(&letter).then_some(rest),
    };
    let (digits, rest) = rest.split_at_checked(length)?;
    let add = |code: u32, &digit: &u8| Some(code << 4 | char::from(digit).to_digit(16)?);
    char::from_u32(digits.iter().try_fold(0, add)?).map(|_| rest)
}

/// What follows a simple key and its colon.
fn after_key(line: &[u8]) -> Option<&[u8]> {
    const SIMPLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'$' | b'.' | b'/');
            byte += 1;
        }
        table
    };
    let length = line.iter().position(|&byte| !SIMPLE[usize::from(byte)]);
    match &line[length.filter(|length| (1..256).contains(length))?..] {
        [b':'] => Some(&[]),
        [b':', b' ', value @ ..] => Some(value),
        _ => None,
    }
}

fn starts_plain(text: &[u8]) -> bool {
    match text {
        [b'-', next, ..] => !matches!(next, b' ' | b'\t'),
        [first, ..] => first.is_ascii_alphanumeric() || !b"-?:,[]{}#&*!|>'\"%@` \t".contains(first),
        [] => false,
    }
}

/// Whether a line of a plain scalar is free of colons that end a key, comments and tabs.
fn stays_plain(text: &[u8]) -> bool {
    memchr::memchr3_iter(b':', b'#', b'\t', text).all(|at| match text[at] {
        b':' => text.get(at + 1).is_some_and(|&next| next != b' '),
        b'#' => at > 0 && text[at - 1] != b' ',
        _ => false,
    })
}
