//! Findings for people: with source snippets, or in brief.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::coverage::Coverage;
use super::diagnostic::Diagnostic;
use super::escape::{detail, lines};
use super::excerpt::Excerpt;
use super::location::Position;
use super::messages::Messages;
use crate::diagnostic::Severity;
use crate::k8s::Install;
use crate::printable::printable;
use crate::rules::Finding;

/// The text always has ANSI styles, for the caller to strip.
pub fn report(findings: &[Diagnostic], coverage: &Coverage) -> String {
    let renderer = Renderer::styled();
    let each = findings.iter().map(|finding| renderer.render(&[group(finding)]) + "\n\n");
    each.collect::<String>() + &closing(findings, coverage) + &coverage.text()
}

fn group(finding: &Diagnostic) -> Group<'_> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let title = level.primary_title(printable(&finding.message)).id(finding.rule);
    let mut group = show(Group::with_title(title), &finding.place, AnnotationKind::Primary);
    for place in &finding.related {
        // All places in a chart are shown at its release, and one snippet of that is enough.
        let is_again = !finding.installs.is_empty()
            && (&place.file, place.line, place.column)
                == (&finding.place.file, finding.place.line, finding.place.column);
        group = match is_again {
            true => group.element(Level::NOTE.message(printable(&place.label))),
            false => show(group, place, AnnotationKind::Context),
        };
    }
    if !finding.installs.is_empty() {
        let installs = printable(&format!("in {}", finding.installs.join(", ")));
        group = group.element(Level::NOTE.message(installs));
    }
    group.element(Level::HELP.message(lines(&finding.help).join("\n")))
}

fn show<'a>(group: Group<'a>, place: &'a Position, kind: AnnotationKind) -> Group<'a> {
    let (path, label) = (printable(&place.file), printable(&place.label));
    match &place.excerpt {
        Some(Excerpt { text, span }) => {
            let snippet = Snippet::source(text).path(path).line_start(place.line);
            group.element(snippet.annotation(kind.span(span.clone()).label(label)))
        }
        None => group
            .element(Origin::path(path).line(place.line))
            .element(Level::NOTE.message(printable(&format!("{}: {label}", place.object)))),
    }
}

/// Plain text with no line numbers, for hosts whose input is not the user's file.
pub fn brief(findings: &[Finding], install: &Install) -> Messages {
    let mut messages = Messages::default();
    for finding in findings {
        let (severity, rule) = (finding.severity.name(), finding.rule.name);
        let mut text = format!("{severity}[{rule}]: {}\n", printable(&finding.message));
        for (index, place) in finding.places().enumerate() {
            let object = &install[place.object];
            let file = object.file.map(|file| format!(" ({file})")).unwrap_or_default();
            let label = if index == 0 { "in" } else { "see" };
            text += &detail(label, &format!("{object}{file}: {}", place.label));
        }
        messages += Messages::lines(finding.severity, text + &detail("help", finding.help()));
    }
    let all = findings.iter().map(|finding| (finding.severity, finding.fixed_by_render));
    messages + Messages::info(count(all.collect(), &Coverage::default()))
}

/// The line after the findings, such as `2 errors, 1 warning`.
pub fn closing(findings: &[Diagnostic], coverage: &Coverage) -> String {
    let all = findings.iter().map(|finding| (finding.severity, finding.fixed_by_render));
    count(all.collect(), coverage)
}

/// Each finding is its severity, and whether a render fixes it.
fn count(findings: Vec<(Severity, bool)>, coverage: &Coverage) -> String {
    let counted = [Severity::Error, Severity::Warning, Severity::Info].map(|severity| {
        let count = findings.iter().filter(|finding| finding.0 == severity).count();
        let plural = if count == 1 || severity == Severity::Info { "" } else { "s" };
        (count > 0).then(|| format!("{count} {}{plural}", severity.name()))
    });
    let counts = counted.into_iter().flatten().collect::<Vec<_>>().join(", ");
    match findings.iter().filter(|(_, is_fixed)| *is_fixed).count() {
        _ if findings.is_empty() && coverage.missed.is_empty() => "no findings\n".into(),
        _ if coverage.has_missed_all() => "nothing was examined, for these reasons:\n".into(),
        _ if findings.is_empty() => "nothing was found, but not everything was examined\n".into(),
        0 => format!("{counts}\n"),
        fixed => format!("{counts}; `{}` fixes {fixed}\n", coverage.render_command()),
    }
}
