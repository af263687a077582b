//! certwire moves the TLS of Kubernetes webhooks and aggregated APIs to cert-manager.
//!
//! Its interface is the command line and the KRM function protocol, both described in the README.
//! This library exists to run it: [`main`] is its only item.

mod change;
mod cli;
mod cluster;
mod commands;
mod config;
mod delivery;
mod diagnostic;
mod duration;
mod error;
mod evidence;
mod file_name;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod hash;
mod input;
mod installs;
mod k8s;
mod kustomize;
mod multimap;
mod output;
mod path;
mod pki;
mod placeholder;
mod plan;
mod printable;
mod proof;
mod recipes;
mod redirect;
mod repository;
mod rules;
mod shell;
mod signals;
mod source;
mod topology;
mod yaml;

pub use cli::main;
