//! The ends that touch the outside: streams, ResourceLists and files.

pub mod commit;
pub mod files;
mod input;
mod placement;
mod read;
pub mod resource_list;
pub mod stream;

pub use input::Input;
pub use read::file as read_file;
