//! A plan as text edits or a Component, and findings and actions as reports.

pub mod commit;
pub mod component;
pub mod diff;
mod file_name;
pub mod files;
mod patch;
mod placement;
pub mod redact;
pub mod report;
pub mod resource_list;
mod rewrites;
pub mod stream;
