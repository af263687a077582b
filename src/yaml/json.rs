//! Events from JSON, which YAML 1.1 does not quite include: it lacks surrogate pairs, for one.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::Error;
use super::events::{Event, Kind};
use super::node::Style;
use super::text::{WHITE, skip_white, starts_document};

/// The JSON objects at the start of `range`, and where any YAML after them starts.
///
/// As for kubectl, a text is either all JSON objects or has YAML documents after the first.
pub fn objects(text: &str, range: Range<usize>) -> Option<(Vec<Range<usize>>, usize)> {
    let text = &text[..range.end];
    let (mut objects, mut at) = (Vec::new(), skip_white(text, range.start));
    while text[at..].starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let end = at + values.byte_offset();
        objects.push(at..end);
        at = skip_white(text, end);
    }
    let yaml = objects.len() == 1 && text[..at].ends_with('\n') && starts_document(&text[at..]);
    (yaml || at == text.len()).then_some((objects, at))
}

/// The event at or after `at` in well-formed JSON.
pub fn event(text: &str, at: usize) -> Result<Event, Error> {
    let rest = text[at..].trim_start_matches(|c| matches!(c, ',' | ':') || WHITE.contains(&c));
    let start = text.len() - rest.len();
    let scalar = |text, style| Kind::Scalar { text, tag: None, style };
    let (kind, length) = match rest.bytes().next() {
        Some(b'{') => (Kind::MappingStart(Style::Flow), 1),
        Some(b'[') => (Kind::SequenceStart(Style::Flow), 1),
        Some(b'}' | b']') => (Kind::CollectionEnd, 1),
        Some(b'"') => {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter();
            let unpaired = || Error::new(start, "invalid JSON: a surrogate lacks its other half");
            let string = strings.next().and_then(Result::ok).ok_or_else(unpaired)?;
            (scalar(string, Style::DoubleQuoted), strings.byte_offset())
        }
        _ => {
            let word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
            let length = rest.bytes().take_while(word).count();
            (scalar(rest[..length].into(), Style::Plain), length)
        }
    };
    Ok(Event { kind, anchor: None, span: start..start + length })
}
