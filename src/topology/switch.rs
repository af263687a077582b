//! Switches that stop a server from managing its own certificate.

use super::{Server, Topology};
use crate::config::Recipe;
use crate::k8s::{Container, Kind, Object, SettingOrigin, Workload, boolean, normalize};
use crate::path::parent_dir;
use crate::yaml::{Node, Stream};

/// Names that plainly say "internal certificate management", less punctuation, plurals and "webhook".
const PHRASES: [&str; 7] = [
    "certrotat",
    "internalcert",
    "certmanagement",
    "certgenerat",
    "generatecert",
    "rotatecert",
    "managecert",
];

pub struct Switch<'a> {
    pub throw: Throw<'a>,
    /// The workload that it governs.
    pub workload: Workload<'a>,
    /// It already stands where it should.
    pub thrown: bool,
    /// It shows in the manifests, as opposed to coming from a recipe.
    pub visible: bool,
}

/// A change to a container's settings.
#[derive(Clone)]
pub enum Throw<'a> {
    Flag {
        container: Container<'a>,
        word: String,
    },
    /// No value removes the variable.
    Env {
        container: Container<'a>,
        name: String,
        value: Option<String>,
    },
    /// A key in the YAML text under `file` of a ConfigMap. Null removes it.
    Config {
        config_map: &'a Object<'a>,
        file: &'a str,
        path: Vec<String>,
        value: Node,
    },
}

impl<'a> Throw<'a> {
    /// The object that changes, and the node in it to point at.
    pub fn location(&self) -> (&'a Object<'a>, &'a Node) {
        match self {
            Self::Flag { container, .. } | Self::Env { container, .. } => {
                (container.workload.object, &container.node["name"])
            }
            Self::Config { config_map, file, .. } => (config_map, &config_map.node["data"][*file]),
        }
    }

    pub fn removes(&self) -> bool {
        matches!(self, Self::Env { value: None, .. })
            || matches!(self, Self::Config { value, .. } if value.is_null())
    }

    /// Whether it removes a mapping in which `other` sets a key.
    fn also_removes(&self, other: &Self) -> bool {
        let (Self::Config { path, .. }, Self::Config { path: inner, .. }) = (self, other) else {
            return false;
        };
        self.removes()
            && inner.starts_with(path)
            && std::ptr::eq(self.location().1, other.location().1)
    }
}

impl std::fmt::Display for Throw<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flag { word, .. } => f.write_str(word),
            Self::Env { name, value: Some(value), .. } => write!(f, "{name}={value}"),
            Self::Env { name, value: None, .. } => write!(f, "no {name}"),
            Self::Config { path, value, .. } if value.is_null() => {
                write!(f, "no {}", path.join("."))
            }
            Self::Config { path, value, .. } => {
                write!(f, "{}: {}", path.join("."), crate::yaml::flow(value))
            }
        }
    }
}

/// The value that turns management off, if `name` is such a switch.
fn off_value(name: &str) -> Option<bool> {
    let name = normalize(name)
        .replace("certificate", "cert")
        .replace("certs", "cert")
        .replace("webhook", "");
    let other = ["client", "metric", "kubelet"].iter().any(|word| name.contains(word));
    let negated = ["disable", "skip", "external"].iter().any(|word| name.contains(word))
        || name.starts_with("no");
    (!other && PHRASES.iter().any(|phrase| name.contains(phrase))).then_some(negated)
}

