//! What Flux users commit: files changed in place, overlay paths and Components, built with no
//! plugin.

use serde_json::json;

use crate::sandbox::{CERTGEN, Sandbox, example_installs};
use crate::wiring::*;
use crate::workspace::documents;

const RENDER: &str = "certwire render --config examples/flux/certwire.yaml";
const REPO: &str = "examples/flux/repo";

/// Makes `overlay`, a kustomization of `base` and the Component generated for it, and builds it.
fn build_component(sandbox: &Sandbox, install: &str, options: &str) -> String {
    sandbox.base("base", install);
    sandbox.ok(&format!("certwire overlay {options} {install} --output component"));
    sandbox.kustomization(
        "overlay",
        json!({"resources": ["../base"], "components": ["../component"]}),
    );
    sandbox.ok("kustomize build overlay")
}

pub fn assert_component_equals_render(sandbox: &Sandbox, install: &str, options: &str) {
    let built = build_component(sandbox, install, options);
    // Through kustomize too, which normalises what it reads.
    sandbox.ok(&format!("certwire render {options} {install} > rendered.yaml"));
    sandbox.base("rendered", "rendered.yaml");
    assert_same_objects(&documents(&built), &sandbox.objects("kustomize build rendered"));
    assert!(built != sandbox.ok("kustomize build base"), "nothing was wired");
}

#[test]
fn in_place_the_app_builds_and_then_has_no_diff() {
    let sandbox = Sandbox::new();
    let (before, diff) = (sandbox.snapshot(REPO), format!("{RENDER} --diff {REPO}"));
    assert!(sandbox.sh(&diff).exits(1).stdout.contains("+kind: Certificate"));
    assert_eq!(sandbox.snapshot(REPO), before);

    sandbox.ok(&format!("{RENDER} --in-place {REPO}"));
    let objects = sandbox.objects(&format!("kustomize build {REPO}/apps/bakery"));
    assert_eq!(wired_services(&objects), ["bakery/webhook"]);
    assert!(of_kind(&objects, &["Job"]).is_empty());
    assert_eq!(sandbox.ok(&diff), "");
}

#[test]
fn only_the_overlay_path_changes_in_the_flux_kustomizations() {
    let (sandbox, apps) = (Sandbox::new(), format!("{REPO}/clusters/production/apps.yaml"));
    let before = sandbox.read(&apps);
    sandbox.ok(&format!("{RENDER} --in-place {REPO}"));
    assert_ne!(sandbox.read(&apps), before);
    assert_eq!(sandbox.read(&apps), before.replace("./deploy/standalone", "./deploy/cert-manager"));
}

#[test]
fn the_component_equals_render() {
    for install in example_installs() {
        assert_component_equals_render(&Sandbox::new(), &install, "");
    }
}

#[test]
fn a_rename_in_the_base_fails_the_build() {
    let sandbox = Sandbox::new();
    build_component(&sandbox, CERTGEN, "");
    for (old, new) in [
        ("Deployment\nmetadata:\n  name: webhook", "Deployment\nmetadata:\n  name: renamed"),
        ("name: tls\n", "name: renamed\n"),
        ("name: certgen-create", "name: renamed"),
    ] {
        sandbox.base("base", CERTGEN);
        sandbox.replace("base/install.yaml", old, new);
        sandbox.ok("kustomize build base");
        assert_eq!(sandbox.sh("kustomize build overlay").exits(1).stdout, "", "{old}");
    }
}

#[test]
fn a_shifted_list_entry_fails_the_build() {
    let sandbox = Sandbox::new();
    build_component(&sandbox, CERTGEN, "");
    let shifted = "      volumes:\n        - {name: other, secret: {secretName: other}}\n";
    sandbox.replace("base/install.yaml", "      volumes:\n", shifted);
    sandbox.ok("kustomize build base");
    sandbox.sh("kustomize build overlay").exits(1).says(&["test"]);
}
