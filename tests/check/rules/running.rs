use super::{Rule, error, fine, rule, warning};
use crate::install::{Install, bare, sound};

fn injector(name: &str, flag: &str) -> String {
    let container =
        format!("{{name: main, image: jetstack/cert-manager-cainjector, args: [{flag}]}}");
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}, namespace: certs}}\n\
         spec: {{template: {{spec: {{containers: [{container}]}}}}}}"
    )
}

fn injected_with(flag: &str) -> Install {
    sound().plus(injector("first", flag))
}

/// The server makes its pair in an emptyDir, and writes its own bundle.
fn self_made(replicas: u8) -> Install {
    (bare().self_patching())
        .with("secret: {secretName: desk-pair}", "emptyDir: {}")
        .with("spec:\n  selector:\n", &format!("spec:\n  replicas: {replicas}\n  selector:\n"))
}

/// The server may read the Secrets of its own namespace.
fn reader() -> Install {
    let binding = "roleRef: {kind: Role, name: reader}\n\
        subjects: [{kind: ServiceAccount, namespace: library, name: clerk}]";
    let rules = "rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]";
    (sound().object("rbac.authorization.k8s.io/v1", "Role", "reader", rules)).object(
        "rbac.authorization.k8s.io/v1",
        "RoleBinding",
        "reader",
        binding,
    )
}

pub(super) fn rules() -> Vec<Rule> {
    let autoscaler = "spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: front-desk}}";
    let on_host = |install: Install| install.after("serviceAccountName:", "hostNetwork: true");
    let on_10250 = || sound().with("containerPort: 8443", "containerPort: 10250");
    let renewal = |anchor, policy| sound().after(anchor, &format!("renewal: {{policy: {policy}}}"));
    vec![
        rule(
            "disabled-injector",
            [
                error("its source", injected_with("--enable-certificates-data-source=false")),
                error(
                    "its kind",
                    injected_with("--enable-validatingwebhookconfigurations-injectable=false"),
                ),
                error("another namespace", injected_with("--namespace=annex")),
                error("an ignored namespace", injected_with("--ignore-namespaces=library")),
                fine("its namespace", injected_with("--namespace=library")),
                fine("another kind", injected_with("--enable-apiservices-injectable=false")),
                fine("a second one", injected_with("--namespace=annex").plus(injector("next", ""))),
            ],
        ),
        rule(
            "per-replica-ca",
            [
                warning("two replicas", self_made(2)),
                warning(
                    "an autoscaler's minimum",
                    self_made(1).object(
                        "autoscaling/v2",
                        "HorizontalPodAutoscaler",
                        "a",
                        autoscaler,
                    ),
                ),
                fine("one replica", self_made(1)),
                fine(
                    "they may share a Secret",
                    self_made(2).after(
                        "- {apiGroups: ['admission",
                        "- {apiGroups: [''], resources: [secrets], verbs: [get, create]}",
                    ),
                ),
            ],
        ),
        rule(
            "denied-secret",
            [
                error("a flag", reader().flag("--secret-namespace=annex")),
                error("a variable", reader().variable("TLS_SECRET_NAMESPACE", "annex")),
                fine("its own", reader().flag("--secret-namespace=library")),
                fine("filled in later", reader().flag("--secret-namespace=$(POD_NAMESPACE)")),
                fine("another Secret", reader().flag("--pull-secret-namespace=annex")),
                fine(
                    "it may read there",
                    reader()
                        .flag("--secret-namespace=annex")
                        .granting("clerk", &[("", "secrets", "get")]),
                ),
            ],
        ),
        rule(
            "taken-host-port",
            [
                error("the host's network", on_host(on_10250())),
                error("a hostPort", sound().with("8443}", "8443, hostPort: 10250}")),
                fine("the pod network", on_10250()),
                fine("another port", on_host(sound())),
            ],
        ),
        rule(
            "renewal-disabled",
            [
                warning("the leaf", renewal("dnsNames:", "Disabled")),
                warning("its CA", renewal("isCA:", "Disabled")),
                fine("another policy", renewal("dnsNames:", "RenewBefore")),
            ],
        ),
    ]
}
