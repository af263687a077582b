//! The sources that a command was given, and the objects in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{FILE_NAMES, Files, Tree, is_kustomization_file};
use super::{read, resource_list};
use crate::error::{Error, Result};
use crate::k8s::Caveat;
use crate::k8s::{Object, objects_in};
use crate::path::clean_path;
use crate::source::Source;
use crate::yaml;

#[derive(Default)]
pub struct Input {
    pub sources: Vec<Source>,
    /// For each source, how it came to be read.
    pub roles: Vec<Role>,
    /// Files in a directory that look like manifests and do not parse. Each is an error, unless a
    /// kustomization turns out to use it as a patch or a generator's input.
    faulty: Vec<(String, Error)>,
    seen: HashSet<PathBuf>,
    /// The paths of a ResourceList's items.
    listed_paths: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Stdin,
    /// Named on the command line.
    Named,
    /// Found in a directory.
    Found,
    /// A link to a file outside the tree, which must not be written through.
    Linked,
}

impl Input {
    pub fn from_stdin(bytes: Vec<u8>) -> Result<Self> {
        let mut input = Self::default();
        input.push(Source::parse(read::STDIN, bytes)?, Role::Stdin);
        input.listed_paths = resource_list::paths(&input.sources);
        Ok(input)
    }

    /// Reads `paths`, where none or `-` is standard input. `skip` is a directory to stay out of.
    pub fn read(paths: &[PathBuf], skip: Option<&Path>) -> Result<Self> {
        let stdin = paths.is_empty() || paths.iter().any(|path| path.as_os_str() == "-");
        let mut input = if stdin { Self::from_stdin(read::stdin()?)? } else { Self::default() };
        for path in paths.iter().filter(|path| path.as_os_str() != "-") {
            if path.is_dir() {
                let root = path.canonicalize().map_err(|cause| Error::at(path.display(), cause))?;
                read::walk(path, skip)?.iter().try_for_each(|file| input.add_found(file, &root))?;
            } else if input.is_new(path) {
                input.push(
                    Source::parse(name(path)?, read::file(path)?)?,
                    if path.is_symlink() { Role::Linked } else { Role::Named },
                );
            }
        }
        Ok(input)
    }

    /// Also reads the kustomization beside each named file, which may have to change with it.
    pub fn add_neighbours(&mut self) -> Result<()> {
        let named = self.sources.iter().zip(&self.roles).filter(|(_, role)| **role == Role::Named);
        let paths: Vec<_> = named
            .flat_map(|(source, _)| {
                FILE_NAMES.map(|name| Path::new(&source.name).with_file_name(name))
            })
            .collect();
        paths
            .iter()
            .filter(|path| path.is_file() && !path.is_symlink())
            .try_for_each(|path| self.add_found(path, Path::new("")))
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.into()))
    }

    fn push(&mut self, source: Source, role: Role) {
        self.sources.push(source);
        self.roles.push(role);
    }

    fn add_found(&mut self, path: &Path, root: &Path) -> Result<()> {
        let linked = path.is_symlink();
        if (linked && path.canonicalize().is_ok_and(|target| target.starts_with(root)))
            || !self.is_new(path)
        {
            return Ok(());
        }
        let (name, bytes) = (name(path)?, read::file(path)?);
        let has = |needle: &str| memchr::memmem::find(&bytes, needle.as_bytes()).is_some();
        let kustomization = is_kustomization_file(&name);
        // The last needle is `apiV` in UTF-16.
        let may_be_manifest =
            kustomization || (has("apiVersion") && has("kind")) || has("a\0p\0i\0V\0");
        if !may_be_manifest {
            return Ok(());
        }
        let is_manifest = |source: &Source| {
            kustomization
                || source.stream.roots().any(|root| {
                    root["kind"].as_str().is_some() && root["apiVersion"].as_str().is_some()
                })
        };
        match Source::parse(&*name, bytes) {
            Ok(source) if is_manifest(&source) => {
                self.push(source, if linked { Role::Linked } else { Role::Found })
            }
            Err(error) if kustomization || !error.to_string().ends_with(yaml::UNRENDERED) => {
                self.faulty.push((name, error))
            }
            _ => {}
        }
        Ok(())
    }

    pub fn is_on_disk(&self) -> bool {
        !self.roles.contains(&Role::Stdin)
    }

    /// All objects. `writing` says that they are to be changed where they are.
    pub fn objects(&self, writing: bool) -> Result<Vec<Object<'_>>> {
        let mut objects = Vec::new();
        for (index, (source, &role)) in self.sources.iter().zip(&self.roles).enumerate() {
            for mut object in objects_in(source, index)? {
                object.file = if role == Role::Stdin { None } else { Some(&source.name) };
                if role == Role::Linked && writing {
                    object.caveat = Some(Caveat::new(
                        format!("{} is a symbolic link, and is never written through", source.name),
                        "run certwire where it leads",
                    ));
                }
                objects.push(object);
            }
        }
        if resource_list::root(&self.sources).is_some() {
            resource_list::assign_files(&self.sources, &mut objects)?;
        } else if objects.iter().all(|object| {
            object.kind_name().is_empty() && !object.file.is_some_and(is_kustomization_file)
        }) {
            // A GitOps tool that is handed empty output prunes every object that it manages.
            let place = self
                .sources
                .first()
                .map_or("the input".into(), |source| format!("{}:1", source.name));
            let empty = || {
                Error::at(
                    place,
                    "no Kubernetes objects: the input is empty, or nothing in it has a `kind`",
                )
            };
            return Err(self.faulty.first().map_or_else(empty, |(_, error)| error.clone()));
        }
        Ok(objects)
    }

    /// Fails on a manifest that does not parse, unless the tree has no use for it.
    pub fn check_faults(&self, tree: &Tree) -> Result<()> {
        self.faulty
            .iter()
            .find(|(name, _)| !tree.passes_over(name))
            .map_or(Ok(()), |(_, error)| Err(error.clone()))
    }
}

impl Files for Input {
    fn exists(&self, path: &str) -> bool {
        if self.is_on_disk() {
            Path::new(path).symlink_metadata().is_ok()
        } else {
            self.listed_paths.contains(path)
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        let path = Some(Path::new(path)).filter(|path| self.is_on_disk() && path.is_file())?;
        String::from_utf8(read::file(path).ok()?).ok()
    }
}

/// The path as messages show it, which must also still open the file.
fn name(path: &Path) -> Result<String> {
    let text = path
        .to_str()
        .ok_or_else(|| Error::at(path.display(), "the file's name is not valid UTF-8"))?;
    let clean = clean_path(&text.replace(std::path::MAIN_SEPARATOR, "/"));
    // After a symbolic link, `..` leads elsewhere than the cleaned path does.
    let same =
        !text.contains("..") || Path::new(&clean).canonicalize().ok() == path.canonicalize().ok();
    Ok(if same { clean } else { text.into() })
}
