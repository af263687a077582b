//! The objects beside a release that belong to its install: a chart cannot be given a Certificate,
//! so one is often deployed next to it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::generated::RELEASE_ANNOTATION;
use super::item::Item;
use super::part::Part;
use super::unit::Unit;
use crate::k8s::{INJECT_CA_FROM, Kind, cert_manager};
use crate::yaml::Node;

/// Moves what certwire generated for each release to that release, or drops it if `is_bare`.
/// Then adds the cluster's Certificates and issuers that the release refers to.
pub fn attach(units: &mut [Unit], is_bare: bool) {
    let owners: HashMap<_, _> = (units.iter().enumerate())
        .filter_map(|(index, unit)| match &unit.parts[..] {
            [Part::Helm(release)] => Some((
                (unit.parent.clone()?, format!("{}/{}", release.namespace, release.name)),
                index,
            )),
            _ => None,
        })
        .collect();
    let (mut issuance, mut generated) = (HashMap::<_, Vec<Item>>::new(), Vec::new());
    for unit in units.iter_mut() {
        for item in std::mem::take(&mut unit.items) {
            let release = item.annotation(RELEASE_ANNOTATION);
            match release.and_then(|release| owners.get(&(unit.id.clone(), release.into()))) {
                Some(&owner) => generated.push((owner, item)),
                None => {
                    if is_issuance(&item) && !item.namespace().is_empty() {
                        issuance.entry(unit.entry.clone()).or_default().push(item.clone());
                    }
                    unit.items.push(item);
                }
            }
        }
    }
    for (owner, item) in generated {
        units[owner].beside.extend(item.file().map(String::from));
        if !is_bare {
            add(&mut units[owner], item);
        }
    }
    for &index in owners.values() {
        let unit = &mut units[index];
        let candidates = issuance.get(&unit.entry).map_or(&[][..], Vec::as_slice);
        while let Some(found) = referred_to(unit, candidates) {
            add(unit, found.clone());
        }
    }
}

/// Gives each unit the Deployments of cert-manager in its cluster, and the ConfigMaps beside those.
pub fn attach_cert_manager(units: &mut [Unit]) {
    let mut found = HashMap::<_, Vec<Item>>::new();
    for unit in units.iter() {
        let is_program =
            |item: &&Item| item.kind() == Kind::Deployment && cert_manager::is_part(&item.node);
        let homes: HashSet<_> = unit.items.iter().filter(is_program).map(Item::namespace).collect();
        let is_beside =
            |item: &Item| item.kind() == Kind::ConfigMap && homes.contains(item.namespace());
        let items = unit.items.iter().filter(|item| is_program(item) || is_beside(item));
        let cluster = (unit.entry.clone(), unit.destination.clone());
        found
            .entry(cluster)
            .or_default()
            .extend(items.map(|item| item.in_namespace(&unit.namespace)));
    }
    let found: HashMap<_, Arc<[Item]>> =
        found.into_iter().map(|(key, all)| (key, all.into())).collect();
    for unit in units {
        unit.cert_manager = Arc::clone(&found[&(unit.entry.clone(), unit.destination.clone())]);
    }
}

fn add(release: &mut Unit, item: Item) {
    release.items.push(Item { part: None, ..item });
}

fn is_issuance(item: &Item) -> bool {
    matches!(item.kind(), Kind::Certificate | Kind::Issuer)
}

/// A candidate that the unit refers to and does not have.
fn referred_to<'a>(unit: &Unit, candidates: &'a [Item]) -> Option<&'a Item> {
    let is_missing = |other: &&Item| {
        let is_it = |item: &Item| (item.kind(), item.name()) == (other.kind(), other.name());
        other.namespace() == unit.namespace && !unit.items.iter().any(is_it)
    };
    let mut missing = candidates.iter().filter(is_missing).peekable();
    missing.peek()?;
    let mut names = HashSet::new();
    unit.items.iter().for_each(|item| references(&item.node, &mut names));
    missing.find(|other| match other.kind() {
        Kind::Issuer => names.contains(&(Kind::Issuer, other.name())),
        _ => {
            names.contains(&(Kind::Secret, other.spec()["secretName"].text()))
                || names.contains(&(Kind::Certificate, other.name()))
        }
    })
}

fn references<'a>(node: &'a Node, names: &mut HashSet<(Kind, &'a str)>) {
    for (key, value) in node.entries() {
        names.extend(match key {
            "secretName" => Some((Kind::Secret, value.text())),
            "secret" => Some((Kind::Secret, value["name"].text())),
            "issuerRef" => Some((Kind::Issuer, value["name"].text())),
            INJECT_CA_FROM => {
                value.text().split_once('/').map(|(_, name)| (Kind::Certificate, name))
            }
            _ => None,
        });
    }
    node.children().for_each(|child| references(child, names));
}
