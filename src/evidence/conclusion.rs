//! Observed facts, and the conclusions that are drawn from them.

use std::rc::Rc;

use crate::config::Recipe;
use crate::k8s::permissions::Grant;
use crate::k8s::{Container, Id, Object, Setting};
use crate::yaml::Node;

/// One observed fact.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Evidence {
    pub witness: Witness,
    pub fact: String,
}

/// Where a fact was observed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Witness {
    /// At this byte of the object's source.
    Object {
        id: Id,
        offset: usize,
    },
    /// The recipe of this name.
    Recipe(String),
    Configuration,
}

impl Evidence {
    /// A fact that `node`, a part of `object`, shows.
    pub fn at(object: &Object, node: &Node, fact: impl Into<String>) -> Self {
        let offset = node.span().or(object.node.span()).unwrap_or_default().start;
        Self { witness: Witness::Object { id: object.id, offset }, fact: fact.into() }
    }

    /// A fact about `object` as a whole.
    pub fn of(object: &Object, fact: impl Into<String>) -> Self {
        Self::at(object, &object.node["metadata"]["name"], fact)
    }

    pub fn setting(container: Container, setting: &Setting, fact: &str) -> Self {
        let fact = format!("{} {fact}", setting.name);
        Self::at(container.workload.object, container.node_of(setting), fact)
    }

    pub fn grant(grant: &Grant) -> Self {
        let list = |field: &str| grant.rule[field].strings().collect::<Vec<_>>().join(", ");
        let (role, names) = (grant.role, list("resourceNames"));
        let fact = format!("{role} allows {} on {} {names}", list("verbs"), list("resources"));
        Self::at(role, grant.rule, fact.trim_end())
    }

    pub fn recipe(recipe: &Recipe, fact: impl Into<String>) -> Self {
        Self { witness: Witness::Recipe(recipe.name.clone()), fact: fact.into() }
    }

    pub fn configuration(fact: impl Into<String>) -> Self {
        Self { witness: Witness::Configuration, fact: fact.into() }
    }
}

/// A claim about the install, with the evidence for it and against it. Clones share their data.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Conclusion {
    pub claim: Rc<str>,
    pub supporting: Rc<[Evidence]>,
    pub opposing: Rc<[Evidence]>,
}

impl Conclusion {
    pub fn new(claim: impl AsRef<str>, supporting: impl IntoIterator<Item = Evidence>) -> Self {
        Self {
            claim: claim.as_ref().into(),
            supporting: supporting.into_iter().collect(),
            opposing: Rc::default(),
        }
    }

    pub fn despite(self, opposing: impl IntoIterator<Item = Evidence>) -> Self {
        Self { opposing: opposing.into_iter().collect(), ..self }
    }

    /// That the user asks for something, by this key of the configuration.
    pub fn configured(key: &str) -> Self {
        let evidence = Evidence::configuration(format!("`{key}` is set"));
        Self::new(format!("`{key}` asks for it"), [evidence])
    }

    pub fn evidence(&self) -> impl Iterator<Item = Evidence> {
        self.supporting.iter().chain(self.opposing.iter()).cloned()
    }
}
