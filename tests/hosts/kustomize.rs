//! certwire as an exec function of `kustomize build`, and as a legacy plugin of kubectl.

use serde_json::{Value, json};

use crate::sandbox::{CERTGEN, Sandbox};
use crate::wiring::*;
use crate::workspace::documents;

/// Each example with its Service's namespace and name.
const SERVICES: [[&str; 3]; 4] = [
    ["certgen-job", "bakery", "webhook"],
    ["cache-deployer", "pipelines", "cache-server"],
    ["aggregated-api", "weather", "forecasts"],
    ["conversion-webhook", "library", "converter"],
];
/// kustomize does not rename the Service in a CRD's conversion, so the last example is left out.
const RENAMABLE: &[[&str; 3]] = SERVICES.split_at(3).0;

/// `base` holds the example's install, and `overlay` runs certwire on it with `spec`.
fn layered(example: &str, spec: Value, mut fields: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.base("base", &format!("examples/{example}/install.yaml"));
    fields["resources"] = json!(["../base"]);
    sandbox.with_function("overlay", spec, fields);
    sandbox
}

#[test]
fn the_first_example_loses_its_jobs_and_says_so() {
    let run = Sandbox::new().build("examples/certgen-job").exits(0);
    let objects = documents(&run.stdout);
    assert_eq!(wired_services(&objects), ["bakery/webhook"]);
    assert!(objects.iter().all(|object| !name(object).contains("certgen")));
    assert!(run.stderr.contains("bakery/webhook"));
}

#[test]
fn the_function_gives_what_render_gives() {
    for [example, namespace, service] in SERVICES {
        let sandbox = layered(example, json!({}), json!({}));
        let objects = sandbox.built("overlay");
        assert_eq!(wired_services(&objects), [format!("{namespace}/{service}")]);
        assert_same_objects(&objects, &sandbox.objects("certwire render base/install.yaml"));
    }
}

#[test]
fn names_follow_a_rename_in_the_same_layer() {
    for [example, _, service] in RENAMABLE {
        let rename = json!({"namespace": "moved", "namePrefix": "p-"});
        let objects = layered(example, json!({}), rename).built("overlay");
        assert_eq!(wired_services(&objects), [format!("moved/p-{service}")]);
        assert_eq!(of_kind(&objects, &["Deployment", "Job"]).len(), 1);
        assert_no_dangling_binding(&objects);
    }
}

#[test]
fn a_kubebuilder_project_needs_no_replacements() {
    let objects = Sandbox::new().built("examples/kubebuilder/config/default");
    assert_eq!(wired_services(&objects), ["orchard-system/orchard-webhook-service"]);
}

#[test]
fn the_markers_of_a_metrics_certificate_and_its_monitor_are_filled_in() {
    let objects = Sandbox::new().built("examples/kubebuilder/config/metrics");
    let host = "orchard-metrics.orchard-system.svc";
    assert!(dns_names(&objects).contains(host));
    let monitor = only(of_kind(&objects, &["ServiceMonitor"]), "monitors");
    assert_eq!(monitor["spec"]["endpoints"][0]["tlsConfig"]["serverName"], host);
}

#[test]
fn an_outer_run_repairs_an_inner_one_after_a_rename() {
    for [example, _, service] in RENAMABLE {
        let sandbox = layered(example, json!({}), json!({}));
        let rename = json!({"resources": ["../overlay"], "namespace": "outer", "namePrefix": "o-"});
        sandbox.kustomization("stale", rename.clone());
        let stale = sandbox.built("stale");
        assert!(!dns_names(&stale).contains(&*format!("o-{service}.outer.svc")));

        sandbox.with_function("repaired", json!({}), rename);
        let objects = sandbox.built("repaired");
        assert_eq!(wired_services(&objects), [format!("outer/o-{service}")]);
        let hosts = dns_names(&objects);
        let is_new = |host: &&str| host.contains(".outer.svc") || *host == format!("o-{service}");
        assert!(hosts.iter().all(is_new), "{hosts:?}");
        assert_no_dangling_binding(&objects);
        assert_eq!(objects.len(), stale.len());
    }
}

#[test]
fn a_second_run_or_a_check_leaves_a_wired_install_as_it_is() {
    let sandbox = Sandbox::new();
    let once = sandbox.build("examples/certgen-job").exits(0).stdout;
    for spec in [json!({}), json!({"mode": "check"})] {
        sandbox.with_function("again", spec, json!({"resources": ["../examples/certgen-job"]}));
        assert_eq!(sandbox.build("again").exits(0).stdout, once);
    }
}

#[test]
fn under_generators_it_says_to_use_transformers() {
    let sandbox = Sandbox::new();
    sandbox.function_config("app/certwire.yaml", json!({}));
    sandbox.kustomization("app", json!({"generators": ["certwire.yaml"]}));
    sandbox.build("app").exits(1).says(&["`transformers:`"]);
}

#[test]
fn an_unknown_key_fails_the_build_and_suggests_the_right_one() {
    let sandbox = layered("conversion-webhook", json!({"provder": "offline"}), json!({}));
    assert_eq!(sandbox.build("overlay").exits(1).says(&["provder", "provider"]).stdout, "");
}

#[test]
fn check_mode_fails_the_build_on_a_finding() {
    let sandbox = layered("certgen-job", json!({"mode": "check"}), json!({}));
    sandbox.build("overlay").exits(1).says(&["certgen-job"]);
}

#[test]
fn check_mode_changes_nothing_when_a_finding_is_tolerated() {
    let sandbox = layered("certgen-job", json!({"mode": "check", "failOn": "error"}), json!({}));
    assert_eq!(sandbox.build("overlay").exits(0).stdout, sandbox.build("base").exits(0).stdout);
}

#[test]
fn kubectl_runs_it_as_a_legacy_plugin() {
    let sandbox = Sandbox::new();
    sandbox.base("base", CERTGEN);
    sandbox.kustomization(
        "overlay",
        json!({"resources": ["../base"], "transformers": ["certs.yaml"], "namePrefix": "p-"}),
    );
    sandbox.write(
        "overlay/certs.yaml",
        "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {name: certs}\n\
         spec: {clusterDomain: example.net}\n",
    );
    let objects = sandbox.objects(
        r#"
        export KUSTOMIZE_PLUGIN_HOME=$PWD/plugins
        mkdir -p plugins/certwire.dev/v1alpha1/certwire
        ln -s "$PWD/bin/certwire" plugins/certwire.dev/v1alpha1/certwire/Certwire
        kubectl kustomize --enable-alpha-plugins overlay"#,
    );
    assert_eq!(wired_services(&objects), ["bakery/p-webhook"]);
    assert!(dns_names(&objects).contains("p-webhook.bakery.svc.example.net"));
}

#[test]
fn installs_that_share_a_namespace_keep_their_own_cas() {
    // The deployer may write any mutating configuration, yet its neighbour's is not its own.
    let sandbox = Sandbox::new();
    for example in ["cache-deployer", "offline"] {
        let mut objects = sandbox.load(&format!("examples/{example}/install.yaml"));
        objects.retain(|object| object["kind"] != "Namespace");
        sandbox.dump(&format!("app/{example}.yaml"), &objects);
    }
    let fields = json!({"resources": ["cache-deployer.yaml", "offline.yaml"], "namespace": "both"});
    sandbox.with_function("app", json!({}), fields);
    let objects = sandbox.built("app");
    assert_eq!(wired_services(&objects), ["both/cache-server", "both/defaulter"]);
    assert_eq!(of_kind(&objects, &["Certificate"]).len(), 4);
}
