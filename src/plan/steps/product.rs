//! What a server's recipe forbids, needs, and makes obsolete.

use crate::change::Verb;
use crate::config::NO_RECIPE;
use crate::diagnostic::Hint;
use crate::diagnostic::Key;
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::k8s::{Answer, Container, Kind, Object, secret};
use crate::plan::engine::hint;
use crate::plan::engine::wiring::Wiring;
use crate::recipes::{Basis, Product};
use crate::topology::Server;

const IMAGE: &str = "this is its image";

/// Whether it is known which recipe is for the server, and that recipe lets it be wired.
pub fn is_served(server: &Server, container: Container) -> Attempt {
    let Some(product) = &server.endpoint.product else { return Ok(()) };
    is_recognised(server, product, container)?;
    let image = || Evidence::at(container.workload.object, &container.node["image"], IMAGE);
    // An install that an earlier run wired has run with the recipe's changes.
    if let Some(reason) = product.version_doubt().filter(|_| server.earlier.is_none()) {
        return Err(
            Obstacle::new(reason, ask_version(server, "say which it runs")).citing([image()])
        );
    }
    // The user's `args` or `env` overrule what the recipe says against it.
    match objection(server, product).filter(|_| !server.endpoint.is_switched_by_user()) {
        Some(reason) if product.may_be_misnumbered() => {
            let remedy = ask_version(server, "if it runs another version, say which");
            Err(Obstacle::new(reason, remedy).citing([image()]))
        }
        Some(reason) => Err(Obstacle::new(reason, hint::skip(server))),
        None => Ok(()),
    }
}

fn ask_version(server: &Server, lead: &str) -> Hint {
    hint::entry(server, lead, [Key::Version])
}

/// Asks the user about a server that may or may not be `product`.
fn is_recognised(server: &Server, product: &Product, container: Container) -> Attempt {
    let name = &product.recipe.name;
    let reason = match (product.basis, product.recipe.other_program(container)) {
        (Basis::Suggested, _) => format!("it may be {name}, for which certwire has a recipe"),
        (Basis::OtherProgram, Some(program)) => {
            format!("it runs `{program}`, for which the {name} recipe was not written")
        }
        _ => return Ok(()),
    };
    let remedy = match objection(server, product) {
        Some(_) => hint::entry(server, "if it is another program", [Key::Recipe(NO_RECIPE.into())]),
        None => hint::entry(server, "say whether that recipe is for it", [])
            .with(Key::Recipe(name.clone()), "or none"),
    };
    Err(Obstacle::new(reason, remedy).citing([product.evidence()]))
}

/// Why the recipe leaves the server untouched, if it does.
fn objection(server: &Server, product: &Product) -> Option<String> {
    let recipe = product.recipe;
    // A later version may have the switch that the source which was read did not.
    let mut switches = server.rotation.switches.iter();
    let is_stuck = recipe.no_switch && !switches.any(|switch| switch.governs == Answer::Yes);
    let stuck = recipe.read_at.as_ref().filter(|_| is_stuck).map(|read| {
        let doubt = product.unread_version().map(|doubt| format!(" ({doubt})"));
        format!(
            "{} makes its own certificate, and has no switch to stop that as of {read}{}",
            recipe.name,
            doubt.unwrap_or_default()
        )
    });
    product.objection().or(stuck)
}

/// Whether the new pair must go into the server's old Secret, as its recipe asks.
///
/// If an earlier run has moved the pods to another Secret, the pair stays in that one. An
/// unfinished cut-over has not moved them yet, so it still ends in the old Secret.
pub fn keeps_secret_name(server: &Server) -> bool {
    server.endpoint.recipe.is_some_and(|recipe| recipe.keeps_secret_name)
        && server.earlier.is_none_or(|leaf| {
            let waiting = server.pending().and_then(|pending| pending.old_secret);
            Some(waiting.unwrap_or(leaf.secret_name())) == server.pair.secret
        })
}

