//! What a command has to print and to write.

use std::path::Path;

use crate::output::component;
use crate::output::files::FileChange;
use crate::yaml::Pieces;

#[derive(Default)]
pub struct Output<'a> {
    pub stdout: Stdout<'a>,
    /// For stderr. It has ANSI styles, and is not yet redacted.
    pub messages: String,
    pub writes: Writes<'a>,
    /// The exit status is 1.
    pub failed: bool,
}

/// What goes to stdout. The variant decides how it is redacted.
#[derive(Default)]
pub enum Stdout<'a> {
    #[default]
    Nothing,
    /// Manifests, a schema or a script. It is printed byte for byte, and never redacted.
    Data(Pieces),
    /// A report, with ANSI styles that only a terminal gets.
    Text(String),
    /// A report that must still be JSON after redaction.
    Json(String),
    /// Changes to show as a unified diff.
    Diff(Vec<FileChange<'a>>),
}

#[derive(Default)]
pub enum Writes<'a> {
    #[default]
    Nothing,
    Files(Vec<FileChange<'a>>),
    /// A Component, which replaces any that was generated earlier in the directory.
    Component(&'a Path, component::Files),
}

impl<'a> From<Stdout<'a>> for Output<'a> {
    fn from(stdout: Stdout<'a>) -> Self {
        Self { stdout, ..Self::default() }
    }
}
