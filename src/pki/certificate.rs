//! The facts about a PEM certificate that decide whether a TLS call succeeds.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use rcgen::PublicKeyData;
use time::OffsetDateTime;
use x509_parser::oid_registry::OID_SIG_ED25519;
use x509_parser::prelude::{FromDer, GeneralName, X509Certificate, X509Error};
use x509_parser::public_key::PublicKey;

use super::key::key_pair;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Certificate {
    der: Vec<u8>,
    pub dns_names: Vec<String>,
    pub ip_addresses: Vec<IpAddr>,
    pub not_before: OffsetDateTime,
    pub not_after: OffsetDateTime,
    pub is_ca: bool,
    /// Its extended key usages allow a TLS server. So does having none.
    pub server_auth: bool,
    /// Its extended key usages name TLS clients.
    pub client_auth: bool,
}

/// The certificates in PEM text. What does not parse is passed over, as Go does.
pub fn certificates(text: &[u8]) -> Vec<Certificate> {
    let blocks = pem::parse_many(text).unwrap_or_default().into_iter();
    let blocks = blocks.filter(|block| block.tag() == "CERTIFICATE");
    blocks.filter_map(|block| Certificate::parse(block.contents())).collect()
}

pub fn has_private_key(text: &[u8]) -> bool {
    memchr::memmem::find(text, b"PRIVATE KEY-----").is_some()
}

/// Whether a subject alternative name, which may be a wildcard, is good for `host`.
pub fn covers(name: &str, host: &str) -> bool {
    match name.strip_prefix("*.") {
        Some(domain) => {
            host.split_once('.').is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(domain))
        }
        None => name.eq_ignore_ascii_case(host),
    }
}

/// A key's algorithm and size, such as `RSA-2048`. With no size, it has cert-manager's default.
pub fn key_type(algorithm: &str, bits: Option<i64>) -> String {
    match algorithm {
        "RSA" => format!("RSA-{}", bits.unwrap_or(2048)),
        "ECDSA" => format!("ECDSA-{}", bits.unwrap_or(256)),
        other => other.into(),
    }
}

impl Certificate {
    pub fn parse(der: &[u8]) -> Option<Self> {
        let (_, x509) = X509Certificate::from_der(der).ok()?;
        let usage = x509.extended_key_usage().ok().flatten().map(|extension| extension.value);
        let mut certificate = Self {
            der: der.into(),
            dns_names: Vec::new(),
            ip_addresses: Vec::new(),
            not_before: x509.validity().not_before.to_datetime(),
            not_after: x509.validity().not_after.to_datetime(),
            is_ca: x509.is_ca(),
            server_auth: usage.is_none_or(|usage| usage.server_auth || usage.any),
            client_auth: usage.is_some_and(|usage| usage.client_auth),
        };
        let names = x509.subject_alternative_name().ok().flatten();
        for name in names.iter().flat_map(|extension| &extension.value.general_names) {
            match *name {
                GeneralName::DNSName(name) => certificate.dns_names.push(name.into()),
                GeneralName::IPAddress(octets) => {
                    let v4 = <[u8; 4]>::try_from(octets).map(IpAddr::from);
                    let v6 = <[u8; 16]>::try_from(octets).map(IpAddr::from);
                    certificate.ip_addresses.extend(v4.or(v6));
                }
                _ => {}
            }
        }
        Some(certificate)
    }

    pub(super) fn x509(&self) -> Option<X509Certificate<'_>> {
        X509Certificate::from_der(&self.der).ok().map(|(_, x509)| x509)
    }

    /// Its bytes as one run of base64, without padding.
    pub fn base64(&self) -> String {
        BASE64_STANDARD_NO_PAD.encode(&self.der)
    }

    pub fn pem(&self) -> String {
        let unix = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
        pem::encode_config(&pem::Pem::new("CERTIFICATE", self.der.clone()), unix)
    }

    /// The name of its signer, such as `CN=shop-ca`.
    pub fn issuer(&self) -> String {
        self.x509().map(|x509| x509.issuer().to_string()).unwrap_or_default()
    }

    /// As [`key_type`] gives it; `None` for an algorithm that cert-manager does not have.
    pub fn key_type(&self) -> Option<String> {
        let x509 = self.x509()?;
        let (algorithm, bits) = match x509.public_key().parsed().ok()? {
            PublicKey::RSA(key) => ("RSA", key.key_size()),
            // x509-parser rounds up to whole bytes, so it gives 528 bits for the curve P-521.
            PublicKey::EC(point) => ("ECDSA", point.key_size().min(521)),
            _ if x509.public_key().algorithm.algorithm == OID_SIG_ED25519 => ("Ed25519", 0),
            _ => return None,
        };
        Some(key_type(algorithm, bits.try_into().ok()))
    }

    pub fn covers(&self, host: &str) -> bool {
        self.dns_names.iter().any(|name| covers(name, host))
    }

    /// If x509-parser lacks the signature's algorithm, the names alone decide.
    pub fn is_signed_by(&self, issuer: &Self) -> bool {
        self.x509().zip(issuer.x509()).is_some_and(|(this, issuer)| {
            this.issuer().as_raw() == issuer.subject().as_raw()
                && matches!(
                    this.verify_signature(Some(issuer.public_key())),
                    Ok(()) | Err(X509Error::SignatureUnsupportedAlgorithm)
                )
        })
    }

    /// Whether this certificate leads, through `intermediates`, to one in `bundle`.
    pub fn chains_to(&self, intermediates: &[Self], bundle: &[Self]) -> bool {
        let chain = std::iter::successors(Some(self), |last| {
            intermediates.iter().find(|issuer| last.is_signed_by(issuer))
        });
        // The limit ends a circle, such as a self-signed intermediate.
        chain.take(8).any(|link| bundle.iter().any(|root| root == link || link.is_signed_by(root)))
    }

    /// Whether the PEM `key` belongs to this certificate; `None` if it cannot be read.
    pub fn fits_key(&self, key: &[u8]) -> Option<bool> {
        let public = key_pair(key)?;
        Some(*self.x509()?.public_key().subject_public_key.data == *public.der_bytes())
    }
}
