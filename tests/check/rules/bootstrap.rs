use serde_json::json;

use super::{Rule, error, fine, info, rule, warning};
use crate::install::{Install, bare, sound};

const APPROVES: (&str, &str, &str) =
    ("certificates.k8s.io", "certificatesigningrequests/approval", "update");
const WRITES_SECRETS: (&str, &str, &str) = ("", "secrets", "get, create");
const SCHEDULED: &str = "spec: {jobTemplate: {spec: {template: {spec: {serviceAccountName: setup,
  containers: [{name: renew, image: example.org/make-cert, args: [desk, desk-pair]}]}}}}}";

fn registers(verbs: &str) -> (&str, &str, &str) {
    ("admissionregistration.k8s.io", "validatingwebhookconfigurations", verbs)
}

fn job(verbs: &str) -> Install {
    bare().and("job").granting("setup", &[WRITES_SECRETS, registers(verbs)])
}

fn deployer() -> Install {
    bare().and("job").granting("setup", &[APPROVES, WRITES_SECRETS, registers("patch")])
}

/// A Job with some other work.
fn bystander(rights: (&str, &str, &str)) -> Install {
    let install = sound().and("job").with("make-cert", "chores").granting("setup", &[rights]);
    install.with("--for=desk, --into=desk-pair, --register=loans", "--all")
}

/// A Job, and a Deployment of `image` whose rights name the webhook configuration.
fn beside_operator(image: &str) -> Install {
    let operator = Install::of(&["neighbour"])
        .with("example.org/bindery", &format!("example.org/{image}"))
        .with("      containers:", "      serviceAccountName: binder\n      containers:");
    let operator = operator.granting("binder", &[registers("update")]);
    job("patch").plus(operator.with("verbs:", "resourceNames: [loans], verbs:").text)
}

fn rotating(flag: &str) -> Install {
    sound().after("- --tls-cert-file", flag).granting("clerk", &[registers("update")])
}

pub(super) fn rules() -> Vec<Rule> {
    vec![
        rule(
            "csr-deployer",
            [
                warning("approves its own request", deployer()).fixed(),
                fine("a Job with its own CA", job("patch")),
                fine("an approver for others", bystander(APPROVES)),
            ],
        ),
        rule(
            "certgen-job",
            [
                warning("makes the Secret", job("patch")).fixed(),
                fine("reported as a CSR deployer", deployer()),
                fine(
                    "renews on a schedule",
                    job("patch").object("batch/v1", "CronJob", "renew", SCHEDULED),
                ),
                fine("its operator carries on", beside_operator("make-cert")),
                warning("another program may patch the bundle", beside_operator("bindery")),
                fine("writes other Secrets", bystander(WRITES_SECRETS)),
            ],
        ),
        rule(
            "bootstrap-lacks-permission",
            [
                error("may only create", job("get, create")).fixed(),
                error("and is kept", job("get, create")).fixed_with(json!({"bootstrap": "keep"})),
                fine("may delete", job("create, delete")),
                fine("may patch", job("create, patch")),
            ],
        ),
        rule(
            "competing-rotator",
            [
                warning("rotation is on", rotating("- --enable-cert-rotation=true")).fixed(),
                fine("rotation is off", rotating("- --disable-cert-rotation")),
                fine("only the rights", rotating("- --verbose")),
            ],
        ),
        rule(
            "leftover-rotator-rights",
            [
                info("rotation is off", rotating("- --disable-cert-rotation")),
                fine("rotation is on", rotating("- --enable-cert-rotation=true")),
                fine("no switch shows what the rights are for", rotating("- --verbose")),
            ],
        ),
    ]
}
