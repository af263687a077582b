//! What Argo CD makes of an Application's sources.

use std::collections::HashSet;

use globset::GlobBuilder;

use super::application_set::{UNKNOWN, stand_ins};
use super::cluster::{Cluster, Local};
use super::definition::Location;
use super::flux::values_file;
use super::item::Item;
use super::kustomize::Kustomize;
use super::part::{Chart, Part, Release, ValueSource, scalar_text};
use super::paths::{relative, stays_in};
use super::unit::{Gap, Unit};
use super::values;
use crate::input::{is_manifest, read};
use crate::kustomize::{Image, join};
use crate::source::Source;
use crate::yaml::{Node, node};

/// Argo CD passes over a file of a directory that has this text anywhere.
pub const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// One part for each source. One that cannot be read is an omission, if another can.
pub fn application(cluster: Cluster, definition: &Item, unit: &mut Unit) -> Result<Vec<Part>, Gap> {
    unit.namespace = definition.spec()["destination"]["namespace"].text().into();
    let application = Application { cluster, definition };
    let mut parts = Vec::new();
    for source in Location::all(definition) {
        parts.push(match application.part(source, unit) {
            Err(gap @ Gap::Unsupported(_)) => {
                unit.omissions.push(gap);
                Part::Files(Vec::new())
            }
            part => part?,
        });
    }
    let is_empty = parts.iter().all(|part| matches!(part, Part::Files(files) if files.is_empty()));
    match unit.omissions.first() {
        Some(gap) if is_empty => Err(gap.clone()),
        _ => Ok(parts),
    }
}

#[derive(Clone, Copy)]
struct Application<'a> {
    cluster: Cluster<'a>,
    definition: &'a Item,
}

