//! The graph as a Mermaid flowchart.

use super::model::Graph;

const HEAD: &str = "flowchart LR\n";
const CLASSES: &str = "  classDef error stroke:#d1242f,stroke-width:3px\n  \
    classDef warning stroke:#bf8700,stroke-width:3px\n";

pub(super) fn draw(graph: &Graph) -> String {
    format!("{HEAD}{}{CLASSES}", body(graph, "n"))
}

pub(super) fn draw_several(graphs: &[(String, Graph)]) -> String {
    let each = graphs.iter().enumerate().map(|(index, (title, graph))| {
        let body = body(graph, &format!("g{index}n"));
        format!("  subgraph g{index}[\"{}\"]\n{body}  end\n", escape(title))
    });
    format!("{HEAD}{}{CLASSES}", each.collect::<String>())
}

/// `id` starts the identifier of each vertex.
fn body(graph: &Graph, id: &str) -> String {
    let mut text = String::new();
    for (index, vertex) in graph.vertices.iter().enumerate() {
        let lines: Vec<_> = std::iter::once(escape(&vertex.label)).chain(vertex.marks()).collect();
        let class = vertex.faults.last().map(|(severity, _)| format!(":::{}", severity.name()));
        text +=
            &format!("  {id}{index}[\"{}\"]{}\n", lines.join("<br>"), class.unwrap_or_default());
    }
    for (index, vertex) in graph.vertices.iter().enumerate() {
        for link in &vertex.links {
            let (arrow, label) = match &link.broken {
                Some(why) => ("-.-x", format!("{}<br>broken: {}", link.relation, escape(why))),
                None => ("-->", link.relation.into()),
            };
            text += &format!("  {id}{index} {arrow}|\"{label}\"| {id}{}\n", link.to);
        }
    }
    text
}

/// Writes as an entity code whatever Mermaid, Markdown or HTML could take for syntax.
fn escape(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        c if c.is_alphanumeric() || " -./:,()'".contains(c) => c.to_string(),
        c => format!("#{};", u32::from(c)),
    });
    escaped.collect()
}
