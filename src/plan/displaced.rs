//! Makes way for a vendor's new object that has the name of one of certwire's.

use super::engine::own;
use super::engine::wiring::Wiring;
use crate::change::{Verb, annotate};
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::k8s::{Certificate, INJECT_CA_FROM, Kind, Object, secret};
use crate::topology::Server;

/// Renames certwire's Issuers and Certificates. Their Secrets stay, and with them the CA.
pub fn rename(wiring: &mut Wiring, displaced: &[&Object]) {
    wiring.report.headline = "renamed, since the vendor has taken its name";
    for &object in displaced {
        if wiring.changes.is_removed(object) || !is_in_use(wiring, object) {
            wiring.changes.retire([object], &taken(object));
            continue;
        }
        let name = own::free_name(wiring, &[object.kind], object.namespace, object.name.into());
        let (description, because) = (format!("is now called {name}"), taken(object));
        wiring.edit(Verb::Edit, object, &description, &because, |draft| {
            draft.entry("metadata").set("name", &*name)
        });
        let description = format!("names {} {name}", object.kind_name());
        for user in users(wiring, object) {
            wiring.edit(Verb::Edit, user, &description, &because, |draft| match object.kind {
                Kind::Issuer => draft.entry("spec").entry("issuerRef").set("name", &*name),
                _ => annotate(draft, INJECT_CA_FROM, Some(&format!("{}/{name}", object.namespace))),
            });
        }
    }
}

fn taken(object: &Object) -> Conclusion {
    let evidence = Evidence::of(object, "it is certwire's own");
    Conclusion::new(format!("the vendor has a {object} too"), [evidence])
}

/// Whether it is in the chain of a leaf of certwire's that stays.
fn is_in_use(wiring: &Wiring, object: &Object) -> bool {
    let issuance = &wiring.facts.issuance;
    let is_it = |link: Certificate| {
        link.object.id == object.id || issuance.issuer(link).is_some_and(|it| it.id == object.id)
    };
    let stays = |leaf: &Certificate| !leaf.is_ca() && !wiring.changes.is_removed(leaf.object);
    issuance.certificates().filter(stays).any(|leaf| issuance.chain(leaf).into_iter().any(is_it))
}

/// The Certificates that an Issuer signs, or the consumers that take their CA from a Certificate.
fn users<'a>(wiring: &Wiring<'_, 'a>, object: &Object) -> Vec<&'a Object<'a>> {
    let (topology, issuance) = (wiring.topology, &wiring.facts.issuance);
    let is_signed =
        |it: &Certificate<'a>| issuance.issuer(*it).is_some_and(|by| by.id == object.id);
    let signed = issuance.certificates().filter(is_signed).map(|it| it.object);
    let is_served = |server: &&Server<'a>| {
        let chain = server.earlier.map(|leaf| issuance.chain(leaf)).unwrap_or_default();
        chain.iter().any(|link| link.object.id == object.id)
    };
    let consumers = topology.servers.iter().filter(is_served);
    let consumers = consumers.flat_map(|server| topology.consumers_of(server)).map(|it| it.object);
    let source = object.qualified_name();
    let takes_it = |consumer: &&Object| {
        wiring.changes.current(consumer)["metadata"]["annotations"][INJECT_CA_FROM].text() == source
    };
    signed.chain(consumers.filter(takes_it)).collect()
}

/// Whether the Secret of a server's private CA is still certwire's alone. It cannot be renamed,
/// since a new Secret would get a new key.
pub fn has_own_ca_secret(wiring: &Wiring, server: &Server) -> Attempt {
    let issuance = &wiring.facts.issuance;
    let is_served = server.leaf().is_none_or(Certificate::is_own) && server.ca_secret().is_none();
    let root = server.earlier.filter(|_| is_served).map(|leaf| issuance.root(leaf));
    let Some(ca) = root.filter(|root| root.is_own() && root.is_ca()) else { return Ok(()) };
    let (namespace, name) = (ca.object.namespace, ca.secret_name());
    let is_shipped = |secret: &&Object| secret.annotation(secret::ISSUED_FOR).is_none();
    let writers = issuance.writers(namespace, name).into_iter().map(|writer| writer.object);
    let mut others = writers.chain(wiring.install.secret(namespace, name).filter(is_shipped));
    let Some(other) = others.find(|other| !other.is_own()) else { return Ok(()) };
    Err(Obstacle::new(
        format!("{other} would overwrite Secret {name}, which holds the key of {ca}"),
        "give the vendor's Secret another name before you apply this, or the CA is lost",
    )
    .citing([Evidence::of(other, "it is the vendor's")]))
}
