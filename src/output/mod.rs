//! A plan as text edits or a Component, and findings and actions as reports.

pub mod commit;
mod component;
mod file_name;
pub mod files;
mod patch;
mod placement;
pub mod report;
pub mod resource_list;
mod rewrites;
pub mod stream;
