//! From a Service's port to the containers that answer on it.

use indexmap::IndexSet;

use crate::diagnostic::{Attempt, Evidence, Obstacle};
use crate::diagnostic::{Hint, Key};
use crate::evidence::{Facts, lexicon, pair_settings};
use crate::k8s::service::{self, Target};
use crate::k8s::{Container, Object, Workload};
use crate::yaml::Node;

/// One container of each workload behind `port`, with what shows that it is the one. `wanted` is
/// the name that the user gave.
pub fn containers<'a>(
    facts: &Facts<'a>,
    service: &Object<'a>,
    port: i64,
    wanted: Option<&str>,
) -> Attempt<Vec<(Container<'a>, Evidence)>> {
    let target = match service::target(service, port) {
        Target::Port(target) => target,
        Target::Mistyped(field) => return Err(Obstacle::mistyped(service, &field)),
        Target::NoSuchPort => {
            let remedy = "correct the port in the Service or its consumers";
            return Err(Obstacle::new(format!("the Service has no port {port}"), remedy));
        }
    };
    let workloads = facts.selected_by(service);
    if workloads.is_empty() {
        let remedy = "run certwire on the Service and its workload together";
        return Err(Obstacle::new("the Service selects no workload in the input", remedy));
    }
    let all = || workloads.iter().flat_map(|workload| workload.containers());
    let because = |container: Container<'a>, fact: &str| {
        let fact = format!("{container} {fact}");
        (container, Evidence::at(container.workload.object, container.node, fact))
    };
    let unknown = |reason| {
        let names: IndexSet<_> = all().map(Container::name).collect();
        let lead = format!("name it, which is one of {}", Vec::from_iter(names).join(", "));
        let has_room_for_pair =
            |it: &Container| it.mounts().any(|it| lexicon::suggests_serving(&it.path));
        let likeliest =
            all().find(has_room_for_pair).or(all().find(|it| !it.settings().is_empty()));
        let likeliest = likeliest.or(all().next()).map_or("", Container::name);
        let hint = Hint::new(service.qualified_name(), &lead, [Key::Container(likeliest.into())]);
        Obstacle::new(reason, hint)
    };
    let found: Vec<_> = match wanted {
        Some(name) => (all().filter(|container| container.name() == name))
            .map(|container| because(container, "is the one that `services` names"))
            .collect(),
        None => (all().filter(|container| container.declared_port(target).is_some()))
            .map(|container| match true_listener(container, target) {
                Some(other) => because(other, "alone has TLS settings; a sidecar lists its port"),
                None => because(container, "declares the Service's target port"),
            })
            .collect(),
    };
    match (wanted, target.as_str()) {
        _ if !found.is_empty() => Ok(found),
        (Some(name), _) => Err(unknown(format!("no container is called {name}"))),
        (None, Some(name)) => Err(Obstacle::new(
            format!("no container has a port called {name}"),
            "correct the Service's targetPort",
        )),
        (None, None) => {
            let only = |&workload: &Workload<'a>| {
                let (container, fact) = undeclared(workload).ok_or_else(|| {
                    let object = workload.object;
                    unknown(format!("it is not clear which container of {object} serves it"))
                })?;
                Ok(because(container, fact))
            };
            workloads.iter().map(only).collect()
        }
    }
}

/// The container that listens on `target`, if that is not `declarer`. A pod's containers share its
/// ports, so nothing stops a chart from listing one under the wrong container.
fn true_listener<'a>(declarer: Container<'a>, target: &Node) -> Option<Container<'a>> {
    let port = declarer.declared_port(target)?.to_string();
    let mut addresses =
        declarer.settings().iter().filter(|it| lexicon::says_listening_address(&it.name));
    let is_told_port =
        declarer.settings().iter().any(|it| it.value.as_ref().is_some_and(|it| it.contains(&port)));
    let mut others = declarer.workload.containers().filter(|&it| shows_tls(it));
    let only = others.next().filter(|_| others.next().is_none())?;
    let has_file = declarer.mounts().any(|mount| mount.config_maps().next().is_some());
    (lexicon::says_sidecar(declarer.name())
        && addresses.next().is_some()
        && !is_told_port
        && !has_file
        && only.key() != declarer.key())
    .then_some(only)
}

type Test = fn(Container) -> bool;

/// The one container that can be the server when none declares the port, and why.
fn undeclared(workload: Workload<'_>) -> Option<(Container<'_>, &'static str)> {
    fn is_main(container: Container) -> bool {
        !lexicon::says_sidecar(container.name())
    }
    let tests: [(Test, &str); 3] = [
        (|_| true, "is the only one in its pod"),
        (|it| is_main(it) && shows_tls(it), "is the only one with TLS settings"),
        (is_main, "is the only one that is no sidecar"),
    ];
    tests.into_iter().find_map(|(test, fact)| {
        let mut passing = workload.containers().filter(|&container| test(container));
        Some((passing.next().filter(|_| passing.next().is_none())?, fact))
    })
}

pub fn shows_tls(container: Container) -> bool {
    let mut secrets = container.mounts().filter(|mount| mount.secrets().next().is_some());
    !pair_settings::all(container).is_empty()
        || secrets.any(|mount| lexicon::suggests_serving(&mount.path))
}
