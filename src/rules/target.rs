//! What is known of the cluster that an install goes to, beyond the install's own objects.

use crate::evidence::cert_manager::CertManager;

#[derive(Default)]
pub struct Target {
    pub cert_manager: CertManager,
    /// The install is a HelmRelease or an Argo CD Application, so one refused object fails it all.
    pub is_one_release: bool,
}
