//! Walks from a repository's entries through every definition that their builds hold.
//!
//! An entry is a root kustomization, or a folder of plain files, that no definition deploys.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::cluster::{Cluster, Objects, is_referable};
use super::definition::{Definition, is_definition};
use super::evaluate::{Mode, evaluate, resolve};
use super::item::Item;
use super::part::{Chart, Part, Release};
use super::paths::{Paths, ancestors};
use super::survey::Survey;
use super::unit::{Gap, Unit, UnitKind};
use super::worktree::Worktree;
use super::{companions, flux};
use crate::kustomize::{is_within, join};
use crate::multimap::MultiMap;
use crate::path::parent_dir;
use crate::yaml;

/// Definitions that keep making new ones are not followed deeper than this.
const MAX_DEPTH: usize = 16;

/// Every install, each after the one that deploys it.
pub fn discover(survey: &Survey, worktree: &Worktree, mode: Mode) -> Vec<Unit> {
    let mut postponed = HashSet::new();
    loop {
        let mut walk = Walk::new(survey, worktree, mode);
        walk.start(|walk, unit| walk.deploys(unit) && !walk.is_claimed(unit), &postponed);
        while let Some(id) = walk.next_deploying_entry(&postponed) {
            walk.start(|_, unit| unit.id == id, &HashSet::new());
        }
        // An entry may turn out to be deployed from another, by a path that only a build shows.
        let count = postponed.len();
        postponed.extend(walk.entries_deployed_by_others());
        if postponed.len() > count {
            continue;
        }
        walk.start(|_, _| true, &HashSet::new());
        return walk.finish();
    }
}

/// The install in `directory` itself, if it has a kustomization or nothing but plain files.
pub fn sole(survey: &Survey, worktree: &Worktree, mode: Mode, directory: &str) -> Option<Unit> {
    let (name, is_given) =
        (worktree.paths.shown(directory), |path: &String| worktree.paths.holds(path));
    let mut unit = match worktree.kustomization_file(directory) {
        Some(_) => Unit::kustomization(name, directory),
        None if !survey
            .roots
            .iter()
            .map(|root| &root.entry)
            .chain(&survey.charts)
            .any(is_given) =>
        {
            let parts = vec![Part::Files(
                survey.plain.iter().filter(|file| is_given(file)).cloned().collect(),
            )];
            Unit { parts, ..Unit::new(UnitKind::Folder, name, directory) }
        }
        None => return None,
    };
    evaluate(worktree, mode, &mut unit);
    Some(Unit { is_given: true, ..unit })
}

struct Walk<'a> {
    survey: &'a Survey,
    worktree: &'a Worktree,
    mode: Mode<'a>,
    units: Vec<Unit>,
    /// HelmReleases, which wait until every source and ConfigMap has been seen.
    releases: Vec<Unit>,
    objects: Objects,
    /// The files of all units so far.
    reached: HashSet<String>,
    /// The files of the units that a definition deploys.
    deployed: HashSet<String>,
    /// Each entry's directory, with the text of each definition that it has led to.
    seen: HashSet<(String, String)>,
    /// For each unit `id` in use, the number that was last appended to keep it unique.
    ids: HashMap<String, usize>,
}

impl<'a> Walk<'a> {
    fn new(survey: &'a Survey, worktree: &'a Worktree, mode: Mode<'a>) -> Self {
        Self {
            survey,
            worktree,
            mode,
            units: Vec::new(),
            releases: Vec::new(),
            objects: Objects::default(),
            reached: HashSet::new(),
            deployed: HashSet::new(),
            seen: HashSet::new(),
            ids: HashMap::new(),
        }
    }

