//! Where the change to a HelmRelease is written: in its own file, or in the layer of one cluster.

use crate::delivery::earlier::listings;
use crate::delivery::edit::{FieldRef, FileEdit, Generated, Operation};
use crate::delivery::kustomize_spec::KustomizeSpec;
use crate::delivery::site::Site;
use crate::error::Result;
use crate::file_name::{file_stem, numbered, sibling};
use crate::k8s::{INJECT_CA_FROM, consumer};
use crate::kustomize::join;
use crate::output::delta::{Delta, as_object};
use crate::output::{component, patch};
use crate::path::parent_dir;
use crate::repository::Item;
use crate::repository::generated::{HEADER, RELEASE_HEADER, objects, post_renderers, sealed};
use crate::yaml::{Node, node};

const SERVER_SIDE: [&str; 2] = ["upgrade", "serverSideApply"];

/// A description of a proposal, and its edits.
type Way = (String, Vec<FileEdit>);

pub struct ReleaseChange<'a> {
    pub site: &'a Site<'a>,
    pub definition: &'a Item,
    pub delta: Delta,
    /// The entries of the post-renderer's `patches`.
    pub patches: Vec<Node>,
}

impl ReleaseChange<'_> {
    pub fn in_definition(&self) -> Result<Option<Way>> {
        let Site { worktree, unit, part, .. } = self.site;
        let Some(spec) = FieldRef::source(worktree, unit, *part) else { return Ok(None) };
        let mut edits = self.beside(&spec.file)?;
        if self.needs_server_side() {
            edits.push(spec.at(&SERVER_SIDE).set("enabled"));
        }
        let rules = self.drift_rules();
        if !rules.is_empty() {
            edits.push(spec.at(&["driftDetection"]).regenerate(Generated::DriftRule, rules));
        }
        let description = format!("`postRenderers` in {}", worktree.paths.shown(&spec.file));
        edits.push(spec.regenerate(Generated::PostRendererPatch, self.patches.clone()));
        Ok(Some((description, edits)))
    }

    /// Writes the new objects into a file beside `neighbour`, and lists it wherever that is.
    fn beside(&self, neighbour: &str) -> Result<Vec<FileEdit>> {
        let Site { worktree, unit, renaming, .. } = self.site;
        if self.delta.additions.is_empty() {
            return Ok(Vec::new());
        }
        let name = format!("{}-certificates", renaming.inner_name(&self.definition.node));
        let stem = join(parent_dir(neighbour), &file_stem(&name));
        let earlier = unit.beside.iter().find(|file| parent_dir(file) == parent_dir(neighbour));
        let file =
            earlier.cloned().unwrap_or_else(|| numbered(&stem, ".yaml", |it| worktree.is_file(it)));
        let wanted: Vec<_> = self.delta.added().map(|new| renaming.inner(new)).collect();
        let old = earlier.map(|file| worktree.source(file)).transpose()?;
        let text = objects::rewritten(old.as_deref(), &wanted)?;
        let text =
            text.map(|text| if old.is_some() { text } else { format!("{HEADER}\n---\n{text}") });
        let listed = listings(self.site, &file).into_iter();
        let mut edits: Vec<_> = listed
            .map(|(list, entry)| FileEdit::Field(list, Operation::Add(entry.into(), None)))
            .collect();
        if edits.is_empty() {
            edits.extend(listings(self.site, neighbour).into_iter().map(|(list, entry)| {
                FileEdit::Field(
                    list,
                    Operation::Add(sibling(&entry, &file).into(), Some(entry.into())),
                )
            }));
        }
        edits.push(FileEdit::Whole(file, text));
        Ok(edits)
    }

    pub fn in_layer(&self, spec: &KustomizeSpec) -> Result<Way> {
        let (renaming, mut edits) = (&self.site.renaming, Vec::new());
        if let Some(additions) = self.delta.only_additions() {
            let contents = component::contents(&additions, renaming, |_| String::new());
            let name = self.site.helm_release().map_or("", |(_, release)| &release.name);
            edits =
                spec.component(&self.site.owner(), &format!("-{}", file_stem(name)), &contents)?;
        }
        let mut old = Node::clone(&self.definition.node);
        if post_renderers::patches(old["spec"]["postRenderers"].items()).next().is_some() {
            // These are withdrawn from the file, so the patch will not find them.
            Generated::PostRendererPatch.replace(old.entry("spec"), &[]);
            if old["spec"]["driftDetection"].is_mapping() {
                Generated::DriftRule.replace(old.entry("spec").entry("driftDetection"), &[]);
            }
        }
        let mut new = old.clone();
        let fields = new.entry("spec");
        if self.needs_server_side() {
            fields.entry(SERVER_SIDE[0]).set(SERVER_SIDE[1], "enabled");
        }
        self.drift_rules()
            .into_iter()
            .for_each(|rule| fields.entry("driftDetection").entry("ignore").push(rule));
        Generated::PostRendererPatch.replace(fields, &self.patches);
        let target = renaming.target(&self.definition.node);
        let text = sealed(RELEASE_HEADER, &[patch::operations(&old, &new)]);
        let entries = Vec::from_iter(
            (new != old).then(|| node!({"target": target.to_json(), "patch": text})),
        );
        edits.push(spec.field.clone().regenerate(Generated::ReleasePatch(target), entries));
        Ok((format!("`postRenderers`, patched in by {}", spec.name), edits))
    }

    /// Helm upgrades a release as it first installed it. Client-side, it would delete a `caBundle`
    /// that leaves the manifests, with both CAs in it.
    pub fn needs_server_side(&self) -> bool {
        let has_bundle = |old: &Node| !consumer::bundle_pointers(&as_object(old)).is_empty();
        let is_possible = self.site.helm_release().is_some_and(|(_, it)| it.client_side.is_none());
        is_possible
            && self.delta.is_staged()
            && self.delta.edits.iter().any(|(old, _)| has_bundle(old))
    }

    /// Drift detection would undo cainjector's work on a bundle that is still in the manifests.
    fn drift_rules(&self) -> Vec<Node> {
        let mode = self.definition.spec()["driftDetection"]["mode"].text();
        let consumers = self.delta.edits.iter().map(|(_, new)| as_object(new));
        let injected = consumers.filter(|new| new.annotation(INJECT_CA_FROM).is_some());
        let mut pointers: Vec<_> =
            injected.flat_map(|new| consumer::bundle_pointers(&new)).collect();
        pointers.sort();
        pointers.dedup();
        let is_needed = matches!(mode, "enabled" | "warn") && !pointers.is_empty();
        Vec::from_iter(is_needed.then(|| post_renderers::drift_rule(pointers)))
    }
}
