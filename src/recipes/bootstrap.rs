//! Whether a container is one of a recipe's `bootstrap`, and does no more than the recipe knows.

use super::likeness::Likeness;
use super::program::is_neutral;
use super::words::last_element;
use crate::config::{Match, Recipe};
use crate::diagnostic::Evidence;
use crate::k8s::{Container, Kind, Mount, Variable, volume};

/// Variables that tune how any program runs, and give it no work.
const RUNTIME_VARIABLES: [&str; 9] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "TZ",
    "GOMAXPROCS",
    "GOMEMLIMIT",
    "GOGC",
    "GODEBUG",
    "KUBERNETES_CLUSTER_DOMAIN",
];

impl Recipe {
    /// Whether `container` only makes and registers the server's certificate.
    pub fn is_bootstrap(&self, container: Container) -> bool {
        self.bootstrap_doubts(container).is_some_and(|doubts| doubts.is_empty())
    }

    /// Whether `container` looks like one that does, though it may be given other work.
    pub fn may_be_bootstrap(&self, container: Container) -> bool {
        self.bootstrap_doubts(container).is_some()
    }

    /// Whether `container` is a bootstrap that must not be removed.
    pub fn keeps(&self, container: Container) -> bool {
        self.bootstrap.iter().any(|entry| entry.stays && entry.fits_settings(container))
    }

    /// What speaks against `container` being a bootstrap. `None` if it does not even look like one.
    pub fn bootstrap_doubts(&self, container: Container) -> Option<Vec<Evidence>> {
        let doubts = |entry: &Match| {
            // An entry without `allows` vouches for any arguments, so it must fit exactly.
            if entry.allows.is_none() {
                return entry.fits(container).then(Vec::new);
            }
            let likeness = match entry.fits(container) {
                true => Likeness::Shown,
                false => self.likeness(entry, container, || false)?,
            };
            let mut doubts = unknown_inputs(entry, container);
            match likeness {
                Likeness::Shown => {}
                Likeness::Suggested => {
                    let fact =
                        format!("its image is only named like that of the {} recipe", self.name);
                    let object = container.workload.object;
                    doubts.push(Evidence::at(object, container.image_node(), fact));
                }
                Likeness::Labelled => return None,
            }
            Some(doubts)
        };
        self.bootstrap.iter().filter_map(doubts).min_by_key(Vec::len)
    }
}

/// The words, variables and mounts of `container` that are not known to be harmless.
fn unknown_inputs(entry: &Match, container: Container) -> Vec<Evidence> {
    let cite = |node, fact: String| Evidence::at(container.workload.object, node, fact);
    let word = unknown_word(entry, container)
        .map(|word| cite(container.command_node(), format!("its recipe does not know `{word}`")));
    let variables = container.variables().filter(|&variable| !is_known_variable(entry, variable));
    let variables = variables.map(|it| cite(it.node, format!("it is given {}", it.name)));
    let sources = container.env_from().iter();
    let sources = sources.map(|source| cite(source, "it takes settings with `envFrom`".into()));
    let mounts = container
        .mounts()
        .filter(|mount| !is_harmless(mount, container))
        .map(|mount| cite(mount.node, format!("it mounts {}", mount.path)));
    word.into_iter().chain(variables).chain(sources).chain(mounts).collect()
}

fn unknown_word<'a>(entry: &Match, container: Container<'a>) -> Option<&'a str> {
    let line = container.command_line();
    if line.is_unreadable() {
        return Some("sh");
    }
    let allowed = || entry.allows.iter().flatten();
    let mut may_be_value = false;
    for word in line.words().filter(|word| !is_neutral(word)) {
        let name = word.split('=').next().unwrap_or(word);
        let is_known = if word.starts_with('-') {
            let mut flags = allowed().filter(|it| it.starts_with('-')).chain(&entry.flags);
            flags.any(|flag| flag.trim_start_matches('-') == name.trim_start_matches('-'))
        } else {
            may_be_value || allowed().chain(&entry.command).any(|it| it == last_element(word))
        };
        if !is_known {
            // What follows `=` may be a password.
            return Some(name);
        }
        may_be_value = word.starts_with('-') && name == word;
    }
    None
}

fn is_known_variable(entry: &Match, variable: Variable) -> bool {
    let name = variable.name;
    let is_listed = entry.allows.iter().flatten().chain(&entry.env).any(|known| known == name)
        || RUNTIME_VARIABLES.iter().any(|known| known.eq_ignore_ascii_case(name));
    variable.is_about_pod() || (is_listed && variable.import(Kind::Secret).is_none())
}

/// Whether `mount` is scratch space, the account's token, the configuration of the server beside
/// `container`, or a Secret that its flags name.
fn is_harmless(mount: &Mount, container: Container) -> bool {
    let is_servers = || {
        let others = container.workload.containers().filter(|it| it.key() != container.key());
        !container.workload.is_batch()
            && others.flat_map(Container::mounts).any(|it| it.volume_index == mount.volume_index)
    };
    let is_named = |name: &str| {
        let mut flags = container.settings().iter().filter(|setting| setting.is_flag());
        flags.any(|flag| flag.value.as_deref() == Some(name))
    };
    match volume::types(mount.volume).next() {
        // Kubernetes makes an emptyDir of a volume that has no source.
        None | Some("emptyDir" | "downwardAPI") => true,
        Some("projected") => mount.projects_only_token(),
        Some("configMap") => is_servers(),
        Some("secret") => mount.secrets().next().is_some_and(|source| is_named(source.name())),
        Some(_) => false,
    }
}
