//! A plan as a kustomize Component, listed in the outermost layer of the build.

use super::edit::Generated;
use super::goal::Goal;
use super::prerequisites::Prerequisites;
use super::proposal::{Expected, Proposals};
use super::site::Site;
use crate::diagnostic::Obstacle;
use crate::error::Result;
use crate::output::component;
use crate::output::delta::{Delta, as_object};
use crate::repository::generated::HEADER;
use crate::yaml::{Node, node};

/// A Component runs before its layer's patches. Those may undo it, or need what it removes, so the
/// second proposal puts its patches after them.
pub fn propose(
    site: &Site,
    goal: &Goal,
    prerequisites: &Prerequisites,
    proposals: &mut Proposals,
) -> Result<()> {
    proposals.refusal = obstacle(goal);
    if proposals.refusal.is_some() {
        return Ok(());
    }
    let (renaming, text) =
        (&site.renaming, |documents: &[Node]| site.patch_text(HEADER, documents));
    let delta = goal.delta.renamed(renaming);
    let entry = |(object, body)| node!({"target": renaming.target(object).to_json(), "patch": text(&[body])});
    let entries: Vec<_> = delta.patches(renaming).into_iter().map(entry).collect();
    for spec in &site.specs {
        let component = |delta: &Delta| {
            spec.component(&site.owner(), "", &component::contents(delta, renaming, text))
        };
        let mut apart =
            delta.only_additions().map(|added| component(&added)).transpose()?.unwrap_or_default();
        apart.push(spec.field.clone().regenerate(Generated::Patch, entries.clone()));
        for (what, edits) in
            [("a Component", component(&delta)?), ("a Component and patches", apart)]
        {
            let description = format!("{what}, listed in {}", spec.name);
            proposals.add(description, edits, prerequisites, Expected::Delta(delta.clone()));
        }
    }
    Ok(())
}

fn obstacle(goal: &Goal) -> Option<Obstacle> {
    if goal.is_offline {
        return Some(Obstacle::new(
            "a Component that is generated on each run would mint new keys each time",
            "run `kustomize build DIR | certwire overlay --output COMPONENT` once",
        ));
    }
    // Flux decrypts after it builds, and would take a plain value for an encrypted one.
    let (encrypted, _) = goal.delta.edits.iter().find(|(old, _)| old.get("sops").is_some())?;
    Some(Obstacle::new(
        format!("{} is encrypted with SOPS, which a patch can break", as_object(encrypted)),
        "decrypt it, run certwire, and encrypt it again",
    ))
}
