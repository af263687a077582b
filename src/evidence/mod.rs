//! What the manifests show: single facts with their places, and what names and commands mean.

mod conclusion;
pub mod effects;
mod facts;
#[cfg(test)]
pub mod fixture;
pub mod lexicon;
pub mod mentions;
mod obstacle;
pub mod pair_settings;
pub mod secrets;
pub mod text;

pub use conclusion::{Conclusion, Evidence, Witness};
pub use facts::Facts;
pub use obstacle::Obstacle;
