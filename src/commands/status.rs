//! `status`: what the API server of a live cluster trusts, and whether a cut-over can go on.

use std::time::{Duration, Instant};

use serde_json::json;
use time::OffsetDateTime;

use super::output::{Output, Stdout};
use crate::cluster::{self, Cluster, Listing, Login, Unlisted};
use crate::diagnostic::Severity;
use crate::error::Result;
use crate::installs::{Access, Job, Settings, Setup};
use crate::output::report::coverage::{InstallRef, Status};
use crate::output::report::status::{self, Cutover, Row};
use crate::output::report::{Coverage, Diagnostic, Format, github, markdown, sarif, text};
use crate::repository::Gap;
use crate::rules;
use crate::topology::live::Live;

/// The least time between two looks at the cluster.
const PAUSE: Duration = Duration::from_secs(2);

pub struct StatusOptions<'a> {
    pub login: Login<'a>,
    /// Only the servers in this namespace are examined.
    pub namespace: Option<&'a str>,
    pub wait: Duration,
    pub format: Format,
    /// Findings below this severity are left out.
    pub least: Severity,
    /// That of the terminal.
    pub width: Option<usize>,
    pub progress: &'a dyn Fn(&str),
}

/// The result of one look at the cluster.
struct Look {
    rows: Vec<Row>,
    cutovers: Vec<Cutover>,
    findings: Vec<Diagnostic>,
    coverage: Coverage,
    /// The first thing that is not well.
    trouble: Option<String>,
}

pub fn status(settings: &Settings, options: &StatusOptions) -> Result<Output> {
    let setup = settings.setup(settings.load(settings.given()?)?)?;
    let (cluster, start) = (Cluster::new(&options.login)?, Instant::now());
    let mut last = look(&cluster, &setup, options);
    // A cluster that has answered once gets the rest of the time to answer again.
    let has_answered = last.is_ok();
    let mut pause = start.elapsed();
    while has_answered && start.elapsed() < options.wait {
        let trouble = last.as_ref().map_or_else(|it| Some(it.to_string()), |it| it.trouble.clone());
        let Some(trouble) = trouble else { break };
        (options.progress)(&format!("waiting: {trouble}"));
        // A cluster that is slow to list is left alone for as long.
        std::thread::sleep(pause.max(PAUSE).min(options.wait.saturating_sub(start.elapsed())));
        let began = Instant::now();
        last = look(&cluster, &setup, options);
        pause = began.elapsed();
    }
    (options.progress)("");
    Ok(last?.output(options))
}

fn look(cluster: &Cluster, setup: &Setup, options: &StatusOptions) -> Result<Look> {
    let StatusOptions { namespace, progress, .. } = *options;
    let Listing { input, mut observed, unlisted } =
        cluster::list(cluster, namespace, &setup.config.cert_manager_namespace, progress)?;
    Job::run(setup, &input, Access::Read, |job| {
        let servers =
            Live::new(job.topology, &observed, namespace, OffsetDateTime::now_utc()).servers;
        let dials = servers.into_iter().flat_map(|server| server.dials).collect();
        observed.handshakes = Some(cluster::handshakes(cluster, dials, progress));
        let now = OffsetDateTime::now_utc();
        let live = Live::new(job.topology, &observed, namespace, now);

        let (findings, coverage) =
            (rules::check_live(&live, now), coverage(&live, &unlisted, namespace));
        let mut cutovers: Vec<_> = live.cutovers().into_iter().map(Cutover::from).collect();
        if cutovers.is_empty() && job.config.cutover == Some(1) {
            cutovers.push(Cutover::not_begun());
        }
        let failing = findings.iter().find(|it| it.severity >= job.fail_on());
        let trouble = (cutovers.iter().flat_map(|it| &it.waiting_for).next())
            .map(|wait| format!("until {wait}"))
            .or(failing.map(|finding| finding.message.clone()))
            .or(coverage.groups().into_iter().next().map(|group| group.sentence));
        let diagnostic = |finding| Diagnostic::new(finding, |place| job.locator().position(place));
        let findings = findings.iter().map(diagnostic).collect();
        Ok(Look {
            rows: status::rows(&live, namespace.is_none()),
            cutovers,
            findings,
            coverage,
            trouble,
        })
    })
}

fn coverage(live: &Live, unlisted: &[Unlisted], only: Option<&str>) -> Coverage {
    let mut coverage = Coverage::default();
    let part =
        |kind, name: &str| InstallRef { kind, name: name.into(), file: name.into(), line: 1 };
    for Unlisted { kind, namespace, reason } in unlisted {
        let place = match &**namespace {
            "" => part("kind", kind),
            name => part("namespace", name),
        };
        let status = if namespace.is_empty() { Status::Skipped } else { Status::Partial };
        coverage.miss(place, status, Gap::Unsupported(reason.clone()));
    }
    // A mistyped namespace must not pass a gate.
    if let Some(name) = only.filter(|_| live.servers.is_empty()) {
        let reason = "no webhook or aggregated API is served from it".into();
        coverage.miss(part("namespace", name), Status::Skipped, Gap::Unsupported(reason));
    }
    for server in &live.servers {
        let name = server.server.endpoint.qualified_name();
        match server.gaps.first() {
            Some(reason) => {
                coverage.miss(
                    part("server", &name),
                    Status::Partial,
                    Gap::Unsupported(reason.clone()),
                );
            }
            None => coverage.examined.push(part("server", &name)),
        }
    }
    coverage
}

impl Look {
    fn output(self, options: &StatusOptions) -> Output {
        let Self { rows, cutovers, mut findings, coverage, trouble } = self;
        findings.retain(|finding| finding.severity >= options.least);
        let guidance = || cutovers.iter().map(Cutover::text).collect::<String>();
        let stdout = match options.format {
            Format::Text => Stdout::Text(
                status::table(&rows, options.width)
                    + &guidance()
                    + &text::report(&findings, &coverage),
            ),
            Format::Json => {
                let mut report = coverage.json_with("findings", findings);
                (report["calls"], report["cutovers"]) = (json!(rows), json!(cutovers));
                Stdout::Json(report)
            }
            Format::Sarif => Stdout::Json(sarif::report(&findings, &coverage)),
            Format::Markdown => Stdout::Text(
                markdown::block(&(status::table(&rows, None) + &guidance()))
                    + &markdown::report(&findings, &coverage),
            ),
            Format::Github => Stdout::Text(guidance() + &github::report(&findings, &coverage)),
        };
        Output { failed: trouble.is_some(), ..stdout.into() }
    }
}
