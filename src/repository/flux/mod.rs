//! What Flux makes of a Kustomization and of a HelmRelease.

mod artifact;
mod controllers;
mod generator;
mod kustomization;
mod release;
mod source;
mod substitute;

pub use artifact::Artifact;
pub use generator::external_artifacts;
pub use kustomization::{
    apply_common_metadata, awaits_variables, has_variable_path, kustomization,
};
pub use release::{release, values_file};
pub use substitute::{Variables, default_of};
