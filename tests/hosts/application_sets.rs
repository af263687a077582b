//! Argo CD as people lay it out: umbrella charts, and ApplicationSets over clusters and files.

use serde_json::Value;

use crate::workspace::{Workspace, documents};

const VALUES: &str = "system/harbour/values.yaml";

/// An umbrella chart over the vendor's harbour.
fn umbrella() -> Workspace {
    let workspace = Workspace::with(|_| false);
    let dependency = format!("{{name: harbour, version: 2.x, repository: '{}'}}", workspace.url);
    let chart =
        format!("apiVersion: v2\nname: mine\nversion: 0.0.0\ndependencies: [{dependency}]\n");
    workspace.write("system/harbour/Chart.yaml", &chart);
    workspace.write(VALUES, "# Two are enough.\nharbour:\n  replicas: 2\n");
    workspace
}

/// An ApplicationSet that deploys the vendor's harbour. `helm` is that field of its source.
fn set(workspace: &Workspace, settings: &str, name: &str, helm: &str) {
    let text = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all}}\n\
         spec:\n{settings}\n  template:\n    metadata: {{name: '{name}'}}\n    spec:\n      \
         destination: {{namespace: docks}}\n      source:\n        repoURL: {}\n        \
         chart: harbour\n        targetRevision: 2.x\n        helm:\n          \
         releaseName: harbour\n{helm}",
        workspace.url
    );
    workspace.write("argocd/set.yaml", &text);
}

fn add_cluster(workspace: &Workspace, name: &str, tier: &str) {
    let text = format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\n  labels: \
         {{argocd.argoproj.io/secret-type: cluster, tier: {tier}}}\n\
         stringData: {{name: {name}, server: 'https://{name}'}}\n"
    );
    workspace.write(&format!("argocd/{name}.yaml"), &text);
}

/// The names of the Applications that were examined, when nothing was missed.
#[track_caller]
fn applications(workspace: &Workspace) -> Vec<String> {
    let report = workspace.certwire("check --build --format json .").stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["notExamined"], Value::Array(Vec::new()));
    let all =
        report["examined"].as_array().unwrap().iter().filter(|it| it["kind"] == "Application");
    all.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_umbrella_chart_is_an_install_and_its_values_are_written() {
    let workspace = umbrella();
    workspace.certwire("check .").exits(2).says(&["nothing was examined; pass --build"]);
    workspace.certwire("check --build .").exits(1).says(&["certgen-job", "examined 1 chart"]);
    workspace.render();
    let values = workspace.read(VALUES);
    assert!(values.starts_with("# Two are enough.\nharbour:\n  replicas: 2\n"), "{values}");
    assert_eq!(documents(&values)[0]["harbour"]["webhook"]["certManager"]["enabled"], true);
    workspace.certwire("check --build .").exits(0);
}

#[test]
fn applications_that_a_chart_produces_are_followed() {
    let workspace = umbrella();
    workspace.write("root/Chart.yaml", "apiVersion: v2\nname: root\nversion: 0.0.0\n");
    workspace.write(
        "root/templates/apps.yaml",
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: {{ lower \"PORT\" }}}\n\
         spec: {destination: {namespace: quay}, source: {repoURL: x, path: system/harbour}}\n",
    );
    assert_eq!(applications(&workspace), ["port"]);
    workspace.certwire("check --build .").says(&["Job quay/port-certgen-create", "1 warning"]);
}

#[test]
fn a_switch_that_lacks_only_an_issuer_gets_a_ca() {
    for (workspace, file) in [
        (umbrella(), "system/harbour/templates/webhook-ca.yaml"),
        (crate::changes::releases(), "releases/harbour-ca.yaml"),
    ] {
        let (template, values) =
            ("../vendor/harbour/templates/certificate.yaml", "../vendor/harbour/values.yaml");
        let text = workspace.read(template);
        let (head, leaf) = (text.lines().next().unwrap(), text.rsplit("---\n").next().unwrap());
        let own = "issuerRef:\n    name: {{ .Release.Name }}";
        let leaf =
            leaf.replace(own, "issuerRef: {{ toJson .Values.webhook.certManager.issuerRef }}");
        workspace.write(template, &format!("{head}\n{leaf}"));
        workspace.append(values, "    issuerRef: {kind: ClusterIssuer, name: yours}\n");
        workspace.publish("../vendor/harbour");
        workspace.render().says(&["issuerRef.kind=Issuer", &format!("and a CA in {file}")]);
        assert_eq!(documents(&workspace.read(file)).len(), 3);
        workspace.certwire("check --build .").exits(0).says(&["no findings"]);
    }
}

#[test]
fn clusters_are_selected_and_merged() {
    let workspace = Workspace::with(|_| false);
    let generators = "  generators:
  - merge:
      mergeKeys: [server]
      generators:
      - clusters: {selector: {matchExpressions: [{key: tier, operator: NotIn, values: [idle]}]}, values: {size: small}}
      - clusters: {selector: {matchLabels: {tier: live}}, values: {size: 'big-{{metadata.labels.tier}}'}}";
    set(&workspace, generators, "{{name}}-{{values.size}}", "");
    for (name, tier) in [("a", "live"), ("b", "test"), ("c", "idle")] {
        add_cluster(&workspace, name, tier);
    }
    assert_eq!(applications(&workspace), ["a-big-live", "b-small"]);
}

#[test]
fn files_and_go_templates_are_expanded() {
    let workspace = Workspace::with(|_| false);
    workspace.write("sites/eu/north/site.json", r#"{"site": {"name": "Oslo_1"}, "large": true}"#);
    workspace.write("sites/us/site.json", r#"{"site": {"name": "Reno"}}"#);
    let settings = "  goTemplate: true\n  generators: [{git: {repoURL: x, files: [{path: sites/**/site.json}]}}]";
    let name = "{{ .site.name | normalize }}-{{ index .path.segments 1 }}{{ if .large }}-xl{{ end }}{{ .absent }}";
    set(&workspace, settings, name, "");
    assert_eq!(applications(&workspace), ["oslo-1-eu-xl", "reno-us"]);
    workspace.certwire("check .").says(&["1 ApplicationSet was not examined; pass --build"]);
}

#[test]
fn for_an_unknown_cluster_only_what_holds_for_all_is_changed() {
    let (workspace, clusters) = (Workspace::with(|_| false), "  generators: [{clusters: {}}]");
    let values = "          valuesObject: {region: '{{metadata.labels.region}}'}\n";
    workspace.write("values/eu.yaml", "replicas: 3\n");
    set(&workspace, clusters, "{{name}}", "");
    workspace.replace(
        "argocd/set.yaml",
        "      source:\n",
        "      sources:\n      - {repoURL: x, ref: own}\n      -\n",
    );
    workspace.append("argocd/set.yaml", "          valueFiles: ['$own/values/{{name}}.yaml']\n");
    let before = workspace.files();
    workspace.certwire("render --in-place --build .").says(&["each cluster has values of its own"]);
    assert_eq!(workspace.files(), before);

    set(&workspace, clusters, "{{name}}", values);
    workspace.render().says(&["in argocd/set.yaml"]);
    workspace.certwire("check --build .").exits(0);
}
