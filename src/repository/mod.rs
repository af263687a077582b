//! What a repository deploys: one [`Unit`] for each install, read from its files or built.

mod application_set;
mod argocd;
mod build;
mod closure;
mod cluster;
mod companions;
mod definition;
mod discover;
mod evaluate;
mod fleet;
mod flux;
pub mod generated;
mod item;
mod kustomize;
mod part;
mod paths;
mod survey;
mod unbuilt;
mod unit;
mod unknowns;
mod values;
mod worktree;

pub use argocd::SKIP_MARKER;
pub use build::{Builder, Progress};
pub use definition::{Definition, is_flux_source};
pub use discover::{discover, sole, unreleased};
pub use evaluate::{Mode, evaluate, release_items};
pub use fleet::{Fleet, Milestone};
pub use item::{Item, Provenance, Written};
pub use part::{Chart, Part, Release, UNKNOWN_VALUE, ValueSource, Variant, scalar_text};
pub use paths::{Paths, ancestors, relative};
pub use survey::{Survey, is_plain};
pub use unit::{Gap, Unit, UnitKind};
pub use values::merge as merge_values;
pub use worktree::Worktree;
