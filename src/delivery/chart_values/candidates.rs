//! The values of a chart that may have to do with cert-manager. Names only propose them: a build
//! decides.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use crate::evidence::lexicon::{self, says_cert_manager};
use crate::input::read;
use crate::repository::{Builder, Release, merge_values};
use crate::source::Source;
use crate::yaml::{self, Node, node};

/// Subcharts of subcharts are read this deep.
const MAX_DEPTH: usize = 3;

/// Set on pods only so that they roll.
const ROLL_ANNOTATION: &str = "certwire.dev/issued-by";

/// One value of a chart, as `--set` would give it.
#[derive(Clone, PartialEq)]
pub struct ChartValue {
    pub path: Vec<String>,
    pub value: Node,
}

impl ChartValue {
    /// `mapping` with each of `values` set in it.
    pub fn set_all<'v>(values: impl IntoIterator<Item = &'v Self>, mut mapping: Node) -> Node {
        for Self { path, value } in values {
            path.iter().fold(&mut mapping, |node, key| node.entry(key)).assign(value.clone());
        }
        mapping
    }

    /// The number of keys that its path shares with another's.
    pub fn nearness(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(own, other)| own == other).count()
    }
}

impl fmt::Display for ChartValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.path.join("."), yaml::flow(&self.value))
    }
}

#[derive(Default)]
pub struct ValueCandidates {
    /// Those that may turn cert-manager on, the likeliest first.
    pub switches: Vec<ChartValue>,
    /// Those that may turn the chart's own certificates off.
    pub companions: Vec<ChartValue>,
    /// Those that may annotate pods, and so make them roll.
    pub pod_annotations: Vec<ChartValue>,
    /// The paths of those that may name the issuer of its Certificates, and that the user has not set.
    issuer_names: Vec<Vec<String>>,
    /// The values that the release gives.
    given: Node,
    /// Switches that only a comment or a guess suggests. They are tried last.
    guesses: Vec<ChartValue>,
}

impl ValueCandidates {
    pub fn of(builder: &Builder, release: &Release) -> Result<Self, String> {
        let mut all = Self { given: builder.values(release)?, ..Self::default() };
        all.chart(&builder.chart(release)?.path, &[])?;
        all.switches.sort_by_key(|setting| {
            let last = setting.path.last().map_or("", String::as_str);
            (!last.starts_with("enable") && !says_cert_manager(last), setting.path.len())
        });
        for guess in std::mem::take(&mut all.guesses) {
            all.propose(guess.path, guess.value);
        }
        Ok(all)
    }

    /// The values that would make the Issuer `name` sign the chart's Certificates.
    pub fn issuer(&self, name: &str) -> Vec<ChartValue> {
        let both = |path: &Vec<String>| {
            let (last, parent) = path.split_last()?;
            let kind = [parent, &[last.replace("name", "kind").replace("Name", "Kind")]].concat();
            Some([(path.clone(), name), (kind, "Issuer")])
        };
        let all = self.issuer_names.iter().filter_map(both).flatten();
        all.map(|(path, value)| ChartValue { path, value: value.into() }).collect()
    }

    /// `prefix` is the key of a subchart's values.
    fn chart(&mut self, chart: &Path, prefix: &[String]) -> Result<(), String> {
        let parse = |name: &str| Source::parse(name, read::file(&chart.join(name)).ok()?).ok();
        let defaults = parse("values.yaml").map(|source| {
            self.values(&source, source.first_document(), &mut prefix.to_vec());
            source.first_document().clone()
        });
        let defaults = defaults.unwrap_or_default();

        for file in read::all_files(&chart.join("templates").to_string_lossy()) {
            let bytes = read::file(file.as_ref()).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            for line in text.lines().filter(|line| says_cert_manager(line)) {
                self.template_line(line, &defaults, prefix);
            }
        }
        // An umbrella chart's own values are given to its subcharts.
        let mut given = ChartValue::set_all(
            [&ChartValue { path: prefix.into(), value: defaults.clone() }],
            node!({}),
        );
        merge_values(&mut given, &self.given);
        let outer = std::mem::replace(&mut self.given, given);
        let metadata = parse("Chart.yaml").map(|source| source.first_document().clone());
        let dependencies = metadata.as_ref().map_or(&[][..], |chart| chart["dependencies"].items());
        let entries = std::fs::read_dir(chart.join("charts")).into_iter().flatten().flatten();
        let subcharts: BTreeSet<_> = entries.map(|entry| entry.path()).collect();
        for subchart in subcharts.iter().filter(|_| prefix.len() < MAX_DEPTH) {
            let file = subchart.file_name().unwrap_or_default().to_string_lossy();
            let is_it = |name: &str| {
                file.strip_prefix(name)
                    .is_some_and(|rest| rest.is_empty() || is_version_suffix(rest))
            };
            let declared =
                dependencies.iter().filter(|dependency| is_it(dependency["name"].text()));
            let mut keys: Vec<_> = declared
                .map(|dependency| dependency.get("alias").unwrap_or(&dependency["name"]).text())
                .collect();
            keys.extend((keys.is_empty() && subchart.is_dir()).then_some(&*file));
            // cert-manager's own chart is full of the word, and is no server's switch.
            for key in keys.into_iter().filter(|_| !says_cert_manager(&file)) {
                self.chart(subchart, &[prefix, &[key.to_owned()]].concat())?;
            }
        }
        self.given = outer;
        Ok(())
    }

