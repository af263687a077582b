//! A repository with its configurations, and a job for each of its installs.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::configurations::Configurations;
use super::job::{Access, Job};
use super::settings::{Settings, Setup};
use super::{coverage, host};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::input::{Context, Hold, Input, Layer, Role, Tree, Vendors};
use crate::k8s::{Caveat, Object, objects_in};
use crate::kustomize::{FILE_NAMES, is_within, join};
use crate::output::redact::Redactor;
use crate::output::report::{Coverage, Messages};
use crate::repository::generated::post_renderers;
use crate::repository::{
    self, Builder, Gap, History, Item, Mode, Part, Paths, Progress, Selection, Survey, Unit,
    UnitKind, Worktree, generated, unreleased,
};

/// The parser and the rules recurse, so workers get as much stack as the main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Clone, Copy)]
pub struct BuildOptions {
    /// For one run of a program.
    pub time_limit: Duration,
    /// Shows a line of progress in place of the last.
    pub progress: &'static (dyn Fn(&str) + Sync),
}

pub struct Repository {
    pub worktree: Worktree,
    /// Present with `--build`.
    pub builder: Option<Builder<'static>>,
    pub configurations: Configurations,
    pub settings: Settings,
    /// Present with `--since`.
    pub history: Option<History>,
    build: Option<BuildOptions>,
    pub(super) input: Input,
    pub(super) survey: Survey,
    vendors: Vendors,
    /// The index of each of the input's sources, by its absolute path.
    indexes: HashMap<String, usize>,
}

impl Repository {
    /// `input` is all that was read from `paths`.
    pub(super) fn open(
        mut input: Input,
        paths: &[PathBuf],
        build: Option<BuildOptions>,
        settings: Settings,
    ) -> Result<Self> {
        let checkouts = repository::checkouts::among(paths, &input);
        let own: Vec<_> = paths
            .iter()
            .filter(|it| !checkouts.values().any(|other| other == it))
            .cloned()
            .collect();
        if !checkouts.is_empty() {
            input = Input::read(&own, None)?;
        }
        let mut paths = Paths::new(&own)?;
        let absolute =
            |(name, path): (_, &PathBuf)| (name, paths.absolute(&path.to_string_lossy()));
        paths.checkouts = checkouts.into_iter().map(absolute).collect();
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global();
        pool.map_err(|cause| Error::at("starting threads", cause))?;
        Self::at(paths, input, build, settings)
    }

    fn at(
        paths: Paths,
        mut input: Input,
        build: Option<BuildOptions>,
        settings: Settings,
    ) -> Result<Self> {
        // What deploys the given folders decides how they are built, wherever it is written.
        if let Some(root) = paths.surrounding_repository().filter(|_| build.is_some()) {
            input.add_directory(paths.shown(root).as_ref(), None)?;
        }
        let worktree = Worktree::new(paths, &input);
        let survey = Survey::new(&worktree, &input);
        let configurations = Configurations::new(&settings, &worktree, &survey.configurations)?;
        let builder = build.map(|BuildOptions { time_limit, progress }| {
            Builder::new(Progress::new(progress), time_limit, survey.api_versions.clone())
        });
        let names = input.sources.iter().map(|source| worktree.paths.absolute(&source.name));
        let indexes = names.zip(0..).collect();
        let objects = input.sources.iter().flat_map(|source| {
            let objects = objects_in(source, 0).into_iter().flatten();
            objects.map(|object| Object { file: Some(&source.name), ..object })
        });
        let top = worktree.paths.directories().next().unwrap_or_default();
        let setup = settings.setup(configurations.at(top).clone())?;
        let vendors = Tree::vendors_among(&Vec::from_iter(objects), &setup.redirects, &input);
        Ok(Self {
            worktree,
            builder,
            configurations,
            settings,
            history: None,
            build,
            input,
            survey,
            vendors,
            indexes,
        })
    }

    /// Leaves out the installs that no change since the Git `revision` can affect.
    pub(super) fn narrow_to(&mut self, revision: &str) -> Result<()> {
        let root = self.worktree.paths.git_root.as_ref();
        let root = root.ok_or_else(|| Error::new("--since needs a Git repository"))?;
        let history =
            History::since(root, revision).map_err(|cause| Error::at("--since", cause))?;
        self.select(&history.changed);
        self.history = Some(history);
        Ok(())
    }

