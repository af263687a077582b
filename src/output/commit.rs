//! Writes several files as one step: all of them change, or none.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use super::files::FileChange;
use super::journal::{self, Journal};

use crate::error::{Error, Result};
use crate::signals;

pub fn write_all(changes: &[FileChange]) -> Result<()> {
    // The builds that a signal cut short have failed, so these changes may be only a part.
    if changes.is_empty() || signals::is_waiting() {
        return Ok(());
    }
    signals::held(|| commit(changes))
}

fn commit(changes: &[FileChange]) -> Result<()> {
    let failed = |change: &FileChange, cause| {
        Error::at(change.path.display(), format!("{cause}; no file was changed"))
    };
    // New files come first and deletions last, so that a kustomization never lists a missing one.
    let mut ordered: Vec<_> = changes.iter().collect();
    ordered.sort_by_key(|change| (change.new.is_none(), change.path.exists()));
    // All temporary files are written before any is renamed, so a full disk changes nothing.
    let (mut staged, mut journal) = (Vec::new(), Journal::default());
    for change in &ordered {
        let files = stage(change).map_err(|cause| failed(change, cause))?;
        journal.add(&change.path, files.new.as_deref()).map_err(|cause| failed(change, cause))?;
        staged.push(files);
    }
    let _journal_files = journal.write().map_err(|cause| failed(ordered[0], cause))?;
    let mut done = Vec::new();
    for (change, Staged { new, backup }) in ordered.into_iter().zip(staged) {
        let swapped = match new {
            Some(new) => new.persist(&change.path).map_err(io::Error::from),
            None => fs::remove_file(&change.path),
        };
        if let Err(cause) = swapped {
            return Err(match roll_back(done) {
                Ok(()) => failed(change, cause),
                Err(second) => Error::at(
                    change.path.display(),
                    format!("{cause}; and undoing the other changes failed: {second}"),
                ),
            });
        }
        done.push((change.path.as_path(), backup));
    }
    Ok(())
}

struct Staged {
    new: Option<TempPath>,
    backup: Option<TempPath>,
}

fn stage(change: &FileChange) -> io::Result<Staged> {
    let path = &change.path;
    let directory = journal::directory_of(path);
    let old = path.symlink_metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file, and is never written through"));
    }
    if change.old.as_ref().is_some_and(|old| old.has_sops_mac()) {
        return Err(io::Error::other("it has a SOPS MAC, which any edit would break"));
    }
    fs::create_dir_all(directory)?;
    let mut builder = journal::temporary();
    let link = |backup: &Path| {
        fs::hard_link(path, backup).or_else(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Err(cause),
            _ => fs::copy(path, backup).map(drop),
        })
    };
    let backup = old.as_ref().map(|_| builder.make_in(directory, link)).transpose()?;
    let backup = backup.map(|file| file.into_temp_path());
    let Some(text) = &change.new else { return Ok(Staged { new: None, backup }) };

    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(
        if change.holds_key || old.is_some() { 0o600 } else { 0o666 },
    ));
    let mut file = builder.tempfile_in(directory)?;
    file.write_all(&change.encoding.encode(text))?;
    if let Some(old) = old {
        // Only root may change a file's owner. For other users this fails, and the file becomes
        // theirs.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_data()?;
    Ok(Staged { new: Some(file.into_temp_path()), backup })
}

fn roll_back(done: Vec<(&Path, Option<TempPath>)>) -> io::Result<()> {
    let mut outcome = Ok(());
    for (path, backup) in done {
        let restored = match backup {
            Some(backup) => {
                backup.keep().map_err(Into::into).and_then(|kept| fs::rename(kept, path))
            }
            None => fs::remove_file(path),
        };
        outcome = outcome.and(restored);
    }
    outcome
}
