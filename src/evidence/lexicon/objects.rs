//! What the kinds, fields, labels and annotations of other projects mean, going by their names.

use super::words::{Vocabulary, Words};
use crate::k8s::Kind;

/// Whether an annotation is a note for people, on which no controller acts. By Kubernetes'
/// convention, a key without a domain is the user's own.
pub fn says_description(annotation: &str) -> bool {
    let words = Words::of(annotation.rsplit('/').next().unwrap_or(annotation));
    words.has_one_of("description created owner team contact note version")
        || !(annotation.contains(['/', '.']) || says_copy(annotation))
}

/// Whether a kind is one that terminates TLS for clients outside the cluster.
pub fn says_ingress(kind: &str) -> bool {
    Words::of(kind).has_one_of("ingress gateway route proxy")
}

/// Whether a field that names a Secret says that the Secret is written there.
pub fn says_output(field: &str) -> bool {
    Words::of(field).has_one_of("write target destination output export generate")
}

/// Whether an annotation on a Secret has a controller fill it.
pub fn says_filled(annotation: &str) -> bool {
    let words = Words::of(annotation.rsplit('/').next().unwrap_or(annotation));
    words.has("reflects")
        || ["auto-generate", "replicate-from"].iter().any(|it| words.has_phrase(it))
}

/// Whether a label or annotation says that something injects a CA.
pub fn says_ca_injection(key: &str) -> bool {
    let words = Words::of(key);
    words.has("inject") && words.has("ca")
}

/// Whether a label or annotation of a Secret asks for copies in other namespaces.
pub fn says_copy(key: &str) -> bool {
    const COPYING: Vocabulary = "reflector reflection replicator replicate replication sync mirror \
        copy clone propagate";
    let words = Words::of(key);
    words.has_one_of(COPYING) && !words.has("argocd")
}

/// Whether such a key has the namespaces for its value.
pub fn says_destinations(key: &str) -> bool {
    Words::of(key).has_one_of("namespaces to")
}

/// Whether a kind is one that asks for a Secret or a certificate. A SecretStore does not.
pub fn says_secret_request(kind: &str) -> bool {
    let words = Words::of(kind);
    words.has_one_of("secret cert") && !words.has("store")
}

/// Whether a field's value could be the name of a Secret.
pub fn may_hold_name(field: &str) -> bool {
    Words::of(field).has_one_of("name secret")
}

pub fn says_secret(name: &str) -> bool {
    Words::of(name).has("secret")
}

pub fn says_config_map(name: &str) -> bool {
    Words::of(name).has("map")
}

pub fn says_cert(name: &str) -> bool {
    Words::of(name).has("cert")
}

pub fn says_metadata(name: &str) -> bool {
    Words::of(name).has("metadata")
}

/// Whether a flag or field says that its value is a Secret, ConfigMap, Service or namespace.
pub fn says_some_kind(label: &str) -> bool {
    Words::of(label).has_one_of("secret map service namespace")
}

/// Whether `text` speaks of `kind`, in full or by kubectl's short name.
pub fn says_kind(text: &str, kind: Kind) -> bool {
    let words = Words::of(text);
    words.has_phrase(kind.name())
        || (kind == Kind::ServiceAccount && words.has("sa"))
        || (kind == Kind::Deployment && words.has("deploy"))
}

pub fn says_deletion(statement: &str) -> bool {
    Words::of(statement).has("delete")
}

/// Whether `fields` lead to the name of a Service, in a custom resource of this `kind`.
pub fn says_backend(fields: &str, kind: &str) -> bool {
    let words = Words::of(fields);
    !words.has_one_of("secret account tls")
        && (words.has_one_of("service backend destination upstream")
            || (says_ingress(kind) && words.has("name")))
}

/// Whether a port's name or protocol says that it speaks TLS.
pub fn says_tls(name: &str) -> bool {
    Words::of(name).has("tls")
}
