//! What the checks of a configuration share.

/// The dotted path of a key, and what is wrong with it.
pub type Fault = (String, String);

pub fn require(holds: bool, path: &str, cause: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((path.into(), cause.into())) }
}

pub fn is_name(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '.');
    crate::placeholder::is_deferred(text)
        || ((1..=253).contains(&text.len()) && text.chars().all(allowed))
}
