//! Which installs a change to some files can affect, and which others must be built for them.
//!
//! When in doubt, an install is affected.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::cluster::is_referable;
use super::definition::{Definition, is_definition};
use super::fleet::Fleet;
use super::part::Chart;
use super::unit::{Gap, Unit, UnitKind};
use super::worktree::Worktree;
use super::{build, umbrella};
use crate::config;
use crate::kustomize::{is_within, join};
use crate::yaml::Node;

/// Units, by `id`.
#[derive(Default, PartialEq, Clone)]
pub struct Selection {
    pub affected: HashSet<String>,
    /// Those, and the units that deploy them or hold what they refer to.
    pub built: HashSet<String>,
}

impl Selection {
    /// This with what `units` show. Each build may show more, so it is repeated until nothing is added.
    pub fn widened(&self, worktree: &Worktree, units: &[Unit], changed: &BTreeSet<String>) -> Self {
        let (fleet, change) = (Fleet::new(units), Change::new(worktree, units, changed));
        let mut wider = self.clone();
        wider.affected.extend(change.affected(units).into_iter().map(String::from));
        let is_needed = |unit: &&Unit| {
            wider.affected.contains(&unit.id)
                || hides_children(unit)
                || unit.installs_cert_manager()
        };
        // A patch may point a child elsewhere.
        let may_be_moved = |unit: &&Unit| {
            unit.releases().next().is_none()
                && unit.definition.as_ref().is_some_and(|it| it.may_be_patched)
        };
        let mut pending: Vec<_> = units.iter().filter(is_needed).collect();
        pending.extend(units.iter().filter(may_be_moved).filter_map(|unit| fleet.parent(unit)));
        let mut built = HashSet::new();
        while let Some(unit) = pending.pop() {
            if !built.insert(&unit.id) {
                continue;
            }
            pending.extend(fleet.parent(unit));
            let holders = change.foreign_references(unit).flat_map(|name| change.holders(name));
            pending.extend(holders.filter(|it| it.entry == unit.entry || it.parent.is_none()));
        }
        wider.built.extend(built.into_iter().cloned());
        wider
    }
}

/// Whether only a build shows what it deploys.
fn hides_children(unit: &Unit) -> bool {
    let deploys = |chart: &Chart| match chart {
        Chart::Local { path, .. } => umbrella::deploys(path),
        Chart::Remote { name, .. } => name.ends_with("argocd-apps"),
    };
    match unit.releases().next() {
        Some(_) => unit.releases().any(|release| deploys(&release.chart)),
        None => unit.gap == Some(Gap::NeedsBuild) && !unit.is(Definition::HelmRelease),
    }
}

struct Change<'a> {
    worktree: &'a Worktree,
    files: &'a BTreeSet<String>,
    /// By the name of a source, ConfigMap or Secret, the units that have it.
    holders: HashMap<String, Vec<&'a Unit>>,
}

impl<'a> Change<'a> {
    fn new(worktree: &'a Worktree, units: &'a [Unit], files: &'a BTreeSet<String>) -> Self {
        let mut holders = HashMap::<_, Vec<_>>::new();
        for unit in units {
            let names: HashSet<_> =
                unit.files.iter().flat_map(|file| held(worktree, file)).collect();
            names.into_iter().for_each(|name| holders.entry(name).or_default().push(unit));
        }
        Self { worktree, files, holders }
    }

