//! Fills in a scaffold's markers for a Service that the API server does not call.

use crate::change::Verb;
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::placeholder;
use crate::plan::engine::wiring::Wiring;
use crate::topology::Marked;
use crate::yaml::Node;

pub fn fill(wiring: &mut Wiring, Marked { object, hosts, service }: &Marked) -> Attempt {
    wiring.report.headline = "filled in its placeholders";
    let evidence = Evidence::at(object, hosts[0], "this is a placeholder");
    let Some(service) = service.filter(|service| !service.namespace.is_empty()) else {
        let reason = "it has a placeholder for a Service, and no single one in the input fits";
        return Err(Obstacle::new(reason, "write that Service's host name").citing([evidence]));
    };
    let because = Conclusion::new(format!("only {service} can be meant"), [evidence]);
    let fill =
        |host: &Node| placeholder::fill_markers(host.text(), service.name, service.namespace);
    let description = format!("names {}", fill(hosts[0]));
    wiring.edit(Verb::Edit, object, &description, &because, |draft| {
        replace(draft.entry("spec"), &|node| hosts.contains(&node).then(|| fill(node)));
    });
    Ok(())
}

/// Gives each value in `node` the text that `new` has for it, if any.
fn replace(node: &mut Node, new: &dyn Fn(&Node) -> Option<String>) {
    if let Some(text) = new(node) {
        return node.assign(text);
    }
    if node.is_sequence() {
        return node.items_mut().iter_mut().for_each(|item| replace(item, new));
    }
    let fields: Vec<_> = node.entries().map(|(field, _)| field.to_owned()).collect();
    fields.iter().for_each(|field| replace(node.entry(field), new));
}
