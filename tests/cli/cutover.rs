//! Cutting a live cluster over in stages, and what the plain output says about that.

use serde_json::{Value, json};

use crate::install::*;
use crate::run::{Repo, Run, attempt, certwire, declined, documents, objects, render, wired};

const ONE_STEP: &str = "applying this in one step can fail calls";
const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

#[track_caller]
fn stages(input: &str) -> [Run; 3] {
    stages_with(input, "strict: true")
}

/// The two stages and the plain output. Asserts that each is the same whether it is made from the
/// vendor's input or from an earlier stage, and that an earlier stage undoes nothing.
#[track_caller]
pub fn stages_with(input: &str, spec: &str) -> [Run; 3] {
    let specs = ["cutover: 1", "cutover: 2", ""].map(|stage| format!("{spec}, {stage}"));
    let runs = specs.each_ref().map(|spec| wired(input, spec));
    for (from, earlier) in runs.iter().enumerate() {
        let check = certwire(&["check", "--fail-on", "error"], &earlier.stdout);
        assert_eq!(check.status, 0, "{}", check.stdout);
        for (to, spec) in specs.iter().enumerate() {
            let again = render(&earlier.stdout, spec);
            let wanted = &runs[from.max(to)].stdout;
            assert_eq!(objects(&again.stdout), objects(wanted), "{from} to {to}: {}", again.stderr);
            assert!(from == 0 || !again.stderr.contains(ONE_STEP), "{}", again.stderr);
        }
    }
    runs
}

fn pod_of(input: &str) -> Value {
    objects(input)["Deployment/shop/hook"]["spec"]["template"]["spec"].clone()
}

fn bundle(run: &Run) -> Value {
    run.webhooks()["webhooks"][0]["clientConfig"]["caBundle"].clone()
}

fn with_certgen_writing_issued_keys() -> String {
    with_certgen()
        .swap("/tls/cert,", "/tls/tls.crt,")
        .swap("/tls/key]", "/tls/tls.key]")
        .swap("args: [create,", "args: [create, --cert-name=tls.crt, --key-name=tls.key,")
}

#[test]
fn an_inline_pair_is_trusted_then_unpinned_then_replaced() {
    let input = with_inline_secret();
    let [first, second, last] = stages(&input);
    for run in [&first, &second] {
        assert_eq!((run.pod(), run.injected_from()), (pod_of(&input), json!("shop/hook-ca")));
        assert_eq!(run.get("Secret", "hook-cert"), objects(&input)["Secret/shop/hook-cert"]);
        assert_eq!(run.leaf()["secretName"], "hook-tls");
    }
    assert!(bundle(&first).is_string() && bundle(&second).is_null());
    assert_eq!(second.webhooks()["metadata"]["annotations"][SYNC_OPTIONS], "ServerSideApply=true");
    assert_eq!(last.opens("/tls/tls.key"), "hook-tls/tls.key");
    assert!(last.find("Secret", "hook-cert").is_none() && !last.stdout.contains("pending"));
    first.says(&["stage 1 of", "certwire status", "set `cutover: 2`"]);
    second.says(&["stage 2 of", "remove `cutover`"]);
    last.says(&[ONE_STEP, "`cutover: 1`"]);
}

#[test]
fn a_rotator_stops_before_the_trust_moves() {
    let blank = "data: {tls.crt: '', tls.key: ''}\n";
    let input = with_rotator().bundle("Cg==").swap(PLACEHOLDER, &format!("{PLACEHOLDER}{blank}"));
    let [first, second, last] = stages(&input);
    assert_eq!(first.container()["args"], json!(["--enable-cert-rotation=false"]));
    assert!(first.injected_from().is_null() && bundle(&first).is_null());
    first.says(&["`certwire status -n shop --set cutover=1 --wait 10m`"]);
    let secret = first.get("Secret", "hook-cert");
    assert!(secret["data"].is_null());
    assert_eq!(secret["metadata"]["annotations"][SYNC_OPTIONS], "Prune=false,ServerSideApply=true");
    assert_eq!(secret["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/prune"], "disabled");
    assert_eq!((second.pod(), second.injected_from()), (first.pod(), json!("shop/hook-ca")));
    assert_eq!(last.opens(&format!("{DEFAULT_DIR}/tls.crt")), "hook-tls/tls.crt");
    last.says(&[ONE_STEP]);
}

