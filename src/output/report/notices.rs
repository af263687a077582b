//! What a render prints on standard error.

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_WARNING_STYLE};

use super::escape::{detail, printable};
use super::location::Locator;
use crate::k8s::Install;
use crate::plan::{Notice, Severity};

/// The text always has ANSI styles, for the caller to strip.
pub fn notices(notices: &[Notice], locator: Locator) -> String {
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
        let file = notice
            .subject
            .filter(|_| style.is_some() && notice.evidence.is_empty())
            .and_then(|id| locator.install[id].file);
        text.extend(file.map(|file| detail("in", &printable(file))));
        text += &details(notice, locator);
    }
    text
}

/// The same for notices that are about no object.
pub fn general_notices(general: &[Notice]) -> String {
    notices(general, Locator { install: &Install::new(Vec::new(), ""), sources: &[] })
}

/// The lines below a notice's message: its evidence, then the rest.
pub fn details(notice: &Notice, locator: Locator) -> String {
    let evidence =
        notice.evidence.iter().map(|evidence| detail("see", &printable(&locator.cite(evidence))));
    evidence.chain(notice.details.iter().map(|(label, text)| detail(label, text))).collect()
}
