//! Who renews the certificate of a running server.

use std::fmt;

use crate::cluster::Observed;
use crate::k8s::Certificate;
use crate::k8s::live;
use crate::topology::{Maker, Server, Topology};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Renewer<'a> {
    CertManager,
    ServiceCa,
    /// The field manager of its bundle. A program that publishes a CA most often renews it too.
    Maybe(&'a str),
    Nobody,
    Unknown,
}

impl<'a> Renewer<'a> {
    pub(super) fn of(
        topology: &'a Topology<'a>,
        observed: &Observed,
        server: &'a Server<'a>,
        leaf: Option<Certificate>,
    ) -> Self {
        let consumers = topology.consumers_of(server);
        let managers: Vec<_> =
            consumers.iter().flat_map(|consumer| live::bundle_managers(consumer.object)).collect();
        let writes_once = |name: &&str| {
            live::is_applier(name) || ["kubectl", "certgen"].iter().any(|it| name.contains(it))
        };
        let is_injector = |name: &str| name.contains("cainjector");
        match server.maker {
            _ if leaf.is_some() => Self::CertManager,
            Maker::ServiceCa => Self::ServiceCa,
            _ if !observed.has_all("Certificate", server.endpoint.namespace) => Self::Unknown,
            Maker::Retired => Self::Nobody,
            _ if server.pending().is_some_and(|pending| pending.has_written_bundle) => Self::Nobody,
            _ => match managers.iter().find(|it| !writes_once(it) && !is_injector(it)) {
                Some(manager) => Self::Maybe(manager),
                None if managers.iter().any(writes_once) => Self::Nobody,
                None => Self::Unknown,
            },
        }
    }
}

impl fmt::Display for Renewer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CertManager => f.write_str("cert-manager"),
            Self::ServiceCa => f.write_str("service-ca"),
            Self::Maybe(manager) => write!(f, "maybe {manager}"),
            Self::Nobody => f.write_str("nobody"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}
