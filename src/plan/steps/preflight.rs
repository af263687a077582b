//! The reasons to leave a group untouched that show before any work is done.

use super::{ports, product};
use crate::diagnostic::Obstacle;
use crate::diagnostic::{Attempt, Key};
use crate::evidence::secrets::Supplier;
use crate::k8s::{Answer, Call, Consumer, Object, secret};
use crate::plan::engine::hint;
use crate::plan::engine::wiring::Wiring;
use crate::topology::{Certainty, Maker, Server};

pub fn check(
    wiring: &Wiring,
    servers: &[&Server],
    consumers: &[&Consumer],
    may_replace_certificates: bool,
) -> Attempt {
    consumers.iter().try_for_each(|consumer| injectable(consumer))?;
    one_program(servers)?;
    for server in servers {
        let container = server.endpoint.container.clone()?;
        if server.endpoint.namespace.is_empty() || container.workload.object.namespace.is_empty() {
            return Err(Obstacle::new(
                "its objects name no namespace, and the references to them do not agree on one",
                "set `namespace`, or pass --namespace",
            ));
        }
        if server.endpoint.qualified_name().contains("{{") {
            let reason = "its name is an unrendered template";
            return Err(Obstacle::new(reason, "render the template first"));
        }
        hint::is_filled_in(server)?;
        product::is_served(server, container)?;
        replaceable(wiring, server, may_replace_certificates)
            .map_err(|obstacle| obstacle.citing(server.made_by.evidence()))?;
        product::has_needs(wiring, server, servers)?;
    }
    ports::check(wiring.topology, servers)?;
    // A server that shares its pair or its pod with a called one needs no consumer of its own.
    let is_covered = |server: &Server| {
        let mut called = servers.iter().filter(|other| other.endpoint.is_called());
        let own = server.pair.secret;
        server.endpoint.extra_pair.is_some()
            || called.any(|other| own.is_some() && other.pair.secret == own)
    };
    let unseen = servers.iter().filter(|it| !it.endpoint.is_called() && !is_covered(it));
    unseen.copied().try_for_each(|server| publishes_its_ca(wiring, server))
}

/// Whether each Service selects one program. A second one with a pair of its own is there by
/// accident.
pub fn one_program(servers: &[&Server]) -> Attempt {
    for neighbours in servers.windows(2) {
        let (one, other) = (neighbours[0], neighbours[1]);
        let (Some(first), Some(second)) = (one.endpoint.backend(), other.endpoint.backend()) else {
            continue;
        };
        let (first_object, second_object) = (first.workload.object, second.workload.object);
        if (one.endpoint.qualified_name(), one.endpoint.port)
            == (other.endpoint.qualified_name(), other.endpoint.port)
            && one.pair.secret != other.pair.secret
            && first.image().0 != second.image().0
            && let Some(service) =
                one.endpoint.service.filter(|service| !one.endpoint.ignores(service))
        {
            let reason = format!(
                "{service} selects both {first_object} and {second_object}, which run \
                 different programs"
            );
            let condition = "narrow its selector or, if both do serve it";
            let remedy = hint::entry(one, condition, [hint::ignore(one, &[service])]);
            return Err(Obstacle::new(reason, remedy)
                .citing(one.endpoint.serves.evidence().chain(other.endpoint.serves.evidence())));
        }
    }
    Ok(())
}

/// Whether one CA can be written into all of a consumer's calls.
pub fn injectable(consumer: &Consumer) -> Attempt {
    let object = consumer.object;
    if consumer.calls.iter().any(|call| call.service.is_none()) {
        return Err(Obstacle::new(
            format!(
                "{object} mixes `url` and `service`, and an injected CA would \
                 replace the trust of both"
            ),
            "split it into two configurations",
        ));
    }
    Ok(())
}

