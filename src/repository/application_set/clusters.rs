//! The clusters that Argo CD knows: those whose Secrets are in the repository, or else one of which
//! nothing is known.

use serde_json::{Value, json};

use crate::repository::cluster;
use crate::repository::item::Item;
use crate::yaml::{self, Node};

/// How the stand-in for a fact of an unknown cluster starts. It is a valid name, so that it builds.
pub const UNKNOWN: &str = "unknown--";
/// It ends a stand-in, which a template may join to other text.
const END: &str = "--x";
const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

/// The `metadata` of the Secret that `node` is or, as a SealedSecret or ExternalSecret, makes.
fn secret_metadata(node: &Node) -> Option<&Node> {
    let spec = &node["spec"];
    let all = [node, &spec["template"], &spec["target"]["template"]].map(|it| &it["metadata"]);
    all.into_iter().find(|metadata| metadata["labels"][SECRET_TYPE].text() == "cluster")
}

pub fn is_cluster_secret(node: &Node) -> bool {
    node["kind"].text().ends_with("Secret") && secret_metadata(node).is_some()
}

/// The parameters of the cluster that `secret` registers.
pub fn known(secret: &Item) -> Value {
    let (data, none) = (cluster::data(secret), Node::default());
    let field = |key: &str| data.get(key).cloned().flatten();
    let metadata = secret_metadata(&secret.node).unwrap_or(&none);
    let unread = |key: &str| stand_in(&format!("{}-{key}", secret.name()));
    let name = field("name").unwrap_or_else(|| unread("name"));
    let server = field("server").unwrap_or_else(|| unread("server"));
    let mut parameters =
        named(&name, &server, metadata["labels"].to_json(), metadata["annotations"].to_json());
    parameters["project"] = field("project").unwrap_or_default().into();
    parameters
}

/// The cluster that Argo CD runs in, which needs no Secret.
pub fn own() -> Value {
    named("in-cluster", "https://kubernetes.default.svc", json!({}), json!({}))
}

/// A cluster with a stand-in for each label and annotation that `set` asks for.
pub fn unknown(set: &Item) -> Value {
    let text = yaml::flow(set.spec());
    let mapping = |field: &str| {
        // The key follows a dot or, in `index`, stands in quotes.
        let is_in_key = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
        let uses =
            text.split(field).skip(1).map(|rest| rest.trim_start_matches(['.', ' ', '\\', '"']));
        let keys = uses.filter_map(|rest| rest.split(|c| !is_in_key(c)).next());
        Value::from_iter(keys.map(|key| (key, stand_in(key))))
    };
    let (labels, annotations) = (mapping("metadata.labels"), mapping("metadata.annotations"));
    let mut parameters = named(&stand_in("cluster"), &stand_in("server"), labels, annotations);
    parameters["project"] = stand_in("project").into();
    parameters
}

fn named(name: &str, server: &str, labels: Value, annotations: Value) -> Value {
    json!({
        "name": name,
        "nameNormalized": normalized(name),
        "server": server,
        "metadata": {"labels": labels, "annotations": annotations},
    })
}

pub fn normalized(name: &str) -> String {
    let name = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    name.trim_matches(['-', '.']).into()
}

/// Short, since a release's name may have only 53 characters.
fn stand_in(key: &str) -> String {
    let key = normalized(key).replace('.', "-");
    let words: Vec<_> = key.split('-').filter(|word| !word.is_empty()).collect();
    format!("{UNKNOWN}{}{END}", words[words.len().saturating_sub(2)..].join("-"))
}

/// The stand-ins in `text`.
pub fn stand_ins(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.match_indices(UNKNOWN).map(|(start, _)| &text[start..]);
    starts.filter_map(|rest| {
        Some(&rest[..rest[UNKNOWN.len()..].find(END)? + UNKNOWN.len() + END.len()])
    })
}
