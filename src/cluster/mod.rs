//! Reads a live cluster: its objects, and the certificates that its pods present.
//!
//! This is the only code that opens a connection, and only `status` calls it. It sends nothing but
//! lists and port-forwards, and never asks for a Secret.

mod connection;
mod handshake;
mod listing;
mod observed;
mod resources;

pub use connection::{Cluster, Login};
pub use handshake::handshakes;
pub use listing::{Listing, Unlisted, list};
pub use observed::{Dial, Handshake, Observed};
pub use resources::cluster_role;
