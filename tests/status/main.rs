//! Tests of `status` against a mock cluster, and of `check` on a dump of it. `make cluster` confirms
//! the same faults against real calls.
#![allow(clippy::unwrap_used, clippy::panic)]

mod api_server;
mod cutover;
mod faults;
mod reading;
mod shop;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;
