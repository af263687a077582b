use serde_json::json;

use super::{Rule, error, fine, info, rule, warning};
use crate::install::{Install, sound};
use crate::pair::{Ca, HOST, signed_by};

fn leaf_with(fields: &[&str]) -> Install {
    fields.iter().fold(sound(), |install, field| install.after("dnsNames:", field))
}

/// The leaf is signed by a ClusterIssuer, whose CA is in the install's namespace.
fn cluster_wide(install: Install) -> Install {
    install
        .with(
            "Issuer\nmetadata: {name: signer, namespace: library}",
            "ClusterIssuer\nmetadata: {name: signer}",
        )
        .with("issuerRef: {name: signer}", "issuerRef: {name: signer, kind: ClusterIssuer}")
}

fn under_acme(host: &str) -> Install {
    sound().with("ca: {secretName: authority-pair}", &format!("acme: {{server: 'https://{host}'}}"))
}

pub(super) fn rules() -> Vec<Rule> {
    let ca = Ca::new(900);
    let signing_from = |secret| {
        sound().with("ca: {secretName: authority-pair}", &format!("ca: {{secretName: {secret}}}"))
    };
    let told = "args: [--cluster-resource-namespace=library]";
    let copied = "secretTemplate: {annotations: {example.org/reflection-allowed: 'true'}}";
    let other = |api_version| sound().object(api_version, "Certificate", "website", "spec: {}");
    vec![
        rule(
            "unusable-issuer",
            [
                error("a Certificate without isCA", sound().with("  isCA: true\n", "")),
                error("a public ACME server", under_acme("acme.example.org")),
                fine("an ACME server in the cluster", under_acme("acme.certs.svc:8443")),
                error("an inline leaf", signed_by(&ca.server(HOST, 400))),
                error(
                    "other names for the keys",
                    signed_by(&ca.pair()).with("{tls.crt:", "{ca.crt:"),
                ),
                error("the leaf's own Secret", signing_from("desk-pair")),
                error(
                    "a leaf written over its CA",
                    sound().with("secretName: desk-pair\n", "secretName: authority-pair\n"),
                ),
                error(
                    "a CA that signs itself",
                    sound().with("issuerRef: {name: root}", "issuerRef: {name: signer}"),
                ),
                error(
                    "a circle of two",
                    sound()
                        .with("selfSigned: {}", "ca: {secretName: desk-pair}")
                        .after("dnsNames:", "isCA: true"),
                ),
                warning("a ClusterIssuer's CA is elsewhere", cluster_wide(sound())),
                warning("and is inline", cluster_wide(signed_by(&ca.pair()))),
                info(
                    "an Issuer's CA is elsewhere",
                    signed_by(&ca.pair())
                        .with("given, namespace: library", "given, namespace: attic"),
                ),
                fine(
                    "cert-manager runs there",
                    cluster_wide(sound()).configured(json!({"certManagerNamespace": "library"})),
                ),
                fine(
                    "cert-manager is told to look there",
                    cluster_wide(sound())
                        .and("neighbour")
                        .after("image: example.org/bindery", told),
                ),
                fine("a replicator copies it", cluster_wide(sound()).after("isCA:", copied)),
                fine("an inline CA", signed_by(&ca.pair())),
                fine("a CA outside the input", signing_from("company")),
            ],
        ),
        rule(
            "refused-certificate",
            [
                error("days", leaf_with(&["duration: 90d"])),
                error("years, on the CA", sound().with("43800h", "5y")),
                error("a number", leaf_with(&["renewBefore: 360"])),
                error("too long for Go", leaf_with(&["duration: 8760000h"])),
                error("under an hour", leaf_with(&["duration: 59m"])),
                error("renewed too late", leaf_with(&["renewBefore: 4m"])),
                error(
                    "as long as the duration",
                    leaf_with(&["duration: 24h", "renewBefore: 1440m"]),
                ),
                error("as long as the default", leaf_with(&["renewBefore: 2160h"])),
                error(
                    "both margins",
                    leaf_with(&["renewBefore: 24h", "renewBeforePercentage: 30"]),
                ),
                error("all of it", leaf_with(&["renewBeforePercentage: 100"])),
                fine("just below the default", leaf_with(&["renewBefore: 2159h59m"])),
                fine("as Go prints it", leaf_with(&["duration: 8760h0m0s", "renewBefore: 0.5h"])),
                fine("a percentage", leaf_with(&["renewBeforePercentage: 99"])),
                fine(
                    "filled in at apply",
                    leaf_with(&["duration: ${LIFETIME}", "renewBefore: 4000h"]),
                ),
            ],
        ),
        rule(
            "removed-api-version",
            [
                error(
                    "the whole chain",
                    sound().with("cert-manager.io/v1", "cert-manager.io/v1beta1"),
                ),
                error("one that no webhook uses", other("cert-manager.io/v1alpha3")),
                error(
                    "a webhook configuration",
                    sound().with("k8s.io/v1\nkind: Val", "k8s.io/v1beta1\nkind: Val"),
                ),
                error("the old group", other("certmanager.k8s.io/v1alpha1")),
                fine("a subproject's group", other("trust.cert-manager.io/v1alpha1")),
                fine("another project's", other("example.org/v1alpha2")),
                fine(
                    "never applied",
                    other("cert-manager.io/v1alpha2")
                        .annotating("website", "config.kubernetes.io/local-config: 'true'"),
                ),
            ],
        ),
    ]
}
