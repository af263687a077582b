//! Decides what changes. Each group of servers is wired completely or left exactly as it was.

mod action;
mod bootstrap;
mod cert_manager;
mod change;
mod consumers;
mod container;
mod edits;
mod extra;
mod gate;
mod harden;
mod hint;
mod keys;
mod leaf;
mod migrate;
mod mounts;
mod notice;
mod offline;
mod old_keys;
pub mod overlay_paths;
mod planner;
mod preflight;
mod prune;
mod rbac;
mod repair;
mod scope;
mod switches;
mod wiring;

pub use action::{Action, Report};
pub use edits::{Addition, Plan, annotate};
pub use notice::{Notice, Severity};
pub use planner::{Failure, Outcome, plan};
pub use wiring::Environment;
