//! What is known of the cluster that an install goes to, beyond the install's own objects.

use crate::evidence::cert_manager::CertManager;

#[derive(Default)]
pub struct Target {
    pub cert_manager: CertManager,
    /// Helm or Argo CD applies the install as one release or one sync.
    pub is_one_release: bool,
}
