//! Asks a pod for its certificate: a TLS handshake through a port-forward, with no request in it.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{self, ClientConfig, DigitallySignedStruct, SignatureScheme};

use super::connection::{CONCURRENCY, Cluster, describe, is_valid_name};
use super::observed::{Dial, Handshake};
use crate::pki::Certificate;

const TIME_FOR_ONE: Duration = Duration::from_secs(10);
const TIME_FOR_ALL: Duration = Duration::from_secs(120);
/// After a port-forward closes early, how long to wait for the kubelet's error message.
const TIME_FOR_CAUSE: Duration = Duration::from_secs(2);

/// Makes each of `dials` once. Those that the time does not suffice for are unreachable.
pub fn handshakes(
    cluster: &Cluster,
    dials: HashSet<Dial>,
    progress: &dyn Fn(&str),
) -> HashMap<Dial, Handshake> {
    let (total, start) = (dials.len(), std::time::Instant::now());
    let each = stream::iter(dials).enumerate().map(|(index, dial)| async move {
        progress(&format!("handshake {} of {total}", index + 1));
        let limit = TIME_FOR_ONE.min(TIME_FOR_ALL.saturating_sub(start.elapsed()));
        let late = |_| Handshake::Unreachable("it did not answer in time".into());
        let handshake = timeout(limit, forward(cluster, &dial)).await.unwrap_or_else(late);
        (dial, handshake)
    });
    cluster.runtime.block_on(each.buffer_unordered(CONCURRENCY).collect())
}

async fn forward(cluster: &Cluster, dial: &Dial) -> Handshake {
    if !is_valid_name(&dial.pod) {
        return Handshake::Unreachable("that is no name of a pod".into());
    }
    let pods = Api::<Pod>::namespaced(cluster.client.clone(), &dial.namespace);
    let mut forwarder = match pods.portforward(&dial.pod, &[dial.port]).await {
        Ok(forwarder) => forwarder,
        Err(error) => return Handshake::Unreachable(refusal(&error)),
    };
    let (stream, cause) = (forwarder.take_stream(dial.port), forwarder.take_error(dial.port));
    let (Some(stream), Some(cause)) = (stream, cause) else {
        return Handshake::Unreachable("the port-forward has no stream".into());
    };
    let mut handshake = shake(stream, &dial.host).await;
    if let Handshake::Unreachable(reason) = &mut handshake
        && let Ok(Some(cause)) = timeout(TIME_FOR_CAUSE, cause).await
    {
        *reason = match cause.contains("connection refused") {
            true => format!("nothing listens on its port {} at localhost", dial.port),
            false => cause,
        };
    }
    forwarder.abort();
    handshake
}

fn refusal(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.code == 403 => {
            "this login may not use pods/portforward".into()
        }
        _ => describe(error),
    }
}

async fn shake(stream: impl AsyncRead + AsyncWrite + Unpin, host: &str) -> Handshake {
    let recorder = Arc::new(Recorder::default());
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, and no secret is sent")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let (Ok(builder), Ok(name)) = (builder, ServerName::try_from(host.to_owned())) else {
        return Handshake::Unreachable(format!("{host} is no valid host name"));
    };
    let config = builder.dangerous().with_custom_certificate_verifier(recorder.clone());
    let connector = TlsConnector::from(Arc::new(config.with_no_client_auth()));
    let error = match connector.connect(name, stream).await {
        // A clean end keeps a line out of the server's log.
        Ok(mut tls) => tls.shutdown().await.err(),
        Err(error) => Some(error),
    };
    match (recorder.0.get(), error) {
        // A server that requires a client certificate fails the handshake, but only after it has
        // sent its chain. So the error does not count.
        (Some(chain), _) if !chain.is_empty() => Handshake::Presented(chain.clone()),
        (None, Some(error)) if error.kind() != ErrorKind::InvalidData => {
            Handshake::Unreachable("the connection ended before it answered".into())
        }
        (None, Some(error)) => match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rustls::Error::InvalidMessage(_)) => {
                Handshake::Failed("does not speak TLS".into())
            }
            // Go has some ciphers that rustls lacks.
            Some(rustls::Error::AlertReceived(rustls::AlertDescription::HandshakeFailure)) => {
                Handshake::Unreachable("it has no cipher in common with certwire".into())
            }
            _ => Handshake::Failed(format!("fails the handshake: {error}")),
        },
        _ => Handshake::Failed("presents a certificate that cannot be read".into()),
    }
}

/// Accepts any chain, and keeps it to be verified against each `caBundle`. Nothing is ever sent
/// over the connection, so it needs no trust.
#[derive(Debug, Default)]
struct Recorder(OnceLock<Vec<Certificate>>);

impl ServerCertVerifier for Recorder {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let chain = std::iter::once(leaf).chain(intermediates).map(|der| Certificate::parse(der));
        self.0.get_or_init(|| chain.collect::<Option<_>>().unwrap_or_default());
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        use SignatureScheme::*;
        vec![
            ECDSA_NISTP256_SHA256,
            ECDSA_NISTP384_SHA384,
            ECDSA_NISTP521_SHA512,
            ED25519,
            RSA_PSS_SHA256,
            RSA_PKCS1_SHA256,
        ]
    }
}
