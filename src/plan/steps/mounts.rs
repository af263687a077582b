//! Gets the Secret into the serving container, as a whole directory so that renewals arrive.

use super::container::{set_env, set_flag};
use super::{keys, product};
use crate::change::Verb;
use crate::diagnostic::Key;
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::evidence::lexicon::suggests_serving;
use crate::k8s::permissions::{AUTH_DELEGATOR, AUTH_READER};
use crate::k8s::secret::Part;
use crate::k8s::{Container, Mount, Setting};
use crate::path::{clean_path, parent_dir};
use crate::plan::engine::hint;
use crate::plan::engine::wiring::Wiring;
use crate::topology::{File, Maker, Server, api_server_flag};
use crate::yaml::{Node, Step, node};

/// A Secret, where it is to be mounted, and the names of its files if they are not its keys.
pub struct Placement<'p> {
    pub secret: &'p str,
    pub directory: &'p str,
    pub names: &'p [(Part, &'p str)],
}

pub fn provide(wiring: &mut Wiring, server: &Server, secret: &str) -> Attempt {
    let (pair, container) = (&server.pair, server.endpoint.container.clone()?);
    match &pair.mount {
        _ if pair.through_api => Ok(()),
        Some(mount) if pair.secret.is_some() && mount.sub_path().is_none() => Ok(()),
        Some(mount) if pair.secret.is_some() => {
            if relocate(wiring, server, container, secret)?
                || whole_directory(wiring, server, mount)
            {
                return Ok(());
            }
            let evidence =
                Evidence::at(container.workload.object, mount.node, "this mount has a subPath");
            let reason = "its pair is mounted by subPath, which never sees a renewal";
            Err(Obstacle::new(reason, "mount the Secret as a directory of its own")
                .citing([evidence]))
        }
        _ if pair.cert.is_some() && pair.key.is_some() => {
            at_named_paths(wiring, server, container, secret)
        }
        _ if server.endpoint.is_aggregated => with_new_flags(wiring, server, container, secret),
        _ => Err(Obstacle::new(
            "the manifests do not show where it reads its pair",
            hint::with_files(server, "say where"),
        )),
    }
}

/// Gives a server built on `k8s.io/apiserver` the pair, and that library's flags for it.
fn with_new_flags(
    wiring: &mut Wiring,
    server: &Server,
    container: Container,
    secret: &str,
) -> Attempt {
    let directory = own_directory(server);
    let [cert, key] =
        [Part::Cert, Part::Key].map(|part| format!("{directory}/{}", part.issued_key()));
    let flags = [format!("--tls-cert-file={cert}"), format!("--tls-private-key-file={key}")];
    let because =
        is_api_server(wiring, container).filter(|_| matches!(server.maker, Maker::Unverified));
    let Some(because) = because else {
        let keys = [Key::CertFile(cert), Key::KeyFile(key), Key::Args(flags.into())];
        return Err(Obstacle::new(
            "nothing shows that it takes --tls-cert-file, and an unknown flag would stop it",
            hint::entry(server, "if it is built on k8s.io/apiserver", keys),
        ));
    };
    mount(wiring, container, &Placement { secret, directory: &directory, names: &[] }, &because)?;
    let description = "--tls-cert-file and --tls-private-key-file name it";
    wiring.edit(Verb::Remount, container.workload.object, description, &because, |draft| {
        flags.iter().try_for_each(|flag| set_flag(draft, container, flag))
    })
}

/// That it is built on `k8s.io/apiserver`, if it has one of its flags, or both of its bindings.
fn is_api_server(wiring: &Wiring, container: Container) -> Option<Conclusion> {
    let rbac = &wiring.facts.rbac;
    let bindings = rbac.bindings(rbac.account(container.workload));
    let bound = |role: &str| {
        let binding =
            bindings.iter().find(|binding| binding.node["roleRef"]["name"].text() == role)?;
        Some(Evidence::of(binding, format!("its account is bound to {role}")))
    };
    let evidence = match api_server_flag(container) {
        Some(flag) => vec![Evidence::setting(container, flag, "is one of that library's flags")],
        None if container.words().any(|word| word.starts_with("--")) => {
            vec![bound(AUTH_DELEGATOR)?, bound(AUTH_READER)?]
        }
        None => return None,
    };
    Some(Conclusion::new(format!("{container} is built on k8s.io/apiserver"), evidence))
}

