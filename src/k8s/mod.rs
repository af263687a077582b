//! Read-only views of Kubernetes objects: identity, workloads, flags, volumes, selectors and RBAC.

mod container;
mod install;
mod kind;
mod namespace;
mod object;
pub mod rbac;
pub mod secret;
pub mod selector;
mod volume;
mod workload;

pub use container::{Container, Setting, SettingOrigin, boolean, normalize};
pub use install::Install;
pub use kind::Kind;
pub use object::{Id, Object, Origin, objects_in};
pub use volume::{Mount, SecretSource};
pub use workload::{Workload, Workloads};
