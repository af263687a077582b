//! certwire moves the TLS of Kubernetes webhooks and aggregated APIs to cert-manager.
//!
//! Its interface is the command line and the KRM function protocol, both described in the README.
//! This library exists to run it: [`main`] is its only item.

mod cli;
mod config;
mod duration;
mod error;
#[cfg(fuzzing)]
pub mod fuzz;
mod input;
mod k8s;
mod notice;
mod obstacle;
mod output;
mod path;
mod pipeline;
mod pki;
mod placeholder;
mod plan;
mod recipes;
mod redirect;
mod rules;
mod source;
mod topology;
mod wire;
mod yaml;

pub use cli::main;