impl<'a> Topology<'a> {
    /// The switches of a server and of its rotators.
    pub fn switches(&self, server: &Server<'a>) -> Vec<Switch<'a>> {
        let others = server
            .rotators
            .iter()
            .filter(|it| server.backend().is_none_or(|own| own.workload.id() != it.id()));
        let containers: Vec<_> =
            server.backend().into_iter().chain(others.flat_map(|it| it.containers())).collect();
        let mut switches: Vec<_> =
            containers.iter().flat_map(|&container| self.visible_switches(container)).collect();
        // A flag on a sibling that runs the same program is one that this container has too.
        let mut inherited = Vec::new();
        for &container in &containers {
            let same_program = |switch: &Switch| match &switch.throw {
                Throw::Flag { container: sibling, word }
                    if sibling.image() == container.image()
                        && sibling.program() == container.program() =>
                {
                    Some(word.clone())
                }
                _ => None,
            };
            let words = switches.iter().filter_map(same_program);
            let lacking = words
                .filter(|word| container.flag(word.split('=').next().unwrap_or(word)).is_none());
            inherited.extend(lacking.map(|word| Switch {
                workload: container.workload,
                throw: Throw::Flag { container, word },
                thrown: false,
                visible: false,
            }));
        }
        switches.extend(inherited);
        if let Some(recipe) = server.recipe.filter(|_| server.further.is_none()) {
            // Another program in the image would refuse the server's flags.
            let fitting = containers.iter().filter(|&&it| {
                recipe.fits(it)
                    && recipe.objection(it).is_none()
                    && server.backend().is_some_and(|own| own.program() == it.program())
            });
            for mut switch in fitting.flat_map(|&it| self.recipe_switches(server, recipe, it)) {
                // A removal stands in for the switches that it takes along.
                let before = switches.len();
                switches.retain(|it| it.thrown || !switch.throw.also_removes(&it.throw));
                switch.visible = switches.len() < before;
                switches.push(switch);
            }
        }
        switches
    }

    /// The switches to throw because the server would otherwise fight cert-manager for its pair.
    pub fn competing_switches(&self, server: &Server<'a>) -> Vec<Switch<'a>> {
        let mut switches = self.switches(server);
        let on = switches.iter().any(|switch| switch.visible && !switch.thrown);
        let off = switches.iter().any(|switch| switch.thrown && !switch.throw.removes());
        let needed =
            !server.rotators.is_empty() && switches.iter().any(|switch| !switch.throw.removes());
        switches.retain(|switch| !switch.thrown && (on || (needed && !off)));
        switches
    }

    fn visible_switches(&self, container: Container<'a>) -> Vec<Switch<'a>> {
        let mut switches = Vec::new();
        for setting in container.settings() {
            let (Some(off), Some(value)) = (off_value(setting.name), setting.switch()) else {
                continue;
            };
            let throw = match setting.origin {
                SettingOrigin::Env(_) => Throw::Env {
                    container,
                    name: setting.name.into(),
                    value: Some(off.to_string()),
                },
                _ if off && setting.value.is_none() => {
                    Throw::Flag { container, word: setting.name.into() }
                }
                _ => Throw::Flag { container, word: format!("{}={off}", setting.name) },
            };
            switches.push(Switch {
                workload: container.workload,
                throw,
                thrown: value == off,
                visible: true,
            });
        }
        for (config_map, file, stream) in self.config_files(container) {
            let mut found = Vec::new();
            find_keys(stream.root(0), &mut Vec::new(), &mut found);
            switches.extend(found.into_iter().map(|(path, value, off)| Switch {
                workload: container.workload,
                throw: Throw::Config { config_map, file, path, value: off.into() },
                thrown: value == off,
                visible: true,
            }));
        }
        switches
    }

    fn recipe_switches(
        &self,
        server: &Server<'a>,
        recipe: &Recipe,
        container: Container<'a>,
    ) -> Vec<Switch<'a>> {
        let Some(switch) = &recipe.switch else { return Vec::new() };
        let [cert, key] = [&server.pair.cert, &server.pair.key]
            .map(|file| file.as_ref().map_or("", |file| &file.path));
        let fill = |text: &String| {
            text.replace("${CERT_FILE}", cert)
                .replace("${KEY_FILE}", key)
                .replace("${CERT_DIR}", parent_dir(cert))
        };
        let mut switches = Vec::new();
        for word in switch.args.iter().map(fill) {
            let (name, value) = word.split_once('=').unwrap_or((&word, "true"));
            let wanted = boolean(value);
            let thrown = container.flag(name).is_some_and(|it| {
                wanted.map_or(it.value.as_deref() == Some(value), |_| it.switch() == wanted)
            });
            switches.push((Throw::Flag { container, word }, thrown));
        }
        for (name, value) in &switch.env {
            let value = value.as_ref().map(fill);
            let thrown = container.variable(name).map(|variable| variable["value"].text())
                == value.as_deref();
            switches.push((Throw::Env { container, name: name.clone(), value }, thrown));
        }
        for (config_map, file, stream) in self.config_files(container) {
            let root = stream.root(0);
            for (path, value) in switch
                .config
                .iter()
                .filter(|it| it.kind == root["kind"].text())
                .flat_map(|it| &it.set)
            {
                let value = Node::from(value.clone());
                let thrown = *path.split('.').fold(root, |node, key| &node[key]) == value;
                let path = path.split('.').map(String::from).collect();
                switches.push((Throw::Config { config_map, file, path, value }, thrown));
            }
        }
        switches
            .into_iter()
            .map(|(throw, thrown)| Switch {
                workload: container.workload,
                throw,
                thrown,
                visible: false,
            })
            .collect()
    }

    /// The files that a container mounts from ConfigMaps and that are one YAML mapping.
    fn config_files(&self, container: Container<'a>) -> Vec<(&'a Object<'a>, &'a str, Stream)> {
        let namespace = container.workload.object.namespace;
        let mut files = Vec::new();
        for mount in container.mounts() {
            let Some(config_map) = self.install.resolve(
                Kind::ConfigMap,
                namespace,
                mount.volume["configMap"]["name"].text(),
            ) else {
                continue;
            };
            let items = mount.volume["configMap"]["items"].items();
            for (file, text) in config_map.node["data"].entries() {
                let path = if items.is_empty() {
                    Some(file)
                } else {
                    items.iter().find(|it| it["key"].text() == file).map(|it| it["path"].text())
                };
                if path.is_some_and(|path| mount.sub_path().is_none_or(|sub_path| sub_path == path))
                    && let Ok(stream) = Stream::parse(text.text().into(), None)
                    && stream.roots().len() == 1
                {
                    files.push((config_map, file, stream));
                }
            }
        }
        files
    }
}

/// Collects the path, value and off value of each switch in a configuration file.
fn find_keys(node: &Node, path: &mut Vec<String>, found: &mut Vec<(Vec<String>, bool, bool)>) {
    for (key, child) in node.entries() {
        let is_toggle = matches!(key, "enable" | "enabled" | "disable" | "disabled");
        let name = if is_toggle {
            format!("{}{key}", path.last().map_or("", String::as_str))
        } else {
            key.into()
        };
        path.push(key.into());
        if let Some((value, off)) = child.as_bool().zip(off_value(&name)) {
            found.push((path.clone(), value, off));
        }
        find_keys(child, path, found);
        path.pop();
    }
}
