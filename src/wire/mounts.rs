//! Gets the Secret into the serving container, as a whole directory so that renewals arrive.

use super::container::{set_env, set_flag};
use super::wiring::{Wiring, settings_hint};
use crate::k8s::rbac::{AUTH_DELEGATOR, AUTH_READER};
use crate::k8s::{Container, Mount};
use crate::obstacle::Obstacle;
use crate::path::{clean_path, parent_dir};
use crate::topology::{File, Maker, Part, Server, suggests_serving};
use crate::yaml::{Node, Step, node};

/// Flags that only a server built on `k8s.io/apiserver` is likely to have.
const API_SERVER_FLAGS: [&str; 6] = [
    "secure-port",
    "etcd-servers",
    "cert-dir",
    "tls-cipher-suites",
    "authentication-kubeconfig",
    "requestheader-client-ca-file",
];

pub fn provide<'a>(
    wiring: &mut Wiring<'_, 'a>,
    server: &Server<'a>,
    secret: &str,
) -> Result<(), Obstacle> {
    let (pair, container) = (&server.pair, server.container.clone()?);
    match &pair.mount {
        _ if pair.through_api => Ok(()),
        Some(mount) if pair.secret.is_some() && mount.sub_path().is_none() => Ok(()),
        Some(mount) if pair.secret.is_some() => {
            if relocate(wiring, server, container, secret)?
                || whole_directory(wiring, container, mount)
            {
                return Ok(());
            }
            Err(Obstacle::new(
                "its pair is mounted by subPath, which never sees a renewal",
                "mount the Secret as a directory of its own",
            ))
        }
        _ if pair.cert.is_some() && pair.key.is_some() => {
            at_named_paths(wiring, server, container, secret)
        }
        _ if matches!(server.maker, Maker::Unverified) && is_api_server(wiring, container) => {
            let directory = own_directory(server);
            mount(wiring, container, &directory, secret, &[])?;
            wiring.say(
                "changed",
                format!(
                    "{}: --tls-cert-file and --tls-private-key-file name it",
                    container.workload.object
                ),
            );
            set_flag(wiring, container, &format!("--tls-cert-file={directory}/tls.crt"))?;
            set_flag(wiring, container, &format!("--tls-private-key-file={directory}/tls.key"))
        }
        _ if server.aggregated => {
            let directory = own_directory(server);
            Err(Obstacle::new(
                "nothing shows that it takes --tls-cert-file, and an unknown flag would stop it",
                format!(
                    "if it is built on k8s.io/apiserver:\n\
                     services:\n\
                     - name: {}\n\
                     \x20 certFile: {directory}/tls.crt\n\
                     \x20 keyFile: {directory}/tls.key\n\
                     \x20 args:\n\
                     \x20 - --tls-cert-file={directory}/tls.crt\n\
                     \x20 - --tls-private-key-file={directory}/tls.key",
                    server.qualified_name()
                ),
            ))
        }
        _ => Err(Obstacle::new(
            "the manifests do not show where it reads its pair",
            settings_hint(server, "say where", ""),
        )),
    }
}

/// Whether it shows one of that library's flags, or takes flags and has both of its bindings.
fn is_api_server<'a>(wiring: &Wiring<'_, 'a>, container: Container<'a>) -> bool {
    let rbac = &wiring.topology.rbac;
    let bindings = rbac.bindings(rbac.account(container.workload));
    let bound = |role: &&str| bindings.iter().any(|it| it.node["roleRef"]["name"].text() == *role);
    API_SERVER_FLAGS.iter().any(|flag| container.flag(flag).is_some())
        || ([AUTH_DELEGATOR, AUTH_READER].iter().all(bound)
            && container.words().any(|word| word.starts_with("--")))
}

fn own_directory(server: &Server) -> String {
    format!("/etc/certwire/{}", server.name)
}

/// Mounts the Secret where the server already looks or, if that would hide files, moves the pair.
pub fn at_named_paths(
    wiring: &mut Wiring,
    server: &Server,
    container: Container,
    secret: &str,
) -> Result<(), Obstacle> {
    let files: Vec<_> = server.pair.files().collect();
    let directory = files.first().map_or("", |(_, file)| parent_dir(&file.path));
    let stated = server.further.is_some()
        || server.recipe.is_some()
        || server.settings.is_some_and(|it| it.cert_file.is_some());
    let together = files.iter().all(|(_, file)| parent_dir(&file.path) == directory);
    let covering = server.pair.mount.as_ref().filter(|mount| mount.path == directory);
    if together
        && is_dedicated(container, directory, stated)
        && covering.is_none_or(|it| is_private_scratch(server, container, it))
    {
        let names: Vec<_> =
            files.iter().map(|(part, file)| (*part, &file.path[directory.len() + 1..])).collect();
        let Some(scratch) = covering else {
            return mount(wiring, container, directory, secret, &names);
        };
        let pod = container.workload.pod_in(wiring.change.edit(container.workload.object));
        pod.at_mut(&[Step::Key("volumes"), Step::Index(scratch.volume_index)]).assign(volume(
            scratch.node["name"].text(),
            secret,
            &names,
        ));
        wiring.say(
            "changed",
            format!(
                "{}: Secret {secret} replaces the emptyDir at {directory}",
                container.workload.object
            ),
        );
        return Ok(());
    }
    if relocate(wiring, server, container, secret)? {
        return Ok(());
    }
    Err(Obstacle::new(
        format!("a Secret mounted at {directory} could hide other files"),
        settings_hint(
            server,
            "give the pair a directory of its own",
            "\n  args: []  # flags that name those files",
        ),
    ))
}

