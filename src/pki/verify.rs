//! Verifies a chain as the API server does, which is by Go's
//! [`Certificate.Verify`](https://pkg.go.dev/crypto/x509#Certificate.Verify).
//!
//! webpki would not do. Go trusts a leaf that is itself in the bundle, and a CA as a leaf, and it
//! checks the dates and constraints of the root.

use std::fmt;

use time::OffsetDateTime;
use x509_parser::oid_registry::{OID_PKCS1_MD5WITHRSAENC, OID_PKCS1_SHA1WITHRSA};
use x509_parser::prelude::{GeneralName, GeneralSubtree, X509Version};

use super::certificate::Certificate;

/// Go gives up after as many.
const MAX_SIGNATURE_CHECKS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    Name,
    Usage,
    UnknownAuthority,
    WeakSignature,
    Constraint,
    NotYetValid,
    Expired,
}

impl fmt::Display for Rejection {
    /// As a clause about the leaf.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Name => "is for other names",
            Self::Usage => "is not for servers",
            Self::UnknownAuthority => "is signed by no CA in the bundle",
            Self::WeakSignature => "has a SHA-1 or MD5 signature in its chain",
            Self::Constraint => "has a signer that may not sign it",
            Self::NotYetValid => "is not valid yet",
            Self::Expired => "has an expired certificate in its chain",
        })
    }
}

pub struct Verification<'c> {
    pub result: Result<(), Rejection>,
    /// The certificate of the chain that expires first.
    pub first_to_expire: &'c Certificate,
}

/// Verifies `leaf` for `host`. Of several chains to `bundle`, the one that lasts longest counts.
pub fn verify<'c>(
    (leaf, intermediates): (&'c Certificate, &'c [Certificate]),
    bundle: &'c [Certificate],
    host: &str,
    now: OffsetDateTime,
) -> Verification<'c> {
    let judged = chains(leaf, intermediates, bundle).into_iter().map(|chain| Verification {
        result: judge(&chain, host, now),
        first_to_expire: chain.into_iter().min_by_key(|link| link.not_after).unwrap_or(leaf),
    });
    let unknown = Verification { result: Err(Rejection::UnknownAuthority), first_to_expire: leaf };
    judged.max_by_key(|it| (it.result.is_ok(), it.first_to_expire.not_after)).unwrap_or(unknown)
}

/// Each way from `leaf` to a certificate of `bundle`, going by names and signatures.
fn chains<'c>(
    leaf: &'c Certificate,
    intermediates: &'c [Certificate],
    bundle: &'c [Certificate],
) -> Vec<Vec<&'c Certificate>> {
    if bundle.contains(leaf) {
        return vec![vec![leaf]];
    }
    let (mut open, mut found, mut checks) = (vec![vec![leaf]], Vec::new(), 0);
    while let Some(chain) = open.pop().filter(|_| checks < MAX_SIGNATURE_CHECKS) {
        let signs =
            |ca: &&Certificate| !chain.contains(ca) && chain[chain.len() - 1].is_signed_by(ca);
        let longer = |ca| [&chain[..], &[ca]].concat();
        found.extend(bundle.iter().filter(signs).map(longer));
        open.extend(intermediates.iter().filter(signs).map(longer));
        checks += intermediates.len();
    }
    found
}

fn judge(chain: &[&Certificate], host: &str, now: OffsetDateTime) -> Result<(), Rejection> {
    let (leaf, signed) = (chain[0], &chain[..chain.len() - 1]);
    let mut signers = chain[1..].iter().enumerate();
    let checks = [
        (leaf.covers(host), Rejection::Name),
        (chain.iter().all(|link| link.server_auth), Rejection::Usage),
        (!signed.iter().any(|link| has_weak_signature(link)), Rejection::WeakSignature),
        (signers.all(|(below, ca)| may_sign(ca, below, leaf)), Rejection::Constraint),
        (chain.iter().all(|link| link.not_before <= now), Rejection::NotYetValid),
        (chain.iter().all(|link| now <= link.not_after), Rejection::Expired),
    ];
    checks.into_iter().try_for_each(|(holds, rejection)| holds.then_some(()).ok_or(rejection))
}

fn has_weak_signature(certificate: &Certificate) -> bool {
    const ECDSA_WITH_SHA1: &str = "1.2.840.10045.4.1";
    certificate.x509().is_some_and(|x509| {
        let algorithm = &x509.signature_algorithm.algorithm;
        [OID_PKCS1_SHA1WITHRSA, OID_PKCS1_MD5WITHRSAENC].contains(algorithm)
            || algorithm.to_id_string() == ECDSA_WITH_SHA1
    })
}

/// Whether `ca` may stand above `leaf`, with this many CAs between them.
fn may_sign(ca: &Certificate, between: usize, leaf: &Certificate) -> bool {
    let Some(x509) = ca.x509() else { return false };
    let length =
        x509.basic_constraints().ok().flatten().and_then(|it| it.value.path_len_constraint);
    let names = x509.name_constraints().ok().flatten().map(|extension| extension.value);
    let is_allowed = |name: &String| {
        let permitted = domains(names.and_then(|it| it.permitted_subtrees.as_ref()));
        let excluded = domains(names.and_then(|it| it.excluded_subtrees.as_ref()));
        (permitted.is_empty() || permitted.iter().any(|domain| is_within(name, domain)))
            && !excluded.iter().any(|domain| is_within(name, domain))
    };
    (ca.is_ca || x509.version() != X509Version::V3)
        && x509.key_usage().ok().flatten().is_none_or(|usage| usage.value.key_cert_sign())
        && length.is_none_or(|most| between <= most as usize)
        && leaf.dns_names.iter().all(is_allowed)
}

