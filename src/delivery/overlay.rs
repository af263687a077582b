//! The Component of `certwire overlay`, in place of one that is in its directory already.

use std::path::Path;

use super::draft;
use super::earlier::Earlier;
use super::hand_edits;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::installs::{Job, Single};
use crate::k8s::Kind;
use crate::kustomize::FILE_NAMES;
use crate::output::component;
use crate::output::delta::{Delta, Renaming, as_object};
use crate::output::files::FileChange;
use crate::proof::Proved;
use crate::repository::generated::{Component, OVERLAY_HEADER, sealed};
use crate::repository::{Paths, Worktree};

pub struct Overlay {
    worktree: Worktree,
    directory: String,
    earlier: Earlier,
}

impl Overlay {
    /// Reads what an earlier run wrote in `directory`, and adds that to `single`.
    pub fn open(directory: &Path, single: &mut Single) -> Result<Self> {
        let worktree = Worktree::new(Paths::new(&[directory.into()])?, &Input::default());
        let directory = worktree.paths.absolute(&directory.to_string_lossy());
        let (component, mut earlier) =
            (Component::new(&worktree, directory.clone(), OVERLAY_HEADER), Earlier::default());
        if let Some(file) = worktree.kustomization_file(&directory)
            && !(component.exists() && file.ends_with(FILE_NAMES[0]))
        {
            let cause = "certwire did not write this file, and will not replace it; choose another --output";
            return Err(worktree
                .source(&file)
                .err()
                .unwrap_or(Error::at(worktree.paths.shown(&file), cause)));
        }
        if component.exists() {
            earlier.add_component(&component, None)?;
        }
        let mut files: Vec<_> = earlier.objects.iter().map(|item| item.source.clone()).collect();
        files.dedup_by(|one, other| one.name == other.name);
        single.add_earlier(files, |config| earlier.restore_settings(config));
        Ok(Self { worktree, directory, earlier })
    }

    pub fn changes(&self, job: &Job, plan: Proved, is_incomplete: bool) -> Result<Vec<FileChange>> {
        let refuse = |cause: String| Error::at(self.worktree.paths.shown(&self.directory), cause);
        let is_needed = job
            .topology
            .servers
            .iter()
            .any(|server| server.earlier.is_some() && !server.endpoint.given().skip);
        if is_incomplete && super::goal::unwires(job, plan.difference()) {
            return Err(refuse("it stays, since a new one would take a server off cert-manager; `certwire render` on the same input says why".into()));
        }
        let mut delta = Delta::new(job.install, plan);
        if !is_needed
            && delta.targets().next().is_none()
            && self.earlier.objects.iter().any(|it| it.kind() == Kind::Certificate)
        {
            delta = Delta::default();
        }
        let renaming = Renaming::default();
        let objects: Vec<_> = job.install.objects().iter().map(|object| object.node).collect();
        hand_edits::check(&self.earlier.patches, &delta, &renaming, &objects)
            .map_err(|obstacle| refuse(format!("{}; {}", obstacle.reason, obstacle.remedy)))?;
        let contents =
            component::contents(&delta, &renaming, |documents| sealed(OVERLAY_HEADER, documents));
        let mut draft = self.worktree.clone();
        for (file, text) in Component::new(&self.worktree, self.directory.clone(), OVERLAY_HEADER)
            .rewritten(&contents)?
        {
            draft.write(&file, text)?;
        }
        let patches_secret = delta.edits.iter().any(|(old, _)| as_object(old).kind == Kind::Secret);
        let mut changes = draft::changes(&self.worktree, &draft);
        for change in &mut changes {
            let name = change.path.file_name().unwrap_or_default().to_string_lossy();
            change.holds_key |= patches_secret && name.starts_with("secret-");
        }
        Ok(changes)
    }
}
