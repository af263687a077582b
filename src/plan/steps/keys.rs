//! Keeps every file of a mounted Secret under its old name, by mapping the issued keys with
//! `items`.
//!
//! That needs nothing of the server, where an unknown flag would stop it. A file that is not known
//! to be part of the pair is not mapped, and the proof then finds whoever opens it.

use std::collections::HashMap;

use super::old_keys::{self, Names};
use crate::change::Verb;
use crate::diagnostic::{Attempt, Conclusion, Obstacle};
use crate::evidence::lexicon::{self, Reading, part_of_file};
use crate::evidence::secrets::is_monitor;
use crate::evidence::{pair_settings, paths, text};
use crate::k8s::secret::Part;
use crate::k8s::{Mount, SecretSource, Workload};
use crate::path::clean_path;
use crate::plan::engine::hint;
use crate::plan::engine::wiring::Wiring;
use crate::topology::{Certainty, Maker, Peers, Server};
use crate::yaml::{Node, node};

/// Points each volume and monitor of the old Secret of the servers `sharing` at the issued `secret`.
pub fn keep_file_names(wiring: &mut Wiring, sharing: &[&Server], secret: &str) -> Attempt {
    let Some(old) = sharing.iter().find_map(|server| server.pair.secret) else { return Ok(()) };
    let topology = wiring.topology;
    let keys = old_keys::of(topology, sharing, old)?;
    let mut by_volume: HashMap<_, Vec<_>> = HashMap::new();
    for &server in sharing {
        if let (Some(own), Some(mount)) = (server.endpoint.backend(), &server.pair.mount) {
            by_volume.entry((own.workload.id(), mount.volume_index)).or_default().push(server);
        }
    }
    let configured: Vec<_> =
        sharing.iter().filter(|server| server.endpoint.settings.is_some()).collect();
    let peers = Peers::of(sharing.iter().copied());
    for (workload, source) in topology.facts.secrets.volumes(sharing[0].endpoint.namespace, old) {
        // The user's Secret stays, and so do those of its pods that are not the product's.
        let stays = old != secret && sharing[0].is_supplied_by_user() && !peers.include(workload);
        if !wiring.changes.is_removed(workload.object) && !stays {
            let users = Users {
                servers: by_volume
                    .get(&(workload.id(), source.volume_index))
                    .map_or(&[], Vec::as_slice),
                is_vouched: configured
                    .iter()
                    .any(|server| server.endpoint.ignores(workload.object)),
                because: &sharing[0].pair.conclusion,
            };
            map_volume(wiring, (users, secret), &keys, workload, source)?;
        }
    }
    for reference in topology.facts.secrets.key_references(sharing[0].endpoint.namespace, old) {
        let part = reference.key.and_then(|key| keys.part(key).or(Part::of_issued_key(key)));
        if let Some(part) = part.filter(|_| is_monitor(reference.reader)) {
            let description = format!("reads `{}` of Secret {secret}", part.issued_key());
            let because = &sharing[0].pair.conclusion;
            wiring.edit(Verb::Edit, reference.reader, &description, because, |draft| {
                repoint(draft, reference.node, secret, part);
            });
        }
    }
    Ok(())
}

/// Has the `reference` to a key, which is somewhere in `draft`, name `part` of `secret`.
fn repoint(draft: &mut Node, reference: &Node, secret: &str, part: Part) {
    if draft.get("key").is_some() && draft.same_origin(reference) {
        draft.set("name", secret);
        return draft.set("key", part.issued_key());
    }
    if draft.is_sequence() {
        let items = draft.items_mut().iter_mut();
        return items.for_each(|item| repoint(item, reference, secret, part));
    }
    let fields: Vec<_> = draft.entries().map(|(field, _)| field.to_owned()).collect();
    fields.iter().for_each(|field| repoint(draft.entry(field), reference, secret, part));
}

/// What the servers of a Secret have to do with one of its volumes.
struct Users<'u, 'a> {
    /// Those that serve from it.
    servers: &'u [&'u Server<'a>],
    /// The `ignore` of one of them lists its workload.
    is_vouched: bool,
    because: &'u Conclusion,
}

fn map_volume(
    wiring: &mut Wiring,
    (Users { servers, is_vouched, because }, secret): (Users, &str),
    keys: &Names,
    workload: Workload,
    source: SecretSource,
) -> Attempt {
    let mut files = if source.items().is_empty() { keys.clone() } else { Names::default() };
    for item in source.items() {
        let key = item["key"].text();
        let part = keys.part(key).or(Part::of_issued_key(key));
        part.map_or(Ok(()), |part| files.add(part, &clean_path(item["path"].text())))?;
    }
    // A configuration file may be all that names the pair's files.
    if servers
        .iter()
        .all(|server| server.pair.certainty == Certainty::Shown && server.pair.cert.is_none())
    {
        add_named(wiring, &mut files, workload, source, false)?;
    }
    for server in servers {
        add_opened(&mut files, server, source)?;
    }
    add_named(wiring, &mut files, workload, source, is_vouched)?;

    let volume = &workload.volumes()[source.volume_index];
    let say = |what: &str| format!("volume {} {what}", volume["name"].text());
    let object = workload.object;
    wiring.edit(Verb::Remount, object, &say(&format!("holds Secret {secret}")), because, |draft| {
        source.in_pod(workload.pod_in(draft)).set(source.name_field(), secret);
    });
    // The server no longer makes the Secret, so its pod should wait for it.
    if !servers.is_empty() && source.is_optional() {
        wiring.edit(Verb::Remount, object, &say("is no longer optional"), because, |draft| {
            source.in_pod(workload.pod_in(draft)).remove("optional")
        });
    }
    let description = say("has the new pair under the old file names");
    wiring.edit(Verb::Remount, object, &description, because, |draft| {
        set_items(source.in_pod(workload.pod_in(draft)), &files.all());
    });
    Ok(())
}

