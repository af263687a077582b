//! Which proposals an install gets, and in which order.

use super::earlier::Earlier;
use super::goal::Goal;
use super::prerequisites::Prerequisites;
use super::proposal::{Expected, Proposals};
use super::site::Site;
use super::{chart_values, component, hand_edits, own_files, post_renderer, vendor_overlay};
use crate::diagnostic::{Attempt, Obstacle};
use crate::error::Result;
use crate::output::delta::Delta;
use crate::repository::{Part, UNKNOWN_CLUSTER};
use crate::yaml::{self, Node};

/// The search for a chart's values takes many builds, so it can be left out.
pub fn all(site: &Site, goal: &Goal, earlier: &Earlier, tries_values: bool) -> Result<Proposals> {
    if goal.has_not_begun || (!goal.is_wanted() && earlier.is_empty()) {
        return Ok(Proposals::default());
    }
    if let Err(obstacle) = may_change(site, goal, earlier) {
        return Ok(Proposals::refused(obstacle));
    }
    let mut proposals =
        Proposals { withdrawals: earlier.withdrawals.clone(), ..Proposals::default() };
    if !goal.is_wanted() {
        let (description, none) =
            ("taking out what certwire generated".into(), Prerequisites::default());
        proposals.add(description, Vec::new(), &none, Expected::Delta(Delta::default()));
        return Ok(proposals);
    }
    let part = &site.unit.parts[site.part];
    if let Part::Helm(release) = part {
        // Leaving generated parts for the chart's own Certificates would bring another CA.
        if earlier.is_empty() && tries_values {
            chart_values::propose(site, goal, release, &mut proposals);
        }
        if !goal.delta.is_empty() {
            post_renderer::propose(site, goal, release, &mut proposals)?;
        }
        return Ok(proposals);
    }
    let prerequisites = match Prerequisites::of(site.surroundings, site.unit) {
        _ if !goal.delta.adds_certificates() && !goal.summary.incomplete => {
            Prerequisites::default()
        }
        Ok(prerequisites) => prerequisites,
        Err(obstacle) => return Ok(Proposals::refused(obstacle)),
    };
    if earlier.is_empty() {
        vendor_overlay::propose(site, goal, &prerequisites, &mut proposals)?;
        own_files::propose(site, goal, &prerequisites, &mut proposals)?;
    }
    if !goal.delta.is_empty() && part.kustomize().is_some() {
        component::propose(site, goal, &prerequisites, &mut proposals)?;
    }
    Ok(proposals)
}

fn may_change(site: &Site, goal: &Goal, earlier: &Earlier) -> Attempt {
    if let Some(reason) = &site.unit.uncertainty {
        return Err(Obstacle::new(
            reason,
            "certwire changes only what it can build as the cluster does",
        ));
    }
    let names_cluster = |node: &Node| yaml::flow(node).contains(UNKNOWN_CLUSTER);
    let mut written = goal.delta.added().chain(goal.delta.targets());
    if site.unit.releases().next().is_none() && written.any(names_cluster) {
        return Err(Obstacle::new(
            "the change would depend on which cluster it goes to, and the repository shows none",
            "commit the clusters' Secrets, which may be sealed",
        ));
    }
    if goal.unwires {
        return Err(Obstacle::new(
            "what certwire generated earlier stays, since a new render would take a server off cert-manager",
            "settle the warning below, and render again",
        ));
    }
    let objects: Vec<_> = site.unit.items.iter().map(|item| &*item.node).collect();
    let unchanged = Default::default();
    let renaming = if site.helm_release().is_some() { &unchanged } else { &site.renaming };
    hand_edits::check(&earlier.patches, &goal.delta.renamed(&site.renaming), renaming, &objects)
}
