//! The serving pair of a Secret that is written in the manifests.

use super::Place;
use crate::evidence::lexicon::part_of_file;
use crate::k8s::secret::Part;
use crate::k8s::{Object, secret};
use crate::pki::Certificate;
use crate::topology::{Certainty, Maker, Server};

pub(super) struct InlinePair<'a> {
    secret: &'a Object<'a>,
    cert_key: &'a str,
    pub leaf: Certificate,
    pub intermediates: Vec<Certificate>,
    pub private_key: Vec<u8>,
}

impl<'a> InlinePair<'a> {
    /// The pair that `server` is sure to present: nothing in the input would replace it.
    pub fn of(server: &Server<'a>) -> Option<Self> {
        let (Maker::Inline(secret) | Maker::Offline(secret)) = server.maker else { return None };
        if server.pair.certainty != Certainty::Shown
            || !server.rotation.rotators.is_empty()
            || !server.bootstraps.is_empty()
            || secret.is_live()
        {
            return None;
        }
        let cert_key = key_of(server, secret, Part::Cert)?;
        let mut chain = secret::certificates(secret, cert_key).into_iter();
        let private_key = key_of(server, secret, Part::Key).map(|key| secret::value(secret, key));
        Some(Self {
            secret,
            cert_key,
            leaf: chain.next()?,
            intermediates: chain.collect(),
            private_key: private_key.unwrap_or_default(),
        })
    }

    /// Where the certificate is written.
    pub fn place(&self, label: impl Into<String>) -> Place {
        Place::secret_key(self.secret, self.cert_key, label)
    }
}

/// The key of `secret` that the server opens as `part`, else the only one with a fitting name.
fn key_of<'a>(server: &Server, secret: &Object<'a>, part: Part) -> Option<&'a str> {
    let file = server.pair.files().find(|(own, _)| *own == part);
    let opened = file.and_then(|(_, file)| server.pair.secret_behind(file)?.1);
    secret::keys(secret).find(|key| Some(*key) == opened.as_deref()).or_else(|| {
        let mut fitting = secret::keys(secret).filter(|key| part_of_file(key) == Some(part));
        fitting.next().filter(|_| fitting.next().is_none())
    })
}
