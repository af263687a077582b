use super::words::is_templated;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::evidence::cert_manager::Source;
use crate::k8s::consumer::{INJECT_API_SERVER_CA, INJECT_CA_FROM_SECRET};
use crate::k8s::{Consumer, INJECT_CA_FROM};

pub static RULE: Rule = Rule {
    name: "disabled-injector",
    severity: Severity::Error,
    summary: "cainjector is set up to pass over a consumer that asks it for a CA.",
    explanation: "\
Its flags or its configuration file turn off that kind of consumer or that source of CAs,
or `--namespace` or `--ignore-namespaces` leave out the source's namespace. Or it has no
replicas. The bundle then stays empty, and every call fails.

It is judged where the input, or a repository's cluster, has cainjector's Deployment. A
second cainjector that serves the consumer is fine.",
    fix: "Change that setting of cainjector.",
};

pub(super) const CHECKS: &[Check] = &[Check::Consumer(check)];

fn check(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let (object, (key, value)) = (consumer.object, consumer.injector()?);
    let namespace = value.text().split('/').next().filter(|name| !is_templated(name))?;
    let source = match key {
        // Objects from a live cluster are left to the rule `unusable-cert-manager`, so that a
        // disabled cainjector is not reported twice.
        _ if object.is_live() => return None,
        INJECT_CA_FROM => Source::Certificate(namespace),
        INJECT_CA_FROM_SECRET => Source::Secret(namespace),
        INJECT_API_SERVER_CA => Source::ApiServer,
        _ => return None,
    };
    let cause = cx.target.cert_manager.injectors_refusal(object.kind, source)?;
    let finding = RULE.finding(
        Place::annotation(object, key, "asks cainjector"),
        format!("{object} will get no CA: {cause}"),
        "change that setting of cainjector",
    );
    Some(finding.unless_never_called(consumer))
}
