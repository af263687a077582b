//! Tests under the real kustomize, kubectl, kpt, Helm, podman, pre-commit and OpenSSL, which must
//! be on `PATH`. `make test-hosts` provides them and runs these.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stderr)]

mod application_sets;
mod argocd;
mod argocd_example;
mod changes;
mod charts;
mod ci;
mod cluster;
mod container;
mod example;
mod fidelity;
mod flux;
mod fn_run;
mod guards;
mod helm;
mod hints;
mod kpt;
mod kustomize;
mod offline;
mod overlays;
mod prerequisites;
mod pull_requests;
mod readmes;
mod real_installs;
mod regenerating;
mod released;
mod sandbox;
mod sources;
mod stages;
mod wiring;
mod workspace;
