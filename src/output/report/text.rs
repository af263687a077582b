//! Findings for people: with source snippets, or in brief.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::escape::{detail, printable};
use super::excerpt::{Excerpt, excerpt};
use super::location::Locator;
use crate::k8s::Install;
use crate::plan::Severity;
use crate::rules::{Finding, Place};

pub fn report(findings: &[Finding], locator: Locator) -> String {
    let renderer = Renderer::styled();
    let each = findings.iter().map(|finding| renderer.render(&[group(finding, locator)]) + "\n\n");
    each.collect::<String>() + &count(findings)
}

fn group(finding: &Finding, locator: Locator) -> Group<'static> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let title = level.primary_title(printable(&finding.message)).id(finding.rule.name);
    let mut group =
        show(Group::with_title(title), &finding.place, AnnotationKind::Primary, locator);
    for place in &finding.related {
        group = show(group, place, AnnotationKind::Context, locator);
    }
    let help: Vec<_> = finding.help().lines().map(printable).collect();
    group.element(Level::HELP.message(help.join("\n")))
}

fn show(
    group: Group<'static>,
    place: &Place,
    kind: AnnotationKind,
    locator: Locator,
) -> Group<'static> {
    let (location, label) = (locator.locate(place), printable(&place.label));
    let path = printable(location.file());
    match excerpt(&location, &place.span) {
        Some(Excerpt { text, span }) => {
            let snippet = Snippet::source(text).path(path).line_start(location.line);
            group.element(snippet.annotation(kind.span(span).label(label)))
        }
        None => group
            .element(Origin::path(path).line(location.line))
            .element(Level::NOTE.message(printable(&format!("{}: {label}", location.object)))),
    }
}

/// Plain text with no line numbers, for hosts whose input is not the user's file.
pub fn brief(findings: &[Finding], install: &Install) -> String {
    let mut text = String::new();
    for finding in findings {
        let (severity, rule) = (finding.severity.name(), finding.rule.name);
        text += &format!("{severity}[{rule}]: {}\n", printable(&finding.message));
        for (index, place) in finding.places().enumerate() {
            let object = &install[place.object];
            let file = object.file.map(|file| format!(" ({file})")).unwrap_or_default();
            let label = if index == 0 { "in" } else { "see" };
            text += &detail(label, &printable(&format!("{object}{file}: {}", place.label)));
        }
        text += &detail("help", finding.help());
    }
    text + &count(findings)
}

/// The closing line, such as `2 errors, 1 warning`.
pub fn count(findings: &[Finding]) -> String {
    let counted = [Severity::Error, Severity::Warning, Severity::Info].map(|severity| {
        let count = findings.iter().filter(|finding| finding.severity == severity).count();
        let plural = if count == 1 || severity == Severity::Info { "" } else { "s" };
        (count > 0).then(|| format!("{count} {}{plural}", severity.name()))
    });
    let counts = counted.into_iter().flatten().collect::<Vec<_>>().join(", ");
    match findings.iter().filter(|finding| finding.fixed_by_render).count() {
        _ if findings.is_empty() => "no findings\n".into(),
        0 => format!("{counts}\n"),
        fixed => format!("{counts}; `certwire render` fixes {fixed}\n"),
    }
}
