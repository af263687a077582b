//! From a unit's definition to its parts, and from those to its objects.

use std::collections::HashSet;

use super::build::Builder;
use super::cluster::Cluster;
use super::definition::{Definition, is_definition};
use super::generated::post_renderers;
use super::item::Item;
use super::kustomize::Kustomize;
use super::part::{Chart, Part, Release};
use super::unit::{Gap, Unit, UnitKind};
use super::worktree::Worktree;
use super::{application_set, argocd, flux, umbrella, unbuilt};
use crate::k8s::{Object, Origin, cert_manager};
use crate::kustomize::{RENAMING_FIELDS, join};
use crate::yaml::Node;
use crate::{config, placeholder};

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// Runs no program.
    Read,
    Build(&'a Builder<'a>),
    /// Builds each install without what certwire generated for it, which gives the vendor's input.
    BuildBare(&'a Builder<'a>),
}

impl<'a> Mode<'a> {
    pub fn builder(self) -> Option<&'a Builder<'a>> {
        match self {
            Self::Read => None,
            Self::Build(builder) | Self::BuildBare(builder) => Some(builder),
        }
    }
}

/// Works out the unit's parts from its definition.
pub fn resolve(cluster: Cluster, mode: Mode, unit: &mut Unit) {
    if unit.kind == UnitKind::Chart {
        umbrella::resolve(cluster.worktree, unit);
    }
    let Some(item) = unit.definition.clone() else { return };
    let parts = match Definition::of(&item.node) {
        Some(Definition::FluxKustomization) => {
            unit.namespace.clear();
            flux::kustomization(cluster, &item).map(|part| vec![part])
        }
        Some(Definition::HelmRelease) => flux::release(cluster, &item, unit).map(|part| vec![part]),
        Some(Definition::Application) => argocd::application(cluster, &item, unit),
        Some(Definition::ApplicationSet) => {
            application_set::expand(cluster, mode.builder(), &item, unit).map(|()| Vec::new())
        }
        _ => Err(Gap::Unsupported("its kind is not evaluated".into())),
    };
    match (parts, mode) {
        (Ok(parts), _) => unit.parts = parts,
        // The build may well supply what is missing here: a source, or a variable in a path.
        (Err(_), Mode::Read)
            if unit.is(Definition::HelmRelease) || flux::has_variable_path(&item) =>
        {
            unit.gap = Some(Gap::NeedsBuild);
        }
        (Err(gap), _) => unit.gap = Some(gap),
    }
    let layers = unit.parts.iter().filter_map(Part::kustomize).map(|part| &part.layer);
    let names = layers.flat_map(|layer| RENAMING_FIELDS.map(|field| layer[field].text()));
    if let Some(name) = names.chain([&*unit.namespace]).find(|name| placeholder::is_deferred(name))
    {
        unit.uncertainty = Some(format!("it is deployed as `{name}`, whose value is not known"));
    }
}

/// Gives the unit its files and its objects, or a gap.
pub fn evaluate(worktree: &Worktree, mode: Mode, unit: &mut Unit) {
    for (index, part) in unit.parts.clone().iter().enumerate() {
        let items = match part {
            Part::Kustomize(kustomize) => kustomization(worktree, mode, kustomize, unit),
            Part::Files(files) => {
                if unit.definition.is_some() {
                    unit.applied_settings.extend(with_settings(worktree, files, |_| true));
                }
                plain(worktree, mode, files, unit)
            }
            Part::Helm(release) => helm(mode, release, unit),
        };
        match items {
            Ok(items) => {
                // Of an object that several sources define, Argo CD takes the last.
                let identity = |item: &Item| {
                    [item.kind_name(), item.namespace(), item.name()].map(String::from)
                };
                let replaced: HashSet<_> = items.iter().map(identity).collect();
                unit.items.retain(|item| !replaced.contains(&identity(item)));
                unit.items.extend(items.into_iter().map(|item| Item { part: Some(index), ..item }));
            }
            Err(gap) => _ = unit.gap.get_or_insert(gap),
        }
    }
    if let Some(definition) = &unit.definition {
        flux::apply_common_metadata(definition, &mut unit.items);
    }
}

/// The objects of files that are applied as they are. Without a build, only the definitions.
fn plain(
    worktree: &Worktree,
    mode: Mode,
    files: &[String],
    unit: &mut Unit,
) -> Result<Vec<Item>, Gap> {
    unit.files.extend(files.iter().cloned());
    let is_wanted = match mode {
        Mode::Read => |node: &Node| is_definition(node) || cert_manager::is_part(node),
        _ => |node: &Node| node["kind"].as_str().is_some() && !config::is_config(node),
    };
    let mut items = Vec::new();
    for file in files {
        match Item::read(worktree, file, is_wanted).map_err(|error| error.to_string()) {
            Ok(read) => items.extend(read),
            // A loose file may never be applied, and a template may be rendered first.
            Err(cause) if unit.kind == UnitKind::Folder || worktree.is_template(file) => {
                unit.omissions.push(Gap::Unsupported(cause.clone()));
                unit.uncertainty.get_or_insert(cause);
            }
            Err(cause) => return Err(Gap::Failed(cause)),
        }
    }
    Ok(items)
}