/// Whether the install and the configuration have what the recipe needs.
pub fn has_needs(wiring: &Wiring, server: &Server, servers: &[&Server]) -> Attempt {
    may_replace_further_secrets(server)?;
    let Some(recipe) = server.endpoint.recipe.filter(|_| !server.endpoint.is_switched_by_user())
    else {
        return Ok(());
    };
    let served = |port: u16| {
        servers.iter().any(|other| other.endpoint.container_port() == Some(port.into()))
    };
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

/// A new CA for a whole product is more than a render is asked for, so the user must agree to it.
fn may_replace_further_secrets(server: &Server) -> Attempt {
    let names: Vec<_> = server.further_secrets().iter().map(|it| it.name.as_str()).collect();
    let is_agreed = server.endpoint.given().secret_name.is_some() || server.earlier.is_some();
    let Some(recipe) = server.endpoint.recipe.filter(|_| !names.is_empty() && !is_agreed) else {
        return Ok(());
    };
    let reason = format!(
        "a new CA must also sign the Secrets {}, for pods that {} starts itself",
        names.join(" and "),
        recipe.name
    );
    let key = Key::SecretName(server.pair.secret.unwrap_or_default().into());
    Err(Obstacle::new(reason, hint::entry(server, "to have cert-manager replace them all", [key])))
}

/// Passes on the recipe's caution, and says if it was written for another version.
pub fn warn(wiring: &mut Wiring, server: &Server) {
    let (Some(recipe), Some(container)) = (server.endpoint.recipe, server.endpoint.backend())
    else {
        return;
    };
    if let Some(caution) = &recipe.caution {
        let message = format!("{} needs care when this is applied", recipe.name);
        wiring.report.warn(message, caution, None);
    }
    let doubt = server.endpoint.product.as_ref().and_then(|product| product.unread_version());
    let (Some(read), Some(doubt)) = (&recipe.read_at, doubt) else { return };
    wiring.report.warn(
        format!("the {} recipe was written for versions up to {read}, and {doubt}", recipe.name),
        "check that this version still gets its certificate in the same way",
        Some(Evidence::at(container.workload.object, &container.node["image"], IMAGE)),
    );
}

/// The empty Secrets that only the server's own certificate management used.
pub fn obsolete_secrets<'a>(wiring: &Wiring<'_, 'a>, server: &Server<'a>) -> Vec<&'a Object<'a>> {
    let (Some(recipe), Some(container)) = (server.endpoint.recipe, server.endpoint.backend())
    else {
        return Vec::new();
    };
    let flags = recipe.switch.iter().flat_map(|switch| &switch.remove_args);
    let flagged = flags.filter_map(|flag| container.flag_value(flag));
    let names = recipe.obsolete_secrets.iter().map(String::as_str).chain(flagged);
    let topology = wiring.topology;
    (names
        .filter_map(|name| topology.install.resolve(Kind::Secret, server.endpoint.namespace, name)))
    .filter(|found| {
        secret::is_empty(found)
            && topology.facts.secrets.volumes(found.namespace, found.name).is_empty()
    })
    .collect()
}

/// Takes out the mounts whose Secret nothing will write any more. A pod would wait for it for ever.
pub fn drop_obsolete_mounts(wiring: &mut Wiring, server: &Server) {
    let (Some(recipe), Some(container)) = (server.endpoint.recipe, server.endpoint.backend())
    else {
        return;
    };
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
        let namespace = server.endpoint.namespace;
        let own = names.filter(|name| topology.facts.secrets.volumes(namespace, name).len() == 1);
        let placeholders =
            own.filter_map(|name| topology.install.resolve(Kind::Secret, namespace, name));
        wiring.changes.retire(placeholders.filter(|found| secret::is_empty(found)), &because);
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
pub fn may_mount(server: &Server, directory: &str) -> Attempt {
    let Some(recipe) =
        server.endpoint.recipe.filter(|recipe| recipe.writes_to.iter().any(|it| it == directory))
    else {
        return Ok(());
    };
    let reason = format!("{} writes to {directory}, and a Secret there is read-only", recipe.name);
    Err(Obstacle::new(reason, hint::skip(server)))
}
