//! What helm-controller makes of a HelmRelease.

use super::controllers::Controller;
use super::source::{Reference, local};
use super::substitute::with_defaults;
use crate::input::read;
use crate::kustomize::join;
use crate::placeholder;
use crate::repository::cluster::{self, Cluster, Local};
use crate::repository::item::Item;
use crate::repository::part::{Chart, Part, Release, UNKNOWN_VALUE, ValueSource, scalar_text};
use crate::repository::paths::stays_in;
use crate::repository::unit::{Gap, Unit};
use crate::repository::values;
use crate::source::Source;
use crate::yaml::Node;

/// Also sets the unit's namespace, and notes what keeps it from being changed.
pub fn release(cluster: Cluster, definition: &Item, unit: &mut Unit) -> Result<Part, Gap> {
    let spec = definition.spec();
    let (name, namespace) = release_identity(definition, &unit.namespace);
    if let Some(open) = [&name, &namespace].into_iter().find(|it| placeholder::is_deferred(it)) {
        unit.uncertainty = Some(format!("it is deployed as `{open}`, whose value is not known"));
    }
    if definition.node.get("sops").is_some() {
        // Flux decrypts after it builds, so a plain value that is patched in may be taken for an
        // encrypted one.
        unit.uncertainty =
            Some("it is encrypted with SOPS, which an edit or a patch can break".into());
    }
    // Helm needs valid names, and any will do to examine the chart.
    let [name, namespace] = [name, namespace].map(|name| {
        Some(with_defaults(&name)).filter(|name| !name.is_empty()).unwrap_or("unknown".into())
    });
    let (install, controller) = (&spec["install"], Controller::find(cluster, "helm-controller"));
    let mut release = Release {
        name,
        namespace,
        skips_crds: install["skipCRDs"].is_true() || install["crds"].text() == "Skip",
        skips_schema: install["disableSchemaValidation"].is_true(),
        post_renderers: spec["postRenderers"].items().into(),
        hides_hooks: hides_hooks(definition, controller.as_ref()),
        client_side: client_side(definition, controller.as_ref()),
        knows_controller: controller.is_some(),
        unknowns: definition.unknowns.clone(),
        ..Release::default()
    };
    unit.namespace.clone_from(&release.namespace);
    chart(cluster, definition, &mut release)?;
    add_values(cluster, definition, &mut release, unit)?;
    Ok(Part::Helm(Box::new(release)))
}

/// Whole files of values come first, then the inline ones, and last those with a `targetPath`.
fn add_values(
    cluster: Cluster,
    definition: &Item,
    release: &mut Release,
    unit: &mut Unit,
) -> Result<(), Gap> {
    let mut singles = Vec::new();
    for entry in definition.spec()["valuesFrom"].items() {
        let reference = Reference::new(definition, entry);
        let key = entry["valuesKey"].as_str().unwrap_or("values.yaml");
        let (name, found) =
            (format!("{} {}", reference.kind, reference.name), reference.find(cluster));
        let text = found.and_then(|found| cluster::data(found).remove(key));
        // An optional object that the repository lacks may still be in the cluster.
        if found.is_some() && text.is_none() && entry["optional"].is_true() {
            continue;
        }
        release.unknowns.extend(found.into_iter().flat_map(|found| found.unknowns.clone()));
        match (text.flatten(), entry["targetPath"].as_str()) {
            (text, Some(path)) => {
                // A password that is not known need not keep the chart from being examined.
                let text = text.unwrap_or_else(|| {
                    release.unknowns.push_mut(format!("{UNKNOWN_VALUE}{}}}", singles.len())).clone()
                });
                let value = set_value(&text, entry["literal"].is_true());
                singles.push(ValueSource::Set { path: path.into(), value });
            }
            (Some(text), None) => {
                let parsed = Source::parse(format!("{key} in {name}"), text.into())?;
                release.values.push(ValueSource::Inline(parsed.first_document().clone()));
            }
            (None, None) => {
                let reason =
                    format!("the values in {name} are encrypted, or not in the repository");
                unit.omissions.push(Gap::Unsupported(reason.clone()));
                unit.uncertainty = Some(reason);
            }
        }
    }
    release.values.push(ValueSource::Inline(definition.spec()["values"].clone()));
    release.values.extend(singles);
    Ok(())
}

/// Why post-renderers do not see the chart's hooks.
fn hides_hooks(definition: &Item, controller: Option<&Controller>) -> Option<String> {
    match definition.spec()["postRenderStrategy"].text() {
        "" => old_api(definition).or_else(|| controller?.hides_hooks()),
        "nohooks" => Some("its `postRenderStrategy` is `nohooks`".into()),
        _ => None,
    }
}