    /// The roots and folders that nothing has reached, with their files but not yet built.
    fn entries(&self, postponed: &HashSet<String>) -> Vec<Unit> {
        let is_free = |file: &String| !self.reached.contains(file) && !postponed.contains(file);
        let roots =
            self.survey.roots.iter().filter(|root| self.own_files(root).iter().all(is_free));
        let mut entries: Vec<_> = roots
            .filter(|root| !self.is_left_out(root))
            .map(|root| Unit {
                parts: root.parts.clone(),
                files: root.files.clone(),
                ..Unit::new(root.kind, root.name.clone(), &root.entry)
            })
            .collect();
        let built: HashSet<_> = self.survey.roots.iter().flat_map(|root| &root.files).collect();
        let added = self.worktree.changes().keys().filter(|file| self.is_new_plain_file(file));
        let plain: BTreeSet<_> = (self.survey.plain.iter().chain(added))
            .filter(|file| is_free(file) && !built.contains(file) && self.exists(file))
            .collect();
        // Two clusters' folders define the same objects, so a folder with definitions is an entry of
        // its own. All other plain files make one entry together.
        let defining = self.survey.plain.iter().filter(|file| self.survey.defining.contains(*file));
        let apart: HashSet<_> = defining.map(|file| parent_dir(file)).collect();
        let mut folders: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for file in plain {
            let folder = ancestors(parent_dir(file)).find(|above| apart.contains(above));
            folders.entry(folder).or_default().push(file.clone());
        }
        for (folder, files) in folders {
            // The directory that the other files share moves as files come and go. The `id` must not.
            let id = format!("folder {}", folder.unwrap_or_default());
            let holds_all = |above: &&str| files.iter().all(|file| is_within(file, above));
            let folder = folder.or(ancestors(parent_dir(&files[0])).find(holds_all)).unwrap_or("/");
            let mut unit = Unit::new(UnitKind::Folder, self.worktree.paths.shown(folder), folder);
            unit.id = id;
            unit.files = files.iter().cloned().collect();
            unit.parts.push(Part::Files(files));
            entries.push(unit);
        }
        entries
    }

    /// Whether a root lies inside a deployed kustomization that does not list it, as the unused
    /// parts of a vendored tree do.
    fn is_left_out(&self, root: &Unit) -> bool {
        if root.kind == UnitKind::Chart {
            return false;
        }
        let mut above = ancestors(parent_dir(&root.entry))
            .filter_map(|above| self.worktree.kustomization_file(above));
        above.any(|file| self.deployed.contains(&file))
            && !self.is_claimed(root)
            && !self.worktree.paths.is_given(&root.entry)
    }

    fn exists(&self, file: &str) -> bool {
        self.worktree.changes().get(file).is_none_or(Option::is_some)
    }

    /// Whether a file that is not written yet lies beside plain files.
    fn is_new_plain_file(&self, file: &str) -> bool {
        let mut plain = self.survey.plain.iter();
        !self.survey.manifests.contains(file)
            && plain.any(|other| parent_dir(other) == parent_dir(file))
    }

    /// The files by which a definition would deploy the entry itself, and not just a base of it.
    fn own_files(&self, entry: &Unit) -> BTreeSet<String> {
        match entry.kind {
            UnitKind::Kustomization => {
                self.worktree.kustomization_file(&entry.entry).into_iter().collect()
            }
            _ => entry.files.clone(),
        }
    }

    /// Whether the entry holds a definition.
    fn deploys(&self, entry: &Unit) -> bool {
        entry.files.iter().any(|file| self.survey.defining.contains(file))
    }

