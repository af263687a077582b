use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::permissions::{EDIT, Request};
use crate::k8s::{Call, Consumer, Object, Workload, live};
use crate::topology::{Maker, Server};

pub static RULE: Rule = Rule {
    name: "contested-ca-bundle",
    severity: Severity::Warning,
    summary: "Two owners write one `caBundle`.",
    explanation: "\
A literal bundle beside an injection annotation replaces the injected CA at each apply,
and conflicts under server-side apply. Of two cert-manager annotations only the first is
heeded, and cainjector and OpenShift's service CA overwrite each other.

The same holds for a literal bundle beside a server or a Job that makes its own CA and
writes it there. The right to write it is fine on a server whose rotator is off, or whose
pair is in the manifests.

In a stage of `cutover`, or with `keepCaBundle: true`, a literal bundle is intended and
only info.",
    fix: "`render` leaves cainjector as the one owner.",
};

pub(super) const CHECKS: &[Check] =
    &[Check::Consumer(literal), Check::Consumer(rewritten), Check::Consumer(two_injectors)];

fn literal(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let (object, key) = (consumer.object, consumer.injector()?.0);
    let is_hidden = consumer.blank_injectors().next().is_some();
    let call = consumer.calls.iter().find(|call| !is_hidden && is_literal(object, call))?;
    let finding = RULE.finding(
        Place::field(object, call.node, "caBundle", "a literal bundle"),
        format!("each apply of {object} will replace its injected CA"),
        "delete `caBundle`",
    );
    let severity = if cx.topology.config.keep_ca_bundle { Severity::Info } else { RULE.severity };
    let finding = finding.with_severity(severity).harmless_in_cutover(cx.is_staged(consumer));
    Some(finding.with_related([Place::annotation(object, key, "injects one")]))
}

/// In a live consumer, a bundle is most often the one that was injected.
fn is_literal(object: &Object, call: &Call) -> bool {
    call.has_real_bundle() && (!object.is_live() || live::has_applied_bundle(object))
}

fn rewritten(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let object = consumer.object;
    if consumer.injector().is_some() {
        return None;
    }
    let writer =
        cx.topology.servers_of(consumer).find_map(|server| publisher(cx, server, object))?.object;
    let call =
        consumer.calls.iter().find(|call| call.service.is_some() && is_literal(object, call))?;
    let finding = RULE.finding(
        Place::field(object, call.node, "caBundle", "a literal bundle"),
        format!("each apply of {object} will replace the CA that {writer} writes there"),
        "delete `caBundle`",
    );
    Some(finding.with_related([Place::object(writer, "makes a CA of its own")]))
}

/// The workload that makes `server`'s certificate, and writes its CA into `consumer`.
fn publisher<'a>(cx: &Context<'a>, server: &Server<'a>, consumer: &Object) -> Option<Workload<'a>> {
    let (verbs, request) = (EDIT, Request::consumer(consumer.kind, consumer.name));
    let (rotation, permissions) =
        (&server.rotation, |workload| cx.facts.rbac.permissions(workload));
    let mut rotators = rotation.rotators.iter().copied().filter(|&rotator| {
        permissions(rotator).allows_any(&verbs, request)
            && !cx.topology.has_no_ca_to_publish(server, rotator)
    });
    let intends = |&workload: &Workload<'a>| permissions(workload).intends(&verbs, request);
    let is_switched_on = !rotation.competing_switches().is_empty();
    match server.maker {
        // A wildcard shows no intent, but a switch or a Secret that waits to be filled does.
        Maker::Itself | Maker::Inline(_) if is_switched_on => rotators.next(),
        Maker::Itself if server.pair.secret.is_some() => rotators.next(),
        Maker::Itself | Maker::InitContainer(_) => rotators.find(intends),
        Maker::Bootstrap => {
            let jobs = server.bootstraps.iter().filter(|found| found.may_write());
            jobs.map(|found| found.workload).find(intends)
        }
        _ => None,
    }
}

fn two_injectors(_: &Context, consumer: &Consumer) -> Option<Finding> {
    let (object, mut keys) = (consumer.object, consumer.active_injectors().map(|(key, _)| key));
    // OpenShift's two annotations ask one operator for one CA.
    let first = keys.next().filter(|key| key.starts_with("cert-manager.io/"))?;
    let finding = RULE.finding(
        Place::annotation(object, keys.next()?, "a second source"),
        format!("{object} asks for its CA twice, and will get only one of them"),
        "delete the annotation that does not lead to the serving certificate",
    );
    Some(finding.with_related([Place::annotation(object, first, "the first")]))
}