    fn select(&mut self, changed: &BTreeSet<String>) {
        let mut wider = Selection::default();
        while self.survey.selection.as_ref() != Some(&wider) {
            self.survey.selection = Some(wider.clone());
            let units = repository::discover(&self.survey, &self.worktree, self.mode());
            wider = wider.widened(&self.worktree, &units, changed);
        }
    }

    /// With `--since`, the same installs as they were before the change. `None` if there were none.
    pub fn before(&self) -> Result<Option<Self>> {
        let paths = &self.worktree.paths;
        let Some((history, root)) = self.history.as_ref().zip(paths.git_root.as_ref()) else {
            return Ok(None);
        };
        let top = history.check_out().map_err(|cause| Error::at("--since", cause))?;
        let moved = |path: &String| join(&top.to_string_lossy(), &repository::relative(path, root));
        let given: Vec<_> = paths
            .given()
            .iter()
            .map(|it| PathBuf::from(moved(it)))
            .filter(|it| it.exists())
            .collect();
        let Some(input) = Input::read(&given, None).ok().filter(|_| !given.is_empty()) else {
            return Ok(None);
        };
        let mut old_paths = Paths::new(&given)?;
        old_paths.checkouts.clone_from(&paths.checkouts);
        let Ok(mut old) = Self::at(old_paths, input, self.build, self.settings.clone()) else {
            return Ok(None);
        };
        old.select(&history.changed.iter().map(moved).collect());
        Ok(Some(old))
    }

    /// The configuration of the repository as a whole.
    pub fn config(&self) -> &Config {
        self.configurations.at(self.top())
    }

    /// The first directory that the command was given.
    pub(super) fn top(&self) -> &str {
        self.worktree.paths.directories().next().unwrap_or_default()
    }