#[test]
fn a_job_goes_first_and_its_keys_are_remembered() {
    for (input, cert, secret) in [
        (with_certgen(), "/tls/cert", "hook-cert"),
        (with_certgen_writing_issued_keys(), "/tls/tls.crt", "hook-tls"),
    ] {
        let [first, second, last] = stages(&input);
        assert!(first.names("Job").is_empty());
        assert_eq!((first.pod(), first.injected_from()), (pod_of(&input), json!("shop/hook-ca")));
        assert_eq!(first.stdout.replace("stage-1", "stage-2"), second.stdout);
        assert_eq!(last.opens(cert), format!("{secret}/tls.crt"));
        assert_eq!(last.leaf()["ipAddresses"], json!(["10.0.0.7"]));
        assert!(!last.says(&["one step is enough"]).stderr.contains(ONE_STEP));
    }
}

#[test]
fn a_secret_that_only_the_job_tied_to_the_service_is_remembered() {
    let second = "        - {name: two, mountPath: /two}\n      volumes:\n      - {name: two, secret: {secretName: peer-cert}}\n";
    let input = with_certgen()
        .swap("--tls-cert-file=/tls/cert, --tls-private-key-file=/tls/key", "--verbose")
        .swap("      volumes:\n", second);
    let [.., last] = stages(&input);
    assert_eq!(last.opens("/tls/key"), "hook-cert/tls.key");
}

#[test]
fn the_keys_of_a_blank_secret_are_remembered() {
    let blank = format!("{PLACEHOLDER}data: {{tls.crt: '', tls.key: ''}}\n");
    let [.., last] = stages(&base().args("[--verbose]").and(&blank));
    assert_eq!(last.opens("/tls/tls.key"), "hook-tls/tls.key");
}

#[test]
fn a_removed_jobs_script_does_not_block_a_later_stage() {
    let script = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: setup, namespace: shop}\ndata:\n  run.sh: |\n    \
        openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=hook.shop.svc -keyout /tmp/k -out /tmp/c\n    \
        kubectl create secret tls hook-cert --cert=/tmp/c --key=/tmp/k\n";
    let job = job("setup", "command: [sh, /s/run.sh], volumeMounts: [{name: s, mountPath: /s}]")
        + "      volumes: [{name: s, configMap: {name: setup}}]\n";
    let [.., last] =
        stages(&base().and(&job).and(script).and(&account("setup", &[WRITES_SECRETS])));
    assert_eq!(last.opens("/tls/tls.crt"), "hook-tls/tls.crt");
}

#[test]
fn an_unverified_server_gets_the_pair_before_it_is_verified() {
    let [first, second, last] = stages(&unverified());
    let api_service = |run: &Run| run.get("APIService", "v1.shop.example.com");
    // The empty bundle clears the injected one, when stage 2 is reverted.
    assert_eq!(api_service(&first), documents(&format!("{API_SERVICE}  caBundle: ''\n"))[0]);
    assert_eq!(first.opens("/etc/certwire/hook/tls.crt"), "hook-tls/tls.crt");
    assert!(api_service(&second)["spec"]["insecureSkipTLSVerify"].is_null());
    assert_eq!(second.stdout, last.stdout);
    last.says(&[ONE_STEP]);
}

