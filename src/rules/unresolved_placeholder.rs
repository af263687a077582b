use super::words::quoted;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::{Consumer, Kind};
use crate::placeholder;
use crate::topology::{Injection, Marked, Server};

pub static RULE: Rule = Rule {
    name: "unresolved-placeholder",
    severity: Severity::Error,
    summary: "A TLS field still holds a placeholder.",
    explanation: "\
A kustomize `$(VAR)` that nothing defined, a marker such as `SERVICE_NAME` that no
replacement filled in, or the scaffold's Service `system/webhook-service` reaches the
cluster as written. The CA is then not injected, the certificate has the wrong names, or
the call goes nowhere. In a Certificate or a ServiceMonitor that is only for metrics, such a
marker is a warning.

Inside kustomize, vars and name references are filled in after functions run, so they
are only info. So is a placeholder in an object that its server patches at run time, or
in the annotation of a CRD with one version. `${VAR}` is left to Flux and clusterctl.",
    fix: "`render` fills in the value when one object in the input fits.",
};

pub(super) const CHECKS: &[Check] = &[
    Check::Consumer(annotation),
    Check::Consumer(service),
    Check::Server(dns_names),
    Check::Install(others),
];

fn annotation(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let (key, value) = consumer.injector()?;
    matches!(cx.facts.injection(consumer), Injection::Unresolved).then(|| {
        let place = Place::annotation(consumer.object, key, "not filled in");
        let effect = format!("{} will get no CA", consumer.object);
        let finding = finding(cx, place, &effect, value.text(), "the Certificate's NAMESPACE/NAME");
        // The annotation did nothing before the cut-over either, and a later stage replaces it.
        let finding = finding.harmless_in_cutover(cx.is_staged(consumer));
        finding.unless_self_patched(cx.topology, consumer).unless_never_called(consumer)
    })
}

fn service(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    consumer.calls.iter().find_map(|call| {
        let reference = call.service.as_ref()?;
        let written = format!("{}/{}", reference.namespace, reference.name);
        let scaffold = placeholder::is_scaffold_service(reference.namespace, reference.name)
            && (reference.stale || reference.object.is_none());
        (scaffold || placeholder::is_unresolved(&written)).then(|| {
            let key = if placeholder::is_unresolved(reference.name) { "name" } else { "namespace" };
            let place = Place::field(consumer.object, call.service_node(), key, "not filled in");
            let effect = format!("{} will call no Service", consumer.object);
            let meant =
                reference.object.map(|service| Place::object(service, "the Service that it means"));
            let renamed = cx.install.resolve(Kind::Service, reference.namespace, reference.name);
            let finding = finding(cx, place, &effect, &written, "the Service's namespace and name")
                .with_related(meant)
                .unless_kustomize_mends_it(cx.install.in_kustomize && renamed.is_some());
            finding.unless_self_patched(cx.topology, consumer)
        })
    })
}

fn dns_names(cx: &Context, server: &Server) -> Option<Finding> {
    let host = server.endpoint.host();
    let leaf = server.leaf().filter(|leaf| !leaf.covers(&host))?;
    let written = leaf.dns_names().find(|name| placeholder::is_unresolved(name))?;
    let place = Place::spec(leaf.object, "dnsNames", "not filled in");
    Some(finding(cx, place, &format!("{leaf} will not be good for {host}"), written, &host))
}

/// Finds `SERVICE_NAME` and its like in the Certificates and ServiceMonitors that are for metrics.
fn others(cx: &Context) -> Vec<Finding> {
    let judge = |Marked { object, hosts, .. }: Marked| {
        let place = Place::value(object, hosts[0], "not filled in");
        let effect = format!("{object} will have the wrong host name");
        finding(cx, place, &effect, hosts[0].text(), "the Service's host name")
            .with_severity(Severity::Warning)
    };
    cx.topology.marked().into_iter().map(judge).collect()
}

fn finding(cx: &Context, place: Place, effect: &str, written: &str, wanted: &str) -> Finding {
    let message = format!("{effect}: {} is a placeholder", quoted(written));
    RULE.finding(place, message, format!("write {wanted} in its place"))
        .unless_kustomize_mends_it(cx.install.in_kustomize && written.contains("$("))
}
