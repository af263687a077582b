use std::collections::{HashMap, HashSet};

use super::inline::InlinePair;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::evidence::lexicon::{self, says_authority};
use crate::k8s::permissions::{READ, Request};
use crate::k8s::{Id, Kind, Object, live, secret};
use crate::pki;
use crate::topology::Server;

pub static RULE: Rule = Rule {
    name: "inline-private-key",
    severity: Severity::Warning,
    summary: "A serving key, or the key of its CA, is written in the manifests.",
    explanation: "\
Whoever can read the manifests, their repository or a CI log of them can pose as the
server, and nothing renews the certificate. A chart that generates the pair makes a new
one at each render, which takes the bundle and the running pods out of step.

A serving key counts whether it is mounted or read through the API. A CA's key counts if a
`caBundle` trusts that CA, or an issuer signs a server's certificate with it.

Values that SOPS encrypted are fine, and so are keys that have no part in these calls. The
output of `provider: offline` is meant to hold a key, and is only info.",
    fix: "`render` replaces a serving Secret with a Certificate. Encrypt an issuer's Secret.",
};

pub(super) const CHECKS: &[Check] = &[Check::Install(check)];

#[derive(Clone, Copy)]
enum Owner {
    Server,
    Ca,
}

/// Whose key a Secret's entry is, by the Secret and the entry's name.
type Keys<'a> = HashMap<(Id, &'a str), Owner>;

fn check(cx: &Context) -> Vec<Finding> {
    let mut keys = Keys::new();
    keys.extend(cx.judged_servers().flat_map(|server| serving_keys(cx, server)));
    let issuers =
        cx.certificates().into_iter().filter_map(|link| cx.facts.issuance.ca_issuer(link));
    for inline in issuers.filter_map(|it| cx.install.secret(it.namespace, it.secret)) {
        keys.extend(pem_key(inline).map(|key| ((inline.id, key), Owner::Ca)));
    }
    keys.extend(keys_of_certificates(cx));
    // A cluster's own Secrets are where keys belong.
    keys.retain(|&(id, _), _| {
        !cx.install[id].is_live() || live::is_applied_secret(&cx.install[id])
    });
    let staged = cx.judged_servers().filter(|server| server.pending().is_some());
    let staged: HashSet<_> = staged.map(|server| server.endpoint.namespace).collect();
    let report = |((id, key), owner)| {
        let inline: &Object = &cx.install[id];
        finding(inline, key, owner).left_to_cutover(staged.contains(inline.namespace))
    };
    keys.into_iter().map(report).collect()
}

fn finding(inline: &Object, key: &str, owner: Owner) -> Finding {
    let whose = match owner {
        Owner::Server => "its key",
        Owner::Ca => "the key of its CA",
    };
    let message =
        format!("whoever reads the manifests can pose as the server: {inline} holds {whose}");
    let place = Place::secret_key(inline, key, "a private key");
    if inline.is_own() {
        let remedy = "keep this output out of version control and logs";
        return RULE.finding(place, message, remedy).intended();
    }
    RULE.finding(place, message, "have the pair issued in the cluster, or encrypt the Secret")
}

fn pem_key<'a>(inline: &Object<'a>) -> Option<&'a str> {
    secret::keys(inline).find(|key| pki::has_private_key(&secret::value(inline, key)))
}

/// Whether a value that is not PEM may still be a key, and is no `${VAR}`.
fn may_be_key(value: &[u8]) -> bool {
    value.len() > 1 && !value.starts_with(b"$")
}

/// The keys in the Secret that `server` mounts or, if it mounts none, in those that it is told to
/// fetch.
fn serving_keys<'a>(cx: &Context<'a>, server: &Server<'a>) -> Vec<((Id, &'a str), Owner)> {
    let names = server.pair.secret.map_or_else(|| fetched_secrets(cx, server), |name| vec![name]);
    // Beside a real certificate, whatever stands in the key's place is meant as its key.
    let served = InlinePair::of(server).map(|pair| pair.private_key).filter(|key| may_be_key(key));
    let key = |name| {
        let inline = cx.install.secret(server.endpoint.namespace, name)?;
        let mut keys = secret::keys(inline);
        let key = keys.find(|key| served.as_ref() == Some(&secret::value(inline, key)));
        Some(((inline.id, key.or_else(|| pem_key(inline))?), Owner::Server))
    };
    names.into_iter().filter_map(key).collect()
}

