//! `check`: the findings of the rules in each install.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::output::{Output, Stdout};
use crate::delivery::{self, Effort};
use crate::diagnostic::{Notice, Severity};
use crate::error::Result;
use crate::installs::{Examined, Installs, Job, Repository, position};
use crate::output::redact::Redactor;
use crate::output::report::{Diagnostic, Format, Position, github, markdown, sarif, text};
use crate::repository::{Unit, Worktree};
use crate::rules::Finding;
use crate::topology::Topology;

/// The result for one install.
struct Checked {
    /// The `id` of its unit, in a repository.
    unit: Option<String>,
    diagnostics: Vec<Diagnostic>,
    /// The least severity that fails it.
    fail_on: Severity,
    /// It fails because `strict` is set and `unchecked` is not empty.
    misses_strict: bool,
    /// Why the rules passed over some webhooks or servers.
    unchecked: BTreeSet<String>,
}

/// Findings below the severity `least` are left out.
pub fn check(
    installs: &Installs,
    format: Format,
    least: Severity,
    redactor: &mut Redactor,
) -> Result<Output> {
    let work = |job: &Job, unit: Option<&Unit>| check_one(installs, job, unit);
    let Examined { mut results, is_several, mut coverage, failed, mut messages, vendors } =
        installs.examine_in_part(redactor, |one: &Checked| one.unchecked.first(), work)?;
    messages += vendors;
    if !is_several {
        messages += results.iter().filter_map(|one| unchecked_warning(&one.unchecked)).collect();
    }
    if let Installs::Repository(repository) = installs {
        coverage.known_findings = drop_known(repository, &mut results)?;
        keep_true_promises(repository, &mut results)?;
    }
    let fails = |one: &Checked| {
        one.misses_strict || one.diagnostics.iter().any(|it| it.severity >= one.fail_on)
    };
    let failed = failed || results.iter().any(fails);
    let mut found: Vec<_> = results.into_iter().flat_map(|one| one.diagnostics).collect();
    if let Installs::Repository(_) = installs {
        found = merged(found, is_several);
    }
    found.retain(|diagnostic| diagnostic.severity >= least);
    let stdout = match format {
        Format::Text => Stdout::Text(text::report(&found, &coverage)),
        Format::Json => Stdout::Json(coverage.json_with("findings", found)),
        Format::Sarif => Stdout::Json(sarif::report(&found, &coverage)),
        Format::Markdown => Stdout::Text(markdown::report(&found, &coverage)),
        Format::Github => Stdout::Text(github::report(&found, &coverage)),
    };
    Ok(Output { stdout, messages, failed })
}

fn check_one(installs: &Installs, job: &Job, unit: Option<&Unit>) -> Result<Checked> {
    let (findings, unchecked) = (job.findings()?, unchecked(job.topology));
    let diagnostic = |finding| {
        let diagnostic = match (installs, unit) {
            (Installs::Repository(repository), Some(unit)) if repository.builder.is_some() => {
                in_build(finding, job, &repository.worktree, unit)
            }
            _ => Diagnostic::new(finding, |place| job.locator().position(place)),
        };
        Diagnostic { installs: Vec::from_iter(unit.map(Unit::title)), ..diagnostic }
    };
    Ok(Checked {
        unit: unit.map(|unit| unit.id.clone()),
        diagnostics: findings.iter().map(diagnostic).collect(),
        fail_on: job.fail_on(),
        misses_strict: job.config.strict && !unchecked.is_empty(),
        unchecked,
    })
}

/// A finding in the build of `unit`, shown at the lines of the repository.
fn in_build(finding: &Finding, job: &Job, worktree: &Worktree, unit: &Unit) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::new(finding, |place| position::of(worktree, unit, place, job.locator()));
    if finding.fixed_by_render {
        diagnostic.help = "`certwire render --in-place --build` fixes this".into();
    }
    diagnostic
}

