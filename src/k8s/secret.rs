//! The contents of a Secret in the input.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Object;
use crate::pki;
use crate::yaml::Node;

/// cert-manager sets this on each Secret that it fills, to the name of the Certificate.
pub const ISSUED_FOR: &str = "cert-manager.io/certificate-name";

pub const CERT_KEY: &str = "tls.crt";
pub const KEY_KEY: &str = "tls.key";
pub const CA_KEY: &str = "ca.crt";

/// A file of a pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Cert,
    Key,
    Ca,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Cert, Self::Key, Self::Ca];

    /// The key under which cert-manager writes it.
    pub fn issued_key(self) -> &'static str {
        match self {
            Self::Cert => CERT_KEY,
            Self::Key => KEY_KEY,
            Self::Ca => CA_KEY,
        }
    }

    pub fn of_issued_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|part| part.issued_key() == key)
    }

    /// As messages name it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Cert => "certificate",
            Self::Key => "private key",
            Self::Ca => "CA",
        }
    }
}

pub fn keys<'a>(secret: &Object<'a>) -> impl Iterator<Item = &'a str> {
    secret.node["data"].entries().chain(secret.node["stringData"].entries()).map(|(key, _)| key)
}

/// `stringData` if that has `key`, and else `data`.
pub fn section<'a>(secret: &Object<'a>, key: &str) -> &'a Node {
    Some(&secret.node["stringData"])
        .filter(|it| it.get(key).is_some())
        .unwrap_or(&secret.node["data"])
}

/// The node that holds `key` in a Secret or a ConfigMap; null if there is none.
pub fn node<'a>(secret: &Object<'a>, key: &str) -> &'a Node {
    &section(secret, key)[key]
}

/// The decoded value of `key`; empty if it is absent or not base64.
pub fn value(secret: &Object, key: &str) -> Vec<u8> {
    match secret.node["stringData"][key].as_str() {
        Some(text) => text.into(),
        None => decode(secret.node["data"][key].text()),
    }
}

pub fn decode(base64: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(base64.split_whitespace().collect::<String>()).unwrap_or_default()
}

pub fn encode(text: &str) -> String {
    BASE64_STANDARD.encode(text)
}

/// Whether it only reserves the name, for something else to fill in.
pub fn is_empty(secret: &Object) -> bool {
    keys(secret).all(|key| node(secret, key).text().is_empty() || value(secret, key) == b"\n")
}

pub fn is_sops_encrypted(secret: &Object) -> bool {
    secret.node["sops"].is_mapping()
        || keys(secret).any(|key| node(secret, key).text().starts_with("ENC["))
}

pub fn certificates(secret: &Object, key: &str) -> Vec<pki::Certificate> {
    pki::certificates(&value(secret, key))
}

/// The certificates under each key that has any.
pub fn chains(secret: &Object) -> impl Iterator<Item = Vec<pki::Certificate>> {
    keys(secret).map(|key| certificates(secret, key)).filter(|chain| !chain.is_empty())
}

/// The certificate in it that a server would present: its leaf, or else its CA.
pub fn serving_certificate(secret: &Object) -> Option<pki::Certificate> {
    chains(secret).flatten().min_by_key(|certificate| certificate.is_ca)
}
