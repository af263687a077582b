//! certwire's own objects: their names, their order of application, and those of an earlier run.

use super::ordering;
use super::wiring::Wiring;
use crate::change::{Verb, annotate, stamp};
use crate::diagnostic::{Attempt, Conclusion, Evidence, Obstacle};
use crate::evidence::Facts;
use crate::evidence::secrets::Supplier;
use crate::k8s::pending::Pending;
use crate::k8s::{Answer, Kind, Object, Origin, PROVIDER_ANNOTATION};
use crate::yaml::{Node, node};

/// A new object with the fields of `body`. `namespace` is empty for a cluster-scoped one.
pub fn object((api_version, kind): (&str, &str), namespace: &str, name: &str, body: Node) -> Node {
    let mut object = node!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if !namespace.is_empty() {
        object.entry("metadata").set("namespace", namespace);
    }
    for (key, value) in body.entries() {
        object.set(key, value.clone());
    }
    object
}

/// Adds `node`, marked as certwire's. If an earlier run emitted that object, updates it instead.
pub fn emit(
    wiring: &mut Wiring,
    verb: Verb,
    mut node: Node,
    description: &str,
    because: &Conclusion,
) -> Attempt {
    let (identity, beside) = (node.clone(), wiring.report.subject);
    let new @ Object { kind, namespace, name, .. } = &Object::new(&identity, Origin::default());
    let earlier = earlier(wiring, *kind, namespace, name).filter(|own| own.name == *name);
    // `displaced` gives an object another name if a vendor's has taken its own.
    let is_displaced = earlier.is_some() && *kind != Kind::Secret && wiring.has_servers;
    if (!is_displaced && is_taken(wiring, *kind, namespace, name))
        || !wiring.changes.claim(*kind, namespace, name)
    {
        let other = wiring.install.get(*kind, namespace, name);
        let reason = format!("there already is a {} called {name}", new.kind_name());
        return Err(Obstacle::new(reason, "rename or remove that object")
            .citing(other.map(|other| Evidence::of(other, "it has that name"))));
    }
    if let Some(earlier) = earlier {
        wiring.edit(Verb::Edit, earlier, "brought up to date", because, |draft| {
            let fields = node.entries().filter(|(key, _)| *key != "metadata");
            fields.for_each(|(key, value)| draft.set(key, value.clone()));
            for (key, _) in Pending::annotations(None) {
                annotate(draft, key, node["metadata"]["annotations"][key].as_str());
            }
        });
        order(wiring, earlier, because);
        return Ok(());
    }
    annotate(&mut node, PROVIDER_ANNOTATION, node!(wiring.config.provider).as_str());
    for (key, value) in ordering(wiring, namespace, &node["spec"]) {
        annotate(&mut node, key, value.as_deref());
    }
    stamp(wiring.config, &mut node);
    wiring.changes.add(verb, node, beside, description, because);
    Ok(())
}

/// Has an object of an earlier run applied no later than the pods that wait for it.
fn order(wiring: &mut Wiring, earlier: &Object, because: &Conclusion) {
    let (ordering, given) =
        (ordering(wiring, earlier.namespace, earlier.spec()), &wiring.config.annotations);
    wiring.edit(Verb::Edit, earlier, "is applied no later than the pods", because, |draft| {
        let own = ordering.iter().filter(|(key, _)| !given.contains_key(*key));
        own.for_each(|(key, value)| annotate(draft, key, value.as_deref()));
    });
}

/// The hook and sync-wave annotations that get an object with this `spec` applied in time.
fn ordering(wiring: &Wiring, namespace: &str, spec: &Node) -> [(&'static str, Option<String>); 4] {
    let all = wiring.involved.iter().chain(&wiring.waiting).map(|&id| &wiring.install[id]);
    let runs = |it: &&Object| Kind::WORKLOADS.contains(&it.kind) && !wiring.changes.is_removed(it);
    let pods: Vec<_> = all.filter(runs).collect();
    // A CA can go a wave early only with its signer, and a vendor's signer stays in its wave.
    let is_signed =
        || wiring.changes.is_claimed(Kind::Issuer, namespace, spec["issuerRef"]["name"].text());
    let goes_first = spec.get("selfSigned").is_some() || (spec["isCA"].is_true() && is_signed());
    ordering::annotations(&pods, wiring.terms.last_sync_step.filter(|_| goes_first))
}

/// The object of this identity, if an earlier run emitted it and it is still there.
pub fn earlier<'a>(
    wiring: &Wiring<'_, 'a>,
    kind: Kind,
    namespace: &str,
    name: &str,
) -> Option<&'a Object<'a>> {
    wiring.install.own(kind, namespace, name).filter(|own| !wiring.changes.is_removed(own))
}

/// Keeps an object of an earlier run from being pruned, and has it applied no later than the pods.
pub fn carry_on(wiring: &mut Wiring, earlier: &Object, because: &Conclusion) {
    wiring.changes.claim(earlier.kind, earlier.namespace, earlier.name);
    order(wiring, earlier, because);
}

/// Whether the output has an object of this identity that `emit` may not replace.
pub fn is_taken(wiring: &Wiring, kind: Kind, namespace: &str, name: &str) -> bool {
    let other = wiring.install.get(kind, namespace, name);
    other.is_some_and(|other| keeps(wiring, other))
        || wiring.changes.is_claimed(kind, namespace, name)
}

/// Whether `object` stays and keeps its name. A group may reuse the names of its own output.
fn keeps(wiring: &Wiring, object: &Object) -> bool {
    !(wiring.changes.is_removed(object) || (object.is_own() && wiring.has_servers))
}

/// `name`, or a variant of it if an object of one of these kinds has it.
pub fn free_name(wiring: &Wiring, kinds: &[Kind], namespace: &str, name: String) -> String {
    let is_secret_in_use = || {
        let Facts { issuance, secrets, .. } = wiring.facts;
        let supplies = |it: &Supplier| it.writes == Answer::Yes && keeps(wiring, it.object);
        issuance.writers(namespace, &name).iter().any(|writer| keeps(wiring, writer.object))
            || !secrets.volumes(namespace, &name).is_empty()
            || secrets.suppliers(namespace, &name).iter().any(supplies)
    };
    let is_taken = kinds.iter().any(|&kind| {
        is_taken(wiring, kind, namespace, &name) || (kind == Kind::Secret && is_secret_in_use())
    });
    if is_taken { format!("{name}-certwire") } else { name }
}
