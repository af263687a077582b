//! Builds the entries of `services` that warnings offer.

use indexmap::IndexSet;

use crate::change::{Failure, Harm};
use crate::diagnostic::{Attempt, Evidence, Hint, Key, Obstacle};
use crate::k8s::{Container, Object};
use crate::topology::{File, Lead, Server, Topology};

pub const ONLY_JOB: &str = "if it does nothing else that you need";
pub const OR_IGNORE: &str = "or, if it has no part in this certificate, list it under `ignore`";
const ANY_FLAG: &str = "--FLAG";

/// The capitals that stand for what only the user can know, each with what stands in for it when a
/// hint is tried.
pub const BLANKS: [(&str, &str); 5] = [
    (ANY_FLAG, ""),
    ("/PATH/", "/pair/"),
    ("/CERT_FILE", "/tls.crt"),
    ("/KEY_FILE", "/tls.key"),
    ("/CA_FILE", "/ca.crt"),
];

/// A blank that was pasted as it is would end up in the manifests.
pub fn is_filled_in(server: &Server) -> Attempt {
    let given = server.endpoint.given();
    let files = [&given.cert_file, &given.key_file, &given.ca_file].into_iter().flatten();
    let mut values = files.chain(given.args.iter().flatten());
    match values.find(|value| BLANKS.iter().any(|(blank, _)| value.contains(blank))) {
        Some(value) => Err(Obstacle::new(
            format!("`services` has `{value}`, whose capitals are a blank"),
            "fill in what the server's documentation or source says",
        )),
        None => Ok(()),
    }
}

pub fn entry(server: &Server, condition: &str, keys: impl IntoIterator<Item = Key>) -> Hint {
    Hint::new(server.endpoint.qualified_name(), condition, keys)
}

/// An entry with the server's files, as far as they are known.
pub fn with_files(server: &Server, condition: &str) -> Hint {
    let mount = server.pair.mount.as_ref().filter(|_| server.pair.secret.is_some());
    let directory = mount.map_or("/PATH", |mount| &mount.path);
    let path = |file: &Option<File>, blank| {
        file.as_ref().map_or_else(|| format!("{directory}/{blank}"), |file| file.path.clone())
    };
    let (cert, key) = (path(&server.pair.cert, "CERT_FILE"), path(&server.pair.key, "KEY_FILE"));
    entry(server, condition, [Key::CertFile(cert), Key::KeyFile(key)])
}

/// `hint`, with a blank for the flag that `comment` describes. certwire cannot add one to a script.
pub fn with_any_flag(server: &Server, hint: Hint, comment: &'static str) -> Hint {
    match server.endpoint.backend().is_some_and(|it| it.command_line().script.is_some()) {
        true => {
            hint.with(Key::Args(Vec::new()), "once you have put the flag for that into its script")
        }
        false => hint.with(Key::Args(vec![ANY_FLAG.into()]), comment),
    }
}

pub fn skip(server: &Server) -> Hint {
    Hint::skip(server.endpoint.qualified_name())
}

/// The server's `remove`, with `objects` added.
pub fn remove(server: &Server, objects: &[&Object]) -> Key {
    Key::Remove(extended(server, &server.endpoint.given().remove, objects))
}

/// The server's `ignore`, with `objects` added.
pub fn ignore(server: &Server, objects: &[&Object]) -> Key {
    Key::Ignore(extended(server, &server.endpoint.given().ignore, objects))
}

fn extended(server: &Server, given: &[String], objects: &[&Object]) -> Vec<String> {
    let reference =
        |object: &&Object| match ["", server.endpoint.namespace].contains(&object.namespace) {
            true => format!("{}/{}", object.kind_name(), object.name),
            false => object.resource(),
        };
    let all = given.iter().cloned().chain(objects.iter().map(reference));
    IndexSet::<String>::from_iter(all).into_iter().collect()
}

/// The reason to leave `servers` after `failures`, of which there is at least one. Its remedy offers
/// a setting only if that would settle them all, and break nothing that is shown.
pub fn for_failures(topology: &Topology, servers: &[&Server], failures: &[&Failure]) -> Obstacle {
    let worst = failures.iter().min_by_key(|failure| failure.harm);
    let Failure { harm, obstacle, .. } = worst.unwrap_or(&failures[0]);
    let affected = failures.iter().map(|failure| Some(&topology.install[failure.affected?]));
    let supplied = servers.iter().find(|server| server.is_supplied_by_user());
    let hint = match (harm, affected.collect::<Option<Vec<_>>>(), servers.first(), supplied) {
        (Harm::Possible, Some(affected), Some(server), _) => {
            let condition = format!("{}; or, if you know that no harm is done", obstacle.remedy);
            entry(server, &condition, [ignore(server, &affected)])
        }
        (Harm::NeedsOldName, _, _, Some(server)) => to_overwrite(server),
        _ => return obstacle.clone(),
    };
    Obstacle { remedy: hint.into(), ..obstacle.clone() }
}

/// An entry with which the user lets the new pair replace the one in the Secret that they supply.
pub fn to_overwrite(server: &Server) -> Hint {
    let name = server.pair.secret.unwrap_or_default().into();
    entry(server, "if the new pair may replace what that Secret holds", [Key::SecretName(name)])
}

/// The obstacle behind all others, if the manifests suggest where `server` gets a pair that was not
/// found.
pub fn for_lead(server: &Server) -> Option<Obstacle> {
    let at =
        |container: Container, fact| Evidence::at(container.workload.object, container.node, fact);
    Some(match server.lead()? {
        Lead::Injected(evidence) => Obstacle::new(
            "its files seem to come from a sidecar that is added to its pods on admission",
            "have the chart make its own certificate, or mount a Secret, and render that",
        )
        .citing([evidence]),
        Lead::OtherContainer(other) => Obstacle::new(
            format!("the container that declares its port has no pair, and {other} has one"),
            entry(server, "if that one is the server", [Key::Container(other.name().into())]),
        )
        .citing([at(other, "it mounts a Secret for TLS")]),
        Lead::InitContainer(init) => {
            let removed = Key::Remove(vec![format!("initContainer/{}", init.name())]);
            Obstacle::new(
                format!(
                    "init container {} may make its pair, and may do other work too",
                    init.name()
                ),
                entry(server, ONLY_JOB, [removed]),
            )
            .citing([at(init, "it shares the pair's emptyDir")])
        }
        Lead::Fetched(name, evidence) => {
            let lead = "if it reads tls.crt and tls.key from there, and does not replace them";
            Obstacle::new(
                format!("it mounts no pair, and may read Secret {name} through the API"),
                entry(server, lead, [Key::ReadsThroughApi, Key::SecretName(name.into())]),
            )
            .citing(evidence.iter().cloned())
        }
    })
}