fn own_directory(server: &Server) -> String {
    format!("/etc/certwire/{}", server.endpoint.name)
}

/// Mounts the Secret where the server already looks or, if that would hide files, moves the pair.
pub fn at_named_paths(
    wiring: &mut Wiring,
    server: &Server,
    container: Container,
    secret: &str,
) -> Attempt {
    let (files, because) = (server.pair.files().collect::<Vec<_>>(), &server.pair.conclusion);
    let directory = files.first().map_or("", |(_, file)| parent_dir(&file.path));
    product::may_mount(server, directory)?;
    let covering = server.pair.mount.as_ref().filter(|mount| mount.path == directory);
    let is_stated = server.endpoint.recipe.is_some() || server.endpoint.has_given_files();
    if files.iter().all(|(_, file)| parent_dir(&file.path) == directory)
        && is_dedicated(container, directory, is_stated)
        && covering.is_none_or(|mount| is_private_scratch(server, container, mount))
    {
        let names: Vec<_> =
            files.iter().map(|(part, file)| (*part, &file.path[directory.len() + 1..])).collect();
        let placement = Placement { secret, directory, names: &names };
        let Some(scratch) = covering else { return mount(wiring, container, &placement, because) };
        let description = format!("Secret {secret} replaces the emptyDir at {directory}");
        wiring.edit(Verb::Remount, container.workload.object, &description, because, |draft| {
            let path = [Step::Key("volumes"), Step::Index(scratch.volume_index)];
            let new = volume(scratch.name(), &placement);
            container.workload.pod_in(draft).at_mut(&path).assign(new);
        });
        return Ok(());
    }
    if relocate(wiring, server, container, secret)? {
        return Ok(());
    }
    let files = [Key::CertFile("/PATH/CERT_FILE".into()), Key::KeyFile("/PATH/KEY_FILE".into())];
    Err(Obstacle::new(
        format!("a Secret mounted at {directory} could hide other files"),
        hint::with_any_flag(
            server,
            hint::entry(server, "give the pair a directory of its own", files),
            "what names those files",
        ),
    )
    .citing(because.evidence()))
}

/// Whether a directory can be taken to hold nothing but the pair.
fn is_dedicated(container: Container, directory: &str, is_stated: bool) -> bool {
    const SHARED_TREES: [&str; 3] = ["/etc/ssl", "/etc/pki", "/usr/share"];
    const SHARED: [&str; 10] =
        ["", "/tmp", "/etc", "/var", "/run", "/var/run", "/usr", "/opt", "/home", "/app"];
    let is_shared =
        SHARED_TREES.iter().any(|tree| directory.starts_with(tree)) || SHARED.contains(&directory);
    let has_mount_below = container.mounts().any(|mount| {
        mount.path.starts_with(&format!("{directory}/")) && mount.secrets().next().is_none()
    });
    // A mount point cannot be made inside a read-only volume.
    let is_read_only = container
        .mount_of(directory)
        .is_some_and(|mount| mount.path != directory && !mount.is_empty_dir());
    !(is_shared || has_mount_below || is_read_only)
        && (is_stated || directory.rsplit('/').next().is_some_and(suggests_serving))
}

/// Whether `scratch` is an emptyDir that no other remaining container uses.
fn is_private_scratch(server: &Server, container: Container, scratch: &Mount) -> bool {
    let stays = |other: &Container| {
        !matches!(server.maker, Maker::InitContainer(maker) if maker.key() == other.key())
            && !server.endpoint.may_remove_init_container(*other)
    };
    let mounts = container.workload.all_containers().filter(stays).flat_map(Container::mounts);
    scratch.is_empty_dir()
        && mounts.filter(|mount| mount.volume_index == scratch.volume_index).count() == 1
}

