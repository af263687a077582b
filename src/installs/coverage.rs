//! What a command examined of its input, and what it did not.

use std::collections::{BTreeSet, HashSet};

use super::job::Job;
use super::position;
use crate::diagnostic::Notice;
use crate::output::report::coverage::{Coverage, InstallRef, Status};
use crate::repository::{Definition, Gap, Survey, Unit, Worktree};

/// Names the Flux and Argo CD objects of a stream, which deploy what the stream does not hold.
/// `skipped` says why some of the stream's own objects were passed over.
pub fn of_stream(job: &Job, skipped: Option<&String>) -> Coverage {
    let (mut coverage, sources) = (Coverage::default(), &job.input.sources);
    for object in job.install.objects() {
        let Some(kind) = Definition::of(object.node).map(Definition::name) else { continue };
        let source = &sources[object.origin.source];
        let line = source.stream.line(object.node.span().unwrap_or_default().start).0;
        let install =
            InstallRef { kind, name: object.qualified_name(), file: source.name.clone(), line };
        let reason = "run `certwire check --build` on the repository";
        coverage.miss(install, Status::Skipped, Gap::Unsupported(reason.into()));
    }
    if let Some(reason) = skipped {
        let file = sources.first().map(|source| source.name.clone()).unwrap_or_default();
        let install = InstallRef { kind: "the input", name: format!("from {file}"), file, line: 1 };
        coverage.miss(install, Status::Partial, Gap::Unsupported(reason.clone()));
    }
    coverage
}

pub(super) fn of_units(worktree: &Worktree, survey: &Survey, units: &[Unit]) -> Coverage {
    let mut coverage = Coverage::default();
    for unit in units.iter().filter(|unit| unit.is_given) {
        let (file, line) = position::definition(worktree, unit);
        let install = InstallRef { kind: unit.kind.name(), name: unit.name.clone(), file, line };
        if let Some(gap) = &unit.gap {
            coverage.miss(install, Status::Skipped, gap.clone());
            continue;
        }
        for gap in BTreeSet::from_iter(&unit.omissions) {
            coverage.miss(install.clone(), Status::Partial, gap.clone());
        }
        coverage.examined.push(install);
    }
    let used: HashSet<_> = units.iter().flat_map(|unit| &unit.files).collect();
    let unbuilt =
        survey.manifests.iter().filter(|file| !used.contains(file) && worktree.paths.holds(file));
    coverage.is_since = survey.selection.is_some();
    let unbuilt = unbuilt.filter(|_| !coverage.is_since);
    coverage.unbuilt_files = unbuilt.map(|file| worktree.paths.shown(file)).collect();
    coverage
}

/// Names each vendor's tree that was not examined.
pub fn vendor_notices(roots: &[String]) -> impl Iterator<Item = Notice> {
    const WHY: &str = "a vendor's tree with its own cert-manager overlay, passed over";
    let shown = roots.iter().map(|root| if root.is_empty() { "." } else { root });
    shown.map(|root| Notice::info(None, format!("{root}: {WHY}")))
}
