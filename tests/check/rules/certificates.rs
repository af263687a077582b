use rcgen::ExtendedKeyUsagePurpose::ClientAuth;
use serde_json::json;

use super::{Rule, error, fine, info, rule, warning};
use crate::install::{Install, SERVICE, bare, sound};
use crate::pair::{Ca, HOST, Pair, base64, inline, signed_by, valid_inline};

fn leaf_with(field: &str) -> Install {
    sound().after("dnsNames:", field)
}

fn second_certificate(secret: &str) -> Install {
    let spec =
        format!("spec: {{secretName: {secret}, dnsNames: [a.org], issuerRef: {{name: signer}}}}");
    sound().object("cert-manager.io/v1", "Certificate", "website", &spec)
}

pub(super) fn rules() -> Vec<Rule> {
    let ca = Ca::new(900);
    let trusted = |pair| inline(&pair, &ca.pem());
    let harden = || json!({"existing": "harden"});
    let expired_ca = Ca::new(-1);
    let keyed = |key: &str| Pair { key: key.into(), ..ca.server(HOST, 400) };
    let stable_ca = leaf_with("duration: 9000h")
        .after("isCA:", "privateKey: {rotationPolicy: Never}")
        .with("library/serving", "library/authority");
    let encrypted = "stringData: {tls.key: 'ENC[AES256_GCM,data:abc]'}\nsops: {version: 3.9.0}";
    let fetched = |pair: Pair| {
        let install =
            bare().with("=/pair/", "=").with("secret: {secretName: desk-pair}", "emptyDir: {}");
        install
            .object("v1", "Secret", "kept", &pair.data())
            .granting("clerk", &[("", "secrets", "get")])
    };
    let trusting = |secret: &str| {
        bare()
            .after(SERVICE, &format!("caBundle: {}", base64(&ca.pem())))
            .object("v1", "Secret", "kept", secret)
    };
    vec![
        rule(
            "san-mismatch",
            [
                error("another namespace", sound().with(HOST, "desk.attic.svc")).fixed(),
                error("only the long form", sound().with(HOST, "desk.library.svc.cluster.local"))
                    .fixed(),
                error(
                    "only the common name",
                    leaf_with("commonName: desk.library.svc").with("[desk.library.svc]", "[desk]"),
                )
                .fixed(),
                error("a wildcard one level up", sound().with(HOST, "'*.svc'")).fixed(),
                error("inline", trusted(ca.server("desk.attic.svc", 400))).fixed(),
                fine("a wildcard", sound().with(HOST, "'*.library.svc'")),
                fine("filled in at apply", sound().with(HOST, "'desk.${NAMESPACE}.svc'")),
                fine("inline, with the name", valid_inline()),
            ],
        ),
        rule(
            "missing-server-auth",
            [
                error("on the leaf", leaf_with("usages: [client auth]")).fixed(),
                error("on the CA", sound().after("isCA:", "usages: [client auth]")).fixed(),
                error("inline", trusted(ca.issue(HOST, 400, ClientAuth))).fixed(),
                fine("both", leaf_with("usages: [client auth, server auth]")),
                fine("no extended usage", leaf_with("usages: [digital signature]")),
            ],
        ),
        rule(
            "long-common-name",
            [
                error("65 bytes", leaf_with(&format!("commonName: {}", "n".repeat(65)))).fixed(),
                error("33 wide letters", leaf_with(&format!("commonName: {}", "é".repeat(33))))
                    .fixed(),
                fine("64 bytes", leaf_with(&format!("commonName: {}", "n".repeat(64)))),
            ],
        ),
        rule(
            "shared-secret-name",
            [
                error("one Secret", second_certificate("desk-pair")),
                fine("two Secrets", second_certificate("website-pair")),
                fine(
                    "two namespaces",
                    second_certificate("desk-pair")
                        .with("website, namespace: library", "website, namespace: attic"),
                ),
            ],
        ),
        rule(
            "invalid-inline-certificate",
            [
                error("expired", trusted(ca.server(HOST, -1))).fixed(),
                warning("about to expire", trusted(ca.server(HOST, 29))).fixed(),
                error("another CA", trusted(Ca::new(900).server(HOST, 400))).fixed(),
                error("another key", trusted(keyed(&ca.server(HOST, 400).key))).fixed(),
                error("an expired CA", inline(&expired_ca.server(HOST, 400), &expired_ca.pem()))
                    .fixed(),
                fine("31 days left", trusted(ca.server(HOST, 31))),
                fine(
                    "one expired CA of two",
                    inline(&ca.server(HOST, 400), &(expired_ca.pem() + &ca.pem())),
                ),
            ],
        ),
        rule(
            "inline-private-key",
            [
                warning("in a Secret", valid_inline()).fixed(),
                info(
                    "minted offline",
                    bare().configured(json!({"provider": "offline"})).rendered(),
                ),
                warning("not in PEM", trusted(keyed("0123abcd"))).fixed(),
                fine("filled in at apply", trusted(keyed("${KEY}"))),
                warning("an issuer's CA", signed_by(&ca.pair())),
                warning("the bundle's CA", trusting(&ca.pair().data())),
                warning(
                    "the bundle's CA, by other names",
                    trusting(&ca.pair().data().replace("tls.", "ca.")),
                ),
                warning("for the Service, read through the API", fetched(ca.server(HOST, 400))),
                warning(
                    "named by a flag",
                    fetched(ca.server("a.org", 400)).flag("--tls-secret=library/kept"),
                ),
                fine("a website's", fetched(ca.server("a.org", 400))),
                fine(
                    "a client's",
                    fetched(ca.server("a.org", 400)).flag("--client-tls-secret=kept"),
                ),
                fine("another CA's", trusting(&Ca::new(900).pair().data())),
                fine(
                    "a stranger's key beside the CA",
                    trusting(
                        &ca.server("a.org", 400).data().replace(
                            "data: {",
                            &format!("data: {{ca.crt: {}, ", base64(&ca.pem())),
                        ),
                    ),
                ),
                fine("encrypted", bare().object("v1", "Secret", "desk-pair", encrypted)),
            ],
        ),
        rule(
            "self-signed-leaf",
            [
                info("no CA", sound().with("issuerRef: {name: signer}", "issuerRef: {name: root}"))
                    .fixed_with(harden()),
                fine("a self-signed CA", sound()),
            ],
        ),
        rule(
            "leaf-outlives-ca",
            [
                warning("a long leaf", leaf_with("duration: 8761h")).fixed_with(harden()),
                warning(
                    "the defaults",
                    sound().with("  duration: 43800h\n  renewBefore: 8760h\n", ""),
                )
                .fixed_with(harden()),
                info("a CA that keeps its key and is injected", stable_ca),
                fine(
                    "a CA whose lifetime is refused",
                    sound().with("43800h", "1825d").with("  renewBefore: 8760h\n", ""),
                ),
                fine(
                    "a signer that is no CA",
                    leaf_with("duration: 8761h").with("isCA: true", "isCA: false"),
                ),
                fine(
                    "a leaf that signs itself",
                    sound().with("ca: {secretName: authority-pair}", "ca: {secretName: desk-pair}"),
                ),
                fine("just short enough", leaf_with("duration: 8760h")),
                fine("a third of a long CA", sound().with("  renewBefore: 8760h\n", "")),
            ],
        ),
    ]
}
