//! The rules find no new error.

use std::collections::HashSet;

use time::OffsetDateTime;

use super::comparison::Comparison;
use crate::change::{Failure, Harm};
use crate::diagnostic::{Evidence, Obstacle, Severity, Witness};
use crate::rules::{self, Finding, Place, Target};
use crate::topology::Topology;

pub fn check(comparison: &Comparison, now: OffsetDateTime) -> Vec<Failure> {
    let errors = |topology: &Topology| {
        let mut findings = rules::check(topology, &Target::default(), now);
        findings.retain(|finding| finding.severity == Severity::Error);
        findings
    };
    let mut new = errors(comparison.after);
    if !new.is_empty() {
        let old: HashSet<_> =
            errors(comparison.before).iter().map(|old| (old.rule.name, old.subject)).collect();
        new.retain(|Finding { rule, subject, .. }| {
            comparison.is_new(*subject) || !old.contains(&(rule.name, comparison.origin(*subject)))
        });
    }
    let evidence = |place: &Place| Evidence {
        witness: Witness::Object { id: place.object, offset: place.span.start },
        fact: place.label.as_str().into(),
    };
    let failures = new.iter().flat_map(|finding| {
        let reason =
            format!("the result would break the rule {}: {}", finding.rule.name, finding.message);
        let remedy = finding.remedy.lines().next().unwrap_or_default().trim_end_matches(':');
        let obstacle = Obstacle::new(reason, remedy).citing(finding.places().map(evidence));
        let subject = &comparison.after.install[finding.subject];
        finding.places().map(move |place| {
            let cause = comparison.origin(place.object);
            comparison.failure(cause, Some(subject), Harm::Certain, obstacle.clone())
        })
    });
    failures.collect()
}
