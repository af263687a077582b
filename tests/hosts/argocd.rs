//! Argo CD's sources, and the plugin's command as the sidecar runs it. Argo CD itself is not run.

use serde_json::Value;

use crate::cluster::Cluster;
use crate::workspace::{EXAMPLES, Run, Workspace, binary, documents};

fn application(workspace: &Workspace, source: &str) {
    let text = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: pier, namespace: argocd}}\n\
         spec:\n  destination: {{namespace: coast}}\n  source:\n{source}"
    );
    workspace.write("clusters/one/app.yaml", &text);
}

fn chart(name: &str, helm: &str) -> Workspace {
    let workspace = Workspace::with(|_| false);
    application(
        &workspace,
        &format!(
            "    repoURL: {}\n    chart: {name}\n    targetRevision: '*'\n{helm}",
            workspace.url
        ),
    );
    workspace
}

#[test]
fn values_in_a_string_are_edited_there() {
    let workspace = chart("harbour", "    helm:\n      values: |\n        replicas: 4 # enough\n");
    workspace.render();
    assert!(
        workspace
            .read("clusters/one/app.yaml")
            .contains("        replicas: 4 # enough\n        webhook:\n")
    );
    let cluster = Cluster::build(&workspace, "one");
    assert_eq!(cluster.wired(), ["coast/pier"]);
    assert_eq!(cluster.get("Deployment", "coast", "pier")["spec"]["replicas"], 4);
}

#[test]
fn a_parameter_that_would_win_is_changed() {
    let workspace = chart(
        "harbour",
        "    helm:\n      parameters:\n        - {name: webhook.patch.enabled, value: 'true'}\n",
    );
    workspace.render();
    assert!(
        workspace
            .read("clusters/one/app.yaml")
            .contains("{name: webhook.patch.enabled, value: 'false'}")
    );
}

#[test]
fn a_chart_with_no_values_gets_advice_that_works() {
    let workspace = chart("ferry", "");
    let before = workspace.files();
    let warning = workspace.render().says(&["left untouched", "--enable-helm"]).stderr;
    assert_eq!(workspace.files(), before);

    let advice = warning[warning.find("    helmCharts:").unwrap()..]
        .lines()
        .map_while(|line| line.strip_prefix("    "));
    workspace.write(
        "pier/kustomization.yaml",
        &advice.map(|line| format!("{line}\n")).collect::<String>(),
    );
    workspace.write("pier/values.yaml", "validityDays: 30\n");
    application(&workspace, "    repoURL: https://git.example.com/platform.git\n    path: pier\n");
    workspace.render();
    assert_eq!(Cluster::build(&workspace, "one").wired(), ["coast/pier"]);
}

#[test]
fn a_helm_source_cannot_be_staged() {
    let workspace = chart("harbour", "");
    let before = workspace.files();
    workspace
        .certwire("render --in-place --build --set cutover=1 .")
        .exits(0)
        .says(&["cannot be staged"]);
    assert_eq!(workspace.files(), before);
}

#[test]
fn an_application_set_is_expanded() {
    let workspace = Workspace::with(|path| path.starts_with("apps/library"));
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}\nspec:\n  generators:\n  \
        - git: {repoURL: 'https://git.example.com/p.git', directories: [{path: apps/library/*}, {path: '*/*/base', exclude: true}]}\n  \
        template:\n    metadata: {name: '{{path.basename}}'}\n    spec:\n      source:\n        repoURL: https://git.example.com/p.git\n        \
        path: '{{path}}'\n        kustomize: {namespace: 'at-{{path.basename}}'}\n";
    workspace.write("set.yaml", set);
    workspace.render().says(&["Service at-staging/library-test: moved", "examined 2 Applications"]);
}

/// Runs the plugin in a folder of the repository.
fn generate(workspace: &Workspace, folder: &str) -> Run {
    let plugin =
        documents(&std::fs::read_to_string(format!("{EXAMPLES}/argocd/plugin.yaml")).unwrap())
            .remove(0);
    let step = &plugin["spec"]["generate"];
    let mut words = ["command", "args"]
        .iter()
        .flat_map(|key| step[key].as_array().unwrap())
        .filter_map(Value::as_str);
    let path =
        format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = workspace.command(words.next().unwrap());
    command.args(words).current_dir(workspace.path("repo").join(folder));
    Run::of(command.env("PATH", path).env("ARGOCD_APP_NAMESPACE", "museum"))
}

fn kinds(run: &Run) -> String {
    documents(&run.stdout)
        .iter()
        .map(|object| object["kind"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

const SETTINGS: &str = "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata:\n  name: certs\n  annotations:\n    \
    config.kubernetes.io/function: 'exec: {path: certwire}'\nspec: {clusterDomain: example.net}\n";

#[test]
fn the_plugin_works_with_no_kustomization() {
    let workspace = Workspace::with(|path| path.starts_with("apps/museum"));
    workspace.write("apps/museum/certwire.yaml", SETTINGS);
    let run = generate(&workspace, "apps/museum").exits(0).says(&["museum.museum.svc.example.net"]);
    assert_eq!(
        kinds(&run),
        "Service Issuer Certificate Issuer Certificate Deployment ValidatingWebhookConfiguration"
    );
}

#[test]
fn the_plugin_works_where_the_kustomization_lists_certwire() {
    let workspace = Workspace::with(|path| path.starts_with("apps/library"));
    workspace.write("apps/library/staging/certwire.yaml", SETTINGS);
    workspace.append("apps/library/staging/kustomization.yaml", "transformers: [certwire.yaml]\n");
    let run = generate(&workspace, "apps/library/staging")
        .exits(0)
        .says(&["library-test.library.svc.example.net"]);
    assert_eq!(kinds(&run).matches("Certificate").count(), 2);
    assert!(!run.stdout.contains("Certwire") && !run.stdout.contains("config.kubernetes.io"));
    workspace.certwire("check --build apps/library/staging").exits(0).says(&["no findings"]);
}
