//! The configuration of each install: `--config`, or else the nearest `Certwire` object above it,
//! under those of the overlays that deploy it.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::Settings;
use crate::config::{API_VERSION, Config, KIND, Mode};
use crate::diagnostic::Notice;
use crate::error::Result;
use crate::kustomize::{is_within, join};
use crate::output::report::Messages;
use crate::path::parent_dir;
use crate::repository::{Item, Paths, Unit, Worktree, ancestors, merge_values};
use crate::yaml::{Node, node};

pub struct Configurations {
    /// For installs with no object above them.
    fallback: Config,
    /// By directory.
    found: BTreeMap<String, Found>,
    /// The files of objects that are not used, each with the reason.
    unused: Vec<(String, &'static str)>,
}

/// A `Certwire` object in the tree.
struct Found {
    file: String,
    object: Item,
    config: Config,
}

impl Configurations {
    pub fn new(settings: &Settings, worktree: &Worktree, objects: &[Item]) -> Result<Self> {
        let given = settings.given()?;
        let given_file = given.map(|(source, _)| worktree.paths.absolute(&source.name));
        let mut all =
            Self { fallback: settings.load(given)?, found: BTreeMap::new(), unused: Vec::new() };
        for object in objects.iter().filter(|object| object.file() != given_file.as_deref()) {
            let file = object.file().unwrap_or_default();
            let files = objects.iter().filter_map(Item::file);
            let neighbours = files.filter(|other| parent_dir(other) == parent_dir(file));
            if given.is_some() {
                all.unused.push((file.into(), "--config is used in its place"));
            } else if neighbours.count() > 1 {
                all.unused.push((file.into(), "its folder has several; choose one with --config"));
            } else if object.spec()["ca"].get("keyFile").is_some() {
                // A repository must not choose which key on this machine signs something.
                all.unused.push((file.into(), "it names a CA's files, so pass it with --config"));
            } else {
                // The command says whether to check or to render.
                let config = settings.load(Some((&object.source, &object.node)))?;
                let config = Config { mode: all.fallback.mode, ..config };
                all.found.insert(
                    parent_dir(file).into(),
                    Found { file: file.into(), object: object.clone(), config },
                );
            }
        }
        let is_read = |file: &String| objects.iter().any(|object| object.file() == Some(file));
        let above = file_above(worktree).filter(|file| given.is_none() && !is_read(file));
        let reason = "it lies above the given paths; pass it with --config";
        all.unused.extend(above.map(|file| (file, reason)));
        Ok(all)
    }

    fn nearest(&self, directory: &str) -> Option<&Found> {
        ancestors(directory).find_map(|above| self.found.get(above))
    }

    /// The objects that govern `unit`. Each wins over those before it.
    fn layers(&self, unit: &Unit) -> Vec<&Found> {
        let mut layers = Vec::from_iter(self.nearest(unit.directory()));
        for outer in unit.environments.iter().rev().filter_map(|path| self.nearest(path)) {
            // An object is hidden by one that lies nearer, in its folder's tree.
            if !layers.iter().any(|inner| is_within(&inner.file, parent_dir(&outer.file))) {
                layers.push(outer);
            }
        }
        layers
    }

    pub fn of(&self, settings: &Settings, unit: &Unit) -> Result<Config> {
        let mut config = match &self.layers(unit)[..] {
            [] => self.fallback.clone(),
            [only] => only.config.clone(),
            several @ [.., outermost] => {
                let spec = several
                    .iter()
                    .fold(node!({}), |inner, outer| overlaid(inner, outer.object.spec()));
                let object =
                    node!({"apiVersion": API_VERSION, "kind": KIND, "spec": spec.to_json()});
                let config = settings.load(Some((&outermost.object.source, &object)))?;
                Config { mode: self.fallback.mode, ..config }
            }
        };
        if !unit.namespace.is_empty() {
            config.namespace.clone_from(&unit.namespace);
        }
        Ok(config)
    }

    pub fn at(&self, directory: &str) -> &Config {
        self.nearest(directory).map_or(&self.fallback, |found| &found.config)
    }

    /// The files in the tree that configure `unit`.
    pub fn files_of(&self, unit: &Unit) -> Vec<&str> {
        self.layers(unit).into_iter().map(|found| found.file.as_str()).collect()
    }

    /// The file that configures the installs in `directory`, if one in the tree does.
    pub fn file_at(&self, directory: &str) -> Option<&str> {
        self.nearest(directory).map(|found| found.file.as_str())
    }

    /// Whether the command line has set `mode: check`.
    pub fn only_checks(&self) -> bool {
        self.fallback.mode == Mode::Check
    }

    /// Says which objects are `used`, by their files, and why any other in the given paths is not.
    pub fn messages<'a>(&self, paths: &Paths, used: impl IntoIterator<Item = &'a str>) -> Messages {
        let used: BTreeSet<_> = used.into_iter().collect();
        let idle = self
            .found
            .values()
            .map(|found| &found.file)
            .filter(|file| !used.contains(file.as_str()));
        let reason = "no install is in its folder or is deployed from there; pass it with --config";
        let idle = idle.filter(|file| paths.holds(file)).map(|file| (file, reason));
        let is_near = |file: &str| {
            paths.holds(file) || paths.directories().any(|it| is_within(it, parent_dir(file)))
        };
        let unused = self.unused.iter().filter(|(file, _)| is_near(file));
        let unused = unused.map(|(file, reason)| (file, *reason)).chain(idle);
        let name = |file: &str| format!("the configuration in {}", paths.shown(file));
        let notes = used.iter().map(|file| Notice::info(None, format!("using {}", name(file))));
        let warnings = unused
            .map(|(file, why)| Notice::warning(None, format!("{} is not used: {why}", name(file))));
        notes.chain(warnings).collect()
    }
}

/// `inner` with each key of `outer` over it. Lists at the top are joined, with `outer`'s first.
fn overlaid(mut inner: Node, outer: &Node) -> Node {
    for (key, value) in outer.entries() {
        match inner.entry(key) {
            list if value.is_sequence() => _ = list.items_mut().splice(..0, value.items().to_vec()),
            // `issuerRef` is replaced whole, or one issuer's name could get another's kind.
            mapping if value.is_mapping() && key != "issuerRef" => merge_values(mapping, value),
            other => *other = value.clone(),
        }
    }
    inner
}

/// A `certwire.yaml` between the given paths and the top of their Git repository.
fn file_above(worktree: &Worktree) -> Option<String> {
    let (paths, root) = (&worktree.paths, worktree.paths.git_root.as_ref()?);
    let above = ancestors(paths.directories().next()?).take_while(|path| is_within(path, root));
    above
        .map(|path| join(path, "certwire.yaml"))
        .find(|file| !paths.holds(file) && worktree.is_file(file))
}
