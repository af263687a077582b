use super::check::Check;
use super::context::Context;
use super::{Finding, Place, Rule};
use crate::k8s::permissions::Request;
use crate::k8s::{Kind, Workload};
use crate::plan::Severity;
use crate::topology::{Role, Server};

pub static RULE: Rule = Rule {
    name: "certgen-job",
    severity: Severity::Warning,
    summary: "A Job makes the serving certificate once, and nothing renews it.",
    explanation: "\
The Job needs the right to write Secrets and webhook configurations. The Secret and the
bundle that it writes are in no manifest, so they fall out of step when only one of them
is recreated, and tools that do not run Helm hooks in order may never get them.

Jobs that neither make a server's Secret nor register its CA are fine, and so are a
CronJob, which runs again, and a controller that watches the Secret.",
    fix: "`render` removes the Job and its RBAC, and emits a Certificate.",
};

pub(super) const CHECKS: &[Check] = &[Check::Server(check)];

fn check(cx: &Context, server: &Server) -> Option<Finding> {
    if server
        .bootstraps
        .iter()
        .any(|found| found.approves_csr || found.workload.object.kind == Kind::CronJob)
    {
        return None;
    }
    // A controller that watches the Secret keeps it fresh.
    let secret = Request::secret(server.namespace, "");
    let runs_once = |workload: &Workload| {
        workload.is_batch() || !cx.rbac.permissions(*workload).allows("watch", secret)
    };
    let workloads = server
        .bootstraps
        .iter()
        .filter(|found| found.role != Role::CleansUp)
        .map(|found| found.workload);
    let mut jobs = workloads.filter(runs_once).map(|workload| workload.object);
    let first = jobs.next()?;
    let finding = RULE.finding(
        Place::object(first, "runs once"),
        format!("nothing will renew the serving certificate that {first} sets up"),
        "replace it with a Certificate; `certwire render` says what keeps it from doing so",
    );
    Some(finding.with_related(jobs.map(|job| Place::object(job, "works on the same certificate"))))
}
