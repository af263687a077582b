//! Keeps every file of a mounted Secret under its old name, by mapping the issued keys with
//! `items`.
//!
//! That needs nothing of the server, where an unknown flag would kill it.

use super::leaf::Leaf;
use super::wiring::{Wiring, settings_hint};
use crate::k8s::{Kind, Mount, Object, SecretSource, Workload, secret};
use crate::obstacle::Obstacle;
use crate::path::clean_path;
use crate::pki;
use crate::topology::{Maker, Part, Server, part_of_file};
use crate::yaml::{Node, node};

const PARTS: [Part; 3] = [Part::Cert, Part::Key, Part::Ca];

/// Names of keys or files, and what each holds.
#[derive(Default, Clone)]
struct Names(Vec<(Part, String)>);

impl Names {
    fn part(&self, name: &str) -> Option<Part> {
        self.0.iter().find(|(_, known)| known == name).map(|(part, _)| *part)
    }

    fn has_pair(&self) -> bool {
        [Part::Cert, Part::Key].iter().all(|wanted| self.0.iter().any(|(part, _)| part == wanted))
    }

    fn add(&mut self, part: Part, name: &str) -> Result<(), Obstacle> {
        match self.part(name) {
            Some(known) if known != part => Err(Obstacle::new(
                format!(
                    "the file {name} holds more than one part of the pair, and \
                     cert-manager writes them apart"
                ),
                "have the server read its certificate, key and CA from separate files",
            )),
            Some(_) => Ok(()),
            None => {
                self.0.push((part, name.into()));
                Ok(())
            }
        }
    }
}

pub fn keep_file_names<'a>(
    wiring: &mut Wiring<'_, 'a>,
    leaf: &Leaf<'_, 'a>,
) -> Result<(), Obstacle> {
    let Some(old) = leaf.servers.iter().find_map(|server| server.pair.secret.as_deref()) else {
        return Ok(());
    };
    let keys = old_keys(wiring, leaf, old)?;
    for (workload, source) in wiring.topology.secrets.volumes(leaf.namespace, old) {
        if !wiring.change.is_removed(workload.object) {
            map_volume(wiring, leaf, &keys, workload, source)?;
        }
    }
    for (reader, key) in wiring.topology.secrets.key_references(leaf.namespace, old) {
        if wiring.change.is_removed(reader)
            || (old == leaf.secret && PARTS.iter().any(|part| part.issued_key() == key))
        {
            continue;
        }
        let new = keys.part(key).or(part_of_file(key)).map_or("", Part::issued_key);
        let (fact, help) = (
            format!("{reader} reads the key `{key}` of Secret {old}"),
            format!("change it to the key `{new}` of Secret {}", leaf.secret),
        );
        if reader.kind != Kind::Other {
            return Err(Obstacle::new(format!("{fact}, which would no longer be written"), help));
        }
        wiring.warn(format!("{fact}, which is no longer written"), help);
    }
    Ok(())
}

/// The keys that the Secret has today, as far as the manifests show them.
fn old_keys(wiring: &Wiring, leaf: &Leaf, old: &str) -> Result<Names, Obstacle> {
    let mut keys = Names::default();
    for server in &leaf.servers {
        for (part, file) in server.pair.files().filter(|(_, file)| !file.assumed) {
            let behind =
                server.pair.mount.as_ref().and_then(|mount| mount.secret_behind(&file.path));
            if let Some((_, Some(key))) = behind.filter(|_| server.pair.secret.is_some()) {
                keys.add(part, &key)?;
            }
        }
    }
    if let Some(inline) = wiring.topology.install.get(Kind::Secret, leaf.namespace, old) {
        for key in secret::keys(inline) {
            let part = keys.part(key).or_else(|| part_of_value(inline, key)).ok_or_else(|| {
                Obstacle::new(
                    format!("{inline} also holds `{key}`, which would be lost"),
                    "move that key to a Secret of its own",
                )
            })?;
            keys.add(part, key)?;
        }
    }
    for server in &leaf.servers {
        for (part, key) in server.bootstraps.iter().flat_map(|bootstrap| &bootstrap.keys) {
            keys.add(keys.part(key).unwrap_or(*part), key)?;
        }
        if !keys.has_pair() && uses_standard_keys(wiring, server, old) {
            [Part::Cert, Part::Key]
                .into_iter()
                .try_for_each(|part| keys.add(part, part.issued_key()))?;
        }
    }
    Ok(keys)
}

fn part_of_value(inline: &Object, key: &str) -> Option<Part> {
    let value = secret::value(inline, key);
    let named = PARTS.into_iter().find(|part| part.issued_key() == key);
    named.or_else(|| match (pki::certificates(&value).first(), pki::has_private_key(&value)) {
        (Some(_), true) => None,
        (Some(certificate), false) if certificate.is_ca && certificate.dns_names.is_empty() => {
            Some(Part::Ca)
        }
        (Some(_), false) => part_of_file(key).or(Some(Part::Cert)),
        (None, _) => part_of_file(key),
    })
}