    fn values(&mut self, source: &Source, mapping: &Node, path: &mut Vec<String>) {
        for (key, default) in mapping.entries() {
            path.push(key.into());
            if key.ends_with("odAnnotations") && (default.is_mapping() || default.is_null()) {
                let path = [&path[..], &[ROLL_ANNOTATION.into()]].concat();
                self.pod_annotations.push(ChartValue { path, value: "cert-manager".into() });
            } else if let Some(name) = issuer_name(path, default) {
                self.issuer_names.extend(value_at(&self.given, &name).is_null().then_some(name));
            } else if default.is_mapping() {
                self.values(source, default, path);
            } else {
                let start = mapping.key_span(key).unwrap_or_default().start;
                self.value(path, default, &comment(source, start));
            }
            path.pop();
        }
    }

    fn value(&mut self, path: &[String], default: &Node, comment: &str) {
        let given = value_at(&self.given, path);
        let current = if given.is_null() { default } else { given };
        let (keys, last) = (path.join(" "), &path[path.len() - 1]);
        let near = path[path.len().saturating_sub(2)..].join(" ");
        let is_named = path.iter().any(|key| says_cert_manager(key));
        let setting = |value: Node| ChartValue { path: path.into(), value };
        let is_off = current.as_bool() == Some(lexicon::says_disable(last));
        match current.as_bool() {
            _ if lexicon::says_setup(&near) => {}
            Some(is_on) if is_off && is_named => self.propose(path.into(), (!is_on).into()),
            Some(is_on) if is_off && says_cert_manager(comment) => {
                self.guesses.push(setting((!is_on).into()))
            }
            Some(is_on)
                if lexicon::says_own_certificate_making(&near) || says_cert_manager(comment) =>
            {
                self.companions.push(setting((!is_on).into()))
            }
            Some(_) => {}
            None if lexicon::says_choice(last) && !current.is_sequence() => {
                self.guesses.extend(spellings(comment).map(Node::from).map(setting));
                if lexicon::says_cert(&keys) || lexicon::says_tls(&keys) {
                    let usual = ["cert-manager", "certManager", "certmanager"];
                    self.guesses.extend(usual.map(Node::from).map(setting));
                }
            }
            None => {}
        }
    }

    /// A template may test a value that `values.yaml` does not list, or compare one with a word.
    fn template_line(&mut self, line: &str, defaults: &Node, prefix: &[String]) {
        let quoted = line.split('"').skip(1).step_by(2).filter(|word| spellings(word).eq([*word]));
        for reference in line.split(".Values.").skip(1) {
            let end = reference.find(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
            let keys: Vec<_> =
                reference[..end.unwrap_or(reference.len())].split('.').map(String::from).collect();
            let default = value_at(defaults, &keys);
            let last = &keys[keys.len() - 1];
            let is_switch = last.starts_with("enable") || says_cert_manager(last);
            let path = if keys[0] == "global" { keys.clone() } else { [prefix, &keys].concat() };
            let is_named = keys.iter().any(|key| says_cert_manager(key));
            if default.is_null() && is_switch && is_named && line.contains("if ") {
                self.propose(path.clone(), true.into());
            }
            if default.is_null() || default.as_str().is_some() {
                quoted.clone().for_each(|word| self.propose(path.clone(), word.into()));
            }
        }
    }

    fn propose(&mut self, path: Vec<String>, value: Node) {
        let is_given = *value_at(&self.given, &path) == value;
        let setting = ChartValue { path, value };
        if !is_given && !self.switches.contains(&setting) {
            self.switches.push(setting);
        }
    }
}

/// The path of an issuer's name, if `path` is that or an `issuerRef`.
fn issuer_name(path: &[String], default: &Node) -> Option<Vec<String>> {
    match path {
        [.., last] if last == "issuerRef" => Some([path, &["name".into()]].concat()),
        [.., last] if last == "issuerName" && !default.is_mapping() => Some(path.into()),
        [.., parent, last] if parent.to_lowercase().ends_with("issuer") && last == "name" => {
            Some(path.into())
        }
        _ => None,
    }
}

fn value_at<'n>(values: &'n Node, path: &[String]) -> &'n Node {
    path.iter().fold(values, |node, key| &node[key.as_str()])
}

/// The words of a text that name cert-manager, as they are spelt there.
fn spellings(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
    words.filter(|word| word.len() <= "cert-manager".len() && says_cert_manager(word))
}

/// The end of `NAME-1.2.3`, the directory of a subchart that was packaged.
fn is_version_suffix(text: &str) -> bool {
    let version = text.strip_prefix('-').map(|rest| rest.trim_start_matches('v'));
    version.is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
}

/// The comment above the key at `offset`, and the one on its line.
fn comment(source: &Source, offset: usize) -> String {
    let (text, line) = (source.stream.text(), source.stream.line(offset).1);
    let above =
        text[..line.start].lines().rev().take_while(|line| line.trim_start().starts_with('#'));
    let beside = text[line].split_once(" #").map(|(_, comment)| comment);
    above.chain(beside).collect::<Vec<_>>().join(" ")
}
