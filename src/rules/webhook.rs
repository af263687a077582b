//! An admission webhook with what it intercepts, for the rules on scope.

use std::collections::BTreeSet;

use super::Place;
use super::context::Context;
use super::words::{is_templated, listed};
use crate::k8s::selector::Answer;
use crate::k8s::{Call, Consumer, Webhook};
use crate::printable::printable;
use crate::topology::Server;
use crate::topology::admission::{Dependent, Interception, Request};
use crate::yaml;

pub(super) struct Interceptor<'a> {
    pub consumer: &'a Consumer<'a>,
    pub entry: Webhook<'a>,
    /// `None` for a `url`.
    pub server: Option<&'a Server<'a>>,
    has_templated_selector: bool,
    interceptions: Vec<Interception<'a>>,
}

pub(super) fn all<'a>(cx: &'a Context<'a>) -> impl Iterator<Item = Interceptor<'a>> {
    let served = cx.judged_servers().flat_map(move |server| {
        let calls = cx.topology.calls_to(server);
        calls.map(move |(consumer, call)| (consumer, call, Some(server)))
    });
    let outside = cx.facts.consumers.iter().flat_map(|consumer| {
        let urls = consumer.calls.iter().filter(|call| call.service.is_none());
        urls.map(move |call| (consumer, call, None))
    });
    let webhook = move |(consumer, call, server): (_, &Call<'a>, Option<&'a Server<'a>>)| {
        let entry = call.admission()?;
        let selectors = [entry.namespace_selector, entry.object_selector];
        let has_templated_selector = selectors.iter().any(|it| is_templated(&yaml::flow(it)));
        let mut interceptions = cx.topology.interceptions(entry.node, server);
        for request in &mut interceptions {
            if has_templated_selector || may_exclude(entry, request.namespace) {
                request.answer = Answer::Unknown;
            }
        }
        Some(Interceptor { consumer, entry, server, has_templated_selector, interceptions })
    };
    served.chain(outside).filter_map(webhook)
}

/// Whether `namespace` is filled in later, and so may be the very one that `webhook` excludes.
fn may_exclude(webhook: Webhook, namespace: Option<&str>) -> bool {
    namespace.is_some_and(|name| name.is_empty() || is_templated(name))
        && !webhook.namespace_selector.is_null()
}

impl<'a> Interceptor<'a> {
    pub fn is_sure_to_get(&self, cx: &Context, request: &Request) -> bool {
        cx.topology.intercepts(self.entry.node, request) == Answer::Yes
            && !self.has_templated_selector
            && !may_exclude(self.entry, request.namespace)
    }

    pub fn fails_closed(&self) -> bool {
        self.consumer.fails_closed(self.entry.node)
    }

    /// The requests of `dependent` for which the answer is `answer`.
    pub fn intercepted(&self, dependent: Dependent, answer: Answer) -> Vec<&Interception<'a>> {
        let all = self.interceptions.iter();
        all.filter(|found| (found.dependent, found.answer) == (dependent, answer)).collect()
    }

    /// The requests of `dependent` that it is sure to intercept or, failing those, that it may.
    pub fn surest(&self, dependent: Dependent) -> Option<(Answer, Vec<&Interception<'a>>)> {
        let answers = [Answer::Yes, Answer::Unknown].into_iter();
        let mut found = answers.map(|answer| (answer, self.intercepted(dependent, answer)));
        found.find(|(_, requests)| !requests.is_empty())
    }

    pub fn place(&self, key: &str, label: impl Into<String>) -> Place {
        Place::field(self.consumer.object, self.entry.node, key, label)
    }

    /// Its name, labelled with why it fails closed.
    pub fn closed_place(&self) -> Place {
        let stated = self.entry.failure_policy.is_some();
        self.place("name", if stated { "fails closed" } else { "no failurePolicy, so Fail" })
    }

    /// How to let `requests` past it.
    pub fn exclusion(&self, requests: &[&Interception]) -> String {
        let namespaces: BTreeSet<_> =
            requests.iter().filter_map(|request| request.namespace).collect();
        let unscoped = requests.iter().filter(|it| it.namespace.is_none()).map(|it| it.resource);
        let mut steps = Vec::new();
        if unscoped.clone().next().is_some() {
            steps.push(format!("take {} out of its rules", listed(unscoped)));
        }
        if !namespaces.is_empty() {
            steps.push(format!(
                "let {} skip it, if all who can write there may:\n\
                 scope:\n- webhook: {}\n  excludeNamespaces: {}",
                listed(&namespaces),
                printable(self.entry.name),
                yaml::flow(&namespaces.iter().copied().collect()),
            ));
        }
        steps.join("; ")
    }
}

/// The workloads in the input whose pods `requests` are for.
pub(super) fn waiting(requests: &[&Interception]) -> Vec<Place> {
    let workloads = requests.iter().filter_map(|request| request.workload);
    workloads.map(|workload| Place::object(workload, "its pods wait for the webhook")).collect()
}

/// Requests as a phrase, such as `pods in kube-system and nodes`.
pub(super) fn describe(requests: &[&Interception]) -> String {
    listed(requests.iter().map(|request| match request.namespace {
        None | Some("") => request.resource.into(),
        Some(namespace) => format!("{} in {namespace}", request.resource),
    }))
}
