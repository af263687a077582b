//! Moving about in YAML text by byte offset.

pub const BOM: &str = "\u{feff}";
pub const BLANKS: [char; 2] = [' ', '\t'];
/// YAML 1.1 also ends a line at three Unicode characters.
pub const BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
pub const WHITE: [char; 7] = [' ', '\t', '\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// Where the line holding `at` starts, after any byte order mark.
pub fn line_start(text: &str, at: usize) -> usize {
    let line = text[..at].rsplit(BREAKS).next().unwrap_or_default();
    at - line.strip_prefix(BOM).unwrap_or(line).len()
}

/// Where the line holding `at` ends, before its line break.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(BREAKS).map_or(text.len(), |found| at + found)
}

pub fn next_line(text: &str, at: usize) -> usize {
    let rest = &text[line_end(text, at)..];
    text.len() - rest.strip_prefix("\r\n").or(rest.strip_prefix(BREAKS)).unwrap_or(rest).len()
}

/// The start of the line above the one that starts at `start`.
pub fn previous_line(text: &str, start: usize) -> usize {
    line_start(text, without_break(text[..start].trim_end_matches(BOM)).len())
}

/// `text` less one line break at its end.
pub fn without_break(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix(BREAKS)).unwrap_or(text)
}

pub fn column(text: &str, at: usize) -> usize {
    text[line_start(text, at)..at].chars().count()
}

/// Whether only indentation precedes `at` on its line. This does not scan a long line.
pub fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches(BLANKS).trim_end_matches(BOM);
    before.is_empty() || before.ends_with(BREAKS)
}

/// Whether at most a comment follows `at` on its line. This does not scan a long line.
pub fn ends_line(text: &str, at: usize) -> bool {
    text[at..].trim_start_matches(BLANKS).starts_with(|c| c == '#' || BREAKS.contains(&c))
}

pub fn indentation(line: impl AsRef<[u8]>) -> usize {
    // Half of a schema is indentation, so this goes eight bytes at a time.
    let (words, rest) = line.as_ref().as_chunks();
    let differences =
        words.iter().map(|&word| u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8]));
    match differences.enumerate().find(|&(_, difference)| difference != 0) {
        Some((index, difference)) => index * 8 + difference.trailing_zeros() as usize / 8,
        None => words.len() * 8 + rest.iter().take_while(|&&byte| byte == b' ').count(),
    }
}

/// The first byte from `at` on that is not white space.
pub fn skip_white(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(WHITE).len()
}

/// The first byte from `at` on that is not white space, a comment, an anchor or a tag.
pub fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        at = skip_white(text, at);
        let rest = &text[at..];
        at += match rest.bytes().next() {
            Some(b'#') => line_end(rest, 0),
            Some(b'&' | b'!') => rest.find(WHITE).unwrap_or(rest.len()),
            _ => return at,
        };
    }
}

/// Whether `text` starts with the `---` that opens a document.
pub fn starts_document(text: &str) -> bool {
    text.strip_prefix("---").is_some_and(|rest| rest.starts_with(WHITE))
}

/// Each place where `marker` stands in the first column.
pub fn in_first_column<'t>(text: &'t str, marker: &'t str) -> impl Iterator<Item = usize> + 't {
    let found = memchr::memmem::find_iter(text.as_bytes(), marker);
    found.filter(|&at| at == 0 || text[..at].ends_with(BREAKS))
}

/// The line break that `text` uses.
pub fn newline(text: &str) -> &'static str {
    let first = &text[memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or_default()..];
    ["\r\n", "\r"].into_iter().find(|style| first.starts_with(style)).unwrap_or("\n")
}
