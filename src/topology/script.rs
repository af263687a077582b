//! What a container's command, and the shell scripts it mounts, show of its work.

use super::flags::{Part, part_of_file};
use crate::k8s::{Container, Install, Kind, normalize};
use crate::yaml::Node;

/// Its words, the values of its variables and the text of the ConfigMaps that it mounts.
pub fn text(install: &Install, container: Container) -> String {
    let namespace = container.workload.object.namespace;
    let config_map = |name: &Node| install.resolve(Kind::ConfigMap, namespace, name.text());
    let mounted =
        container.mounts().filter_map(|mount| config_map(&mount.volume["configMap"]["name"]));
    let files =
        mounted.flat_map(|it| it.node["data"].children()).map(|file| file.text().to_owned());
    let values = container.settings().into_iter().filter_map(|setting| setting.value);
    [container.words().collect::<Vec<_>>().join(" ")]
        .into_iter()
        .chain(values)
        .chain(files)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The words of `text` that could be names of objects. A host name also gives its first label.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.' | '_'));
    words
        .flat_map(|word| [word, word.split('.').next().unwrap_or(word)])
        .filter(|word| !word.is_empty())
}

/// Whether its name, image or program says that it makes certificates.
pub fn says_certificates(container: Container, text: &str) -> bool {
    let programs = container.words().take_while(|word| !word.starts_with('-'));
    let image = container.image().0.rsplit('/').next().unwrap_or_default();
    let mut labels = [container.workload.object.name, container.name(), image]
        .into_iter()
        .chain(programs)
        .map(normalize);
    labels.any(|label| {
        ["cert", "crt", "tls", "ssl"]
            .iter()
            .any(|word| label.replace("certmanager", "").contains(word))
    }) || ["openssl ", "cfssl ", "caBundle"].iter().any(|word| text.contains(word))
}

/// The subcommand, if it has the command line of kube-webhook-certgen and its forks.
pub fn certgen(container: Container<'_>) -> Option<&str> {
    let has = |flag| container.flag(flag).is_some();
    let command = container.words().take(2).find(|word| matches!(*word, "create" | "patch"))?;
    let target = if command == "create" {
        has("host")
    } else {
        ["webhook-name", "apiservice-name", "crds"].into_iter().any(has)
    };
    (target && has("secret-name")).then_some(command)
}

/// The keys that it writes into the Secret, where it shows them.
pub fn written_keys(container: Container, text: &str) -> Vec<(Part, String)> {
    if certgen(container) == Some("create") {
        let keys = [
            (Part::Cert, "cert-name", "cert"),
            (Part::Key, "key-name", "key"),
            (Part::Ca, "ca-name", "ca"),
        ];
        return keys
            .map(|(part, flag, default)| {
                (part, container.flag_value(flag).unwrap_or(default.into()))
            })
            .into();
    }
    if text.contains("create secret tls") {
        return [Part::Cert, Part::Key].map(|part| (part, part.issued_key().into())).into();
    }
    let files = text.split("--from-file").skip(1).filter_map(|rest| {
        let argument =
            rest.trim_start_matches(['=', ' ', '"', '\'']).split([' ', '\n', '"', '\'']).next()?;
        argument.split('=').next()?.rsplit('/').next().filter(|key| !key.contains('$'))
    });
    files.filter_map(|key| Some((part_of_file(key)?, key.into()))).collect()
}

/// The commands of its shell script.
pub fn commands(container: Container) -> Vec<String> {
    let script = container.script().unwrap_or_default().replace("\\\n", " ").replace("&&", "\n");
    let commands = script.split(['\n', ';']).map(str::trim);
    commands
        .filter(|it| !it.is_empty() && !it.starts_with('#') && !it.starts_with("set "))
        .map(String::from)
        .collect()
}

/// Whether its script runs openssl and only moves the results about.
pub fn only_runs_openssl(container: Container) -> bool {
    let commands = commands(container);
    let plain = |command: &String| {
        let program = command.split(' ').next().unwrap_or_default();
        ["openssl", "cd", "chmod", "chown", "mkdir"].contains(&program)
            && !command.contains(['|', '`', '>'])
            && !command.contains("$(")
    };
    commands.iter().any(|command| command.starts_with("openssl ")) && commands.iter().all(plain)
}