/// Adds the files that a server opens in its volume.
fn add_opened(files: &mut Names, server: &Server, source: SecretSource) -> Attempt {
    let (Some(mount), Some(container)) = (&server.pair.mount, server.pair.reader) else {
        return Ok(());
    };
    let is_known = files.has_pair();
    // Where neither a maker's keys nor a library confirm them, the usual names are a guess.
    let is_guess = matches!(server.maker, Maker::Nobody)
        && !server.pair.is_at_default_path()
        && !server.endpoint.is_like_controller_runtime()
        && !server.endpoint.is_aggregated
        && server.endpoint.recipe.is_none()
        && server.earlier.is_none();
    for (part, file) in
        server.pair.files().filter(|(_, file)| !((is_known || is_guess) && file.is_assumed))
    {
        let is_same = |other: &Mount| {
            other.volume_index == mount.volume_index
                && other
                    .secret_behind(&file.path)
                    .is_some_and(|(behind, _)| behind.name() == source.name())
        };
        match container.mount_of(&file.path).filter(is_same).and_then(|own| own.file(&file.path)) {
            Some(name) => files.add(part, &name)?,
            None if part == Part::Ca => {}
            None => {
                let reason = "its certificate and its key come from different Secrets";
                return Err(Obstacle::new(reason, "mount both from one")
                    .citing(server.pair.conclusion.evidence()));
            }
        }
    }
    if files.has_pair() {
        return Ok(());
    }
    let reason = format!("nothing shows under which names it reads its pair in {}", mount.path);
    let lead = if is_guess && server.pair.cert.is_some() {
        "correct these names if need be"
    } else {
        "name the files"
    };
    Err(Obstacle::new(reason, hint::with_files(server, lead))
        .citing(server.pair.conclusion.evidence()))
}

/// Adds the other files that the pod's containers name: issued keys, and files whose name agrees
/// with the setting that opens them. `is_vouched` says that the user's `ignore` lists the workload,
/// and the file's name is then enough.
fn add_named(
    wiring: &Wiring,
    files: &mut Names,
    workload: Workload,
    source: SecretSource,
    is_vouched: bool,
) -> Attempt {
    for container in workload.all_containers() {
        let settings = pair_settings::all(container);
        let file_at = |path: &str| {
            let mount = container.mount_of(path).filter(|mount| {
                mount.volume_index == source.volume_index && mount.volume.get("secret").is_some()
            });
            mount?.file(path)
        };
        let named = paths::named(wiring.install, container, |it| file_at(it).is_some());
        let product = text::product_words(container);
        // Given a directory, controller-runtime serves metrics with these two names.
        let is_for_metrics = |named: &paths::NamedPath| {
            file_at(&named.path).is_some_and(|file| file.is_empty())
                && lexicon::reading(&named.label, &product) == Reading::Monitoring
        };
        if named.iter().any(is_for_metrics) {
            Part::ALL[..2].iter().try_for_each(|&part| files.add(part, part.issued_key()))?;
        }
        let mounted = container.mounts().filter(|mount| mount.sub_path().is_some());
        for path in named.into_iter().map(|it| it.path).chain(mounted.map(|mount| mount.path)) {
            let Some(file) = file_at(&path) else { continue };
            let Some(key) = source.key_of(&file).filter(|_| files.part(&file).is_none()) else {
                continue;
            };
            let is_confirmed = |part: &Part| {
                let mut naming = settings.iter().filter(|named| clean_path(named.path) == path);
                is_vouched || naming.any(|named| named.part == Some(*part))
            };
            if let Some(part) = Part::of_issued_key(key).or(part_of_file(key).filter(is_confirmed))
            {
                files.add(part, &file)?;
            }
        }
    }
    Ok(())
}

fn set_items(source: &mut Node, names: &[(Part, &str)]) {
    if source["items"].items().is_empty() {
        return items(names).into_iter().for_each(|items| source.set("items", items));
    }
    let listed = source.entry("items").items_mut();
    for (part, name) in names {
        match listed.iter_mut().find(|item| clean_path(item["path"].text()) == *name) {
            Some(item) => item.set("key", part.issued_key()),
            None => listed.push(node!({"key": part.issued_key(), "path": name})),
        }
    }
}

/// The `items` that give these names, unless the issued keys already have them.
pub fn items(names: &[(Part, &str)]) -> Option<Node> {
    if names.iter().all(|(part, name)| part.issued_key() == *name) {
        return None;
    }
    // `items` hides the keys that it does not list.
    let unlisted = Part::ALL.into_iter().filter(|part| {
        names.iter().all(|(other, name)| other != part && *name != part.issued_key())
    });
    let mut all: Vec<_> =
        names.iter().copied().chain(unlisted.map(|part| (part, part.issued_key()))).collect();
    all.sort_unstable();
    let item = |(part, name): (Part, &str)| node!({"key": part.issued_key(), "path": name});
    Some(all.into_iter().map(item).collect())
}
