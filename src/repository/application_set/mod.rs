//! The Applications that an ApplicationSet generates.

mod clusters;
mod generators;
mod git;
mod template;

use std::sync::Arc;

use serde_json::json;

pub use clusters::{UNKNOWN, is_cluster_secret, stand_ins};

use super::cluster::Cluster;
use super::item::Item;
use super::unit::{Gap, Unit};
use super::{Builder, values};
use crate::source::Source;
use crate::yaml::{self, Node, node};
use generators::Generators;
use template::Templating;

/// Gives `unit` the Applications of `set`. Go templates need a `builder`, unless they only insert.
pub fn expand(
    cluster: Cluster,
    builder: Option<&Builder>,
    set: &Item,
    unit: &mut Unit,
) -> Result<(), Gap> {
    let (spec, shared) = (set.spec(), Arc::new(set.clone()));
    let templating = Templating { is_go: spec["goTemplate"].is_true(), builder };
    let mut generators = Generators { cluster, set, templating, doubt: None };
    for generator in spec["generators"].items() {
        let mut template = spec["template"].clone();
        generator
            .children()
            .for_each(|settings| values::merge(&mut template, &settings["template"]));
        let whole = json!({
            "name": template["metadata"]["name"].to_json(),
            "spec": template["spec"].to_json(),
            "patch": spec["templatePatch"].text(),
        });
        for filled in templating.fill(&whole, &generators.run(generator)?)? {
            let patch = Source::parse(
                "templatePatch",
                filled["patch"].as_str().unwrap_or_default().into(),
            )?;
            let mut node = node!({
                "apiVersion": "argoproj.io/v1alpha1",
                "kind": "Application",
                "metadata": {"name": filled["name"]},
                "spec": filled["spec"],
            });
            values::merge(&mut node, &Node::from(patch.first_document().to_json()));
            let mut item = set.with_node(node);
            item.unknowns.extend(stand_ins(&yaml::flow(&item.node)).map(String::from));
            unit.items.push(Item { generator: Some(Arc::clone(&shared)), ..item });
        }
    }
    unit.uncertainty = unit.uncertainty.take().or(generators.doubt);
    Ok(())
}
