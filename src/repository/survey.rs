//! What the files show before anything is built: where a walk through the repository can start.

use std::collections::{BTreeSet, HashMap, HashSet};

use globset::{GlobBuilder, GlobMatcher};

use super::cluster::{Cluster, Identity, Objects, flux_instance};
use super::definition::{Definition, Location, is_definition, is_flux_source};
use super::evaluate::{Mode, evaluate, resolve};
use super::item::Item;
use super::paths::ancestors;
use super::selection::Selection;
use super::unit::{Unit, UnitKind};
use super::worktree::Worktree;
use super::{application_set, flux, umbrella};
use crate::config;
use crate::input::{Input, Role, read};
use crate::k8s::Kind;
use crate::kustomize::{Kustomization, Plugin, is_kustomization_file, join};
use crate::path::parent_dir;
use crate::yaml::Node;

/// Whether the input is one install as it stands, with nothing in it that deploys or configures.
pub fn is_plain(input: &Input) -> bool {
    input.charts.is_empty()
        && input.sources.iter().all(|source| {
            !is_kustomization_file(&source.name)
                && !source.stream.roots().any(|root| {
                    is_definition(root)
                        || config::is_config(root)
                        || root["items"].items().iter().any(is_definition)
                })
        })
}

pub struct Survey {
    pub identity: Identity,
    /// The kustomizations that no other lists, and the umbrella charts, evaluated without a build.
    pub roots: Vec<Unit>,
    /// The manifests that have no kustomization or chart above them, or were named.
    pub plain: BTreeSet<String>,
    /// Every manifest, whether or not something builds it.
    pub manifests: BTreeSet<String>,
    /// The directories of charts.
    pub charts: BTreeSet<String>,
    /// The `Certwire` objects.
    pub configurations: Vec<Item>,
    /// The files with a definition in them.
    pub defining: HashSet<String>,
    /// For each file, the files whose definitions deploy it as they are written.
    pub claims: HashMap<String, BTreeSet<String>>,
    /// The definitions that rename what they deploy, each with the directories that it may mean.
    renamers: Vec<(String, GlobMatcher)>,
    /// The API versions in use, which charts may ask for.
    pub api_versions: BTreeSet<String>,
    /// With `--since`, the installs to build and to examine.
    pub selection: Option<Selection>,
}

impl Survey {
    pub fn new(worktree: &Worktree, input: &Input) -> Self {
        let absolute = |name: &String| worktree.paths.absolute(name);
        let mut charts: BTreeSet<_> = input.charts.iter().map(absolute).collect();
        let is_in = |directories: &BTreeSet<String>, path: &str| {
            ancestors(parent_dir(path)).any(|above| directories.contains(above))
        };
        charts = charts.iter().filter(|chart| !is_in(&charts, chart)).cloned().collect();
        let names = input.sources.iter().map(|source| &source.name).chain(input.faulty_names());
        let (kustomizations, mut manifests): (BTreeSet<_>, BTreeSet<_>) = names
            .map(absolute)
            .filter(|file| !is_in(&charts, file))
            .partition(|file| is_kustomization_file(file));
        let read = |is_wanted| -> Vec<Item> {
            let each = manifests.iter().map(|file| Item::read(worktree, file, is_wanted));
            each.flat_map(Result::unwrap_or_default).collect()
        };
        let (definitions, configurations) = (read(is_definition), read(config::is_config));
        let mut sources = read(is_flux_source);
        sources.extend(read(is_flux_source).iter().flat_map(flux::external_artifacts));
        let argocd_clusters = read(application_set::is_cluster_secret);
        let instances = read(|node| node["kind"].text() == "FluxInstance");
        sources.extend(definitions.iter().chain(&instances).filter_map(flux_instance));
        manifests.retain(|file| {
            let source = worktree.source(file);
            !source.is_ok_and(|source| {
                source.stream.roots().all(|root| root.is_null() || config::is_config(root))
            })
        });

        let directories = kustomizations.iter().map(|file| parent_dir(file).to_owned()).collect();
        let named =
            input.sources.iter().zip(&input.roles).filter(|(_, role)| **role == Role::Named);
        let named: HashSet<_> = named.map(|(source, _)| absolute(&source.name)).collect();
        let plain =
            manifests.iter().filter(|file| named.contains(*file) || !is_in(&directories, file));
        let mut defining: HashSet<_> =
            definitions.iter().filter_map(Item::file).map(String::from).collect();
        let umbrellas: Vec<_> =
            charts.iter().filter_map(|chart| umbrella::entry(worktree, chart)).collect();
        let app_charts = umbrellas.iter().filter(|unit| umbrella::deploys(&unit.entry));
        defining.extend(app_charts.flat_map(|unit| unit.files.iter().cloned()));
        // Outside the given paths, only what deploys something counts.
        let deploying: BTreeSet<_> =
            defining.iter().map(|file| parent_dir(file).to_owned()).collect();
        let plain = plain.filter(|file| worktree.paths.holds(file) || is_in(&deploying, file));
        let git_sources = sources.iter().filter(|source| source.kind_name() == "GitRepository");
        let urls: Vec<_> = (git_sources.map(|source| source.spec()["url"].text()))
            .chain(definitions.iter().flat_map(Location::all).map(Location::url))
            .map(String::from)
            .collect();
        let documents = input.sources.iter().flat_map(|source| source.stream.roots());
        let mut survey = Self {
            identity: Identity::new(worktree, sources, &urls, argocd_clusters),
            roots: [roots(worktree, &kustomizations), umbrellas].concat(),
            selection: None,
            plain: plain.cloned().collect(),
            manifests,
            charts,
            configurations,
            defining,
            claims: HashMap::new(),
            renamers: (definitions.iter().flat_map(renamers))
                .chain(input.faulty_names().filter_map(unreadable_renamer))
                .collect(),
            api_versions: documents.flat_map(api_versions).collect(),
        };
        definitions.iter().for_each(|definition| survey.note_claims(worktree, definition));
        survey
    }

