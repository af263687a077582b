//! The CA that a server makes when it manages its own certificate.

use crate::config::{Algorithm, Encoding, OwnCa};
use crate::k8s::Container;

/// A recipe's `ownCa`, as one container makes it.
#[derive(Clone, Copy)]
pub struct MadeCa<'a> {
    pub common_name: &'a str,
    pub algorithm: Algorithm,
    /// In bits. An Ed25519 key has one size.
    pub size: Option<u32>,
    pub encoding: Option<Encoding>,
}

impl OwnCa {
    /// `None` if the manifests do not show which algorithm the flag names.
    pub fn made_by(&self, container: Container) -> Option<MadeCa<'_>> {
        let flag = self.algorithm_flag.as_ref().and_then(|name| container.flag_value(name));
        let (algorithm, size) = match flag.unwrap_or_default().to_ascii_lowercase().as_str() {
            "" | "rsa" => (Algorithm::Rsa, Some(self.rsa_size)),
            "ecdsa" => (Algorithm::Ecdsa, Some(256)),
            "ed25519" => (Algorithm::Ed25519, None),
            _ => return None,
        };
        Some(MadeCa { common_name: &self.common_name, algorithm, size, encoding: self.encoding })
    }
}
