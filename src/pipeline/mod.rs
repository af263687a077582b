//! Runs a command on one install. The caller reads the input, the clock and the CA's files
//! beforehand, and prints or writes the result afterwards.

mod check;
mod job;
mod output;
mod render;

pub use check::{check, graph};
pub use job::{CaFiles, Job};
pub use output::{Output, Stdout, Writes};
pub use render::{Destination, render};
