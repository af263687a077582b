//! Removes the Jobs and deployers that made a certificate, or keeps them and completes their RBAC.

use super::rbac;
use super::wiring::Wiring;
use crate::k8s::rbac::Request;
use crate::k8s::{Kind, Object};
use crate::obstacle::Obstacle;
use crate::topology::admission::fails_closed;
use crate::topology::{Bootstrap, Maker, Server};
use crate::yaml::Step;

pub fn remove<'a>(
    wiring: &mut Wiring<'_, 'a>,
    server: &Server<'a>,
    group: &[&Server],
) -> Result<(), Obstacle> {
    for bootstrap in &server.bootstraps {
        let object = bootstrap.workload.object;
        let by_hand = "remove it by hand if it does nothing else, or set `bootstrap: keep`";
        if !bootstrap.dedicated {
            return Err(Obstacle::new(
                format!("{object} may make its certificate, but may do other work too"),
                by_hand,
            ));
        }
        let is_served =
            |secret: &str| group.iter().any(|it| it.pair.secret.as_deref() == Some(secret));
        if let Some(other) = bootstrap.other_secrets.iter().find(|secret| !is_served(secret)) {
            return Err(Obstacle::new(
                format!("{object} may also make the Secret {other}"),
                by_hand,
            ));
        }
        carry_failure_policy(wiring, server, bootstrap);
        wiring.change.remove(object);
    }
    if let Maker::InitContainer(container) = server.maker {
        let (workload, name) = (container.workload, container.name());
        server.maker.dedicated_init_container().ok_or_else(|| {
            Obstacle::new(
                format!(
                    "init container {name} of {} makes its certificate, but may do \
                    other work too",
                    workload.object
                ),
                "remove it by hand if it does nothing else, and mount a Secret in \
                 place of the emptyDir",
            )
        })?;
        wiring.mend(workload.object, &format!("no init container {name}"), |draft| {
            let pod = workload.pod_in(draft);
            pod.entry("initContainers").items_mut().retain(|it| !it.same_origin(container.node));
            if pod["initContainers"].items().is_empty() {
                pod.remove("initContainers");
            }
        });
    }
    Ok(())
}

/// certgen's `patch` sets the failure policy that the manifest itself often leaves at Ignore.
fn carry_failure_policy<'a>(
    wiring: &mut Wiring<'_, 'a>,
    server: &Server<'a>,
    bootstrap: &Bootstrap<'a>,
) {
    for patch in bootstrap.certgen("patch") {
        let policy = patch.flag_value("patch-failure-policy").unwrap_or_default();
        let name = patch.flag_value("webhook-name").unwrap_or_default();
        for (consumer, call) in
            wiring.topology.calls_to(server).filter(|_| matches!(&*policy, "Fail" | "Ignore"))
        {
            let object = consumer.object;
            let kind = if object.kind == Kind::MutatingWebhookConfiguration {
                "patch-mutating"
            } else {
                "patch-validating"
            };
            let patched = object.names().any(|it| it == name)
                && patch.flag(kind).is_none_or(|it| it.switch() != Some(false));
            if call.webhook.is_some_and(|webhook| {
                patched && fails_closed(consumer, webhook) != (policy == "Fail")
            }) {
                wiring.mend(
                    object,
                    &format!("failurePolicy {policy}, as the Job used to set it"),
                    |draft| {
                        draft
                            .at_mut(&[call.path[0], call.path[1], Step::Key("failurePolicy")])
                            .assign(policy.as_str());
                    },
                );
            }
        }
    }
}

/// A deployer that creates its webhook configuration must also be able to replace it, or a
/// reinstall leaves the Secret and the `caBundle` out of step.
pub fn keep<'a>(wiring: &mut Wiring<'_, 'a>, servers: &[&Server<'a>]) -> Result<(), Obstacle> {
    wiring.begin(servers, "its bootstrap stays in charge");
    let mut done = Vec::new();
    for (server, bootstrap) in
        servers.iter().flat_map(|server| server.bootstraps.iter().map(move |it| (server, it)))
    {
        let permissions = wiring.topology.rbac.permissions(bootstrap.workload);
        let account = wiring.topology.rbac.account(bootstrap.workload);
        if done.contains(&account) {
            continue;
        }
        done.push(account);
        let mut rules = Vec::new();
        for (kind, name) in configurations(wiring, servers, bootstrap) {
            let request = Request::consumer(kind, &name);
            let lacking: Vec<_> = ["get", "patch", "delete"]
                .into_iter()
                .filter(|verb| !permissions.allows(verb, request))
                .collect();
            if permissions.allows("create", request) && !lacking.is_empty() {
                rules.push(rbac::rule(request, &lacking));
            }
        }
        if !rules.is_empty() {
            let name = rbac::cluster_name(server, bootstrap.workload.object.name);
            rbac::add_role(wiring, account, "", &name, rules)?;
        }
    }
    Ok(())
}

/// The webhook configurations that a deployer looks after, whether or not they are in the input.
fn configurations(
    wiring: &Wiring,
    servers: &[&Server],
    bootstrap: &Bootstrap,
) -> Vec<(Kind, String)> {
    let kinds = [Kind::MutatingWebhookConfiguration, Kind::ValidatingWebhookConfiguration];
    let mut found = Vec::new();
    for server in servers {
        let present =
            wiring.topology.consumers_of(server).into_iter().map(|consumer| consumer.object);
        found.extend(present.map(|object: &Object| (object.kind, object.name.to_owned())));
        for template in server.recipe.into_iter().flat_map(|recipe| &recipe.consumers) {
            let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
            let kind = Kind::of(&text(&template["apiVersion"]), &text(&template["kind"]));
            found.push((kind, super::leaf::fill(&text(&template["metadata"]["name"]), server)));
        }
    }
    if found.is_empty() {
        let flags = ["webhook", "webhook-name", "webhook-config-name"];
        let names = bootstrap
            .workload
            .containers()
            .flat_map(|it| flags.into_iter().filter_map(move |flag| it.flag_value(flag)));
        found.extend(names.flat_map(|name| kinds.map(|kind| (kind, name.clone()))));
    }
    found.retain(|(kind, _)| kinds.contains(kind));
    found.sort();
    found.dedup();
    found
}
