//! A container: its image, its flags and environment, and what is mounted where.

use super::command_line::{CommandLine, Setting, SettingOrigin};
use super::kind::Kind;
use super::mount_index::MountIndex;
use super::object::Id;
use super::variable::{Import, Variable};
use super::volume::Mount;
use super::workload::Workload;
use crate::path::clean_path;
use crate::yaml::{Node, Step};

const INIT: &str = "initContainers";

#[derive(Clone, Copy)]
pub struct Container<'a> {
    pub workload: Workload<'a>,
    /// `containers` or `initContainers`.
    list: &'static str,
    index: usize,
    pub node: &'a Node,
}

/// An entry of a container's `ports`.
#[derive(Clone, Copy)]
pub struct ContainerPort<'a> {
    pub name: Option<&'a str>,
    pub number: Option<i64>,
}

impl<'a> Workload<'a> {
    /// The containers that run for as long as the pod does, native sidecars included.
    pub fn containers(self) -> impl Iterator<Item = Container<'a>> {
        let sidecars = self.listed(INIT).filter(|container| container.is_native_sidecar());
        self.listed("containers").chain(sidecars)
    }

    /// The containers that run to completion before the others start.
    pub fn init_containers(self) -> impl Iterator<Item = Container<'a>> {
        self.listed(INIT).filter(|container| !container.is_native_sidecar())
    }

    pub fn all_containers(self) -> impl Iterator<Item = Container<'a>> {
        self.listed(INIT).chain(self.listed("containers"))
    }

    /// The Secrets from which its containers take variables.
    pub fn secret_imports(self) -> impl Iterator<Item = Import<'a>> {
        self.all_containers().flat_map(|container| container.imports(Kind::Secret))
    }

    fn listed(self, list: &'static str) -> impl Iterator<Item = Container<'a>> {
        let nodes = self.pod()[list].items().iter().enumerate();
        nodes.map(move |(index, node)| Container { workload: self, list, index, node })
    }
}