fn kustomization(
    worktree: &Worktree,
    mode: Mode,
    part: &Kustomize,
    unit: &mut Unit,
) -> Result<Vec<Item>, Gap> {
    unit.files.extend(worktree.kustomization_file(&part.directory));
    let mut top = part.top(worktree).map_err(Gap::Failed)?;
    let closure = part.closure(worktree, &top);
    unit.files.extend(closure.files.iter().cloned());
    let is_applied = |node: &Node| !Object::new(node, Origin::default()).is_local_config();
    unit.applied_settings.extend(with_settings(worktree, &closure.resources, is_applied));
    if part.artifact.is_some() {
        let below = worktree.manifests_below(&part.directory).into_iter();
        unit.passed_over.extend(below.filter(|file| part.hider(file).is_some()));
    }
    let placed = |mut item: Item| {
        if is_definition(&item.node) {
            item.overlays = closure.overlays_of(item.file().unwrap_or_default());
        }
        item
    };
    let (builder, stripped) = match mode {
        Mode::Read => {
            let is_given = |file: &String| worktree.paths.holds(file);
            if !closure.files.is_empty() && !closure.files.iter().any(is_given) {
                return Err(Gap::NeedsBuild);
            }
            let given: Vec<_> =
                closure.resources.iter().filter(|file| is_given(file)).cloned().collect();
            let mut definitions = plain(worktree, mode, &given, unit)?;
            if unbuilt::needs_build(worktree, &closure, &mut definitions)
                || closure.is_partial
                || closure.refusal.is_some()
                || !closure.files.iter().all(is_given)
            {
                unit.omissions.insert(0, Gap::NeedsBuild);
            }
            return Ok(definitions.into_iter().map(placed).collect());
        }
        Mode::Build(builder) => (builder, None),
        Mode::BuildBare(builder) => (builder, part.strip_generated(worktree, &mut top)?),
    };
    let worktree = stripped.as_ref().unwrap_or(worktree);
    let built = part.closure(worktree, &top);
    let hidden = built.files.iter().find_map(|file| {
        Some(format!("{} hides {} from Flux", part.hider(file)?, worktree.paths.shown(file)))
    });
    if let Some(refusal) = built.refusal.clone().or(hidden) {
        return Err(Gap::Failed(refusal));
    }
    unit.is_random |= built.uses_helm;
    unit.functions.extend(built.functions.iter().cloned().map(Some));
    let items = builder.kustomize(worktree, &part.directory, &top, &built).map_err(Gap::Failed)?;
    let items = items.into_iter().filter(|item| !config::is_config(&item.node));
    items.map(|item| part.variables.apply(item).map(placed).map_err(Gap::Failed)).collect()
}

/// Those of `files` that have a `Certwire` object which `is_applied`.
fn with_settings<'f>(
    worktree: &Worktree,
    files: impl IntoIterator<Item = &'f String>,
    is_applied: impl Fn(&Node) -> bool,
) -> Vec<String> {
    let has_one = |file: &&String| {
        worktree.source(file).is_ok_and(|source| {
            source.stream.roots().any(|root| config::is_config(root) && is_applied(root))
        })
    };
    files.into_iter().filter(has_one).cloned().collect()
}

fn helm(mode: Mode, release: &Release, unit: &mut Unit) -> Result<Vec<Item>, Gap> {
    if let Chart::Local { path, .. } = &release.chart {
        unit.files.insert(join(path, "Chart.yaml"));
    }
    let is_readable = |part: &Part| match part {
        Part::Files(files) => !files.is_empty(),
        other => other.kustomize().is_some(),
    };
    if mode.builder().is_none() && unit.parts.iter().any(is_readable) {
        unit.omissions.push(Gap::NeedsBuild);
        return Ok(Vec::new());
    }
    release_items(mode, release)
}

/// The objects of a release, after its post-renderers.
pub fn release_items(mode: Mode, release: &Release) -> Result<Vec<Item>, Gap> {
    let builder = mode.builder().ok_or(Gap::NeedsBuild)?;
    let mut items = builder.helm(release).map_err(Gap::Failed)?;
    for renderer in &release.post_renderers {
        let renderer = match mode {
            Mode::BuildBare(_) => post_renderers::users_part(renderer),
            _ => Some(renderer.clone()),
        };
        let Some(renderer) = renderer else { continue };
        let (seen, unseen): (Vec<_>, _) =
            items.into_iter().partition(|item| release.post_renders(item));
        items = unseen;
        items.extend(builder.post_render(&renderer["kustomize"], &seen).map_err(Gap::Failed)?);
    }
    Ok(items)
}
