//! Makes sure, before anything is written, that `--report` names a file that may be.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use same_file::{Handle, is_same_file};

use super::args::Cli;
use crate::error::{Error, Result};
use crate::input::read;
use crate::output::journal::directory_of;

pub fn check(cli: &Cli) -> Result<()> {
    let Some(path) = &cli.options.report else { return Ok(()) };
    let fail = |cause: String| Error::at(format!("--report {}", path.display()), cause);
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(fail("it is a directory".into())),
        // Opening a pipe twice would end its reader's input.
        Ok(found) if !found.is_file() => Ok(()),
        Ok(_) if is_input(cli, path) => {
            Err(fail("it is an input, and is never overwritten".into()))
        }
        Ok(_) => File::options()
            .append(true)
            .open(path)
            .map(drop)
            .map_err(|cause| fail(cause.to_string())),
        Err(_) => File::create(path)
            .and_then(|_| fs::remove_file(path.canonicalize()?))
            .map_err(|cause| fail(cause.to_string())),
    }
}

/// The files of a directory, and those that the configuration names, are not known yet. So any
/// file that could be one of them counts.
fn is_input(cli: &Cli, path: &Path) -> bool {
    let mut named = cli.paths().iter().chain(&cli.options.config);
    let is_stdin =
        Handle::stdin().is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|own| own == stdin));
    let (Ok(real), Ok(contents)) = (path.canonicalize(), read::file(path)) else { return false };
    let holds = |given: &Path| {
        let directory = if given.is_dir() { given } else { directory_of(given) };
        directory.canonicalize().is_ok_and(|directory| real.starts_with(directory))
    };
    let mut given =
        cli.paths().iter().map(PathBuf::as_path).filter(|given| given.as_os_str() != "-");
    let is_earlier_report = contents.is_empty() || contents.starts_with(b"{\n  \"groups\": [");
    is_stdin
        || named.any(|given| is_same_file(given, path).unwrap_or(false))
        || (read::is_named_like_manifest(&real) && !is_earlier_report && given.any(holds))
        || pem::parse(&contents).is_ok()
}
