//! Who trusts whom: each chain from a consumer to its CA, with the broken links marked.

mod chains;
mod mermaid;
mod model;
mod tree;

use crate::rules::Finding;
use crate::topology::Topology;
use model::Graph;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GraphFormat {
    Tree,
    Mermaid,
}

pub fn marked_graph(topology: &Topology, findings: &[Finding]) -> Graph {
    let mut graph = chains::build(topology);
    graph.mark(findings);
    graph
}

pub fn graph(format: GraphFormat, graph: &Graph) -> String {
    match format {
        GraphFormat::Tree => tree::draw(graph),
        GraphFormat::Mermaid => mermaid::draw(graph),
    }
}

/// The graphs of several installs, each under its title. Empty ones are left out.
pub fn graphs(format: GraphFormat, mut graphs: Vec<(String, Graph)>) -> String {
    graphs.retain(|(_, graph)| !graph.roots.is_empty());
    let titled = |(title, graph): &(String, Graph)| {
        format!("# {}\n{}\n", super::escape::printable(title), tree::draw(graph))
    };
    match format {
        _ if graphs.is_empty() => graph(format, &Graph::default()),
        GraphFormat::Tree => graphs.iter().map(titled).collect(),
        GraphFormat::Mermaid => mermaid::draw_several(&graphs),
    }
}
