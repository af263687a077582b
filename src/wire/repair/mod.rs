//! Mends what is broken in an install that already uses cert-manager, and nothing else.

mod certificate;
mod injection;
mod workload;

pub use certificate::follow_issuers;

use super::harden;
use super::wiring::Wiring;
use crate::config::Existing;
use crate::obstacle::Obstacle;
use crate::topology::Server;

pub fn run<'a>(wiring: &mut Wiring<'_, 'a>, servers: &[&Server<'a>]) -> Result<(), Obstacle> {
    let consumers = wiring.begin(servers, "repaired its cert-manager setup");
    let mut leaves: Vec<_> = servers.iter().filter_map(|server| server.leaf()).collect();
    leaves.sort_by_key(|leaf| (leaf.namespace, leaf.name));
    leaves.dedup_by_key(|leaf| leaf.id);
    for &leaf in &leaves {
        let served: Vec<_> = servers
            .iter()
            .copied()
            .filter(|it| it.leaf().is_some_and(|it| it.id == leaf.id))
            .collect();
        certificate::mend(wiring, leaf, &served)?;
        served.iter().try_for_each(|server| workload::mend(wiring, server, leaf))?;
    }
    let mut source = certificate::adopt_issuer(wiring, &leaves)?;
    if wiring.config.existing == Existing::Harden && source.is_none() {
        source = harden::run(wiring, servers, &leaves)?;
    }
    consumers.iter().try_for_each(|consumer| injection::mend(wiring, consumer, source.as_deref()))
}
