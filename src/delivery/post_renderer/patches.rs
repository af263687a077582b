//! The patches of a post-renderer, which must fit each upgrade as well as the first install.

use crate::delivery::site::Site;
use crate::delivery::variants;
use crate::diagnostic::{Attempt, Obstacle};
use crate::k8s::Kind;
use crate::output::delta::{Delta, Renaming, as_object};
use crate::output::guards;
use crate::repository::generated::HEADER;
use crate::repository::{Item, Release};
use crate::yaml::{Node, node};

const GUARDS_COMMENT: &str = "\n# This changes nothing. It fails the upgrade if one of these objects is gone: render again.\n";

/// The entries of `patches` that make `delta`, with their guards first.
pub fn all(site: &Site, release: &Release, delta: &Delta) -> Attempt<Vec<Node>> {
    let Some(builder) = &site.repository.builder else { return Ok(Vec::new()) };
    let unbuilt = |cause| {
        Obstacle::new(
            format!("its chart cannot be built as an upgrade: {cause}"),
            "mend that fault of the chart",
        )
    };
    let upgraded = variants::upgraded(builder, site.unit, release).map_err(unbuilt)?;
    let has_lookup = builder.chart(release).map_err(unbuilt)?.has_lookup();
    let lasts = |object: &Node| upgraded.iter().any(|item| is_same(&item.node, object));
    // With `lookup`, a chart may leave out a Secret or a Job once the cluster has the pair.
    let edited =
        delta.edits.iter().map(|(old, _)| old).filter(|old| as_object(old).kind != Kind::Secret);
    let stopped = delta
        .removals
        .iter()
        .filter(|old| !has_lookup && Kind::WORKLOADS.contains(&as_object(old).kind));
    let guards = guards::patch(edited.chain(stopped).filter(|old| lasts(old)));
    let mut entries = Vec::new();
    if !guards.is_empty() {
        let text = site.patch_text(HEADER, &guards).replacen('\n', GUARDS_COMMENT, 1);
        entries.push(node!({"patch": text}));
    }
    let renaming = Renaming::default();
    for (object, mut body) in delta.patches(&renaming) {
        let mut target = renaming.target(object);
        if body.is_mapping()
            && !lasts(object)
            && let Some(stem) = lasting_stem(object, &upgraded)
        {
            target.set("name", format!("{}-.*", stem.replace('.', "\\.")));
            body.entry("metadata").set("name", stem);
        }
        entries
            .push(node!({"target": target.to_json(), "patch": site.patch_text(HEADER, &[body])}));
    }
    Ok(entries)
}

fn is_same(one: &Node, other: &Node) -> bool {
    as_object(one).resource() == as_object(other).resource()
}

/// The words that start the name of `object` in an upgrade too, if only its end changes, as with a
/// revision or a random suffix.
fn lasting_stem<'n>(object: &'n Node, upgraded: &[Item]) -> Option<&'n str> {
    let object = as_object(object);
    let (stem, _) = object.name.rsplit_once('-')?;
    let is_successor = |item: &Item| {
        item.kind() == object.kind
            && item.name().rsplit_once('-').is_some_and(|(other, _)| other == stem)
    };
    upgraded.iter().any(is_successor).then_some(stem)
}
