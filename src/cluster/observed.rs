//! What is known of a cluster beside its objects.

use std::collections::{HashMap, HashSet};

use crate::k8s::{Install, Kind};
use crate::pki::Certificate;

/// One handshake to make.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Dial {
    pub namespace: String,
    pub pod: String,
    pub port: u16,
    /// The name that the API server asks for.
    pub host: String,
}

pub enum Handshake {
    /// The leaf first.
    Presented(Vec<Certificate>),
    /// The pod answered, and not with a certificate.
    Failed(String),
    /// The port-forward failed, which says nothing about the API server's own calls.
    Unreachable(String),
}

#[derive(Default)]
pub struct Observed {
    /// The kinds whose objects are all there, each with a namespace. An empty one stands for all.
    pub(super) listed: HashSet<(String, String)>,
    /// The cluster does not know the kind Certificate.
    pub lacks_cert_manager: bool,
    /// `None` for a dump, where the stored certificates stand in for those that pods present.
    pub handshakes: Option<HashMap<Dial, Handshake>>,
}

impl Observed {
    /// For the output of `kubectl get`, which has a kind for a whole namespace or not at all.
    pub fn of_dump(install: &Install) -> Self {
        let live = install.objects().iter().filter(|object| object.is_live());
        let mut listed: HashSet<_> =
            live.map(|object| (object.kind_name().into(), object.namespace.into())).collect();
        let has_all_services = install.get(Kind::Service, "default", "kubernetes").is_some()
            && install.all(Kind::Service).any(|service| service.namespace != "default");
        listed.extend(has_all_services.then(|| ("Service".into(), String::new())));
        Self { listed, ..Self::default() }
    }

    /// Whether an object of this kind that is not in `namespace` does not exist.
    pub fn has_all(&self, kind: &str, namespace: &str) -> bool {
        [namespace, ""].iter().any(|&it| self.listed.contains(&(kind.into(), it.into())))
    }
}
