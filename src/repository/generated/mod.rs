//! What certwire has written into a repository, and how it is made anew.
//!
//! Users add to these parts. So a part is never replaced whole: certwire's objects and patches in
//! it are, and all else stays.

mod component;
mod marks;
pub mod objects;
mod patch;
pub mod post_renderers;

pub use component::{Component, Contents, NewPatch};
pub use marks::{HEADER, OVERLAY_HEADER, RELEASE_ANNOTATION, RELEASE_HEADER, is_beside_release};
pub use patch::{Patch, is_patch, is_release_patch, replace_entries, sealed};
