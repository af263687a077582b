//! `render`, `overlay` and the KRM function, which differ only in where the result goes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::output::{Output, Stdout};
use super::selection;
use crate::change::Difference;
use crate::config::Mode;
use crate::delivery::{self, Effort, Overlay};
use crate::diagnostic::Severity;
use crate::error::{Error, Result};
use crate::input::{read, resource_list};
use crate::installs::{Access, Installs, Job, Repository, Single, coverage};
use crate::output::files::{self, FileChange};
use crate::output::redact::Redactor;
use crate::output::report::{self, Coverage, Messages};
use crate::output::{self, commit, journal, stream};
use crate::plan::Outcome;
use crate::printable::printable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination<'a> {
    Stdout,
    InPlace,
    /// The directory of a kustomize Component.
    Component(&'a Path),
}

#[derive(Clone, Copy)]
pub struct RenderOptions<'a> {
    pub destination: Destination<'a>,
    /// Shows the changes to files in place of making them.
    pub diff: bool,
    /// Adds each conclusion and action to the messages.
    pub explains: bool,
}

impl RenderOptions<'_> {
    pub fn access(self) -> Access {
        if self.destination == Destination::InPlace { Access::Write } else { Access::Read }
    }
}

/// A render whose files are not written yet.
struct Rendered {
    output: Output,
    /// `None` if no file may be written.
    changes: Option<Vec<FileChange>>,
    coverage: Coverage,
}

pub fn render(
    installs: &mut Installs,
    options: RenderOptions,
    redactor: &mut Redactor,
) -> Result<Output> {
    let Rendered { mut output, changes, coverage } = match installs {
        Installs::One(single) => render_one(single, options, redactor)?,
        Installs::Repository(repository) => {
            let is_built = repository.builder.is_some();
            let only_checks = repository.configurations.only_checks();
            if is_built && only_checks {
                let cause = "with --build, run `certwire check` in place of `mode: check`";
                return Err(Error::new(cause));
            } else if options.destination == Destination::InPlace && !only_checks {
                render_each(repository, options, redactor)?
            } else {
                let as_one = if is_built { Single::built } else { Single::pooled };
                render_one(&mut as_one(repository, redactor)?, options, redactor)?
            }
        }
    };
    let not_written = Messages::info("no file was written\n");
    match changes {
        None => output.messages += not_written,
        Some(changes) if options.diff => {
            if changes.iter().any(FileChange::differs) {
                output.failed = true;
                output.messages += not_written;
            }
            output.stdout = Stdout::Diff(changes);
        }
        Some(changes) => {
            commit::write_all(&changes)?;
            for FileChange { path, new, .. } in &changes {
                let verb = if new.is_some() { "wrote" } else { "deleted" };
                let path = printable(&path.display().to_string());
                output.messages += Messages::info(format!("{verb} {path}\n"));
            }
        }
    }
    output.messages += coverage.messages();
    Ok(output)
}

/// Changes the files of each install of a repository.
fn render_each(
    repository: &Repository,
    options: RenderOptions,
    redactor: &mut Redactor,
) -> Result<Rendered> {
    let effort = Effort { explains: options.explains, tries_values: true };
    let delivered = delivery::deliver(repository, effort, redactor)?;
    let (mut messages, fails) = delivered.messages(repository);
    messages += repository.vendor_messages();
    let coverage = repository.coverage(&delivered.units);
    if coverage.has_missed_all() {
        messages +=
            Messages::lines(Severity::Warning, "nothing was examined, for these reasons:\n");
    } else if delivered.has_nothing_to_do() {
        let scope = if coverage.missed.is_empty() { "" } else { " in what was examined" };
        messages += Messages::info(format!("nothing to change{scope}\n"));
    }
    // Without `strict`, an install that does not build keeps no other from being written.
    let stops = fails || repository.misses_strict(&delivered.units);
    let output = Output { messages, failed: stops || coverage.fails(false), ..Output::default() };
    let changes = (options.diff || !stops).then_some(delivered.changes);
    Ok(Rendered { output, changes, coverage })
}

