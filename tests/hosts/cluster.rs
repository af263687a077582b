//! Builds a cluster of the example by the steps that Flux and Argo CD take, with none of
//! certwire's code, and follows each webhook to its CA.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::workspace::{Workspace, documents, files, write};

pub struct Cluster<'a> {
    workspace: &'a Workspace,
    pub objects: Vec<Value>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl<'a> Cluster<'a> {
    pub fn build(workspace: &'a Workspace, name: &str) -> Self {
        let mut cluster = Self { workspace, objects: Vec::new() };
        cluster.add(cluster.kustomize(&json!({"path": format!("clusters/{name}")})), "");
        let mut next = 0;
        while let Some(object) = cluster.objects.get(next).cloned() {
            match text(&object["kind"]) {
                "Kustomization" if object["metadata"]["name"] != "flux-system" => {
                    cluster.add(cluster.kustomize(&object["spec"]), "");
                }
                "HelmRelease" => cluster.release(&object),
                "Application" => cluster.application(&object),
                _ => {}
            }
            next += 1;
        }
        cluster
    }

    fn add(&mut self, objects: Vec<Value>, namespace: &str) {
        for mut object in objects {
            if object["metadata"]["namespace"].is_null() {
                object["metadata"]["namespace"] = namespace.into();
            }
            self.objects.push(object);
        }
    }

    /// Writes a Flux Kustomization's settings into a copy of its directory, and builds that.
    fn kustomize(&self, spec: &Value) -> Vec<Value> {
        let copy = TempDir::new().unwrap();
        self.workspace.files().iter().for_each(|(name, text)| write(&copy.path().join(name), text));
        let directory = copy.path().join(text(&spec["path"]));
        let found = files(&directory);
        let mut top = match found.get("kustomization.yaml") {
            Some(own) => documents(own).remove(0),
            None => json!({"resources": found.keys().collect::<Vec<_>>()}),
        };
        for (from, to) in [("targetNamespace", "namespace"), ("namePrefix", "namePrefix")] {
            if !spec[from].is_null() {
                top[to] = spec[from].clone();
            }
        }
        for field in ["components", "patches"] {
            top[field] = [list(&top[field]), list(&spec[field])].concat().into();
        }
        self.run_kustomize(&directory, &top)
    }

    fn run_kustomize(&self, directory: &Path, kustomization: &Value) -> Vec<Value> {
        write(&directory.join("kustomization.yaml"), &kustomization.to_string());
        documents(
            &self
                .workspace
                .tool("kustomize", &["build", "--enable-helm", directory.to_str().unwrap()]),
        )
    }

    fn template(&self, name: &str, namespace: &str, chart: &str, values: &[String]) -> String {
        let scratch = TempDir::new().unwrap();
        let mut args =
            vec!["template".into(), name.into(), chart.into(), format!("--namespace={namespace}")];
        args.extend((!chart.starts_with("./")).then(|| format!("--repo={}", self.workspace.url)));
        for (index, text) in values.iter().enumerate() {
            let file = scratch.path().join(format!("{index}.yaml"));
            write(&file, text);
            args.push(format!("--values={}", file.display()));
        }
        self.workspace.tool("helm", &args.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn release(&mut self, release: &Value) {
        let (spec, namespace) = (&release["spec"], text(&release["metadata"]["namespace"]));
        let from = list(&spec["valuesFrom"]).iter().map(|source| {
            text(&self.get("ConfigMap", namespace, text(&source["name"]))["data"]["values.yaml"])
                .to_owned()
        });
        let values: Vec<_> = from.chain([spec["values"].to_string()]).collect();
        let output = self.template(
            text(&release["metadata"]["name"]),
            namespace,
            text(&spec["chart"]["spec"]["chart"]),
            &values,
        );
        let mut objects = documents(&output);
        for renderer in list(&spec["postRenderers"]) {
            let scratch = TempDir::new().unwrap();
            write(
                &scratch.path().join("all.yaml"),
                &json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
            );
            objects = self.run_kustomize(
                scratch.path(),
                &json!({"resources": ["all.yaml"], "patches": renderer["kustomize"]["patches"]}),
            );
        }
        self.add(objects, namespace);
    }

    fn application(&mut self, application: &Value) {
        let (spec, name) = (&application["spec"], text(&application["metadata"]["name"]));
        let namespace = text(&spec["destination"]["namespace"]);
        let source = list(&spec["sources"]).first().unwrap_or(&spec["source"]);
        let objects = if source["chart"].is_null() {
            let mut layer = source["kustomize"].clone();
            layer["path"] = source["path"].clone();
            self.kustomize(&layer)
        } else {
            let helm = &source["helm"];
            let from = list(&helm["valueFiles"])
                .iter()
                .map(|file| self.workspace.read(text(file).trim_start_matches("$values/")));
            let inline = helm
                .get("valuesObject")
                .map_or_else(|| text(&helm["values"]).into(), Value::to_string);
            documents(&self.template(
                name,
                namespace,
                text(&source["chart"]),
                &from.chain([inline]).collect::<Vec<_>>(),
            ))
        };
        self.add(objects, namespace);
    }

    pub fn all<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s Value> {
        self.objects.iter().filter(move |object| object["kind"] == kind)
    }

    #[track_caller]
    pub fn get<'s>(&'s self, kind: &'s str, namespace: &str, name: &str) -> &'s Value {
        let is_it = |object: &&Value| {
            object["metadata"]["name"] == name && object["metadata"]["namespace"] == namespace
        };
        self.all(kind).find(is_it).unwrap_or_else(|| panic!("no {kind} {namespace}/{name}"))
    }

    /// The Services that webhooks call, sorted. Asserts that each mounts a certificate for its
    /// name, from the CA that its webhook is given, and that the old machinery is gone.
    #[track_caller]
    pub fn wired(&self) -> Vec<String> {
        assert_eq!(self.all("Job").chain(self.all("Secret")).next(), None);
        let mut services: Vec<_> = self
            .all("ValidatingWebhookConfiguration")
            .map(|webhooks| self.follow(webhooks))
            .collect();
        services.sort();
        services
    }

    fn follow(&self, webhooks: &Value) -> String {
        let client = &webhooks["webhooks"][0]["clientConfig"];
        let (namespace, name) =
            (text(&client["service"]["namespace"]), text(&client["service"]["name"]));
        assert_eq!(client["caBundle"], Value::Null);
        let selector = &self.get("Service", namespace, name)["spec"]["selector"];
        let here =
            |kind| self.all(kind).filter(|object| object["metadata"]["namespace"] == namespace);
        let server = here("Deployment")
            .find(|server| server["spec"]["selector"]["matchLabels"] == *selector)
            .unwrap();
        let writer = |secret: &Value| {
            let found = here("Certificate")
                .find(|certificate| certificate["spec"]["secretName"] == *secret);
            found.unwrap_or_else(|| panic!("nothing writes the Secret {namespace}/{secret}"))
        };
        let issuer = |certificate: &Value| {
            self.get("Issuer", namespace, text(&certificate["spec"]["issuerRef"]["name"]))
        };
        let leaf =
            writer(&server["spec"]["template"]["spec"]["volumes"][0]["secret"]["secretName"]);
        assert!(
            list(&leaf["spec"]["dnsNames"]).contains(&format!("{name}.{namespace}.svc").into()),
            "{leaf}"
        );
        let ca = writer(&issuer(leaf)["spec"]["ca"]["secretName"]);
        assert!(issuer(ca)["spec"]["selfSigned"].is_object());
        let injected = text(&webhooks["metadata"]["annotations"]["cert-manager.io/inject-ca-from"]);
        assert!(
            [leaf, ca]
                .iter()
                .any(|source| injected
                    == format!("{namespace}/{}", text(&source["metadata"]["name"]))),
            "{webhooks}"
        );
        format!("{namespace}/{name}")
    }
}
