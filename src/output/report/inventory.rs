//! `graph --format json`: each server, who calls it, and the certificate that it presents.

use serde::Serialize;
use time::format_description::well_known::Rfc3339;

use crate::k8s::{Certificate, live, secret};
use crate::pki;
use crate::topology::{Maker, Server, Topology};

/// A field is null where the input does not show it.
#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct ServerRecord {
    /// The install of a repository that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    install: Option<String>,
    service: String,
    port: i64,
    workload: Option<String>,
    container: Option<String>,
    consumers: Vec<String>,
    secret: Option<String>,
    maker: &'static str,
    certificate: Option<String>,
    issuer: Option<String>,
    lifetime: Option<String>,
    key_type: Option<String>,
    expires: Option<String>,
}

pub fn servers(topology: &Topology, install: Option<String>) -> Vec<ServerRecord> {
    let records = topology.servers.iter().map(|server| record(topology, server));
    records.map(|record| ServerRecord { install: install.clone(), ..record }).collect()
}

fn record(topology: &Topology, server: &Server) -> ServerRecord {
    let secret = server.leaf().map(Certificate::secret_name).or(server.pair.secret);
    let consumers = topology.consumers_of(server).into_iter();
    let mut record = ServerRecord {
        service: server.endpoint.qualified_name(),
        port: server.endpoint.port,
        workload: server.endpoint.backend().map(|container| container.workload.object.resource()),
        container: server.endpoint.backend().map(|container| container.name().into()),
        consumers: consumers.map(|consumer| consumer.object.resource()).collect(),
        secret: secret.map(|name| format!("{}/{name}", server.endpoint.namespace)),
        maker: maker(server.maker),
        ..ServerRecord::default()
    };
    let stored = secret.and_then(|name| topology.install.secret(server.endpoint.namespace, name));
    // A Secret that cert-manager took over may still have the old pair, under other keys.
    let issued = stored.filter(|_| server.leaf().is_some());
    let issued =
        issued.and_then(|it| secret::certificates(it, secret::CERT_KEY).into_iter().next());
    if let Some(held) = issued.or_else(|| stored.and_then(secret::serving_certificate)) {
        record.issuer = Some(held.issuer());
        record.lifetime = Some(format!("{}h", (held.not_after - held.not_before).whole_hours()));
        record.key_type = held.key_type();
        record.expires = held.not_after.format(&Rfc3339).ok();
    }
    if let Some(leaf) = server.leaf() {
        let (issuer, key) = (leaf.issuer_ref(), &leaf.object.spec()["privateKey"]);
        let algorithm = key["algorithm"].as_str().unwrap_or("RSA");
        let end = live::time(leaf.object, "notAfter").and_then(|end| end.format(&Rfc3339).ok());
        record.expires = end.or(record.expires);
        record.certificate = Some(leaf.object.resource());
        let kind = issuer["kind"].as_str().unwrap_or("Issuer");
        record.issuer = Some(format!("{kind}/{}", issuer["name"].text()));
        record.lifetime = Some(format!("{}h", leaf.duration().as_secs() / 3600));
        record.key_type = Some(pki::key_type(algorithm, key["size"].as_int()));
    }
    record
}

fn maker(maker: Maker) -> &'static str {
    match maker {
        Maker::CertManager(_) => "cert-manager",
        Maker::Offline(_) => "offline",
        Maker::Inline(_) => "inline",
        Maker::Bootstrap | Maker::Retired => "bootstrap",
        Maker::InitContainer(_) => "init-container",
        Maker::ServiceCa => "service-ca",
        Maker::Supplied(_) => "supplied",
        Maker::Itself => "self-managed",
        Maker::Unverified => "unverified",
        Maker::Nobody => "nobody",
        Maker::Unknown => "unknown",
    }
}
