use super::words::is_templated;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::evidence::lexicon::names_secrets_namespace;
use crate::k8s::Answer;
use crate::k8s::permissions::{READ, Request};
use crate::topology::Server;

pub static RULE: Rule = Rule {
    name: "denied-secret",
    severity: Severity::Error,
    summary: "A server is sent for its Secret to a namespace where it may not read Secrets.",
    explanation: "\
A flag or variable such as `--secret-namespace` names another namespace than the server's
own, as happens when an overlay moves an install and leaves the flag behind. The server's
roles let it read Secrets only at home, so it never gets its certificate.

A value that is filled in later is fine, and so are rights that are outside the input.",
    fix: "Give the setting the pod's own namespace, as `$(POD_NAMESPACE)` does.",
};

pub(super) const CHECKS: &[Check] = &[Check::Server(check)];

fn check(cx: &Context, server: &Server) -> Option<Finding> {
    let (container, own) = (server.endpoint.backend()?, server.endpoint.namespace);
    let (workload, object) = (container.workload, container.workload.object);
    let may_read =
        |namespace| cx.facts.rbac.allows(workload, &READ, Request::secret(namespace, ""));
    let mut settings = container.settings().iter().filter(|it| names_secrets_namespace(&it.name));
    settings.find_map(|setting| {
        let named = setting.value.as_deref().filter(|it| !it.is_empty() && !is_templated(it))?;
        let is_denied =
            !own.is_empty() && may_read(named) == Answer::No && may_read(own) == Answer::Yes;
        is_denied.then(|| {
            RULE.finding(
                Place::value(object, container.node_of(setting), format!("it runs in {own}")),
                format!("{object} will not get its Secret: it may read none in {named}"),
                format!("set {} to {own}", setting.name),
            )
        })
    })
}
