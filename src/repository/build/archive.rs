//! Unpacks packaged charts, so that their templates can be read like any other.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;

use crate::input::read;

/// Helm refuses a chart that unpacks to more.
const MAX_BYTES: u64 = 100 << 20;
/// Archives in archives are unpacked this deep.
const MAX_DEPTH: usize = 4;

/// Unpacks the chart at `path` and each packaged subchart in it. Returns the chart's directory.
pub fn unpack_all(path: &Path) -> Result<PathBuf, String> {
    let chart = if path.is_file() { unpack(path)? } else { path.into() };
    let is_subchart = |file: &&String| {
        let file = Path::new(file);
        file.extension().is_some_and(|it| it == "tgz")
            && file.parent().is_some_and(|parent| parent.ends_with("charts"))
    };
    for _ in 0..MAX_DEPTH {
        let files = read::all_files(&chart.to_string_lossy());
        let packaged: Vec<_> = files.iter().filter(is_subchart).collect();
        if packaged.is_empty() {
            break;
        }
        for file in packaged {
            unpack(file.as_ref())?;
        }
    }
    Ok(chart)
}

/// Puts a directory with the chart's files in place of `archive`, under its name less `.tgz`.
fn unpack(archive: &Path) -> Result<PathBuf, String> {
    let (scratch, target) = (archive.with_extension("unpacked"), archive.with_extension(""));
    let work = || {
        fs::create_dir(&scratch)?;
        let mut entries = tar::Archive::new(GzDecoder::new(File::open(archive)?).take(MAX_BYTES));
        for entry in entries.entries()? {
            let mut entry = entry?;
            // A link could lead out of the sandbox.
            if entry.header().entry_type().is_file() {
                entry.unpack_in(&scratch)?;
            }
        }
        let top = fs::read_dir(&scratch)?.next().ok_or(io::Error::other("it is empty"))??;
        fs::remove_file(archive)?;
        fs::rename(top.path(), &target)?;
        fs::remove_dir_all(&scratch)
    };
    let name = archive.file_name().unwrap_or_default().display();
    work().map_err(|cause| format!("the chart {name} cannot be unpacked: {cause}"))?;
    Ok(target)
}
