//! Groups: servers that must be wired together or not at all.

use std::collections::HashMap;

use super::server::Server;
use crate::k8s::Id;

/// Something that ties together all servers that have it.
#[derive(PartialEq, Eq, Hash)]
enum Tie<'t> {
    Consumer(usize),
    Service(&'t str, &'t str),
    Secret(&'t str, &'t str),
    Container((Id, &'static str, usize)),
    /// A bootstrap or a rotator.
    Maker(Id),
}

fn ties<'t>(server: &'t Server) -> impl Iterator<Item = Tie<'t>> {
    let makers = server
        .bootstraps
        .iter()
        .map(|found| found.workload)
        .chain(server.rotation.rotators.iter().copied());
    (server.calls.iter().map(|&(consumer, _)| Tie::Consumer(consumer)))
        .chain([Tie::Service(server.namespace, server.name)])
        .chain(server.pair.secret.iter().map(|name| Tie::Secret(server.namespace, name)))
        .chain(server.backend().map(|container| Tie::Container(container.key())))
        .chain(makers.map(|workload| Tie::Maker(workload.id())))
}

/// The indexes of each group's servers. Those that a consumer calls come first, by name.
pub fn all(servers: &[Server]) -> Vec<Vec<usize>> {
    let mut holders: HashMap<_, Vec<_>> = HashMap::new();
    for (index, server) in servers.iter().enumerate() {
        for tie in ties(server) {
            holders.entry(tie).or_default().push(index);
        }
    }
    let mut grouped = vec![false; servers.len()];
    let mut groups = Vec::new();
    for start in 0..servers.len() {
        let (mut members, mut pending) = (Vec::new(), vec![start]);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut grouped[index], true) {
                members.push(index);
                pending
                    .extend(ties(&servers[index]).filter_map(|tie| holders.remove(&tie)).flatten());
            }
        }
        members.sort_by_key(|&index| (!servers[index].is_called(), index));
        groups.extend((!members.is_empty()).then_some(members));
    }
    groups
}
