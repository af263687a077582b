//! A cert-manager Certificate, read with cert-manager's defaults.

use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use super::object::Object;
use crate::duration;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Certificate<'a> {
    pub object: &'a Object<'a>,
}

impl<'a> Certificate<'a> {
    pub fn secret_name(self) -> &'a str {
        self.object.spec()["secretName"].text()
    }

    pub fn dns_names(self) -> impl Iterator<Item = &'a str> + Clone {
        self.object.spec()["dnsNames"].strings()
    }

    pub fn covers(self, host: &str) -> bool {
        self.dns_names().any(|name| crate::pki::covers(name, host))
    }

    pub fn is_ca(self) -> bool {
        self.object.spec()["isCA"].is_true()
    }

    pub fn issuer_ref(self) -> &'a Node {
        &self.object.spec()["issuerRef"]
    }

    pub fn duration(self) -> Duration {
        duration::parse(self.spec()["duration"].text()).unwrap_or(Duration::from_hours(2160))
    }

    /// How long before its end it is renewed.
    pub fn renew_before(self) -> Duration {
        let percentage = self.spec()["renewBeforePercentage"].as_int();
        let share = percentage.map(|percent| self.duration() / 100 * percent.clamp(0, 100) as u32);
        duration::parse(self.spec()["renewBefore"].text()).or(share).unwrap_or(self.duration() / 3)
    }

    /// Whether its `usages` rule out serving. No extended usage at all is fine for Go.
    pub fn lacks_server_auth(self) -> bool {
        let usages = &self.spec()["usages"];
        usages.lists("client auth") && !usages.lists("server auth") && !usages.lists("any")
    }
}

impl<'a> Deref for Certificate<'a> {
    type Target = Object<'a>;

    fn deref(&self) -> &Object<'a> {
        self.object
    }
}

impl fmt::Display for Certificate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.object.fmt(f)
    }
}
