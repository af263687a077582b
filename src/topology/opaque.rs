//! What speaks against an unknown program doing nothing but make one server's certificate.

use super::endpoint::Endpoint;
use crate::diagnostic::Evidence;
use crate::evidence::lexicon::{self, Words};
use crate::evidence::{Facts, text};
use crate::k8s::permissions::{Grant, READ};
use crate::k8s::{Container, Kind, Setting, Variable, Workload};

/// What a workload that only looks after a certificate may need to write.
const CERTIFICATE_RESOURCES: [&str; 11] = [
    "secrets",
    "certificatesigningrequests",
    "signers",
    "mutatingwebhookconfigurations",
    "validatingwebhookconfigurations",
    "apiservices",
    "customresourcedefinitions",
    "events",
    "leases",
    "podsecuritypolicies",
    "securitycontextconstraints",
];

/// The names of `endpoint`'s Service and consumers.
pub fn server_names<'a>(facts: &Facts<'a>, endpoint: &Endpoint<'a>) -> Vec<&'a str> {
    let mut names = endpoint.names();
    names.extend(facts.consumers_of(endpoint).iter().flat_map(|consumer| consumer.object.names()));
    // A server is often called after its namespace, but a namespace's name picks out no server.
    names.retain(|name| *name != endpoint.namespace);
    names
}

/// What in the command and settings of `container` may be about other work. `secrets` are the names
/// of the server's Secret, and `own_names` are those and the server's.
pub fn doubts(
    container: Container,
    endpoint: &Endpoint,
    secrets: &[&str],
    own_names: &[&str],
) -> Vec<String> {
    let (line, mut doubts) = (container.command_line(), Vec::new());
    // Its own names and its server's say whose program it is, and nothing about its work.
    let own = [container.image().0, endpoint.name, endpoint.namespace];
    let product = Words::of(&[&own, secrets].concat().join(" "));
    let program = line.program().into_iter().map(|word| word.rsplit('/').next());
    // A setting whose value is the server's or the Secret's name needs no known name.
    let is_tie = |Setting { name, value, .. }: &Setting| {
        value.as_deref().is_some_and(|value| own_names.contains(&value))
            && !(lexicon::says_other_use(name) || lexicon::says_other_work(name, &product))
    };
    let is_about_pod = |setting: &Setting| {
        !setting.is_flag() && container.variable(&setting.name).is_some_and(Variable::is_about_pod)
    };
    let settings = line.settings.iter().filter(|it| !is_tie(it) && !is_about_pod(it));
    let mut names = program.flatten().chain(settings.map(|it| it.name.as_str()));
    if let Some(name) = names.find(|name| !lexicon::serves_cert_making(name, &product)) {
        doubts.push(format!("nothing shows that `{name}` is about the certificate"));
    }
    // An init container's workload is called after the server.
    let is_servers = endpoint.workload().is_some_and(|it| it.id() == container.workload.id());
    let own_name = if is_servers { container.name() } else { container.workload.object.name };
    let flags = line.settings.iter().filter(|it| it.is_flag() && !is_tie(it));
    let mut names = flags.filter_map(|flag| flag.value.as_deref()).chain([own_name]);
    if names.any(|name| lexicon::says_other_work(name, &product)) {
        doubts.push("its name or an argument speaks of other work".into());
    }
    if container.words().any(|word| word.contains("://")) {
        doubts.push("it is given a URL".into());
    }
    if !container.env_from().is_empty() {
        doubts.push("it takes further settings with `envFrom`".into());
    }
    doubts
}

/// The rights of `workload` that a certificate's maker has no need of, or that cannot be seen.
pub fn further_rights(facts: &Facts, workload: Workload) -> Vec<Evidence> {
    let permissions = facts.rbac.permissions(workload);
    let mut settings = workload.all_containers().flat_map(Container::settings);
    let is_elected = settings.any(|setting| lexicon::says_leader(&setting.name));
    let further = (permissions.grants.iter())
        .filter(|grant| goes_further(grant) && !(is_elected && is_election_lock(grant)));
    let absent = permissions.absent_roles.iter().map(|binding| {
        Evidence::of(binding, format!("{binding} grants a role that is not in the input"))
    });
    further.map(Evidence::grant).chain(absent).collect()
}

/// The signs that `init`, an init container whose program is unknown, does more than make the
/// server's pair and publish its CA. It may be removed only if there are none.
pub fn doubts_about_init<'a>(
    facts: &Facts<'a>,
    endpoint: &Endpoint<'a>,
    init: Container<'a>,
) -> Vec<Evidence> {
    let workload = init.workload;
    let (names, permissions) = (server_names(facts, endpoint), facts.rbac.permissions(workload));
    let is_told = |container: Container<'a>, names: &[&str]| {
        let mut words = text::arguments(container).into_iter().flat_map(|it| text::tokens(it.text));
        words.any(|word| {
            names.contains(&word.split('.').next().unwrap_or(word)) || names.contains(&word)
        })
    };
    let consumers = names.iter().copied().filter(|name| *name != endpoint.name);
    let consumers: Vec<_> = consumers.collect();
    // `names` lacks a consumer that is called after the namespace, so a setting's name counts too.
    let is_told_consumer = |server: Container<'a>| {
        is_told(server, &consumers)
            || server.settings().iter().any(|it| lexicon::names_webhook_configuration(&it.name))
    };
    let mut found = doubts(init, endpoint, &[], &names);
    let facts_against = [
        (!is_told(init, &names), "nothing that it is given names the server"),
        (init.imports(Kind::Secret).next().is_some(), "it reads a Secret"),
        (facts.rbac.has_unseen_rights(workload), "its rights are not all in the input"),
        (permissions.intends_to_register(&["create"]), "it may register more than a CA"),
        // The init container and the server share a ServiceAccount. If the server knows the
        // consumer's name, it may be the one that writes the `caBundle`.
        (
            endpoint.backend().is_some_and(is_told_consumer),
            "the server is given the name of its consumer too",
        ),
    ];
    found.extend(facts_against.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    let found = found.into_iter().map(|fact| Evidence::at(workload.object, init.node, fact));
    found.chain(further_rights(facts, workload)).collect()
}

/// Whether a rule allows a write that looking after a certificate does not need.
fn goes_further(grant: &Grant) -> bool {
    let (verbs, resources) = (grant.verbs(), grant.resources());
    let only_reads = verbs.strings().all(|verb| READ.contains(&verb));
    let installs_crds =
        resources.lists("customresourcedefinitions") && (verbs.lists("create") || verbs.lists("*"));
    let mut written = resources.strings().filter_map(|resource| resource.split('/').next());
    !only_reads
        && (installs_crds || written.any(|resource| !CERTIFICATE_RESOURCES.contains(&resource)))
}

/// Whether a rule is for the ConfigMap that older clients lock beside a Lease.
fn is_election_lock(grant: &Grant) -> bool {
    let mut resources = grant.resources().strings();
    grant.role.kind == Kind::Role
        && lexicon::says_leader(grant.role.name)
        && resources.all(|resource| resource.split('/').next() == Some("configmaps"))
}
