//! Splits text into runs of wanted characters, so that a secret reads the same however it is
//! wrapped, indented, quoted or escaped.

use std::ops::Range;

/// The runs of characters for which `is_wanted` holds. Escapes lie between tokens, so the `n` of
/// `\n` and the `1m` of an ANSI style are never part of one.
pub fn tokens(text: &str, is_wanted: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text.get(at..)?;
            let first = rest.chars().next()?;
            if is_wanted(first) {
                let start = at;
                at += rest.find(|c| !is_wanted(c)).unwrap_or(rest.len());
                return Some(start..at);
            }
            at += escape_length(rest.as_bytes()).unwrap_or(first.len_utf8());
        }
    })
}

/// The length of the escape that `bytes` start with. Escapes are ASCII.
fn escape_length(bytes: &[u8]) -> Option<usize> {
    // Each of these is short, and the bound keeps a search for its end from running on.
    let closed_by = |from: usize, end: u8, is_inside: fn(&u8) -> bool| {
        let length = bytes[from..].iter().take(16).take_while(|byte| is_inside(byte)).count();
        (length > 0 && bytes.get(from + length) == Some(&end)).then_some(from + length + 1)
    };
    let hex = |digits: usize| {
        bytes.get(2..2 + digits)?.iter().all(u8::is_ascii_hexdigit).then_some(2 + digits)
    };
    match bytes {
        // JSON, YAML and Rust.
        [b'\\', b'n' | b'r' | b't', ..] => Some(2),
        [b'\\', b'u', b'{', ..] => closed_by(3, b'}', u8::is_ascii_hexdigit),
        [b'\\', b'u', ..] => hex(4),
        [b'\\', b'x', ..] => hex(2),
        // URIs and GitHub's workflow commands.
        [b'%', b'0' | b'2' | b'3', digit, ..] if digit.is_ascii_hexdigit() => Some(3),
        // Mermaid, where `#92;` is a backslash.
        [b'#', b'9', b'2', b';', b'n' | b'r' | b't', ..] => Some(5),
        [b'#', ..] => closed_by(1, b';', u8::is_ascii_digit),
        // An ANSI style.
        [0x1b, b'[', ..] => closed_by(2, b'm', |&byte| byte.is_ascii_digit() || byte == b';'),
        _ => None,
    }
}
