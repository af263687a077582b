//! A transaction on a plan.

use super::{Addition, Plan};
use crate::k8s::{Id, Install, Kind, Object};
use crate::yaml::Node;

/// A part of a plan that is kept whole or dropped whole.
pub struct Change<'p> {
    install: &'p Install<'p>,
    base: &'p Plan,
    plan: Plan,
}

impl<'p> Change<'p> {
    pub fn new(install: &'p Install<'p>, base: &'p Plan) -> Self {
        Self { install, base, plan: Plan::default() }
    }

    pub fn edit(&mut self, object: &Object) -> &mut Node {
        self.plan.edits.entry(object.id).or_insert_with(|| self.base.current(object).clone())
    }

    pub fn remove(&mut self, object: &Object) {
        self.plan.removals.insert(object.id);
    }

    pub fn is_removed(&self, object: &Object) -> bool {
        self.plan.removals.contains(&object.id) || self.base.removals.contains(&object.id)
    }

    pub fn add(&mut self, node: Node, beside: Id) {
        let addition = Addition { node, beside };
        self.plan.added.insert((
            addition.kind(),
            addition.namespace().into(),
            addition.name().into(),
        ));
        self.plan.additions.push(addition);
    }

    /// An object that this change adds.
    pub fn added(&mut self, kind: Kind, namespace: &str, name: &str) -> Option<&mut Node> {
        let same =
            |it: &&mut Addition| (it.kind(), it.namespace(), it.name()) == (kind, namespace, name);
        self.plan.additions.iter_mut().find(same).map(|addition| &mut addition.node)
    }

    /// Whether an object of this identity will be in the output.
    pub fn is_taken(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        let identity = (kind, namespace.into(), name.into());
        self.install.get(kind, namespace, name).is_some_and(|object| !self.is_removed(object))
            || self.plan.added.contains(&identity)
            || self.base.added.contains(&identity)
    }

    pub fn finish(mut self) -> Plan {
        self.plan.edits.retain(|&id, draft| draft != self.base.current(&self.install[id]));
        self.plan
    }
}
