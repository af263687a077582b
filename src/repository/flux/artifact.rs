//! The files that source-controller keeps from a build.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::input::read;
use crate::kustomize::{is_within, join};
use crate::path::parent_dir;
use crate::repository::paths::ancestors;
use crate::repository::worktree::Memo;
use crate::yaml::Node;

const IGNORE_FILE: &str = ".sourceignore";

/// A repository as one GitRepository shows it.
#[derive(Clone)]
pub struct Artifact {
    root: String,
    /// The GitRepository's `ignore`.
    patterns: Arc<[Gitignore]>,
    /// Its `sparseCheckout`.
    directories: Vec<String>,
    /// What an ArtifactGenerator copies of it. Empty if none stands between.
    copied: Vec<String>,
    /// By directory, the patterns of its `.sourceignore`.
    in_files: Arc<Memo<Arc<[Gitignore]>>>,
}

impl Artifact {
    /// `spec` is the GitRepository's, or null if the repository does not define that.
    pub fn new(root: &str, spec: &Node) -> Self {
        Self {
            root: root.into(),
            patterns: patterns(root, spec["ignore"].text()),
            directories: spec["sparseCheckout"].strings().map(|path| join(root, path)).collect(),
            copied: Vec::new(),
            in_files: Arc::default(),
        }
    }

    /// The same, through an ArtifactGenerator that copies only these paths.
    pub fn narrowed(self, copied: Vec<String>) -> Self {
        Self { copied, ..self }
    }

    /// What keeps Flux from seeing `file`.
    pub fn hider(&self, file: &str) -> Option<&'static str> {
        if !is_within(file, &self.root) {
            return None;
        }
        if !self.directories.is_empty() && !self.directories.iter().any(|it| is_within(file, it)) {
            return Some("the GitRepository's `sparseCheckout`");
        }
        if !self.copied.is_empty() && !self.copied.iter().any(|it| is_within(file, it)) {
            return Some("the ArtifactGenerator");
        }
        let above = ancestors(parent_dir(file)).take_while(|above| is_within(above, &self.root));
        let in_files = above.map(|directory| (self.in_file(directory), IGNORE_FILE));
        let mut lists = [(Arc::clone(&self.patterns), "the GitRepository's `ignore`")]
            .into_iter()
            .chain(in_files);
        // Unlike in Git, the last pattern that fits the file or a directory above it decides.
        lists.find_map(|(list, name)| {
            let mut matches =
                list.iter().rev().map(|it| it.matched_path_or_any_parents(file, false));
            matches.find(|found| !found.is_none()).map(|found| found.is_ignore().then_some(name))
        })?
    }

    fn in_file(&self, directory: &str) -> Arc<[Gitignore]> {
        self.in_files.get(directory, || {
            let bytes = read::file(join(directory, IGNORE_FILE).as_ref()).unwrap_or_default();
            patterns(directory, &String::from_utf8_lossy(&bytes))
        })
    }
}

/// One matcher for each line of `text`.
fn patterns(directory: &str, text: &str) -> Arc<[Gitignore]> {
    let matcher = |line| GitignoreBuilder::new(directory).add_line(None, line).ok()?.build().ok();
    text.lines().filter_map(matcher).filter(|matcher| !matcher.is_empty()).collect()
}
