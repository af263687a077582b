//! Runs every rule over the topology, and drops the findings that are silenced.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ops::Deref;

use time::OffsetDateTime;

use super::webhook::{self, Webhook};
use super::{ALL, Finding};
use crate::k8s::Object;
use crate::topology::{Consumer, Server, Topology};

const IGNORE_ANNOTATION: &str = "certwire.dev/ignore";

/// A test, by what it is run on.
pub(super) enum Check {
    Consumer(fn(&Context, &Consumer) -> Option<Finding>),
    Server(fn(&Context, &Server) -> Option<Finding>),
    Webhook(fn(&Context, &Webhook) -> Option<Finding>),
    /// Each Certificate that a server or a consumer depends on.
    Certificate(fn(&Context, &Object) -> Option<Finding>),
    /// Once, for a rule that needs an index of its own.
    Install(fn(&Context) -> Vec<Finding>),
}

pub(super) struct Context<'a> {
    topology: &'a Topology<'a>,
    pub now: OffsetDateTime,
}

impl<'a> Deref for Context<'a> {
    type Target = Topology<'a>;

    fn deref(&self) -> &Topology<'a> {
        self.topology
    }
}

impl<'a> Context<'a> {
    /// Whether the server's objects reach the cluster as they are written.
    fn is_as_written(&self, server: &Server) -> bool {
        let workload = server.backend().map(|container| container.workload.object);
        [server.service, workload, server.leaf()]
            .into_iter()
            .flatten()
            .all(|it| it.caveat.is_none())
    }

    /// The servers that can be judged.
    pub fn judged_servers(&self) -> impl Iterator<Item = &'a Server<'a>> {
        self.topology.servers.iter().filter(|server| self.is_as_written(server))
    }

    /// The consumers whose servers can all be judged.
    pub fn judged_consumers(&self) -> impl Iterator<Item = &'a Consumer<'a>> {
        let judged = |it: &&Consumer| self.servers_of(it).all(|server| self.is_as_written(server));
        self.topology.consumers.iter().filter(judged)
    }

    fn certificates(&self) -> Vec<&'a Object<'a>> {
        let injected = self.judged_consumers().filter_map(|it| self.injection(it).source());
        let used = self.judged_servers().filter_map(Server::leaf).chain(injected);
        let ids: BTreeSet<_> =
            used.flat_map(|it| self.issuance.chain(it)).map(|it| it.id).collect();
        ids.into_iter().map(|id| &self.topology.install[id]).collect()
    }
}

/// The findings, in the order of their places in the input.
pub fn check(topology: &Topology, now: OffsetDateTime) -> Vec<Finding> {
    let (cx, install) = (&Context { topology, now }, topology.install);
    let (webhooks, certificates) = (webhook::all(cx), cx.certificates());
    let mut findings = Vec::new();
    for check in ALL.iter().flat_map(|rule| rule.checks) {
        findings.extend(match check {
            Check::Consumer(check) => {
                cx.judged_consumers().filter_map(|it| check(cx, it)).collect()
            }
            Check::Server(check) => cx.judged_servers().filter_map(|it| check(cx, it)).collect(),
            Check::Webhook(check) => webhooks.iter().filter_map(|it| check(cx, it)).collect(),
            Check::Certificate(check) => {
                certificates.iter().filter_map(|it| check(cx, it)).collect()
            }
            Check::Install(check) => check(cx),
        });
    }

    let ignored: HashSet<_> =
        topology.config.ignore.iter().map(|it| (it.rule.as_str(), it.resource.clone())).collect();
    // Servers that share an object find its fault once each.
    let mut seen = HashSet::new();
    findings.retain(|finding| {
        let (subject, rule) = (&install[finding.subject], finding.rule.name);
        let listed = subject.annotation(IGNORE_ANNOTATION).unwrap_or_default();
        finding.places().all(|place| install[place.object].caveat.is_none())
            && !listed.split(',').any(|name| name.trim() == rule)
            && !ignored.contains(&(rule, None))
            && !ignored.contains(&(rule, Some(subject.resource())))
            && seen.insert((subject.id, finding.place.span.start, finding.message.clone()))
    });
    findings
        .sort_by_key(|it| (&install[it.subject].origin, it.place.span.start, Reverse(it.severity)));
    findings
}
