use super::{Rule, error, fine, info, rule, warning};
use crate::install::{INJECT, Install, SERVICE, bare, sound};
use crate::pair::{Ca, base64, valid_inline};

const SELECTOR: &str = "selector: {role: desk}";
const MISPLACED: &str = "service: {namespace: attic, name: desk}";
const GLUE: &str = "image: example.org/bindery:3";

fn targeting(port: &str) -> Install {
    sound().with("targetPort: tls", &format!("targetPort: {port}"))
}

/// A second configuration, which calls `attic/desk` and has `annotation`.
fn second_caller(annotation: &str) -> String {
    let second = Install::of(&["webhook"]).with("name: loans\n", "name: returns\n");
    second.with(SERVICE, MISPLACED).with(INJECT, annotation).text
}

/// The Service selects another Deployment too.
fn crowded(port: &str) -> Install {
    targeting(port).and("neighbour").with("{trade: binding}", "{role: desk}")
}

fn conversion() -> Install {
    Install::of(&["issuance", "server", "conversion"])
}

fn policy(install: Install, name: &str, spec: &str) -> Install {
    install.object("security.istio.io/v1", "PeerAuthentication", name, &format!("spec: {{{spec}}}"))
}

/// Its namespace has these labels, and a strict policy.
fn strict(labels: &str) -> Install {
    policy(sound().namespace(labels), "all", "mtls: {mode: STRICT}")
}

fn meshed() -> Install {
    strict("istio-injection: enabled")
}

fn pods_with(install: Install, field: &str, entry: &str) -> Install {
    match field {
        "labels" => {
            install.with("labels: {role: desk}", &format!("labels: {{role: desk, {entry}}}"))
        }
        _ => install.after("labels: {role: desk}", &format!("{field}: {{{entry}}}")),
    }
}

fn stopped() -> Install {
    sound().with("spec:\n  selector:\n", "spec:\n  replicas: 0\n  selector:\n")
}

pub(super) fn rules() -> Vec<Rule> {
    vec![dangling_service(), stray_endpoint(), disabled_server(), strict_mesh_port()]
}

fn dangling_service() -> Rule {
    let stranger = format!("caBundle: {}", base64(&Ca::new(900).pem()));
    let in_cellar = Install::of(&["server"]).with("library", "cellar").text;
    let unverified = Install::of(&["server", "api-service", "delegation"])
        .with(INJECT, "team: desk")
        .after(SERVICE, "insecureSkipTLSVerify: true")
        .with("secret: {secretName: desk-pair}", "emptyDir: {}")
        .with(
            "- --tls-cert-file=/pair/tls.crt\n        - --tls-private-key-file=/pair/tls.key",
            "- --secure-port=8443",
        );
    let issued_apart = Install::of(&["issuance", "webhook"])
        .with("library", "attic")
        .with("desk-pair", "attic-pair")
        .and("server");
    let made = || sound().with(SELECTOR, "selector: {role: made}");
    let proxy =
        "- {name: proxy, image: example.org/proxy, args: ['--listen=:9000']}\n      volumes:";
    rule(
        "dangling-service",
        [
            error("no such port", sound().with("name: desk}", "name: desk, port: 8443}")),
            error("no replicas", stopped()),
            info(
                "no replicas, and it fails open",
                stopped().after("sideEffects:", "failurePolicy: Ignore"),
            ),
            fine(
                "an autoscaler starts it",
                stopped().object(
                    "keda.sh/v1alpha1",
                    "ScaledObject",
                    "desk",
                    "spec: {scaleTargetRef: {name: front-desk}}",
                ),
            ),
            error("no such target", targeting("https")),
            error("no such pod", sound().with(SELECTOR, "selector: {role: dsek}")),
            info(
                "an operator's pod",
                made().granting("clerk", &[("apps", "deployments", "create")]),
            ),
            info("a pod that labels itself", made().granting("clerk", &[("", "pods", "patch")])),
            info("outside the input", Install::of(&["webhook"])),
            fine("no selector", sound().with(SELECTOR, "clusterIP: None")),
            fine(
                "an external name",
                sound().with(SELECTOR, "type: ExternalName").with("port: 443", "port: 80"),
            ),
            fine("an undeclared number", targeting("9000")),
            error(
                "no targetPort",
                sound().with(", targetPort: tls", "").flag("--webhook-port=8443"),
            ),
            error("a flag that left the port behind", sound().flag("--webhookServerPort=9443")),
            error("an address", targeting("9000").flag("--listen-address=0.0.0.0:8443")),
            error("a variable", targeting("9000").variable("DESK_HTTPS_PORT", "8443")),
            error(
                "the port for metrics",
                targeting("9000").flag("--webhook-port=8443").flag("--metrics-port=9000"),
            ),
            fine("the flag agrees", sound().flag("--webhook-port=8443")),
            fine("the Service's port in a flag", sound().flag("--webhook-service-port=443")),
            fine("a port for something else", targeting("9000").flag("--redis-port=6443")),
            fine("a bare port that may be plain HTTP", targeting("9000").flag("--port=8080")),
            fine("two listeners", targeting("9000").flag("--port=8443").flag("--tls-port=9000")),
            fine("filled in at apply", sound().flag("--webhook-port=${PORT}")),
            fine(
                "a proxy listens there",
                targeting("9000").flag("--webhook-port=8443").with("volumes:", proxy),
            ),
            error("the wrong namespace", sound().with(SERVICE, MISPLACED)).fixed(),
            error(
                "in the annotation too",
                sound().with(SERVICE, MISPLACED).with("library/serving", "attic/serving"),
            )
            .fixed(),
            error("with an inline pair", valid_inline().with(SERVICE, MISPLACED)).fixed(),
            error("one of two namesakes", sound().with(SERVICE, MISPLACED).plus(in_cellar)).fixed(),
            error("a server that mounts nothing", unverified.with(SERVICE, MISPLACED)).fixed(),
            info("a Certificate for the called Service", issued_apart),
            error("in one caller of two", sound().plus(second_caller(INJECT))).fixed(),
            info("a namesake that is installed apart", sound().plus(second_caller("team: attic"))),
            info(
                "one under the same CA",
                sound().plus(second_caller("cert-manager.io/inject-ca-from: library/authority")),
            ),
            info(
                "a bundle for another server",
                bare().after(SERVICE, &stranger).with(SERVICE, MISPLACED),
            ),
            info(
                "a namesake without the port",
                sound().with(SERVICE, MISPLACED).with("port: 443", "port: 80"),
            ),
            fine(
                "a namespace filled in at apply",
                sound().with(SERVICE, "service: {namespace: '${NS}', name: desk}"),
            ),
        ],
    )
}