/// With `--since`, takes out the findings that were there before the change, and counts them.
fn drop_known(repository: &Repository, results: &mut [Checked]) -> Result<usize> {
    let count =
        |results: &[Checked]| results.iter().map(|one| one.diagnostics.len()).sum::<usize>();
    let all = count(results);
    let Some(before) = (all > 0).then(|| repository.before()).transpose()?.flatten() else {
        return Ok(0);
    };
    let before = Installs::Repository(before.into());
    // If the old files cannot be read, each finding is new.
    let old = before.examine(&mut Redactor::default(), |job, unit| check_one(&before, job, unit));
    let key =
        |it: &Diagnostic| (it.rule, it.severity, it.place.resource.clone(), it.message.clone());
    let mut known = BTreeMap::<_, usize>::new();
    for found in old.iter().flat_map(|old| &old.results).flat_map(|one| &one.diagnostics) {
        *known.entry(key(found)).or_default() += 1;
    }
    for one in results.iter_mut() {
        one.diagnostics.retain(|found| {
            let left = known.get_mut(&key(found)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        });
    }
    Ok(all - count(results))
}

/// A plan fixes a finding only if it can be written into the repository, so that is tried too.
fn keep_true_promises(repository: &Repository, results: &mut [Checked]) -> Result<()> {
    if !results.iter().flat_map(|one| &one.diagnostics).any(|found| found.fixed_by_render) {
        return Ok(());
    }
    let effort = Effort { explains: false, tries_values: false };
    let delivered = delivery::deliver(repository, effort, &mut Redactor::default())?;
    let changed = delivered.changed();
    let help = match repository.builder {
        Some(_) => {
            "`certwire render --diff --build` tries any values that its chart has for cert-manager, and says why if it leaves this"
        }
        None => "`certwire render --diff` says why it leaves this",
    };
    let left = results
        .iter_mut()
        .filter(|one| one.unit.as_deref().is_some_and(|id| !changed.contains(id)));
    for found in left.flat_map(|one| &mut one.diagnostics).filter(|found| found.fixed_by_render) {
        (found.fixed_by_render, found.help) = (false, help.into());
    }
    Ok(())
}

/// In the order of files and lines. A base that several installs share has its fault reported once.
fn merged(all: Vec<Diagnostic>, names_installs: bool) -> Vec<Diagnostic> {
    let mut by_place: BTreeMap<_, IndexMap<_, Diagnostic>> = BTreeMap::new();
    for mut new in all {
        let (installs, is_fixed) = (std::mem::take(&mut new.installs), new.fixed_by_render);
        let Position { file, line, column, .. } = &new.place;
        let here = by_place.entry((file.clone(), *line, *column)).or_default();
        let help = new.help.clone();
        let known = here.entry((new.rule, new.message.clone())).or_insert(new);
        if known.fixed_by_render && !is_fixed {
            (known.fixed_by_render, known.help) = (false, help);
        }
        known.installs.extend(installs.into_iter().filter(|_| names_installs));
    }
    by_place.into_values().flat_map(IndexMap::into_values).collect()
}

/// The rules skip objects that kustomize will still change. These are the reasons.
fn unchecked(topology: &Topology) -> BTreeSet<String> {
    let endpoints = topology.servers.iter().map(|server| &server.endpoint);
    let services = endpoints.clone().filter_map(|endpoint| endpoint.service);
    let workloads = endpoints.filter_map(|endpoint| Some(endpoint.backend()?.workload.object));
    let consumers = topology.facts.consumers.iter().map(|consumer| consumer.object);
    let objects = consumers.chain(services).chain(workloads);
    objects.filter_map(|object| Some(object.caveat.as_ref()?.reason.clone())).collect()
}

fn unchecked_warning(reasons: &BTreeSet<String>) -> Option<Notice> {
    let message = "some webhooks were not checked, because their files are not what is applied";
    let help = "check the build instead: pass --build, or `kustomize build DIR | certwire check`";
    let add_note = |warning: Notice, reason| warning.with("note", reason);
    let warning = reasons.iter().fold(Notice::warning(None, message), add_note);
    (!reasons.is_empty()).then(|| warning.with("help", help))
}
