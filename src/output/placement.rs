//! Which file each new object goes in, and which files are left with nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::change::{Addition, Difference};
use crate::file_name::{file_stem, numbered, sibling};
use crate::input::{Files, Input, Role, Tree};
use crate::k8s::{Id, Install, Kind};
use crate::kustomize::{Kustomization, LISTS};

pub struct PlacedFiles<'a> {
    /// New files by path, with their objects, which are taken out of the plan.
    pub created: BTreeMap<String, Vec<Addition>>,
    pub emptied: HashSet<&'a str>,
}

/// Places the plan's additions, and updates the kustomizations that list their neighbours.
pub fn place<'a>(
    input: &Input,
    tree: &Tree,
    install: &Install<'a>,
    plan: &mut Difference,
) -> PlacedFiles<'a> {
    let mut created: BTreeMap<String, Vec<Addition>> = BTreeMap::new();
    let mut paths: HashMap<(Id, bool), String> = HashMap::new();
    let (mut neighbours, listed) = (Vec::new(), tree.listed());
    for addition in std::mem::take(&mut plan.additions) {
        let neighbour = &install[addition.beside];
        // A user who names a single file will apply only that file, so new objects go into it.
        let alone = |file: &str| {
            input.roles[neighbour.origin.source] == Role::Named && !listed.contains(file)
        };
        let Some(file) = neighbour.file.filter(|file| addition.holds_key() || !alone(file)) else {
            plan.additions.push(addition);
            continue;
        };
        let path = paths.entry((neighbour.id, addition.holds_key())).or_insert_with(|| {
            let stem = sibling(file, &stem_for(&addition, install));
            let path =
                numbered(&stem, ".yaml", |path| created.contains_key(path) || input.exists(path));
            neighbours.push((file, path.clone()));
            path
        });
        created.entry(path.clone()).or_default().push(addition);
    }
    let file = |id: &Id| install[*id].file;
    let mut emptied: HashSet<_> = plan.removals.iter().filter_map(file).collect();
    for object in install.objects().iter().filter(|object| !plan.removes(object)) {
        emptied.remove(object.file.unwrap_or_default());
    }
    relist(install, plan, &neighbours, &emptied);
    plan.settle(install);
    PlacedFiles { created, emptied }
}

/// The stem of the file that a new object belongs in.
pub(super) fn stem_for(addition: &Addition, install: &Install) -> String {
    let purpose = if addition.holds_key() { "secret" } else { "certificates" };
    file_stem(&format!("{}-{purpose}", install[addition.beside].name))
}

/// Has kustomizations list each new file after its neighbour, and no longer list deleted ones.
fn relist(
    install: &Install,
    plan: &mut Difference,
    created: &[(&str, String)],
    deleted: &HashSet<&str>,
) {
    let mut followers: HashMap<_, Vec<_>> = HashMap::new();
    for (neighbour, path) in created {
        followers.entry(*neighbour).or_default().push(path);
    }
    for object in install.all(Kind::Kustomization) {
        let Some(kustomization) = Kustomization::of(object) else { continue };
        for list in LISTS.into_iter().filter(|list| object.node[*list].is_sequence()) {
            let entries = plan.edit(object).entry(list).items_mut();
            for entry in std::mem::take(entries) {
                let path = kustomization.resolve(entry.text());
                let new = followers.get(path.as_str()).into_iter().flatten();
                let new: Vec<_> = new.map(|file| sibling(entry.text(), file).into()).collect();
                entries.extend((!deleted.contains(path.as_str())).then_some(entry));
                entries.extend(new);
            }
        }
    }
}
