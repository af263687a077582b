//! What a command is given: streams, ResourceLists, files and kustomize trees.

mod context;
mod files;
mod images;
pub mod kustomization;
mod layout;
pub mod read;
pub mod resource_list;
mod sources;
mod transforms;
mod tree;

pub use context::{Context, Hold, Layer, Vendors};
pub use files::Files;
pub use kustomization::{FILE_NAMES, is_kustomization_file};
pub use sources::{Input, Role, is_manifest};
pub use tree::Tree;
