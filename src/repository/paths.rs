//! The paths that a command was given. In this module every path is absolute, and
//! [`Paths::shown`] gives the name that messages use.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::kustomize::{is_within, join};
use crate::path::{parent_dir, upwards};

pub struct Paths {
    working_directory: String,
    /// Sorted, so that the order of the arguments does not count.
    given: Vec<String>,
    are_absolute: bool,
    /// The top of the Git work tree that holds the first of them.
    pub git_root: Option<String>,
    /// The tops of other repositories, by name. They are only read.
    pub checkouts: BTreeMap<String, String>,
}

impl Paths {
    pub fn new(arguments: &[PathBuf]) -> Result<Self> {
        let text = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let working_directory = text(
            &std::env::current_dir().map_err(|cause| Error::at("the working directory", cause))?,
        );
        let mut given: Vec<_> =
            arguments.iter().map(|path| join(&working_directory, &text(path))).collect();
        given.sort();
        let git_root = (given.iter().take(1).flat_map(|path| ancestors(path)))
            .find(|directory| Path::new(directory).join(".git").exists())
            .map(String::from);
        let are_absolute = arguments.iter().all(|path| path.is_absolute());
        Ok(Self { working_directory, given, are_absolute, git_root, checkouts: BTreeMap::new() })
    }

    pub fn absolute(&self, name: &str) -> String {
        join(&self.working_directory, name)
    }

    pub fn shown(&self, path: &str) -> String {
        if self.are_absolute { path.into() } else { relative(path, &self.working_directory) }
    }

    /// A program's message, with the paths in it as short as the user's own.
    pub fn shorten(&self, message: &str) -> String {
        match self.working_directory.trim_end_matches('/') {
            directory if self.are_absolute || directory.is_empty() => message.into(),
            directory => message.replace(&format!("{directory}/"), ""),
        }
    }

    /// The directories among the given paths, and those of the files.
    pub fn directories(&self) -> impl Iterator<Item = &str> {
        let given = self.given.iter();
        given.map(|path| if Path::new(path).is_dir() { path } else { parent_dir(path) })
    }

    /// Whether `path` is one of the given paths or lies below one.
    pub fn holds(&self, path: &str) -> bool {
        self.given.iter().any(|given| is_within(path, given))
    }

    pub fn given(&self) -> &[String] {
        &self.given
    }

    /// Whether `path` itself was given.
    pub fn is_given(&self, path: &str) -> bool {
        self.given.iter().any(|given| given == path)
    }

    /// The top of the Git repository, if only some of its directories were given.
    pub fn surrounding_repository(&self) -> Option<&str> {
        let are_directories = self.given.iter().all(|path| Path::new(path).is_dir());
        self.git_root.as_deref().filter(|root| are_directories && !self.holds(root))
    }

    /// Whether a write to `path` stays in the given directories, once links are followed.
    pub fn may_write(&self, path: &str) -> bool {
        !Path::new(path).is_symlink() && self.directories().any(|given| stays_in(path, given))
    }

    /// The directories from which a path in a Flux or Argo CD object in `file` may start.
    pub fn roots<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a str> {
        let given = self.directories().find(|given| is_within(file, given));
        let top = self.git_root.as_deref().unwrap_or_default();
        let above = ancestors(given.unwrap_or(parent_dir(file)));
        // Without Git, an ancestor far above is more likely a stranger than the repository.
        let limit = if self.git_root.is_some() { usize::MAX } else { 4 };
        let above = above.take_while(move |path| is_within(path, top)).take(limit);
        let below = ancestors(parent_dir(file))
            .take_while(move |path| given.is_some_and(|given| *path != given));
        self.git_root.as_deref().into_iter().chain(above).chain(below)
    }
}

/// `path`, then each directory above it but the file system's root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    upwards(path).take_while(|path| !path.is_empty())
}

/// `path` as it is written in a file in `directory`.
pub fn relative(path: &str, directory: &str) -> String {
    let path = pathdiff::diff_paths(path, directory).unwrap_or_else(|| path.into());
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if text.is_empty() { ".".into() } else { text }
}

/// Whether `path` is in `directory` once links are followed. Neither need exist yet.
pub fn stays_in(path: &str, directory: &str) -> bool {
    let real = |path| upwards(path).find_map(|path| Path::new(path).canonicalize().ok());
    is_within(path, directory)
        && real(path).zip(real(directory)).is_some_and(|(real, top)| real.starts_with(top))
}
