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

fn crds(fields: &[&str]) -> Install {
    over(sound(), "apiextensions.k8s.io", "customresourcedefinitions", fields)
}

fn excluding(namespace: &str) -> String {
    let expression =
        format!("key: kubernetes.io/metadata.name, operator: NotIn, values: ['{namespace}']");
    format!("namespaceSelector: {{matchExpressions: [{{{expression}}}]}}")
}

fn opting_out(key: &str, value: &str) -> String {
    let expression = format!("key: {key}, operator: NotIn, values: [{value}]");
    format!("objectSelector: {{matchExpressions: [{{{expression}}}]}}")
}

/// Its Certificate is signed by a ClusterIssuer outside the input.
fn under_cluster_issuer() -> Install {
    sound().with("issuerRef: {name: signer}", "issuerRef: {name: company, kind: ClusterIssuer}")
}

pub(super) fn rules() -> Vec<Rule> {
    let scope = || json!({"scope": [{"webhook": "loans.example.org"}]});
    let conditions = "matchConditions: [{name: some, expression: 'has(object.spec.nodeName)'}]";
    let unless_labelled =
        "namespaceSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}";
    let not_itself = opting_out("role", "desk");
    let beside_agent = |resource, field: &str| core(resource, &[field]).and("node-agent");
    let not_system = excluding("kube-system");
    let ordinary = "priorityClassName: system-node-critical";
    let plugin = "volumes: [{name: conf, hostPath: {path: /etc/cni/net.d/}}]";
    let beside_cert_manager = |field: &str| {
        let moved = "{name: cert-manager, namespace: cert-manager}";
        core("pods", &[field]).and("neighbour").with("{name: bindery, namespace: library}", moved)
    };
    let watched = "objectSelector: {matchLabels: {watched: 'yes'}}";
    vec![
        rule(
            "self-blocking-webhook",
            [
                error("all pods", core("pods", &[])).fixed_with(scope()),
                error("a wildcard", over(sound(), "*", "*", &[])).fixed_with(scope()),
                error(
                    "its namespace opted in",
                    core("pods", &[OPT_IN]).namespace("lending: 'yes'"),
                )
                .fixed_with(scope()),
                error("its scheduling", core("pods/binding", &[])).fixed_with(scope()),
                error("a Binding has no opt-out label", core("pods/*", &[&not_itself])),
                error("every subresource", core("*/*", &[&not_itself])),
                error("an opt-out that its pods lack", core("pods", &[&opting_out("role", "x")])),
                info("an opt-out on an unseen namespace", core("pods", &[unless_labelled])),
                fine("an opt-in on an unseen namespace", core("pods", &[OPT_IN])),
                fine("an opt-in with conditions", core("pods", &[OPT_IN, conditions])),
                fine("its pods opt out", core("pods", &[&not_itself])),
                fine("a wildcard is no subresource", core("*", &[&not_itself])),
                fine(
                    "a pod that is not scheduled",
                    core("pods/binding", &[]).after("serviceAccountName:", "nodeName: one"),
                ),
                info("conditions", core("pods", &[conditions])),
                info("a name filled in at apply", core("pods", &[&excluding("${NAMESPACE}")])),
                fine("its namespace did not opt in", core("pods", &[OPT_IN]).namespace("")),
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
                error("updates of its Secret", core("secrets", &[]).with("[CREATE]", "[UPDATE]")),
                error("its Certificate", over(sound(), "cert-manager.io", "certificates", &[])),
                error("its Issuer", over(sound(), "cert-manager.io", "issuers", &[])),
                error(
                    "the signing of its request",
                    over(sound(), "cert-manager.io", "certificaterequests/status", &[])
                        .with("[CREATE]", "[UPDATE]"),
                ),
                error(
                    "a Secret that opts in",
                    core("secrets", &[watched])
                        .after("dnsNames:", "secretTemplate: {labels: {watched: 'yes'}}"),
                ),
                warning("cert-manager's pods lack the opt-out", beside_cert_manager(&not_itself)),
                info("cert-manager's pods are unseen", core("pods", &[&not_itself])),
                fine("cert-manager's pods opt out", beside_cert_manager(&opting_out("trade", "binding"))),
                fine("Secrets must opt in", core("secrets", &[watched])),
                fine("deletions", core("secrets", &[]).with("[CREATE]", "[DELETE]")),
                fine("it needs no Issuer", over(under_cluster_issuer(), "cert-manager.io", "issuers", &[])),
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
                warning("endpoints", core("endpoints", &[])).fixed_with(scope()),
                warning("CRDs", crds(&[])),
                fine("CRDs, failing open", crds(&[IGNORE])),
                warning("a long wait for pods", core("pods", &[IGNORE, "timeoutSeconds: 16"]))
                    .fixed_with(scope()),
                warning("the default wait for leases", leases(&[IGNORE])).fixed_with(scope()),
                warning("an opt-out that a node agent lacks", beside_agent("pods", &not_itself))
                    .fixed_with(json!({"scope": [{"webhook": "loans", "excludeNamespaces": ["basement", "kube-system"]}]})),
                warning("the scheduling of a node agent", beside_agent("pods/binding", &not_system))
                    .fixed_with(scope()),
                warning("a network plugin", beside_agent("pods", &not_system).with(ordinary, plugin)),
                warning(
                    "any pod in kube-system",
                    beside_agent("pods", &not_itself)
                        .with(ordinary, "hostPID: false")
                        .with("basement", "kube-system"),
                ),
                info("system pods that may opt out", beside_agent("pods", &opting_out("trade", "cables"))),
                fine("an agent that nodes do not need", beside_agent("pods", &not_system).with(ordinary, "hostPID: false")),
                fine("an agent that has not opted in", beside_agent("pods", watched)),
                fine("evictions", beside_agent("pods/eviction", &not_itself)),
                fine("a short wait for pods", core("pods", &[IGNORE, "timeoutSeconds: 15"])),
                fine("a short wait for leases", leases(&[IGNORE, "timeoutSeconds: 3"])),
                fine("kube-system is excluded", core("pods", &[&excluding("kube-system")])),
            ],
        ),
    ]
}