    pub(super) fn mode(&self) -> Mode<'_> {
        self.builder.as_ref().map_or(Mode::Read, Mode::Build)
    }

    /// The installs, as the files stand. `redactor` learns the Secrets of their builds.
    pub fn units(&self, mode: Mode, redactor: &mut Redactor) -> Result<Vec<Unit>> {
        let mut units = self.units_in(&self.worktree, mode);
        if self.builder.is_some() {
            let written = self.input.sources.iter().flat_map(|source| source.stream.roots());
            let built = units.iter().flat_map(|unit| &unit.items).map(|item| &*item.node);
            *redactor = Redactor::of(written.chain(built));
        }
        self.check_readable(&Vec::from_iter(units.iter().filter(|unit| unit.is_given)))?;
        for unit in &mut units {
            match (&unit.gap, mode) {
                (None, Mode::Read)
                    if self.is_vendored(unit.directory()) || self.has_generated(unit) =>
                {
                    unit.gap = Some(Gap::NeedsBuild)
                }
                (Some(Gap::Failed(cause)), Mode::Build(_)) if self.has_generated(unit) => {
                    let advice =
                        "after a vendor's upgrade, run `certwire render --in-place --build` again";
                    unit.gap = Some(Gap::Failed(format!("{cause}; {advice}")));
                }
                _ => {}
            }
        }
        Ok(units)
    }

    /// Fails where a stream would: if there is nothing to examine, or if a file that is applied
    /// does not parse and no build is there to report it.
    fn check_readable(&self, units: &[&Unit]) -> Result<()> {
        if self.survey.selection.is_some() && units.is_empty() {
            return Ok(());
        } else if units.is_empty() {
            let cause = "no Kubernetes objects: nothing here is built or applied";
            return Err(Error::at(self.worktree.paths.shown(self.top()), cause));
        }
        let only_charts =
            units.iter().all(|unit| unit.kind == UnitKind::Chart && unit.gap.is_some());
        let is_one_folder = matches!(units, [Unit { kind: UnitKind::Folder, .. }]);
        units.iter().try_for_each(|Unit { name, gap, omissions, .. }| match (gap, &omissions[..]) {
            (Some(Gap::Failed(cause)), _) if self.builder.is_none() => Err(Error::new(cause)),
            (Some(Gap::NeedsBuild), _) if only_charts => Err(Error::new(format!(
                "{name} is a Helm chart, and nothing was examined; pass --build"
            ))),
            (Some(Gap::Unsupported(_)), _) if only_charts => {
                Err(Error::new(format!("{name} is a Helm chart, and {}", unreleased(name))))
            }
            (_, [Gap::Unsupported(cause), ..]) if is_one_folder => Err(Error::new(cause)),
            _ => Ok(()),
        })
    }

    /// Whether `--build` has given the unit a Component or patches, which only a build applies.
    fn has_generated(&self, unit: &Unit) -> bool {
        let worktree = &self.worktree;
        unit.parts.iter().any(|part| match part {
            Part::Kustomize(part) => {
                part.top(worktree).is_ok_and(|top| part.has_generated(worktree, &top))
            }
            Part::Helm(release) => {
                post_renderers::patches(&release.post_renderers).next().is_some()
            }
            Part::Files(_) => false,
        })
    }

    /// The installs of `worktree`, which may have changes that are not written yet.
    pub fn units_in(&self, worktree: &Worktree, mode: Mode) -> Vec<Unit> {
        let mut units = repository::discover(&self.survey, worktree, mode);
        if let Some(builder) = &self.builder {
            builder.progress.clear();
            units.par_iter_mut().filter(|unit| unit.gap.is_none() && unit.is_given).for_each(
                |unit| {
                    let error = self.run_functions(worktree, unit).err();
                    unit.gap = error.map(|error| Gap::Failed(error.to_string()));
                },
            );
        }
        units
    }

    /// Wires a build as its host would, if the host runs certwire as a transformer or a plugin.
    pub(super) fn run_functions(&self, worktree: &Worktree, unit: &mut Unit) -> Result<()> {
        for file in &unit.functions {
            let source = file.as_ref().map(|file| worktree.source(file)).transpose()?;
            let object = source.as_deref().map(|source| (source, source.first_document()));
            let mut config = self.settings.load(object)?;
            if config.mode == config::Mode::Check {
                continue;
            }
            if config.namespace.is_empty() {
                config.namespace.clone_from(&unit.namespace);
            }
            // The host's CA is not on this machine, and any other shows the same wiring.
            (config.ca.cert_file, config.ca.key_file) = (None, None);
            let setup = Setup { host: host::of(unit), ..self.settings.setup(config)? };
            unit.items = self.on_build(&setup, &unit.items, |job| wired(job, &unit.items))?;
        }
        Ok(())
    }

    /// The configuration of `unit`, with all that it names and what is known of its host.
    pub fn setup(&self, unit: &Unit) -> Result<Setup> {
        let config = self.configurations.of(&self.settings, unit)?;
        Ok(Setup { host: host::of(unit), ..self.settings.setup(config)? })
    }

    pub fn is_strict(&self, unit: &Unit) -> bool {
        self.configurations.of(&self.settings, unit).is_ok_and(|config| config.strict)
    }

    /// Whether an install for which `strict` is set was not examined whole.
    pub fn misses_strict(&self, units: &[Unit]) -> bool {
        let is_missed =
            |unit: &&Unit| unit.is_given && (unit.gap.is_some() || !unit.omissions.is_empty());
        units.iter().filter(is_missed).any(|unit| self.is_strict(unit))
    }

    pub fn configuration_messages(&self, units: &[Unit]) -> Messages {
        let given = units.iter().filter(|unit| unit.is_given);
        let used = given.flat_map(|unit| self.configurations.files_of(unit));
        self.configurations.messages(&self.worktree.paths, used)
    }

    /// Names the vendors' trees, which only a build examines.
    pub fn vendor_messages(&self) -> Messages {
        coverage::vendor_notices(&self.vendors.roots).filter(|_| self.builder.is_none()).collect()
    }

    pub fn coverage(&self, units: &[Unit]) -> Coverage {
        let coverage = coverage::of_units(&self.worktree, &self.survey, units);
        Coverage { is_built: self.builder.is_some(), is_of_repository: true, ..coverage }
    }

    pub fn is_vendored(&self, path: &str) -> bool {
        let mut vendored = self.vendors.paths.iter();
        vendored.any(|vendored| is_within(path, &self.worktree.paths.absolute(vendored)))
    }

    /// Runs `work` on each given unit that has no gap, and gives each result with its unit's index. An
    /// error in a build's objects fails that unit alone.
    pub fn each<T: Send>(
        &self,
        units: &mut [Unit],
        work: impl Fn(&Unit) -> Result<T> + Sync,
    ) -> Result<Vec<(usize, T)>> {
        let examined =
            units.par_iter().enumerate().filter(|(_, unit)| unit.gap.is_none() && unit.is_given);
        let results: Vec<_> = examined.map(|(index, unit)| (index, work(unit))).collect();
        let mut done = Vec::new();
        for (index, result) in results {
            match result {
                Err(error) if self.builder.is_some() => {
                    units[index].gap = Some(Gap::Failed(error.to_string()))
                }
                result => done.push((index, result?)),
            }
        }
        Ok(done)
    }

    /// Runs `work` on the objects of a build.
    pub fn on_build<T>(
        &self,
        setup: &Setup,
        items: &[Item],
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        let objects = items.iter().map(|item| {
            let role = if item.is_read_back { Role::ReadBack } else { Role::Found };
            (Arc::clone(&item.source), Arc::clone(&item.node), role)
        });
        Job::run(setup, &Input::built(objects), Access::Read, work)
    }

    /// Runs `work` on the unit's files, as they are written.
    pub fn on_files<T>(
        &self,
        unit: &Unit,
        access: Access,
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        let (worktree, setup) = (&self.worktree, self.setup(unit)?);
        let mut context = Context { vendors: Some(self.vendors.clone()), ..Context::default() };
        let parts = unit.parts.iter().filter_map(Part::kustomize);
        for part in parts.filter(|_| unit.definition.is_some()) {
            let own = worktree.kustomization_file(&part.directory);
            let is_own = own.is_some() && part.layer.entries().next().is_none();
            let file = worktree.paths.shown(&own.unwrap_or(join(&part.directory, FILE_NAMES[0])));
            let name = if is_own { file.clone() } else { unit.title() };
            let node = part.top(worktree).map_err(Error::new)?;
            context.layers.push(Layer { file, name, node });
        }
        for file in unit.files.iter().filter_map(|file| self.name_of(file)) {
            context.holds.insert(file.into(), uncertainty_hold(unit).into_iter().collect());
        }
        // A chart is never edited, not even the plain files in its `crds/`. What was generated
        // beside a release belongs to that release.
        let is_own = |file: &&String| {
            !self.survey.charts.iter().any(|chart| is_within(file, chart))
                && !generated::is_beside_release(worktree, file)
        };
        let indexes = unit.files.iter().filter(is_own).filter_map(|file| self.indexes.get(file));
        let input = self.input.select(indexes.copied(), context);
        // Files with no objects are an error, and a build with none is not.
        if input.sources.is_empty() {
            return self.on_build(&setup, &[], work);
        }
        Job::run(&setup, &input, access, work)
    }

    /// The name of the input's source at `path`.
    pub(super) fn name_of(&self, path: &str) -> Option<&str> {
        Some(&self.input.sources[*self.indexes.get(path)?].name)
    }
}

/// Keeps the files of a unit as they are, if the names that it is deployed under are not known.
pub(super) fn uncertainty_hold(unit: &Unit) -> Option<Hold> {
    let remedy = "see what `certwire check --build` says of the whole repository";
    Some(Hold { caveat: Caveat::new(unit.uncertainty.as_ref()?, remedy), unless_in: None })
}

/// `items`, which are the objects of `job`, after a render.
fn wired(job: &Job, items: &[Item]) -> Result<Vec<Item>> {
    let outcome = job.plan_build(false)?;
    if job.config.strict && outcome.incomplete {
        let cause = "the build runs certwire with `strict`, and a server is left untouched";
        return Err(Error::new(cause));
    }
    let objects = outcome.plan.difference().objects(job.install);
    let item = |object: &Object| items[object.id.index()].with_node(object.node.clone());
    Ok(objects.iter().map(item).collect())
}