impl Application<'_> {
    fn part(self, location: Location, unit: &mut Unit) -> Result<Part, Gap> {
        let (source, url) = (location.0, location.url());
        let name = source["chart"].text();
        if !name.is_empty()
            && [name, url, source["targetRevision"].text()].iter().any(|it| it.contains(UNKNOWN))
        {
            return Err(Gap::Unsupported(
                "its chart depends on the cluster, and the repository shows none".into(),
            ));
        } else if !name.is_empty() || (url.starts_with("oci://") && source.get("helm").is_some()) {
            // Argo CD writes the URL of a registry without a scheme.
            let url = if url.contains("://") { url.into() } else { format!("oci://{url}") };
            let version = scalar_text(&source["targetRevision"]);
            return self.helm(&source["helm"], Chart::remote(&url, name, &version, false), unit);
        }
        if location.alias().is_some() && location.path().is_empty() {
            return Ok(Part::Files(Vec::new()));
        }
        let Local { root, path } = self.local(location, location.path())?;
        let worktree = self.cluster.worktree;
        let mut source = source.clone();
        for suffix in [String::new(), format!("-{}", self.definition.name())] {
            if let Ok(file) = worktree.source(&join(&path, &format!(".argocd-source{suffix}.yaml")))
            {
                values::merge(&mut source, file.first_document());
            }
        }
        let is = |kind: &str| source[kind].is_mapping();
        match source["plugin"]["name"].text() {
            "certwire" => {
                let settings =
                    Some(join(&path, "certwire.yaml")).filter(|file| worktree.is_file(file));
                unit.functions.insert(settings);
            }
            _ if is("plugin") => return Err(Gap::Unsupported("a plugin builds it".into())),
            _ => {}
        }
        let has_kustomization = worktree.kustomization_file(&path).is_some();
        // Argo CD drops a `directory` that sets nothing, and then looks at the files.
        let is_set = |value: &Node| {
            value.is_true()
                || !value.text().is_empty()
                || value.children().any(|it| it.children().next().is_some())
        };
        if source["directory"].children().any(is_set) {
            self.directory(&path, &source["directory"], unit)
        } else if has_kustomization && !is("helm") {
            let layer =
                layer(&source["kustomize"], |entry| worktree.is_directory(&join(&path, entry)));
            let root = Some(root);
            Ok(Part::Kustomize(Kustomize { directory: path, root, layer, ..Kustomize::default() }))
        } else if is("helm") || worktree.is_file(&join(&path, "Chart.yaml")) {
            self.helm(&source["helm"], Chart::local(worktree, path, root, Vec::new()), unit)
        } else {
            self.directory(&path, &node!({"recurse": is("plugin")}), unit)
        }
    }

    fn local(self, location: Location, path: &str) -> Result<Local, Gap> {
        let url = location.url();
        // A cluster most often names the repository that deploys it.
        let known = Some(url).filter(|url| !url.contains(UNKNOWN));
        self.cluster.local(self.definition, known, &without_affixes(path)).ok_or_else(|| {
            Gap::Unsupported(match path.contains(UNKNOWN) {
                true => "its path depends on the cluster, and the repository shows none".into(),
                false => format!("{path} of {url} is not in this repository or a given checkout"),
            })
        })
    }

    fn directory(self, directory: &str, settings: &Node, unit: &mut Unit) -> Result<Part, Gap> {
        let pattern = |field: &str| {
            let text = Some(settings[field].text()).filter(|text| !text.is_empty());
            let glob = text.map(|text| GlobBuilder::new(text).empty_alternates(true).build());
            let glob = glob.transpose().map_err(|cause| Gap::Failed(cause.to_string()))?;
            Ok::<_, Gap>(glob.map(|glob| glob.compile_matcher()))
        };
        let (include, exclude) = (pattern("include")?, pattern("exclude")?);
        let is_taken = |file: &String| {
            let name = relative(file, directory);
            (settings["recurse"].is_true() || !name.contains('/'))
                && include.as_ref().is_none_or(|include| include.is_match(&name))
                && !exclude.as_ref().is_some_and(|exclude| exclude.is_match(&name))
        };
        if read::all_files(directory)
            .iter()
            .any(|file| file.ends_with(".jsonnet") && is_taken(file))
        {
            unit.omissions.push(Gap::Unsupported("Jsonnet is not evaluated".into()));
        }
        let worktree = self.cluster.worktree;
        let is_skipped = |file: &String| {
            worktree.source(file).is_ok_and(|source| source.stream.text().contains(SKIP_MARKER))
        };
        let files = worktree.manifests_below(directory).into_iter().filter(is_taken);
        let (skipped, files): (Vec<_>, Vec<_>) = files.partition(is_skipped);
        unit.passed_over.extend(skipped);
        let may_hold_objects =
            |file: &String| worktree.source(file).ok().is_none_or(|source| is_manifest(&source));
        Ok(Part::Files(files.into_iter().filter(may_hold_objects).collect()))
    }

    fn helm(self, helm: &Node, chart: Chart, unit: &mut Unit) -> Result<Part, Gap> {
        let is_optional = helm["ignoreMissingValueFiles"].is_true();
        let or = |field: &str, default: &str| {
            helm[field].as_str().filter(|text| !text.is_empty()).unwrap_or(default).to_owned()
        };
        let mut value_paths = Vec::new();
        let mut values = self.value_files(helm, &chart, unit, &mut value_paths)?;
        // `valuesObject` does not merge with `values`: it replaces them.
        values.push(ValueSource::Inline(if helm["valuesObject"].is_mapping() {
            helm["valuesObject"].clone()
        } else {
            Source::parse("helm.values", helm["values"].text().into())?.first_document().clone()
        }));
        for parameter in helm["parameters"].items() {
            let text = self.with_environment(&scalar_text(&parameter["value"]), &unit.namespace);
            let value =
                if parameter["forceString"].is_true() { text.into() } else { values::typed(&text) };
            values.push(ValueSource::Set { path: parameter["name"].text().into(), value });
        }
        for parameter in helm["fileParameters"].items() {
            let name = parameter["path"].text();
            let file = self
                .file(&chart, name, is_optional)?
                .filter(|file| stays_in(&file.path, &file.root));
            value_paths.extend(file.as_ref().map(|file| file.path.clone()));
            let bytes = file.and_then(|file| read::file(file.path.as_ref()).ok());
            let bytes = bytes.ok_or_else(|| Gap::Unsupported(format!("{name} cannot be read")))?;
            let value = String::from_utf8_lossy(&bytes).into_owned().into();
            values.push(ValueSource::Set { path: parameter["name"].text().into(), value });
        }
        let namespace = if unit.namespace.is_empty() { "default" } else { &unit.namespace };
        Ok(Part::Helm(Box::new(Release {
            name: or("releaseName", self.definition.name()),
            namespace: or("namespace", namespace),
            chart,
            values,
            value_paths,
            unknowns: self.definition.unknowns.clone(),
            skips_crds: helm["skipCrds"].is_true(),
            skips_schema: helm["skipSchemaValidation"].is_true(),
            kube_version: scalar_text(&helm["kubeVersion"]),
            api_versions: helm["apiVersions"].strings().map(String::from).collect(),
            ..Release::default()
        })))
    }

    /// The files of `valueFiles`, in order. A pattern leaves out those that are listed by name.
    fn value_files(
        self,
        helm: &Node,
        chart: &Chart,
        unit: &mut Unit,
        paths: &mut Vec<String>,
    ) -> Result<Vec<ValueSource>, Gap> {
        let is_optional = helm["ignoreMissingValueFiles"].is_true();
        let is_pattern = |name: &str| name.contains(['*', '?', '[']);
        let mut entries = Vec::new();
        let mut of_clusters = Vec::new();
        for name in
            helm["valueFiles"].strings().map(|name| self.with_environment(name, &unit.namespace))
        {
            let name = without_affixes(&name);
            if name.contains(UNKNOWN) {
                let pattern = stand_ins(&name).fold(name.clone(), |text, it| text.replace(it, "*"));
                of_clusters.push(self.file(chart, &pattern, true)?);
                continue;
            }
            let found = self.file(chart, &name, is_optional || is_pattern(&name))?;
            // Argo CD has further variables, such as the commit, which only it knows.
            if name.contains("$ARGOCD_")
                || name.contains("${")
                || (found.is_none() && is_pattern(&name))
            {
                return Err(Gap::Unsupported(format!("its file of values {name} cannot be found")));
            }
            entries.push((name, found));
        }
        let mut seen: HashSet<_> =
            entries.iter().filter_map(|(_, file)| Some(file.as_ref()?.path.clone())).collect();
        let fixed = |file: &Local| {
            file.path
                .split(['*', '?', '['])
                .next()
                .unwrap_or_default()
                .trim_end_matches('/')
                .to_owned()
        };
        paths.extend(entries.iter().filter_map(|(_, file)| file.as_ref()).map(fixed));
        for pattern in of_clusters {
            let files =
                pattern.map(|it| matching(&it.root, &it.path)).transpose()?.unwrap_or_default();
            let has_values = |file: &String| {
                !seen.contains(file)
                    && self
                        .cluster
                        .worktree
                        .source(file)
                        .is_ok_and(|it| it.first_document().children().next().is_some())
            };
            if !is_optional || files.iter().any(has_values) {
                let reason =
                    "each cluster has values of its own, and the repository shows no cluster";
                unit.omissions.extend((!is_optional).then(|| Gap::Unsupported(reason.into())));
                unit.uncertainty = Some(reason.into());
            }
        }
        let mut values = Vec::new();
        for (name, found) in entries {
            match found {
                None => values.push(ValueSource::ChartFile { path: name, is_optional }),
                Some(Local { root, path }) if is_pattern(&name) => {
                    let files = matching(&root, &path)?;
                    if files.is_empty() && !is_optional {
                        return Err(Gap::Failed(format!("no file of values matches {name}")));
                    }
                    for file in files.into_iter().filter(|file| seen.insert(file.clone())) {
                        values.extend(values_file(self.cluster, &root, &file, false)?);
                    }
                }
                Some(Local { root, path }) => {
                    values.extend(values_file(self.cluster, &root, &path, is_optional)?)
                }
            }
        }
        Ok(values)
    }

    /// Where a file of values is in this repository. `None` if it is in a remote chart.
    fn file(self, chart: &Chart, name: &str, is_optional: bool) -> Result<Option<Local>, Gap> {
        if name.contains("://") {
            return Err(Gap::Unsupported(format!("its values come from {name}")));
        }
        // `$ALIAS/PATH` is a file in the Application's source that has `ref: ALIAS`.
        let aliased = name.strip_prefix('$').and_then(|name| name.split_once('/'));
        let lender = aliased.and_then(|(alias, path)| {
            Some((Location::all(self.definition).find(|other| other.alias() == Some(alias))?, path))
        });
        match (lender, chart) {
            (Some((lender, path)), _) => match self.local(lender, path) {
                Err(_) if is_optional => {
                    let top = path.split('/').next().unwrap_or_default();
                    let root = self.local(lender, top).or_else(|_| self.local(lender, ""))?.root;
                    Ok(Some(Local { path: join(&root, path), root }))
                }
                found => found.map(Some),
            },
            (None, Chart::Local { path, root, .. }) => {
                let path = name
                    .strip_prefix('/')
                    .map_or_else(|| join(path, name), |name| join(root, name));
                Ok(Some(Local { root: root.clone(), path }))
            }
            (None, Chart::Remote { .. }) => Ok(None),
        }
    }

    fn with_environment(self, text: &str, namespace: &str) -> String {
        let known =
            [("ARGOCD_APP_NAMESPACE", namespace), ("ARGOCD_APP_NAME", self.definition.name())];
        known.iter().fold(text.to_owned(), |text, (name, value)| {
            text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
        })
    }
}

