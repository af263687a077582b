//! Mends how a server gets and keeps its Certificate's Secret.

use crate::k8s::{Kind, Object, secret};
use crate::obstacle::Obstacle;
use crate::plan::annotate;
use crate::topology::{Evidence, SERVICE_CA_ANNOTATIONS, Server};
use crate::wire::wiring::Wiring;
use crate::wire::{migrate, mounts, rbac, switches};

pub fn mend<'a>(
    wiring: &mut Wiring<'_, 'a>,
    server: &Server<'a>,
    leaf: &'a Object<'a>,
) -> Result<(), Obstacle> {
    let Some(container) = server.backend() else { return Ok(()) };
    let name = leaf.spec()["secretName"].text();
    if wiring.topology.is_unmounted(server) {
        mount_certificate(wiring, server, leaf)?;
    } else if let Some(mount) = server
        .pair
        .mount
        .as_ref()
        .filter(|it| it.sub_path().is_some() && server.pair.secret.is_some())
    {
        mounts::whole_directory(wiring, container, mount);
    }
    for switch in wiring.topology.competing_switches(server) {
        switches::throw(wiring, &switch.throw)?;
    }
    if let Some(service) = server.service {
        for key in
            SERVICE_CA_ANNOTATIONS.into_iter().filter(|key| service.annotation(key) == Some(name))
        {
            wiring.mend(service, "no second issuer", |draft| annotate(draft, key, None));
        }
    }
    switches::apply_settings(wiring, server)?;
    migrate::restart_on_renewal(wiring, server, name);
    rbac::grant(wiring, server, name)
}

fn mount_certificate<'a>(
    wiring: &mut Wiring<'_, 'a>,
    server: &Server<'a>,
    leaf: &'a Object<'a>,
) -> Result<(), Obstacle> {
    let (topology, container) = (wiring.topology, server.container.clone()?);
    let name = leaf.spec()["secretName"].text();
    let unsound = || {
        Obstacle::new(
            format!(
                "its consumers trust {leaf}, but {} does not read that Secret",
                container.workload.object
            ),
            format!("mount the Secret {name} where the server reads its pair"),
        )
    };
    let Some(mounted) = server.pair.secret.as_deref() else {
        let known =
            server.pair.cert.is_some() && server.pair.key.is_some() && server.rotators.is_empty();
        let init =
            container.workload.init_containers().next().is_some() && server.pair.mount.is_some();
        return if known && !init {
            mounts::at_named_paths(wiring, server, container, name)
        } else {
            Err(unsound())
        };
    };
    let inline = topology.install.get(Kind::Secret, server.namespace, mounted);
    if inline.is_some_and(|it| secret::is_empty(it) && it.names().any(|earlier| earlier == name)) {
        // kustomize renames a Secret and its volumes, but not the Certificate's `secretName`.
        wiring.mend(leaf, &format!("writes Secret {mounted}"), |draft| {
            draft.entry("spec").set("secretName", mounted)
        });
        return Ok(());
    }
    let made = inline.is_some()
        || !server.bootstraps.is_empty()
        || topology.secrets.supplier(server.namespace, mounted).is_some();
    if made || server.pair.through_api || server.pair.evidence < Evidence::Shown {
        return Err(unsound());
    }
    let workload = container.workload;
    for source in workload.secret_sources().filter(|source| source.name() == mounted) {
        wiring.mend(workload.object, &format!("mounts Secret {name}"), |draft| {
            source.in_pod(workload.pod_in(draft)).set(source.name_field(), name)
        });
    }
    Ok(())
}