/// `redactor` is for the `results` of a ResourceList: they are messages, but they leave inside
/// the data, where the caller cannot redact them.
fn render_one(
    single: &mut Single,
    options: RenderOptions,
    redactor: &Redactor,
) -> Result<Rendered> {
    let overlay = match options.destination {
        Destination::Component(directory) => Some(Overlay::open(directory, single)?),
        Destination::Stdout | Destination::InPlace => None,
    };
    single.run(options.access(), |job| {
        let (&Job { config, input, tree, install, .. }, locator) = (job, job.locator());
        let is_function = resource_list::root(&input.sources).is_some();
        let only_checks = config.mode == Mode::Check;
        let findings = if only_checks { job.findings()? } else { Vec::new() };
        let Outcome { plan, reports, notices, incomplete } = plan(job, options.destination)?;

        let mut messages =
            report::explanation(reports.iter().filter(|_| options.explains), locator)
                + report::notices(&notices, locator);
        if only_checks {
            messages += report::text::brief(&findings, install);
        } else if notices.is_empty() && !is_function {
            messages += Messages::info("nothing to change\n");
        }
        let coverage = match &single.coverage {
            _ if is_function => Coverage::default(),
            Some(of_repository) => of_repository.clone(),
            None => coverage::of_stream(job, None),
        };
        let failed = (config.strict && incomplete)
            || findings.iter().any(|finding| finding.severity >= job.fail_on())
            || coverage.fails(config.strict);

        let (mut stdout, mut changes) = (Stdout::Nothing, Some(Vec::new()));
        match options.destination {
            Destination::Stdout if is_function => {
                let results = |plan: &Difference| {
                    let results = report::results(&notices, &reports, &findings, plan, locator);
                    results.iter().map(|result| redactor.json(result.to_json()).into()).collect()
                };
                let answer = output::resource_list::render(input, tree, install, plan, results)?;
                stdout = Stdout::Data(answer);
                if resource_list::host_prints_results(&input.sources) {
                    messages = Messages::default();
                }
            }
            Destination::Stdout => {
                // Hosts drop local configuration, but `kubectl apply` would send the CA's key.
                let ca = job.ca_secret()?.map(|secret| secret.id);
                stdout = Stdout::Data(stream::render(input, install, plan, ca)?);
            }
            _ if (failed || only_checks) && !options.diff => changes = None,
            Destination::InPlace => changes = Some(files::in_place(input, tree, install, plan)?),
            Destination::Component(_) => {
                changes = overlay.map(|it| it.changes(job, plan, incomplete)).transpose()?
            }
        }
        let messages = single.messages.clone() + messages;
        Ok(Rendered { output: Output { stdout, messages, failed }, changes, coverage })
    })
}

/// The plan, which is empty under `mode: check`, with the warnings about the input as a whole.
fn plan(job: &Job, destination: Destination) -> Result<Outcome> {
    let (mut outcome, sources) = (Outcome::default(), &job.input.sources);
    if job.config.mode != Mode::Check {
        // A host that names the files of a ResourceList's items, as kpt does, writes them back.
        let is_written_back = resource_list::root(sources).is_some()
            && job.install.objects().iter().any(|object| object.file.is_some());
        outcome = job.plan_files(destination != Destination::Stdout || is_written_back)?;
        outcome.notices.extend(coverage::vendor_notices(&job.tree.vendors));
    }
    if resource_list::is_selection(sources) {
        let warnings = selection::hidden_consumers(job.topology);
        outcome.incomplete |= !warnings.is_empty();
        outcome.notices.extend(warnings);
    }
    Ok(outcome)
}

/// Finishes the writes of a run that was killed where this one is to write. Call it before reading.
pub fn recover(paths: &[PathBuf], options: RenderOptions) -> Result<Messages> {
    let mut directories: Vec<PathBuf> = Vec::new();
    match options.destination {
        Destination::Component(directory) if !options.diff => directories.push(directory.into()),
        Destination::InPlace if !options.diff => {
            for path in paths {
                match path.is_dir() {
                    true => directories.extend(read::directories(path)?),
                    false => directories.push(journal::directory_of(path).into()),
                }
            }
        }
        _ => {}
    }
    let directories: BTreeSet<_> =
        directories.iter().flat_map(|path| path.canonicalize()).collect();
    Ok(match journal::recover(&Vec::from_iter(directories))? {
        true => Messages::info("finished the changes of a run that was killed\n"),
        false => Messages::default(),
    })
}
