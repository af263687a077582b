//! The post-renderer plugin under real Helm.

use crate::sandbox::Sandbox;
use crate::wiring::*;

const TEMPLATE: &str = "helm template ferry examples/helm/chart --namespace docks";

fn with_plugin() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("helm plugin install ./examples/helm/plugin");
    sandbox
}

fn post_render(arguments: &[&str]) -> String {
    let arguments = arguments.iter().map(|argument| format!(" --post-renderer-args={argument}"));
    format!("{TEMPLATE} --post-renderer=certwire{}", arguments.collect::<String>())
}

#[test]
fn hook_jobs_go_and_the_report_says_so() {
    let sandbox = with_plugin();
    assert!(!of_kind(&sandbox.objects(TEMPLATE), &["Job"]).is_empty());
    let objects = sandbox.objects(&post_render(&["--namespace=docks", "--report=$PWD/report"]));
    assert_eq!(wired_services_in(&objects, "docks"), ["docks/ferry"]);
    assert!(of_kind(&objects, &["Job"]).is_empty());
    assert!(sandbox.read("report").contains("docks/ferry"));
}

#[test]
fn the_namespace_is_inferred_when_not_given() {
    let objects = with_plugin().objects(&post_render(&[]));
    assert_eq!(wired_services_in(&objects, "docks"), ["docks/ferry"]);
}

#[test]
fn an_error_fails_helm_and_reaches_the_report() {
    let sandbox = with_plugin();
    sandbox.sh(&post_render(&["--set=provder=offline", "--report=$PWD/report"])).exits(1);
    assert!(sandbox.read("report").contains("provder"));
}
