//! Runs certwire, and reads its output with a YAML parser that is not its own.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{command, piped};

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn certwire_in(directory: &Path, args: &[&str], stdin: &[u8]) -> Run {
    let output = piped(command(args).current_dir(directory).env("NO_COLOR", "1"), stdin);
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn certwire(args: &[&str], stdin: &str) -> Run {
    certwire_in(Path::new("."), args, stdin.as_bytes())
}

pub fn config(spec: &str) -> String {
    format!(
        "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {{name: certs}}\nspec: {{{spec}}}\n"
    )
}

/// Renders with `spec`, the inside of a flow mapping.
pub fn attempt(input: &str, spec: &str) -> Run {
    Repo::new(&[("certwire.yaml", &config(spec))])
        .pipe(&["render", "--config", "certwire.yaml"], input)
}

/// Renders, and asserts that it succeeds and that a second render changes nothing.
#[track_caller]
pub fn render(input: &str, spec: &str) -> Run {
    let run = attempt(input, spec);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_eq!(attempt(&run.stdout, spec).stdout, run.stdout, "not a fixed point");
    run
}

/// Renders, and asserts that nothing was left untouched.
#[track_caller]
pub fn wired(input: &str, spec: &str) -> Run {
    let run = render(input, spec);
    assert!(run.stdout != input && !run.stderr.contains("left untouched"), "{}", run.stderr);
    run
}

/// Asserts that the input comes out as it went in, with a warning that has all of `words`.
#[track_caller]
pub fn declined(input: &str, spec: &str, words: &[&str]) -> Run {
    let run = render(input, spec);
    assert_eq!(run.stdout, input, "{}", run.stderr);
    run.says(&["left untouched", "shop/hook"]).says(words);
    run
}

/// Asserts that the input is [`declined`], and that the warning's `services` entry, pasted as it is,
/// gets it wired. Returns that second run.
#[track_caller]
pub fn wired_by_hint(input: &str, words: &[&str]) -> Run {
    let warning = declined(input, "", words).stderr;
    let hint = &warning[warning.find("    services:\n").expect(&warning)..];
    let spec = documents(hint).remove(0);
    wired(input, &format!("services: {}", spec["services"]))
}

pub fn documents(text: &str) -> Vec<Value> {
    let values = yaml_serde::Deserializer::from_str(text).map(|it| Value::deserialize(it).unwrap());
    values.filter(|value| !value.is_null()).collect()
}

/// The objects of a stream, with lists opened, by `Kind/namespace/name`.
pub fn objects(text: &str) -> BTreeMap<String, Value> {
    let opened = documents(text)
        .into_iter()
        .flat_map(|it| it["items"].as_array().cloned().unwrap_or(vec![it]));
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    opened
        .map(|it| {
            (
                [&it["kind"], &it["metadata"]["namespace"], &it["metadata"]["name"]]
                    .map(word)
                    .join("/"),
                it,
            )
        })
        .collect()
}

impl Run {
    pub fn find(&self, kind: &str, name: &str) -> Option<Value> {
        objects(&self.stdout)
            .into_values()
            .find(|it| it["kind"] == kind && it["metadata"]["name"] == name)
    }

    #[track_caller]
    pub fn get(&self, kind: &str, name: &str) -> Value {
        self.find(kind, name)
            .unwrap_or_else(|| panic!("no {kind} {name} in\n{}{}", self.stdout, self.stderr))
    }

    pub fn names(&self, kind: &str) -> Vec<String> {
        let all = objects(&self.stdout).into_values().filter(|it| it["kind"] == kind);
        all.map(|it| it["metadata"]["name"].as_str().unwrap().into()).collect()
    }

    pub fn pod(&self) -> Value {
        self.get("Deployment", "hook")["spec"]["template"]["spec"].clone()
    }

    pub fn container(&self) -> Value {
        self.pod()["containers"][0].clone()
    }

    pub fn leaf(&self) -> Value {
        self.get("Certificate", "hook-tls")["spec"].clone()
    }

    pub fn webhooks(&self) -> Value {
        self.get("ValidatingWebhookConfiguration", "shop")
    }

    pub fn injected_from(&self) -> Value {
        self.webhooks()["metadata"]["annotations"]["cert-manager.io/inject-ca-from"].clone()
    }

    /// The Secret and key that `path` opens in the first container, as `secret/key`.
    #[track_caller]
    pub fn opens(&self, path: &str) -> String {
        let (directory, file) = path.rsplit_once('/').unwrap();
        let find = |list: &Value, field: &str, value: &str| {
            list.as_array().unwrap().iter().find(|it| it[field] == value).cloned()
        };
        let mount = find(&self.container()["volumeMounts"], "mountPath", directory)
            .expect("nothing is mounted there");
        let secret = &find(&self.pod()["volumes"], "name", mount["name"].as_str().unwrap())
            .unwrap()["secret"];
        let key = if secret["items"].is_null() {
            file.into()
        } else {
            find(&secret["items"], "path", file).expect("no such item")["key"].clone()
        };
        format!("{}/{}", secret["secretName"].as_str().unwrap(), key.as_str().unwrap())
    }

    #[track_caller]
    pub fn says(&self, words: &[&str]) -> &Self {
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in\n{}", self.stderr);
        }
        self
    }

    /// Asserts exit 2, no output, and a message with all of `words`.
    #[track_caller]
    pub fn refuses(&self, words: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        self.says(words);
    }
}

/// A directory of files to run in.
pub struct Repo(pub TempDir);

impl Repo {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| repo.write(name, text));
        repo
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], stdin: &str) -> Run {
        certwire_in(self.0.path(), args, stdin.as_bytes())
    }

    pub fn in_place(&self) -> Run {
        self.run(&["render", "--in-place", "."])
    }

    /// Every file, with its text.
    pub fn files(&self) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(self.0.path()).into_iter().map(Result::unwrap);
        let names = entries
            .filter(|it| it.file_type().is_file())
            .map(|it| it.path().strip_prefix(self.0.path()).unwrap().display().to_string());
        names.map(|name| (name.clone(), self.read(&name))).collect()
    }
}
