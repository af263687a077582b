//! X.509: reading the certificates in the input, and minting new ones.

mod certificate;
mod key;
pub mod mint;
mod verify;

pub use certificate::{Certificate, certificates, covers, has_private_key, key_type};
pub use verify::{Rejection, verify};
