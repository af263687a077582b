//! Tests with the real kustomize and helm, which must be on `PATH`. `make test-hosts` runs them.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod argocd;
mod changes;
mod charts;
mod cluster;
mod example;
mod guards;
mod workspace;
