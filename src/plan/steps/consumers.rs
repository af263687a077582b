//! Points consumers at the new CA.

use crate::change::{Verb, annotate, set_sync_option};
use crate::diagnostic::{Attempt, Conclusion, Evidence};
use crate::k8s::{Call, Consumer, INJECT_CA_FROM, Kind};
use crate::plan::engine::own;
use crate::plan::engine::wiring::Wiring;
use crate::plan::provider::leaf::fill;
use crate::topology::Server;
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

/// Has `consumer` trust the new CA, and verify its server.
pub fn trust(wiring: &mut Wiring, consumer: &Consumer, trust: &Trust) {
    let (topology, object) = (wiring.topology, consumer.object);
    let Some(because) = topology.servers_of(consumer).next().map(|server| &server.endpoint.serves)
    else {
        return;
    };
    let description = trust
        .source()
        .map_or("has no injector".into(), |source| format!("takes its CA from {source}"));
    wiring.edit(Verb::Annotate, object, &description, because, |draft| {
        annotate(draft, INJECT_CA_FROM, trust.source());
        for (key, _) in consumer.injectors().filter(|(key, _)| *key != INJECT_CA_FROM) {
            annotate(draft, key, None);
        }
    });
    follow_services(wiring, consumer, because);
    if consumer.is_beta() {
        let version = &object.node["apiVersion"];
        let message =
            format!("{object} is {}, which Kubernetes has not served since 1.22", version.text());
        wiring.report.warn(message, "convert it to v1", None);
    }
    verify(wiring, consumer, because);
    let Trust::Bundle(bundle) = trust else { return };
    wiring.edit(Verb::Annotate, object, "has the CA in caBundle", because, |draft| {
        for call in &consumer.calls {
            draft.at_mut(&call.path).set("caBundle", bundle.as_str());
        }
    });
}

/// Corrects references that a rename or an unfilled placeholder has left behind.
pub fn follow_services(wiring: &mut Wiring, consumer: &Consumer, because: &Conclusion) {
    wiring.edit(Verb::Edit, consumer.object, "names its Service", because, |draft| {
        for call in &consumer.calls {
            let stale = call.service.as_ref().filter(|reference| reference.stale);
            if let Some(service) = stale.and_then(|reference| reference.object) {
                let reference = draft.at_mut(&call.path).entry("service");
                reference.set("name", service.name);
                reference.set("namespace", service.namespace);
            }
        }
    });
}

/// Drops `insecureSkipTLSVerify`, beside which no CA is ever injected.
pub fn verify(wiring: &mut Wiring, consumer: &Consumer, because: &Conclusion) {
    for call in consumer.calls.iter().filter(|call| call.skips_verification()) {
        wiring.edit(Verb::Annotate, consumer.object, "verifies its server", because, |draft| {
            draft.at_mut(&call.path).remove("insecureSkipTLSVerify")
        });
    }
}

/// Deletes each `caBundle` in an install that is on cert-manager already.
pub fn drop_bundles(wiring: &mut Wiring, consumer: &Consumer, because: &Conclusion) {
    if !wiring.config.keep_ca_bundle && consumer.calls.iter().any(Call::has_real_bundle) {
        warn_about_cut_over(wiring, consumer);
    }
    delete_bundles(wiring, consumer, because, &|_| true);
}

/// Hands over to cainjector each `caBundle` of the calls that `is_due` picks, on a cluster where
/// the field holds the old CA.
pub fn release_bundles(wiring: &mut Wiring, consumer: &Consumer, is_due: &dyn Fn(&Call) -> bool) {
    let Some(server) = wiring.topology.servers_of(consumer).next() else { return };
    let has_old_ca = !consumer.calls.iter().any(Call::skips_verification);
    if delete_bundles(wiring, consumer, &server.endpoint.serves, is_due) && has_old_ca {
        // Client-side apply would delete the live field, with both CAs in it.
        let description = "is applied server-side by Argo CD, which keeps the live caBundle";
        let edit = |draft: &mut Node| set_sync_option(draft, "ServerSideApply", "true");
        wiring.edit(Verb::Annotate, consumer.object, description, &server.endpoint.serves, edit);
    }
}

/// Gives an APIService that is not verified yet an empty `caBundle`. A revert to this stage then
/// clears the injected one, beside which the API server would refuse `insecureSkipTLSVerify`.
pub fn claim_bundle(wiring: &mut Wiring, consumer: &Consumer) {
    let Some(server) = wiring.topology.servers_of(consumer).next() else { return };
    let description = "has an empty caBundle, so that the next stage can be reverted";
    wiring.edit(Verb::Annotate, consumer.object, description, &server.endpoint.serves, |draft| {
        consumer.calls.iter().for_each(|call| draft.at_mut(&call.path).set("caBundle", ""))
    });
}

/// Deletes each `caBundle` that `is_due`, and says whether there was one. A blank one goes too, since
/// it would wipe the injected CA at every apply.
fn delete_bundles(
    wiring: &mut Wiring,
    consumer: &Consumer,
    because: &Conclusion,
    is_due: &dyn Fn(&Call) -> bool,
) -> bool {
    let is_kept = |call: &&Call| wiring.config.keep_ca_bundle && call.has_real_bundle();
    let bundled = consumer.calls.iter().filter(|call| call.node.get("caBundle").is_some());
    let (kept, going): (Vec<_>, Vec<_>) = bundled.filter(|call| is_due(call)).partition(is_kept);
    if !kept.is_empty() {
        let message = "`keepCaBundle` kept the old CA bundles, and each apply of them briefly \
            wipes the injected CA";
        let help = "turn it off once every pod serves the new certificate";
        wiring.report.warn(message.into(), help, None);
    }
    let description = "leaves caBundle to cainjector";
    wiring.edit(Verb::Annotate, consumer.object, description, because, |draft| {
        going.iter().for_each(|call| _ = draft.at_mut(&call.path).remove("caBundle"))
    });
    !going.is_empty()
}

fn warn_about_cut_over(wiring: &mut Wiring, consumer: &Consumer) {
    let Some(server) = wiring.topology.servers_of(consumer).next() else { return };
    let service = server.endpoint.qualified_name();
    wiring.report.warn(
        format!(
            "the old CA bundle for {service} is dropped; on a live cluster, \
            calls fail until its pods serve the new certificate"
        ),
        "for the one release that cuts a live cluster over, set `keepCaBundle: true`",
        None,
    );
}

/// Adds the consumers that a removed deployer used to create at run time.
pub fn generate(wiring: &mut Wiring, server: &Server, trust: &Trust) -> Attempt {
    let Some(recipe) = server.endpoint.recipe else { return Ok(()) };
    for template in &recipe.consumers {
        let mut object = Node::from(filled(template, server));
        annotate(&mut object, INJECT_CA_FROM, trust.source());
        if let Trust::Bundle(bundle) = trust {
            let configs = match Kind::of(object["apiVersion"].text(), object["kind"].text()) {
                Kind::ApiService => vec![object.entry("spec")],
                _ => {
                    let webhooks = object.entry("webhooks").items_mut().iter_mut();
                    webhooks.map(|webhook| webhook.entry("clientConfig")).collect()
                }
            };
            configs.into_iter().for_each(|config| config.set("caBundle", bundle.as_str()));
        }
        let evidence = Evidence::recipe(recipe, "its bootstrap creates this object at run time");
        let because =
            Conclusion::new("the removed bootstrap used to register the server", [evidence]);
        own::emit(wiring, Verb::Emit, object, "", &because)?;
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
