//! Repairs what is broken in an install that already uses cert-manager, and nothing else.

mod certificate;
mod group;
mod injection;
mod issuer;
mod workload;

pub use group::run;
