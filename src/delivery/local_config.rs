//! Keeps hosts from applying a `Certwire` object that lies among the manifests.

use super::draft::apply;
use super::edit::{FieldRef, FileEdit};
use crate::config;
use crate::diagnostic::Notice;
use crate::k8s::LOCAL_CONFIG;
use crate::repository::{Definition, Part, SKIP_MARKER, Unit, Worktree};

/// Marks each `Certwire` object that a host would try to apply, and fail on, as not to be applied.
pub fn mark(worktree: &Worktree, draft: &mut Worktree, units: &[Unit]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for unit in units.iter().filter(|unit| unit.is_given) {
        let is_plain = |file| {
            unit.parts.iter().any(|part| matches!(part, Part::Files(all) if all.contains(file)))
        };
        for file in &unit.applied_settings {
            let Ok(source) = draft.source(file) else { continue };
            let (roots, mut marked) =
                (|| source.stream.roots().filter(|it| !it.is_null()), draft.clone());
            let edits = match unit.is(Definition::Application) && is_plain(file) {
                false => roots()
                    .filter(|root| config::is_config(root))
                    .map(|root| {
                        FieldRef::object(file, root)
                            .at(&["metadata", "annotations", LOCAL_CONFIG])
                            .set("true")
                    })
                    .collect(),
                // Argo CD applies a directory without kustomize, which is what heeds the annotation.
                true if roots().all(config::is_config)
                    && !source.stream.text().contains(SKIP_MARKER) =>
                {
                    let text = source.stream.with_line_breaks(&format!("# {SKIP_MARKER}\n"));
                    let rest = source.stream.text().trim_start_matches('\u{feff}');
                    vec![FileEdit::Whole(file.clone(), Some(text + rest))]
                }
                true => Vec::new(),
            };
            let shown = worktree.paths.shown(file);
            let notice = match edits.iter().try_for_each(|edit| apply(worktree, &mut marked, edit))
            {
                Ok(()) if marked.changes().contains_key(file) => {
                    *draft = marked;
                    Notice::info(
                        None,
                        format!(
                            "{shown} is now marked as not to be applied, since no cluster knows its kind"
                        ),
                    )
                }
                _ => Notice::warning(
                    None,
                    format!("{shown} is applied with the manifests, and no cluster knows its kind"),
                )
                .with("help", "move the `Certwire` object to a file in a folder above"),
            };
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
    }
    notices
}
