//! A private CA for a chart whose own Certificates lack only an issuer. Like the values that name
//! it, it is the user's once it is written.

use std::sync::Arc;

use crate::delivery::earlier::listings;
use crate::delivery::edit::{FieldRef, FileEdit, Operation};
use crate::delivery::site::Site;
use crate::file_name::{file_stem, numbered, sibling};
use crate::kustomize::join;
use crate::path::parent_dir;
use crate::repository::{Item, Provenance, Release};
use crate::source::Source;
use crate::yaml::{self, Node, node};

/// Names the chart that an object of such a CA was written for.
pub const ISSUER_FOR: &str = "certwire.dev/issuer-for";

pub struct Issuer {
    pub name: String,
    /// Its objects, as a build has them.
    pub items: Vec<Item>,
    pub file: String,
    pub edits: Vec<FileEdit>,
}

impl Issuer {
    /// In an umbrella chart's templates, or beside a HelmRelease. `None` if there is neither.
    pub fn new(site: &Site, release: &Release) -> Option<Self> {
        let name = format!("{}-ca", file_stem(release.chart.name()));
        let mut objects = objects(&name, release.chart.name());
        let free = |stem: String| numbered(&stem, ".yaml", |file| site.worktree.is_file(file));
        let (file, mut edits) = match site.umbrella() {
            Some(chart) => (free(join(chart, "templates/webhook-ca")), Vec::new()),
            None => {
                site.helm_release()
                    .filter(|(definition, _)| definition.spec().get("kubeConfig").is_none())?;
                let neighbour = FieldRef::definition(site.worktree, site.unit)?.file;
                let file = free(join(parent_dir(&neighbour), &name));
                objects
                    .iter_mut()
                    .for_each(|it| it.entry("metadata").set("namespace", &*release.namespace));
                let list = |(list, entry): (_, String)| {
                    FileEdit::Field(
                        list,
                        Operation::Add(sibling(&entry, &file).into(), Some(entry.into())),
                    )
                };
                let edits = listings(site, &neighbour).into_iter().map(list).collect();
                (file, edits)
            }
        };
        let source = Arc::new(Source::parse("", text(objects.iter().cloned()).into()).ok()?);
        let item = |root: &Node| Item {
            part: None,
            ..Item::new(&source, root.clone(), Provenance::Unknown)
        };
        let items = source.stream.roots().map(item).collect();
        edits.push(FileEdit::Whole(
            file.clone(),
            Some(text(objects.iter().map(|it| site.renaming.inner(it)))),
        ));
        Some(Self { name, items, file, edits })
    }
}

fn text(objects: impl Iterator<Item = Node>) -> String {
    objects.map(|object| yaml::document(&object)).collect::<Vec<_>>().join("---\n")
}

/// A self-signed Issuer, a CA, and the Issuer that signs with that CA. The CA is renewed with the same
/// key ten years before its end, so that no leaf of up to ten years outlives it.
fn objects(name: &str, chart: &str) -> [Node; 3] {
    let root = format!("{name}-selfsigned");
    let ca = node!({
        "isCA": true,
        "commonName": name,
        "secretName": name,
        "duration": "175200h",
        "renewBefore": "87600h",
        "privateKey": {"algorithm": "ECDSA", "size": 256, "rotationPolicy": "Never"},
        "issuerRef": {"kind": "Issuer", "name": root},
    });
    [
        ("Issuer", &*root, node!({"selfSigned": {}})),
        ("Certificate", name, ca),
        ("Issuer", name, node!({"ca": {"secretName": name}})),
    ]
    .map(|(kind, name, spec)| {
        let metadata = node!({"name": name, "annotations": {ISSUER_FOR: chart}});
        node!({"apiVersion": "cert-manager.io/v1", "kind": kind, "metadata": metadata.to_json(), "spec": spec.to_json()})
    })
}
