//! UTF-8, and the UTF-16 that Windows PowerShell writes.

use super::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// Decodes `bytes`. On failure, returns the text before the fault beside the error.
    pub fn decode(bytes: Vec<u8>) -> Result<(Self, String), (String, Error)> {
        let fault = |text: String, encoding| {
            let error = Error::new(text.len(), format!("the text is not valid {encoding}"));
            (text, error)
        };
        let (encoding, unit, body): (_, fn([u8; 2]) -> u16, _) = match &bytes[..] {
            [0xff, 0xfe, body @ ..] => (Self::Utf16Le, u16::from_le_bytes, body),
            [0xfe, 0xff, body @ ..] => (Self::Utf16Be, u16::from_be_bytes, body),
            _ => {
                return String::from_utf8(bytes).map(|text| (Self::Utf8, text)).map_err(|error| {
                    let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                    fault(String::from_utf8_lossy(valid).into_owned(), "UTF-8")
                });
            }
        };
        let (pairs, odd) = body.as_chunks();
        let mut text = String::with_capacity(pairs.len());
        for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
            match decoded {
                Ok(character) => text.push(character),
                Err(_) => return Err(fault(text, "UTF-16")),
            }
        }
        if odd.is_empty() { Ok((encoding, text)) } else { Err(fault(text, "UTF-16")) }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let bytes = match self {
            Self::Utf8 => return text.into(),
            Self::Utf16Le => u16::to_le_bytes,
            Self::Utf16Be => u16::to_be_bytes,
        };
        std::iter::once(0xfeff).chain(text.encode_utf16()).flat_map(bytes).collect()
    }
}
