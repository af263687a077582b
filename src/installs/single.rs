//! An input that is taken as one install: a stream, a ResourceList, plain files, or a repository
//! whose result is to be one stream or one Component.

use std::sync::Arc;

use super::job::{Access, Job};
use super::repository::{Repository, uncertainty_hold};
use super::settings::Setup;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::input::{Context, Hold, Input};
use crate::k8s::Caveat;
use crate::output::redact::Redactor;
use crate::output::report::{Coverage, Messages};
use crate::repository::{self, Gap, Mode, Part, Unit};
use crate::source::Source;
use crate::yaml;

pub struct Single {
    input: Input,
    setup: Setup,
    /// What was examined of the repository, if the input is all its files together.
    pub coverage: Option<Coverage>,
    /// Which of the repository's configurations is used.
    pub messages: Messages,
}

impl Single {
    pub fn new(input: Input, setup: Setup) -> Self {
        Self { input, setup, coverage: None, messages: Messages::default() }
    }

    /// Adds what an earlier run generated for this input, and the settings that it shows.
    pub fn add_earlier(&mut self, files: Vec<Arc<Source>>, restore: impl FnOnce(&mut Config)) {
        files.into_iter().for_each(|source| self.input.add_read_back(source));
        restore(&mut self.setup.config);
    }

    pub fn run<T>(&self, access: Access, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        Job::run(&self.setup, &self.input, access, work)
    }

    /// The build of one directory, without what the Flux and Argo CD objects in it deploy.
    pub fn built(repository: &Repository, redactor: &mut Redactor) -> Result<Self> {
        const NOT_ONE: &str = "a stream is one install: give one folder with a kustomization or \
            plain files, or add --in-place or --diff";
        let (Repository { worktree, survey, .. }, top) = (repository, repository.top());
        let is_alone = worktree.paths.directories().all(|directory| directory == top);
        let unit = is_alone.then(|| repository::sole(survey, worktree, repository.mode(), top));
        let mut unit = unit.flatten().ok_or_else(|| Error::new(NOT_ONE))?;
        if let Some(Gap::Failed(cause) | Gap::Unsupported(cause)) =
            unit.gap.as_ref().or(unit.omissions.first())
        {
            return Err(Error::at(&unit.name, cause));
        }
        let config = repository.configurations.of(&repository.settings, &unit)?;
        unit.namespace.clone_from(&config.namespace);
        repository.run_functions(worktree, &mut unit)?;
        let documents =
            unit.items.iter().map(|item| format!("---\n{}", yaml::document(&item.node)));
        let input = Input::from_build(&unit.name, documents.collect())?;
        *redactor = Redactor::new(&[&repository.input.sources[..], &input.sources].concat());
        let messages = repository.configuration_messages(&[unit]);
        Ok(Self { messages, ..Self::new(input, repository.settings.setup(config)?) })
    }

    /// The files of all installs together, as they are written.
    pub fn pooled(repository: &Repository, redactor: &mut Redactor) -> Result<Self> {
        let Repository { input, survey, worktree, configurations, .. } = repository;
        let mut units = repository.units(Mode::Read, redactor)?;
        let mut context = Context::default();
        for unit in &mut units {
            for file in unit.files.iter().filter_map(|file| repository.name_of(file)) {
                let holds = context.holds.entry(file.into()).or_default();
                holds.extend(layer_holds(unit).chain(uncertainty_hold(unit)));
            }
            if unit.gap.is_none() && layer_holds(unit).next().is_some() {
                let reason = "its layer is followed by --in-place and --diff only";
                unit.omissions.push(Gap::Unsupported(reason.into()));
            }
        }
        let only_configures = |index: usize| {
            let file = worktree.paths.absolute(&input.sources[index].name);
            survey.configurations.iter().any(|object| object.file() == Some(&file))
                && !survey.manifests.contains(&file)
        };
        let indexes = (0..input.sources.len()).filter(|&index| !only_configures(index));
        Ok(Self {
            input: input.select(indexes, context),
            setup: repository.settings.setup(repository.config().clone())?,
            coverage: Some(Coverage { unbuilt_files: Vec::new(), ..repository.coverage(&units) }),
            messages: configurations
                .messages(&worktree.paths, configurations.file_at(repository.top())),
        })
    }
}

/// Keeps pooled files from being wired under names that their Flux or Argo CD object would change.
fn layer_holds(unit: &Unit) -> impl Iterator<Item = Hold> {
    unit.parts.iter().filter_map(Part::kustomize).filter_map(|part| {
        let fields: Vec<_> = part.layer.entries().map(|(field, _)| field).collect();
        let caveat = Caveat::new(
            format!("{} changes its objects, with `{}`", unit.title(), fields.join("`, `")),
            "run `certwire render --in-place --build` on the whole tree",
        );
        let unless_in = part.layer["namespace"].as_str().filter(|_| fields.len() == 1);
        (!fields.is_empty()).then(|| Hold { caveat, unless_in: unless_in.map(String::from) })
    })
}
