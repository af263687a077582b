//! A plan as a HelmRelease's `postRenderers`. Those add no objects, so new ones go beside it.

mod patches;
mod placement;

use super::goal::Goal;
use super::prerequisites::Prerequisites;
use super::proposal::{Expected, Proposals};
use super::site::Site;
use crate::change::annotate;
use crate::diagnostic::{Attempt, Notice, Obstacle};
use crate::error::Result;
use crate::output::delta::{Delta, as_object};
use crate::repository::generated::RELEASE_ANNOTATION;
use crate::repository::{Chart, Item, Release, UNKNOWN_VALUE};
use crate::yaml::{self, node};
use placement::ReleaseChange;

/// In the HelmRelease itself or, where clusters that share it differ, in the layer of one.
pub fn propose(
    site: &Site,
    goal: &Goal,
    release: &Release,
    proposals: &mut Proposals,
) -> Result<()> {
    let mut delta = goal.delta.renamed(&site.renaming);
    for (_, new) in &mut delta.additions {
        annotate(new, RELEASE_ANNOTATION, site.owner().release.as_deref());
        let object = as_object(new);
        if object.namespace.is_empty() && !object.kind_name().starts_with("Cluster") {
            new.entry("metadata").set("namespace", &*release.namespace);
        }
    }
    let (change, prerequisites) = match prepare(site, goal, release, delta) {
        Ok(prepared) => prepared,
        Err(obstacle) => {
            proposals.refusal = Some(obstacle);
            return Ok(());
        }
    };
    let mut ways = Vec::from_iter(change.in_definition()?.map(|way| (way, true)));
    for spec in &site.specs {
        ways.push((change.in_layer(spec)?, false));
    }
    for ((description, edits), is_in_definition) in ways {
        let added = proposals.add(
            description,
            edits,
            &prerequisites,
            Expected::Delta(change.delta.clone()),
        );
        added.is_in_definition = is_in_definition;
        added.warnings.extend(version_warning(&change, release));
    }
    Ok(())
}

fn prepare<'a>(
    site: &'a Site,
    goal: &Goal,
    release: &Release,
    delta: Delta,
) -> Attempt<(ReleaseChange<'a>, Prerequisites)> {
    let Some((definition, _)) = site.helm_release() else { return Err(argocd_obstacle(release)) };
    can_patch(goal, definition, &delta)?;
    reaches_all(site, release, &delta)?;
    let mut prerequisites = Prerequisites::default();
    if let Some(parent) = site.parent.filter(|_| delta.adds_certificates()) {
        prerequisites = Prerequisites::of(site.surroundings, parent)?;
        prerequisites.add_namespace(site);
    }
    let patches = patches::all(site, release, &delta)?;
    Ok((ReleaseChange { site, definition, delta, patches }, prerequisites))
}

fn can_patch(goal: &Goal, definition: &Item, delta: &Delta) -> Attempt {
    let (spec, patches) = (definition.spec(), delta.patches(&Default::default()));
    let mut written = delta.added().chain(patches.iter().map(|(_, body)| body));
    let (reason, remedy) = if goal.is_offline {
        (
            "with `provider: offline`, each run would mint new keys",
            "use cert-manager for a HelmRelease",
        )
    } else if spec.get("kubeConfig").is_some() {
        (
            "the release goes to another cluster than the Certificates beside it would",
            "use the chart's own values for cert-manager, if it has them",
        )
    } else if spec["postRenderStrategy"].text() == "separate" {
        (
            "its `postRenderStrategy` is `separate`, under which no patch can be guarded against a rename",
            "set it to `combined`",
        )
    } else if written.any(|node| yaml::flow(node).contains(UNKNOWN_VALUE)) {
        (
            "the change would have to repeat a value that `valuesFrom` takes from outside the repository",
            "give that value in the HelmRelease",
        )
    } else {
        return Ok(());
    };
    Err(Obstacle::new(reason, remedy))
}

/// The objects of the build that `delta` edits or removes.
fn touched<'a>(site: &Site<'a>, delta: &Delta) -> impl Iterator<Item = &'a Item> {
    site.unit.items.iter().filter(|item| delta.targets().any(|target| *target == *item.node))
}

fn is_hook(item: &Item) -> bool {
    item.annotation("helm.sh/hook").is_some()
}

/// Whether post-renderers see each object that must change.
fn reaches_all(site: &Site, release: &Release, delta: &Delta) -> Attempt {
    let is_unseen = |item: &&Item| item.part.is_none() || !release.post_renders(item);
    let Some(unseen) = touched(site, delta).find(is_unseen) else { return Ok(()) };
    let name = format!("{} {}", unseen.kind_name(), unseen.name());
    Err(match &release.hides_hooks {
        _ if unseen.part.is_none() => Obstacle::new(
            format!("{name} must change too, and is no part of the chart"),
            "change it by hand; `certwire check --build` says what is wrong with it",
        ),
        Some(reason) if is_hook(unseen) => Obstacle::new(
            format!("{name} is a hook, which `postRenderers` do not see, because {reason}"),
            "they see hooks from Flux 2.9 on, with `postRenderStrategy: combined`",
        ),
        _ => Obstacle::new(
            format!("{name} is in the chart's crds/, which `postRenderers` do not see"),
            "set `install.crds: Skip`, and deploy the CRDs from a kustomization",
        ),
    })
}

/// Which Flux the change needs, where the repository does not show the one that it has.
fn version_warning(change: &ReleaseChange, release: &Release) -> Option<Notice> {
    let needs = if touched(change.site, &change.delta).any(is_hook) {
        "these patches reach Helm hooks, which needs Flux 2.9 or later without `UseHelm3Defaults`"
    } else if change.needs_server_side() {
        "`upgrade.serverSideApply` needs Flux 2.8 or later"
    } else {
        return None;
    };
    (!release.knows_controller).then(|| Notice::warning(None, needs))
}

fn argocd_obstacle(release: &Release) -> Obstacle {
    let mut chart = match &release.chart {
        Chart::Remote { repository, name, version, .. } => {
            let in_name = name.rsplit_once('/').filter(|_| repository.is_empty());
            let (repository, name) = in_name.unwrap_or((repository, name));
            node!({"name": name, "repo": repository, "version": version})
        }
        Chart::Local { path, .. } => node!({"name": path.rsplit('/').next()}),
    };
    chart.set("releaseName", &*release.name);
    chart.set("namespace", &*release.namespace);
    chart.set("includeCRDs", !release.skips_crds);
    chart.set("valuesFile", "values.yaml");
    let mut kustomization = node!({});
    if let Chart::Local { .. } = release.chart {
        kustomization.entry("helmGlobals").set("chartHome", "PATH/TO/THE/CHART/..");
    }
    kustomization.entry("helmCharts").push(chart);
    let remedy = format!(
        "set `kustomize.buildOptions: --enable-helm` in argocd-cm, point the source at a folder with \
         your values and this kustomization.yaml, and run certwire again to get a Component:\n{}",
        yaml::document(&kustomization)
    );
    Obstacle::new("only its values can change it, since Argo CD has no post-renderer", remedy)
}
