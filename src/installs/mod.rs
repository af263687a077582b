//! The installs of an input, each with its configuration, ready to be checked or planned.

mod configurations;
pub mod coverage;
mod host;
mod job;
mod list;
pub mod position;
mod repository;
mod settings;
mod single;

pub use job::{Access, Job};
pub use list::{Examined, Installs};
pub use repository::{BuildOptions, Repository};
pub use settings::{Settings, Setup};
pub use single::Single;
