//! Runs `helm template` for a release.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chart::{self, ChartFiles};
use super::process::{self, Sandbox};
use super::upgrade;
use crate::input::read;
use crate::k8s::objects_in;
use crate::repository::item::{Item, Provenance};
use crate::repository::part::{Release, ValueSource, Variant};
use crate::repository::paths::relative;
use crate::repository::{unknowns, values};
use crate::source::Source;
use crate::yaml::{Node, node};

/// What a cluster serves and `helm template` does not claim: kinds, the API of APIServices, and
/// cert-manager, which all that certwire writes needs anyway.
const SERVED: [&str; 14] = [
    "admissionregistration.k8s.io/v1/MutatingWebhookConfiguration",
    "admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1/CustomResourceDefinition",
    "apiregistration.k8s.io/v1",
    "apiregistration.k8s.io/v1/APIService",
    "autoscaling/v2/HorizontalPodAutoscaler",
    "batch/v1/CronJob",
    "cert-manager.io/v1",
    "cert-manager.io/v1/Certificate",
    "cert-manager.io/v1/ClusterIssuer",
    "cert-manager.io/v1/Issuer",
    "networking.k8s.io/v1/Ingress",
    "networking.k8s.io/v1/NetworkPolicy",
    "policy/v1/PodDisruptionBudget",
];

/// Merges values in order. `chart` is needed if one of them is a file in it.
pub fn merged(sources: &[ValueSource], chart: Option<&ChartFiles>) -> Result<Node, String> {
    let mut merged = node!({});
    for source in sources {
        match source {
            ValueSource::Inline(inline) => values::merge(&mut merged, inline),
            ValueSource::Set { path, value } => values::set(&mut merged, path, value.clone())?,
            ValueSource::ChartFile { path, is_optional } => {
                match chart.map(|chart| chart.file(path)).transpose()?.flatten() {
                    Some(file) => values::merge(&mut merged, file.first_document()),
                    None if *is_optional => {}
                    None => return Err(format!("the chart has no {path}")),
                }
            }
        }
    }
    Ok(merged)
}

/// What a call of `helm template` is given, but for the chart.
pub struct Call {
    pub flags: Vec<String>,
    pub values: String,
    /// Replaces the chart's `values.yaml`.
    pub defaults: Option<String>,
}

impl Call {
    pub fn new(
        release: &Release,
        chart: Option<&ChartFiles>,
        served: &BTreeSet<String>,
    ) -> Result<Self, String> {
        for (what, name) in [("release", &release.name), ("namespace", &release.namespace)] {
            let is_allowed =
                |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
            if name.is_empty() || name.starts_with('-') || !name.chars().all(is_allowed) {
                return Err(format!("`{name}` is not the name of a {what}"));
            }
        }
        let mut flags = vec![format!("--namespace={}", release.namespace)];
        flags.extend((!release.skips_crds).then(|| "--include-crds".into()));
        flags.extend((release.variant == Variant::Upgrade).then(|| "--is-upgrade".into()));
        // The stand-in for an unknown value need not have its type.
        let skips_schema = release.skips_schema || !release.unknowns.is_empty();
        flags.extend(skips_schema.then(|| "--skip-schema-validation".into()));
        if !release.kube_version.is_empty() {
            flags.push(format!("--kube-version={}", release.kube_version));
        }
        let versions = served.iter().chain(&release.api_versions).map(String::as_str).chain(SERVED);
        flags.extend(versions.map(|version| format!("--api-versions={version}")));
        let json = |sources| {
            let mut values = merged(sources, chart)?.to_json();
            unknowns::assume(&mut values, release);
            Ok::<_, String>(values.to_string())
        };
        let defaults = (!release.default_values.is_empty()).then(|| json(&release.default_values));
        Ok(Self { flags, values: json(&release.values)?, defaults: defaults.transpose()? })
    }

    /// With no `chart`, helm fetches it. `installed` are the objects that an upgrade finds.
    pub fn run(
        self,
        sandbox: &Sandbox,
        release: &Release,
        chart: Option<&ChartFiles>,
        installed: Option<&[Item]>,
    ) -> Result<Vec<Item>, String> {
        let (locating, name) = match chart {
            None => chart::remote_arguments(&release.chart)?,
            Some(chart) if self.defaults.is_none() && installed.is_none() => {
                (Vec::new(), process::argument(&chart.path))
            }
            Some(chart) => {
                let (from, to) = (process::argument(&chart.path), sandbox.path("chart"));
                for file in read::all_files(&from) {
                    sandbox.copy(&file, &to.join(relative(&file, &from)))?;
                }
                self.defaults
                    .map(|text| sandbox.write(&to.join("values.yaml"), text))
                    .transpose()?;
                installed
                    .map(|items| upgrade::prepare(sandbox, &to, release, items))
                    .transpose()?;
                (Vec::new(), process::argument(&to))
            }
        };
        let values = sandbox.path("values.json");
        sandbox.write(&values, self.values)?;
        let mut arguments = vec!["template".into(), format!("--values={}", values.display())];
        arguments.extend(self.flags.into_iter().chain(locating));
        arguments.extend(["--".into(), release.name.clone(), name]);
        items(&process::parse("helm", chart::helm(sandbox, &arguments)?)?)
    }
}

/// The objects in helm's output, each with the template that the comment above it names.
fn items(source: &Arc<Source>) -> Result<Vec<Item>, String> {
    const COMMENT: &str = "\n# Source: ";
    let text = source.stream.text();
    let comments: Vec<_> = memchr::memmem::find_iter(text.as_bytes(), COMMENT).collect();
    let objects = objects_in(source, 0).map_err(|error| error.to_string())?;
    // For a chart in a registry, Helm 4 prints `Pulled:` and `Digest:` first.
    let items = objects.iter().filter(|object| !object.kind_name().is_empty()).map(|object| {
        let start = object.node.span().unwrap_or_default().start;
        let comment = comments[..comments.partition_point(|&at| at < start)].last();
        let file = comment.and_then(|at| text[at + COMMENT.len()..].lines().next());
        let provenance =
            file.map_or(Provenance::Unknown, |file| Provenance::Elsewhere(file.into()));
        Item::new(source, object.node.clone(), provenance)
    });
    Ok(items.collect())
}
