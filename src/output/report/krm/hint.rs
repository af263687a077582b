//! A hint's configuration in flow style, which can be pasted from a message of one line.

use crate::source::Source;
use crate::yaml::flow;

/// `text` is a sentence that may end in a colon and lines of configuration.
pub fn on_one_line(text: &str) -> String {
    let Some((lead, block)) = text.split_once(":\n") else { return text.into() };
    let Ok(source) = Source::parse("", block.into()) else { return text.into() };
    let entries: Vec<_> = source.first_document().entries().collect();
    let [(key, value)] = entries[..] else { return text.into() };
    let comments: Vec<_> = block.lines().filter_map(comment).collect();
    let separator = if comments.is_empty() { "" } else { "  # " };
    let (value, comments) = (flow(value), comments.join("; "));
    format!("{lead}; put under `spec`: {key}: {value}{separator}{comments}")
}

/// A line's comment, after the key that it explains.
fn comment(line: &str) -> Option<String> {
    let (setting, comment) = line.split_once("  # ")?;
    Some(match setting.split_once(':') {
        Some((key, _)) => format!("{}: {comment}", key.trim_start()),
        None => comment.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_means_what_the_block_means_and_keeps_its_comments() {
        let block = "services:\n- name: a/b\n  args: [--x]  # or []\n  remove: [Job/c]\n  # or not";
        let line = on_one_line(&format!("if so:\n{block}"));
        let pasted = line.strip_prefix("if so; put under `spec`: ").unwrap();
        assert!(pasted.ends_with("]  # args: or []; or not"), "{pasted}");
        let read = |text: &str| Source::parse("", text.into()).unwrap().first_document().to_json();
        assert_eq!(read(pasted), read(block));
    }

    #[test]
    fn other_text_stays() {
        for text in ["set `a: b`", "a:\n[b", "a:\nb"] {
            assert_eq!(on_one_line(text), text);
        }
    }
}
