//! What has changed since a Git revision, and the files as they were then.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::build::Sandbox;
use crate::kustomize::join;

const TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct History {
    root: String,
    /// The last commit that `HEAD` shares with the revision, as in a pull request.
    base: String,
    /// The files that differ from it, committed or not.
    pub changed: BTreeSet<String>,
    sandbox: Sandbox,
}

impl History {
    /// `root` is the top of the work tree.
    pub fn since(root: &str, revision: &str) -> Result<Self, String> {
        let sandbox = Sandbox::new(TIME_LIMIT)?;
        let base = git(&sandbox, root, &["merge-base", "--end-of-options", revision, "HEAD"]);
        let base =
            base.map_err(|cause| format!("{cause}; in CI, fetch that revision with its history"))?;
        let base = base.trim().to_owned();
        let differing =
            git(&sandbox, root, &["diff", "--name-only", "--no-renames", "-z", &base, "--"])?;
        let new = git(&sandbox, root, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        let names = differing.split_terminator('\0').chain(new.split_terminator('\0'));
        Ok(Self {
            changed: names.map(|name| join(root, name)).collect(),
            root: root.into(),
            base,
            sandbox,
        })
    }

    /// Writes the files of that commit into a temporary directory, and returns its top. It is a
    /// repository with the same remotes.
    pub fn check_out(&self) -> Result<PathBuf, String> {
        let (sandbox, top) = (&self.sandbox, self.sandbox.path("base"));
        let text = top.to_string_lossy();
        git(
            sandbox,
            &self.root,
            &["clone", "--quiet", "--shared", "--no-checkout", "--", ".", &text],
        )?;
        git(sandbox, &text, &["read-tree", "-u", "--reset", &self.base])?;
        let remotes = git(sandbox, &self.root, &["config", "--get-regexp", r"^remote\..*\.url$"]);
        let urls =
            remotes.iter().flat_map(|all| all.lines()).filter_map(|line| line.split_once(' '));
        sandbox.write(
            &top.join(".git/config"),
            urls.map(|(_, url)| format!("url = {url}\n")).collect::<String>(),
        )?;
        Ok(top)
    }
}

fn git(sandbox: &Sandbox, directory: &str, arguments: &[&str]) -> Result<String, String> {
    let all: Vec<_> = ["-C", directory].iter().chain(arguments).map(|&it| it.to_owned()).collect();
    let output = sandbox.run("git", &all).map_err(|failure| failure.describe("git"))?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
