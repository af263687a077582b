//! The reasons to leave a group untouched that show before any work is done.

use super::wiring::{Wiring, settings_hint};
use super::{leaf, scope};
use crate::config::Provider;
use crate::k8s::selector::Answer;
use crate::k8s::{Kind, Object, secret};
use crate::obstacle::Obstacle;
use crate::pki;
use crate::topology::admission::{Victim, fails_closed};
use crate::topology::{Bundle, Call, Consumer, Evidence, Maker, Server};

pub fn check<'a>(
    wiring: &Wiring<'_, 'a>,
    servers: &[&Server<'a>],
    consumers: &[&Consumer<'a>],
) -> Result<(), Obstacle> {
    consumers.iter().try_for_each(|consumer| injectable(consumer))?;
    for server in servers {
        let container = server.container.clone()?;
        if server.namespace.is_empty() || container.workload.object.namespace.is_empty() {
            return Err(Obstacle::new(
                "its objects name no namespace, and the references to them do not agree on one",
                "set `namespace`, or pass --namespace",
            ));
        }
        if server.qualified_name().contains("{{") {
            return Err(Obstacle::new(
                "its name is an unrendered template",
                "render the template first",
            ));
        }
        if let Some(reason) = server
            .recipe
            .and_then(|recipe| recipe.objection(container))
            .filter(|_| !is_vouched_for(server))
        {
            return Err(Obstacle::new(reason, skip_hint(server)));
        }
        replaceable(wiring, server)?;
        recipe_needs(wiring, server, servers)?;
    }
    // One that shares a called server's pair or pod is no webhook of its own.
    let rides_along = |server: &Server| {
        server.further.is_some()
            || servers.iter().any(|it| {
                it.is_called() && it.pair.secret.is_some() && it.pair.secret == server.pair.secret
            })
    };
    servers
        .iter()
        .filter(|server| !server.is_called() && !rides_along(server))
        .try_for_each(|server| publishes_its_ca(server))?;
    if wiring.config.provider == Provider::CertManager {
        one_issuer(wiring, servers)?;
        servers.iter().try_for_each(|server| can_be_issued(wiring, server))?;
    }
    Ok(())
}

/// The user has said how to stop the server's own certificate management.
pub fn is_vouched_for(server: &Server) -> bool {
    server.settings.is_some_and(|settings| settings.args.is_some() || settings.env.is_some())
}

pub fn skip_hint(server: &Server) -> String {
    format!(
        "to silence this warning:\nservices:\n- name: {}\n  skip: true",
        server.qualified_name()
    )
}

/// Whether one CA can be written into all of a consumer's calls.
pub fn injectable(consumer: &Consumer) -> Result<(), Obstacle> {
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
fn replaceable(wiring: &Wiring, server: &Server) -> Result<(), Obstacle> {
    let name = server.qualified_name();
    let stated =
        server.settings.is_some_and(|it| it.cert_file.is_some() || it.secret_name.is_some());
    let calls = || wiring.topology.calls_to(server);
    match server.maker {
        Maker::CertManager(_) if wiring.config.provider == Provider::CertManager => {
            Err(Obstacle::new(
                format!(
                    "{name} already uses cert-manager, and the servers that it is wired with do not"
                ),
                "move the others by hand, or remove its Certificate and let certwire wire them all",
            ))
        }
        Maker::CertManager(leaf)
            if leaf.is_none_or(|it| {
                it.spec()["secretName"].as_str() != server.pair.secret.as_deref()
            }) =>
        {
            Err(Obstacle::new(
                "it uses cert-manager, but no Certificate in the input writes its Secret",
                skip_hint(server),
            ))
        }
        Maker::Supplied(supplier) if supplier.kind == Kind::Secret => Err(Obstacle::new(
            format!("{supplier} is encrypted with SOPS, and is never overwritten"),
            "decrypt it, run certwire, and encrypt it again",
        )),
        Maker::Supplied(supplier) => Err(Obstacle::new(
            format!("{supplier} supplies its certificate"),
            "remove that object to have certwire take over",
        )),
        Maker::Inline(secret) if !stated && !serves_with(wiring, server, secret) => {
            Err(Obstacle::new(
                format!("nothing shows that {secret} is its serving certificate"),
                settings_hint(server, "say where the server reads its pair", ""),
            ))
        }
        Maker::Nobody | Maker::Unknown
            if !stated && calls().any(|(_, call)| call.has_real_bundle()) =>
        {
            Err(Obstacle::new(
                "its consumers hold a real CA bundle, so something outside the \
                 input makes its certificate",
                settings_hint(server, "to replace that certificate all the same", ""),
            ))
        }
        Maker::Nobody
            if server.pair.is_optional()
                && !server.pair.through_api
                && !stated
                && !is_vouched_for(server)
                && has_hidden_rights(wiring, server) =>
        {
            Err(Obstacle::new(
                "its pods start without the Secret, and their RBAC is not in the \
                 input, so they may make it themselves",
                settings_hint(server, "include the RBAC or, if the server only reads its pair", ""),
            ))
        }
        Maker::Unknown if !stated => Err(Obstacle::new(
            "the manifests do not show where it gets its certificate",
            settings_hint(
                server,
                "if it reads a pair from files, say where",
                "\n  args: []  # flags that make it read them",
            ),
        )),
        _ => Ok(()),
    }
}

/// Whether an inline Secret is the pair that the API server sees, and not another listener's.
fn serves_with(wiring: &Wiring, server: &Server, inline: &Object) -> bool {
    let certificates: Vec<_> = secret::keys(inline)
        .flat_map(|key| pki::certificates(&secret::value(inline, key)))
        .collect();
    let trusted = |call: &Call| match call.bundle() {
        Bundle::Real(bundle) => certificates.iter().any(|it| it.chains_to(&[], &bundle)),
        _ => false,
    };
    let proven = certificates.iter().any(|it| it.covers(&server.host()))
        || wiring.topology.calls_to(server).any(|(_, call)| trusted(call));
    // Flags alone are not enough where the server could be making a second pair for itself.
    proven || (server.pair.evidence == Evidence::Shown && server.rotators.is_empty())
}

fn has_hidden_rights(wiring: &Wiring, server: &Server) -> bool {
    server.backend().is_some_and(|container| {
        let permissions = wiring.topology.rbac.permissions(container.workload);
        let account = wiring.topology.rbac.account(container.workload);
        let undefined =
            wiring.topology.install.get(Kind::ServiceAccount, account.0, account.1).is_none();
        permissions.is_partial()
            || (permissions.grants.is_empty() && undefined && account.1 != "default")
    })
}

fn recipe_needs(wiring: &Wiring, server: &Server, servers: &[&Server]) -> Result<(), Obstacle> {
    let Some(recipe) = server.recipe.filter(|_| !is_vouched_for(server)) else { return Ok(()) };
    let served = |port: u16| servers.iter().any(|it| it.container_port() == Some(port.into()));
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

/// With no consumer to inject into, the new CA must reach the API server some other way.
fn publishes_its_ca(server: &Server) -> Result<(), Obstacle> {
    let generated = server.recipe.is_some_and(|recipe| !recipe.consumers.is_empty());
    let known = server.recipe.is_some()
        || server.settings.is_some()
        || (matches!(server.maker, Maker::Bootstrap | Maker::Offline(_))
            && !server.rotators.is_empty());
    // A Service that the user names may be for clients other than the API server.
    let named =
        server.settings.is_some() && server.rotators.is_empty() && server.bootstraps.is_empty();
    if generated
        || named
        || leaf::ca_secret(server).is_some()
        || (known && (server.pair.ca.is_some() || server.pair.through_api))
    {
        return Ok(());
    }
    Err(Obstacle::new(
        "nothing in the input calls it, so it or a deployer registers it \
         at run time with a CA of its own",
        settings_hint(
            server,
            "if it registers itself with a CA that it reads from a file",
            "\n  caFile: /PATH/CA_FILE\n  args: []  # flags that stop it making its own",
        ),
    ))
}

fn one_issuer(wiring: &Wiring, servers: &[&Server]) -> Result<(), Obstacle> {
    let issuer = wiring.config.issuer_ref.as_ref();
    if let Some(other) = servers.iter().find(|server| server.namespace != servers[0].namespace)
        && !issuer.is_some_and(|issuer| issuer.is_cluster_scoped())
    {
        return Err(Obstacle::new(
            format!(
                "one CA must serve the namespaces {} and {}, and an Issuer reaches only its own",
                servers[0].namespace, other.namespace
            ),
            "name a CA ClusterIssuer:\nissuerRef: {kind: ClusterIssuer, name: NAME}",
        ));
    }
    match servers.iter().find_map(|server| leaf::ca_secret(server)) {
        Some(secret) if issuer.is_some() => Err(Obstacle::new(
            format!("it reads its CA from the Secret {secret}, which only a private CA can fill"),
            "leave `issuerRef` out for this install",
        )),
        _ => Ok(()),
    }
}

/// A webhook that must admit its own certificate would never get one.
fn can_be_issued<'a>(wiring: &Wiring<'_, 'a>, server: &Server<'a>) -> Result<(), Obstacle> {
    for (consumer, call) in wiring.topology.calls_to(server) {
        let Some(webhook) = call.webhook.filter(|webhook| fails_closed(consumer, webhook)) else {
            continue;
        };
        let mut interceptions = wiring.topology.interceptions(webhook, Some(server)).into_iter();
        if let Some(blocked) =
            interceptions.find(|it| it.victim == Victim::OwnCertificate && it.answer == Answer::Yes)
            && !scope::exclusions(wiring.topology, consumer, call).contains(server.namespace)
        {
            let name = webhook["name"].text();
            return Err(Obstacle::new(
                format!(
                    "its webhook {name} fails closed on {} in {}, so cert-manager \
                     could not issue its certificate",
                    blocked.resource, server.namespace
                ),
                format!(
                    "if that namespace may skip the webhook:\nscope:\n- webhook: \
                     {name}\n  excludeNamespaces: [{}]",
                    server.namespace
                ),
            ));
        }
    }
    Ok(())
}