/// Why its upgrades cannot be made server-side.
fn client_side(definition: &Item, controller: Option<&Controller>) -> Option<String> {
    if definition.spec()["upgrade"]["serverSideApply"].text() == "disabled" {
        return Some("its `upgrade.serverSideApply` is `disabled`".into());
    }
    old_api(definition).or_else(|| controller?.lacks_helm_4())
}

fn old_api(definition: &Item) -> Option<String> {
    let version = definition.node["apiVersion"].text();
    version.contains("beta").then(|| format!("{version} is served only before Flux 2.8"))
}

/// The Helm release's name and namespace. `default` is the namespace of a definition that has none.
fn release_identity(definition: &Item, default: &str) -> (String, String) {
    const MAX_NAME: usize = 53;
    let spec = definition.spec();
    let target = spec["targetNamespace"].text();
    let mut name = match (spec["releaseName"].text(), target) {
        ("", "") => definition.name().to_owned(),
        ("", _) => format!("{target}-{}", definition.name()),
        (name, _) => name.into(),
    };
    if name.len() > MAX_NAME && !placeholder::is_deferred(&name) {
        let digest = ring::digest::digest(&ring::digest::SHA256, name.as_bytes());
        let hash: String = digest.as_ref()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        name = format!("{}-{hash}", &name[..name.floor_char_boundary(MAX_NAME - hash.len() - 1)]);
    }
    let namespace =
        [target, definition.namespace(), default].into_iter().find(|name| !name.is_empty());
    (name, namespace.unwrap_or("default").into())
}

fn set_value(text: &str, is_literal: bool) -> Node {
    let is_quoted =
        ['"', '\''].iter().any(|&quote| text.starts_with(quote) && text.ends_with(quote));
    match (is_literal, is_quoted) {
        (true, _) => text.into(),
        (false, true) => text.trim_matches(['"', '\'']).into(),
        (false, false) => values::typed(text),
    }
}

fn chart(cluster: Cluster, definition: &Item, release: &mut Release) -> Result<(), Gap> {
    let (holder, spec) = match &definition.spec()["chartRef"] {
        none if none.is_null() => (definition, &definition.spec()["chart"]["spec"]),
        chart_ref => {
            let found = Reference::new(definition, chart_ref).require(cluster)?;
            (found, found.spec())
        }
    };
    if holder.kind_name() == "OCIRepository" {
        let (url, reference) = (spec["url"].text(), &spec["ref"]);
        let (url, version) = match reference["digest"].as_str() {
            Some(digest) => (format!("{url}@{digest}"), String::new()),
            None => (url.into(), scalar_text(reference.get("semver").unwrap_or(&reference["tag"]))),
        };
        // A registry's tags have `_` where a version has `+`.
        let version = if version == "latest" { String::new() } else { version.replace('_', "+") };
        release.chart = Chart::remote(&url, "", &version, spec["insecure"].is_true());
        return Ok(());
    }
    let (name, reference) = match holder.kind_name() {
        "ExternalArtifact" => (".", &definition.spec()["chartRef"]),
        _ => (spec["chart"].text(), &spec["sourceRef"]),
    };
    if name.is_empty() {
        return Err(Gap::Failed("it names no chart".into()));
    }
    let files = spec["valuesFile"].as_str().into_iter().chain(spec["valuesFiles"].strings());
    let is_optional = spec["ignoreMissingValuesFiles"].is_true();
    if reference["kind"].text() == "HelmRepository" {
        let repository = Reference::new(holder, reference).require(cluster)?.spec();
        let (url, version) = (repository["url"].text(), scalar_text(&spec["version"]));
        release.chart = Chart::remote(url, name, &version, repository["insecure"].is_true());
        release.default_values =
            files.map(|path| ValueSource::ChartFile { path: path.into(), is_optional }).collect();
        return Ok(());
    }
    let (Local { root, path }, artifact) = local(cluster, holder, reference, name)?;
    for file in files.map(|file| join(&root, file)) {
        release.default_values.extend(values_file(cluster, &root, &file, is_optional)?);
        release.value_paths.push(file);
    }

    let mut hidden = read::all_files(&path);
    hidden.retain(|file| artifact.hider(file).is_some());
    release.chart = Chart::local(cluster.worktree, path, root, hidden);
    Ok(())
}

/// The values in a file of the repository at `root`.
pub fn values_file(
    cluster: Cluster,
    root: &str,
    file: &str,
    is_optional: bool,
) -> Result<Option<ValueSource>, Gap> {
    if !stays_in(file, root) {
        return Err(Gap::Failed(format!("{file} lies outside the repository")));
    }
    if is_optional && !cluster.worktree.is_file(file) {
        return Ok(None);
    }
    Ok(Some(ValueSource::Inline(cluster.worktree.source(file)?.first_document().clone())))
}
