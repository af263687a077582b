//! Decides what changes. Each group of servers is wired completely or left exactly as it was.

mod cutover;
mod displaced;
mod engine;
mod extra;
mod host;
mod migrate;
pub mod overlay_paths;
mod provider;
mod repair;
mod steps;

pub use engine::planner::{Outcome, plan};
pub use engine::trial::revise_hints;
pub use engine::wiring::Environment;
pub use host::Host;
pub use provider::lifetime::SAFE_REMAINDER;
