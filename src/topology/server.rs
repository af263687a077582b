//! A server: all that the stages concluded about one endpoint.

use std::ops::Deref;

use super::bootstrap::Bootstrap;
use super::endpoint::Endpoint;
use super::maker::{Maker, Making};
use super::pair::Pair;
use super::rotation::Rotation;
use crate::evidence::Conclusion;
use crate::k8s::Certificate;

pub struct Server<'a> {
    endpoint: Endpoint<'a>,
    pub pair: Pair<'a>,
    pub bootstraps: Vec<Bootstrap<'a>>,
    pub rotation: Rotation<'a>,
    pub maker: Maker<'a>,
    /// That `maker` makes its certificate.
    pub made_by: Conclusion,
    /// The Certificate that an earlier run emitted for it.
    pub earlier: Option<Certificate<'a>>,
}

impl<'a> Server<'a> {
    pub(super) fn new(
        endpoint: Endpoint<'a>,
        pair: Pair<'a>,
        bootstraps: Vec<Bootstrap<'a>>,
        rotation: Rotation<'a>,
        Making { maker, earlier, conclusion }: Making<'a>,
    ) -> Self {
        Self { endpoint, pair, bootstraps, rotation, maker, made_by: conclusion, earlier }
    }

    pub fn is_on_cert_manager(&self) -> bool {
        matches!(self.maker, Maker::CertManager(_))
    }

    /// The Certificate in the input that it serves with.
    pub fn leaf(&self) -> Option<Certificate<'a>> {
        match self.maker {
            Maker::CertManager(leaf) => leaf,
            _ => None,
        }
    }

    /// Its maker, as a phrase.
    pub fn mechanism(&self) -> String {
        self.maker.describe(&self.bootstraps)
    }

    /// The Secret from whose `tls.crt` it reads its CA.
    pub fn ca_secret(&self) -> Option<&'a str> {
        self.backend()?.flag_value(self.recipe?.ca_secret_flag.as_ref()?)
    }

    pub fn conclusions(&self) -> impl Iterator<Item = &Conclusion> {
        [&self.serves, &self.pair.conclusion, &self.made_by]
            .into_iter()
            .chain(self.bootstraps.iter().map(|bootstrap| &bootstrap.conclusion))
            .chain(self.rotation.switches.iter().map(|switch| &switch.conclusion))
    }
}

impl<'a> Deref for Server<'a> {
    type Target = Endpoint<'a>;

    fn deref(&self) -> &Endpoint<'a> {
        &self.endpoint
    }
}
