//! kustomize trees: what they do to the files in them, their paths, and generated Components.

pub mod component;
mod kustomization;
mod patch;
pub mod paths;
mod transforms;
mod tree;

pub use kustomization::{FILE_NAMES, is_kustomization_file};
pub use tree::{Files, Tree};
