//! Who trusts whom: each chain from a consumer to its CA, with the broken links marked.

mod chains;
mod mermaid;
mod tree;

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::k8s::Id;
use crate::notice::Severity;
use crate::rules::Finding;
use crate::topology::Topology;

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

#[derive(Default)]
struct Graph {
    vertices: Vec<Vertex>,
    /// The consumers, then the Services that none of them calls.
    roots: Vec<usize>,
    by_label: HashMap<String, usize>,
    by_object: HashMap<Id, Vec<usize>>,
    linked: HashSet<(usize, &'static str, usize)>,
}

#[derive(Default)]
struct Vertex {
    label: String,
    links: Vec<Link>,
    /// The rules that it breaks.
    faults: BTreeSet<(Severity, &'static str)>,
}

struct Link {
    relation: &'static str,
    to: usize,
    /// Why the link does not hold in the cluster.
    broken: Option<String>,
}

impl Graph {
    /// The vertex with this label, which is added if it is new.
    fn vertex(&mut self, label: String, object: Option<Id>) -> usize {
        *self.by_label.entry(label).or_insert_with_key(|label| {
            let index = self.vertices.len();
            self.vertices.push(Vertex { label: super::printable(label), ..Vertex::default() });
            if let Some(id) = object {
                self.by_object.entry(id).or_default().push(index);
            }
            index
        })
    }

    fn link(&mut self, from: usize, relation: &'static str, to: usize, broken: Option<&str>) {
        if self.linked.insert((from, relation, to)) {
            let broken = broken.map(super::printable);
            self.vertices[from].links.push(Link { relation, to, broken });
        }
    }

    /// Marks each error and warning on the first of its objects that the graph shows.
    fn mark(&mut self, findings: &[Finding]) {
        for finding in findings.iter().filter(|it| it.severity > Severity::Info) {
            let shown = finding.places().find_map(|place| self.by_object.get(&place.object));
            for &index in shown.into_iter().flatten() {
                self.vertices[index].faults.insert((finding.severity, finding.rule.name));
            }
        }
    }
}

impl Vertex {
    /// Each fault as `error: rule`, the gravest first.
    fn marks(&self) -> impl Iterator<Item = String> {
        self.faults.iter().rev().map(|(severity, rule)| format!("{}: {rule}", severity.name()))
    }
}
