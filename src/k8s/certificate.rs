//! A cert-manager Certificate, read with cert-manager's defaults.

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use super::object::Object;
use crate::duration;
use crate::yaml::Node;

/// On each of the leaves that certwire emits for one Service, the ports that present it.
pub const SERVICE_PORTS: &str = "certwire.dev/service-ports";

#[derive(Clone, Copy)]
pub struct Certificate<'a> {
    pub object: &'a Object<'a>,
}

impl<'a> Certificate<'a> {
    /// Whether certwire emitted it.
    pub fn is_own(self) -> bool {
        self.object.is_own()
    }

    pub fn secret_name(self) -> &'a str {
        self.object.spec()["secretName"].text()
    }

    pub fn dns_names(self) -> impl Iterator<Item = &'a str> + Clone {
        self.object.spec()["dnsNames"].strings()
    }

    pub fn ip_addresses(self) -> impl Iterator<Item = &'a str> {
        self.object.spec()["ipAddresses"].strings()
    }

    pub fn common_name(self) -> &'a str {
        self.object.spec()["commonName"].text()
    }

    /// The `labels` and `annotations` that its Secret gets.
    pub fn secret_template(self) -> &'a Node {
        &self.object.spec()["secretTemplate"]
    }

    /// Whether one of its `dnsNames` is `host`, or a wildcard for it.
    pub fn covers(self, host: &str) -> bool {
        let index = || Rc::new(self.dns_names().map(str::to_ascii_lowercase).collect());
        let names = self.object.derived.dns_names.get_or_init(index);
        let host = host.to_ascii_lowercase();
        let wildcard = host.split_once('.').map(|(_, domain)| format!("*.{domain}"));
        names.contains(&host) || wildcard.is_some_and(|wildcard| names.contains(&wildcard))
    }

    /// Whether it may be the leaf that a Service presents on `port`.
    pub fn is_for_port(self, port: i64) -> bool {
        let listed = self.object.annotation(SERVICE_PORTS);
        listed.is_none_or(|ports| ports.split(',').any(|own| own.parse() == Ok(port)))
    }

    pub fn is_ca(self) -> bool {
        self.object.spec()["isCA"].is_true()
    }

    pub fn issuer_ref(self) -> &'a Node {
        &self.object.spec()["issuerRef"]
    }

    pub fn issuer_name(self) -> &'a str {
        self.issuer_ref()["name"].text()
    }

    /// Whether it is renewed with the same private key.
    pub fn keeps_key(self) -> bool {
        self.object.spec()["privateKey"]["rotationPolicy"].text() == "Never"
    }

    pub fn duration(self) -> Duration {
        Self::duration_in(self.object.spec())
    }

    pub fn duration_in(spec: &Node) -> Duration {
        duration::parse(spec["duration"].text()).unwrap_or(Duration::from_hours(2160))
    }

    /// How long before its end it is renewed.
    pub fn renew_before(self) -> Duration {
        Self::renew_before_in(self.object.spec())
    }

    pub fn renew_before_in(spec: &Node) -> Duration {
        let (lasts, percentage) = (Self::duration_in(spec), spec["renewBeforePercentage"].as_int());
        let share = percentage.map(|percent| lasts / 100 * percent.clamp(0, 100) as u32);
        duration::parse(spec["renewBefore"].text()).or(share).unwrap_or(lasts / 3)
    }

    pub fn has_usage(self, usage: &str) -> bool {
        self.object.spec()["usages"].lists(usage)
    }

    /// Whether its `usages` rule out serving. Go accepts a certificate with no extended usage.
    pub fn lacks_server_auth(self) -> bool {
        self.has_usage("client auth") && !self.has_usage("server auth") && !self.has_usage("any")
    }
}

impl PartialEq for Certificate<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.object, other.object)
    }
}

impl fmt::Display for Certificate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.object.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::k8s::Origin;
    use crate::yaml::node;

    #[test]
    fn a_wildcard_covers_one_label_and_case_does_not_count() {
        let node = node!({"spec": {"dnsNames": ["Web.shop.svc", "*.depot.svc"]}});
        let object = &Object::new(&node, Origin::default());
        let hosts = ["web.Shop.svc", "a.depot.svc", "a.b.depot.svc", "depot.svc", "a.shop.svc"];
        let covered = hosts.map(|host| Certificate { object }.covers(host));
        assert_eq!(covered, [true, true, false, false, false]);
    }
}
