//! The parameters that each kind of generator gives a template.

use serde_json::{Value, json};

use super::clusters::{self, UNKNOWN};
use super::git;
use super::template::{Templating, flattened};
use crate::k8s::Answer;
use crate::k8s::selector::{self, Labels};
use crate::repository::cluster::Cluster;
use crate::repository::item::Item;
use crate::repository::unit::Gap;
use crate::repository::values;
use crate::source::Source;
use crate::yaml::{self, Node};

/// A matrix that would generate more is not expanded.
const MAX_APPLICATIONS: usize = 10_000;

pub struct Generators<'a> {
    pub cluster: Cluster<'a>,
    pub set: &'a Item,
    pub templating: Templating<'a>,
    /// Why a real cluster may get other Applications than the unknown one.
    pub doubt: Option<String>,
}

impl Generators<'_> {
    pub fn run(&mut self, generator: &Node) -> Result<Vec<Value>, Gap> {
        let found = generator.entries().find(|(key, _)| *key != "selector");
        let (kind, settings) = found.ok_or_else(|| Gap::Failed("a generator is empty".into()))?;
        let mut all = match kind {
            "list" => list(settings)?,
            "git" => git::parameters(self.cluster, self.set, settings)?,
            "clusters" if !settings["flatList"].is_true() => self.clusters(&settings["selector"]),
            "matrix" => self.matrix(settings["generators"].items())?,
            "merge" => self.merge(settings)?,
            _ => return Err(Gap::Unsupported(format!("its `{kind}` generator is not evaluated"))),
        };
        if settings["values"].is_mapping() {
            let values = self.templating.fill(&settings["values"].to_json(), &all)?;
            all.iter_mut().zip(values).for_each(|(one, values)| one["values"] = values);
        }
        all.retain(|one| {
            let labels = Node::from(Value::from_iter(flattened(one)));
            is_unknown(one) || selects(&generator["selector"], &labels)
        });
        Ok(all)
    }

    fn clusters(&mut self, wanted: &Node) -> Vec<Value> {
        let secrets = &self.cluster.identity.argocd_clusters;
        if secrets.is_empty() {
            let text = yaml::flow(self.set.spec());
            if self.templating.is_go
                && ["if ", "with ", "range "].iter().any(|word| {
                    text.split("{{")
                        .skip(1)
                        .any(|it| it.trim_start_matches(['-', ' ']).starts_with(word))
                })
            {
                self.doubt =
                    Some("its template has conditions, and the repository shows no cluster".into());
            }
            return vec![clusters::unknown(self.set)];
        }
        let mut all: Vec<_> = secrets.iter().map(clusters::known).collect();
        all.retain(|one| selects(wanted, &one["metadata"]["labels"].clone().into()));
        let own = clusters::own();
        let selects_all = wanted.children().all(|it| it.children().next().is_none());
        if selects_all && all.iter().all(|one| one["server"] != own["server"]) {
            all.push(own);
        }
        all
    }

    /// The second generator may use the parameters of the first.
    fn matrix(&mut self, generators: &[Node]) -> Result<Vec<Value>, Gap> {
        let [first, second] = generators else {
            return Err(Gap::Failed("its `matrix` needs two generators".into()));
        };
        // Its `values` and `template` are filled in later, with its own parameters too.
        let (mut early, mut late) = (second.to_json(), Value::Null);
        for settings in early.as_object_mut().into_iter().flat_map(|it| it.values_mut()) {
            late = settings.as_object_mut().and_then(|it| it.remove("values")).unwrap_or(late);
        }
        let (left, mut all) = (self.run(first)?, Vec::new());
        for (one, generator) in left.iter().zip(self.templating.fill(&early, &left)?) {
            all.extend(self.run(&generator.into())?.iter().map(|other| merged(other, one)));
            if all.len() > MAX_APPLICATIONS {
                return Err(Gap::Unsupported(format!(
                    "it has over {MAX_APPLICATIONS} Applications"
                )));
            }
        }
        let values = self.templating.fill(&late, &all)?.into_iter();
        let with_values = |(one, values)| merged(&json!({"values": values}), &one);
        Ok(all.into_iter().zip(values).map(with_values).collect())
    }

    /// Each later generator overrides those results of the first that have the same keys.
    fn merge(&mut self, settings: &Node) -> Result<Vec<Value>, Gap> {
        let Some((base, others)) = settings["generators"].items().split_first() else {
            return Ok(Vec::new());
        };
        let key = |one: &Value| {
            let flat = flattened(one);
            Vec::from_iter(settings["mergeKeys"].strings().map(|key| flat.get(key).cloned()))
        };
        let mut all = self.run(base)?;
        for generator in others {
            let overrides = self.run(generator)?;
            for one in &mut all {
                let matching = overrides.iter().find(|other| key(other) == key(one));
                let new = matching.map(|other| merged(one, other));
                if !is_unknown(one) {
                    *one = new.unwrap_or(one.take());
                } else if new.map_or(!overrides.is_empty(), |new| new != *one) {
                    self.doubt = Some("its `merge` gives some clusters other values, and the repository shows no cluster".into());
                    // The template may need a value that only these give.
                    *one = matching.map_or(one.clone(), |other| merged(other, one));
                }
            }
        }
        Ok(all)
    }
}

fn list(settings: &Node) -> Result<Vec<Value>, Gap> {
    let more = Source::parse("elementsYaml", settings["elementsYaml"].text().into())?;
    let elements = settings["elements"].items().iter().chain(more.first_document().items());
    Ok(elements.filter(|element| element.is_mapping()).map(Node::to_json).collect())
}

fn selects(wanted: &Node, labels: &Node) -> bool {
    selector::selects(wanted, &Labels::of(labels)) != Answer::No
}

fn is_unknown(parameters: &Value) -> bool {
    parameters["project"].as_str().is_some_and(|project| project.starts_with(UNKNOWN))
}

fn merged(base: &Value, over: &Value) -> Value {
    let mut node = Node::from(base.clone());
    values::merge(&mut node, &over.clone().into());
    node.to_json()
}