    /// The files outside the entry whose definitions, as they are written, deploy it.
    fn claimants(&self, entry: &Unit) -> Vec<&'a String> {
        let claims =
            self.own_files(entry).into_iter().filter_map(|file| self.survey.claims.get(&file));
        claims.flatten().filter(|claimant| !entry.files.contains(*claimant)).collect()
    }

    fn is_claimed(&self, entry: &Unit) -> bool {
        !self.claimants(entry).is_empty()
    }

    /// An entry with definitions that is left over: one whose claimant was patched to point
    /// elsewhere or is built by nothing, or else one of several that deploy each other.
    fn next_deploying_entry(&self, postponed: &HashSet<String>) -> Option<String> {
        let mut left = self.entries(&HashSet::new());
        left.retain(|entry| self.deploys(entry));
        let files: HashSet<_> = left.iter().flat_map(|entry| &entry.files).collect();
        let rank = |entry: &&Unit| {
            let is_claimed = self.claimants(entry).iter().any(|file| files.contains(file));
            (self.own_files(entry).iter().any(|file| postponed.contains(file)), is_claimed)
        };
        left.iter().min_by_key(rank).map(|entry| entry.id.clone())
    }

    /// The files of each entry that a definition outside it has turned out to deploy.
    fn entries_deployed_by_others(&self) -> Vec<String> {
        let deployed = self.units.iter().filter(|unit| unit.parent.is_some());
        let users: MultiMap<_, _> = deployed
            .flat_map(|unit| unit.files.iter().map(move |file| (file.as_str(), unit)))
            .collect();
        self.units
            .iter()
            .filter(|unit| unit.parent.is_none())
            .flat_map(|entry| {
                let mut files = self.own_files(entry);
                files.retain(|file| {
                    users.get(&file.as_str()).iter().any(|unit| !unit.is_below(entry))
                });
                files
            })
            .collect()
    }

    /// Walks from the entries that `is_wanted` accepts.
    fn start(&mut self, is_wanted: impl Fn(&Self, &Unit) -> bool, postponed: &HashSet<String>) {
        let mut pending = self.entries(postponed);
        pending.retain(|entry| {
            is_wanted(self, entry) && (self.deploys(entry) || is_given(&self.worktree.paths, entry))
        });
        for entry in &mut pending {
            entry.id = self.unique(&entry.id);
            entry.uncertainty = self.survey.renamer(&self.own_files(entry)).map(|definition| {
                format!("{definition} may deploy it under other names, and could not be evaluated")
            });
        }
        self.drain(pending);
    }

    /// Builds `pending` and all that they deploy. One that lacks variables waits for the others,
    /// whose builds may hold them.
    fn drain(&mut self, mut pending: Vec<Unit>) {
        while !pending.is_empty() {
            let awaits = |unit: &Unit| {
                let awaits = |item: &Item| flux::awaits_variables(self.cluster(&unit.entry), item);
                self.mode.builder().is_some() && unit.definition.as_ref().is_some_and(awaits)
            };
            let (mut waiting, mut ready): (Vec<_>, Vec<_>) = pending.into_iter().partition(awaits);
            if ready.is_empty() {
                std::mem::swap(&mut ready, &mut waiting);
            }
            self.build(&mut ready);
            pending = waiting;
            for unit in ready {
                let (releases, others): (Vec<_>, Vec<_>) = self
                    .record(unit)
                    .into_iter()
                    .partition(|child| child.is(Definition::HelmRelease));
                self.releases.extend(releases);
                pending.extend(others);
            }
        }
    }

    fn cluster<'s>(&'s self, entry: &'s str) -> Cluster<'s> {
        Cluster {
            worktree: self.worktree,
            identity: &self.survey.identity,
            objects: &self.objects,
            entry,
        }
    }

    fn build(&self, units: &mut [Unit]) {
        let mut users = HashMap::new();
        for unit in units.iter_mut() {
            resolve(self.cluster(&unit.entry.clone()), self.mode, unit);
            for release in unit.parts.iter().filter_map(Part::release) {
                *users.entry(release.chart.clone()).or_insert(0) += 1;
            }
        }
        for part in units.iter_mut().flat_map(|unit| &mut unit.parts) {
            if let Part::Helm(release) = part {
                release.shares_chart = users[&release.chart] > 1;
            }
        }
        if let Some(builder) = self.mode.builder() {
            builder.progress.expect(units.len());
        }
        units.par_iter_mut().with_max_len(1).for_each(|unit| {
            // Outside the given paths, a chart matters only if it is cert-manager's.
            let is_needless = |release: &Release| release.chart.name() != "cert-manager";
            let selection = self.survey.selection.as_ref();
            let is_spared = selection.is_some_and(|it| !it.built.contains(&unit.id))
                || (unit.releases().any(is_needless) && !is_given(&self.worktree.paths, unit));
            evaluate(self.worktree, if is_spared { Mode::Read } else { self.mode }, unit);
            unit.is_given = is_given(&self.worktree.paths, unit)
                && selection.is_none_or(|it| it.affected.contains(&unit.id));
            if let Some(builder) = self.mode.builder() {
                builder.progress.finish(&unit.name);
            }
        });
    }

    /// Keeps a unit that is built, and returns those that it deploys.
    fn record(&mut self, mut unit: Unit) -> Vec<Unit> {
        for item in &unit.items {
            if is_definition(&item.node) {
                self.objects.add_cluster(&unit.entry);
            } else if is_referable(&item.node) {
                let item = item.in_namespace(&unit.namespace);
                let all = flux::external_artifacts(&item).into_iter().chain([item]);
                all.for_each(|item| self.objects.add(&unit.entry, item));
            }
        }
        let mut children: Vec<_> =
            unit.items.iter().filter_map(|item| child(&unit, item)).collect();
        // Flux's bootstrap Kustomization deploys the folder that defines it. It then stands for the
        // entry, because its build has Flux's settings too.
        let own =
            children.iter().position(|child| unit.parent.is_none() && self.covers(child, &unit));
        if let Some(index) = own {
            children = vec![children.swap_remove(index)];
            children[0].entry = self.read(&children[0]).directory().into();
            unit.items.clear();
            unit.parts.clear();
            children[0].uncertainty = None;
        }
        children.retain(|child| {
            let text = |item: &Item| format!("{:?} {}", item.file(), yaml::flow(&item.node));
            let written = child.definition.iter().map(text);
            self.seen.insert((child.entry.clone(), written.collect()))
        });
        for child in &mut children {
            child.id = self.unique(&child.id);
        }
        self.reached.extend(unit.files.iter().chain(&unit.passed_over).cloned());
        self.deployed.extend(unit.files.iter().filter(|_| unit.parent.is_some()).cloned());
        self.units.push(unit);
        children
    }

    fn unique(&mut self, id: &str) -> String {
        let count = self.ids.entry(id.into()).and_modify(|count| *count += 1).or_default();
        format!("{id} #{count}")
    }

    /// A copy of `unit`, evaluated without a build.
    fn read(&self, unit: &Unit) -> Unit {
        let mut unit = unit.clone();
        resolve(self.cluster(&unit.entry.clone()), Mode::Read, &mut unit);
        evaluate(self.worktree, Mode::Read, &mut unit);
        unit
    }

    /// Whether `child` deploys `entry` itself.
    fn covers(&self, child: &Unit, entry: &Unit) -> bool {
        !child.is(Definition::HelmRelease)
            && self.own_files(entry).is_subset(&self.read(child).files)
    }

    fn finish(mut self) -> Vec<Unit> {
        while !self.releases.is_empty() {
            let releases = std::mem::take(&mut self.releases);
            self.drain(releases);
        }
        let is_superseded = |unit: &Unit| {
            unit.parent.is_none()
                && self.own_files(unit).iter().all(|file| self.deployed.contains(file))
        };
        let mut units: Vec<_> =
            self.units.iter().filter(|unit| !is_superseded(unit)).cloned().collect();
        companions::attach(&mut units, matches!(self.mode, Mode::BuildBare(_)));
        companions::attach_cert_manager(&mut units);
        let is_unreleased = |chart: &&String| {
            self.survey.selection.is_none()
                && self.worktree.paths.holds(chart)
                && !self.reached.contains(&join(chart, "Chart.yaml"))
        };
        let charts = self.survey.charts.iter().filter(is_unreleased);
        units.extend(charts.map(|chart| unreleased_chart(self.worktree, chart)));
        let mut uses = HashMap::new();
        units.iter().for_each(|unit| *uses.entry(unit.title()).or_insert(0) += 1);
        for unit in units.iter_mut().filter(|unit| unit.parent.is_some()) {
            if uses[&unit.title()] > 1 {
                unit.name += &format!(" ({})", self.worktree.paths.shown(&unit.entry));
            }
        }
        units
    }
}

