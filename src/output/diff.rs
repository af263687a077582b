//! A change to a file as a unified diff, with no key and no value of a Secret in it.

use super::files::FileChange;
use super::redact::Redactor;

/// Both sides are redacted whole and then compared, because a hunk alone may not show that its
/// lines belong to a key or a Secret.
pub fn unified(change: &FileChange, redactor: &Redactor) -> String {
    let path = redactor.text(&change.path.display().to_string());
    let [(old_label, old), (new_label, new)] =
        [("a", change.old_text()), ("b", change.new.as_deref())].map(|(side, text)| match text {
            Some(text) => (format!("{side}/{path}"), redactor.manifests(text)),
            None => ("/dev/null".into(), String::new()),
        });
    let diff = similar::TextDiff::from_lines(&old, &new);
    diff.unified_diff().header(&old_label, &new_label).to_string()
}