#[test]
fn a_pair_for_both_kinds_of_caller_is_trusted_then_served_then_verified() {
    let input = with_certgen_writing_issued_keys().and(API_SERVICE);
    let [first, second, last] = stages(&input);
    let skips = |run: &Run| run.stdout.contains("insecureSkipTLSVerify");
    assert_eq!((first.pod(), first.injected_from()), (pod_of(&input), json!("shop/hook-ca")));
    assert_eq!(second.opens("/tls/tls.crt"), "hook-tls/tls.crt");
    assert_eq!([&first, &second, &last].map(skips), [true, true, false]);
}

#[test]
fn a_secret_that_keeps_its_name_is_not_written_before_the_last_stage() {
    let reader = "        env: [{name: CA, valueFrom: {secretKeyRef: {name: hook-cert, key: ca.crt}}}]\n        ports:\n";
    let read = with_certgen_writing_issued_keys().swap("        ports:\n", reader);
    let secrets = stages(&read).map(|run| run.leaf()["secretName"].clone());
    assert_eq!(secrets, ["hook-tls", "hook-tls", "hook-cert"]);
    wired(&read, "")
        .says(&["will overwrite the old pair in Secret shop/hook-cert", "to roll back"]);
}

#[test]
fn a_role_that_lists_the_secret_keeps_its_name() {
    let rule = "{apiGroups: [''], resources: [secrets], resourceNames: [hook-cert], verbs: [get]}";
    let run = wired(&with_inline_secret().and(&grant("hook", &[rule])), "");
    assert_eq!(run.leaf()["secretName"], "hook-cert");
}

#[test]
fn an_immutable_secret_is_left_behind() {
    let run = wired(&(with_inline_secret() + "immutable: true\n"), "");
    assert_eq!(run.says(&["hook-cert is immutable"]).opens("/tls/tls.crt"), "hook-tls/tls.crt");
}

#[test]
fn what_cannot_be_staged_is_left_until_the_plain_output() {
    let input = with_inline_secret().and(API_SERVICE);
    declined(&input, "cutover: 1", &["`cutover` cannot stage it", "a pinned bundle"]);
    wired(&input, "").says(&[ONE_STEP, "`cutover` cannot stage it"]);
}

#[test]
fn an_upgrade_of_a_group_that_is_past_it_is_not_staged_again() {
    let input = with_inline_secret();
    let last = wired(&input, "");
    let own = last.stdout.split("---\n").filter(|it| it.contains("certwire.dev/provider"));
    let upgraded = own.fold(input, |all, document| all.and(document));
    for spec in ["cutover: 1", ""] {
        let run = wired(&upgraded, spec);
        assert_eq!(objects(&run.stdout), objects(&last.stdout));
        assert!(!run.stderr.contains("cutover"), "{}", run.stderr);
    }
}

#[test]
fn a_stage_is_the_same_as_a_function_in_place_and_as_a_component() {
    let input = with_rotator();
    let repo = Repo::new(&[("install.yaml", &input)]);
    for stage in ["1", "2"] {
        let wanted = objects(&wired(&input, &format!("cutover: {stage}")).stdout);
        let list = json!({
            "apiVersion": "config.kubernetes.io/v1",
            "kind": "ResourceList",
            "functionConfig": {"apiVersion": "v1", "kind": "ConfigMap", "data": {"cutover": stage}},
            "items": documents(&input),
        });
        assert_eq!(objects(&certwire(&[], &list.to_string()).stdout), wanted);

        let setting = format!("--set=cutover={stage}");
        assert_eq!(repo.run(&["render", "--in-place", &setting, "."]).status, 0);
        let files: Vec<_> = repo.files().into_values().collect();
        assert_eq!(objects(&files.join("---\n")), wanted);

        let component = Repo::new(&[]);
        component.pipe(&["overlay", "--output", "certs", &setting], &input);
        let text: String = component.files().into_values().collect();
        assert_eq!(text.contains("inject-ca-from"), stage == "2", "{text}");
        assert!(text.contains("certwire.dev/cutover: stage-") && !text.contains("$patch: delete"));
    }
}