/// Whether the given paths hold some of `unit`, or a directory through which it is deployed.
fn is_given(paths: &Paths, unit: &Unit) -> bool {
    let charts = unit.releases().filter_map(|release| match &release.chart {
        Chart::Local { path, .. } => Some(path),
        Chart::Remote { .. } => None,
    });
    let defined = unit.definition.as_ref().and_then(Item::file);
    let others = unit.files.iter().chain(&unit.environments).chain(charts).map(String::as_str);
    paths.surrounding_repository().is_none()
        || defined.into_iter().chain(others).any(|path| paths.holds(path))
}

/// The unit that `item` defines, unless that would go round in a circle.
fn child(parent: &Unit, item: &Item) -> Option<Unit> {
    let child = parent.child(item)?;
    // Without a build, namespaces are not final, and a name alone may be that of another object.
    let is_circle = !item.namespace().is_empty()
        && child.ancestors.iter().any(|above| above.title == child.title());
    (!is_circle && child.ancestors.len() <= MAX_DEPTH).then_some(child)
}

/// What to say of a chart that no definition releases.
pub fn unreleased(chart: &str) -> String {
    format!(
        "nothing here releases it; run `helm template NAME {chart} --namespace NS --include-crds \
         | certwire check --namespace NS -`"
    )
}

fn unreleased_chart(worktree: &Worktree, directory: &str) -> Unit {
    let name = worktree.paths.shown(directory);
    let help = unreleased("CHART");
    Unit {
        gap: Some(Gap::Unsupported(help)),
        is_given: true,
        ..Unit::new(UnitKind::Chart, name, directory)
    }
}
