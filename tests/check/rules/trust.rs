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

/// It fills an empty Secret, and may patch its bundle.
fn self_managed() -> Install {
    bare().object("v1", "Secret", "desk-pair", "type: Opaque").self_patching()
}

/// Its CA is injected from a Secret in the input, which has `fields`.
fn from_inline(annotations: &str, fields: &str) -> Install {
    let install = bare().with("team: desk", "cert-manager.io/inject-ca-from-secret: library/trust");
    install.object("v1", "Secret", "trust", fields).annotating("trust", annotations)
}

/// The server also mounts a pair for its metrics Service, whose name was never filled in.
fn with_metrics() -> Install {
    let certificate = "spec: {secretName: stats, issuerRef: {name: root}, \
        dnsNames: [SERVICE_NAME.SERVICE_NAMESPACE.svc]}";
    (sound().after("- {name: pair, mountPath", "- {name: stats, mountPath: /stats}"))
        .with("volumes:\n", "volumes:\n      - {name: stats, secret: {secretName: stats}}\n")
        .object("v1", "Service", "stats", "spec: {selector: {role: desk}, ports: [{port: 9090}]}")
        .object("cert-manager.io/v1", "Certificate", "stats", certificate)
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
    let allowed = "cert-manager.io/allow-direct-injection: 'true'";
    let authority = format!("data: {{ca.crt: {}}}", base64(&Ca::new(900).pem()));
    let blank = "cert-manager.io/inject-ca-from-secret: ''";
    let labelled =
        |label: &str| uninjected(sound()).after("name: loans", &format!("labels: {{{label}}}"));
    let one_version =
        |install: Install| install.with("  - {name: v2, served: true, storage: false}\n", "");
    let patches = ("admissionregistration.k8s.io", "validatingwebhookconfigurations", "patch");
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
                error(
                    "a consent that is not `true`",
                    sound()
                        .with(INJECT, FROM_SECRET)
                        .after("dnsNames:", &consent.replace("true", "True")),
                )
                .fixed(),
                error("a blank annotation comes first", sound().after(INJECT, blank)).fixed(),
                error(
                    "a blank one before a wrong one",
                    sound().after(INJECT, blank).with("library/serving", "serving"),
                )
                .fixed(),
                error(
                    "a Secret with no namespace",
                    sound().with(INJECT, &FROM_SECRET.replace("library/", "")),
                )
                .fixed(),
                error(
                    "the Certificate as a Secret",
                    sound().with("inject-ca-from:", "inject-ca-from-secret:"),
                )
                .fixed(),
                error(
                    "the cluster's CA",
                    sound().with(INJECT, "cert-manager.io/inject-apiserver-ca: 'true'"),
                )
                .fixed(),
                error("an inline Secret without consent", from_inline("", &authority)),
                error(
                    "an inline Secret without a CA",
                    from_inline(allowed, &authority.replace("ca.crt", "tls.crt")),
                ),
                fine("an inline Secret with both", from_inline(allowed, &authority)),
                fine("a Secret that is filled later", from_inline("", "type: Opaque")),
                fine(
                    "a blank annotation comes second",
                    injecting("''")
                        .after("cert-manager.io/inject-ca-from:", FROM_SECRET)
                        .after("dnsNames:", consent),
                ),
                fine(
                    "the cluster's CA is declined",
                    sound().after(INJECT, "cert-manager.io/inject-apiserver-ca: 'false'"),
                ),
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
                warning("a marker for metrics", with_metrics()).fixed(),
                warning(
                    "a marker that no Service fits",
                    with_metrics().with(
                        "name: stats, namespace: library}\nspec: {selector: {role: desk}",
                        "name: stats, namespace: library}\nspec: {selector: {role: other}",
                    ),
                ),
                info(
                    "a CRD with one version",
                    one_version(conversion().with("library/serving", "$(A)/$(B)")),
                ),
                info("a var inside kustomize", injecting("$(NAMESPACE)/$(NAME)").in_kustomize()),
                info(
                    "a server that patches it",
                    bare()
                        .with("team: desk", "cert-manager.io/inject-ca-from: $(A)/$(B)")
                        .self_patching(),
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
                warning("a server that rewrites it", self_managed().after(SERVICE, &bundle)),
                warning(
                    "a rotator with a switch",
                    self_managed().flag("--rotate-certs=true").after(SERVICE, &bundle),
                )
                .fixed(),
                warning(
                    "a Job that rewrites it",
                    bare()
                        .and("job")
                        .granting("setup", &[("", "secrets", "get, create"), patches])
                        .after(SERVICE, &bundle),
                )
                .fixed(),
                fine(
                    "a rotator that is off",
                    self_managed().flag("--rotate-certs=false").after(SERVICE, &bundle),
                ),
                fine("the right, beside an inline pair", valid_inline().self_patching()),
                warning(
                    "a rotator beside an inline pair",
                    valid_inline().self_patching().flag("--rotate-certs"),
                ),
                fine("left to the server", self_managed()),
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
                error(
                    "a rotator that is off",
                    uninjected(sound()).self_patching().flag("--disable-cert-rotation"),
                )
                .fixed(),
                error(
                    "off, with no Certificate",
                    self_managed().variable("ENABLE_CERT_ROTATION", "false"),
                ),
                error("a blank annotation", injecting("''")).fixed(),
                error("a blank one for a Secret", sound().with(INJECT, blank)).fixed(),
                error("a mesh's label", labelled("sidecar.istio.io/inject: 'true'")).fixed(),
                error(
                    "a label for the annotation",
                    labelled("cert-manager.io/inject-ca-from: serving"),
                )
                .fixed(),
                error(
                    "a retired annotation",
                    sound().with(INJECT, "certmanager.k8s.io/inject-apiserver-ca: 'true'"),
                )
                .fixed(),
                fine("another tool's injector", labelled("example.org/inject-ca: 'true'")),
                fine("a rotator that is on", self_managed().flag("--rotate-certs=true")),
                fine(
                    "off, and given a CA to publish",
                    self_managed().flag("--rotate-certs=false").flag("--tls-ca-file=/pair/ca.crt"),
                ),
                error("a CRD", uninjected(conversion())).fixed(),
                info("a CRD with one version", one_version(uninjected(conversion()))),
                info("a server outside the input", uninjected(Install::of(&["webhook"]))),
                fine("a server that patches it", bare().self_patching()),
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
