//! Lists the consumers of a cluster, and then what stands behind them in their namespaces.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use kube::api::ListParams;
use kube::core::Request;
use serde_json::{Value, json};

use super::connection::{CONCURRENCY, Cluster, describe, failure, is_valid_name};
use super::observed::Observed;
use super::resources::{
    CERTIFICATE, CONSUMERS, CRD, DEPLOYMENT, HELM_RELEASE, ISSUING, Resource, SERVING,
};
use crate::error::Result;
use crate::input::{Input, Role};
use crate::k8s::{INJECT_CA_FROM, Kind, Object, Origin, consumer, live, pending};
use crate::source::Source;
use crate::yaml::{self, Node};

/// CRDs get smaller pages, since one may take a megabyte.
const PAGE: u32 = 500;
const PAGE_OF_CRDS: u32 = 50;
const INJECTOR_LABEL: &str = "app.kubernetes.io/component=cainjector";

pub struct Listing {
    /// A source for each object, which is named after it.
    pub input: Input,
    pub observed: Observed,
    pub unlisted: Vec<Unlisted>,
}

/// A list that the API server refused.
pub struct Unlisted {
    pub kind: &'static str,
    /// Empty for all.
    pub namespace: String,
    pub reason: String,
}

/// With `only`, takes just the consumers that call into that namespace.
pub fn list(
    cluster: &Cluster,
    only: Option<&str>,
    cert_manager_namespace: &str,
    progress: &dyn Fn(&str),
) -> Result<Listing> {
    let mut lister = Lister {
        cluster,
        progress,
        nodes: Vec::new(),
        observed: Observed::default(),
        unlisted: Vec::new(),
    };
    lister.add(&CONSUMERS, &BTreeSet::from([String::new()]))?;
    lister.nodes.retain(|node| is_wanted(&view(node), only));

    let mut serving = lister.namespaces(|object| {
        consumer::written_services(object).map(|(namespace, _)| namespace).collect()
    });
    serving.retain(|namespace| only.is_none_or(|only| only == namespace));
    let mut issuing = lister.namespaces(|object| {
        let source = object.annotation(INJECT_CA_FROM).and_then(|it| it.split_once('/'));
        Vec::from_iter(source.map(|(namespace, _)| namespace))
    });
    issuing.extend(serving.iter().cloned());
    lister.add(&SERVING, &serving)?;
    lister.add(&ISSUING, &issuing)?;

    let mut homes = lister.injector_namespaces();
    homes.insert(cert_manager_namespace.into());
    lister.add(&[DEPLOYMENT], &(&homes - &serving))?;
    if lister.nodes.iter().any(|node| view(node).annotation(pending::STATE).is_some()) {
        let releases = lister.namespaces(|object| {
            Vec::from_iter(live::helm_release(object).map(|(namespace, _)| namespace))
        });
        lister.add(&[HELM_RELEASE], &releases)?;
    }
    let sources: Vec<_> = lister.nodes.iter().map(source).collect::<Result<_>>()?;
    let input = Input::built(sources.into_iter());
    Ok(Listing { input, observed: lister.observed, unlisted: lister.unlisted })
}

struct Lister<'a> {
    cluster: &'a Cluster,
    progress: &'a dyn Fn(&str),
    nodes: Vec<Node>,
    observed: Observed,
    unlisted: Vec<Unlisted>,
}

