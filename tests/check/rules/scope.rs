use serde_json::json;

use super::{Rule, error, fine, info, rule, warning};
use crate::install::{Install, bare, sound};

const IGNORE: &str = "failurePolicy: Ignore";
const OPT_IN: &str = "namespaceSelector: {matchLabels: {lending: 'yes'}}";

fn over(install: Install, group: &str, resource: &str, fields: &[&str]) -> Install {
    let rule = format!("['{group}'], resources: ['{resource}']");
    let install = install.with("[example.org], resources: [loans]", &rule);
    fields.iter().fold(install, |install, field| install.after("sideEffects:", field))
}

fn core(resource: &str, fields: &[&str]) -> Install {
    over(sound(), "", resource, fields)
}

fn leases(fields: &[&str]) -> Install {
    over(sound(), "coordination.k8s.io", "leases", fields)
}

fn excluding(namespace: &str) -> String {
    let expression =
        format!("key: kubernetes.io/metadata.name, operator: NotIn, values: ['{namespace}']");
    format!("namespaceSelector: {{matchExpressions: [{{{expression}}}]}}")
}

fn namespace(labels: &str) -> String {
    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: library, labels: {{{labels}}}}}")
}

pub(super) fn rules() -> Vec<Rule> {
    let scope = || json!({"scope": [{"webhook": "loans.example.org"}]});
    let conditions = "matchConditions: [{name: some, expression: 'has(object.spec.nodeName)'}]";
    vec![
        rule(
            "self-blocking-webhook",
            [
                error("all pods", core("pods", &[])).fixed_with(scope()),
                error("a wildcard", over(sound(), "*", "*", &[])).fixed_with(scope()),
                error(
                    "its namespace opted in",
                    core("pods", &[OPT_IN]).plus(namespace("lending: 'yes'")),
                )
                .fixed_with(scope()),
                info("unseen labels", core("pods", &[OPT_IN])),
                info("conditions", core("pods", &[conditions])),
                info("a name filled in at apply", core("pods", &[&excluding("${NAMESPACE}")])),
                fine("its namespace did not opt in", core("pods", &[OPT_IN]).plus(namespace(""))),
                fine("its namespace is excluded", core("pods", &[&excluding("library")])),
                fine(
                    "other pods",
                    core("pods", &["objectSelector: {matchLabels: {role: reader}}"]),
                ),
                fine("a subresource", core("pods/exec", &[])),
                fine("fails open", core("pods", &[IGNORE])),
            ],
        ),
        rule(
            "cert-manager-cycle",
            [
                error("its Secret", core("secrets", &[])).fixed_with(scope()),
                error("its request", over(sound(), "cert-manager.io", "certificaterequests", &[]))
                    .fixed_with(scope()),
                warning("cert-manager's Services", core("services", &[])).fixed_with(scope()),
                info("before it is moved", over(bare(), "", "secrets", &[])).fixed_with(scope()),
                fine("other Secrets", core("secrets", &[&excluding("library")])),
                fine("no need of cert-manager", over(bare(), "", "services", &[])),
            ],
        ),
        rule(
            "control-plane-interception",
            [
                warning("system pods", core("pods", &[])).fixed_with(scope()),
                error("leases", leases(&[])).fixed_with(scope()),
                error("nodes", core("nodes", &[])),
                warning("a long wait for pods", core("pods", &[IGNORE, "timeoutSeconds: 16"]))
                    .fixed_with(scope()),
                warning("the default wait for leases", leases(&[IGNORE])).fixed_with(scope()),
                fine("a short wait for pods", core("pods", &[IGNORE, "timeoutSeconds: 15"])),
                fine("a short wait for leases", leases(&[IGNORE, "timeoutSeconds: 3"])),
                fine("kube-system is excluded", core("pods", &[&excluding("kube-system")])),
            ],
        ),
    ]
}
