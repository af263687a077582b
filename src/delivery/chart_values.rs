//! Moves a Helm release to cert-manager by its chart's own values, which are set in the release's
//! definition or in a patch of that.

mod candidates;
mod issuer;
mod search;

use std::collections::BTreeMap;

use super::edit::{FieldRef, FileEdit, Operation};
use super::goal::Goal;
use super::prerequisites::Prerequisites;
use super::proposal::{Expected, Proposals};
use super::site::Site;
use crate::diagnostic::Notice;
use crate::kustomize::join;
use crate::output::delta::Renaming;
use crate::repository::{Definition, Item, Release, Unit, Worktree, scalar_text};
use crate::source::Source;
use crate::yaml::{self, Node, Rewrite, node};
use candidates::ChartValue;
pub use issuer::ISSUER_FOR;
use search::Found;

pub fn propose(site: &Site, goal: &Goal, release: &Release, proposals: &mut Proposals) {
    let (Found { values, after, issuer }, warnings, prerequisites) =
        match choose(site, goal, release) {
            Ok(chosen) => chosen,
            Err(reason) => return proposals.notes.push(("not by the chart's values", reason)),
        };
    let mut add = |place: String, mut edits: Vec<_>, is_in_definition| {
        let mut description = format!("the chart's values {}, in {place}", search::list(&values));
        if let Some(issuer) = &issuer {
            description += &format!(", and a CA in {}", site.worktree.paths.shown(&issuer.file));
            edits.extend(issuer.edits.iter().cloned());
        }
        let added = proposals.add(description, edits, &prerequisites, Expected::Wired);
        added.summary = after.snapshot.summary(&goal.readiness.snapshot);
        (added.warnings, added.is_in_definition) = (warnings.clone(), is_in_definition);
    };
    if let Some((file, edit)) = in_umbrella(site, &values) {
        add(site.worktree.paths.shown(&file), vec![edit], false);
    }
    let Some(definition) = &site.unit.definition else { return };
    if let Some((file, edits)) = in_definition(site, &values) {
        add(site.worktree.paths.shown(&file), edits, true);
    }
    let patch =
        patch(&site.renaming, definition, &values).filter(|_| definition.generator.is_none());
    let Some(patch) = patch else { return };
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
    // Only a grave breach rules the values out where a post-renderer is no way instead: under
    // Argo CD, which has none, and for a product that only its chart can move.
    let is_flux = site.helm_release().is_some();
    let has_other_way = is_flux && !goal.readiness.needs_chart;
    if let Some(breach) = breaches.iter().find(|breach| breach.is_grave || has_other_way) {
        return Err(format!("with {}, {}", search::list(&found.values), breach.text));
    }
    // A CA beside a HelmRelease is applied by the release's parent.
    let parent = site.parent.filter(|_| found.issuer.is_some() && is_flux);
    let prerequisites = Prerequisites::of(site.surroundings, parent.unwrap_or(site.unit));
    let mut prerequisites = prerequisites.map_err(|it| it.reason)?;
    if parent.is_some() {
        prerequisites.add_namespace(site);
    }
    let texts = breaches
        .into_iter()
        .map(|breach| breach.text)
        .chain(found.after.tolerated(&goal.readiness));
    let warnings = texts.map(|text| Notice::warning(None, text)).collect();
    Ok((found, warnings, prerequisites))
}

/// Sets the values in an umbrella chart's own file. Returns that file too.
fn in_umbrella(site: &Site, values: &[ChartValue]) -> Option<(String, FileEdit)> {
    let (worktree, file) = (site.worktree, join(site.umbrella()?, "values.yaml"));
    let old = worktree.is_file(&file).then(|| worktree.source(&file)).transpose().ok()?;
    let text = with_values(old.as_ref().map_or("", |source| source.stream.text()), values)?;
    Some((file.clone(), FileEdit::Whole(file, Some(text))))
}

/// The text of a file of values, with `values` set.
fn with_values<'v>(text: &str, values: impl IntoIterator<Item = &'v ChartValue>) -> Option<String> {
    let source = Source::parse("", text.into()).ok()?;
    let Some(document) = source.stream.roots().position(Node::is_mapping) else {
        let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        return Some(format!(
            "{text}{end}{}",
            yaml::document(&ChartValue::set_all(values, node!({})))
        ));
    };
    let root = ChartValue::set_all(values, source.stream.root(document).clone());
    let rewrites = BTreeMap::from([(document, Rewrite { root: Some(root), ..Rewrite::default() })]);
    Some(source.stream.rewrite(&rewrites).ok()?.to_string())
}

/// Sets the values where the release is written. Returns that file too.
fn in_definition(site: &Site, values: &[ChartValue]) -> Option<(String, Vec<FileEdit>)> {
    let Site { worktree, unit, part, .. } = site;
    let source = FieldRef::source(worktree, unit, *part)?;
    // An ApplicationSet's template would give the values to its other charts too.
    let chart = |unit: &Unit| Some(unit.parts.get(*part)?.release()?.chart.name().to_owned());
    let is_generated = unit.definition.as_ref()?.generator.is_some();
    let sharers = site.surroundings.sharers(&FieldRef::definition(worktree, unit)?);
    if is_generated
        && sharers.iter().filter_map(|it| chart(it)).any(|other| Some(other) != chart(unit))
    {
        return None;
    }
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
        // An ApplicationSet's `values` is no YAML until it is filled in.
        let old = Some(written["values"].text()).filter(|text| !text.contains("{{"));
        match old.and_then(|old| with_values(old, in_text.iter().copied())) {
            Some(text) => edits.push(helm.at(&["values"]).set(text)),
            None => edits.extend(in_text.into_iter().map(|one| as_parameter(helm, one))),
        }
    }
    Some(edits)
}

fn as_parameter(helm: &FieldRef, ChartValue { path, value }: &ChartValue) -> FileEdit {
    let name = Vec::from_iter(path.iter().map(|key| key.replace('.', "\\."))).join(".");
    let parameter = node!({"name": name, "value": scalar_text(value)});
    FileEdit::Field(helm.at(&["parameters"]), Operation::Add(parameter, None))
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
