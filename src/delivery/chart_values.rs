//! Moves a Helm release to cert-manager by its chart's own values, which are set in the release's
//! definition or in a patch of that.

mod candidates;
mod search;

use std::collections::BTreeMap;

use super::edit::{FieldRef, FileEdit, Operation};
use super::goal::Goal;
use super::prerequisites::Prerequisites;
use super::proposal::{Expected, Proposals};
use super::site::Site;
use crate::diagnostic::Notice;
use crate::output::delta::Renaming;
use crate::repository::{Definition, Item, Release, Worktree, scalar_text};
use crate::source::Source;
use crate::yaml::{self, Node, Rewrite, node};
use candidates::ChartValue;
use search::Found;

pub fn propose(site: &Site, goal: &Goal, release: &Release, proposals: &mut Proposals) {
    let Some(definition) = &site.unit.definition else { return };
    let (Found { values, after }, warnings, prerequisites) = match choose(site, goal, release) {
        Ok(chosen) => chosen,
        Err(reason) => return proposals.notes.push(("not by the chart's values", reason)),
    };
    let mut add = |place: String, edits, is_in_definition| {
        let description = format!("the chart's values {}, in {place}", search::list(&values));
        let added = proposals.add(description, edits, &prerequisites, Expected::Wired);
        added.summary = after.snapshot.summary(&goal.readiness.snapshot);
        (added.warnings, added.is_in_definition) = (warnings.clone(), is_in_definition);
    };
    if let Some((file, edits)) = in_definition(site, &values) {
        add(site.worktree.paths.shown(&file), edits, true);
    }
    let Some(patch) = patch(&site.renaming, definition, &values) else { return };
    for spec in &site.specs {
        let edit =
            FileEdit::Field(spec.field.at(&["patches"]), Operation::Add(patch.clone(), None));
        add(format!("a patch in {}", spec.name), vec![edit], false);
    }
}

/// The values with their warnings, or why they are not taken.
fn choose(
    site: &Site,
    goal: &Goal,
    release: &Release,
) -> Result<(Found, Vec<Notice>, Prerequisites), String> {
    if let Some(reason) = &goal.needs_plan {
        return Err(reason.clone());
    }
    let found = search::find(site, &goal.readiness, release)?;
    let breaches = found.after.snapshot.breaches(&goal.readiness.snapshot);
    // Argo CD has no post-renderer that would do better, so there only a grave breach rules them out.
    let has_other_way = site.helm_release().is_some();
    if let Some(breach) = breaches.iter().find(|breach| breach.is_grave || has_other_way) {
        return Err(format!("with {}, {}", search::list(&found.values), breach.text));
    }
    let prerequisites = Prerequisites::of(site.surroundings, site.unit).map_err(|it| it.reason)?;
    let warnings = breaches.into_iter().map(|breach| Notice::warning(None, breach.text));
    Ok((found, warnings.collect(), prerequisites))
}

/// Sets the values where the release is written. Returns that file too.
fn in_definition(site: &Site, values: &[ChartValue]) -> Option<(String, Vec<FileEdit>)> {
    let Site { worktree, unit, part, .. } = site;
    let source = FieldRef::source(worktree, unit, *part)?;
    let edits = if unit.is(Definition::HelmRelease) {
        values.iter().map(|one| set(&source.at(&["values"]), one)).collect()
    } else {
        in_application(worktree, &source.at(&["helm"]), values)?
    };
    Some((source.file, edits))
}

fn set(values: &FieldRef, ChartValue { path, value }: &ChartValue) -> FileEdit {
    values.at(path).set(value.clone())
}

/// Argo CD lets `parameters` win over `valuesObject`, and reads `values` only if that is absent.
fn in_application(
    worktree: &Worktree,
    helm: &FieldRef,
    values: &[ChartValue],
) -> Option<Vec<FileEdit>> {
    let (written, mut edits, mut in_text) = (helm.read(worktree), Vec::new(), Vec::new());
    let has_text =
        !written["valuesObject"].is_mapping() && !written["values"].text().trim().is_empty();
    for one in values {
        let is_it = |parameter: &Node| parameter["name"].text() == one.path.join(".");
        match written["parameters"].items().iter().rposition(is_it) {
            Some(index) => {
                let parameter = helm.at(&["parameters"]).item(index);
                edits.push(parameter.at(&["value"]).set(scalar_text(&one.value)));
            }
            None if has_text => in_text.push(one),
            None => edits.push(set(&helm.at(&["valuesObject"]), one)),
        }
    }
    if !in_text.is_empty() {
        let source = Source::parse("", written["values"].text().into()).ok()?;
        let document = source.stream.roots().position(Node::is_mapping)?;
        let root = ChartValue::set_all(in_text, source.stream.root(document).clone());
        let rewrites =
            BTreeMap::from([(document, Rewrite { root: Some(root), ..Rewrite::default() })]);
        edits.push(helm.at(&["values"]).set(source.stream.rewrite(&rewrites).ok()?));
    }
    Some(edits)
}

/// The entry of `patches` that sets the values for one cluster alone.
fn patch(renaming: &Renaming, definition: &Item, values: &[ChartValue]) -> Option<Node> {
    let source = &definition.spec()["source"];
    let path: &[&str] = match Definition::of(&definition.node)? {
        Definition::HelmRelease => &["spec", "values"],
        _ if source.is_mapping() && source["helm"]["values"].is_null() => {
            &["spec", "source", "helm", "valuesObject"]
        }
        _ => return None,
    };
    let mut patch = node!({
        "apiVersion": definition.node["apiVersion"].text(),
        "kind": definition.kind_name(),
        "metadata": {"name": renaming.inner_name(&definition.node)},
    });
    *path.iter().fold(&mut patch, |node, key| node.entry(key)) =
        ChartValue::set_all(values, node!({}));
    let target = renaming.target(&definition.node).to_json();
    Some(node!({"target": target, "patch": yaml::document(&patch)}))
}
