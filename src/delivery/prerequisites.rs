//! What a new cluster needs before an install's Certificates can be applied: cert-manager, and
//! their namespace. Flux tries all objects of an apply first, and applies none if one fails.

use std::collections::BTreeSet;

use super::edit::{FieldRef, FileEdit, Operation};
use super::site::{Site, Surroundings};
use crate::diagnostic::{Attempt, Notice, Obstacle};
use crate::file_name::{file_stem, numbered};
use crate::k8s::{Kind, PROVIDER_ANNOTATION};
use crate::kustomize::join;
use crate::repository::Milestone::{Applied, Ready};
use crate::repository::generated::objects;
use crate::repository::{Definition, Fleet, Item, Unit, is_flux_source, relative};
use crate::yaml::{self, node};

#[derive(Clone, Default)]
pub struct Prerequisites {
    pub edits: Vec<FileEdit>,
    pub notices: Vec<Notice>,
}

impl Prerequisites {
    /// For Certificates that are applied with the objects of `applier`.
    pub fn of<'a>(surroundings: &Surroundings<'a>, applier: &'a Unit) -> Attempt<Self> {
        let mut all = Self::default();
        // If it has such objects already, the user has found some way to start a cluster.
        let is_issuance =
            |item: &Item| item.node["apiVersion"].text().starts_with("cert-manager.io/");
        let has_issuance =
            applier.items.iter().any(|it| is_issuance(it) && !objects::is_own(&it.node));
        for installer in surroundings.fleet.cert_manager_of(applier) {
            match deadlock(&surroundings.fleet, applier, installer) {
                None => all.wait_for(surroundings, applier, installer),
                Some(_) if has_issuance => {}
                Some(obstacle) => return Err(obstacle),
            }
        }
        Ok(all)
    }

    /// Adds the `dependsOn` by which Flux installs cert-manager first.
    fn wait_for<'a>(
        &mut self,
        surroundings: &Surroundings<'a>,
        applier: &'a Unit,
        installer: &'a Unit,
    ) {
        let (fleet, worktree) = (&surroundings.fleet, &surroundings.repository.worktree);
        let outer = fleet.flux_kustomization(installer);
        // `dependsOn` names only objects of its own kind. So unless both are HelmReleases, the entry
        // links the Flux Kustomizations that deploy them.
        let pair = match [applier, installer].iter().all(|it| it.is(Definition::HelmRelease)) {
            true => Some((applier, installer)),
            false => fleet.flux_kustomization(applier).zip(outer),
        };
        let Some(((from, to), wanted)) =
            pair.and_then(|pair| Some((pair, pair.1.definition.as_ref()?)))
        else {
            return;
        };
        let needed = fleet.needs(applier, Applied);
        if [Some(installer), outer]
            .into_iter()
            .flatten()
            .any(|it| needed.contains(&(&it.id, Ready)))
        {
            return;
        }
        let mut entry = node!({"name": wanted.name()});
        if from.definition.as_ref().is_some_and(|own| own.namespace() != wanted.namespace()) {
            entry.set("namespace", wanted.namespace());
        }
        // Each cluster that shares the definition gets the entry too.
        let fits = |sharer: &&Unit| {
            let found = fleet.dependency(sharer, entry["namespace"].as_str(), wanted.name());
            found.is_some_and(|found| !fleet.needs(found, Ready).contains(&(&sharer.id, Applied)))
        };
        let is_editable = |field: &FieldRef| {
            worktree.paths.may_write(&field.file)
                && worktree.source(&field.file).is_ok_and(|it| !it.has_sops_mac())
        };
        let (from_title, to_title) = (from.title(), to.title());
        let help = match FieldRef::definition(worktree, from) {
            _ if !fits(&from) => "`dependsOn` would be a circle, so give cert-manager a Flux Kustomization of its own, and depend on that".into(),
            Some(field) if is_editable(&field) && surroundings.sharers(&field).iter().all(fits) => {
                self.edits.push(FileEdit::Field(field.at(&["spec", "dependsOn"]), Operation::Add(entry, None)));
                let mut notice = Notice::info(None, format!("{from_title} now waits for {to_title}, which installs cert-manager"));
                if !fleet.needs(to, Ready).contains(&(&installer.id, Ready)) {
                    notice = notice.with("help", format!("give {to_title} `wait: true`, or it is Ready before cert-manager is"));
                }
                return self.notices.push(notice);
            }
            _ => format!("add {} to its `dependsOn` in that cluster", yaml::flow(&entry)),
        };
        let message = format!(
            "on a new cluster, {from_title} fails until {to_title} has installed cert-manager"
        );
        self.notices.push(Notice::warning(None, message).with("help", help));
    }

    /// Adds the Namespace of a release's Certificates, if only Helm would make it, and too late.
    pub fn add_namespace(&mut self, site: &Site) {
        let (Some(parent), Some((definition, release))) = (site.parent, site.helm_release()) else {
            return;
        };
        let (fleet, worktree, name) = (&site.surroundings.fleet, site.worktree, &release.namespace);
        let makes_it = |unit: &&&Unit| {
            let creates = |it: &Item| it.spec()["install"]["createNamespace"].is_true();
            (unit.namespace == *name && unit.definition.as_ref().is_some_and(creates))
                || unit
                    .items
                    .iter()
                    .any(|item| item.kind() == Kind::Namespace && item.name() == name)
        };
        let is_late = |maker: &&Unit| {
            maker.id != parent.id && fleet.needs(maker, Applied).contains(&(&parent.id, Applied))
        };
        let mut makers = fleet.cluster_of(site.unit).iter().filter(makes_it).peekable();
        if definition.namespace() == name || makers.peek().is_none() || !makers.all(is_late) {
            return;
        }
        // All releases of the parent choose the same file, so that it gets the Namespace once.
        let directory = parent.directory();
        let stem = join(directory, &file_stem(&format!("{name}-namespace")));
        let file = numbered(&stem, ".yaml", |file| worktree.is_file(file));
        let namespace = node!({"apiVersion": "v1", "kind": "Namespace", "metadata": {
            "name": name,
            "annotations": {
                PROVIDER_ANNOTATION: "cert-manager",
                // Flux is neither to change a namespace that exists, nor to delete all that is in it.
                "kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent",
                "kustomize.toolkit.fluxcd.io/prune": "disabled",
            },
        }});
        if let Some(index) = worktree.kustomization_file(directory) {
            let listing = Operation::Add(relative(&file, directory).into(), None);
            self.edits
                .push(FileEdit::Field(FieldRef::kustomization(&index).at(&["resources"]), listing));
        }
        self.edits.push(FileEdit::Whole(file, Some(yaml::document(&namespace))));
        let message = format!(
            "Namespace {name} is added, since the Certificates are applied before Helm makes it"
        );
        self.notices.push(Notice::info(None, message));
    }
}

