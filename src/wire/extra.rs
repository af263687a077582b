//! Pairs that no consumer reveals, from `certificates`.

use super::leaf::Leaf;
use super::wiring::Wiring;
use super::{Environment, Outcome, cert_manager, mounts, offline};
use crate::config::Usage;
use crate::config::{ExtraCertificate, Provider};
use crate::k8s::{Container, Kind, Workload};
use crate::notice::Notice;
use crate::obstacle::Obstacle;
use crate::path::clean_path;
use crate::topology::{Topology, is_own};

pub fn issue_all<'a>(topology: &Topology<'a>, environment: &Environment, outcome: &mut Outcome) {
    for wanted in &topology.config.certificates {
        let fits = |it: &Workload| {
            it.object
                .names()
                .any(|name| format!("{}/{name}", it.object.kind_name()) == wanted.workload)
                && wanted
                    .namespace
                    .as_deref()
                    .is_none_or(|namespace| namespace == it.object.namespace)
        };
        let title = format!("certificate {}", wanted.name);
        match topology.workloads.all().filter(fits).collect::<Vec<_>>()[..] {
            [workload] => outcome.attempt(topology, environment, workload.id(), &title, |wiring| {
                issue(wiring, wanted, workload)
            }),
            ref found => {
                outcome.incomplete = true;
                let message = format!(
                    "{title} is not issued: the input has {} workloads called {}",
                    found.len(),
                    wanted.workload
                );
                outcome.notices.push(
                    Notice::warning(None, message)
                        .with("help", "check its `workload` and `namespace`"),
                );
            }
        }
    }
}

fn issue<'a>(
    wiring: &mut Wiring<'_, 'a>,
    wanted: &'a ExtraCertificate,
    workload: Workload<'a>,
) -> Result<(), Obstacle> {
    let (namespace, name) = (workload.object.namespace, &wanted.name);
    wiring.headline(format!("{}: has the further pair {name}", workload.object));
    if namespace.is_empty() {
        return Err(Obstacle::new(
            format!("{} names no namespace", workload.object),
            "set `namespace`, or pass --namespace",
        ));
    }
    let named = |it: &Container| wanted.container.as_deref().is_none_or(|name| name == it.name());
    let [container] = workload.containers().filter(named).collect::<Vec<_>>()[..] else {
        return Err(Obstacle::new(
            format!("it is not clear which container of {} gets it", workload.object),
            "set its `container`",
        ));
    };
    mounts::mount(wiring, container, &clean_path(&wanted.mount_path), name, &[])?;
    let leaf = Leaf {
        namespace,
        stem: name,
        name: name.clone(),
        secret: name.clone(),
        common_name: wanted.common_name.clone().unwrap_or(name.clone()),
        dns_names: wanted.dns_names.clone(),
        ip_addresses: Vec::new(),
        usages: if wanted.usages.is_empty() {
            [Usage::ClientAuth].into()
        } else {
            wanted.usages.iter().copied().collect()
        },
        servers: Vec::new(),
    };
    let earlier = wiring.topology.issuance.writers(namespace, name).first().copied();
    if let Some(other) = earlier.filter(|it| !is_own(it)) {
        return Err(Obstacle::new(
            format!("{other} already writes the Secret {name}"),
            "choose another `name`",
        ));
    }
    if wiring.config.provider == Provider::Offline {
        earlier.into_iter().for_each(|certificate| wiring.change.remove(certificate));
        return offline::issue(wiring, &[leaf], &[]).map(drop);
    }
    wiring
        .emitted_earlier(Kind::Secret, namespace, name)
        .into_iter()
        .for_each(|minted| wiring.change.remove(minted));
    if wiring.change.is_taken(Kind::Secret, namespace, name) {
        return Err(Obstacle::new(
            format!("there already is a Secret called {name}"),
            "remove it, or choose another `name`",
        ));
    }
    let issuer = wanted.issuer_ref.as_ref().or(wiring.config.issuer_ref.as_ref());
    let Some(earlier) = earlier else {
        return cert_manager::issue(wiring, &[leaf], issuer).map(drop);
    };
    super::repair::follow_issuers(wiring, earlier);
    let reference = match issuer {
        Some(issuer) => cert_manager::own_issuer(wiring, namespace, 1, issuer)?,
        None => wiring.change.edit(earlier)["spec"]["issuerRef"].clone(),
    };
    let spec = cert_manager::leaf_spec(&wiring.config.certificate, &leaf, &reference);
    wiring.mend(earlier, "follows `certificates`", |draft| draft.set("spec", spec));
    Ok(())
}
