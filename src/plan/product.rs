//! What a server's recipe forbids, needs, and makes obsolete.

use super::action::Verb;
use super::wiring::Wiring;
use super::{hint, private_key};
use crate::evidence::{Conclusion, Evidence, Obstacle};
use crate::k8s::{Answer, Container, Kind, Object, secret};
use crate::topology::Server;

/// Whether the recipe lets this version be wired. The user's `args` or `env` overrule it.
pub fn is_served(server: &Server, container: Container) -> Result<(), Obstacle> {
    let Some(recipe) = server.recipe.filter(|_| !server.is_switched_by_user()) else {
        return Ok(());
    };
    // A later version may have the switch that the source which was read did not.
    let mut switches = server.rotation.switches.iter();
    let is_stuck = recipe.no_switch && !switches.any(|switch| switch.governs == Answer::Yes);
    let stuck = recipe.read_at.as_ref().filter(|_| is_stuck).map(|read| {
        let doubt = recipe.unread_version(container).map(|doubt| format!(" ({doubt})"));
        format!(
            "{} makes its own certificate, and has no switch to stop that as of {read}{}",
            recipe.name,
            doubt.unwrap_or_default()
        )
    });
    let reason = recipe.objection(container).or(stuck);
    reason.map_or(Ok(()), |reason| Err(Obstacle::new(reason, hint::skip(server))))
}

/// Whether the install and the configuration have what the recipe needs.
pub fn has_needs(wiring: &Wiring, server: &Server, servers: &[&Server]) -> Result<(), Obstacle> {
    private_key::check(wiring, server)?;
    let Some(recipe) = server.recipe.filter(|_| !server.is_switched_by_user()) else {
        return Ok(());
    };
    let served =
        |port: u16| servers.iter().any(|other| other.container_port() == Some(port.into()));
    if let Some(pair) = recipe.pairs.iter().find(|pair| !served(pair.container_port)) {
        return Err(Obstacle::new(
            format!(
                "{} also needs a pair for its port {}, and no Service leads there",
                recipe.name, pair.container_port
            ),
            "include that Service in the input",
        ));
    }
    match recipe.min_validity.as_deref() {
        Some(least)
            if crate::duration::parse(least) >= Some(wiring.config.certificate.renew_before()) =>
        {
            Err(Obstacle::new(
                format!("{} stops when less than {least} is left of its certificate", recipe.name),
                format!("set `certificate.renewBefore` above {least}"),
            ))
        }
        _ => Ok(()),
    }
}

/// Passes on the recipe's caution, and says if it was written for another version.
pub fn warn(wiring: &mut Wiring, server: &Server) {
    let (Some(recipe), Some(container)) = (server.recipe, server.backend()) else { return };
    if let Some(caution) = &recipe.caution {
        wiring.warn(format!("{} needs care when this is applied", recipe.name), caution, None);
    }
    let (Some(read), Some(doubt)) = (&recipe.read_at, recipe.unread_version(container)) else {
        return;
    };
    wiring.warn(
        format!("the {} recipe was written for versions up to {read}, and {doubt}", recipe.name),
        "check that this version still gets its certificate in the same way",
        Some(Evidence::at(
            container.workload.object,
            &container.node["image"],
            "this is its image",
        )),
    );
}

/// The empty Secrets that only the server's own certificate management used.
pub fn obsolete_secrets<'a>(wiring: &Wiring<'_, 'a>, server: &Server<'a>) -> Vec<&'a Object<'a>> {
    let (Some(recipe), Some(container)) = (server.recipe, server.backend()) else {
        return Vec::new();
    };
    let flags = recipe.switch.iter().flat_map(|switch| &switch.remove_args);
    let flagged = flags.filter_map(|flag| container.flag_value(flag));
    let names = recipe.obsolete_secrets.iter().map(String::as_str).chain(flagged);
    let topology = wiring.topology;
    (names.filter_map(|name| topology.install.resolve(Kind::Secret, server.namespace, name)))
        .filter(|found| {
            secret::is_empty(found)
                && topology.secrets.volumes(found.namespace, found.name).is_empty()
        })
        .collect()
}

/// Takes out the mounts whose Secret nothing will write any more. A pod would wait for it for ever.
pub fn drop_obsolete_mounts(wiring: &mut Wiring, server: &Server) {
    let (Some(recipe), Some(container)) = (server.recipe, server.backend()) else { return };
    let (topology, workload) = (wiring.topology, container.workload);
    for mount in container.mounts().filter(|mount| recipe.obsolete_mounts.contains(&mount.path)) {
        let mounts = workload.all_containers().flat_map(Container::mounts);
        let is_shared = mounts.filter(|other| other.volume_index == mount.volume_index).count() > 1;
        if is_shared || mount.volume.get("secret").is_none() {
            continue;
        }
        let fact = format!("only its old certificate's maker fills {}", mount.path);
        let because = Conclusion::new("the mount is obsolete", [Evidence::recipe(recipe, fact)]);
        let names = mount.secrets().map(|source| source.name());
        let placeholders = names
            .filter(|name| topology.secrets.volumes(server.namespace, name).len() == 1)
            .filter_map(|name| topology.install.resolve(Kind::Secret, server.namespace, name));
        wiring.retire(placeholders.filter(|found| secret::is_empty(found)), &because);
        let description = format!("no mount at {}", mount.path);
        wiring.edit(Verb::Remount, workload.object, &description, &because, |draft| {
            let mounts = container.in_draft(draft).entry("volumeMounts").items_mut();
            mounts.retain(|other| !other.same_origin(mount.node));
            let volumes = workload.pod_in(draft).entry("volumes").items_mut();
            volumes.retain(|other| !other.same_origin(mount.volume));
        });
    }
}

/// Whether a read-only Secret may be mounted at `directory`.
pub fn may_mount(server: &Server, directory: &str) -> Result<(), Obstacle> {
    let Some(recipe) =
        server.recipe.filter(|recipe| recipe.writes_to.iter().any(|it| it == directory))
    else {
        return Ok(());
    };
    let reason = format!("{} writes to {directory}, and a Secret there is read-only", recipe.name);
    Err(Obstacle::new(reason, hint::skip(server)))
}