    fn note_claims(&mut self, worktree: &Worktree, definition: &Item) {
        let (Some(file), Some(kind)) = (definition.file(), Definition::of(&definition.node)) else {
            return;
        };
        let (identity, objects, entry) = (&self.identity, &Objects::default(), parent_dir(file));
        let mut unit = Unit::new(UnitKind::Defined(kind), String::new(), entry);
        unit.definition = Some(definition.clone());
        resolve(Cluster { worktree, identity, objects, entry }, Mode::Read, &mut unit);
        evaluate(worktree, Mode::Read, &mut unit);
        for claimed in unit.files {
            self.claims.entry(claimed).or_default().insert(file.into());
        }
    }

    /// The definition that may deploy one of `files` under other names.
    pub fn renamer<'a>(&self, files: impl IntoIterator<Item = &'a String>) -> Option<&str> {
        let directories: BTreeSet<_> =
            files.into_iter().flat_map(|file| ancestors(parent_dir(file))).collect();
        let mut found = self.renamers.iter();
        found
            .find(|(_, pattern)| directories.iter().any(|path| pattern.is_match(path)))
            .map(|(name, _)| name.as_str())
    }
}

fn roots(worktree: &Worktree, kustomizations: &BTreeSet<String>) -> Vec<Unit> {
    let (mut listed, mut disabled) = (HashSet::new(), HashSet::new());
    for file in kustomizations {
        let (directory, Ok(source)) = (parent_dir(file), worktree.source(file)) else { continue };
        let kustomization = Kustomization::new(file, source.first_document());
        listed.extend(kustomization.local_entries());
        for plugin in kustomization.plugins() {
            if let Plugin::Path(entry) = plugin {
                listed.insert(kustomization.resolve(entry));
            }
        }
        disabled
            .extend(commented_entries(source.stream.text()).map(|entry| join(directory, entry)));
        listed.extend(kustomization.is_component().then(|| directory.into()));
    }
    let directories: BTreeSet<_> = kustomizations.iter().map(|file| parent_dir(file)).collect();
    let root = |directory: &str| {
        let mut unit = Unit::kustomization(worktree.paths.shown(directory), directory);
        evaluate(worktree, Mode::Read, &mut unit);
        unit
    };
    // kubebuilder leaves optional parts, such as `#- ../certmanager`, commented out. They are no
    // installs of their own.
    let is_spare_part = |unit: &Unit| {
        let is_workload = |node: &Node| {
            Kind::WORKLOADS.contains(&Kind::of(node["apiVersion"].text(), node["kind"].text()))
        };
        let has_workload = |file: &String| {
            Item::read(worktree, file, is_workload).is_ok_and(|found| !found.is_empty())
        };
        disabled.contains(&unit.entry)
            && !worktree.paths.is_given(&unit.entry)
            && !unit.files.iter().any(has_workload)
    };
    let unlisted = directories.into_iter().filter(|directory| !listed.contains(*directory));
    unlisted.map(root).filter(|unit| !is_spare_part(unit)).collect()
}

/// The list entries in a text that are commented out.
fn commented_entries(text: &str) -> impl Iterator<Item = &str> {
    let comments = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    comments
        .filter_map(|comment| comment.trim_start().strip_prefix("- ")?.split_whitespace().next())
}

fn renamers(definition: &Item) -> Vec<(String, GlobMatcher)> {
    let pattern = |location: Location| {
        // A variable or a template may stand for any directories.
        let path = join("", location.path().trim_start_matches('/'));
        let names = path.split('/').map(|name| match name.contains(['{', '}']) {
            true => "**".into(),
            false => globset::escape(name),
        });
        let text = format!("**/{}", names.collect::<Vec<_>>().join("/"));
        let glob = GlobBuilder::new(&text).literal_separator(true).build().ok();
        let name = format!("{} {}", definition.kind_name(), definition.name());
        Some((name, glob.filter(|_| !path.is_empty())?.compile_matcher()))
    };
    Location::all(definition).filter(|location| location.renames()).filter_map(pattern).collect()
}

/// A definition in a file that does not parse may deploy anything, under any name.
fn unreadable_renamer(file: &String) -> Option<(String, GlobMatcher)> {
    let bytes = read::file(file.as_ref()).ok()?;
    let mentions = |group: &str| memchr::memmem::find(&bytes, group.as_bytes()).is_some();
    let everything = GlobBuilder::new("**").build().ok()?.compile_matcher();
    (mentions("kustomize.toolkit.fluxcd.io") || mentions("argoproj.io/v1alpha1"))
        .then(|| (format!("a definition in {file}"), everything))
}

/// The API versions that a cluster must serve for `node`, or comes to serve through it.
fn api_versions(node: &Node) -> Vec<String> {
    let spec = &node["spec"];
    let defined = spec["versions"].items().iter().filter_map(|version| {
        let api_version = format!("{}/{}", spec["group"].as_str()?, version["name"].text());
        Some((api_version, spec["names"]["kind"].text()))
    });
    let all = defined.chain([(node["apiVersion"].text().to_owned(), node["kind"].text())]);
    let is_plain =
        |text: &String| text.chars().all(|c| c.is_ascii_alphanumeric() || "./-".contains(c));
    all.filter(|(version, _)| version.contains('.'))
        .flat_map(|(version, kind)| [format!("{version}/{kind}"), version])
        .filter(is_plain)
        .collect()
}
