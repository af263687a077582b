use super::{Check, Context, Finding, Place, Rule, Severity, scaling};
use crate::k8s::Answer;
use crate::k8s::permissions::{Request, WRITE};
use crate::topology::{Maker, Server};

pub static RULE: Rule = Rule {
    name: "per-replica-ca",
    severity: Severity::Warning,
    summary: "Each replica of a server makes a CA of its own, and writes it into the bundle.",
    explanation: "\
The pair is made in an emptyDir, and the server's role lets it write no Secret, so its
replicas cannot share one. The bundle holds the CA of whichever started last, and the calls
that reach the others fail. An autoscaler's `minReplicas` counts as `replicas`.

One replica is fine, and so is a server that may keep its CA in a Secret.",
    fix: "`render` gives all replicas one pair, if it can stop them from making their own.",
};

pub(super) const CHECKS: &[Check] = &[Check::Server(check)];

fn check(cx: &Context, server: &Server) -> Option<Finding> {
    let workload = server.endpoint.workload()?;
    let scratch = server.pair.mount.as_ref().filter(|mount| mount.is_empty_dir())?;
    let secrets = Request::secret(server.endpoint.namespace, "");
    let makes_its_own = matches!(server.maker, Maker::Itself | Maker::InitContainer(_))
        && server.rotation.rotators.iter().any(|rotator| rotator.id() == workload.id())
        && cx.facts.is_verified(&server.endpoint)
        && cx.facts.rbac.allows(workload, &WRITE, secrets) == Answer::No;
    let replicas =
        makes_its_own.then(|| scaling::fewest_replicas(cx, workload))?.filter(|it| *it > 1)?;
    let object = workload.object;
    let finding = RULE.finding(
        Place::spec(object, "replicas", format!("at least {replicas} pods")),
        format!("calls to {object} will fail in turn: each of its pods makes a CA of its own"),
        "give them one pair from a Certificate, or run one replica",
    );
    Some(finding.with_related([Place::field(
        object,
        scratch.volume,
        "name",
        "each pod has its own",
    )]))
}
