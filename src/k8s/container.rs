//! A container: its image, its flags and environment, and what is mounted where.

use super::{Id, Mount, Workload};
use crate::path::clean_path;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Container<'a> {
    pub workload: Workload<'a>,
    /// `containers` or `initContainers`.
    pub(super) list: &'static str,
    pub index: usize,
    pub node: &'a Node,
}

/// A flag or an environment variable.
#[derive(Debug, Clone)]
pub struct Setting<'a> {
    /// As written, with its dashes.
    pub name: &'a str,
    /// `None` for a bare flag, or a variable whose value comes from elsewhere.
    pub value: Option<String>,
    pub origin: SettingOrigin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SettingOrigin {
    /// At `index` of `command` or `args`. A `separate` value is the next word.
    Word {
        list: &'static str,
        index: usize,
        separate: bool,
    },
    Env(usize),
    /// Inside a `sh -c` string, where it can be read but not changed.
    Script,
}

/// A flag's or variable's name without case and punctuation, for comparing.
pub fn normalize(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// A truth value as Go's flags read it.
pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

impl Setting<'_> {
    pub fn is_flag(&self) -> bool {
        !matches!(self.origin, SettingOrigin::Env(_))
    }

    /// Its value as a switch. A Go boolean flag takes none from the next word.
    pub fn switch(&self) -> Option<bool> {
        match (&self.value, self.origin) {
            (Some(value), SettingOrigin::Word { separate: true, .. }) => {
                boolean(value).or(Some(true))
            }
            (Some(value), _) => boolean(value),
            (None, _) => self.is_flag().then_some(true),
        }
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

    /// This container in a draft of its workload.
    pub fn in_draft(self, draft: &mut Node) -> &mut Node {
        use crate::yaml::Step::{Index, Key};
        self.workload.pod_in(draft).at_mut(&[Key(self.list), Index(self.index)])
    }

    /// The same container as a draft has it.
    pub fn with_node<'d>(self, node: &'d Node) -> Container<'d>
    where
        'a: 'd,
    {
        Container { node, ..self }
    }

    /// The image's repository and tag.
    pub fn image(self) -> (&'a str, &'a str) {
        let image = self.node["image"].text().split('@').next().unwrap_or_default();
        image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""))
    }

    /// `command`, then `args`.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        self.node["command"].strings().chain(self.node["args"].strings())
    }

    /// The text that a shell runs, if the container is started through `sh -c`.
    pub fn script(self) -> Option<&'a str> {
        let is_shell =
            |word: &str| matches!(word.rsplit('/').next(), Some("sh" | "bash" | "ash" | "dash"));
        let mut options = self.words().skip_while(|word| !is_shell(word)).skip(1);
        options
            .find(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('c'))?;
        options.find(|word| !word.starts_with('-'))
    }

    /// The words before its first flag, which say what in the image runs.
    pub fn program(self) -> Vec<&'a str> {
        let before_flags = |word: &&str| !word.starts_with('-');
        match self.script() {
            Some(script) => script.split_whitespace().take_while(before_flags).collect(),
            None => self.words().take_while(before_flags).collect(),
        }
    }

    /// Its environment, then its flags, so that later settings win.
    pub fn settings(self) -> Vec<Setting<'a>> {
        let env = self.node["env"].items().iter().enumerate().map(|(index, variable)| Setting {
            name: variable["name"].text(),
            value: variable["value"].as_str().map(|value| self.expand(value)),
            origin: SettingOrigin::Env(index),
        });
        let words: Vec<_> = match self.script() {
            Some(script) => {
                let words =
                    script.split_whitespace().map(|word| word.trim_matches(['"', '\'', ';']));
                words.map(|word| (word, None)).collect()
            }
            None => ["command", "args"]
                .into_iter()
                .flat_map(|list| {
                    let words = self.node[list].items().iter().enumerate();
                    words.map(move |(index, word)| (word.text(), Some((list, index))))
                })
                .collect(),
        };
        let flags = words.iter().enumerate().filter(|(_, (word, _))| word.starts_with('-'));
        let flags = flags.map(|(position, &(word, place))| {
            let next = words.get(position + 1).filter(|(next, other)| {
                !next.starts_with('-')
                    && *next != "2>&1"
                    && other.map(|it| it.0) == place.map(|it| it.0)
            });
            let (name, value, separate) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value), false),
                None => (word, next.map(|next| next.0), next.is_some()),
            };
            let origin = place.map_or(SettingOrigin::Script, |(list, index)| SettingOrigin::Word {
                list,
                index,
                separate,
            });
            Setting { name, value: value.map(|value| self.expand(value.trim_matches('"'))), origin }
        });
        env.chain(flags).collect()
    }

    /// The last flag called `name`, with one dash or two.
    pub fn flag(self, name: &str) -> Option<Setting<'a>> {
        let name = name.trim_start_matches('-');
        self.settings()
            .into_iter()
            .rfind(|it| it.is_flag() && it.name.trim_start_matches('-') == name)
    }

    pub fn flag_value(self, name: &str) -> Option<String> {
        self.flag(name)?.value
    }

    pub fn variable(self, name: &str) -> Option<&'a Node> {
        self.node["env"].items().iter().rfind(|variable| variable["name"].text() == name)
    }

    /// Fills in the `$(NAME)` references that the manifest settles.
    fn expand(self, text: &str) -> String {
        let mut parts = text.split("$(");
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let known = part.split_once(')').and_then(|(name, rest)| {
                let variable = self.variable(name)?;
                let own =
                    variable["valueFrom"]["fieldRef"]["fieldPath"].text() == "metadata.namespace";
                let value = if own {
                    Some(self.workload.object.namespace)
                } else {
                    variable["value"].as_str()
                };
                Some([value.filter(|value| value.len() < 1024)?, rest])
            });
            expanded.extend(known.unwrap_or(["$(", part]));
        }
        expanded
    }

    pub fn mounts(self) -> impl Iterator<Item = Mount<'a>> {
        let volumes = self.workload.volumes();
        self.node["volumeMounts"].items().iter().filter_map(move |node| {
            let volume_index = volumes.iter().position(|volume| volume["name"] == node["name"])?;
            let path = clean_path(node["mountPath"].text());
            Some(Mount { node, path, volume: &volumes[volume_index], volume_index })
        })
    }

    /// The mount that `path` falls in.
    pub fn mount_of(self, path: &str) -> Option<Mount<'a>> {
        self.mounts()
            .filter(|mount| mount.relative(path).is_some())
            .max_by_key(|mount| mount.path.len())
    }
}
