//! Read-only views of Kubernetes objects: identity, workloads, flags, volumes, selectors and RBAC.

mod container;
mod install;
mod kind;
mod namespace;
mod object;
pub mod placeholder;
pub mod rbac;
pub mod secret;
pub mod selector;
mod volume;
mod workload;

pub use container::{Container, Setting, SettingOrigin, boolean, normalize};
pub use install::Install;
pub use kind::Kind;
pub use object::{Id, Object, Origin, objects_in};
pub use volume::{Mount, SecretSource, clean_path, parent_dir};
pub use workload::{Workload, Workloads};

/// A Go duration such as `2160h`, as cert-manager takes them.
pub fn duration(text: &str) -> Option<std::time::Duration> {
    // kube-core adds the parts up without checking for overflow.
    let digits = text.split(|c: char| !c.is_ascii_digit()).map(str::len).max();
    if text.is_empty() || text.len() > 32 || digits > Some(10) {
        return None;
    }
    text.parse::<kube_core::Duration>().ok().filter(|it| !it.is_negative()).map(Into::into)
}
