//! What an earlier run generated for an install, read back from the files.
//!
//! A build cannot show it, since a vendor's upgrade may be just what makes that build fail.

use super::edit::{FieldRef, FileEdit, Generated, Operation};
use super::site::Site;
use crate::config::{Config, Existing, IssuerRef, RELOAD_ANNOTATION, Rbac};
use crate::error::Result;
use crate::k8s::Kind;
use crate::kustomize::{LISTS, is_kustomization_file, join};
use crate::path::parent_dir;
use crate::repository::generated::{Component, Patch, objects, post_renderers};
use crate::repository::{Item, Part};
use crate::yaml::Node;

#[derive(Default)]
pub struct Earlier {
    /// certwire's objects, under the names that they have in the cluster.
    pub objects: Vec<Item>,
    pub patches: Vec<Patch>,
    /// These take it all out, and leave what the user has added.
    pub withdrawals: Vec<FileEdit>,
}

impl Earlier {
    pub fn of(site: &Site) -> Result<Self> {
        let mut earlier = Self::default();
        let kind = match (site.helm_release(), &site.unit.parts[site.part]) {
            (Some((definition, _)), _) => {
                Generated::ReleasePatch(site.renaming.target(&definition.node))
            }
            (None, Part::Kustomize(_)) => Generated::Patch,
            _ => return Ok(earlier),
        };
        for spec in &site.specs {
            let written = spec.field.read(site.worktree);
            let entries = written["patches"].items().iter().filter(|entry| kind.matches(entry));
            let patches: Vec<_> = entries.map(Patch::inline).collect();
            if !patches.is_empty() {
                earlier.withdrawals.push(spec.field.clone().regenerate(kind.clone(), Vec::new()));
            }
            earlier.patches.extend(patches.into_iter().flat_map(with_inner_patches));
            for (component, unlisting) in spec.components(&site.owner()) {
                earlier.add_component(&component, Some(unlisting))?;
            }
        }
        if site.helm_release().is_some() {
            earlier.add_in_definition(site);
            earlier.add_beside(site)?;
        }
        for item in &mut earlier.objects {
            let outer = item.with_node(site.renaming.outer(&item.node));
            *item = Item { is_read_back: true, part: Some(site.part), ..outer };
        }
        Ok(earlier)
    }

    pub fn is_empty(&self) -> bool {
        self.withdrawals.is_empty()
    }

    /// `unlisting` takes the Component off its list.
    pub fn add_component(
        &mut self,
        component: &Component,
        unlisting: Option<FileEdit>,
    ) -> Result<()> {
        let (objects, patches) = (component.objects()?, component.patches());
        let (files, is_used) = component.withdrawn()?;
        if !is_used || !objects.is_empty() || !patches.is_empty() {
            self.withdrawals.extend(FileEdit::all(files).chain(unlisting.filter(|_| !is_used)));
        }
        self.objects.extend(objects);
        self.patches.extend(patches);
        Ok(())
    }

    fn add_in_definition(&mut self, site: &Site) {
        let Some(field) = FieldRef::source(site.worktree, site.unit, site.part) else { return };
        let spec = field.read(site.worktree);
        let count = self.patches.len();
        self.patches
            .extend(post_renderers::patches(spec["postRenderers"].items()).map(Patch::inline));
        if self.patches.len() > count {
            let drift = field.at(&["driftDetection"]).regenerate(Generated::DriftRule, Vec::new());
            self.withdrawals
                .extend([field.regenerate(Generated::PostRendererPatch, Vec::new()), drift]);
        }
    }

    /// The files of Certificates beside a HelmRelease that are in no Component.
    fn add_beside(&mut self, site: &Site) -> Result<()> {
        for file in &site.unit.beside {
            if self.objects.iter().any(|item| item.file() == Some(file)) {
                continue;
            }
            self.objects.extend(Item::read(site.worktree, file, objects::is_own)?);
            let rest = objects::rewritten(Some(&*site.worktree.source(file)?), &[])?;
            for (list, entry) in listings(site, file).into_iter().filter(|_| rest.is_none()) {
                self.withdrawals.push(FileEdit::Field(list, Operation::Remove(entry.into())));
            }
            self.withdrawals.push(FileEdit::Whole(file.clone(), rest));
        }
        Ok(())
    }