/// Why `installer` could never install cert-manager, if `applier` fails until it has.
fn deadlock<'a>(fleet: &Fleet<'a>, applier: &'a Unit, installer: &'a Unit) -> Option<Obstacle> {
    let (title, needed) = (applier.title(), fleet.needs(installer, Ready));
    let refuse = |cause: String, remedy: String| {
        Some(Obstacle::new(
            format!("a new cluster could not start with Certificates in {title}, {cause}"),
            remedy,
        ))
    };
    if installer.id == applier.id || installer.is_below(applier) {
        let remedy =
            "apply cert-manager apart from this install and before it, as with `dependsOn`";
        return refuse("which also installs cert-manager".into(), remedy.into());
    }
    let remedy = format!(
        "move what {} needs from it to an install with no Certificates, or skip this server",
        installer.title()
    );
    if needed.contains(&(&applier.id, Applied)) {
        return refuse("since cert-manager waits for that".into(), remedy);
    }
    let earlier: Vec<_> = needed.iter().filter_map(|(id, _)| fleet.get(id)).collect();
    let mut provided: BTreeSet<_> =
        fleet.subtree(applier).into_iter().flat_map(provisions).collect();
    for other in earlier.iter().flat_map(|unit| provisions(unit)) {
        provided.remove(&other);
    }
    let mut uses =
        earlier.iter().filter(|unit| !applier.is_below(unit)).flat_map(|unit| uses(unit));
    refuse(
        format!("since cert-manager needs its {}", uses.find(|it| provided.contains(it))?),
        remedy,
    )
}

/// What other installs may need from `unit`, each as a phrase.
fn provisions(unit: &Unit) -> impl Iterator<Item = String> {
    unit.items.iter().filter_map(|item| match item.kind() {
        Kind::CustomResourceDefinition => Some(format!("API {}", item.spec()["group"].text())),
        Kind::Namespace => Some(format!("Namespace {}", item.name())),
        _ => is_flux_source(&item.node).then(|| format!("{} {}", item.kind_name(), item.name())),
    })
}

/// What `unit` needs, in the phrases of [`provisions`].
fn uses(unit: &Unit) -> impl Iterator<Item = String> {
    let spec = unit.definition.iter().map(Item::spec);
    let sources =
        spec.flat_map(|it| [&it["sourceRef"], &it["chartRef"], &it["chart"]["spec"]["sourceRef"]]);
    let sources = sources.map(|it| format!("{} {}", it["kind"].text(), it["name"].text()));
    unit.items
        .iter()
        .flat_map(|item| {
            let group = item.node["apiVersion"].text().split('/').next().unwrap_or_default();
            [format!("API {group}"), format!("Namespace {}", item.namespace())]
        })
        .chain(sources)
}
