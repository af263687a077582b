//! Judges a build as a cluster would: consumer, Service, pod, Secret, Certificate, Issuer, CA.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

pub fn of_kind<'a>(objects: &'a [Value], kinds: &[&str]) -> Vec<&'a Value> {
    objects.iter().filter(|object| kinds.contains(&text(&object["kind"]))).collect()
}

#[track_caller]
pub fn only<'a>(candidates: impl IntoIterator<Item = &'a Value>, what: &str) -> &'a Value {
    let candidates: Vec<_> = candidates.into_iter().collect();
    assert_eq!(candidates.len(), 1, "the number of {what}");
    candidates[0]
}

/// Asserts that two outputs hold the same objects, in any order.
#[track_caller]
pub fn assert_same_objects(left: &[Value], right: &[Value]) {
    let (left, right) = (by_identity(left), by_identity(right));
    assert_eq!(Vec::from_iter(left.keys()), Vec::from_iter(right.keys()));
    left.iter().for_each(|(identity, object)| assert_eq!(*object, right[identity], "{identity:?}"));
}

fn by_identity(objects: &[Value]) -> BTreeMap<[&str; 4], &Value> {
    let entries = objects.iter().map(|object| {
        (
            [text(&object["apiVersion"]), text(&object["kind"]), namespace(object), name(object)],
            object,
        )
    });
    let found: BTreeMap<_, _> = entries.collect();
    assert_eq!(found.len(), objects.len(), "an object occurs twice");
    found
}

pub fn client_configs(object: &Value) -> Vec<&Value> {
    match text(&object["kind"]) {
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            list(&object["webhooks"]).iter().map(|webhook| &webhook["clientConfig"]).collect()
        }
        "APIService" => vec![&object["spec"]],
        "CustomResourceDefinition" => {
            object.pointer("/spec/conversion/webhook/clientConfig").into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// Asserts that every call from the API server would verify, and returns the Services called, as
/// `namespace/name` and sorted.
pub fn wired_services(objects: &[Value]) -> Vec<String> {
    wired_services_in(objects, "default")
}

/// The same, where objects with no namespace go to `default`.
pub fn wired_services_in(objects: &[Value], default: &str) -> Vec<String> {
    let mut services = BTreeSet::new();
    for consumer in objects {
        for config in client_configs(consumer) {
            let [home, service] = ["namespace", "name"].map(|key| text(&config["service"][key]));
            let is_local = |object: &&Value| {
                object["metadata"]["namespace"].as_str().unwrap_or(default) == home
            };
            let local = Namespace(objects.iter().filter(is_local).collect());
            let leaf = local.leaf_of(service);
            let host = format!("{service}.{home}.svc");
            assert!(list(&leaf["spec"]["dnsNames"]).contains(&host.into()), "{leaf}");
            assert!(list(&leaf["spec"]["usages"]).contains(&"server auth".into()), "{leaf}");

            let secret = &local.issuer_of(leaf)["spec"]["ca"]["secretName"];
            let ca = only(
                local.all("Certificate").filter(|ca| ca["spec"]["secretName"] == *secret),
                "CAs",
            );
            assert_eq!(ca["spec"]["isCA"], true);
            assert!(local.issuer_of(ca)["spec"]["selfSigned"].is_object());

            let injected = &consumer["metadata"]["annotations"]["cert-manager.io/inject-ca-from"];
            assert_eq!(*injected, format!("{home}/{}", name(ca)));
            assert_eq!(config.get("caBundle").or(config.get("insecureSkipTLSVerify")), None);
            services.insert(format!("{home}/{service}"));
        }
    }
    services.into_iter().collect()
}

struct Namespace<'a>(Vec<&'a Value>);

impl<'a> Namespace<'a> {
    fn all(&self, kind: &str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().copied().filter(move |object| object["kind"] == kind)
    }

    fn named(&self, kind: &str, wanted: &str) -> &'a Value {
        only(self.all(kind).filter(|object| name(object) == wanted), &format!("{kind} {wanted}"))
    }

    fn issuer_of(&self, certificate: &Value) -> &'a Value {
        self.named("Issuer", text(&certificate["spec"]["issuerRef"]["name"]))
    }

    /// The Certificate whose Secret the Service's pods mount.
    fn leaf_of(&self, service: &str) -> &'a Value {
        let selector = self.named("Service", service)["spec"]["selector"].as_object().unwrap();
        let pods = self.all("Deployment").map(|workload| &workload["spec"]["template"]);
        let selected = pods.filter(|pod| {
            selector.iter().all(|(key, value)| pod["metadata"]["labels"][key] == *value)
        });
        let pod = &only(selected, &format!("workloads behind {service}"))["spec"];
        let mounts =
            list(&pod["containers"]).iter().flat_map(|container| list(&container["volumeMounts"]));
        let mounted: Vec<_> = mounts.map(|mount| &mount["name"]).collect();
        let volumes =
            list(&pod["volumes"]).iter().filter(|volume| mounted.contains(&&volume["name"]));
        let secrets: Vec<_> =
            volumes.filter_map(|volume| volume.pointer("/secret/secretName")).collect();
        let leaves =
            self.all("Certificate").filter(|leaf| secrets.contains(&&leaf["spec"]["secretName"]));
        only(leaves, &format!("Certificates mounted behind {service}"))
    }
}

pub fn dns_names(objects: &[Value]) -> BTreeSet<&str> {
    let certificates = of_kind(objects, &["Certificate"]).into_iter();
    certificates.flat_map(|certificate| list(&certificate["spec"]["dnsNames"])).map(text).collect()
}

/// Asserts that each binding's role and ServiceAccounts are there, Kubernetes' own roles aside.
pub fn assert_no_dangling_binding(objects: &[Value]) {
    let present: BTreeSet<_> = objects
        .iter()
        .map(|object| (text(&object["kind"]), namespace(object), name(object)))
        .collect();
    for binding in of_kind(objects, &["RoleBinding", "ClusterRoleBinding"]) {
        let home = namespace(binding);
        for subject in of_kind(list(&binding["subjects"]), &["ServiceAccount"]) {
            let home = subject["namespace"].as_str().unwrap_or(home);
            assert!(
                present.contains(&("ServiceAccount", home, text(&subject["name"]))),
                "{binding}"
            );
        }
        let [kind, role] = ["kind", "name"].map(|key| text(&binding["roleRef"][key]));
        let home = if kind == "Role" { home } else { "" };
        assert!(role.starts_with("system:") || present.contains(&(kind, home, role)), "{binding}");
    }
}
