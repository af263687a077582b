//! Points a Flux or Argo CD object at the vendor's own cert-manager overlay.

use super::edit::FieldRef;
use super::goal::Goal;
use super::prerequisites::Prerequisites;
use super::proposal::{Expected, Proposals};
use super::site::Site;
use crate::error::Result;

pub fn propose(
    site: &Site,
    goal: &Goal,
    prerequisites: &Prerequisites,
    proposals: &mut Proposals,
) -> Result<()> {
    let Site { repository, worktree, unit, part, .. } = site;
    let Some(source) = FieldRef::source(worktree, unit, *part) else { return Ok(()) };
    let path = source.at(&["path"]);
    let (old, redirects) = (path.read(worktree), repository.setup(unit)?.redirects);
    let mut fitting = redirects.iter().filter(|redirect| redirect.applies_to(old.text()));
    let new = fitting.find_map(|redirect| redirect.rewrite(old.text()));
    if let Some(new) = new.filter(|_| goal.needs_plan.is_none()) {
        let description = format!("the vendor's overlay {new}");
        proposals.add(description, vec![path.set(new)], prerequisites, Expected::Wired);
    }
    Ok(())
}
