//! An umbrella chart: one whose folder holds the user's values for the charts that it depends on.
//! It is an install even if nothing shows how it is deployed. So is a chart of Applications.

use super::build::dependencies;
use super::part::{Chart, Part, Release};
use super::unit::{Unit, UnitKind};
use super::worktree::Worktree;
use crate::input::read;
use crate::kustomize::join;
use crate::path::parent_dir;

/// The chart in `directory` as an install, if it is one. Its release and namespace take the
/// directory's name, as they do under most ApplicationSets.
pub fn entry(worktree: &Worktree, directory: &str) -> Option<Unit> {
    let file = join(directory, "Chart.yaml");
    let is_library = worktree.source(&file).ok()?.first_document()["type"].text() == "library";
    if is_library || !(is_umbrella(directory) || deploys(directory)) {
        return None;
    }
    let mut unit = Unit::new(UnitKind::Chart, worktree.paths.shown(directory), directory);
    unit.files.insert(file);
    resolve(worktree, &mut unit);
    Some(unit)
}

/// Gives the unit its release, of the chart as it is in `worktree`.
pub fn resolve(worktree: &Worktree, unit: &mut Unit) {
    let (directory, paths) = (unit.entry.clone(), &worktree.paths);
    let name = directory.rsplit('/').next().unwrap_or_default().to_lowercase();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "-").trim_matches('-').to_owned();
    let root = paths.roots(&directory).next().unwrap_or(parent_dir(&directory)).into();
    let chart = Chart::local(worktree, directory, root, Vec::new());
    unit.namespace.clone_from(&name);
    let release = Release { namespace: name.clone(), name, chart, ..Release::default() };
    unit.parts = vec![Part::Helm(release.into())];
}

/// A chart with workloads of its own is a vendor's, or is meant to be given values.
pub fn is_umbrella(directory: &str) -> bool {
    !dependencies(directory).is_empty()
        && !has_template_with(
            directory,
            &["kind: Deployment", "kind: StatefulSet", "kind: DaemonSet"],
        )
}

/// Whether its build may have Argo CD's Applications.
pub fn deploys(directory: &str) -> bool {
    dependencies(directory).iter().any(|it| it["name"].text() == "argocd-apps")
        || has_template_with(
            directory,
            &["kind: Application\n", "kind: Application\r", "kind: ApplicationSet"],
        )
}

fn has_template_with(directory: &str, texts: &[&str]) -> bool {
    let templates = read::all_files(&join(directory, "templates")).into_iter();
    let mut contents = templates.filter_map(|file| read::file(file.as_ref()).ok());
    contents
        .any(|bytes| texts.iter().any(|it| memchr::memmem::find(&bytes, it.as_bytes()).is_some()))
}
