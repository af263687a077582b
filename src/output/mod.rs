//! A plan as text edits or a Component, and findings and actions as reports.

pub mod commit;
pub mod component;
pub mod delta;
pub mod diff;
pub mod files;
pub mod guards;
pub mod journal;
pub mod patch;
mod placement;
pub mod redact;
pub mod report;
pub mod resource_list;
pub mod rewrites;
pub mod stream;
