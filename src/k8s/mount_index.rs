//! Finds a container's mounts by path and their volumes by name, however many there are.

use crate::hash::HashMap;
use crate::path::clean_path;
use crate::yaml::Node;

pub struct MountIndex {
    /// For each mount, the index of its volume.
    volumes: Vec<Option<usize>>,
    /// By path without a final slash, the mounts there that have a volume.
    by_path: HashMap<String, Vec<usize>>,
}

impl MountIndex {
    /// Up to this many mounts are searched sooner than they are indexed.
    pub const FEW: usize = 8;

    pub fn new(mounts: &[Node], volumes: &[Node]) -> Self {
        // Of two volumes with one name, the first counts.
        let named = volumes.iter().enumerate().rev();
        let by_name: HashMap<_, _> =
            named.filter_map(|(index, volume)| Some((volume["name"].as_str()?, index))).collect();
        let volume_of = |mount: &Node| match mount["name"].as_str() {
            Some(name) => by_name.get(name).copied(),
            None => volumes.iter().position(|volume| volume["name"] == mount["name"]),
        };
        let volumes: Vec<_> = mounts.iter().map(volume_of).collect();
        let mut by_path: HashMap<_, Vec<_>> = HashMap::default();
        for (index, mount) in mounts.iter().enumerate().filter(|&(at, _)| volumes[at].is_some()) {
            let path = clean_path(mount["mountPath"].text());
            by_path.entry(path.trim_end_matches('/').into()).or_default().push(index);
        }
        Self { volumes, by_path }
    }

    pub fn volume_of(&self, mount: usize) -> Option<usize> {
        self.volumes[mount]
    }

    /// The mounts at `path` and at the directories above it, in the order written.
    pub fn above(&self, path: &str) -> Vec<usize> {
        let directories = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        let mounts = directories.filter_map(|directory| self.by_path.get(directory));
        let mut mounts: Vec<_> = mounts.flatten().copied().collect();
        mounts.sort_unstable();
        mounts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::k8s::{Object, Origin, Workload};
    use crate::yaml::node;

    #[test]
    fn a_path_falls_in_the_same_mount_however_many_there_are() {
        let written = [
            ("a", "/"),
            ("b", "/etc//tls/"),
            ("absent", "/etc/tls/x"),
            ("c", "/etc/tls/ca"),
            ("d", "/etc/tls/ca"),
        ];
        for others in [0, MountIndex::FEW] {
            let all = written.into_iter().chain(std::iter::repeat_n(("e", "/other"), others));
            let mounts: Vec<_> = all
                .map(|(name, path)| serde_json::json!({"name": name, "mountPath": path}))
                .collect();
            let volumes =
                ["a", "b", "b", "c", "d", "e"].map(|name| serde_json::json!({"name": name}));
            let spec =
                serde_json::json!({"containers": [{"volumeMounts": mounts}], "volumes": volumes});
            let pod = node!({"apiVersion": "v1", "kind": "Pod", "spec": spec});
            let object = Object::new(&pod, Origin::default());
            let container = Workload::new(&object).containers().next().unwrap();
            let volume = |path| container.mount_of(path).map(|mount| mount.volume_index);
            let paths = ["/etc/tlsx", "/etc/tls", "/etc/tls/x/key", "/etc/tls/ca/crt", "key"];
            assert_eq!(paths.map(volume), [Some(0), Some(1), Some(1), Some(4), None]);
        }
    }
}
