//! Notices and findings as the `results` of a ResourceList.

use serde_json::json;

use super::escape::printable;
use super::location::Locator;
use super::notices::details;
use crate::plan::Notice;
use crate::rules::Finding;
use crate::yaml::{Node, node};

pub fn results(notices: &[Notice], findings: &[Finding], locator: Locator) -> Vec<Node> {
    let of_finding = |finding: &Finding| {
        let notice = Notice::info(Some(finding.subject), &finding.message);
        let notice = Notice { severity: finding.severity, ..notice }.with("help", finding.help());
        let mut result = result(&notice, locator);
        result.set("tags", json!({"rule": finding.rule.name}));
        result
    };
    notices
        .iter()
        .map(|notice| result(notice, locator))
        .chain(findings.iter().map(of_finding))
        .collect()
}

fn result(notice: &Notice, locator: Locator) -> Node {
    let message = format!("{}\n{}", printable(&notice.message), details(notice, locator));
    let mut result = node!({"message": message.trim_end(), "severity": notice.severity.name()});
    let Some(object) = notice.subject.map(|id| &locator.install[id]) else { return result };
    let mut reference = node!({
        "apiVersion": object.node["apiVersion"].text(),
        "kind": object.kind_name(),
        "name": object.name,
    });
    if !object.written_namespace().is_empty() {
        reference.set("namespace", object.written_namespace());
    }
    result.set("resourceRef", reference);
    if let Some(path) = object.file {
        let mut file = json!({"path": path});
        let index = ["internal.config.kubernetes.io/index", "config.kubernetes.io/index"]
            .into_iter()
            .find_map(|key| object.annotation(key)?.parse::<u32>().ok());
        if let Some(index) = index {
            file["index"] = index.into();
        }
        result.set("file", file);
    }
    result
}
