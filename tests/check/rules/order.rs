use super::{Rule, error, fine, info, rule, warning};
use crate::install::{Install, sound};

const HELM: &str = "name: first, namespace: library, labels: {app.kubernetes.io/managed-by: Helm}";
const CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
    metadata: {name: certificates.cert-manager.io}";

/// With an object that the webhook covers.
fn with_loan() -> Install {
    sound().object("example.org/v1", "Loan", "first", "spec: {}")
}

fn failing_open(install: Install) -> Install {
    install.after("sideEffects:", "failurePolicy: Ignore")
}

fn wave(number: i32) -> String {
    format!("argocd.argoproj.io/sync-wave: '{number}'")
}

fn beside_release(chart: &str, values: &str) -> Install {
    let spec = format!("spec: {{chart: {{spec: {{chart: {chart}}}}}, values: {{{values}}}}}");
    sound().object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "certs", &spec)
}

pub(super) fn rules() -> Vec<Rule> {
    let in_chart = || with_loan().with("name: first, namespace: library", HELM);
    let guards_deletion = || with_loan().with("[CREATE]", "[DELETE]");
    vec![
        rule(
            "early-admitted-object",
            [
                info("a plain stream", with_loan()),
                warning("one release", in_chart()),
                warning(
                    "a kind that ends in a vowel and y",
                    in_chart().with("kind: Loan", "kind: Gateway").with("[loans]", "[gateways]"),
                ),
                error("the server's wave is later", with_loan().annotating("front-desk", &wave(1))),
                fine("the object's wave is later", with_loan().annotating("first", &wave(1))),
                fine("a hook", in_chart().annotating("first", "helm.sh/hook: post-install")),
                fine("it fails open", failing_open(in_chart())),
                fine("another version", in_chart().with("example.org/v1", "example.org/v2")),
            ],
        ),
        rule(
            "early-cert-manager-object",
            [
                error("`crds.enabled`", beside_release("cert-manager", "crds: {enabled: true}")),
                error("`installCRDs`", beside_release("cert-manager", "installCRDs: true")),
                fine("its CRDs come from elsewhere", beside_release("cert-manager", "")),
                fine(
                    "they are here",
                    beside_release("cert-manager", "installCRDs: true").plus(CRD),
                ),
                fine("a solver", beside_release("cert-manager-webhook-dns", "installCRDs: true")),
            ],
        ),
        rule(
            "blocked-teardown",
            [
                info("an object beside the server", guards_deletion()),
                fine("it fails open", failing_open(guards_deletion())),
                fine(
                    "an object elsewhere",
                    guards_deletion().with("first, namespace: library", "first, namespace: annex"),
                ),
            ],
        ),
    ]
}