fn stray_endpoint() -> Rule {
    let declaring =
        |install: Install| install.after(GLUE, "ports: [{name: tls, containerPort: 8443}]");
    let mounting = |install: Install, secret: &str| {
        let volumes = format!("volumes: [{{name: own, secret: {{secretName: {secret}}}}}]");
        install.with(&format!("{GLUE}\n"), &format!("{GLUE}\n      {volumes}\n"))
    };
    let same_image = |install: Install| install.with(GLUE, "image: example.org/desk:4");
    let second_release = Install::of(&["issuance", "server"])
        .with("name: serving", "name: second")
        .with("desk-pair", "till-pair")
        .with("desk.library", "till.library")
        .with("name: desk", "name: till")
        .with("front-desk", "front-till")
        .text;
    let idle = "namespace: library}\nspec:\n  replicas: 0\n  template:";
    rule(
        "stray-endpoint",
        [
            error("neither the port nor the pair", crowded("8443")),
            error("a port that none declares", crowded("9000")),
            error("another server", declaring(mounting(crowded("8443"), "bindery-pair"))),
            error(
                "another server with the port's name",
                declaring(mounting(crowded("tls"), "bindery-pair")),
            ),
            error("the same image as a controller", same_image(crowded("8443"))),
            error("a second release", sound().plus(second_release)),
            fine("a name that the others lack", crowded("tls")),
            fine("a canary", same_image(declaring(mounting(crowded("8443"), "canary-pair")))),
            fine("another program with the pair", mounting(crowded("8443"), "desk-pair")),
            fine(
                "a Job",
                crowded("8443").with(
                    "apps/v1\nkind: Deployment\nmetadata: {name: bindery",
                    "batch/v1\nkind: Job\nmetadata: {name: bindery",
                ),
            ),
            fine(
                "no replicas",
                crowded("8443").with("namespace: library}\nspec:\n  template:", idle),
            ),
            fine("not selected", targeting("8443").and("neighbour")),
        ],
    )
}