/// `path` without the stand-ins that are prefixed to a name in it. Such a prefix is most often empty.
fn without_affixes(path: &str) -> String {
    let name = |name: &'_ str| {
        let mut rest = name;
        while let Some(first) = stand_ins(rest).next()
            && let Some(after) = rest.strip_prefix(first)
            && after.starts_with(|c: char| c.is_ascii_alphanumeric())
        {
            rest = after;
        }
        rest.to_owned()
    };
    path.split('/').map(name).collect::<Vec<_>>().join("/")
}

/// The files of the repository at `root` that fit `pattern`, in order.
fn matching(root: &str, pattern: &str) -> Result<Vec<String>, Gap> {
    let inside = relative(pattern, root);
    let glob = GlobBuilder::new(&inside).literal_separator(true).build();
    let matcher = glob.map_err(|cause| Gap::Failed(cause.to_string()))?.compile_matcher();
    let fixed: Vec<_> =
        inside.split('/').take_while(|name| !name.contains(['*', '?', '['])).collect();
    let start = Some(join(root, &fixed.join("/"))).filter(|start| stays_in(start, root));
    let mut files = start.map(|start| read::all_files(&start)).unwrap_or_default();
    files.retain(|file| matcher.is_match(relative(file, root)));
    files.sort();
    Ok(files)
}

