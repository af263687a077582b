//! Reads standard input, files and directories, within the limit on size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::is_kustomization_file;
use crate::error::{Error, Result};
use crate::yaml::Stream;

pub const STDIN: &str = "<stdin>";

pub fn stdin() -> Result<Vec<u8>> {
    // If stdin is a redirected file, one that is too large can be refused without reading it.
    let size = fs::metadata("/dev/stdin")
        .ok()
        .filter(fs::Metadata::is_file)
        .map_or(0, |metadata| metadata.len());
    limited(io::stdin().lock(), size).map_err(|cause| Error::at(STDIN, cause))
}

pub fn file(path: &Path) -> Result<Vec<u8>> {
    let read = File::open(path).and_then(|file| limited(&file, file.metadata()?.len()));
    read.map_err(|cause| Error::at(path.display(), cause))
}

fn limited(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let limit = Stream::MAX_BYTES as u64;
    let too_large = || io::Error::other(format!("larger than the limit of {} MiB", limit >> 20));
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() > Stream::MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The YAML and JSON files below `root`, in order. Links to directories are not followed.
pub fn walk(root: &Path, skip: Option<&Path>) -> Result<Vec<PathBuf>> {
    let skip = skip.and_then(|path| path.canonicalize().ok());
    let enter = |entry: &walkdir::DirEntry| {
        let hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        let directory = entry.file_type().is_dir();
        let templates = directory
            && entry.file_name() == "templates"
            && entry.path().with_file_name("Chart.yaml").exists();
        let skipped = directory && skip.is_some() && entry.path().canonicalize().ok() == skip;
        !(hidden || templates || skipped)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(enter) {
        let entry = entry.map_err(|cause| Error::new(cause.to_string()))?;
        let path = entry.path();
        let manifest = path.extension().is_some_and(|extension| {
            ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        }) || is_kustomization_file(&entry.file_name().to_string_lossy());
        // A link that leads nowhere is listed, so that reading it says why. Pipes and devices are
        // not.
        if manifest && fs::metadata(path).ok().is_none_or(|metadata| metadata.is_file()) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