/// Whether what makes the certificate today may be replaced.
fn replaceable(wiring: &Wiring, server: &Server, may_replace_certificates: bool) -> Attempt {
    let name = server.endpoint.qualified_name();
    let stated = server.endpoint.has_given_files() || server.endpoint.given().secret_name.is_some();
    let calls = || wiring.topology.calls_to(server);
    match server.maker {
        Maker::CertManager(Some(leaf)) if leaf.is_own() => Ok(()),
        Maker::CertManager(_) if !may_replace_certificates => Err(Obstacle::new(
            format!(
                "{name} already uses cert-manager, and the servers that it is wired with do not"
            ),
            "move the others by hand, or set `existing: reissue` to have certwire wire them all",
        )),
        Maker::CertManager(leaf)
            if leaf.is_none_or(|leaf| Some(leaf.secret_name()) != server.pair.secret) =>
        {
            Err(Obstacle::new(
                "it uses cert-manager, but no Certificate in the input writes its Secret",
                hint::skip(server),
            ))
        }
        Maker::Supplied(Supplier { object, .. }) if secret::is_sops_encrypted(object) => {
            Err(Obstacle::new(
                format!("{object} is encrypted with SOPS, and is never overwritten"),
                "decrypt it, run certwire, and encrypt it again",
            ))
        }
        Maker::Supplied(Supplier { object, writes: Answer::Yes, .. }) => Err(Obstacle::new(
            format!("{object} supplies its certificate"),
            hint::entry(server, "to have certwire take over", [hint::remove(server, &[object])]),
        )),
        Maker::Supplied(Supplier { object, .. }) => Err(Obstacle::new(
            format!("{object} may supply its certificate"),
            hint::entry(server, "if it does not", [hint::ignore(server, &[object])]),
        )),
        Maker::Inline(secret)
            if !stated && server.pending().is_none() && !serves_with(wiring, server, secret) =>
        {
            Err(Obstacle::new(
                format!("nothing shows that {secret} is its serving certificate"),
                hint::with_files(server, "say where the server reads its pair"),
            ))
        }
        Maker::Nobody | Maker::Unknown
            if !stated
                && server.earlier.is_none()
                && calls().any(|(_, call)| call.has_real_bundle()) =>
        {
            Err(Obstacle::new(
                "its consumers hold a real CA bundle, so something outside the \
                 input makes its certificate",
                hint::with_files(server, "to replace that certificate all the same"),
            ))
        }
        Maker::Nobody
            if server.pair.is_optional()
                && !server.pair.through_api
                && !stated
                && !server.endpoint.is_switched_by_user()
                && server
                    .endpoint
                    .backend()
                    .is_some_and(|own| wiring.facts.rbac.has_unseen_rights(own.workload)) =>
        {
            Err(Obstacle::new(
                "its pods start without the Secret, and their RBAC is not in the \
                 input, so they may make it themselves",
                hint::with_files(server, "include the RBAC or, if the server only reads its pair"),
            ))
        }
        Maker::Unknown if !stated => Err(Obstacle::new(
            "the manifests do not show where it gets its certificate",
            hint::with_any_flag(
                server,
                hint::with_files(server, "if it reads a pair from files, say where"),
                "what makes it read them, or []",
            ),
        )),
        _ => Ok(()),
    }
}

/// Whether an inline Secret is the pair that the API server sees, and not another listener's.
fn serves_with(wiring: &Wiring, server: &Server, inline: &Object) -> bool {
    let certificates: Vec<_> =
        secret::keys(inline).flat_map(|key| secret::certificates(inline, key)).collect();
    let trusted = |call: &Call| {
        let bundle = call.bundle().into_certificates();
        certificates.iter().any(|certificate| certificate.chains_to(&[], &bundle))
    };
    let proven = certificates.iter().any(|certificate| certificate.covers(&server.endpoint.host()))
        || wiring.topology.calls_to(server).any(|(_, call)| trusted(call));
    // A chart that is given no pair may fill the keys with some other text.
    let is_stand_in = certificates.is_empty()
        && [secret::CERT_KEY, secret::KEY_KEY]
            .iter()
            .all(|key| !secret::node(inline, key).is_null())
        && wiring.topology.calls_to(server).all(|(_, call)| !call.has_real_bundle());
    // Flags alone are not enough where the server could be making a second pair for itself.
    let is_shown = server.pair.certainty == Certainty::Shown || is_stand_in;
    proven || (is_shown && server.rotation.rotators.is_empty())
}

/// With no consumer to inject into, the new CA must reach the API server some other way.
fn publishes_its_ca(wiring: &Wiring, server: &Server) -> Attempt {
    // A server that waits for a given Secret makes no CA, so it registers the one in that Secret.
    let registers_given_pair = |workload| {
        matches!(server.maker, Maker::Nobody)
            && !server.pair.through_api
            && wiring.facts.rbac.permissions(workload).intends_to_register(&["create"])
    };
    let generated = server.endpoint.recipe.is_some_and(|recipe| !recipe.consumers.is_empty());
    let known = server.endpoint.recipe.is_some()
        || server.endpoint.settings.is_some()
        || server.endpoint.workload().is_some_and(registers_given_pair)
        || (matches!(server.maker, Maker::Bootstrap | Maker::Offline(_))
            && !server.rotation.rotators.is_empty());
    // A Service that the user names may be for clients other than the API server.
    let named = server.endpoint.settings.is_some()
        && server.rotation.rotators.is_empty()
        && server.bootstraps.is_empty();
    if generated
        || named
        || server.ca_secret().is_some()
        || (known && (server.pair.ca.is_some() || server.pair.through_api))
    {
        return Ok(());
    }
    let ca_file = server.pair.ca.as_ref().map_or("/PATH/CA_FILE", |file| &file.path);
    let files =
        hint::with_files(server, "if it registers itself with a CA that it reads from a file")
            .with(Key::CaFile(ca_file.into()), "");
    Err(Obstacle::new(
        "nothing in the input calls it, so it or a deployer registers it \
         at run time with a CA of its own",
        hint::with_any_flag(server, files, "what stops it making its own, or []"),
    ))
}