/// A source's `kustomize` as the fields of a kustomization.
fn layer(settings: &Node, exists: impl Fn(&str) -> bool) -> Node {
    let mut layer = node!({});
    for field in ["namespace", "namePrefix", "nameSuffix", "patches", "commonAnnotations"] {
        if !settings[field].text().is_empty() || settings[field].children().next().is_some() {
            *layer.entry(field) = settings[field].clone();
        }
    }
    let is_lenient = settings["ignoreMissingComponents"].is_true();
    for component in settings["components"].strings().filter(|entry| !is_lenient || exists(entry)) {
        layer.entry("components").push(component);
    }
    settings["images"].strings().for_each(|text| layer.entry("images").push(image(text)));
    if settings["commonLabels"].is_mapping() {
        layer.entry("labels").push(node!({
            "pairs": settings["commonLabels"].to_json(),
            "includeSelectors": !settings["labelWithoutSelector"].is_true(),
            "includeTemplates": settings["labelIncludeTemplates"].is_true(),
        }));
    }
    for replicas in settings["replicas"].items() {
        let count = values::typed(&scalar_text(&replicas["count"])).to_json();
        layer.entry("replicas").push(node!({"name": replicas["name"].text(), "count": count}));
    }
    layer
}

/// An entry of `images`, from `[NAME=]IMAGE[:TAG][@DIGEST]`.
fn image(text: &str) -> Node {
    let (name, image) =
        text.split_once('=').map_or((None, text), |(name, image)| (Some(name), image));
    let Image { name: image, tag, digest } = Image::parse(image);
    let mut entry = node!({"name": name.unwrap_or(image)});
    for (field, value) in
        [("newName", name.map_or("", |_| image)), ("newTag", tag), ("digest", digest)]
    {
        if !value.is_empty() {
            entry.set(field, value);
        }
    }
    entry
}
