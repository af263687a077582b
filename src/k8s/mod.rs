//! Read-only views of the kinds that matter, and effective RBAC.

mod certificate;
pub mod command_line;
pub mod consumer;
mod container;
mod derived;
pub mod field;
mod install;
mod issuance;
mod kind;
mod mount_index;
mod namesake;
mod namespace;
mod object;
pub mod pending;
pub mod permissions;
pub mod rbac;
pub mod secret;
pub mod selector;
pub mod service;
pub mod sync_order;
mod volume;
mod workload;

pub use certificate::Certificate;
pub use command_line::{CommandLine, Invocation, Setting, SettingOrigin, boolean};
pub use consumer::{Bundle, Call, Consumer, INJECT_CA_FROM};
pub use container::Container;
pub use install::Install;
pub use issuance::{Issuance, Signer};
pub use kind::Kind;
pub use object::{Caveat, Id, Object, Origin, PROVIDER_ANNOTATION, objects_in};
pub use selector::Answer;
pub use volume::{Mount, SecretSource, secret_sources};
pub use workload::{Workload, Workloads};
