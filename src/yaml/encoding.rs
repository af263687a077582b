//! UTF-8, and the UTF-16 that Windows PowerShell writes.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(UTF_8);

    /// Decodes `bytes`. On failure, returns the text before the fault beside the error.
    pub fn decode(bytes: Vec<u8>) -> Result<(Self, String), (String, Error)> {
        let (text, encoding, is_malformed) = UTF_8.decode(&bytes);
        if is_malformed {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let name = encoding.name().trim_end_matches(['L', 'B', 'E']);
            let error = Error::new(before.len(), format!("the text is not valid {name}"));
            return Err((before.into(), error));
        }
        let text = match text {
            Cow::Owned(text) => text,
            // UTF-8 keeps its byte order mark, and is not copied.
            Cow::Borrowed(_) => String::from_utf8(bytes).unwrap_or_default(),
        };
        Ok((Self(encoding), text))
    }

    /// encoding_rs does not write UTF-16.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = std::iter::once(0xfeff).chain(text.encode_utf16());
        match self.0 {
            encoding if encoding == UTF_16LE => units.flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => units.flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }
}
