use serde_json::json;

use super::{Rule, error, fine, info, rule, warning};
use crate::install::{INJECT, Install, SERVICE, bare, sound};
use crate::pair::{Ca, HOST, base64, valid_inline};

const FROM_SECRET: &str = "cert-manager.io/inject-ca-from-secret: library/desk-pair";
const SKIP: &str = "insecureSkipTLSVerify: true";

fn injecting(value: &str) -> Install {
    sound().with("library/serving", value)
}

fn conversion() -> Install {
    Install::of(&["issuance", "server", "conversion"])
}

fn aggregated() -> Install {
    Install::of(&["issuance", "server", "api-service", "delegation"])
}

fn uninjected(install: Install) -> Install {
    install.with(INJECT, "team: desk")
}

fn unverified() -> Install {
    uninjected(Install::of(&["server", "api-service"])).after(SERVICE, SKIP)
}

fn self_patching(install: Install) -> Install {
    let rights = ("admissionregistration.k8s.io", "validatingwebhookconfigurations", "patch");
    install.granting("clerk", &[rights])
}

pub(super) fn rules() -> Vec<Rule> {
    let bundle = format!("caBundle: {}", base64(&Ca::new(900).pem()));
    let stranger = "spec: {secretName: other-pair, dnsNames: [a.org], issuerRef: {name: root}}";
    let consent = "secretTemplate: {annotations: {cert-manager.io/allow-direct-injection: 'true'}}";
    let renamed_issuer = sound()
        .with("{name: signer, namespace", "{name: new-signer, namespace")
        .with("{name: serving,", "{name: new-serving,")
        .with("library/serving", "library/new-serving");
    let outside_ca =
        injecting("pki/root").with("{name: signer}", "{name: company, kind: ClusterIssuer}");
    let scaffold = sound()
        .with(SERVICE, "service: {namespace: system, name: webhook-service}")
        .with("{name: desk, namespace", "{name: webhook-service, namespace")
        .with(HOST, "webhook-service.library.svc");
    vec![
        rule(
            "dangling-ca-injection",
            [
                error("no namespace", injecting("serving")).fixed(),
                error("the Secret", injecting("library/desk-pair")).fixed(),
                error("an earlier namespace", injecting("attic/serving")).fixed(),
                error(
                    "another CA",
                    injecting("library/other").object(
                        "cert-manager.io/v1",
                        "Certificate",
                        "other",
                        stranger,
                    ),
                )
                .fixed(),
                error("a renamed issuer", renamed_issuer).fixed(),
                error("a Secret without consent", sound().with(INJECT, FROM_SECRET)),
                info("no Certificate in the input", Install::of(&["server", "webhook"])),
                info("a CA outside the input", outside_ca),
                fine("the CA above the leaf", injecting("library/authority")),
                fine(
                    "a Secret with consent",
                    sound().with(INJECT, FROM_SECRET).after("dnsNames:", consent),
                ),
            ],
        ),
        rule(
            "unresolved-placeholder",
            [
                error("a var", injecting("$(NAMESPACE)/$(NAME)")).fixed(),
                error("a marker", sound().with(HOST, "SERVICE_NAME.SERVICE_NAMESPACE.svc")).fixed(),
                error("the scaffold's Service", scaffold).fixed(),
                info("a var inside kustomize", injecting("$(NAMESPACE)/$(NAME)").in_kustomize()),
                info(
                    "a server that patches it",
                    self_patching(
                        bare().with("team: desk", "cert-manager.io/inject-ca-from: $(A)/$(B)"),
                    ),
                ),
                fine("filled in at apply", injecting("${NAMESPACE}/serving")),
            ],
        ),
        rule(
            "placeholder-ca-bundle",
            [
                warning("a newline", sound().after(SERVICE, "caBundle: Cg==")).fixed(),
                warning("empty", conversion().after(SERVICE, "caBundle: ''")).fixed(),
                error("a newline in a CRD", conversion().after(SERVICE, "caBundle: Cg==")).fixed(),
                fine("filled in at apply", bare().after(SERVICE, "caBundle: ${CA}")),
                fine("a real CA", valid_inline()),
            ],
        ),
        rule(
            "contested-ca-bundle",
            [
                warning("a literal bundle", sound().after(SERVICE, &bundle)).fixed(),
                warning(
                    "two injectors",
                    sound().after(INJECT, "service.beta.openshift.io/inject-cabundle: 'true'"),
                )
                .fixed(),
                info(
                    "kept for a cut-over",
                    sound().after(SERVICE, &bundle).configured(json!({"keepCaBundle": true})),
                ),
                fine(
                    "an annotation that nothing reads",
                    sound().after(INJECT, "certmanager.k8s.io/inject-ca-from: library/serving"),
                ),
            ],
        ),
        rule(
            "missing-ca-source",
            [
                error("no annotation", uninjected(sound())).fixed(),
                error("no certificate either", bare()).fixed(),
                error("a CRD", uninjected(conversion())).fixed(),
                info(
                    "a CRD with one version",
                    uninjected(conversion())
                        .with("  - {name: v2, served: true, storage: false}\n", ""),
                ),
                info("a server outside the input", uninjected(Install::of(&["webhook"]))),
                fine("a server that patches it", self_patching(bare())),
                fine("OLM", bare().with("team: desk", "olm.owner: desk")),
                fine("a URL", bare().with(SERVICE, "url: https://example.org/loans")),
            ],
        ),
        rule(
            "insecure-api-service",
            [
                warning("the flag", unverified()).fixed(),
                error("with an injector", aggregated().after(SERVICE, SKIP)).fixed(),
                error("with a bundle", unverified().after(SKIP, &bundle)),
                fine(
                    "the flag is off",
                    aggregated().after(SERVICE, "insecureSkipTLSVerify: false"),
                ),
            ],
        ),
    ]
}