impl Lister<'_> {
    /// Lists each of `resources` in each of `namespaces`.
    fn add(&mut self, resources: &[Resource], namespaces: &BTreeSet<String>) -> Result<()> {
        let (cluster, progress) = (self.cluster, self.progress);
        let wanted = namespaces.iter().flat_map(|name| resources.iter().map(move |&it| (it, name)));
        let lists = stream::iter(wanted).map(|(resource, namespace)| async move {
            progress(&format!("listing {} {namespace}", resource.plural()));
            (resource, namespace, pages(cluster, resource, namespace, None).await)
        });
        let mut lists = lists.buffered(CONCURRENCY);
        while let Some((resource, namespace, result)) = cluster.runtime.block_on(lists.next()) {
            match result {
                Ok(nodes) => self.nodes.extend(nodes),
                // The cluster does not have the kind.
                Err(kube::Error::Api(status)) if status.code == 404 && !namespace.is_empty() => {
                    self.observed.lacks_cert_manager |= resource == CERTIFICATE;
                }
                Err(kube::Error::Api(status)) if status.code == 403 => {
                    let reason = format!("this login may not list {}", resource.plural());
                    let (kind, namespace) = (resource.kind, namespace.clone());
                    self.unlisted.push(Unlisted { kind, namespace, reason });
                    continue;
                }
                // A CRD's kind cannot be listed while its conversion webhook fails.
                Err(ref error @ kube::Error::Api(ref status))
                    if status.code != 401 && !namespace.is_empty() =>
                {
                    let (kind, namespace) = (resource.kind, namespace.clone());
                    self.unlisted.push(Unlisted { kind, namespace, reason: describe(error) });
                    continue;
                }
                Err(error) => return Err(failure(&cluster.address, &error)),
            }
            self.observed.listed.insert((resource.kind.into(), namespace.clone()));
        }
        Ok(())
    }

    /// The namespaces that `named` finds in the objects so far.
    fn namespaces(&self, named: impl for<'a> Fn(&Object<'a>) -> Vec<&'a str>) -> BTreeSet<String> {
        let consumers = self.nodes.iter().map(view).filter(|it| Kind::CONSUMERS.contains(&it.kind));
        let names = consumers.flat_map(|object| named(&object));
        names.filter(|name| is_valid_name(name)).map(String::from).collect()
    }

    /// Where cainjector runs. A login that is limited to some namespaces finds none.
    fn injector_namespaces(&self) -> BTreeSet<String> {
        let found = pages(self.cluster, DEPLOYMENT, "", Some(INJECTOR_LABEL));
        let found = self.cluster.runtime.block_on(found).unwrap_or_default();
        found.iter().map(|node| view(node).namespace.to_owned()).collect()
    }
}

async fn pages(
    cluster: &Cluster,
    resource: Resource,
    namespace: &str,
    labels: Option<&str>,
) -> kube::Result<Vec<Node>> {
    let mut parameters = ListParams {
        limit: Some(if resource == CRD { PAGE_OF_CRDS } else { PAGE }),
        label_selector: labels.map(String::from),
        ..ListParams::default()
    };
    let (request, mut nodes) = (Request::new(resource.path(namespace)), Vec::new());
    loop {
        let request = request.list(&parameters).map_err(kube::Error::BuildRequest)?;
        let page: Value = cluster.client.request(request).await?;
        let items = page["items"].as_array().into_iter().flatten();
        nodes.extend(items.map(|item| trimmed(resource, item)));
        match page["metadata"]["continue"].as_str() {
            None | Some("") => return Ok(nodes),
            Some(token) => parameters.continue_token = Some(token.into()),
        }
    }
}

/// An item of a list as a whole object, without what is large and of no use here.
fn trimmed(resource: Resource, item: &Value) -> Node {
    let mut object = json!({"apiVersion": resource.api_version, "kind": resource.kind});
    for (key, value) in item.as_object().into_iter().flatten() {
        object[key] = value.clone();
    }
    let versions = object.pointer_mut("/spec/versions").and_then(Value::as_array_mut);
    for version in versions.into_iter().flatten().filter_map(Value::as_object_mut) {
        version.shift_remove("schema");
    }
    let mut node = Node::from(object);
    if !CONSUMERS.contains(&resource) {
        node.entry("metadata").remove("managedFields");
    }
    if resource == HELM_RELEASE {
        // Its values may hold passwords.
        node.remove("spec");
    }
    node
}

fn view(node: &Node) -> Object<'_> {
    Object::new(node, Origin::default())
}

fn is_wanted(object: &Object, only: Option<&str>) -> bool {
    let mut namespaces = consumer::written_services(object).map(|(namespace, _)| namespace);
    match only {
        Some(only) => namespaces.any(|namespace| namespace == only),
        None => object.kind != Kind::CustomResourceDefinition || consumer::has_calls(object),
    }
}

/// Findings show lines of an object, so it gets a text.
fn source(node: &Node) -> Result<(Arc<Source>, Arc<Node>, Role)> {
    let source = Source::parse(view(node).resource(), yaml::document(node).into())?.into_built();
    let root = Arc::new(source.first_document().clone());
    Ok((Arc::new(source), root, Role::Found))
}
