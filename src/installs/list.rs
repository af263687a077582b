//! A command's input as a list of installs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::coverage;
use super::job::{Access, Job};
use super::repository::{BuildOptions, Repository};
use super::settings::Settings;
use super::single::Single;
use crate::diagnostic::Notice;
use crate::error::{Error, Result};
use crate::input::{Input, resource_list};
use crate::output::redact::Redactor;
use crate::output::report::{Coverage, Messages};
use crate::repository::{Gap, Unit, is_plain};

pub enum Installs {
    One(Box<Single>),
    Repository(Box<Repository>),
}

/// What a command found in each install that could be read.
pub struct Examined<T> {
    pub results: Vec<T>,
    /// There is more than one install, so a result must say whose it is.
    pub is_several: bool,
    pub coverage: Coverage,
    /// The coverage makes the exit status 1.
    pub failed: bool,
    /// Which configurations were used.
    pub messages: Messages,
    /// Which vendors' trees were passed over.
    pub vendors: Messages,
}

/// Warns of each `Certwire` object that a host would try to apply.
fn applied_settings(repository: &Repository, units: &[Unit]) -> Messages {
    let files: BTreeSet<_> =
        units.iter().filter(|unit| unit.is_given).flat_map(|unit| &unit.applied_settings).collect();
    let warning = |file: &String| {
        let file = repository.worktree.paths.shown(file);
        let message =
            format!("{file} is applied with the manifests, and no cluster knows its kind");
        Notice::warning(None, message)
            .with("help", "`certwire render --in-place` marks it as not to be applied")
    };
    files.into_iter().map(warning).collect()
}

impl Installs {
    /// `input` is all that was read from `paths`.
    pub fn open(
        mut input: Input,
        paths: &[PathBuf],
        build: Option<BuildOptions>,
        since: Option<&str>,
        access: Access,
        settings: Settings,
    ) -> Result<Self> {
        let is_asked = build.is_some() || since.is_some();
        if is_asked && !input.is_on_disk() {
            return Err(Error::new("--build and --since need files or directories, not stdin"));
        }
        // Files that are named one by one are one install, whatever kustomization lies beside them.
        let is_repository = is_asked || (input.is_on_disk() && !is_plain(&input));
        if access == Access::Write {
            input.add_neighbours()?;
        }
        if is_repository {
            let mut repository = Repository::open(input, paths, build, settings)?;
            since.map(|revision| repository.narrow_to(revision)).transpose()?;
            return Ok(Self::Repository(repository.into()));
        }
        let object = settings.given()?.or(resource_list::function_config(&input.sources));
        let setup = settings.setup(settings.load(object)?)?;
        Ok(Self::One(Single::new(input, setup).into()))
    }

    /// Runs `work` on each install, with its unit if it is a repository's.
    pub fn examine<T: Send>(
        &self,
        redactor: &mut Redactor,
        work: impl Fn(&Job, Option<&Unit>) -> Result<T> + Sync,
    ) -> Result<Examined<T>> {
        self.examine_in_part(redactor, |_| None, work)
    }

    /// The same for work that may pass over some objects. `skipped` reads the reason from a result.
    pub fn examine_in_part<T: Send>(
        &self,
        redactor: &mut Redactor,
        skipped: impl Fn(&T) -> Option<&String>,
        work: impl Fn(&Job, Option<&Unit>) -> Result<T> + Sync,
    ) -> Result<Examined<T>> {
        let repository = match self {
            Self::Repository(repository) => repository,
            Self::One(single) => {
                return single.run(Access::Read, |job| {
                    let result = work(job, None)?;
                    let coverage = coverage::of_stream(job, skipped(&result));
                    Ok(Examined {
                        results: vec![result],
                        is_several: false,
                        failed: coverage.fails(job.config.strict),
                        coverage,
                        messages: Messages::default(),
                        vendors: coverage::vendor_notices(&job.tree.vendors).collect(),
                    })
                });
            }
        };
        let mut units = repository.units(repository.mode(), redactor)?;
        let is_built = repository.builder.is_some();
        let all = repository.each(&mut units, |unit| {
            let work = |job: &Job| work(job, Some(unit));
            if !is_built {
                return repository.on_files(unit, Access::Read, work);
            }
            repository.on_build(&repository.setup(unit)?, &unit.items, work)
        })?;
        for (index, result) in &all {
            let Some(reason) = skipped(result) else { continue };
            let gap = if is_built { Gap::Unsupported(reason.clone()) } else { Gap::NeedsBuild };
            units[*index].omissions.push(gap);
        }
        let coverage = repository.coverage(&units);
        Ok(Examined {
            results: all.into_iter().map(|(_, result)| result).collect(),
            is_several: units.iter().filter(|unit| unit.is_given).count() > 1,
            failed: coverage.fails(false) || repository.misses_strict(&units),
            coverage,
            messages: repository.configuration_messages(&units)
                + applied_settings(repository, &units),
            vendors: repository.vendor_messages(),
        })
    }
}
