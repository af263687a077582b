use std::collections::HashMap;

use super::words::is_templated;
use super::{Check, Context, Finding, Place, Rule, Severity, replication};
use crate::k8s::Certificate;
use crate::k8s::secret::Part;
use crate::printable::printable;
use crate::topology::Server;

pub static RULE: Rule = Rule {
    name: "unmounted-certificate",
    severity: Severity::Error,
    summary: "The server does not get the pair that its Certificate issues.",
    explanation: "\
The API server trusts the Certificate's CA, but the container mounts another Secret or
none, or opens a file that the Secret does not have. It then presents some other
certificate, or does not start. A pod mounts Secrets only from its own namespace, so a
Certificate in another never reaches it.

It is fine for the pair to arrive through a projected volume, a CSI driver, the
environment or a replicator, or for the server to read the Secret through the API.",
    fix: "`render` mounts the Secret where it is clear which files the server opens.",
};

pub(super) const CHECKS: &[Check] =
    &[Check::Server(secret), Check::Install(other_namespaces), Check::Server(files)];

fn secret(cx: &Context, server: &Server) -> Option<Finding> {
    let (leaf, container) = (server.leaf()?, server.endpoint.backend()?);
    let (workload, name) = (container.workload.object, leaf.secret_name());
    cx.topology.is_unmounted(server).then(|| {
        let label = match &server.pair.secret {
            Some(other) => format!("reads Secret {other}"),
            None => "mounts no serving certificate".into(),
        };
        let finding = RULE.finding(
            Place::field(workload, container.node, "name", label),
            format!("{workload} will not present the trusted certificate: it lacks Secret {name}"),
            format!(
                "mount the Secret where the server reads its pair, or say where that is:\n\
                 services:\n- name: {}\n  certFile: PATH\n  keyFile: PATH",
                printable(&server.endpoint.qualified_name())
            ),
        );
        finding.with_related([Place::spec(leaf.object, "secretName", "the trusted pair goes here")])
    })
}

fn other_namespaces(cx: &Context) -> Vec<Finding> {
    let is_unread = |leaf: &Certificate| {
        cx.facts.secrets.volumes(leaf.object.namespace, leaf.secret_name()).is_empty()
    };
    let unread = cx.facts.issuance.certificates().filter(is_unread);
    let unread = unread.map(|leaf| (leaf.secret_name(), leaf)).collect();
    cx.judged_servers().filter_map(|server| other_namespace(cx, server, &unread)).collect()
}

/// `unread` is the Certificates whose Secret no pod mounts, by that Secret's name.
fn other_namespace(
    cx: &Context,
    server: &Server,
    unread: &HashMap<&str, Certificate>,
) -> Option<Finding> {
    let (name, mount, own) =
        (server.pair.secret?, server.pair.mount.as_ref()?, server.endpoint.namespace);
    let is_made_here = cx.facts.accounts_for_secret(own, name) || !server.bootstraps.is_empty();
    if is_made_here || own.is_empty() || is_templated(own) {
        return None;
    }
    let injected = cx.facts.injected_cas(&server.endpoint);
    // It may name the Service in its own namespace, where a chart's author expected both.
    let is_for_namesake = |leaf: &Certificate| {
        leaf.covers(&format!("{}.{}.svc", server.endpoint.name, leaf.object.namespace))
    };
    let orphan = unread.get(name).copied().filter(is_for_namesake);
    let leaf = injected
        .chain(cx.facts.issuance.naming(&server.endpoint.host()))
        .chain(orphan)
        .find(|leaf| {
            leaf.secret_name() == name
                && !leaf.object.namespace.is_empty()
                && !is_templated(leaf.object.namespace)
        })?;
    let (workload, other) = (server.endpoint.workload()?.object, leaf.object.namespace);
    (!replication::may_copy(cx, name, other, own)).then(|| {
        let finding = RULE.finding(
            Place::field(workload, mount.volume, "name", format!("needs {own}/{name}")),
            format!("{workload} will not get Secret {name}: it is issued in {other}"),
            format!("move the Certificate and its Issuer to {own}"),
        );
        let (object, label) = (leaf.object, "the Secret goes here");
        finding.with_related([Place::field(object, object.metadata(), "namespace", label)])
    })
}

fn files(_: &Context, server: &Server) -> Option<Finding> {
    let (leaf, container) = (server.leaf()?, server.endpoint.backend()?);
    let (workload, name) = (container.workload.object, leaf.secret_name());
    if !leaf.object.spec()["additionalOutputFormats"].is_null() {
        return None;
    }
    let mut opened =
        server.pair.files().filter(|(part, file)| *part != Part::Ca && !file.is_assumed);
    opened.find_map(|(part, file)| {
        let (source, key) = server.pair.secret_behind(file)?;
        let (path, wanted) = (&file.path, part.issued_key());
        (source.name() == name && key.as_deref() != Some(wanted)).then(|| {
            RULE.finding(
                Place::field(workload, source.node, source.name_field(), format!("has {wanted}")),
                format!("{workload} will not find {path}: cert-manager writes it as {wanted}"),
                format!("map {wanted} to that file with the volume's `items`"),
            )
        })
    })
}