impl<'a> Container<'a> {
    pub fn name(self) -> &'a str {
        self.node["name"].text()
    }

    /// Identifies it among all containers of the install.
    pub fn key(self) -> (Id, &'static str, usize) {
        (self.workload.id(), self.list, self.index)
    }

    fn is_native_sidecar(self) -> bool {
        self.node["restartPolicy"].text() == "Always"
    }

    /// This container in a draft of its workload, from which another may have been removed.
    pub fn in_draft(self, draft: &mut Node) -> &mut Node {
        let list = self.workload.pod_in(draft).entry(self.list);
        let moved = list.items().iter().position(|other| other.same_origin(self.node));
        list.at_mut(&[Step::Index(moved.unwrap_or(self.index))])
    }

    /// Its image's repository without the last element.
    pub fn publisher(self) -> &'a str {
        crate::path::parent_dir(self.image().0)
    }

    pub fn image_node(self) -> &'a Node {
        &self.node["image"]
    }

    /// The last element of the image's repository.
    pub fn image_name(self) -> &'a str {
        self.image().0.rsplit('/').next().unwrap_or_default()
    }

    /// The image's repository and tag.
    pub fn image(self) -> (&'a str, &'a str) {
        split_image(self.image_node().text())
    }

    /// `command`, then `args`, as they are written.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        self.node["command"].strings().chain(self.node["args"].strings())
    }

    pub fn command_line(self) -> &'a CommandLine {
        let Workload { object, .. } = self.workload;
        let all = object.derived.command_lines.get_or_init(|| {
            let read = |container: Self| CommandLine::new(container.node, object.namespace);
            self.workload.all_containers().map(read).collect()
        });
        &all[self.position()]
    }

    /// Its index among all containers of its pod, init containers first.
    fn position(self) -> usize {
        self.index + if self.list == INIT { 0 } else { self.workload.pod()[INIT].items().len() }
    }

    pub fn settings(self) -> &'a [Setting] {
        &self.command_line().settings
    }

    pub fn flag(self, name: &str) -> Option<&'a Setting> {
        self.command_line().flag(name)
    }

    pub fn flag_value(self, name: &str) -> Option<&'a str> {
        self.flag(name)?.value.as_deref()
    }

    pub fn variables(self) -> impl DoubleEndedIterator<Item = Variable<'a>> {
        Variable::all(self.node)
    }

    /// The last variable called `name`, which is the one that counts.
    pub fn variable(self, name: &str) -> Option<Variable<'a>> {
        self.variables().rfind(|variable| variable.name == name)
    }

    pub fn env_from(self) -> &'a [Node] {
        self.node["envFrom"].items()
    }

    /// The Secrets or the ConfigMaps, by `kind`, from which it takes variables.
    pub fn imports(self, kind: Kind) -> impl Iterator<Item = Import<'a>> {
        let whole = self.env_from().iter().filter_map(move |entry| Import::whole(entry, kind));
        self.variables().filter_map(move |variable| variable.import(kind)).chain(whole)
    }

    /// Where a setting is written.
    pub fn node_of(self, setting: &Setting) -> &'a Node {
        match setting.origin {
            SettingOrigin::Word { list, index } => &self.node[list.field()][index],
            SettingOrigin::Env(index) => &self.node["env"][index],
            SettingOrigin::Script => self.command_node(),
        }
    }

    /// Where its script or its arguments are written.
    pub fn command_node(self) -> &'a Node {
        let words = self.node["command"].items().iter().chain(self.node["args"].items());
        let script = self.command_line().script.as_ref();
        let word = match script {
            Some(_) => words.max_by_key(|word| word.text().len()),
            None => words.into_iter().next(),
        };
        word.unwrap_or(self.node)
    }

    pub fn ports(self) -> impl Iterator<Item = ContainerPort<'a>> {
        let nodes = self.node["ports"].items().iter();
        nodes.map(|it| ContainerPort {
            name: it["name"].as_str(),
            number: it["containerPort"].as_int(),
        })
    }

    /// The ports, by name or number, that its probes call over plain HTTP.
    pub fn plain_probe_ports(self) -> impl Iterator<Item = &'a Node> {
        let requests = self.node.children().map(|probe| &probe["httpGet"]);
        requests.filter(|get| get["scheme"].text() != "HTTPS").map(|get| &get["port"])
    }

    /// The commands of its probes and lifecycle hooks, each a list of words.
    pub fn hook_commands(self) -> impl Iterator<Item = &'a Node> {
        let hooks = self.node.children().chain(self.node["lifecycle"].children());
        hooks.map(|hook| &hook["exec"]["command"]).filter(|words| words.is_sequence())
    }

    /// Whether it may be able to read a file of a Secret volume, which root owns, with this mode.
    pub fn may_read(self, mode: i64) -> bool {
        let pod = &self.workload.pod()["securityContext"];
        let setting = |name| self.node["securityContext"].get(name).unwrap_or(&pod[name]);
        let may_be_root =
            setting("runAsUser").as_int().map_or(!setting("runAsNonRoot").is_true(), |id| id == 0);
        let may_be_in_group = setting("runAsGroup").as_int().is_none_or(|id| id == 0)
            || pod["supplementalGroups"].items().iter().any(|id| id.as_int() == Some(0));
        may_be_root
            || !pod["fsGroup"].is_null()
            || mode & 0o004 != 0
            || (mode & 0o040 != 0 && may_be_in_group)
    }

    /// The number of the port that a Service's `targetPort` means, if it is declared here.
    pub fn declared_port(self, target: &Node) -> Option<i64> {
        let mut ports = self.node["ports"].items().iter();
        let port =
            ports.find(|port| port["name"] == *target || port["containerPort"] == *target)?;
        port["containerPort"].as_int()
    }

    pub fn mounts(self) -> impl Iterator<Item = Mount<'a>> {
        (0..self.mount_index().volume_of.len()).filter_map(move |index| self.mount(index))
    }

    /// The mounts at `path` and at the directories above it.
    pub fn mounts_above(self, path: &str) -> impl Iterator<Item = Mount<'a>> {
        self.mount_index().above(path).into_iter().filter_map(move |index| self.mount(index))
    }

    /// The mount that `path` falls in.
    pub fn mount_of(self, path: &str) -> Option<Mount<'a>> {
        self.mounts_above(path).max_by_key(|mount| mount.path.len())
    }

    /// `None` if that entry of `volumeMounts` has no volume.
    fn mount(self, index: usize) -> Option<Mount<'a>> {
        let (node, volume_index) =
            (&self.node["volumeMounts"][index], self.mount_index().volume_of[index]?);
        let volume = &self.workload.volumes()[volume_index];
        Some(Mount { node, path: clean_path(node["mountPath"].text()), volume, volume_index })
    }

    fn mount_index(self) -> &'a MountIndex {
        let Self { workload, .. } = self;
        let all = workload.object.derived.mounts.get_or_init(|| {
            let index = |other: Self| MountIndex::new(other.node, workload.volumes());
            workload.all_containers().map(index).collect()
        });
        &all[self.position()]
    }
}

impl std::fmt::Display for Container<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "container {} of {}", self.name(), self.workload.object)
    }
}

/// The repository and the tag of an image, without its digest. The tag is empty if there is none.
pub fn split_image(text: &str) -> (&str, &str) {
    let image = text.split('@').next().unwrap_or_default();
    // A colon before the last slash belongs to the registry's port.
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""))
}
