use super::injectors::Writers;
use super::unexamined_webhook::is_given_manifest;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::evidence::effects::{self, Effect};
use crate::hash::HashSet;
use crate::k8s::permissions::Request;
use crate::k8s::{Kind, Object, Workload};
use crate::topology::{Role, Server};

pub static RULE: Rule = Rule {
    name: "certgen-job",
    severity: Severity::Warning,
    summary: "A Job makes the serving certificate once, and nothing renews it.",
    explanation: "\
The Job needs the right to write Secrets and webhook configurations. The Secret and the
bundle that it writes are in no manifest, so they fall out of step when only one of them
is recreated, and tools that do not run Helm hooks in order may never get them.

A Job's script also counts if it signs a certificate and is given the manifest of a webhook
configuration, which the input then lacks.

Jobs that neither make a server's Secret nor register its CA are fine, and so are a
CronJob, which runs again, a controller that watches the Secret, and a Job that only
starts off what its operator carries on.",
    fix: "`render` removes the Job and its RBAC, and emits a Certificate.",
};

pub(super) const CHECKS: &[Check] = &[Check::Install(check), Check::Install(scripted)];

fn check(cx: &Context) -> Vec<Finding> {
    let mut servers = cx.judged_servers().filter(|server| !server.bootstraps.is_empty()).peekable();
    let Some(writers) = servers.peek().map(|_| Writers::new(cx)) else { return Vec::new() };
    let unrenewed = servers.filter(|server| !has_operator(cx, server, &writers));
    unrenewed.filter_map(|server| judge(cx, server)).collect()
}

/// Finds the Jobs whose script both makes a certificate and applies the webhook configuration.
/// That configuration exists only as text in the script, so the input shows no server for it, and
/// the search by server above does not reach the Job.
fn scripted(cx: &Context) -> Vec<Finding> {
    let known = cx.topology.servers.iter().flat_map(|server| &server.bootstraps);
    let known: HashSet<_> = known.map(|bootstrap| bootstrap.workload.id()).collect();
    let makes_certificate = |job: Workload| {
        let mut steps = job.all_containers().flat_map(|it| effects::of_container(cx.install, it));
        steps.any(|step| step.effect == Effect::MakesCertificate)
    };
    let jobs = cx.install.all(Kind::Job).filter(|job| !known.contains(&job.id) && !job.is_test());
    let jobs =
        jobs.map(Workload::new).filter(|&job| is_given_manifest(cx, job) && makes_certificate(job));
    jobs.map(|job| unrenewed(job.object)).collect()
}

fn unrenewed(job: &Object) -> Finding {
    RULE.finding(
        Place::object(job, "runs once"),
        format!("nothing will renew the serving certificate that {job} sets up"),
        "replace it with a Certificate; `certwire render` says what keeps it from doing so",
    )
}

/// Whether the Jobs only start off the work of a controller that runs their image, and whose rights
/// name the server's consumers.
fn has_operator(cx: &Context, server: &Server, writers: &Writers) -> bool {
    let shares_image = |one: Workload, other: Workload| {
        one.all_containers().any(|own| other.containers().any(|found| found.image() == own.image()))
    };
    let consumers = cx.topology.consumers_of(server);
    server.bootstraps.iter().all(|job| {
        let mut operators = consumers.iter().flat_map(|consumer| writers.naming(consumer));
        job.role != Role::Writes
            && job.workload.is_batch()
            && operators.any(|&found| !found.is_batch() && shares_image(job.workload, found))
    })
}

fn judge(cx: &Context, server: &Server) -> Option<Finding> {
    let bootstraps = || server.bootstraps.iter();
    if bootstraps().any(|it| it.approves_csr || it.workload.object.kind == Kind::CronJob) {
        return None;
    }
    // A controller that watches the Secret keeps it fresh.
    let secret = Request::secret(server.endpoint.namespace, "");
    let runs_once = |workload: &Workload| {
        workload.is_batch() || !cx.facts.rbac.permissions(*workload).allows("watch", secret)
    };
    let workloads = bootstraps().filter(|found| found.may_write()).map(|found| found.workload);
    let mut jobs = workloads.filter(runs_once).map(|workload| workload.object);
    let finding = unrenewed(jobs.next()?);
    Some(finding.with_related(jobs.map(|job| Place::object(job, "works on the same certificate"))))
}
