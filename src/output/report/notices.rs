//! What a render prints on standard error.

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_WARNING_STYLE};

use super::{detail, printable};
use crate::k8s::Install;
use crate::notice::{Notice, Severity};

/// The text always has ANSI styles, for the caller to strip.
pub fn notices(notices: &[Notice], install: &Install) -> String {
    let mut text = String::new();
    for notice in notices {
        let style = match notice.severity {
            Severity::Info => None,
            Severity::Warning => Some(DEFAULT_WARNING_STYLE),
            Severity::Error => Some(DEFAULT_ERROR_STYLE),
        };
        text.extend(style.map(|style| format!("{style}{}{style:#}: ", notice.severity.name())));
        text += &printable(&notice.message);
        text.push('\n');
        // Only what needs the reader's attention is worth a trip to the file.
        let file = notice.subject.filter(|_| style.is_some()).and_then(|id| install[id].file);
        text.extend(file.map(|file| detail("in", &printable(file))));
        text.extend(notice.details.iter().map(|(label, text)| detail(label, text)));
    }
    text
}
