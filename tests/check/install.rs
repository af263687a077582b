//! Small installs, put together from testdata/parts/library, and certwire run on them.

use std::fs;
use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};

use crate::support::builder::Builder;
use crate::support::{assert_file, command};

const TESTDATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata");

pub const INJECT: &str = "cert-manager.io/inject-ca-from: library/serving";
pub const SERVICE: &str = "service: {namespace: library, name: desk}";

#[derive(Clone, Default)]
pub struct Install {
    pub text: String,
    /// The `spec` of its configuration.
    config: Option<Value>,
}

/// A webhook on cert-manager, with no fault.
pub fn sound() -> Install {
    Install::of(&["issuance", "server", "webhook"])
}

/// A webhook whose certificate nothing makes yet.
pub fn bare() -> Install {
    Install::of(&["server", "webhook"]).with(INJECT, "team: desk")
}

impl Install {
    pub fn of(parts: &[&str]) -> Self {
        parts.iter().fold(Self::default(), |install, part| install.and(part))
    }

    /// Adds a file of testdata/parts/library.
    pub fn and(self, part: &str) -> Self {
        self.plus(
            fs::read_to_string(format!("{TESTDATA}/parts/library/{part}.yaml")).unwrap().trim_end(),
        )
    }

    pub fn plus(self, document: impl std::fmt::Display) -> Self {
        Self { text: self.text.and(&format!("{document}\n")), ..self }
    }

    /// Adds an object in the install's namespace.
    pub fn object(self, api_version: &str, kind: &str, name: &str, fields: &str) -> Self {
        let metadata = format!("metadata: {{name: {name}, namespace: library}}");
        self.plus(format!("apiVersion: {api_version}\nkind: {kind}\n{metadata}\n{fields}"))
    }

    /// Grants a ServiceAccount `(group, resources, verbs)` rules across the cluster.
    pub fn granting(self, account: &str, rules: &[(&str, &str, &str)]) -> Self {
        let rule = |(group, resources, verbs): &(&str, &str, &str)| {
            format!("\n- {{apiGroups: ['{group}'], resources: [{resources}], verbs: [{verbs}]}}")
        };
        let rules = format!("rules:{}", rules.iter().map(rule).collect::<String>());
        let binding = format!(
            "roleRef: {{kind: ClusterRole, name: {account}}}\n\
             subjects: [{{kind: ServiceAccount, namespace: library, name: {account}}}]"
        );
        self.object("rbac.authorization.k8s.io/v1", "ClusterRole", account, &rules).object(
            "rbac.authorization.k8s.io/v1",
            "ClusterRoleBinding",
            account,
            &binding,
        )
    }

    #[track_caller]
    pub fn with(self, old: &str, new: &str) -> Self {
        Self { text: self.text.swap(old, new), ..self }
    }

    #[track_caller]
    pub fn after(self, anchor: &str, line: &str) -> Self {
        Self { text: self.text.after(anchor, line), ..self }
    }

    pub fn annotating(self, name: &str, annotations: &str) -> Self {
        let metadata = format!("metadata: {{name: {name}, namespace: library");
        self.with(&metadata, &format!("{metadata}, annotations: {{{annotations}}}"))
    }

    /// Adds the install's Namespace.
    pub fn namespace(self, labels: &str) -> Self {
        let metadata = format!("metadata: {{name: library, labels: {{{labels}}}}}");
        self.plus(format!("apiVersion: v1\nkind: Namespace\n{metadata}"))
    }

    /// Gives the server one more argument.
    pub fn flag(self, flag: &str) -> Self {
        self.after("- --tls-cert-file", &format!("- {flag}"))
    }

    /// Gives the server a variable.
    pub fn variable(self, name: &str, value: &str) -> Self {
        self.after("image: example.org/desk", &format!("env: [{{name: {name}, value: '{value}'}}]"))
    }

    /// Lets the server patch its webhook configuration.
    pub fn self_patching(self) -> Self {
        let rights = ("admissionregistration.k8s.io", "validatingwebhookconfigurations", "patch");
        self.granting("clerk", &[rights])
    }

    pub fn configured(self, spec: Value) -> Self {
        Self { config: Some(spec), ..self }
    }

    /// With the annotation by which `kustomize build` gives itself away.
    pub fn in_kustomize(self) -> Self {
        self.annotating("clerk", "kustomize.config.k8s.io/id: 'kind: ServiceAccount'")
    }

    /// Runs certwire on it, as the file `install.yaml`.
    pub fn run(&self, args: &[&str]) -> Output {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("install.yaml"), &self.text).unwrap();
        let mut command = command(args);
        if let Some(spec) = &self.config {
            let config =
                json!({"apiVersion": "certwire.dev/v1alpha1", "kind": "Certwire", "spec": spec});
            fs::write(dir.path().join("config.json"), config.to_string()).unwrap();
            command.args(["--config", "config.json"]);
        }
        let output = command.arg("install.yaml").current_dir(&dir).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{stderr}\n{}", self.text);
        output
    }

    pub fn stdout(&self, args: &[&str]) -> String {
        String::from_utf8(self.run(args).stdout).unwrap()
    }

    pub fn report(&self, format: &str) -> String {
        self.stdout(&["check", "--format", format])
    }

    pub fn findings(&self) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.report("json")).unwrap();
        report["findings"].as_array().unwrap().clone()
    }

    pub fn rendered(&self) -> Self {
        Self { text: self.stdout(&["render"]), config: self.config.clone() }
    }
}

#[track_caller]
pub fn assert_golden(name: &str, actual: &str) {
    assert_file(&Path::new(TESTDATA).join("check").join(name), actual);
}
