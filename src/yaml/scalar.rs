//! What a scalar means to Kubernetes, whose parser follows YAML 1.1.

use arcstr::ArcStr;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::layout::Style;
use super::node::Value;

pub fn resolve(text: ArcStr, tag: Option<&str>, style: Style) -> Value {
    let typed = match tag.map(|tag| tag.trim_start_matches("tag:yaml.org,2002:")) {
        None if style == Style::Plain => plain(&text),
        Some("int" | "float" | "bool" | "null") => plain(&text),
        Some("binary") => {
            let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok();
            bytes.map(|bytes| Value::String(String::from_utf8_lossy(&bytes).into()))
        }
        _ => None,
    };
    typed.unwrap_or(Value::String(text))
}

/// The value of an unquoted scalar, unless it is a string.
pub fn plain(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Value::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Value::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => number(text)?,
        _ => return None,
    })
}

fn number(text: &str) -> Option<Value> {
    // After a leading point, Go allows an underscore only between digits.
    let digit = |c: char| c.is_ascii_digit();
    let grouped = |(at, _)| text[..at].ends_with(digit) && text[at + 1..].starts_with(digit);
    if text.starts_with('.') && !text.match_indices('_').all(grouped) {
        return None;
    }
    let text = text.replace('_', "");
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.chars().all(|digit| digit.is_digit(radix))
        && let Ok(magnitude) = u64::from_str_radix(digits, radix)
    {
        let signed = i128::from(magnitude) * if text.starts_with('-') { -1 } else { 1 };
        return Some(signed.try_into().map_or_else(|_| Value::number(signed as f64), Value::Int));
    }
    // Rust would also read "inf" and "nan".
    text.parse().ok().filter(|value: &f64| value.is_finite()).map(Value::number)
}
