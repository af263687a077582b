//! Who trusts whom: each chain from a consumer to its CA, with the broken links marked.

mod chains;
mod mermaid;
mod model;
mod tree;

use crate::rules::Finding;
use crate::topology::Topology;
use model::Graph;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum GraphFormat {
    /// An indented tree
    Tree,
    /// A Mermaid flowchart
    Mermaid,
}

pub fn graph(format: GraphFormat, topology: &Topology, findings: &[Finding]) -> String {
    let mut graph = chains::build(topology);
    graph.mark(findings);
    match format {
        GraphFormat::Tree => tree::draw(&graph),
        GraphFormat::Mermaid => mermaid::draw(&graph),
    }
}
