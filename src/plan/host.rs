//! What is known of the cluster that an install goes to, and of the tool that applies it.

use std::collections::BTreeSet;

use crate::diagnostic::{Attempt, Obstacle};
use crate::evidence::cert_manager::CertManager;
use crate::k8s::sync_order::has_sync_option;
use crate::k8s::{Consumer, Object};

/// Helm sets this on each object that it gives to a post-renderer.
const POST_RENDERED: &str = "postrenderer.helm.sh/postrender-filename";

/// The default knows nothing, as for a stream.
#[derive(Clone, Default)]
pub struct Host {
    pub cert_manager: CertManager,
    pub is_helm: bool,
    /// The install is a HelmRelease or an Argo CD Application, so one refused object fails it all.
    pub is_one_release: bool,
    /// The Argo CD Application that syncs with `Replace=true`.
    pub replacing_application: Option<String>,
    /// Why a `caBundle` that leaves the manifests would be deleted from the cluster.
    pub client_side: Option<Obstacle>,
    /// The names of the Secrets that each upgrade fills anew. `None` if none was built.
    pub minted_secrets: Option<BTreeSet<String>>,
}

impl Host {
    /// Whether Helm applies `object`, and so deletes it once it leaves the manifests.
    pub fn is_applied_by_helm(&self, object: &Object) -> bool {
        self.is_helm || object.annotation(POST_RENDERED).is_some()
    }

    /// Whether `consumer` would get the CA of a Certificate in `namespace`, and keep it.
    pub fn injects(&self, consumer: &Consumer, namespace: &str) -> Attempt {
        let object = consumer.object;
        if let Some(cause) = self.cert_manager.refusal(object.kind, namespace) {
            return Err(Obstacle::new(
                format!("{object} would get no CA, since {cause}"),
                format!("have cert-manager issue in {namespace}, and cainjector inject from there"),
            ));
        }
        let replacer = match has_sync_option(object, "Replace=true") {
            true => Some("it"),
            false => self.replacing_application.as_deref(),
        };
        let Some(replacer) = replacer else { return Ok(()) };
        Err(Obstacle::new(
            format!(
                "each sync would wipe the injected CA from {object}, since {replacer} has the sync \
                 option `Replace=true`"
            ),
            "use `ServerSideApply=true` in its place, which also takes large CRDs",
        ))
    }
}
