//! Where a build by Flux differs from one by hand, and what comes from outside the repository.

use crate::changes::{library, releases};

const FERRY: &str = "releases/ferry.yaml";
const WEBHOOK: &str = "charts/ferry/templates/webhook.yaml";
const FROM_OUTSIDE: &str = "  postBuild:\n    substituteFrom: [{kind: Secret, name: outside}]\n";

#[test]
fn a_change_that_depends_on_a_variable_from_outside_is_not_made() {
    let workspace = releases();
    workspace.append("clusters/one/apps.yaml", FROM_OUTSIDE);
    workspace.append(FERRY, "  values:\n    suffix: ${SUFFIX:=a}\n    unused: ${OTHER}\n");
    workspace.certwire("render --diff --build .").says(&["ferry-certificates.yaml"]);

    let name = "ValidatingWebhookConfiguration\nmetadata:\n  name: ";
    workspace.replace(WEBHOOK, name, &format!("{name}x{{{{ .Values.suffix }}}}-"));
    workspace.leaves(FERRY, "render --in-place --build .", "it depends on `${SUFFIX:=a}`");
}

#[test]
fn optional_values_from_outside_are_unknown() {
    let workspace = releases();
    workspace.append(FERRY, "  valuesFrom: [{kind: Secret, name: outside, optional: true}]\n");
    workspace.leaves(FERRY, "render --in-place --build .", "the values in Secret outside");
}

#[test]
fn a_variable_with_no_value_fails_the_build() {
    let workspace = releases();
    workspace.append("clusters/one/apps.yaml", "  postBuild: {substitute: {a: b}}\n");
    workspace.append(FERRY, "  values:\n    name: ${UNSET}\n");
    workspace.certwire("check --build .").exits(1).says(&["`${UNSET}`, which has no value"]);
}

#[test]
fn a_change_must_hold_in_an_upgrade_too() {
    let workspace = releases();
    let name = "ValidatingWebhookConfiguration\nmetadata:\n  name: ";
    workspace.replace(WEBHOOK, name, &format!("{name}r{{{{ .Release.Revision }}}}-"));
    workspace.leaves(FERRY, "render --in-place --build .", "in an upgrade");
}

#[test]
fn nothing_is_written_where_flux_would_not_see_it() {
    let workspace = library();
    workspace.write(".sourceignore", "certwire*/\n");
    let before = workspace.files();
    workspace.certwire("render --in-place --build .").says(&[".sourceignore"]);
    assert_eq!(workspace.files(), before);
}

#[test]
fn values_that_would_not_roll_the_pods_are_not_taken() {
    let workspace = releases();
    let file = "../vendor/harbour/templates/";
    let chosen = r#"{{ ternary "tls" "cert" .Values.webhook.certManager.enabled }}"#;
    workspace.replace(&format!("{file}server.yaml"), chosen, "cert");
    workspace.replace(&format!("{file}certificate.yaml"), "-tls\n", "-cert\n");
    workspace.publish("../vendor/harbour");
    workspace.render().says(&["the pods of docks/harbour do not roll"]);
    assert!(!workspace.read("releases/harbour.yaml").contains("certManager"));
}

#[test]
fn a_change_by_values_is_summed_up_like_any_other() {
    releases().render().says(&["Job harbour-certgen-create", "lasts 3650 days"]);
}
