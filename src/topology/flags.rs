//! Which flags and variables name a serving pair, judged by the words in their names.

use super::server::says_webhook;
use crate::k8s::{Container, Setting, normalize, secret};

/// Words that mark a pair used for something else.
const OTHER_USES: [&str; 20] = [
    "metric",
    "client",
    "kubelet",
    "etcd",
    "proxy",
    "requestheader",
    "grpc",
    "redis",
    "sql",
    "database",
    "upstream",
    "prometheus",
    "oidc",
    "kafka",
    "signing",
    "account",
    "default",
    "peer",
    "registry",
    "health",
];

/// A file of a pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Cert,
    Key,
    Ca,
}

impl Part {
    /// The key under which cert-manager writes it.
    pub fn issued_key(self) -> &'static str {
        match self {
            Self::Cert => secret::CERT_KEY,
            Self::Key => secret::KEY_KEY,
            Self::Ca => secret::CA_KEY,
        }
    }
}

/// What a file or Secret key holds, by its name. A CA's key is no part of a pair.
pub fn part_of_file(name: &str) -> Option<Part> {
    let name = normalize(name.rsplit('/').next().unwrap_or(name));
    let endings = ["pem", "crt", "key", "certificate", "cert", "bundle"];
    let stem = endings.iter().fold(name.as_str(), |stem, ending| stem.trim_end_matches(ending));
    let ca = stem.ends_with("ca") || stem == "root";
    match (ca, name.contains("key")) {
        (true, true) => None,
        (true, false) => Some(Part::Ca),
        (false, true) => Some(Part::Key),
        (false, false) => (name.contains("cert") || name.contains("crt")).then_some(Part::Cert),
    }
}

/// A setting that names a file of the pair or, with no `part`, its directory.
#[derive(Clone)]
pub(super) struct Named<'a> {
    pub part: Option<Part>,
    pub path: String,
    pub setting: Setting<'a>,
    /// Its name says that it is the webhook server's.
    pub for_webhook: bool,
}

pub(super) fn named(container: Container<'_>) -> Vec<Named<'_>> {
    container.settings().into_iter().filter_map(|setting| classify(container, setting)).collect()
}

fn classify<'a>(container: Container, setting: Setting<'a>) -> Option<Named<'a>> {
    let name = normalize(setting.name);
    let path = setting
        .value
        .clone()
        .filter(|value| !value.is_empty() && !value.contains([' ', ',', '$', ':']))?;
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let absolute = path.starts_with('/');
    if has(&OTHER_USES) || (has(&["secret"]) && !absolute) {
        return None;
    }
    let is_mount = container
        .mounts()
        .any(|it| it.sub_path().is_none() && it.path == path.trim_end_matches('/'));
    let stem =
        ["name", "path", "file"].iter().fold(name.as_str(), |stem, end| stem.trim_end_matches(end));
    let part = if is_mount || ["dir", "directory", "folder"].iter().any(|end| name.ends_with(end)) {
        has(&["cert", "tls", "ssl"]).then_some(None)?
    } else if !absolute && !path.contains('.') {
        return None;
    } else if has(&["cacert", "cabundle"]) || stem.ends_with("ca") {
        Some(Part::Ca)
    } else if stem.ends_with("key") {
        // A bare `--key-file` may be a pair's; an `--api-key-file` is not.
        (has(&["cert", "tls", "ssl", "private", "server", "web"]) || stem == "key")
            .then_some(Some(Part::Key))?
    } else {
        has(&["cert", "crt"]).then_some(Some(Part::Cert))?
    };
    Some(Named { part, path, for_webhook: says_webhook(&name), setting })
}

/// Whether a name suggests a serving certificate, and no other use.
pub fn suggests_serving(name: &str) -> bool {
    let name = normalize(name);
    ["cert", "tls", "ssl", "webhook"].iter().any(|word| name.contains(word))
        && !OTHER_USES.iter().any(|word| name.contains(word))
}

/// Whether the container has TLS flags or a TLS mount.
pub(super) fn shows_tls(container: Container) -> bool {
    !named(container).is_empty()
        || container
            .mounts()
            .any(|mount| mount.secrets().next().is_some() && suggests_serving(&mount.path))
}