/// The values of settings such as `--tls-secret`, if the server may read a Secret of that name.
fn fetched_secrets<'a>(cx: &Context<'a>, server: &Server<'a>) -> Vec<&'a str> {
    let Some(container) = server.endpoint.backend() else { return Vec::new() };
    let permissions = cx.facts.rbac.permissions(container.workload);
    let settings = container.settings().iter().filter(|setting| {
        lexicon::says_secret(&setting.name) && lexicon::suggests_serving(&setting.name)
    });
    let names = settings.filter_map(|setting| setting.value.as_deref()?.rsplit('/').next());
    let may_read = |name: &&str| {
        permissions.allows_any(&READ, Request::secret(server.endpoint.namespace, name))
    };
    names.filter(may_read).collect()
}

/// In any Secret, the keys of certificates that name a server or that a bundle trusts.
fn keys_of_certificates<'a>(cx: &Context<'a>) -> Keys<'a> {
    let secrets = cx.install.all(Kind::Secret).filter(|found| !secret::is_sops_encrypted(found));
    let pairs: Vec<_> = secrets.flat_map(pairs_in).collect();
    if pairs.is_empty() {
        return Keys::new();
    }
    let names =
        |server: &Server| [server.endpoint.host(), format!("*.{}.svc", server.endpoint.namespace)];
    let hosts: HashSet<_> = cx.judged_servers().flat_map(names).collect();
    let calls = cx.judged_consumers().flat_map(|consumer| &consumer.calls);
    let mut seen = HashSet::new();
    let calls = calls.filter(|call| seen.insert(call.written_bundle()));
    let injected =
        cx.judged_consumers().filter_map(|consumer| cx.topology.injected_secret(consumer));
    let trusted = (calls.flat_map(|call| call.bundle().into_certificates()))
        .chain(injected.flat_map(|found| secret::certificates(found, secret::CA_KEY)));
    let trusted: HashSet<_> = trusted.map(|ca| ca.pem()).collect();
    let owner = |certificate: &pki::Certificate| {
        if certificate.dns_names.iter().any(|name| hosts.contains(name)) {
            return Some(Owner::Server);
        }
        let owner = if certificate.is_ca { Owner::Ca } else { Owner::Server };
        trusted.contains(&certificate.pem()).then_some(owner)
    };
    pairs.into_iter().filter_map(|(key, certificate)| Some((key, owner(&certificate)?))).collect()
}

/// Each key in a Secret, with the certificate beside it that it belongs to.
fn pairs_in<'a>(inline: &Object<'a>) -> Vec<((Id, &'a str), pki::Certificate)> {
    /// A Secret with more entries is a store of certificates, and is read only this far.
    const MAX_ENTRIES: usize = 16;
    let entries = || secret::keys(inline).take(MAX_ENTRIES);
    let pair = |key: &'a str| {
        let value = secret::value(inline, key);
        let is_key = pki::has_private_key(&value) || (lexicon::says_key(key) && may_be_key(&value));
        let partner = |name: &'a str| {
            let certificate = secret::certificates(inline, name).into_iter().next()?;
            // A key that cannot be read goes with the certificate that is named like it.
            let is_named_alike = || {
                says_authority(name) == says_authority(key)
                    && (says_authority(key)
                        || lexicon::part_of_file(key) == Some(secret::Part::Key))
            };
            certificate.fits_key(&value).unwrap_or_else(is_named_alike).then_some(certificate)
        };
        Some(((inline.id, key), entries().filter(|_| is_key).find_map(partner)?))
    };
    entries().filter_map(pair).collect()
}
