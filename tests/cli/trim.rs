//! `rbac: trim` removes what a recipe says only the rotator used, and nothing else.

use serde_json::{Value, json};

use crate::cutover::stages_with;
use crate::install::*;
use crate::run::{Run, objects, render, wired};

const TRIM: &str = "rbac: trim, recipes: [{name: Hook, match: [{image: shop/hook}], \
    rotatorVerbs: {validatingwebhookconfigurations: [update, patch]}}]";

fn rules(run: &Run) -> Value {
    run.get("ClusterRole", "hook")["rules"].clone()
}

#[test]
fn the_verbs_go_in_the_last_stage_or_in_a_later_run() {
    let before = objects(&with_rotator())["ClusterRole//hook"]["rules"].clone();
    let [_, second, last] = stages_with(&with_rotator(), TRIM);
    assert_eq!(rules(&second), before);
    assert_eq!((&rules(&last)[0], &rules(&last)[1]["verbs"]), (&before[0], &json!(["get"])));
    let kept = wired(&with_rotator(), "");
    assert_eq!(rules(&kept), before);
    assert_eq!(objects(&wired(&kept.stdout, TRIM).stdout), objects(&last.stdout));
}

#[test]
fn a_rule_about_other_resources_too_is_split() {
    let input = with_rotator().swap(
        "[validatingwebhookconfigurations]",
        "[validatingwebhookconfigurations, validatingadmissionpolicies]",
    );
    let rule = |resource: &str, verbs: &[&str]| json!({"apiGroups": ["admissionregistration.k8s.io"], "resources": [resource], "verbs": verbs});
    let rules = rules(&wired(&input, TRIM));
    assert_eq!(rules[1], rule("validatingwebhookconfigurations", &["get"]));
    assert_eq!(rules[2], rule("validatingadmissionpolicies", &["get", "update"]));
}

#[test]
fn rights_that_are_shared_broad_or_unknown_stay_with_a_warning() {
    let subject = "- {kind: ServiceAccount, name: hook, namespace: shop}\n";
    let shared =
        with_rotator().swap(subject, &format!("{subject}- {{kind: Group, name: admins}}\n"));
    for (input, spec, words) in [
        (shared, TRIM, "ClusterRole hook is not its alone"),
        (with_rotator().swap("verbs: [get, update]", "verbs: ['*']"), TRIM, "through `*`"),
        (with_rotator(), "rbac: trim", "no recipe says"),
    ] {
        let run = wired(&input, spec);
        assert_eq!(rules(run.says(&[words])), objects(&input)["ClusterRole//hook"]["rules"]);
    }
}

#[test]
fn a_server_that_publishes_its_own_bundle_keeps_its_rights() {
    let args = "[--enable-cert-rotation=false, --tls-cert-file=/tls/tls.crt, \
        --tls-private-key-file=/tls/tls.key, --tls-ca-file=/tls/ca.crt]";
    let input = base().args(args).and(SELF_SIGNED).and(&rotator_rights());
    assert_eq!(render(&input, TRIM).stdout, input);
}
