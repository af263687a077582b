//! The reasons to doubt that a port presents the pair that was found for it.

use crate::diagnostic::Key;
use crate::diagnostic::{Attempt, Evidence, Obstacle};
use crate::evidence::lexicon::Purpose;
use crate::evidence::pair_settings;
use crate::hash::HashMap;
use crate::k8s::Container;
use crate::plan::engine::hint;
use crate::topology::{Server, Topology};

/// Whether it is known which pair each of `servers` presents.
pub fn check(topology: &Topology, servers: &[&Server]) -> Attempt {
    for (one, other) in
        neighbours(servers).filter(|(one, other)| one.pair.secret == other.pair.secret)
    {
        if let Some(server) = [one, other].into_iter().find(|it| !topology.is_pair_of_port(it)) {
            let reason = format!(
                "one container serves ports {} and {}, and nothing shows which pair it presents on {}",
                port(one),
                port(other),
                port(server)
            );
            let remedy = hint::with_files(server, "if it presents these files on both");
            return Err(Obstacle::new(reason, remedy).citing(server.endpoint.serves.evidence()));
        }
    }
    for server in servers.iter().filter(|server| !server.endpoint.has_given_files()) {
        let is_wired = |name| servers.iter().any(|other| other.pair.secret == Some(name));
        if let Some((own, rival)) =
            server.pair.secret.zip(server.pair.rival.filter(|it| !is_wired(it)))
        {
            let reason = format!(
                "its callers trust both Secret {own} and Secret {rival}, and nothing shows which \
                 it presents on port {}",
                port(server)
            );
            let remedy = hint::with_files(server, "if it presents these files to them all");
            return Err(Obstacle::new(reason, remedy).citing(server.pair.conclusion.evidence()));
        }
        is_only_listener(server)?;
    }
    Ok(())
}

/// Whether two ports of one container have a pair each for the same name, and only their CAs tell
/// those apart.
pub fn are_alike(one: &Server, other: &Server) -> bool {
    let container = |server: &Server| server.endpoint.backend().map(Container::key);
    one.endpoint.name == other.endpoint.name
        && container(one) == container(other)
        && other.endpoint.extra_pair.or(one.endpoint.extra_pair).is_none()
        && one.pair.secret.zip(other.pair.secret).is_some_and(|(one, other)| one != other)
}

/// Whether the pairs of `servers` could still be told apart, once one CA has minted them all.
pub fn stay_apart(servers: &[&Server]) -> Attempt {
    let alike = neighbours(servers).find(|(one, other)| are_alike(one, other));
    let Some((one, other)) = alike else { return Ok(()) };
    let reason = format!(
        "its ports {} and {} have a pair each, and under one CA nothing would show which is which",
        port(one),
        port(other)
    );
    let evidence = one.pair.conclusion.evidence().chain(other.pair.conclusion.evidence());
    Err(Obstacle::new(reason, "mount one Secret for both, or give each a Service").citing(evidence))
}

fn port(server: &Server) -> i64 {
    server.endpoint.container_port().unwrap_or(server.endpoint.port)
}

/// Each called server with the one before it on another port of its container.
fn neighbours<'s, 'a>(
    servers: &'s [&Server<'a>],
) -> impl Iterator<Item = (&'s Server<'a>, &'s Server<'a>)> {
    let mut previous = HashMap::default();
    servers.iter().filter(|server| server.endpoint.is_called()).filter_map(move |&server| {
        let other = previous.insert(server.endpoint.backend()?.key(), server)?;
        (port(other) != port(server)).then_some((other, server))
    })
}

/// A pod's containers share its ports, and need not declare them. That matters where the user
/// supplies the pair, since no maker or bundle then ties it to the Service.
fn is_only_listener(server: &Server) -> Attempt {
    let is_named = server.endpoint.given().container.is_some();
    let Some(own) = server.endpoint.backend().filter(|_| server.is_supplied_by_user() && !is_named)
    else {
        return Ok(());
    };
    let has_other_pair = |other: &Container| {
        let mut settings = pair_settings::all(*other).into_iter();
        settings.any(|named| {
            let mut secrets = other.mount_of(named.path).into_iter().flat_map(|it| it.secrets());
            named.purpose != Purpose::Unknown
                && secrets.any(|source| Some(source.name()) != server.pair.secret)
        })
    };
    let mut others = own.workload.containers().filter(|other| other.key() != own.key());
    let Some(other) = others.find(|it| it.node["ports"].items().is_empty() && has_other_pair(it))
    else {
        return Ok(());
    };
    let reason = format!("{other} has a serving pair too, and does not say on which port");
    let key = Key::Container(own.name().into());
    let evidence = Evidence::at(own.workload.object, other.node, "it declares no port");
    Err(Obstacle::new(reason, hint::entry(server, "if this is the one that is called", [key]))
        .citing([evidence]))
}
