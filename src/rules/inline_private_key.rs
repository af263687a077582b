use super::check::Check;
use super::context::Context;
use super::inline::InlinePair;
use super::{Finding, Place, Rule};
use crate::k8s::{Kind, secret};
use crate::pki;
use crate::plan::Severity;
use crate::topology::{Maker, Server};

pub static RULE: Rule = Rule {
    name: "inline-private-key",
    severity: Severity::Warning,
    summary: "A serving key is written in the manifests.",
    explanation: "\
Whoever can read the manifests, their repository or a CI log of them can pose as the
server, and nothing renews the certificate. A chart that generates the pair makes a new
one at each render, which takes the bundle and the running pods out of step.

Values that SOPS encrypted are fine. The output of `provider: offline` is meant to hold
a key, and is only info.",
    fix: "`render` replaces the Secret with a Certificate.",
};

pub(super) const CHECKS: &[Check] = &[Check::Server(check)];

fn check(cx: &Context, server: &Server) -> Option<Finding> {
    let object = cx.install.get(Kind::Secret, server.namespace, server.pair.secret?)?;
    // Beside a real certificate, whatever stands in the key's place is meant as its key.
    let served = InlinePair::of(server).map(|pair| pair.private_key).filter(|key| key.len() > 1);
    let key = secret::keys(object).find(|key| {
        let value = secret::value(object, key);
        let is_served = served.as_ref() == Some(&value) && !value.starts_with(b"$");
        is_served || pki::has_private_key(&value)
    })?;
    let (severity, remedy) = match server.maker {
        Maker::Offline(_) => (Severity::Info, "keep this output out of version control and logs"),
        _ => (RULE.severity, "have the pair issued in the cluster, or encrypt the Secret"),
    };
    let message =
        format!("whoever reads the manifests can pose as the server: {object} holds its key");
    let place = Place::secret_key(object, key, "a private key");
    Some(RULE.finding(place, message, remedy).with_severity(severity))
}
