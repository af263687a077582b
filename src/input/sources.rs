//! The sources that a command was given, and the objects in them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::{Context, Files};
use super::tree::Tree;
use super::vendors::Vendors;
use super::{read, resource_list};
use crate::error::{Error, Result};
use crate::k8s::{Caveat, Kind, Object, Origin, objects_in};
use crate::kustomize::{FILE_NAMES, Kustomization, is_kustomization_file, join};
use crate::path::{clean_path, parent_dir};
use crate::source::{Source, Unreadable};
use crate::yaml::Node;

#[derive(Default)]
pub struct Input {
    pub sources: Vec<Arc<Source>>,
    /// For each source, how it came to be read.
    pub roles: Vec<Role>,
    /// The directories in which a `Chart.yaml` was found.
    pub charts: Vec<String>,
    pub context: Context,
    /// If the input is a build: its objects, one for each source.
    built: Option<Vec<Arc<Node>>>,
    /// Files in a directory that look like manifests and do not parse. Each is an error, unless a
    /// kustomization turns out to use it as a patch or a generator's input.
    faulty: Vec<(String, Error)>,
    /// The real paths of the files that were read.
    seen: HashSet<PathBuf>,
    /// By the real path of a file, a link that leads to it.
    links: HashMap<PathBuf, String>,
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
    /// A file that certwire generated. Only its own objects there count.
    ReadBack,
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
            input.note_link(path);
            if path.is_dir() {
                input.add_directory(path, skip)?;
            } else if input.is_new(path) {
                let role = if path.is_symlink() { Role::Linked } else { Role::Named };
                input.push(Source::parse(name(path)?, read::file(path)?)?, role);
            }
        }
        Ok(input)
    }

    /// The kustomization in `directory` with the local files that it lists, a vendor's too.
    pub fn of_kustomization(directory: &str) -> Result<Self> {
        let (mut input, mut pending) = (Self::default(), vec![directory.to_owned()]);
        input.context.vendors = Some(Vendors::default());
        while let Some(path) = pending.pop() {
            let mut indexes = FILE_NAMES.iter().map(|name| join(&path, name));
            let file = indexes.find(|file| input.exists(file)).unwrap_or(path.clone());
            if input.is_new(file.as_ref()) {
                let text =
                    Files::read(&input, &file).ok_or(Error::at(&file, "it cannot be read"))?;
                let source = Source::parse(&file, text.into())?;
                pending.extend(Kustomization::new(&file, source.first_document()).local_entries());
                input.push(source, Role::Named);
            }
        }
        Ok(input)
    }

    /// The output of a build, as one stream.
    pub fn from_build(name: &str, text: String) -> Result<Self> {
        let mut input = Self::default();
        input.push(Source::parse(name, text.into())?.into_built(), Role::Stdin);
        Ok(input)
    }

    /// The objects of a build, each with the text that it was parsed from.
    pub fn built(objects: impl Iterator<Item = (Arc<Source>, Arc<Node>, Role)>) -> Self {
        let (sources, nodes, roles) = objects.collect();
        Self { sources, roles, built: Some(nodes), ..Self::default() }
    }

    /// Adds the files below `path` that are not read yet. `skip` is a directory to stay out of.
    pub fn add_directory(&mut self, path: &Path, skip: Option<&Path>) -> Result<()> {
        let root = path.canonicalize().map_err(|cause| Error::at(path.display(), cause))?;
        read::walk(path, skip)?.iter().try_for_each(|file| self.add_found(file, &root))
    }

    pub fn add_read_back(&mut self, source: Arc<Source>) {
        self.sources.push(source);
        self.roles.push(Role::ReadBack);
    }

    /// The sources at `indexes`, as an input of their own.
    pub fn select(&self, indexes: impl Iterator<Item = usize>, context: Context) -> Self {
        let (sources, roles) =
            indexes.map(|index| (Arc::clone(&self.sources[index]), self.roles[index])).unzip();
        Self { sources, roles, context, links: self.links.clone(), ..Self::default() }
    }

    /// The files that look like manifests and cannot be read.
    pub fn faulty_names(&self) -> impl Iterator<Item = &String> {
        self.faulty.iter().map(|(name, _)| name)
    }

    /// Also reads the kustomization beside each named file, which may have to change with it.
    pub fn add_neighbours(&mut self) -> Result<()> {
        let named = self.sources.iter().zip(&self.roles).filter(|(_, role)| **role == Role::Named);
        let beside = |file: &str| FILE_NAMES.map(|name| Path::new(file).with_file_name(name));
        let mut paths: Vec<_> = named.flat_map(|(source, _)| beside(&source.name)).collect();
        paths.retain(|path| path.is_file() && !path.is_symlink());
        paths.iter().try_for_each(|path| self.add_found(path, Path::new("")))
    }

    fn note_link(&mut self, path: &Path) {
        let target = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
        self.links.extend(target.map(|target| (target, clean_path(&path.to_string_lossy()))));
    }

    /// Keeps the objects of a file that a link leads to, since removing them could delete the file.
    fn pin_of(&self, source: &Source) -> Option<Caveat> {
        let target =
            (!self.links.is_empty()).then(|| Path::new(&source.name).canonicalize().ok())??;
        let (link, file) = (self.links.get(&target)?, &source.name);
        let reason = format!("{link} is a symbolic link to {file}, and may need what would go");
        Some(Caveat::new(reason, "replace the link with a copy, or delete it"))
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.into()))
    }

    fn push(&mut self, source: Source, role: Role) {
        self.sources.push(Arc::new(source));
        self.roles.push(role);
    }

    fn add_found(&mut self, path: &Path, root: &Path) -> Result<()> {
        let linked = path.is_symlink();
        self.note_link(path);
        if (linked && path.canonicalize().is_ok_and(|target| target.starts_with(root)))
            || !self.is_new(path)
        {
            return Ok(());
        }
        let name = name(path)?;
        if path.ends_with("Chart.yaml") {
            self.charts.push(parent_dir(&name).into());
            return Ok(());
        }
        let bytes = match read::file(path) {
            Ok(bytes) => bytes,
            Err(error) => {
                self.faulty.push((name, error));
                return Ok(());
            }
        };
        let has = |needle: &str| memchr::memmem::find(&bytes, needle.as_bytes()).is_some();
        let kustomization = is_kustomization_file(&name);
        // The last needle is `apiV` in UTF-16.
        let may_be_manifest =
            kustomization || (has("apiVersion") && has("kind")) || has("a\0p\0i\0V\0");
        if !may_be_manifest {
            return Ok(());
        }
        match Source::try_parse(name.clone(), bytes) {
            Ok(source) if kustomization || is_manifest(&source) => {
                self.push(source, if linked { Role::Linked } else { Role::Found })
            }
            Err(Unreadable { error, is_template }) if kustomization || !is_template => {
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
        if let Some(nodes) = &self.built {
            let objects =
                nodes.iter().zip(&self.sources).enumerate().map(|(index, (node, source))| Object {
                    file: (!source.is_built).then_some(&source.name),
                    is_read_back: self.roles[index] == Role::ReadBack,
                    ..Object::new(node, Origin { source: index, ..Origin::default() })
                });
            return Ok(objects.collect());
        }
        let documents = self.sources.iter().map(|source| source.stream.roots().len());
        let mut objects = Vec::with_capacity(documents.sum());
        for (index, (source, &role)) in self.sources.iter().zip(&self.roles).enumerate() {
            let (pin, lock) = match writing {
                true => (self.pin_of(source), write_lock(source, role)),
                false => (None, None),
            };
            if role == Role::ReadBack {
                // An input that was built with these files has their objects already.
                let present: HashSet<_> = objects
                    .iter()
                    .filter(|it: &&Object| it.is_own())
                    .map(Object::resource)
                    .collect();
                let own = objects_in(source, index)?.into_iter().filter(Object::is_own);
                let new = own.filter(|object| !present.contains(&object.resource()));
                objects.extend(new.map(|object| Object { is_read_back: true, ..object }));
                continue;
            }
            for mut object in objects_in(source, index)? {
                object.pinned.clone_from(&pin);
                object.file = if role == Role::Stdin { None } else { Some(&source.name) };
                let is_exempt = |namespace: &String| {
                    let is_placed = !object.kind.is_cluster_scoped() && object.kind != Kind::Other;
                    !is_placed || object.namespace == namespace
                };
                let mut holds = self.context.holds.get(&source.name).into_iter().flatten();
                let hold = holds.find(|hold| !hold.unless_in.as_ref().is_some_and(is_exempt));
                object.caveat = lock.clone().or(hold.map(|hold| hold.caveat.clone()));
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
        let needed = self.faulty.iter().find(|(name, _)| !tree.passes_over(name));
        needed.map_or(Ok(()), |(_, error)| Err(error.clone()))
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

/// Why `source` must not be edited where it is.
fn write_lock(source: &Source, role: Role) -> Option<Caveat> {
    let (reason, remedy) = if role == Role::Linked {
        ("is a symbolic link, and is never written through", "run certwire where it leads")
    } else if source.has_sops_mac() {
        (
            "has a SOPS MAC, which any edit would break",
            "decrypt it, run certwire, and encrypt it again",
        )
    } else {
        return None;
    };
    Some(Caveat::new(format!("{} {reason}", source.name), remedy))
}

pub fn is_manifest(source: &Source) -> bool {
    let mut roots = source.stream.roots();
    roots.any(|root| root["kind"].as_str().is_some() && root["apiVersion"].as_str().is_some())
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
