//! A temporary directory, and programs that run in it with a time limit.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::input::read;
use crate::signals;
use crate::source::Source;

/// An error may quote whole objects, so the middle of a long one is cut.
const MAX_CAUSE_CHARS: usize = 600;

/// How often a wait for a program looks for a signal.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Sandbox {
    directory: TempDir,
    time_limit: Duration,
}

pub enum Failure {
    NotInstalled,
    Other(String),
}

impl Failure {
    pub fn describe(self, programs: &str) -> String {
        match self {
            Self::NotInstalled => format!("--build needs {programs} on PATH"),
            Self::Other(cause) => cause,
        }
    }
}

impl Sandbox {
    pub fn new(time_limit: Duration) -> Result<Self, String> {
        let parent = std::env::temp_dir().canonicalize();
        let directory = parent.and_then(|parent| TempDir::with_prefix_in("certwire-", parent));
        Ok(Self { directory: directory.map_err(temporary)?, time_limit })
    }

    /// A file or directory of the sandbox's own.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Where the copy of a file of the repository is. Relative paths between copies still hold.
    pub fn copy_of(&self, path: &str) -> PathBuf {
        self.path("tree").join(path.trim_start_matches('/').replace(":/", "/"))
    }

    pub fn write(&self, path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(path, contents)).map_err(temporary)
    }

    pub fn copy(&self, from: &str, to: &Path) -> Result<(), String> {
        self.write(to, read::file(from.as_ref()).map_err(|error| error.to_string())?)
    }

    /// Runs a program, with no shell, and returns its output.
    pub fn run(&self, program: &str, arguments: &[String]) -> Result<Vec<u8>, Failure> {
        let other = |cause: io::Error| Failure::Other(format!("{program}: {cause}"));
        if signals::is_waiting() {
            return Err(other(io::ErrorKind::Interrupted.into()));
        }
        // Files rather than pipes, which a child of the program could keep open past the limit.
        let [stdout, stderr, work] = ["stdout", "stderr", "work"].map(|name| self.path(name));
        fs::create_dir_all(&work).map_err(other)?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&work)
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).map_err(other)?)
            .stderr(File::create(&stderr).map_err(other)?)
            .env("TMPDIR", &work)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("HELM_PLUGINS", self.path("no-plugins"))
            .env("HELM_REPOSITORY_CONFIG", self.path("repositories.yaml"));
        for name in ["HELM_CACHE_HOME", "HELM_REPOSITORY_CACHE", "HELM_CONTENT_CACHE"] {
            command.env(name, self.path("cache"));
        }
        // A group of its own, so that the programs which it starts can be stopped with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Failure::NotInstalled,
            _ => other(cause),
        })?;
        let Some(status) = wait(&mut child, self.time_limit).map_err(other)? else {
            let limit = self.time_limit;
            return Err(Failure::Other(format!(
                "{program} did not end within {limit:?}; see --build-timeout"
            )));
        };
        let read = |path| read::file(path).map_err(|error| Failure::Other(error.to_string()));
        if status.success() {
            return read(&stdout);
        }
        let cause = self.cause(&String::from_utf8_lossy(&read(&stderr)?));
        let cause = if cause.is_empty() { status.to_string() } else { cause };
        Err(Failure::Other(format!("{program}: {cause}")))
    }

    /// The error in a program's messages, on one line and with the repository's own paths.
    fn cause(&self, stderr: &str) -> String {
        let start =
            ["Error: ", "error: "].iter().find_map(|label| Some(stderr.find(label)? + label.len()));
        let lines = stderr[start.unwrap_or(0)..].lines().map(str::trim);
        let lines: Vec<_> =
            lines.filter(|line| !line.is_empty() && !line.starts_with("Use --debug")).collect();
        let own = |name| self.path(name).to_string_lossy().into_owned();
        let text = lines.join(" ").replace(&own("tree"), "").replace(&own(""), "");
        // kustomize names each layer on its way down, and the last one holds the cause.
        let text = match text.rsplit_once("recursed accumulation of path ") {
            Some((_, innermost)) => format!("in {innermost}"),
            None => text,
        };
        let half = MAX_CAUSE_CHARS / 2;
        match text.char_indices().nth(half).zip(text.char_indices().rev().nth(half)) {
            Some(((head, _), (tail, _))) if head < tail => {
                format!("{} … {}", &text[..head], &text[tail..])
            }
            _ => text,
        }
    }
}

/// The child's exit status. `None` if it had to be killed, for the time limit or for a signal.
fn wait(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < limit && !signals::is_waiting() {
        if let Some(status) = child.wait_timeout(limit.min(POLL_INTERVAL))? {
            return Ok(Some(status));
        }
    }
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        // This fails only if the group has just ended.
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    child.kill().and_then(|()| child.wait()).map(|_| None)
}

pub fn argument(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub fn parse(program: &str, output: Vec<u8>) -> Result<Arc<Source>, String> {
    let parsed = Source::parse(format!("the output of {program}"), output);
    Ok(Arc::new(parsed.map_err(|error| error.to_string())?.into_built()))
}

fn temporary(cause: io::Error) -> String {
    format!("the temporary directory: {cause}")
}