#[test]
fn a_setting_that_cannot_work_is_refused() {
    attempt(&base(), "cutover: 3").refuses(&["cutover: must be 0, 1 or 2"]);
    attempt(&base(), "cutover: 1, provider: offline").refuses(&["cutover: needs cert-manager"]);
    attempt(&base(), "cutover: 1, keepCaBundle: true").refuses(&["give only one"]);
}

#[test]
fn a_servers_own_ca_is_taken_over_when_the_user_says_that_it_has_one() {
    const RECIPE: &str = "recipes: [{name: Hook, match: [{image: shop/hook}], secretFlag: pair, \
        caSecretFlag: ca, ownCa: {commonName: '*.hook', rsaSize: 2048}, switch: {args: [--external]}}]";
    let input =
        base().args("[--pair=hook-cert, --ca=hook-root]").unmounted().and(&rotator_rights());
    let with =
        |adopts: bool| format!("{RECIPE}, services: [{{name: shop/hook, adoptCa: {adopts}}}]");
    let ca = |run: &Run| run.get("Certificate", "hook-ca")["spec"].clone();

    let unsaid = wired(&input, RECIPE);
    assert_eq!(ca(&unsaid)["privateKey"]["algorithm"], "ECDSA");
    render(&unsaid.stdout, RECIPE).says(&["will not renew it", "adoptCa: true"]);
    assert!(!render(&unsaid.stdout, &with(false)).stderr.contains("adoptCa"));
    declined(&input, &format!("{RECIPE}, cutover: 1"), &["cannot stage it", "adoptCa: true"]);

    let adopted = wired(&input, &with(true));
    assert_eq!(ca(&adopted)["commonName"], "*.hook");
    let key = json!({"algorithm": "RSA", "size": 2048, "rotationPolicy": "Never"});
    assert_eq!(ca(&adopted)["privateKey"], key);
    assert_eq!(objects(&wired(&unsaid.stdout, &with(true)).stdout), objects(&adopted.stdout));

    let [first, second] = [1, 2].map(|at| wired(&input, &format!("{}, cutover: {at}", with(true))));
    assert!(first.names("Certificate").is_empty() && first.stdout.contains("--external"));
    assert_eq!(second.stdout, adopted.stdout);

    // Only the run that hands the CA's Secret to cert-manager asks for the label.
    let label = "shop/hook-root is on the cluster, label it `controller.cert-manager.io/fao=true`";
    let again = render(&adopted.stdout, &with(true));
    let asks = [&unsaid, &first, &second, &adopted, &again].map(|run| run.stderr.contains(label));
    assert_eq!(asks, [false, false, true, true, false]);
}

#[test]
fn none_is_begun_whose_last_stage_would_be_refused() {
    let install = with_inline_secret() + "  license.key: aHVudGVyMg==\n";
    for stage in ["cutover: 1", "cutover: 2"] {
        declined(&install, stage, &["also holds `license.key`"]);
    }
}

#[test]
fn a_secret_whose_name_a_recipe_keeps_has_it_at_the_end() {
    let recipe = "recipes: [{name: Shop, match: [{image: hook}], keepsSecretName: true}]";
    let [first, _, last] = stages_with(&with_inline_secret(), recipe);
    assert_eq!(
        [&first.leaf()["secretName"], &last.leaf()["secretName"]],
        ["hook-tls", "hook-cert"]
    );
}

#[test]
fn a_workload_with_the_rotators_account_does_not_stop_the_later_stages() {
    let agent = sibling("[agent]").unmounted();
    stages(&with_rotator().and(&agent));
}

#[test]
fn another_job_is_not_taken_for_the_maker_once_that_is_gone() {
    let other = job("seed", "args: [run]").swap("Name: setup", "Name: seed");
    stages(
        &with_certgen_writing_issued_keys().and(&other).and(&account("seed", &[WRITES_SECRETS])),
    );
}
