//! `check` and `graph`, which report on an install and change nothing.

use std::collections::BTreeSet;

use super::job::{Job, vendor_notices};
use super::output::{Output, Stdout};
use crate::error::Result;
use crate::output::report::{self, Format, GraphFormat, Locator};
use crate::plan::Notice;
use crate::topology::Topology;

pub fn check(job: &Job, format: Format) -> Result<Output<'static>> {
    let (tree, install) = job.install(false)?;
    let topology = job.topology(&install);
    let findings = job.findings(&topology)?;
    let unchecked = unchecked_warning(&topology);
    let failed = job.fails_on(&findings) || (job.config.strict && unchecked.is_some());
    let notices: Vec<_> = vendor_notices(&tree).chain(unchecked).collect();
    let report = report::findings(format, &findings, &install, &job.input.sources);
    let stdout = match format {
        Format::Json | Format::Sarif => Stdout::Json(report),
        Format::Text | Format::Github => Stdout::Text(report),
    };
    Ok(Output {
        messages: report::notices(
            &notices,
            Locator { install: &install, sources: &job.input.sources },
        ),
        failed,
        ..stdout.into()
    })
}

pub fn graph(job: &Job, format: GraphFormat) -> Result<Output<'static>> {
    let (_, install) = job.install(false)?;
    let topology = job.topology(&install);
    Ok(Stdout::Text(report::graph(format, &topology, &job.findings(&topology)?)).into())
}

/// The rules skip objects that kustomize will still change, and the user must be told so.
fn unchecked_warning(topology: &Topology) -> Option<Notice> {
    let servers = topology.servers.iter().flat_map(|server| {
        server.service.into_iter().chain(server.backend().map(|backend| backend.workload.object))
    });
    let objects = topology.consumers.iter().map(|consumer| consumer.object).chain(servers);
    let reasons: BTreeSet<_> =
        objects.filter_map(|object| Some(object.caveat.as_ref()?.reason.as_str())).collect();
    (!reasons.is_empty()).then(|| {
        let warning = Notice::warning(
            None,
            "some webhooks were not checked, because their files are not what is applied",
        );
        let warning = reasons.iter().fold(warning, |warning, reason| warning.with("note", *reason));
        warning.with("help", "check the build instead: `kustomize build DIR | certwire check`")
    })
}
