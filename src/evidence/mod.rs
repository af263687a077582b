//! What the manifests show: single facts with their places, and what names and commands mean.

pub mod address;
pub mod cert_manager;
pub mod copies;
pub mod effects;
pub mod encoded;
mod facts;
#[cfg(test)]
pub mod fixture;
pub mod given;
pub mod lexicon;
pub mod mentions;
pub mod pair_settings;
pub mod paths;
pub mod secrets;
pub mod text;
pub mod walk;

pub use facts::Facts;
