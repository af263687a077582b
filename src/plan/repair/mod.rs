//! Repairs what is broken in an install that already uses cert-manager, and nothing else.

mod certificate;
mod group;
mod harden;
mod injection;
mod issuer;
pub mod markers;
pub mod reissue;
mod workload;

pub use group::run;