    fn affected(&self, units: &'a [Unit]) -> HashSet<&'a str> {
        let is_stray = |file: &String| {
            [".yaml", ".yml", ".json"].iter().any(|end| file.ends_with(end))
                && !units.iter().any(|unit| unit.files.contains(file) || reads(unit, file))
        };
        let is_global = |file: &String| {
            file.ends_with("/.sourceignore")
                || file.ends_with("/certwire.yaml")
                || self.has(file, config::is_config)
        };
        let (has_stray, has_global) =
            (self.files.iter().any(is_stray), self.files.iter().any(is_global));
        let defining: HashSet<_> =
            units.iter().filter_map(|it| it.definition.as_ref()?.file()).collect();
        // A file with only definitions reaches no other child of the install that lists it.
        let is_narrow = |file: &&String| {
            defining.contains(file.as_str())
                && !self.has(file, |it| !it.is_null() && !is_definition(it))
        };
        // Those of which each child is affected too.
        let (mut whole, mut affected) = (HashSet::<&str>::new(), HashSet::new());
        loop {
            let count = whole.len();
            let is_touched =
                |name: &str| self.holders(name).iter().any(|it| whole.contains(&*it.id));
            let touched: HashSet<_> =
                self.holders.keys().filter(|name| is_touched(name)).map(String::as_str).collect();
            for unit in units {
                let own: Vec<_> = self
                    .files
                    .iter()
                    .filter(|it| unit.files.contains(*it) || self.is_read(unit, it))
                    .collect();
                let file = unit.definition.as_ref().and_then(|definition| definition.file());
                if has_global
                    || !own.iter().all(is_narrow)
                    || file.is_some_and(|file| self.files.contains(file))
                    || unit.parent.as_deref().is_some_and(|parent| whole.contains(parent))
                    || self.foreign_references(unit).any(|name| touched.contains(name))
                    // Its generators may read any file, and any cluster's Secret.
                    || (unit.is(Definition::ApplicationSet) && (has_stray || !touched.is_empty()))
                {
                    whole.insert(&unit.id);
                }
                affected
                    .extend((whole.contains(&*unit.id) || !own.is_empty()).then_some(&*unit.id));
            }
            if whole.len() == count {
                return affected;
            }
        }
    }

    /// The names that `unit` refers to, and that the install which deploys it does not have.
    fn foreign_references<'u>(&'u self, unit: &'u Unit) -> impl Iterator<Item = &'u str> {
        let is_parent = |holder: &&Unit| unit.parent.as_ref() == Some(&holder.id);
        references(unit).into_iter().filter(move |name| !self.holders(name).iter().any(is_parent))
    }

    fn holders(&self, name: &str) -> &[&'a Unit] {
        self.holders.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether `unit` reads `file` without listing it, or may have done so until it was deleted.
    fn is_read(&self, unit: &Unit, file: &str) -> bool {
        let has_files = unit.releases().next().is_none() || unit.kind == UnitKind::Chart;
        let is_extra = || !self.worktree.is_file(file) || file.contains("/.argocd-source");
        reads(unit, file) || (has_files && is_within(file, unit.directory()) && is_extra())
    }

    fn has(&self, file: &str, fits: impl Fn(&Node) -> bool) -> bool {
        self.worktree.source(file).is_ok_and(|source| source.stream.roots().any(fits))
    }
}

/// Whether `file` is among the values or in a chart of `unit`.
fn reads(unit: &Unit, file: &str) -> bool {
    fn is_in_chart(chart: &str, file: &str, depth: usize) -> bool {
        let is_in_dependency = |dependency: &Node| {
            let path = dependency["repository"].text().strip_prefix("file://");
            path.is_some_and(|path| is_in_chart(&join(chart, path), file, depth - 1))
        };
        is_within(file, chart)
            || (depth > 0 && build::dependencies(chart).iter().any(is_in_dependency))
    }
    unit.releases().any(|release| {
        release.value_paths.iter().any(|path| is_within(file, path))
            || matches!(&release.chart, Chart::Local { path, .. } if is_in_chart(path, file, 3))
    })
}

/// The names of the sources, ConfigMaps and Secrets that a file defines or generates.
fn held(worktree: &Worktree, file: &str) -> Vec<String> {
    let Ok(source) = worktree.source(file) else { return Vec::new() };
    let names = source.stream.roots().flat_map(|root| {
        let lists =
            [&root["configMapGenerator"], &root["secretGenerator"], &root["spec"]["artifacts"]];
        let entries = lists.into_iter().flat_map(Node::items);
        entries.chain(is_referable(root).then_some(&root["metadata"]))
    });
    names.map(|named| named["name"].text().to_owned()).collect()
}

/// The names of those that the definition of `unit` refers to.
fn references(unit: &Unit) -> Vec<&str> {
    let Some(spec) = unit.definition.as_ref().map(|definition| definition.spec()) else {
        return Vec::new();
    };
    let lists = [&spec["valuesFrom"], &spec["postBuild"]["substituteFrom"]]
        .into_iter()
        .flat_map(Node::items);
    let sources = [&spec["sourceRef"], &spec["chartRef"], &spec["chart"]["spec"]["sourceRef"]];
    // Nearly all name Flux's own source, which is the repository itself.
    let names = lists.chain(sources).filter_map(|reference| reference["name"].as_str());
    names.filter(|name| *name != "flux-system").collect()
}
