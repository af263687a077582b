use std::collections::HashMap;

use super::check::Check;
use super::context::Context;
use super::{Finding, Place, Rule, injectors};
use crate::k8s::permissions::Request;
use crate::k8s::{Call, Consumer, INJECT_CA_FROM};
use crate::k8s::{Kind, Object};
use crate::plan::Severity;
use crate::topology::Server;

pub static RULE: Rule = Rule {
    name: "missing-ca-source",
    severity: Severity::Error,
    summary: "Nothing supplies the CA with which the API server verifies a Service.",
    explanation: "\
With no `caBundle` the API server falls back on the system's roots, which never sign for
a `.svc` name, so every call fails.

It is fine if the bundle comes from an injection annotation, a bootstrap Job, OLM or a
server that may patch the object itself, and for a `url`, which can have a public CA. If
the server or its RBAC is not in the input, or some other workload may write the object,
the finding is only info. So it is for a CRD with one version, which converts nothing.",
    fix: "`render` has cert-manager issue the certificate and inject its CA.",
};

pub(super) const CHECKS: &[Check] = &[Check::Install(check)];

/// A workload that may write consumers of a kind, by their name; `None` stands for all names.
type Writers<'a> = HashMap<(Kind, Option<&'a str>), &'a Object<'a>>;

fn check(cx: &Context) -> Vec<Finding> {
    let writers = writers(cx);
    cx.judged_consumers().filter_map(|consumer| judge(cx, consumer, &writers)).collect()
}

fn judge(cx: &Context, consumer: &Consumer, writers: &Writers) -> Option<Finding> {
    let (object, call) = (consumer.object, consumer.calls.iter().find(|call| needs_bundle(call))?);
    if injectors::writes_bundle(cx, consumer) {
        return None;
    }
    let place = Place::field(object, call.node, "service", "no CA to verify it with");
    let leaf = cx.leaves_of(consumer).first().copied();
    let remedy = match leaf {
        Some(leaf) => format!("annotate it `{INJECT_CA_FROM}: {}`", leaf.qualified_name()),
        None => format!("give the server a Certificate and name it in `{INJECT_CA_FROM}`"),
    };
    let is_unseen = |server: &Server| {
        server.backend().is_none_or(|own| cx.rbac.permissions(own.workload).is_partial())
    };
    let writer =
        [Some(object.name), None].iter().find_map(|name| writers.get(&(object.kind, *name)));
    let doubt = match writer {
        Some(writer) => format!("unless {writer} writes one"),
        None if cx.servers_of(consumer).any(is_unseen) => {
            "unless something outside the input writes one".into()
        }
        None if object.spec()["versions"].items().len() == 1 => {
            "when a second version comes to need conversion".into()
        }
        None => {
            let message =
                format!("every call from {object} will fail: nothing supplies its caBundle");
            let leaf = leaf.map(|leaf| Place::object(&leaf, "the server's Certificate"));
            return Some(RULE.finding(place, message, remedy).with_related(leaf));
        }
    };
    let message = format!("{object} will have no caBundle {doubt}");
    Some(RULE.finding(place, message, remedy).with_severity(Severity::Info))
}

fn needs_bundle(call: &Call) -> bool {
    call.service.is_some()
        && !call.skips_verification()
        && call.webhook.is_none_or(|webhook| !webhook["rules"].items().is_empty())
        && call.lacks_bundle()
}

fn writers<'a>(cx: &Context<'a>) -> Writers<'a> {
    let mut kinds: Vec<_> = cx.consumers.iter().map(|consumer| consumer.object.kind).collect();
    kinds.dedup();
    let mut writers = Writers::new();
    for workload in cx.workloads.all() {
        let permissions = cx.rbac.permissions(workload);
        let named =
            permissions.grants.iter().flat_map(|grant| grant.rule["resourceNames"].strings());
        for name in named.map(Some).chain([None]) {
            // No object is called `*`, so only a grant on every name covers it.
            let may_write = |&&kind: &&Kind| {
                permissions.may_write(Request::consumer(kind, name.unwrap_or("*")))
            };
            for &kind in kinds.iter().filter(may_write) {
                writers.entry((kind, name)).or_insert(workload.object);
            }
        }
    }
    writers
}