    /// Gives `config` the settings that these parts were made with, unless it has others. Those of
    /// the CA and the leaves need nothing here, since the plan starts from the objects.
    pub fn restore_settings(&self, config: &mut Config) {
        let given = config.given.clone();
        let is_open = |key: &str| !given.contains(key);
        let reloads = RELOAD_ANNOTATION.replace('/', "~1");
        if is_open("restartOnRenewal") && self.has_operation(|_, _, path| path.ends_with(&reloads))
        {
            config.restart_on_renewal = true;
        }
        let trims = |kind: &str, op: &str, _: &str| kind.ends_with("Role") && op == "remove";
        if is_open("rbac") && self.has_operation(trims) {
            config.rbac = Rbac::Trim;
        }
        let hardens = |kind: &str, _: &str, path: &str| {
            kind == "Certificate"
                && (path.starts_with("/spec/issuerRef") || path.starts_with("/spec/privateKey"))
        };
        let has_ca = self.certificates().any(|spec| spec["isCA"].is_true());
        let mut documents = self.patches.iter().flat_map(|patch| &patch.documents);
        if is_open("existing") {
            if documents.any(|it| it["kind"].text() == "Certificate" && it.get("$patch").is_some())
            {
                config.existing = Existing::Reissue;
            } else if has_ca && self.has_operation(hardens) {
                config.existing = Existing::Harden;
            }
        }
        // A server that the vendor adds is to get the same issuer as the others.
        let mut issuers = self.certificates().map(|spec| &spec["issuerRef"]);
        if let Some(first) = issuers.next().filter(|first| issuers.all(|other| other == *first))
            && is_open("issuerRef")
            && !has_ca
            && config.certificates.is_empty()
        {
            config.issuer_ref = serde_json::from_value::<IssuerRef>(first.to_json()).ok();
        }
    }

    /// The `spec` of each Certificate.
    fn certificates(&self) -> impl Iterator<Item = &Node> {
        self.objects.iter().filter(|item| item.kind() == Kind::Certificate).map(Item::spec)
    }

    /// Whether `fits` holds for the target's kind, the `op` and the `path` of some JSON operation.
    fn has_operation(&self, fits: impl Fn(&str, &str, &str) -> bool) -> bool {
        self.patches.iter().any(|Patch { target, documents, .. }| {
            let mut operations = documents.iter().flat_map(Node::items);
            operations.any(|it| fits(target["kind"].text(), it["op"].text(), it["path"].text()))
        })
    }
}

/// `patch`, and the generated patches in the post-renderers that it adds.
fn with_inner_patches(patch: Patch) -> Vec<Patch> {
    let inner = added_post_renderers(&patch).into_iter().flat_map(post_renderers::patches);
    let inner: Vec<_> = inner.map(Patch::inline).collect();
    inner.into_iter().chain([patch]).collect()
}

/// For each operation of `patch` on a HelmRelease's `postRenderers`, those that it adds.
pub fn added_post_renderers(patch: &Patch) -> Vec<&[Node]> {
    let operations = patch.documents.iter().flat_map(Node::items);
    let values = operations
        .filter(|it| it["path"].text().starts_with("/spec/postRenderers"))
        .map(|it| &it["value"]);
    values
        .map(|value| if value.is_mapping() { std::slice::from_ref(value) } else { value.items() })
        .collect()
}

/// The lists that name `file` in the build that deploys the HelmRelease, each with its entry.
pub fn listings(site: &Site, file: &str) -> Vec<(FieldRef, String)> {
    let files = site.parent.into_iter().flat_map(|parent| &parent.files);
    let mut found = Vec::new();
    for owner in files.filter(|file| is_kustomization_file(file)) {
        let Ok(source) = site.worktree.source(owner) else { continue };
        for list in LISTS {
            let entries = source.first_document()[list].strings();
            for entry in entries.filter(|entry| join(parent_dir(owner), entry) == file) {
                found.push((FieldRef::kustomization(owner).at(&[list]), entry.to_owned()));
            }
        }
    }
    found
}