/// Whether a directory can be taken to hold nothing but the pair.
fn is_dedicated(container: Container, directory: &str, stated: bool) -> bool {
    let system = ["/etc/ssl", "/etc/pki", "/usr/share"].iter().any(|it| directory.starts_with(it))
        || ["", "/tmp", "/etc", "/var", "/run", "/var/run", "/usr", "/opt", "/home", "/app"]
            .contains(&directory);
    let below = container
        .mounts()
        .any(|it| it.path.starts_with(&format!("{directory}/")) && it.secrets().next().is_none());
    // A mount point cannot be made inside a read-only volume.
    let inside =
        container.mount_of(directory).is_some_and(|it| it.path != directory && !it.is_empty_dir());
    !system
        && !below
        && !inside
        && (stated || directory.rsplit('/').next().is_some_and(suggests_serving))
}

/// An emptyDir that nothing else uses.
fn is_private_scratch(server: &Server, container: Container, scratch: &Mount) -> bool {
    let retired = server.maker.dedicated_init_container().map(Container::key);
    let users = container
        .workload
        .all_containers()
        .filter(|it| Some(it.key()) != retired)
        .flat_map(Container::mounts);
    scratch.is_empty_dir()
        && users.filter(|mount| mount.volume_index == scratch.volume_index).count() == 1
}

/// Mounts the Secret at a new path and points the flags there, if flags name all the files.
/// Old mounts stay, since other code in the container may open them.
fn relocate(
    wiring: &mut Wiring,
    server: &Server,
    container: Container,
    secret: &str,
) -> Result<bool, Obstacle> {
    let settings: Option<Vec<_>> = server
        .pair
        .files()
        .map(|(part, File { setting, .. })| Some((part, setting.as_ref()?)))
        .collect();
    let Some(settings) = settings.filter(|settings| settings.len() >= 2) else { return Ok(false) };
    let directory = own_directory(server);
    mount(wiring, container, &directory, secret, &[])?;
    for (part, setting) in settings {
        let path = format!("{directory}/{}", part.issued_key());
        if setting.is_flag() {
            set_flag(wiring, container, &format!("{}={path}", setting.name))?;
        } else {
            set_env(wiring, container, setting.name, Some(&path));
        }
    }
    Ok(true)
}

/// Replaces a volume's subPath mounts by one of their directory, where that hides no file.
pub fn whole_directory(wiring: &mut Wiring, container: Container, mount: &Mount) -> bool {
    let directory = parent_dir(&mount.path);
    let (ours, others): (Vec<_>, Vec<_>) =
        container.mounts().partition(|it| it.volume_index == mount.volume_index);
    let in_place =
        |it: &Mount| it.sub_path().is_some_and(|file| it.path == format!("{directory}/{file}"));
    let crowded = others.iter().any(|it| it.path == directory || parent_dir(&it.path) == directory);
    if !ours.iter().all(in_place) || crowded || !is_dedicated(container, directory, false) {
        return false;
    }
    wiring.mend(
        container.workload.object,
        &format!("mounts {directory} whole, so that renewals arrive"),
        |draft| {
            let mounts = container.in_draft(draft).entry("volumeMounts").items_mut();
            mounts.retain(|it| it["name"] != mount.node["name"] || it.same_origin(ours[0].node));
            for kept in mounts.iter_mut().filter(|it| it.same_origin(ours[0].node)) {
                kept.set("mountPath", directory);
                kept.remove("subPath");
            }
        },
    );
    true
}

/// Mounts `secret` at `directory`, with its files under `names` if any are given.
pub fn mount(
    wiring: &mut Wiring,
    container: Container,
    directory: &str,
    secret: &str,
    names: &[(Part, &str)],
) -> Result<(), Obstacle> {
    let workload = container.workload;
    let draft = wiring.change.edit(workload.object);
    let volumes = workload.pod_in(draft)["volumes"].items().to_vec();
    let mounts = &container.in_draft(draft)["volumeMounts"];
    if let Some(taken) =
        mounts.items().iter().find(|it| clean_path(it["mountPath"].text()) == directory)
    {
        let same = volumes
            .iter()
            .any(|it| it["name"] == taken["name"] && it["secret"]["secretName"].text() == secret);
        let conflict = || {
            Obstacle::new(
                format!("{} already mounts something else at {directory}", workload.object),
                "choose another path",
            )
        };
        return if same { Ok(()) } else { Err(conflict()) };
    }
    let candidates =
        (1..).map(
            |count| {
                if count == 1 { "certwire-tls".into() } else { format!("certwire-tls-{count}") }
            },
        );
    let name: String = candidates
        .into_iter()
        .find(|name| volumes.iter().all(|it| it["name"].text() != name))
        .unwrap_or_default();
    container
        .in_draft(draft)
        .entry("volumeMounts")
        .push(node!({"name": name, "mountPath": directory, "readOnly": true}));
    workload.pod_in(draft).entry("volumes").push(volume(&name, secret, names));
    wiring.say("changed", format!("{}: mounts Secret {secret} at {directory}", workload.object));
    Ok(())
}

fn volume(name: &str, secret: &str, names: &[(Part, &str)]) -> Node {
    let mut volume = node!({"name": name, "secret": {"secretName": secret}});
    if let Some(items) = super::keys::items(names) {
        volume.entry("secret").set("items", items);
    }
    volume
}
