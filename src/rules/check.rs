//! The kinds of test that a rule can consist of.

use super::context::Context;
use super::finding::Finding;
use super::webhook::Interceptor;
use crate::k8s::{Certificate, Consumer};
use crate::topology::Server;
use crate::topology::live::Live;

/// A test, by what it is run on.
pub(super) enum Check {
    Consumer(fn(&Context, &Consumer) -> Option<Finding>),
    Server(fn(&Context, &Server) -> Option<Finding>),
    Webhook(fn(&Context, &Interceptor) -> Option<Finding>),
    /// Each Certificate that a server or a consumer depends on.
    Certificate(fn(&Context, Certificate) -> Option<Finding>),
    /// Once, on the objects of a running cluster.
    Live(fn(&Context, &Live) -> Vec<Finding>),
    /// Once, for a rule that needs an index of its own.
    Install(fn(&Context) -> Vec<Finding>),
    /// Once, for a rule about the very objects that the others do not judge.
    Duplicates(fn(&Context) -> Vec<Finding>),
}
