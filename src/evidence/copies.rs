//! The files that an init container copies into an emptyDir, for its pod's other containers.

use crate::k8s::{Container, Mount, Workload};
use crate::path::clean_path;
use crate::shell::{Command, Word};

/// These change the contents of no file.
const HARMLESS: [&str; 6] = ["chmod", "chown", "echo", "ls", "mkdir", "set"];

/// A file or a directory, and its copy.
struct Copied<'a> {
    copier: Container<'a>,
    /// Its path in `copier`.
    original: String,
    volume_index: usize,
    /// The path of the copy in that volume; empty for the whole volume.
    copy: String,
}

/// All that is copied in one pod, by init containers that do nothing else.
pub struct Copies<'a>(Vec<Copied<'a>>);

impl<'a> Copies<'a> {
    pub fn of(workload: Workload<'a>) -> Self {
        Self(workload.init_containers().filter_map(made_by).flatten().collect())
    }

    /// The init container that fills `path` of `container`, and the path that it copies there.
    pub fn original(&self, container: Container, path: &str) -> Option<(Container<'a>, String)> {
        let mount = container.mount_of(path)?;
        let file = mount.file(path)?;
        // The last copy to a place is the one that stays.
        self.0.iter().rev().filter(|it| it.volume_index == mount.volume_index).find_map(|it| {
            let rest = file.strip_prefix(&it.copy)?;
            (rest.is_empty() || rest.starts_with('/') || it.copy.is_empty())
                .then(|| (it.copier, clean_path(&format!("{}/{rest}", it.original))))
        })
    }

    pub fn are_made_by(&self, container: Container) -> bool {
        self.0.iter().any(|it| it.copier.key() == container.key())
    }

    /// Whether `mount` has a copy of something in the volume at `volume_index`.
    pub fn bring_to(&self, mount: &Mount, volume_index: usize) -> bool {
        self.0.iter().filter(|it| it.volume_index == mount.volume_index).any(|it| {
            it.copier.mount_of(&it.original).is_some_and(|from| from.volume_index == volume_index)
        })
    }
}

/// `None` if `copier` does anything but copy files into emptyDirs.
fn made_by(copier: Container<'_>) -> Option<Vec<Copied<'_>>> {
    let mut all = Vec::new();
    for command in copier.command_line().commands.as_ref()? {
        for (original, path) in copied_by(copier, command)? {
            let mount = copier.mount_of(&path).filter(Mount::is_empty_dir)?;
            let (volume_index, copy) = (mount.volume_index, mount.file(&path)?);
            all.push(Copied { copier, original, volume_index, copy });
        }
    }
    Some(all)
}

/// Each path that `command` copies, with the path of its copy.
fn copied_by(copier: Container, command: &Command) -> Option<Vec<(String, String)>> {
    let (program, arguments) = command.words.split_first()?;
    let words: Vec<_> = arguments.iter().map(literal).collect::<Option<_>>()?;
    match (program.text.trim_start_matches("/usr").trim_start_matches("/bin/"), &words[..]) {
        _ if !command.outputs.is_empty() || command.stdin.is_some() => None,
        (name, _) if HARMLESS.contains(&name) => Some(Vec::new()),
        ("cp", _) => cp(copier, &words),
        // These read a key of any type, and write the same key or certificate in PEM.
        ("openssl", ["pkey" | "pkcs8" | "x509", flags @ ..]) => {
            let flags = flags.iter().copied().filter(|it| !matches!(*it, "-topk8" | "-nocrypt"));
            match flags.collect::<Vec<_>>()[..] {
                ["-in", from, "-out", to] | ["-out", to, "-in", from] => {
                    Some(vec![(absolute(from)?, absolute(to)?)])
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn cp(copier: Container, words: &[&str]) -> Option<Vec<(String, String)>> {
    let is_flag = |word: &&str| {
        word.strip_prefix('-').is_some_and(|it| it.chars().all(|flag| "LRafprv".contains(flag)))
    };
    let paths: Vec<_> = words.iter().copied().filter(|word| !is_flag(word)).collect();
    let (written, sources) = paths.split_last()?;
    let target = absolute(written)?;
    let is_directory = sources.len() > 1
        || written.ends_with('/')
        || copier.mounts().any(|mount| mount.path == target);
    let copy = |source: &&str| {
        let (directory, name) = source.rsplit_once('/')?;
        Some(match name {
            "*" | "." => (absolute(directory)?, target.clone()),
            _ if is_directory => (absolute(source)?, format!("{target}/{name}")),
            _ => (absolute(source)?, target.clone()),
        })
    };
    sources.iter().map(copy).collect()
}

/// The text of `word`, unless it depends on more than the `*` that stands for a whole directory.
fn literal(word: &Word) -> Option<&str> {
    let directory = word.text.strip_suffix("/*").filter(|it| !it.contains(['$', '*', '?', '[']));
    word.known().or(directory.map(|_| word.text.as_str()))
}

fn absolute(path: &str) -> Option<String> {
    path.starts_with('/').then(|| clean_path(path))
}
