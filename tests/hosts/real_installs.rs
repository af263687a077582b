//! Other projects' manifests through real kustomize and kpt. They are not part of this repository,
//! so `tests/hosts/run` includes these tests only if it finds them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::flux::assert_component_equals_render;
use crate::kpt::{EXEC, IMAGE, Package};
use crate::sandbox::{Sandbox, folders};
use crate::wiring::*;
use crate::workspace::documents;

pub fn data() -> PathBuf {
    std::env::var_os("CERTWIRE_DATA").expect("CERTWIRE_DATA names the real installs' folder").into()
}

struct Case {
    input: String,
    namespace: Option<String>,
    is_wired: bool,
}

impl Case {
    fn all() -> impl Iterator<Item = Self> {
        folders(&data().join("corpus")).into_iter().map(|name| {
            let folder = data().join("corpus").join(name);
            let case = &documents(&std::fs::read_to_string(folder.join("case.yaml")).unwrap())[0];
            Self {
                input: folder.join("input.yaml").display().to_string(),
                namespace: case["source"]["namespace"].as_str().map(String::from),
                is_wired: case["expect"] == "wire",
            }
        })
    }

    fn options(&self) -> String {
        self.namespace.iter().map(|namespace| format!("--namespace {namespace}")).collect()
    }
}

fn kubeflow() -> Sandbox {
    let (sandbox, tree) = (Sandbox::new(), data().join("trees/kubeflow-1.5.1"));
    sandbox.ok(&format!("cp -RL '{}' kubeflow; chmod -R u+w kubeflow", tree.display()));
    sandbox
}

fn has_bootstrap(objects: &[Value]) -> bool {
    let mut names = objects.iter().map(name);
    names.any(|name| name.contains("cache-deployer") || name.contains("cert-generator"))
}

fn assert_emitted_names(objects: &[Value], namespace: &str, services: &[&str]) {
    let emitted = of_kind(objects, &["Issuer", "Certificate"]).into_iter().map(|object| {
        format!(
            "{} {}/{}",
            text(&object["kind"]),
            text(&object["metadata"]["namespace"]),
            name(object)
        )
    });
    let parts =
        [("Issuer", "selfsigned"), ("Certificate", "ca"), ("Issuer", "ca"), ("Certificate", "tls")];
    let expected = services.iter().flat_map(|service| {
        parts.map(|(kind, part)| format!("{kind} {namespace}/{service}-{part}"))
    });
    assert_eq!(BTreeSet::from_iter(emitted), BTreeSet::from_iter(expected));
    let hosts = dns_names(objects);
    for service in services {
        for domain in ["", ".cluster.local"] {
            assert!(hosts.contains(&*format!("{service}.{namespace}.svc{domain}")), "{hosts:?}");
        }
    }
    assert!(hosts.iter().all(|host| !host.contains('$')), "{hosts:?}");
}

#[test]
#[ignore = "needs the real installs"]
fn kubeflow_with_the_function() {
    let sandbox = kubeflow();
    assert!(has_bootstrap(&sandbox.built("kubeflow/example")));
    sandbox.function_config("kubeflow/example/certwire.yaml", json!({}));
    sandbox.append("kubeflow/example/kustomization.yaml", "transformers: [certwire.yaml]\n");

    let objects = sandbox.built("kubeflow/example");
    assert_eq!(wired_services(&objects), ["kubeflow/cache-server", "kubeflow/katib-controller"]);
    assert!(!has_bootstrap(&objects));
    assert_emitted_names(&objects, "kubeflow", &["cache-server", "katib-controller"]);
}

#[test]
#[ignore = "needs the real installs"]
fn kubeflow_in_place_changes_two_paths_and_nothing_else() {
    let sandbox = kubeflow();
    let mut expected = sandbox.snapshot("kubeflow");
    let redirected = sandbox
        .read("kubeflow/example/kustomization.yaml")
        .replace(
            "env/platform-agnostic-multi-user",
            "env/cert-manager/platform-agnostic-multi-user",
        )
        .replace("installs/katib-standalone", "installs/katib-cert-manager");
    expected.insert("example/kustomization.yaml".into(), redirected.into());
    sandbox.ok("cd kubeflow; certwire render --in-place .");
    let after = sandbox.snapshot("kubeflow");
    let differing =
        after.keys().chain(expected.keys()).find(|name| after.get(*name) != expected.get(*name));
    assert_eq!(differing, None);

    let objects = sandbox.objects("kustomize build kubeflow/example");
    assert!(!has_bootstrap(&objects));
    let hosts = BTreeSet::from(["cache-server.kubeflow.svc", "katib-controller.kubeflow.svc"]);
    assert!(dns_names(&objects).is_superset(&hosts));
}

#[test]
#[ignore = "needs the real installs"]
fn ingress_nginx_under_a_namespace_and_a_prefix() {
    let sandbox = Sandbox::new();
    sandbox.base("base", data().join("corpus/ingress-nginx-1.15.1/input.yaml").to_str().unwrap());
    let fields = json!({"resources": ["../base"], "namespace": "edge", "namePrefix": "blue-"});
    sandbox.with_function("overlay", json!({}), fields);
    let objects = sandbox.built("overlay");
    assert_eq!(wired_services(&objects), ["edge/blue-ingress-nginx-controller-admission"]);
    assert!(of_kind(&objects, &["Job"]).is_empty());
    assert_eq!(
        name(only(of_kind(&objects, &["ServiceAccount"]), "accounts")),
        "blue-ingress-nginx"
    );
    assert_emitted_names(&objects, "edge", &["blue-ingress-nginx-controller-admission"]);
}

#[test]
#[ignore = "needs the real installs"]
fn the_component_equals_render() {
    for case in Case::all().filter(|case| case.is_wired) {
        assert_component_equals_render(&Sandbox::new(), &case.input, &case.options());
    }
}

/// kpt drops `annotations` that are empty once it has taken its own away.
fn without_empty_annotations(mut objects: Vec<Value>) -> Vec<Value> {
    for metadata in objects.iter_mut().filter_map(|object| object["metadata"].as_object_mut()) {
        metadata
            .retain(|key, value| key != "annotations" || !(value.is_null() || *value == json!({})));
    }
    objects
}

fn assert_kpt_equals_render(sandbox: Sandbox, [runtime, function]: [&str; 2]) {
    let package = Package::in_sandbox(sandbox);
    for case in Case::all() {
        package.ok("rm -r package");
        package.write("package/install.yaml", &package.read(&case.input));
        let mut step = json!({runtime: function});
        if let Some(namespace) = &case.namespace {
            step["configMap"] = json!({"namespace": namespace});
        }
        package.pipeline(json!({"mutators": [step]}));
        package.render().exits(0);

        let rendered =
            package.objects(&format!("certwire render {} {}", case.options(), case.input));
        let [in_package, rendered] = [package.manifests(), rendered].map(without_empty_annotations);
        assert_same_objects(&in_package, &rendered);
        let results = package.results();
        assert!(!case.is_wired || !results.is_empty());
        for result in results {
            let message = text(&result["message"]);
            assert!(!message.contains('\n') && !message.contains("\\n"), "{message}");
            assert_eq!(result["resourceRef"].is_object(), result["file"].is_object(), "{result}");
        }
    }
}

#[test]
#[ignore = "needs the real installs"]
fn kpt_with_the_binary_equals_render() {
    assert_kpt_equals_render(Sandbox::new(), EXEC);
}

#[test]
#[ignore = "needs the real installs"]
fn kpt_with_the_image_equals_render() {
    assert_kpt_equals_render(Sandbox::with_image(), IMAGE);
}