/// Whether whoever fills the Secret is known to write `tls.crt` and `tls.key`.
fn uses_standard_keys<'a>(wiring: &Wiring<'_, 'a>, server: &Server<'a>, old: &str) -> bool {
    let placeholder = wiring.topology.install.get(Kind::Secret, server.namespace, old);
    placeholder.is_some_and(|it| it.node["type"].text() == "kubernetes.io/tls")
        || match server.maker {
            Maker::ServiceCa | Maker::CertManager(_) => true,
            // A switch of this kind is there so that cert-manager can take over.
            Maker::Itself => wiring.topology.switches(server).iter().any(|switch| switch.visible),
            _ => false,
        }
}

fn map_volume(
    wiring: &mut Wiring,
    leaf: &Leaf,
    keys: &Names,
    workload: Workload,
    source: SecretSource,
) -> Result<(), Obstacle> {
    let unknown = |name: &str| {
        Obstacle::new(
            format!(
                "{} expects `{name}` in the Secret, which is no part of a pair",
                workload.object
            ),
            "move that key to a Secret of its own",
        )
    };
    let part_of = |key: &str| keys.part(key).or(part_of_file(key)).ok_or_else(|| unknown(key));
    let mut files = if source.items().is_empty() { keys.clone() } else { Names::default() };
    for item in source.items() {
        files.add(part_of(item["key"].text())?, &clean_path(item["path"].text()))?;
    }
    let serving = |server: &&&Server| {
        server.backend().is_some_and(|it| it.workload.id() == workload.id())
            && server
                .pair
                .mount
                .as_ref()
                .is_some_and(|mount| mount.volume_index == source.volume_index)
    };
    for server in leaf.servers.iter().filter(serving) {
        add_opened(&mut files, server, source)?;
    }
    for container in workload.all_containers() {
        for mount in container.mounts().filter(|mount| {
            mount.volume_index == source.volume_index && mount.secrets().count() == 1
        }) {
            let named = container
                .settings()
                .into_iter()
                .filter_map(|setting| Some(clean_path(&setting.value?)));
            let opened = named
                .filter(|path| container.mount_of(path).is_some_and(|it| it.path == mount.path));
            for file in opened.chain([mount.path.clone()]).filter_map(|path| mount.file(&path)) {
                if !file.is_empty()
                    && files.part(&file).is_none()
                    && source.key_of(&file).is_some()
                    && mount.volume.get("secret").is_some()
                {
                    files.add(part_of(&file)?, &file)?;
                }
            }
        }
    }
    let names: Vec<_> = files.0.iter().map(|(part, name)| (*part, name.as_str())).collect();
    let waits = leaf.servers.iter().any(|server| serving(&server));
    let what = format!(
        "volume {} has the new pair under the old file names",
        workload.volumes()[source.volume_index]["name"].text()
    );
    let draft = source.in_pod(workload.pod_in(wiring.change.edit(workload.object)));
    draft.set(source.name_field(), leaf.secret.as_str());
    // The server no longer makes the Secret, so its pod should wait for it.
    if waits && source.is_optional() {
        draft.remove("optional");
    }
    wiring.mend(workload.object, &what, |draft| {
        set_items(source.in_pod(workload.pod_in(draft)), &names)
    });
    Ok(())
}

/// Adds the files that a server opens in its volume.
fn add_opened(files: &mut Names, server: &Server, source: SecretSource) -> Result<(), Obstacle> {
    let (Some(mount), Some(container)) = (&server.pair.mount, server.backend()) else {
        return Ok(());
    };
    let known = files.has_pair();
    for (part, file) in server.pair.files().filter(|(_, file)| !(known && file.assumed)) {
        let same_volume =
            container.mount_of(&file.path).filter(|it| it.volume_index == mount.volume_index);
        let same_secret = |it: &Mount| {
            it.secret_behind(&file.path).is_some_and(|(other, _)| other.name() == source.name())
        };
        match same_volume.filter(same_secret).and_then(|mount| mount.file(&file.path)) {
            Some(name) => files.add(part, &name)?,
            None if part == Part::Ca => {}
            None => {
                return Err(Obstacle::new(
                    "its certificate and its key come from different Secrets",
                    "mount both from one",
                ));
            }
        }
    }
    if files.has_pair() {
        return Ok(());
    }
    Err(Obstacle::new(
        format!("nothing shows under which names it reads its pair in {}", mount.path),
        settings_hint(server, "name the files", ""),
    ))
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
    let unlisted = PARTS.into_iter().filter(|part| {
        names.iter().all(|(other, name)| other != part && *name != part.issued_key())
    });
    let mut all: Vec<_> =
        names.iter().copied().chain(unlisted.map(|part| (part, part.issued_key()))).collect();
    all.sort_unstable();
    Some(
        all.into_iter()
            .map(|(part, name)| node!({"key": part.issued_key(), "path": name}))
            .collect(),
    )
}