fn disabled_server() -> Rule {
    let aggregated = Install::of(&["issuance", "server", "api-service"]);
    rule(
        "disabled-server",
        [
            warning("a variable", conversion().variable("ENABLE_WEBHOOKS", "false")),
            warning("with the product's prefix", sound().variable("DESK_WEBHOOK_ENABLED", "0")),
            warning("a bare flag", sound().flag("--disable-webhook-server")),
            warning("a dotted flag", sound().flag("--webhook.enable=false")),
            warning(
                "for the caller's kind",
                conversion().flag("--enable-conversion-webhook=false"),
            ),
            info(
                "a CRD with one version",
                conversion()
                    .flag("--no-webhooks")
                    .with("  - {name: v2, served: true, storage: false}\n", ""),
            ),
            warning(
                "an operator's variable",
                sound().variable("OPERATOR_ADMISSION_CONTROLLER_ENABLED", "false"),
            ),
            info("a value of its own", sound().flag("'false'").flag("--enable-webhooks")),
            fine("on", sound().variable("ENABLE_WEBHOOKS", "true")),
            fine("not disabled", sound().flag("--disable-webhooks=false")),
            fine(
                "a flag beats it",
                sound().variable("ENABLE_WEBHOOKS", "false").flag("--enable-webhooks"),
            ),
            fine("for another kind", sound().flag("--enable-mutating-webhook=false")),
            fine("for admission only", conversion().flag("--enable-admission-webhooks=false")),
            fine("for one webhook", sound().flag("--enable-pod-webhook=false")),
            fine("for its metrics", sound().flag("--enable-webhook-metrics=false")),
            fine("a list of webhooks", sound().flag("fines").flag("--disable-webhooks")),
            fine("filled in at apply", sound().variable("ENABLE_WEBHOOKS", "${WEBHOOKS}")),
            fine("an aggregated API", aggregated.variable("ENABLE_WEBHOOKS", "false")),
        ],
    )
}

fn strict_mesh_port() -> Rule {
    let own = |install, spec: &str| {
        policy(install, "own", &format!("selector: {{matchLabels: {{role: desk}}}}, {spec}"))
    };
    let in_root = |install: Install| {
        install.with("{name: all, namespace: library", "{name: all, namespace: istio-system")
    };
    let annotated = |entry| pods_with(meshed(), "annotations", entry);
    rule(
        "strict-mesh-port",
        [
            warning("a strict namespace", meshed()),
            warning("a revision", strict("istio.io/rev: stable")),
            warning("the ambient mesh", strict("istio.io/dataplane-mode: ambient")),
            warning(
                "a pod that opts in",
                pods_with(strict(""), "labels", "sidecar.istio.io/inject: 'true'"),
            ),
            warning("a strict mesh", in_root(meshed())),
            warning(
                "the Service's port is exempt",
                own(meshed(), "portLevelMtls: {443: {mode: PERMISSIVE}}"),
            ),
            warning("an unset mode inherits", own(meshed(), "mtls: {mode: UNSET}")),
            warning(
                "only the port is strict",
                own(
                    sound().namespace("istio-injection: enabled"),
                    "portLevelMtls: {'8443': {mode: STRICT}}",
                ),
            ),
            info("an unseen namespace", policy(sound(), "all", "mtls: {mode: STRICT}")),
            fine("no injection", strict("")),
            fine(
                "injection is disabled",
                strict("istio-injection: disabled, istio.io/rev: stable"),
            ),
            fine("no policy", sound().namespace("istio-injection: enabled")),
            fine(
                "the pod's port is exempt",
                own(meshed(), "portLevelMtls: {8443: {mode: PERMISSIVE}}"),
            ),
            fine("the workload is exempt", own(meshed(), "mtls: {mode: DISABLE}")),
            fine(
                "the namespace is exempt",
                policy(in_root(meshed()), "near", "mtls: {mode: PERMISSIVE}"),
            ),
            fine(
                "an opt-out label",
                pods_with(meshed(), "labels", "sidecar.istio.io/inject: 'false'"),
            ),
            fine("an opt-out annotation", annotated("sidecar.istio.io/inject: 'false'")),
            fine(
                "an excluded port",
                annotated("traffic.sidecar.istio.io/excludeInboundPorts: '80, 8443'"),
            ),
            fine(
                "a port that is not included",
                annotated("traffic.sidecar.istio.io/includeInboundPorts: '80'"),
            ),
            fine("the host's network", meshed().after("serviceAccountName:", "hostNetwork: true")),
        ],
    )
}
