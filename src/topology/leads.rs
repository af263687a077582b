//! Where a server's pair may come from, if no Secret was found behind its files.
//!
//! None of these is sure enough to act on. Each is a question for the user.

use super::backend;
use super::maker::Maker;
use super::server::Server;
use crate::diagnostic::Evidence;
use crate::k8s::Container;
use crate::path::{clean_path, parent_dir};

pub enum Lead<'a> {
    /// An annotation of its pod names its files, so a sidecar that is added on admission writes them.
    Injected(Evidence),
    /// This other container of its pod has a Secret for TLS.
    OtherContainer(Container<'a>),
    /// This init container shares the emptyDir that its files are in.
    InitContainer(Container<'a>),
    /// It may read this Secret, which nothing mounts for it.
    Fetched(&'a str, &'a [Evidence]),
}

impl Server<'_> {
    pub fn lead(&self) -> Option<Lead<'_>> {
        let Server { endpoint, pair, .. } = self;
        let own = endpoint.backend().filter(|_| pair.secret.is_none() && !pair.through_api)?;
        let is_open = endpoint.recipe.is_none()
            && !endpoint.has_given_files()
            && !matches!(self.maker, Maker::InitContainer(_));
        let injected = || {
            let directory = parent_dir(&pair.cert.as_ref()?.path);
            let mut annotations = own.workload.pod_annotations().entries();
            let (key, value) =
                annotations.find(|(_, value)| clean_path(value.text()) == directory)?;
            let fact = format!("the annotation `{key}` names their directory");
            Some(Lead::Injected(Evidence::at(own.workload.object, value, fact)))
        };
        let other_container = || {
            let has_secret = |it: &Container| it.mounts().any(|it| it.secrets().next().is_some());
            let others = own.workload.containers().filter(|it| it.key() != own.key());
            let other = others.filter(has_secret).find(|&it| backend::shows_tls(it))?;
            (endpoint.given().container.is_none() && !backend::shows_tls(own))
                .then_some(Lead::OtherContainer(other))
        };
        let init_container = || {
            let shared = pair.mount.as_ref().filter(|mount| mount.is_empty_dir())?;
            let shares = |init: &Container| {
                init.mounts().any(|mount| mount.volume_index == shared.volume_index)
                    && !endpoint.may_remove_init_container(*init)
            };
            own.workload.init_containers().find(shares).map(Lead::InitContainer)
        };
        let fetched = || {
            let first = pair.fetchable.first().filter(|_| pair.cert.is_none())?;
            Some(Lead::Fetched(first.name, &first.evidence))
        };
        is_open
            .then(|| injected().or_else(other_container).or_else(init_container).or_else(fetched))?
    }
}
