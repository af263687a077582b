use super::injectors::{self, Writers};
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::{Call, Consumer, INJECT_CA_FROM};
use crate::topology::Server;

pub static RULE: Rule = Rule {
    name: "missing-ca-source",
    severity: Severity::Error,
    summary: "Nothing supplies the CA with which the API server verifies a Service.",
    explanation: "\
With no `caBundle` the API server falls back on the system's roots, which never sign for
a `.svc` name, so every call fails.

It is fine if the bundle comes from an injection annotation, a bootstrap Job, OLM or a
server that may patch the object itself. That right supplies nothing once the server's
rotator is switched off, unless the server is given a CA to read. A `url` can have a
public CA, and `default/kubernetes` needs none.

If the server or its RBAC is not in the input, or some other workload may write the
object, the finding is only info. So it is for a CRD with one version, which converts
nothing, and in a stage of `cutover`, which relies on the bundle in the live cluster.",
    fix: "`render` has cert-manager issue the certificate and inject its CA.",
};

pub(super) const CHECKS: &[Check] = &[Check::Install(check)];

fn check(cx: &Context) -> Vec<Finding> {
    let writers = Writers::new(cx);
    cx.judged_consumers().filter_map(|consumer| judge(cx, consumer, &writers)).collect()
}

fn judge(cx: &Context, consumer: &Consumer, writers: &Writers) -> Option<Finding> {
    let (object, call) = (consumer.object, consumer.calls.iter().find(|call| needs_bundle(call))?);
    // In a live cluster, `uninjected-ca-bundle` reports it.
    if object.is_live() || injectors::writes_bundle(cx, consumer) {
        return None;
    }
    let place = Place::field(object, call.node, "service", "no CA to verify it with");
    if cx.is_staged(consumer) {
        let message = format!(
            "{object} relies on the caBundle in the live cluster: this stage of a cut-over \
             would not work as a first install"
        );
        return Some(RULE.finding(place, message, "").harmless_in_cutover(true));
    }
    let leaf = cx.topology.leaves_of(consumer).first().copied();
    let remedy = match leaf {
        Some(leaf) => format!("annotate it `{INJECT_CA_FROM}: {}`", leaf.object.qualified_name()),
        None => format!("give the server a Certificate and name it in `{INJECT_CA_FROM}`"),
    };
    let is_unseen = |server: &Server| {
        server.endpoint.workload().is_none_or(|own| cx.facts.rbac.permissions(own).is_partial())
    };
    let writer = writers.of(consumer).find(|&writer| {
        let mut servers = cx.topology.servers_of(consumer);
        !servers.any(|server| cx.topology.has_no_ca_to_publish(server, writer))
    });
    let doubt = match writer {
        Some(writer) => format!("unless {} writes one", writer.object),
        None if cx.topology.servers_of(consumer).any(is_unseen) => {
            "unless something outside the input writes one".into()
        }
        None if consumer.converts_nothing() => {
            "when a second version comes to need conversion".into()
        }
        None => {
            let message =
                format!("every call from {object} will fail: nothing supplies its caBundle");
            let leaf = leaf.map(|leaf| Place::object(leaf.object, "the server's Certificate"));
            return Some(RULE.finding(place, message, remedy).with_related(leaf));
        }
    };
    let message = format!("{object} will have no caBundle {doubt}");
    Some(RULE.finding(place, message, remedy).with_severity(Severity::Info))
}

fn needs_bundle(call: &Call) -> bool {
    call.service.is_some() && !call.skips_verification() && !call.is_idle() && call.lacks_bundle()
}
