//! `render --explain`: each conclusion with its evidence, and each action with its conclusions.

use super::escape::printable;
use super::location::Locator;
use crate::plan::{Action, Report};

pub fn explanation(reports: &[Report], locator: Locator) -> String {
    let lines = reports.iter().flat_map(|report| lines(report, locator));
    lines.map(|line| printable(&line) + "\n").collect()
}

fn lines(report: &Report, locator: Locator) -> Vec<String> {
    let mut lines = vec![report.title.clone()];
    for (index, conclusion) in report.conclusions.iter().enumerate() {
        lines.push(format!("  [{}] {}", index + 1, conclusion.claim));
        for (side, all) in [("for", &conclusion.supporting), ("against", &conclusion.opposing)] {
            lines.extend(
                all.iter().map(|evidence| format!("      {side}: {}", locator.cite(evidence))),
            );
        }
    }
    let cited = |action: &Action| {
        report.conclusions.get_index_of(&action.because).map_or(0, |index| index + 1)
    };
    lines.extend(
        report
            .actions
            .iter()
            .map(|action| format!("  action: {}, by [{}]", action.sentence(), cited(action))),
    );
    match &report.obstacle {
        Some(obstacle) => {
            lines.push(format!("  no action: {}", obstacle.reason));
            lines.extend(
                obstacle
                    .evidence
                    .iter()
                    .map(|evidence| format!("      for: {}", locator.cite(evidence))),
            );
        }
        None if report.actions.is_empty() => lines.push("  no action is needed".into()),
        None => {}
    }
    lines.push(String::new());
    lines
}
