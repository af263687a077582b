//! The repository's files with edits made, and how they then differ from those on disk.

use super::edit::FileEdit;
use crate::output::delta::as_object;
use crate::output::files::FileChange;
use crate::repository::Worktree;

/// `worktree` with `edits` made. If one cannot be, its tag and the cause.
pub fn with_edits<T>(
    worktree: &Worktree,
    mut edits: Vec<(T, &FileEdit)>,
) -> Result<Worktree, (T, String)> {
    // Whole files come first, since they would undo an edit to a field in them.
    edits.sort_by_key(|(_, edit)| matches!(edit, FileEdit::Field(..)));
    let mut draft = worktree.clone();
    for (tag, edit) in edits {
        if let Err(cause) = apply(worktree, &mut draft, edit) {
            return Err((tag, cause));
        }
    }
    Ok(draft)
}

/// Makes `edit` in `draft`, unless that changes a file of `worktree` which must not change.
pub fn apply(worktree: &Worktree, draft: &mut Worktree, edit: &FileEdit) -> Result<(), String> {
    let file = edit.file();
    edit.apply(draft).map_err(|error| error.to_string())?;
    let why = match change(worktree, draft, file) {
        None => return Ok(()),
        Some(_) if !worktree.paths.may_write(file) => "is a link, or lies outside the given paths",
        Some(change) if change.old.as_ref().is_some_and(|old| old.has_sops_mac()) => {
            "has a SOPS MAC, which any edit would break"
        }
        Some(_) => return Ok(()),
    };
    Err(format!("{} {why}", worktree.paths.shown(file)))
}

pub fn changes(worktree: &Worktree, draft: &Worktree) -> Vec<FileChange> {
    draft.changes().keys().filter_map(|file| change(worktree, draft, file)).collect()
}

fn change(worktree: &Worktree, draft: &Worktree, file: &str) -> Option<FileChange> {
    let (old, new) =
        (worktree.source(file).ok(), draft.changes().get(file)?.as_ref().map(|new| &new.stream));
    let mut objects = new.into_iter().flat_map(|new| new.roots()).map(as_object);
    let holds_key = objects.any(|object| object.kind_name() == "Secret");
    // A checkout may have given a generated file other line ends.
    let text = new.map(|new| match &old {
        Some(old) if !new.text().contains('\r') => old.stream.with_line_breaks(new.text()),
        _ => new.text().into(),
    });
    Some(FileChange::new(worktree.paths.shown(file), old, text, holds_key))
        .filter(FileChange::differs)
}

/// Whether the files already have all that `edits` would write.
pub fn is_in_place(worktree: &Worktree, edits: &[FileEdit]) -> bool {
    let draft = with_edits(worktree, edits.iter().map(|edit| ((), edit)).collect());
    draft.is_ok_and(|draft| changes(worktree, &draft).is_empty())
}
