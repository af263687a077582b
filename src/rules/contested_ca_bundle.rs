use super::check::Check;
use super::context::Context;
use super::{Finding, Place, Rule};
use crate::k8s::Consumer;
use crate::plan::Severity;

pub static RULE: Rule = Rule {
    name: "contested-ca-bundle",
    severity: Severity::Warning,
    summary: "Two owners write one `caBundle`.",
    explanation: "\
A literal bundle beside an injection annotation replaces the injected CA at each apply,
and conflicts under server-side apply. Of two cert-manager annotations only the first is
heeded, and cainjector and OpenShift's service CA overwrite each other.

With `keepCaBundle: true` a literal bundle is intended for one release, and only info.",
    fix: "`render` leaves cainjector as the one owner.",
};

pub(super) const CHECKS: &[Check] = &[Check::Consumer(literal), Check::Consumer(two_injectors)];

fn literal(cx: &Context, consumer: &Consumer) -> Option<Finding> {
    let (object, key) = (consumer.object, consumer.active_injectors().next()?.0);
    let call = consumer.calls.iter().find(|call| call.has_real_bundle())?;
    let finding = RULE.finding(
        Place::field(object, call.node, "caBundle", "a literal bundle"),
        format!("each apply of {object} will replace its injected CA"),
        "delete `caBundle`",
    );
    let severity = if cx.config.keep_ca_bundle { Severity::Info } else { RULE.severity };
    Some(finding.with_severity(severity).with_related([Place::annotation(
        object,
        key,
        "injects one",
    )]))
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
