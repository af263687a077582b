//! Points consumers at the new CA.

use super::leaf::fill;
use super::wiring::Wiring;
use crate::k8s::Kind;
use crate::obstacle::Obstacle;
use crate::plan::annotate;
use crate::topology::{Consumer, INJECT_CA_FROM, Maker, Server};
use crate::yaml::Node;

/// How consumers come by the CA.
pub enum Trust {
    /// cainjector copies it from this `namespace/name` of a Certificate.
    InjectFrom(String),
    /// It is written out, in base64.
    Bundle(String),
}

impl Trust {
    fn source(&self) -> Option<&str> {
        match self {
            Self::InjectFrom(source) => Some(source),
            Self::Bundle(_) => None,
        }
    }
}

pub fn trust<'a>(wiring: &mut Wiring<'_, 'a>, consumer: &Consumer<'a>, trust: &Trust) {
    let draft = wiring.change.edit(consumer.object);
    annotate(draft, INJECT_CA_FROM, trust.source());
    for (key, _) in consumer.injectors().filter(|(key, _)| *key != INJECT_CA_FROM) {
        annotate(draft, key, None);
    }
    follow_services(draft, consumer);
    if consumer.is_beta() {
        let object = consumer.object;
        wiring.warn(
            format!(
                "{object} is {}, which Kubernetes has not served since 1.22",
                object.node["apiVersion"].text()
            ),
            "convert it to v1",
        );
    }
    verify(wiring, consumer);
    let Trust::Bundle(bundle) = trust else { return drop_bundles(wiring, consumer) };
    for call in &consumer.calls {
        wiring.change.edit(consumer.object).at_mut(&call.path).set("caBundle", bundle.as_str());
    }
    let renewal = wiring
        .topology
        .servers_of(consumer)
        .all(|server| matches!(server.maker, Maker::Offline(_)));
    if !renewal
        && !wiring.config.keep_ca_bundle
        && consumer.calls.iter().any(|call| call.has_real_bundle())
    {
        warn_about_cut_over(wiring, consumer);
    }
}

/// Corrects references that a rename or an unfilled placeholder has left behind.
pub fn follow_services(draft: &mut Node, consumer: &Consumer) {
    for call in &consumer.calls {
        if let Some(service) = call.service.as_ref().filter(|it| it.stale).and_then(|it| it.object)
        {
            let reference = draft.at_mut(&call.path).entry("service");
            reference.set("name", service.name);
            reference.set("namespace", service.namespace);
        }
    }
}

/// Drops `insecureSkipTLSVerify`, beside which no CA is ever injected.
pub fn verify(wiring: &mut Wiring, consumer: &Consumer) {
    for call in consumer.calls.iter().filter(|call| call.skips_verification()) {
        wiring.mend(consumer.object, "verifies its server", |draft| {
            _ = draft.at_mut(&call.path).remove("insecureSkipTLSVerify")
        });
    }
}

/// Deletes each `caBundle`. A blank one would wipe the injected CA at every apply.
pub fn drop_bundles(wiring: &mut Wiring, consumer: &Consumer) {
    for call in consumer.calls.iter().filter(|call| call.node.get("caBundle").is_some()) {
        let real = call.has_real_bundle();
        if real && wiring.config.keep_ca_bundle {
            wiring.warn(
                "`keepCaBundle` kept the old CA bundles, and each apply of them \
                 briefly wipes the injected CA"
                    .into(),
                "turn it off once every pod serves the new certificate",
            );
            continue;
        }
        wiring.change.edit(consumer.object).at_mut(&call.path).remove("caBundle");
        if real {
            warn_about_cut_over(wiring, consumer);
        }
    }
}

fn warn_about_cut_over(wiring: &mut Wiring, consumer: &Consumer) {
    let service =
        wiring.topology.servers_of(consumer).next().map(Server::qualified_name).unwrap_or_default();
    wiring.warn(
        format!(
            "the old CA bundle for {service} is dropped; on a live cluster, \
            calls fail until its pods serve the new certificate"
        ),
        "for the one release that cuts a live cluster over, set `keepCaBundle: true`",
    );
}

/// Adds the consumers that a removed deployer used to create at run time.
pub fn generate(wiring: &mut Wiring, server: &Server, trust: &Trust) -> Result<(), Obstacle> {
    for template in server.recipe.into_iter().flat_map(|recipe| &recipe.consumers) {
        let mut object = Node::from(filled(template, server));
        annotate(&mut object, INJECT_CA_FROM, trust.source());
        if let Trust::Bundle(bundle) = trust {
            let configs = match Kind::of(object["apiVersion"].text(), object["kind"].text()) {
                Kind::ApiService => vec![object.entry("spec")],
                _ => object
                    .entry("webhooks")
                    .items_mut()
                    .iter_mut()
                    .map(|it| it.entry("clientConfig"))
                    .collect(),
            };
            configs.into_iter().for_each(|config| config.set("caBundle", bundle.as_str()));
        }
        wiring.say(
            "added",
            format!("{} {}", object["kind"].text(), object["metadata"]["name"].text()),
        );
        wiring.add_object(object)?;
    }
    Ok(())
}

fn filled(template: &serde_json::Value, server: &Server) -> serde_json::Value {
    use serde_json::Value;
    match template {
        Value::String(text) => fill(text, server).into(),
        Value::Array(items) => items.iter().map(|item| filled(item, server)).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, value)| (key.clone(), filled(value, server))).collect()
        }
        other => other.clone(),
    }
}
