//! `check`, `explain` and `graph`, through the binary.
#![cfg(test)]

mod formats;
mod graph;
mod install;
mod noise;
mod pair;
mod rules;
mod safety;
mod silencing;
#[path = "../support/mod.rs"]
mod support;
