//! The names in a leaf, where the user's issuer or settings restrict them.

use indexmap::IndexSet;

use super::policy::{self, common_name};
use crate::config::Config;
use crate::diagnostic::{Attempt, Obstacle};
use crate::k8s::{Certificate, Kind};
use crate::pki;
use crate::topology::{Server, Topology};

/// No other tool ends a common name like this, so cert-manager replaces what it finds in the Secret.
pub const MARK: &str = " (certwire)";

/// The common name that the configuration asks for; empty for none.
pub fn configured_common_name(config: &Config, server: &Server) -> Attempt<Option<String>> {
    let Some(template) = &config.certificate.common_name else {
        // A real CA takes the common name for a host name, and refuses anything else.
        let host = Some(server.endpoint.host()).filter(|host| host.len() <= 64).unwrap_or_default();
        return Ok(config.issuer_ref.as_ref().map(|_| host));
    };
    match policy::fill(template, (server.endpoint.name, server.endpoint.namespace)) {
        name if name.len() <= 64 => Ok(Some(name)),
        name => Err(Obstacle::new(
            format!("`certificate.commonName` gives {name}, which is over 64 bytes"),
            "shorten it, or set it to \"\" for none",
        )),
    }
}

/// The common name of a leaf for `server`. `earlier` is the leaf of an earlier run, if there is one.
pub fn common_name_for(
    config: &Config,
    server: &Server,
    earlier: Option<Certificate>,
) -> Attempt<String> {
    // A client is known by its common name.
    let client = server.leaf().filter(|leaf| leaf.has_usage("client auth"));
    let written = |leaf: Certificate| leaf.common_name().to_owned();
    let identity = client.map(written).filter(|name| {
        !(name.is_empty() || is_marked(name) || config.certificate.common_name.is_some())
    });
    let kept = earlier.map(written).filter(|name| !is_marked(name));
    let (configured, is_given) =
        (configured_common_name(config, server)?, config.certificate.common_name.is_some());
    let name = identity.or(if is_given { configured } else { kept.or(configured) });
    Ok(name.unwrap_or_else(|| common_name(server.endpoint.name, MARK)))
}

pub fn is_marked(common_name: &str) -> bool {
    common_name.ends_with(MARK)
}

/// A name that no old certificate has, for a leaf whose common name cannot tell it apart.
pub fn marker(server: &Server) -> String {
    format!("certwire.{}", server.endpoint.host())
}

/// The names that a leaf may have if `certificate.dnsNames` restricts them, or did so when `earlier`
/// was emitted. `None` if nothing restricts them.
pub fn limited(
    topology: &Topology,
    servers: &[&Server],
    earlier: Option<Certificate>,
    names: &[&str],
) -> Option<Vec<String>> {
    let (first, namespace) = (servers[0], servers[0].endpoint.namespace);
    let mut kept: IndexSet<String> = match &topology.config.certificate.dns_names {
        Some(templates) => {
            // Other Services that the pair is for get the same forms of their names.
            let suffix = format!(".{namespace}.svc");
            let others = names.iter().filter_map(|name| name.strip_suffix(&suffix));
            let others = others
                .filter(|name| topology.install.get(Kind::Service, namespace, name).is_some());
            let services = servers.iter().map(|server| server.endpoint.name).chain(others);
            let forms = |service| {
                templates.iter().map(move |form| policy::fill(form, (service, namespace)))
            };
            services.flat_map(forms).collect()
        }
        None => {
            let qualified = format!("{}.", first.endpoint.host());
            let is_limited = |leaf: &Certificate| {
                leaf.covers(&first.endpoint.host())
                    && !leaf.dns_names().any(|name| name.starts_with(&qualified))
            };
            earlier.filter(is_limited)?.dns_names().map(String::from).collect()
        }
    };
    for server in servers {
        if !kept.iter().any(|name| pki::covers(name, &server.endpoint.host())) {
            kept.insert(server.endpoint.host());
        }
        kept.extend(server.endpoint.given().dns_names.clone());
    }
    kept.extend(Some(marker(first)).filter(|marker| names.contains(&&**marker)));
    Some(kept.into_iter().collect())
}
