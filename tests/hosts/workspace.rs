//! A copy of the example repository, with its vendor's charts served on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
/// The address that the example's README serves on.
const EXAMPLE_URL: &str = "http://127.0.0.1:8879";
pub const OCI_MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that each of `words` is on stdout or stderr.
    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        let text = format!("{}{}", self.stdout, self.stderr);
        words.iter().for_each(|word| assert!(text.contains(word), "no {word:?} in\n{text}"));
        self
    }
}

pub fn binary() -> PathBuf {
    std::env::var_os("CERTWIRE").map_or(env!("CARGO_BIN_EXE_certwire").into(), PathBuf::from)
}

pub fn documents(text: &str) -> Vec<Value> {
    let all = yaml_serde::Deserializer::from_str(text)
        .map(|document| Value::deserialize(document).unwrap());
    all.filter(|value| !value.is_null()).collect()
}

pub fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// Every text file below `root`, by its path from there.
pub fn files(root: &Path) -> BTreeMap<String, String> {
    let entries = WalkDir::new(root).into_iter().map(Result::unwrap);
    let read = entries.filter_map(|entry| {
        let name = entry.path().strip_prefix(root).unwrap().display().to_string();
        Some((name, std::fs::read_to_string(entry.path()).ok()?))
    });
    read.collect()
}

pub struct Workspace {
    directory: TempDir,
    pub url: String,
}

impl Workspace {
    pub fn example() -> Self {
        Self::with(|_| true)
    }

    /// The vendor's files, and those of the example's repository whose path `keeps` accepts.
    pub fn with(keeps: impl Fn(&str) -> bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let workspace = Self { directory: TempDir::new().unwrap(), url };
        for (name, text) in files(&Path::new(EXAMPLES).join("repository")) {
            if name.strip_prefix("repo/").is_none_or(&keeps) {
                write(&workspace.path(&name), &text.replace(EXAMPLE_URL, &workspace.url));
            }
        }
        for directory in ["home", "tmp", "repo"] {
            std::fs::create_dir_all(workspace.path(directory)).unwrap();
        }
        workspace.publish(&format!("{EXAMPLES}/repository/repo/charts/ferry"));
        workspace.publish("../vendor/harbour");
        let served = workspace.path("vendor");
        std::thread::spawn(move || serve(&listener, &served));
        workspace
    }

    /// Adds a chart to the chart repository.
    pub fn publish(&self, chart: &str) {
        self.tool("helm", &["package", chart, "--destination", "../vendor"]);
        self.tool("helm", &["repo", "index", "../vendor"]);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// A command in the repository, with a home and a temporary directory of its own.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path("repo"))
            .env("HOME", self.path("home"))
            .env("TMPDIR", self.path("tmp"));
        command.env("NO_COLOR", "1");
        command
    }

    #[track_caller]
    pub fn tool(&self, program: &str, args: &[&str]) -> String {
        Run::of(self.command(program).args(args)).exits(0).stdout
    }

    /// `args` are split at spaces.
    pub fn certwire(&self, args: &str) -> Run {
        Run::of(self.command(binary()).args(args.split(' ')))
    }

    /// Renders, and asserts that a second render would change nothing.
    #[track_caller]
    pub fn render(&self) -> Run {
        let run = self.certwire("render --in-place --build .").exits(0);
        assert_eq!(self.certwire("render --diff --build .").exits(0).stdout, "");
        run
    }

    /// Asserts that a command gives `reason`, and does not change `file`.
    #[track_caller]
    pub fn leaves(&self, file: &str, args: &str, reason: &str) {
        let before = self.read(file);
        self.certwire(args).says(&[reason]);
        assert_eq!(self.read(file), before);
    }

    pub fn files(&self) -> BTreeMap<String, String> {
        files(&self.path("repo"))
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path("repo").join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        write(&self.path("repo").join(name), text);
    }

    pub fn append(&self, name: &str, text: &str) {
        append(&self.path("repo").join(name), text);
    }

    #[track_caller]
    pub fn replace(&self, name: &str, from: &str, to: &str) {
        replace(&self.path("repo").join(name), from, to);
    }
}

pub fn append(path: &Path, text: &str) {
    write(path, &(std::fs::read_to_string(path).unwrap() + text));
}

/// Replaces text that must be there.
#[track_caller]
pub fn replace(path: &Path, from: &str, to: &str) {
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "no {from:?} in {}", path.display());
    write(path, &text.replace(from, to));
}

fn serve(listener: &TcpListener, directory: &Path) {
    for mut stream in listener.incoming().flatten() {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let name = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        let (status, body) = match std::fs::read(directory.join(name.trim_start_matches('/'))) {
            Ok(body) => ("200 OK", body),
            Err(_) => ("404 Not Found", Vec::new()),
        };
        // A registry must name a manifest's type and digest. Other clients ignore both.
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Length: {}\r\nContent-Type: {OCI_MANIFEST}\r\n\
             Docker-Content-Digest: {}\r\nConnection: close\r\n\r\n",
            body.len(),
            digest(&body)
        );
        _ = stream.write_all(&[head.into_bytes(), body].concat());
    }
}

pub fn digest(bytes: &[u8]) -> String {
    let sum = ring::digest::digest(&ring::digest::SHA256, bytes);
    sum.as_ref().iter().fold("sha256:".into(), |text, byte| format!("{text}{byte:02x}"))
}
