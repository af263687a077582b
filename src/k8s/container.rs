//! A container: its image, its flags and environment, and what is mounted where.

use super::command_line::{CommandLine, Setting, SettingOrigin};
use super::mount_index::MountIndex;
use super::object::Id;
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

    /// Each `secretKeyRef` and `secretRef` from which a container takes variables.
    pub fn secret_variables(self) -> impl Iterator<Item = &'a Node> {
        let references = self.all_containers().flat_map(|Container { node, .. }| {
            let single =
                node["env"].items().iter().map(|entry| &entry["valueFrom"]["secretKeyRef"]);
            single.chain(node["envFrom"].items().iter().map(|entry| &entry["secretRef"]))
        });
        references.filter(|reference| reference.is_mapping())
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

    /// The image's repository and tag.
    pub fn image(self) -> (&'a str, &'a str) {
        let image = self.node["image"].text().split('@').next().unwrap_or_default();
        image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""))
    }

    /// `command`, then `args`, as they are written.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        self.node["command"].strings().chain(self.node["args"].strings())
    }

    pub fn command_line(self) -> &'a CommandLine {
        let Workload { object, .. } = self.workload;
        let all = object.derived.command_lines.get_or_init(|| {
            let read = |container: Self| CommandLine::new(container.node, object.namespace);
            let lines: Vec<_> = self.workload.all_containers().map(read).collect();
            triomphe::ThinArc::from_header_and_iter((), lines.into_iter())
        });
        &all.slice[self.position()]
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

    pub fn variable(self, name: &str) -> Option<&'a Node> {
        self.node["env"].items().iter().rfind(|variable| variable["name"].text() == name)
    }

    /// Where a setting is written.
    pub fn node_of(self, setting: &Setting) -> &'a Node {
        match setting.origin {
            SettingOrigin::Word { list, index } => &self.node[list.field()][index as usize],
            SettingOrigin::Env(index) => &self.node["env"][index as usize],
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

    /// The number of the port that a Service's `targetPort` means, if it is declared here.
    pub fn declared_port(self, target: &Node) -> Option<i64> {
        let mut ports = self.node["ports"].items().iter();
        let port =
            ports.find(|port| port["name"] == *target || port["containerPort"] == *target)?;
        port["containerPort"].as_int()
    }

    pub fn mounts(self) -> impl Iterator<Item = Mount<'a>> {
        self.mounts_among(0..self.written_mounts().len())
    }

    /// The mounts at `path` and at the directories above it.
    pub fn mounts_above(self, path: &str) -> impl Iterator<Item = Mount<'a>> {
        let all = || (0..self.written_mounts().len()).collect();
        let positions = self.mount_index().map_or_else(all, |index| index.above(path));
        self.mounts_among(positions).filter(|mount| mount.relative(path).is_some())
    }

    /// The mount that `path` falls in.
    pub fn mount_of(self, path: &str) -> Option<Mount<'a>> {
        self.mounts_above(path).max_by_key(|mount| mount.path.len())
    }

    fn written_mounts(self) -> &'a [Node] {
        self.node["volumeMounts"].items()
    }

    /// Those of the mounts at `positions` that have a volume.
    fn mounts_among(
        self,
        positions: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = Mount<'a>> {
        let (mounts, volumes) = (self.written_mounts(), self.workload.volumes());
        let index = self.mount_index();
        positions.into_iter().filter_map(move |position| {
            let node = &mounts[position];
            let volume_index = match index {
                Some(index) => index.volume_of(position),
                None => volumes.iter().position(|volume| volume["name"] == node["name"]),
            }?;
            let path = clean_path(node["mountPath"].text());
            Some(Mount { node, path, volume: &volumes[volume_index], volume_index })
        })
    }

    /// `None` if it has too few mounts to need one.
    fn mount_index(self) -> Option<&'a MountIndex> {
        let workload =
            Some(self.workload).filter(|_| self.written_mounts().len() > MountIndex::FEW)?;
        let all = workload.object.derived.indexes().mounts.get_or_init(|| {
            let index = |other: Self| MountIndex::new(other.written_mounts(), workload.volumes());
            workload.all_containers().map(index).collect()
        });
        Some(&all[self.position()])
    }
}

impl std::fmt::Display for Container<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "container {} of {}", self.name(), self.workload.object)
    }
}
