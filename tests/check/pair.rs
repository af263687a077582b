//! Certificates minted for a test, and an install that has them inline.

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, ExtendedKeyUsagePurpose, IsCa, KeyPair,
};
use time::{Duration, OffsetDateTime};

use crate::install::{Install, SERVICE, bare, sound};

pub const HOST: &str = "desk.library.svc";

pub struct Ca(CertifiedIssuer<'static, KeyPair>);

/// In PEM.
pub struct Pair {
    pub certificate: String,
    pub key: String,
}

fn lasting(days: i64, names: &[&str]) -> CertificateParams {
    let names: Vec<_> = names.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(names).unwrap();
    params.not_after = OffsetDateTime::now_utc() + Duration::days(days);
    params
}

impl Ca {
    pub fn new(days: i64) -> Self {
        let mut params = lasting(days, &[]);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn pair(&self) -> Pair {
        Pair { certificate: self.pem(), key: self.0.key().serialize_pem() }
    }

    pub fn issue(&self, host: &str, days: i64, usage: ExtendedKeyUsagePurpose) -> Pair {
        let (mut params, key) = (lasting(days, &[host]), KeyPair::generate().unwrap());
        params.extended_key_usages = vec![usage];
        Pair {
            certificate: params.signed_by(&key, &self.0).unwrap().pem(),
            key: key.serialize_pem(),
        }
    }

    pub fn server(&self, host: &str, days: i64) -> Pair {
        self.issue(host, days, ExtendedKeyUsagePurpose::ServerAuth)
    }
}

impl Pair {
    /// As the fields of a Secret.
    pub fn data(&self) -> String {
        format!("data: {{tls.crt: {}, tls.key: {}}}", base64(&self.certificate), base64(&self.key))
    }
}

/// A webhook whose Issuer signs with `signer`, from a Secret in the input.
pub fn signed_by(signer: &Pair) -> Install {
    let install = sound().with("ca: {secretName: authority-pair}", "ca: {secretName: given}");
    install.object("v1", "Secret", "given", &signer.data())
}

pub fn base64(text: &str) -> String {
    BASE64_STANDARD.encode(text)
}

/// A webhook that serves `pair` from a Secret in the input, and trusts `bundle`.
pub fn inline(pair: &Pair, bundle: &str) -> Install {
    let trusting = bare().after(SERVICE, &format!("caBundle: {}", base64(bundle)));
    trusting.object("v1", "Secret", "desk-pair", &pair.data())
}

/// An inline pair with which calls succeed.
pub fn valid_inline() -> Install {
    let ca = Ca::new(900);
    inline(&ca.server(HOST, 400), &ca.pem())
}
