//! What `status` prints before its findings: a table of the calls, and each cut-over's next step.

use indexmap::IndexMap;
use serde::Serialize;
use time::format_description::well_known::Rfc3339;

use super::escape::detail;
use crate::k8s::{Consumer, Kind};
use crate::printable::printable;
use crate::topology::live::{Live, LiveCall, LiveServer, Outcome, Progress};

const HEADINGS: [&str; 5] = ["SERVER", "CALLED BY", "VERIFIES", "RENEWED BY", "EXPIRES"];
/// A column is never cut to fewer characters.
const MIN_WIDTH: usize = 14;
const GAP: &str = "  ";

/// One consumer's calls to one server. Its fields are those of `status --format json`.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// `NAMESPACE/SERVICE`, or the host of a `url`.
    server: String,
    consumer: String,
    #[serde(skip)]
    caller: String,
    verifies: &'static str,
    renewed_by: Option<String>,
    expires: Option<String>,
    first_to_expire: Option<&'static str>,
}

/// A group in a cut-over. Its fields are those of `status --format json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cutover {
    services: Vec<String>,
    stage: Option<u8>,
    pub waiting_for: Vec<String>,
}

/// `has_urls` adds the calls that go to no Service.
pub fn rows(live: &Live, has_urls: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for server in &live.servers {
        let mut by_consumer = IndexMap::<_, Vec<_>>::new();
        for call in &server.calls {
            by_consumer.entry(call.consumer.object.id).or_default().push(call);
        }
        rows.extend(by_consumer.values().map(|calls| Row::of_calls(server, calls)));
    }
    for consumer in live.topology.facts.consumers.iter().filter(|_| has_urls) {
        let direct = consumer.calls.iter().filter(|call| call.service.is_none());
        // A URL's path or user may hold a token.
        let host = |url: &str| Some(url.split('/').nth(2)?.rsplit('@').next()?.to_owned());
        let hosts = direct.map(|call| host(call.node["url"].text()));
        let hosts = hosts.map(|host| host.unwrap_or_else(|| "default/kubernetes".into()));
        rows.extend(hosts.map(|host| Row::new(host, consumer, "not dialled")));
    }
    rows.sort();
    rows.dedup();
    rows
}

impl Row {
    fn new(server: String, consumer: &Consumer, verifies: &'static str) -> Self {
        let role = match consumer.object.kind {
            Kind::MutatingWebhookConfiguration => "mutating",
            Kind::ValidatingWebhookConfiguration => "validating",
            Kind::CustomResourceDefinition => "conversion",
            _ => "APIService",
        };
        Self {
            server,
            consumer: consumer.object.resource(),
            caller: format!("{role} {}", consumer.object.name),
            verifies,
            renewed_by: None,
            expires: None,
            first_to_expire: None,
        }
    }

    fn of_calls(server: &LiveServer, calls: &[&LiveCall]) -> Self {
        let verifies = match calls.iter().map(|call| &call.outcome).max() {
            Some(Outcome::NeverMade) => "not called",
            Some(Outcome::Verifies) => "yes",
            Some(Outcome::Unverified) => "skipped",
            Some(Outcome::Fails(_)) => "no",
            Some(Outcome::Unknown) | None => "unknown",
        };
        let expiry =
            calls.iter().filter_map(|call| call.expiry.as_ref()).min_by_key(|it| it.not_after);
        Self {
            renewed_by: Some(server.renewer.to_string()),
            expires: expiry.and_then(|it| it.not_after.format(&Rfc3339).ok()),
            first_to_expire: expiry.map(|it| if it.is_leaf { "leaf" } else { "CA" }),
            ..Self::new(server.server.endpoint.qualified_name(), calls[0].consumer, verifies)
        }
    }

    fn cells(&self) -> [String; 5] {
        let day = self.expires.as_deref().and_then(|time| time.split('T').next());
        let expires = day.zip(self.first_to_expire).map(|(day, what)| format!("{day} {what}"));
        let [renewer, expires] =
            [&self.renewed_by, &expires].map(|it| it.as_deref().unwrap_or("-"));
        [&*self.server, &self.caller, self.verifies, renewer, expires].map(printable)
    }
}

/// With `width`, the widest names lose their middles until the table fits.
pub fn table(rows: &[Row], width: Option<usize>) -> String {
    if rows.is_empty() {
        return "no webhook or aggregated API was found\n\n".into();
    }
    let lines: Vec<_> =
        [HEADINGS.map(String::from)].into_iter().chain(rows.iter().map(Row::cells)).collect();
    let mut widths = [0, 1, 2, 3, 4]
        .map(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
    let room =
        width.map_or(usize::MAX, |width| width.saturating_sub(GAP.len() * (HEADINGS.len() - 1)));
    while widths.iter().sum::<usize>() > room
        && let Some(widest) = widths[..4].iter_mut().filter(|it| **it > MIN_WIDTH).max()
    {
        *widest -= 1;
    }
    let line = |cells: &[String; 5]| {
        let cells =
            cells.iter().zip(widths).map(|(cell, width)| format!("{:width$}", cut(cell, width)));
        format!("{}\n", cells.collect::<Vec<_>>().join(GAP).trim_end())
    };
    lines.iter().map(line).collect::<String>() + "\n"
}

fn cut(text: &str, width: usize) -> String {
    let all: Vec<_> = text.chars().collect();
    if all.len() <= width {
        return text.into();
    }
    let tail = (width - 1) / 2;
    all[..width - 1 - tail].iter().chain(&['…']).chain(&all[all.len() - tail..]).collect()
}

impl From<Progress> for Cutover {
    fn from(Progress { services, stage, waits }: Progress) -> Self {
        Self { services, stage, waiting_for: waits }
    }
}

impl Cutover {
    /// For a cluster on which no group has begun, though the configuration says so.
    pub fn not_begun() -> Self {
        Self { services: Vec::new(), stage: None, waiting_for: vec!["stage 1 is applied".into()] }
    }

    pub fn text(&self) -> String {
        let stage = self.stage.map_or("a stage".into(), |number| format!("stage {number}"));
        let title = match &self.services[..] {
            [] => "no cut-over has begun".into(),
            [only] => format!("Service {only}: {stage} of its cut-over"),
            several => format!("Services {}: {stage} of their cut-over", several.join(", ")),
        };
        let next = match self.stage {
            Some(1) => "it is safe to commit `cutover: 2`",
            Some(_) => "it is safe to remove `cutover`",
            None => "it is safe to commit the next stage",
        };
        let waits = self.waiting_for.iter().map(|wait| detail("wait", &format!("until {wait}")));
        let details =
            if self.waiting_for.is_empty() { detail("next", next) } else { waits.collect() };
        format!("{}\n{details}\n", printable(&title))
    }
}
