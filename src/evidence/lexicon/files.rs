//! What a file is, and what a program does with it, going by its name or by the flag that names it.

use super::words::{Vocabulary, Words, is_in};
use crate::k8s::secret::Part;

/// Words that mark a pair used for something other than serving the API server.
pub(super) const OTHER_USES: Vocabulary = "metric client kubelet etcd proxy requestheader grpc \
     redis sql mysql postgres postgresql database db upstream prometheus oidc kafka sign \
     encrypt jwt token cookie session saml login account default peer registry health healthz \
     ldap mesh";

/// Words that the name of a server's own certificate or key may have. None suggests another use.
pub(super) const NEUTRAL: Vocabulary = "cert key tls private public server webhook web http \
     secure pem file path dir name chain pair";

/// The part of a pair that a file or Secret key is plainly named after. `api-key`, `client-ca.crt`
/// and a CA's key are none.
pub fn part_of_file(name: &str) -> Option<Part> {
    let words = Words::of(name.rsplit('/').next().unwrap_or(name));
    if !words.has_only(&[NEUTRAL, "ca root bundle"], &Words::default()) {
        return None;
    }
    match (words.has_one_of("ca root"), words.has("key")) {
        (true, true) => None,
        (true, false) => Some(Part::Ca),
        (false, true) => (!words.has("public")).then_some(Part::Key),
        (false, false) => words.has("cert").then_some(Part::Cert),
    }
}

/// What a flag or variable with a path for its value is named after.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PathMeaning {
    /// `None` for the directory of a pair.
    pub part: Option<Part>,
    pub purpose: Purpose,
}

/// What a name says its certificate is for. The later, the surer it is that the API server sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// It has a word that the lexicon does not know, as `--queue-tls-cert` has.
    Unknown,
    /// It is a plain `--tls-cert-file` or the like.
    Serving,
    Webhook,
}

/// `None` unless the setting could name a serving pair. `product` is the words of the container's
/// own names, which variables often start with.
pub fn path_meaning(name: &str, product: &Words, is_directory: bool) -> Option<PathMeaning> {
    let words = Words::of(name);
    if words.has_one_of(OTHER_USES) {
        return None;
    }
    let is_ca = words.has("ca");
    // These words only say that the value is a file's name.
    let subject = words.iter().rfind(|word| !matches!(*word, "name" | "path" | "file" | "pem"));
    let part = match subject.unwrap_or_default() {
        last if is_directory || last == "dir" => {
            (words.has_one_of("cert tls") && !is_ca).then_some(None)?
        }
        "key" if is_ca => return None,
        "key" => {
            let is_bare = words.has_only(&[NEUTRAL], &Words::default());
            (is_bare || words.has_one_of("cert tls server webhook")).then_some(Some(Part::Key))?
        }
        _ if is_ca => Some(Part::Ca),
        _ => words.has("cert").then_some(Some(Part::Cert))?,
    };
    let purpose = if words.has("webhook") {
        Purpose::Webhook
    } else if words.has_only(&[NEUTRAL, "ca bundle"], product) {
        Purpose::Serving
    } else {
        Purpose::Unknown
    };
    Some(PathMeaning { part, purpose })
}

/// What a program does with a file of a pair, going by the label under which it is given the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// It serves with it, as `--tls-cert-file` says.
    Serving,
    /// The label speaks of the webhook, and of something unknown too.
    Webhook,
    /// It serves metrics or health checks with it.
    Monitoring,
    /// It logs in, encrypts or signs with it, or verifies some other party.
    OtherUse,
    /// The label says no more than "key" or "file".
    Bare,
    Unknown,
}

/// Reads the flag, variable or keys that name a file. `product` is as for [`path_meaning`].
pub fn reading(label: &str, product: &Words) -> Reading {
    const MONITORING: Vocabulary = "metric health healthz";
    const TLS: Vocabulary = "cert tls ca webhook server secure";
    const PLAIN: Vocabulary = "ca bundle root secret config mount";
    // OpenSSL and Go take these for the CAs of every server that the program calls.
    if matches!(label, "SSL_CERT_FILE" | "SSL_CERT_DIR") {
        return Reading::Unknown;
    }
    let words = Words::of(label);
    let mut uses = words.iter().filter(|word| is_in(OTHER_USES, word)).peekable();
    if uses.peek().is_some() {
        let only_monitors = uses.all(|word| is_in(MONITORING, word));
        return if only_monitors { Reading::Monitoring } else { Reading::OtherUse };
    }
    let is_webhooks = words.has("webhook") && words.has_one_of("cert key tls secret");
    match (words.has_only(&[NEUTRAL, PLAIN], product), words.has_one_of(TLS)) {
        (true, true) => Reading::Serving,
        (true, false) => Reading::Bare,
        (false, _) if is_webhooks && !words.has("ca") => Reading::Webhook,
        (false, _) => Reading::Unknown,
    }
}

/// Whether two labels have a word in common that says what a certificate is for.
pub fn share_purpose(one: &str, other: &str) -> bool {
    let (one, other) = (Words::of(one), Words::of(other));
    let says_purpose = |word: &&str| *word == "webhook" || !is_in(NEUTRAL, word);
    other.has_one_of("cert tls") && one.iter().filter(says_purpose).any(|word| other.has(word))
}

/// Whether a file is named like a certificate or a key.
pub fn is_pem_file(name: &str) -> bool {
    [".crt", ".cer", ".cert", ".pem", ".key"].iter().any(|ending| name.ends_with(ending))
}

/// Whether a name suggests a serving certificate, and no other use.
pub fn suggests_serving(name: &str) -> bool {
    let words = Words::of(name);
    words.has_one_of("cert tls webhook") && !words.has_one_of(OTHER_USES)
}

/// Whether a path suggests the pair of some listener, for webhooks, metrics or health checks.
pub fn suggests_listener(path: &str) -> bool {
    let words = Words::of(path);
    reading(path, &Words::default()) == Reading::Monitoring
        || (words.has_one_of("server webhook") && !words.has_one_of(OTHER_USES))
}

/// Whether a name says that its certificate is for something other than serving the API server.
pub fn says_other_use(name: &str) -> bool {
    Words::of(name).has_one_of(OTHER_USES)
}

/// Whether a key of a Secret is named like a CA's certificate or private key.
pub fn says_authority(name: &str) -> bool {
    Words::of(name).has_one_of("ca root")
}

pub fn says_key(name: &str) -> bool {
    Words::of(name).has("key")
}

pub fn says_ca(name: &str) -> bool {
    Words::of(name).has("ca")
}

/// Whether a label speaks of some file of a pair.
pub fn says_part_of_pair(label: &str) -> bool {
    Words::of(label).has_one_of("cert tls ca key")
}

/// Whether a label could be that of the name of a pair's Secret.
pub fn suggests_pair_secret(label: &str) -> bool {
    Words::of(label).has_one_of("secret cert tls")
}

/// Whether a flag or variable plainly gives the name of a serving pair's Secret.
pub fn names_pair_secret(label: &str) -> bool {
    let words = Words::of(label);
    words.has("secret") && suggests_serving(label) && !words.has_one_of("ca namespace dir path")
}

/// Whether a flag or variable gives the namespace of a server's own Secret, and of no other.
pub fn names_secrets_namespace(label: &str) -> bool {
    let words = Words::of(label);
    words.has_phrase("secret-namespace")
        && words.has_only(&[NEUTRAL, "secret namespace ca dynamic"], &Words::default())
}
