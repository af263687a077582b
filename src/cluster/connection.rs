//! The connection to the API server of a kubeconfig.

use std::path::Path;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use tokio::runtime::{Builder, Runtime};

use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// How many requests or handshakes are under way at once.
pub(super) const CONCURRENCY: usize = 16;

/// kubectl's flags of the same names.
pub struct Login<'a> {
    pub kubeconfig: Option<&'a Path>,
    pub context: Option<&'a str>,
}

pub struct Cluster {
    pub(super) client: Client,
    pub(super) runtime: Runtime,
    /// The API server's URL.
    pub address: String,
}

impl Cluster {
    /// Reads the kubeconfig. No request is sent yet.
    pub fn new(login: &Login) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| Error::new(cause.to_string()))?;
        let unusable = |cause| Error::at("the kubeconfig cannot be used", cause);
        let mut config = runtime.block_on(config(login)).map_err(unusable)?;
        (config.connect_timeout, config.read_timeout) = (Some(CONNECT_TIMEOUT), Some(READ_TIMEOUT));
        let address = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let client = runtime.block_on(async { Client::try_from(config) });
        let client = client.map_err(|cause| failure(&address, &cause))?;
        Ok(Self { client, runtime, address })
    }
}

async fn config(login: &Login<'_>) -> std::result::Result<Config, String> {
    let file = match login.kubeconfig.map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
        Ok(file) => file,
        // A pod has a service account in place of a kubeconfig.
        Err(cause) => {
            let is_default = login.kubeconfig.is_none() && login.context.is_none();
            let in_pod = is_default.then(Config::incluster).and_then(std::result::Result::ok);
            return in_pod.ok_or_else(|| describe(&cause));
        }
    };
    let options = KubeConfigOptions { context: login.context.map(String::from), ..<_>::default() };
    Config::from_custom_kubeconfig(file, &options).await.map_err(|cause| describe(&cause))
}

/// Why the cluster at `address` cannot be read at all.
pub(super) fn failure(address: &str, error: &kube::Error) -> Error {
    Error::new(match error {
        kube::Error::Api(status) if status.code == 401 => {
            format!(
                "the cluster at {address} refuses the login, which may have expired; log in again"
            )
        }
        // Its message may hold what the credential plugin printed, and so a token.
        kube::Error::Auth(_) => {
            format!("the login to the cluster at {address} failed; `kubectl version` shows why")
        }
        _ => format!("the cluster at {address} cannot be reached: {}", describe(error)),
    })
}

/// An error's message, and that of its first cause if it says more.
pub(super) fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    if let Some(kube::Error::Api(status)) = error.downcast_ref() {
        return status.message.clone();
    }
    let causes = std::iter::successors(Some(error), |last| last.source());
    let (own, first) = (error.to_string(), causes.last().unwrap_or(error).to_string());
    if own.contains(&first) { own } else { format!("{own}: {first}") }
}

/// Whether `name` can stand in a URL as it is. The API server does not check references.
pub(super) fn is_valid_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
}
