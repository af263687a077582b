//! All installs of a repository, and the order in which their hosts apply them.

use std::collections::{BTreeSet, HashMap};

use super::definition::Definition;
use super::unit::Unit;
use crate::multimap::MultiMap;

pub struct Fleet<'a> {
    pub units: &'a [Unit],
    by_id: HashMap<&'a str, &'a Unit>,
    children: MultiMap<&'a str, &'a Unit>,
    by_cluster: MultiMap<(&'a str, &'a str), &'a Unit>,
    /// By cluster, those that install cert-manager.
    installers: MultiMap<(&'a str, &'a str), &'a Unit>,
    /// By entry, and by the kind, namespace and name of their definition.
    by_name: HashMap<(&'a str, &'a str, &'a str, &'a str), &'a Unit>,
}

/// How far an install has come on a new cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Milestone {
    Applied,
    Ready,
}

impl<'a> Fleet<'a> {
    pub fn new(units: &'a [Unit]) -> Self {
        let named = |unit: &'a Unit| {
            let definition = unit.definition.as_ref()?;
            Some((
                (&*unit.entry, unit.kind.name(), definition.namespace(), definition.name()),
                unit,
            ))
        };
        let in_clusters = || units.iter().map(|unit| (unit.cluster(), unit));
        Self {
            units,
            by_id: units.iter().map(|unit| (&*unit.id, unit)).collect(),
            children: units
                .iter()
                .filter_map(|unit| Some((unit.parent.as_deref()?, unit)))
                .collect(),
            by_cluster: in_clusters().collect(),
            installers: in_clusters().filter(|(_, unit)| unit.installs_cert_manager()).collect(),
            by_name: units.iter().filter_map(named).collect(),
        }
    }

    pub fn get(&self, id: &str) -> Option<&'a Unit> {
        self.by_id.get(id).copied()
    }

    pub fn parent(&self, unit: &Unit) -> Option<&'a Unit> {
        self.get(unit.parent.as_deref()?)
    }

    /// The install that deploys `unit`, the one that deploys that, and so on.
    pub fn ancestors(&self, unit: &Unit) -> impl Iterator<Item = &'a Unit> + use<'a, '_> {
        std::iter::successors(self.parent(unit), |unit| self.parent(unit))
    }

    /// `unit` and all that it deploys.
    pub fn subtree(&self, unit: &'a Unit) -> Vec<&'a Unit> {
        let below = self.children.get(&&*unit.id).iter().flat_map(|child| self.subtree(child));
        [unit].into_iter().chain(below).collect()
    }

    /// The installs that go to the same cluster as `unit`.
    pub fn cluster_of(&self, unit: &'a Unit) -> &[&'a Unit] {
        self.by_cluster.get(&unit.cluster())
    }

    /// Those of them that install cert-manager.
    pub fn cert_manager_of(&self, unit: &'a Unit) -> &[&'a Unit] {
        self.installers.get(&unit.cluster())
    }

    /// `unit` if it is a Flux Kustomization, or else the nearest above it.
    pub fn flux_kustomization(&self, unit: &'a Unit) -> Option<&'a Unit> {
        let mut all = [unit].into_iter().chain(self.ancestors(unit));
        all.find(|unit| unit.is(Definition::FluxKustomization))
    }

    /// The unit that this entry of the `dependsOn` of `unit` would mean.
    pub fn dependency(&self, unit: &Unit, namespace: Option<&str>, name: &str) -> Option<&'a Unit> {
        let namespace = namespace.unwrap_or(unit.definition.as_ref()?.namespace());
        self.by_name.get(&(&*unit.entry, unit.kind.name(), namespace, name)).copied()
    }

    /// What must have happened by the time that `unit` reaches `milestone`, that included. Units
    /// are given by `id`.
    pub fn needs(&self, unit: &'a Unit, milestone: Milestone) -> BTreeSet<(&'a str, Milestone)> {
        let (mut needed, mut pending) = (BTreeSet::new(), vec![(unit, milestone)]);
        while let Some((unit, milestone)) = pending.pop() {
            if !needed.insert((&*unit.id, milestone)) {
                continue;
            }
            if milestone == Milestone::Ready {
                pending.push((unit, Milestone::Applied));
                pending.extend(self.awaited_children(unit).map(|child| (child, Milestone::Ready)));
                continue;
            }
            pending.extend(self.parent(unit).map(|parent| (parent, Milestone::Applied)));
            let listed = unit.definition.iter().flat_map(|it| it.spec()["dependsOn"].items());
            let found = listed.filter_map(|it| {
                self.dependency(unit, it["namespace"].as_str(), it["name"].text())
            });
            pending.extend(found.map(|dependency| (dependency, Milestone::Ready)));
        }
        needed
    }

    /// The children that a Flux Kustomization waits for, before it says that it is Ready.
    fn awaited_children(&self, unit: &'a Unit) -> impl Iterator<Item = &'a Unit> {
        let spec = unit.definition.as_ref().map(|definition| definition.spec());
        let is_awaited = move |child: &&Unit| {
            let name = child.definition.as_ref().map_or("", |definition| definition.name());
            let is_checked =
                |checks: &[crate::yaml::Node]| checks.iter().any(|it| it["name"].text() == name);
            spec.is_some_and(|spec| {
                spec["wait"].is_true() || is_checked(spec["healthChecks"].items())
            })
        };
        self.children.get(&&*unit.id).iter().copied().filter(is_awaited)
    }
}