fn domains<'a>(subtrees: Option<&Vec<GeneralSubtree<'a>>>) -> Vec<&'a str> {
    let domain = |subtree: &GeneralSubtree<'a>| match subtree.base {
        GeneralName::DNSName(name) => Some(name),
        _ => None,
    };
    subtrees.into_iter().flatten().filter_map(domain).collect()
}

/// A `domain` with a leading dot holds only the names below it.
fn is_within(name: &str, domain: &str) -> bool {
    let (name, domain) = (name.to_ascii_lowercase(), domain.to_ascii_lowercase());
    name.strip_suffix(&domain).is_some_and(|rest| {
        rest.is_empty() || rest.ends_with('.') || domain.is_empty() || domain.starts_with('.')
    })
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
    use time::Duration;

    use super::Rejection::*;
    use super::*;

    const HOST: &str = "hook.shop.svc";
    type Change = fn(&mut CertificateParams);

    fn params(name: &str, is_ca: bool, change: Change) -> CertificateParams {
        let mut params = CertificateParams::new([HOST.to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, name);
        params.is_ca = if is_ca { IsCa::Ca(BasicConstraints::Unconstrained) } else { IsCa::NoCa };
        change(&mut params);
        params
    }

    fn read(certificate: &rcgen::Certificate) -> Certificate {
        Certificate::parse(certificate.der()).unwrap()
    }

    /// A leaf, an intermediate and a root, each after its change.
    fn chain([leaf, middle, root]: [Change; 3]) -> [Certificate; 3] {
        let keys = [(); 3].map(|()| KeyPair::generate().unwrap());
        let (middle, root) = (params("middle", true, middle), params("root", true, root));
        let by = Issuer::from_params;
        [
            params("leaf", false, leaf).signed_by(&keys[0], &by(&middle, &keys[1])),
            middle.signed_by(&keys[1], &by(&root, &keys[2])),
            root.self_signed(&keys[2]),
        ]
        .map(|made| read(&made.unwrap()))
    }

    fn result(
        leaf: &Certificate,
        rest: &[Certificate],
        bundle: &[Certificate],
    ) -> Option<Rejection> {
        verify((leaf, rest), bundle, HOST, OffsetDateTime::now_utc()).result.err()
    }

    fn expire(params: &mut CertificateParams) {
        params.not_after = OffsetDateTime::now_utc() - Duration::days(1);
    }

    fn constrain(params: &mut CertificateParams, domain: &str) {
        let permitted_subtrees = vec![rcgen::GeneralSubtree::DnsName(domain.into())];
        params.name_constraints =
            Some(rcgen::NameConstraints { permitted_subtrees, excluded_subtrees: Vec::new() });
    }

    #[test]
    fn each_link_is_checked_and_the_root_too() {
        let same: Change = |_| {};
        let client: Change =
            |it| it.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ClientAuth];
        let cases: [([Change; 3], _); 11] = [
            ([same, same, same], None),
            ([same, same, |it| constrain(it, "shop.svc")], None),
            ([|it| it.subject_alt_names.clear(), same, same], Some(Name)),
            ([client, same, same], Some(Usage)),
            ([same, client, same], Some(Usage)),
            ([expire, same, same], Some(Expired)),
            ([same, same, expire], Some(Expired)),
            ([|it| it.not_before = it.not_after, same, same], Some(NotYetValid)),
            ([same, same, |it| it.is_ca = IsCa::ExplicitNoCa], Some(Constraint)),
            (
                [same, same, |it| it.is_ca = IsCa::Ca(BasicConstraints::Constrained(0))],
                Some(Constraint),
            ),
            ([same, same, |it| constrain(it, "op.svc")], Some(Constraint)),
        ];
        for (index, (changes, expected)) in cases.into_iter().enumerate() {
            let [leaf, middle, root] = chain(changes);
            assert_eq!(result(&leaf, &[middle], &[root]), expected, "case {index}");
        }
    }

    #[test]
    fn any_link_in_the_bundle_will_do() {
        let ([leaf, middle, root], [.., other]) = (chain([|_| {}; 3]), chain([|_| {}; 3]));
        assert_eq!(result(&leaf, &[], std::slice::from_ref(&leaf)), None);
        assert_eq!(result(&leaf, &[], std::slice::from_ref(&middle)), None);
        assert_eq!(result(&leaf, &[], &[root]), Some(UnknownAuthority));
        assert_eq!(result(&leaf, &[middle], &[other]), Some(UnknownAuthority));
    }

    #[test]
    fn a_renewed_ca_outweighs_its_expired_twin() {
        let (key, ca) = (KeyPair::generate().unwrap(), params("ca", true, |_| {}));
        let bundle =
            [&params("ca", true, expire), &ca].map(|it| read(&it.self_signed(&key).unwrap()));
        let leaf = params("leaf", false, |_| {}).signed_by(&key, &Issuer::from_params(&ca, &key));
        assert_eq!(result(&read(&leaf.unwrap()), &[], &bundle), None);
    }
}
