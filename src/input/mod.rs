//! What a command is given: streams, ResourceLists, files and kustomize trees.

mod files;
pub mod kustomization;
mod layout;
pub mod read;
pub mod resource_list;
mod sources;
mod transforms;
mod tree;

pub use files::Files;
pub use kustomization::{FILE_NAMES, is_kustomization_file};
pub use sources::{Input, Role};
pub use tree::Tree;