/// Mounts the Secret at a new path and points the flags there, if flags name all the files.
/// Old mounts stay, since other code in the container may open them.
fn relocate(
    wiring: &mut Wiring,
    server: &Server,
    container: Container,
    secret: &str,
) -> Attempt<bool> {
    let settings: Option<Vec<_>> =
        server.pair.files().map(|(part, File { setting, .. })| Some((part, (*setting)?))).collect();
    let Some(settings) = settings.filter(|settings| settings.len() >= 2) else { return Ok(false) };
    let is_old_path = |path: &str| {
        let mut files = server.pair.files().map(|(_, file)| &file.path);
        files.any(|file| path == file || (path == parent_dir(file) && server.pair.secret.is_some()))
    };
    let is_other = |other: &&Setting| settings.iter().all(|(_, own)| own.name != other.name);
    let mut others = container.settings().iter().filter(is_other);
    if let Some(other) = others
        .find(|other| other.value.as_ref().is_some_and(|value| is_old_path(&clean_path(value))))
    {
        let reason = format!(
            "{} also leads to its pair, which may then serve more than the API server",
            other.name
        );
        let lead = "if it does not, have the whole directory mounted";
        return Err(Obstacle::new(reason, hint::with_files(server, lead))
            .citing([Evidence::setting(container, other, "names the same files")]));
    }
    let (directory, because) = (own_directory(server), &server.pair.conclusion);
    mount(wiring, container, &Placement { secret, directory: &directory, names: &[] }, because)?;
    for (part, setting) in settings {
        let path = format!("{directory}/{}", part.issued_key());
        let word = format!("{}={path}", setting.name);
        wiring.edit(Verb::Remount, container.workload.object, &word, because, |draft| {
            if setting.is_flag() {
                return set_flag(draft, container, &word);
            }
            set_env(draft, container, &setting.name, Some(&path));
            Ok(())
        })?;
    }
    Ok(true)
}

/// Replaces a volume's subPath mounts by one of their directory, where that hides no file.
pub fn whole_directory(wiring: &mut Wiring, server: &Server, mount: &Mount) -> bool {
    let (Some(container), directory) = (server.endpoint.backend(), parent_dir(&mount.path)) else {
        return false;
    };
    let (ours, others): (Vec<_>, Vec<_>) =
        container.mounts().partition(|other| other.volume_index == mount.volume_index);
    let is_in_place =
        |own: &Mount| own.sub_path().is_some_and(|file| own.path == format!("{directory}/{file}"));
    let is_crowded =
        others.iter().any(|other| other.path == directory || parent_dir(&other.path) == directory);
    if !ours.iter().all(is_in_place)
        || is_crowded
        || !is_dedicated(container, directory, server.endpoint.has_given_files())
    {
        return false;
    }
    let description = format!("mounts {directory} whole, so that renewals arrive");
    let (object, because) = (container.workload.object, &server.pair.conclusion);
    wiring.edit(Verb::Remount, object, &description, because, |draft| {
        let mounts = container.in_draft(draft).entry("volumeMounts").items_mut();
        mounts
            .retain(|other| other["name"] != mount.node["name"] || other.same_origin(ours[0].node));
        for kept in mounts.iter_mut().filter(|other| other.same_origin(ours[0].node)) {
            kept.set("mountPath", directory);
            kept.remove("subPath");
        }
    });
    true
}

pub fn mount(
    wiring: &mut Wiring,
    container: Container,
    placement: &Placement,
    because: &Conclusion,
) -> Attempt {
    let (workload, Placement { secret, directory, .. }) = (container.workload, placement);
    let description = format!("mounts Secret {secret} at {directory}");
    wiring.edit(Verb::Remount, workload.object, &description, because, |draft| {
        let volumes = workload.pod_in(draft)["volumes"].items().to_vec();
        let mut mounts = container.in_draft(draft)["volumeMounts"].items().iter();
        if let Some(taken) =
            mounts.find(|mount| clean_path(mount["mountPath"].text()) == *directory)
        {
            let is_same = |volume: &Node| {
                volume["name"] == taken["name"] && volume["secret"]["secretName"].text() == *secret
            };
            let reason =
                format!("{} already mounts something else at {directory}", workload.object);
            return if volumes.iter().any(is_same) {
                Ok(())
            } else {
                Err(Obstacle::new(reason, "choose another path"))
            };
        }
        let mut names = std::iter::once("certwire-tls".to_owned())
            .chain((2..).map(|count| format!("certwire-tls-{count}")));
        let name = names
            .find(|name| volumes.iter().all(|volume| volume["name"].text() != name))
            .unwrap_or_default();
        let mount = node!({"name": name, "mountPath": directory, "readOnly": true});
        container.in_draft(draft).entry("volumeMounts").push(mount);
        workload.pod_in(draft).entry("volumes").push(volume(&name, placement));
        Ok(())
    })
}

fn volume(name: &str, placement: &Placement) -> Node {
    let mut volume = node!({"name": name, "secret": {"secretName": placement.secret}});
    if let Some(items) = keys::items(placement.names) {
        volume.entry("secret").set("items", items);
    }
    volume
}
