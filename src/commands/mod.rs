//! One file for each command. A command returns what to print, and the caller prints it.

mod check;
mod graph;
mod output;
mod render;
mod selection;
mod status;

pub use check::check;
pub use graph::{graph, inventory};
pub use output::{Output, Stdout};
pub use render::{Destination, RenderOptions, recover, render};
pub use status::{StatusOptions, status};
