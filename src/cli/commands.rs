//! The commands that read manifests.

use std::collections::BTreeSet;
use std::path::Path;

use super::job::Job;
use super::{Options, Output};
use crate::config::{Config, FailOn, Mode};
use crate::error::{Error, Result};
use crate::input::{Input, Tree, resource_list};
use crate::notice::{Notice, Severity};
use crate::output::files::{self, FileChange};
use crate::output::report::{self, Format, GraphFormat};
use crate::output::{self, commit, stream};
use crate::plan::overlay_paths;
use crate::rules::Finding;
use crate::topology::Topology;
use crate::wire::{self, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination<'a> {
    Stdout,
    Diff,
    InPlace,
    Component(&'a Path),
}

pub fn render(input: &Input, options: &Options, destination: Destination) -> Result<Output> {
    if destination == Destination::InPlace && !input.is_on_disk() {
        return Err(Error::new("--in-place needs files or directories, not stdin"));
    }
    let job = Job::new(input, options, &[])?;
    let (tree, install) =
        job.install(matches!(destination, Destination::InPlace | Destination::Diff))?;
    let topology = Topology::new(&install, &job.config, &job.recipes);
    let is_function = resource_list::root(input).is_some();
    let (mut outcome, mut findings) = (Outcome::default(), Vec::new());
    if job.config.mode == Mode::Check {
        findings = job.findings(&topology)?;
    } else {
        let is_saved = destination != Destination::Stdout
            || (is_function && install.objects().iter().any(|it| it.file.is_some()));
        outcome = wire::plan(&topology, &job.environment(&install, is_saved)?);
        outcome.notices.extend(overlay_paths::rewrite(
            &tree,
            &install,
            &job.pairs,
            &mut outcome.plan,
        ));
        outcome.notices.extend(vendor_notices(&tree));
    }
    let Outcome { mut plan, notices, incomplete, .. } = outcome;
    if destination == Destination::Stdout && !is_function {
        // Hosts drop local configuration, but `kubectl apply` does not.
        plan.removals.extend(job.ca_secret(&install)?.map(|secret| secret.id));
    }
    plan.settle(&install);

    let mut output = Output {
        failed: (job.config.strict && incomplete) || fails(&job.config, &findings),
        ..Output::default()
    };
    output.messages = report::notices(&notices, &install);
    if job.config.mode == Mode::Check {
        output.messages += &report::brief(&findings, &install);
    } else if notices.is_empty() && !is_function {
        output.messages += "nothing to change\n";
    }
    match destination {
        Destination::Stdout if is_function => {
            let results = report::results(&notices, &findings, &install);
            output.data = output::resource_list::render(input, &tree, &install, plan, results)?;
            if resource_list::prints_results(input) {
                output.messages.clear();
            }
        }
        Destination::Stdout => output.data = stream::render(input, &install, plan)?,
        Destination::Diff => {
            let diff: String = files::in_place(input, &tree, &install, plan)?
                .iter()
                .map(FileChange::diff)
                .collect();
            output.failed |= !diff.is_empty();
            output.messages += if diff.is_empty() { "" } else { "no file was written\n" };
            output.data = diff.into();
        }
        _ if output.failed || job.config.mode == Mode::Check => {
            output.messages += "no file was written\n"
        }
        Destination::InPlace => {
            output.messages += &write(&files::in_place(input, &tree, &install, plan)?)?
        }
        Destination::Component(directory) => {
            output.messages += &write(&files::component(directory, &install, plan)?)?
        }
    }
    Ok(output)
}

fn write(changes: &[FileChange]) -> Result<String> {
    commit::write_all(changes)?;
    let line = |change: &FileChange| {
        format!(
            "{} {}\n",
            if change.new.is_some() { "wrote" } else { "deleted" },
            change.path.display()
        )
    };
    Ok(changes.iter().map(line).collect())
}

fn vendor_notices(tree: &Tree) -> impl Iterator<Item = Notice> {
    let root = |root: &String| if root.is_empty() { ".".into() } else { root.clone() };
    tree.vendors.iter().map(move |it| {
        Notice::info(
            None,
            format!("{}: a vendor's tree with its own cert-manager overlay, passed over", root(it)),
        )
    })
}

fn fails(config: &Config, findings: &[Finding]) -> bool {
    let least = if config.fail_on == FailOn::Error { Severity::Error } else { Severity::Warning };
    findings.iter().any(|finding| finding.severity >= least)
}

pub fn check(
    input: &Input,
    options: &Options,
    format: Format,
    fail_on: Option<&str>,
) -> Result<Output> {
    let job = Job::new(input, options, &[("failOn", fail_on)])?;
    let (tree, install) = job.install(false)?;
    let topology = Topology::new(&install, &job.config, &job.recipes);
    let findings = job.findings(&topology)?;
    let servers = topology
        .servers
        .iter()
        .flat_map(|it| it.service.into_iter().chain(it.backend().map(|it| it.workload.object)));
    let judged = topology.consumers.iter().map(|consumer| consumer.object).chain(servers);
    let doubts: BTreeSet<_> =
        judged.filter_map(|object| Some(object.caveat.as_ref()?.reason.as_str())).collect();
    let unchecked = (!doubts.is_empty()).then(|| {
        let warning = Notice::warning(
            None,
            "some webhooks were not checked, because their files are not what is applied",
        );
        let warning = doubts.iter().fold(warning, |warning, doubt| warning.with("note", *doubt));
        warning.with("help", "check the build instead: `kustomize build DIR | certwire check`")
    });
    Ok(Output {
        report: report::findings(format, &findings, &install, &input.sources),
        messages: report::notices(
            &vendor_notices(&tree).chain(unchecked).collect::<Vec<_>>(),
            &install,
        ),
        failed: fails(&job.config, &findings) || (job.config.strict && !doubts.is_empty()),
        ..Output::default()
    })
}

pub fn graph(input: &Input, options: &Options, format: GraphFormat) -> Result<Output> {
    let job = Job::new(input, options, &[])?;
    let (_, install) = job.install(false)?;
    let topology = Topology::new(&install, &job.config, &job.recipes);
    Ok(Output {
        report: report::graph(format, &topology, &job.findings(&topology)?),
        ..Output::default()
    })
}
