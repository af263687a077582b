//! What is worked out from an object when first needed, and kept. Clones share it.

use std::cell::OnceCell;
use std::rc::Rc;

use triomphe::ThinArc;

use super::command_line::CommandLine;
use super::mount_index::MountIndex;
use crate::hash::HashSet;
use crate::yaml::Node;

#[derive(Clone, Default)]
pub struct Derived {
    /// Of each container, init containers first.
    pub(super) command_lines: OnceCell<ThinArc<(), CommandLine>>,
    indexes: OnceCell<Rc<Indexes>>,
}

/// Indexes of lists that are nearly always too short to need one.
#[derive(Default)]
pub(super) struct Indexes {
    /// Of each container, init containers first.
    pub mounts: OnceCell<Vec<MountIndex>>,
    /// Of a Certificate, in lower case.
    pub dns_names: OnceCell<HashSet<String>>,
}

impl Derived {
    pub(super) fn indexes(&self) -> &Indexes {
        self.indexes.get_or_init(Rc::default)
    }

    /// What still holds when the object changes from `old` to `new`.
    pub(super) fn after_edit(&self, old: &Node, new: &Node) -> Self {
        let mut pods = pod_specs(old).into_iter().zip(pod_specs(new));
        let are_containers_kept = pods.all(|(old, new)| {
            ["containers", "initContainers"].into_iter().all(|list| old[list] == new[list])
        });
        let command_lines = Some(&self.command_lines).filter(|_| are_containers_kept);
        Self { command_lines: command_lines.cloned().unwrap_or_default(), ..Self::default() }
    }
}

/// Where a Pod, most workloads and a CronJob have theirs.
fn pod_specs(object: &Node) -> [&Node; 3] {
    let spec = &object["spec"];
    [spec, &spec["template"]["spec"], &spec["jobTemplate"]["spec"]["template"]["spec"]]
}
