//! The parts of a plan, each of which is kept or dropped as one.

use super::hint;
use super::wiring::Wiring;
use crate::change::Report;
use crate::config::{self, Existing};
use crate::diagnostic::{Attempt, Remedy};
use crate::k8s::{Consumer, Object};
use crate::plan::overlay_paths::OverlayPath;
use crate::plan::repair::{self, markers, reissue};
use crate::plan::steps::{bootstrap, metadata, scope};
use crate::plan::{displaced, extra, migrate, provider};
use crate::topology::{Maker, Marked, Server, Topology};

pub enum Task<'t, 'a> {
    Group(Vec<&'t Server<'a>>),
    /// An entry of `certificates`.
    Extra(extra::Wanted<'a>),
    /// A Certificate or a ServiceMonitor in which a scaffold's markers are left.
    Marked(Marked<'a>),
    /// A consumer with a webhook that `scope` names.
    Scope(&'t Consumer<'a>),
    /// The objects of an earlier run, which get the user's labels.
    Stamp(Vec<&'a Object<'a>>),
    /// The objects of an earlier run whose names a vendor's have taken.
    Displaced(Vec<&'a Object<'a>>),
    OverlayPath(&'t OverlayPath),
}

impl<'t, 'a> Task<'t, 'a> {
    /// In the order in which they run.
    pub fn all(
        topology: &'t Topology<'a>,
        extras: Vec<extra::Wanted<'a>>,
        paths: &'t [OverlayPath],
    ) -> Vec<Self> {
        if topology.config.has_not_begun() {
            return Vec::new();
        }
        let displaced = Some(topology.install.displaced()).filter(|all| !all.is_empty());
        let is_skipped = |server: &&Server| server.endpoint.given().skip;
        let groups = topology.groups().filter(|servers| !servers.iter().any(is_skipped));
        let marked = (topology.config.existing != Existing::Leave).then(|| topology.marked());
        let stamped = Some(metadata::to_stamp(topology)).filter(|all| !all.is_empty());
        (groups.map(Self::Group))
            .chain(extras.into_iter().map(Self::Extra))
            .chain(marked.into_iter().flatten().map(Self::Marked))
            .chain(scope::consumers(topology).map(Self::Scope))
            .chain(stamped.map(Self::Stamp))
            .chain(displaced.map(Self::Displaced))
            .chain(paths.iter().map(Self::OverlayPath))
            .collect()
    }

    pub fn report(&self, topology: &Topology) -> Report {
        match self {
            Self::Group(servers) => {
                let mut names: Vec<_> =
                    servers.iter().map(|server| server.endpoint.qualified_name()).collect();
                names.dedup();
                let noun = if names.len() == 1 { "Service" } else { "Services" };
                let title = format!("{noun} {}", names.join(", "));
                // A server is found through its Service or through a consumer.
                let caller = || topology.consumers_of(servers[0])[0].object;
                let mut report =
                    Report::new(servers[0].endpoint.service.unwrap_or_else(caller).id, title);
                let mut recipes = servers.iter().filter_map(|server| server.endpoint.recipe);
                report.alternative = recipes.find(|it| !it.chart_values.is_empty()).map(|recipe| {
                    let values = recipe.chart_values.join(",");
                    format!(
                        "its chart can move it to cert-manager, with `--set {values}`; \
                         `helm template` may need `--api-versions cert-manager.io/v1` too"
                    )
                });
                report.premises =
                    servers.iter().flat_map(|server| server.conclusions()).cloned().collect();
                report
            }
            Self::Extra(wanted) => {
                Report::new(wanted.workload.id(), format!("certificate {}", wanted.entry.name))
            }
            Self::Marked(marked) => Report::new(marked.object.id, marked.object.to_string()),
            Self::Scope(consumer) => Report::new(consumer.object.id, consumer.object.to_string()),
            Self::OverlayPath(path) => Report::new(path.object, path.place.clone()),
            Self::Displaced(objects) => Report::new(objects[0].id, objects[0].to_string()),
            Self::Stamp(objects) => Report::new(objects[0].id, "objects of an earlier run".into()),
        }
    }

    pub fn run(&self, wiring: &mut Wiring) -> Attempt {
        match self {
            Self::Group(servers) => wire(wiring, servers),
            Self::Extra(wanted) => extra::issue(wiring, wanted),
            Self::Marked(marked) => markers::fill(wiring, marked),
            Self::Stamp(objects) => {
                metadata::stamp_earlier(wiring, objects);
                Ok(())
            }
            Self::Displaced(objects) => {
                displaced::rename(wiring, objects);
                Ok(())
            }
            Self::OverlayPath(path) => path.rewrite(wiring),
            Self::Scope(consumer) => {
                scope::narrow(wiring, consumer);
                Ok(())
            }
        }
    }

    pub fn servers(&self) -> &[&Server<'a>] {
        if let Self::Group(servers) = self { servers } else { &[] }
    }
}

/// Repairs a group that is on cert-manager already, and moves any other.
fn wire(wiring: &mut Wiring, servers: &[&Server]) -> Attempt {
    servers.iter().try_for_each(|server| displaced::has_own_ca_secret(wiring, server))?;
    let config = wiring.config;
    let is_called = servers.iter().any(|server| server.endpoint.is_called());
    let mut deciding = servers
        .iter()
        .filter(|server| server.endpoint.is_called() || !is_called || server.earlier.is_some());
    if deciding.all(|server| server.is_on_cert_manager()) {
        let servers: Vec<_> =
            servers.iter().copied().filter(|server| server.is_on_cert_manager()).collect();
        let is_moved = provider::of(config).must_replace(config, &servers);
        match config.existing {
            Existing::Leave => {}
            _ if is_moved => return migrate::run(wiring, &servers),
            _ => repair::run(wiring, &servers)?,
        }
        reissue::warn_about_unused_issuer(wiring, &servers);
        return Ok(());
    }
    let has_bootstrap = servers.iter().any(|server| matches!(server.maker, Maker::Bootstrap));
    if config.bootstrap == config::Bootstrap::Keep && has_bootstrap {
        return bootstrap::keep(wiring, servers);
    }
    migrate::run(wiring, servers).map_err(|obstacle| match obstacle.remedy {
        Remedy::Hint(_) => servers.iter().find_map(|it| hint::for_lead(it)).unwrap_or(obstacle),
        Remedy::Manual(_) => obstacle,
    })
}
