//! Reads each command of a container, and of the script that it runs from a ConfigMap.

use std::collections::HashSet;

use super::effect::{Awaited, Effect, Step};
use super::{certgen, kubectl, local};
use crate::diagnostic::Evidence;
use crate::evidence::text::config_files;
use crate::k8s::command_line::is_shell;
use crate::k8s::{CommandLine, Container, Install, Kind, Object, secret};
use crate::path::clean_path;
use crate::shell::{self, Command, Stdin, Word};
use crate::yaml::Node;

/// Images that are called after the one program that they start.
const TOOL_IMAGES: [&str; 3] = ["kubectl", "openssl", "curl"];

/// What `container` changes. A command that changes nothing has no step.
pub fn of_container(install: &Install, container: Container) -> Vec<Step> {
    let mut steps = with_waits(install, container);
    steps.retain(|step| !matches!(step.effect, Effect::Waits(_)));
    steps
}

/// What `container` changes, and what it waits for.
pub fn with_waits(install: &Install, container: Container) -> Vec<Step> {
    let workload = container.workload.object;
    let line = CommandLine::resolving(container.node, workload.namespace, |variable| {
        let import = variable.import(Kind::ConfigMap)?;
        let found = install.resolve(Kind::ConfigMap, workload.namespace, import.name)?;
        secret::node(found, import.key?).as_str().map(String::from)
    });
    let mut commands = line.commands;
    let image = container.image_name();
    if line.script.is_none()
        && container.node["command"].is_null()
        && let Some([only]) = commands.as_deref_mut()
        && only.words.first().is_none_or(|word| word.text != image)
    {
        // The image's entry point runs. A path keeps its name from passing for a shell's built-in.
        let program = if TOOL_IMAGES.contains(&image) { image.into() } else { format!("{image}/") };
        only.words.insert(0, Word::literal(program));
    }
    let inline = Script { install, workload, written_in: workload, node: container.command_node() };
    let mounted = match commands.as_deref() {
        Some([only]) => script_path(only).and_then(|path| {
            config_files(install, container).into_iter().find(|file| file.path == path)
        }),
        _ => None,
    };
    let mut steps = match mounted {
        Some(file) => Script { written_in: file.config_map, node: file.contents, ..inline }
            .steps(shell::parse(file.contents.text(), &line.environment).as_deref()),
        None => {
            let mut steps = inline.steps(commands.as_deref());
            if let [Step { effect: effect @ Effect::Unknown, .. }] = &mut steps[..]
                && commands.as_deref().is_some_and(is_one_program)
            {
                *effect = Effect::Opaque;
            }
            steps
        }
    };
    if let Some(hooks) = container.node.get("lifecycle").filter(|hooks| hooks.is_mapping()) {
        let evidence = Evidence::at(workload, hooks, "its lifecycle hooks do further work");
        steps.push(Step { effect: Effect::Unknown, evidence });
    }
    steps
}

/// Whether `commands` start one program that is no general tool, and hand it no code to run.
fn is_one_program(commands: &[Command]) -> bool {
    let mut started = commands
        .iter()
        .filter(|command| command.words.first().is_some_and(|program| program.text != "set"));
    started.next().filter(|_| started.next().is_none()).is_some_and(|only| {
        only.stdin.is_none()
            && !TOOL_IMAGES.contains(&system_program(&only.words[0]))
            && only.words.iter().all(|word| !word.text.contains(char::is_whitespace))
    })
}

/// The file that `command` runs, if it could be a shell script.
fn script_path(command: &Command) -> Option<String> {
    let mut words = command.words.iter().map(|word| word.text.as_str());
    let path = words.find(|word| !is_shell(word) && !word.starts_with('-'))?;
    path.starts_with('/').then(|| clean_path(path))
}

/// Commands that `workload` runs, and where they are written.
#[derive(Clone, Copy)]
struct Script<'a> {
    install: &'a Install<'a>,
    workload: &'a Object<'a>,
    written_in: &'a Object<'a>,
    node: &'a Node,
}

impl Script<'_> {
    fn steps(self, commands: Option<&[Command]>) -> Vec<Step> {
        let is_other_language = self.node.text().strip_prefix("#!").is_some_and(|rest| {
            !rest.lines().next().unwrap_or_default().split_whitespace().any(is_shell)
        });
        let Some(commands) = commands.filter(|_| !is_other_language) else {
            let evidence =
                Evidence::at(self.written_in, self.node, "its script cannot be read as shell");
            return vec![Step { effect: Effect::Unknown, evidence }];
        };
        let (mut steps, mut read_later) = (Vec::new(), HashSet::new());
        for (index, command) in commands.iter().enumerate().rev() {
            let mut effects = self.effects(commands, index);
            let mut written = Vec::new();
            for effect in &mut effects {
                if let Effect::WritesFile { path, is_input } = effect {
                    *is_input = read_later.contains(file_name(path));
                    written.push(file_name(path).to_owned());
                }
            }
            // Changing a file's mode or listing it makes no use of it.
            if !effects.is_empty() {
                let stdin = command.stdin.iter().filter_map(|stdin| match stdin {
                    Stdin::File(file) => Some(file),
                    _ => None,
                });
                let named = command.words.iter().chain(stdin).map(file_name);
                read_later.extend(named.filter(|name| written.iter().all(|own| own != name)));
            }
            steps.extend(effects.into_iter().rev().map(|effect| {
                let fact = format!("{} {}", summary(command), effect.describe());
                Step { effect, evidence: Evidence::at(self.written_in, self.node, fact) }
            }));
        }
        steps.reverse();
        steps
    }

    fn effects(self, commands: &[Command], index: usize) -> Vec<Effect> {
        let command = &commands[index];
        let mut effects = match command.words.split_first() {
            None => Vec::new(),
            Some((program, arguments)) => {
                let found = match system_program(program) {
                    "kubectl" => Some(kubectl::effects(commands, index, self.workload.namespace)),
                    "curl" if local::is_probe(arguments) => {
                        Some(vec![Effect::Waits(Awaited::Other)])
                    }
                    "curl" => kubectl::curl(arguments).map(|effect| vec![effect]),
                    name => local::effects(name, arguments),
                };
                let found =
                    found.or_else(|| certgen::effects(&command.words, self.workload, self.install));
                // An entry point may be given the program's own name as its first argument.
                let found = found.or_else(|| {
                    certgen::effects(arguments, self.workload, self.install)
                        .filter(|_| program.text.ends_with('/'))
                });
                found.unwrap_or_else(|| vec![Effect::Unknown])
            }
        };
        let stdin = command.stdin.iter().filter_map(|stdin| match stdin {
            Stdin::Text(text) => Some(text),
            _ => None,
        });
        let texts = command.words.iter().chain(stdin);
        let names: Vec<_> = texts.flat_map(|word| local::alternative_names(&word.text)).collect();
        effects.extend((!names.is_empty()).then_some(Effect::Names(names)));
        for output in &command.outputs {
            match output.text.strip_prefix("/dev/") {
                Some("null" | "stdout" | "stderr") => {}
                // Bash opens a connection for /dev/tcp/HOST/PORT.
                Some(_) => effects.push(Effect::Unknown),
                None => effects.push(Effect::writes_file(output.clone())),
            }
        }
        effects
    }
}

/// The name of a program that is found on `PATH` or in a `bin` directory. `/app/test` is not
/// `test`.
fn system_program(word: &Word) -> &str {
    match word.text.rsplit_once('/') {
        Some((directory, name)) if directory.ends_with("/bin") || name == "kubectl" => name,
        _ => &word.text,
    }
}

fn file_name(path: &Word) -> &str {
    path.text.rsplit(['/', '=']).next().unwrap_or_default()
}

/// A command's program and subcommands. Its arguments may be secret, and are left out.
fn summary(command: &Command) -> String {
    let is_subcommand =
        |word: &&Word| !word.text.is_empty() && word.text.chars().all(|c| c.is_ascii_lowercase());
    let Some((program, arguments)) = command.words.split_first() else {
        return "a redirection".into();
    };
    let subcommand = arguments.first().filter(is_subcommand).map_or("", |word| &word.text);
    format!("`{}`", format!("{} {subcommand}", program.text.trim_end_matches('/')).trim())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::fixture::{facts, job, shell};

    fn effects_of(text: &str) -> Vec<Effect> {
        let facts = facts(text);
        let container = facts.workloads.all().next().unwrap().containers().next().unwrap();
        of_container(facts.install, container).into_iter().map(|step| step.effect).collect()
    }

    fn changes(container: &str) -> Vec<String> {
        let effects = effects_of(&job("job", container)).into_iter();
        let is_local = |effect: &Effect| {
            matches!(
                effect,
                Effect::MakesCertificate | Effect::Names(_) | Effect::WritesFile { .. }
            )
        };
        let shown = effects.filter(|effect| !is_local(effect));
        shown
            .map(|effect| if !effect.is_understood() { "?".into() } else { effect.describe() })
            .collect()
    }

    #[test]
    fn each_way_to_write_a_secret_is_understood() {
        for container in [
            "image: gen, args: [create, --host=a, --secret-name=pair]".into(),
            "image: gen, args: [certgen, create, --host, a, --secret-name, pair]".into(),
            "image: kubectl, args: [create, secret, tls, pair, --cert=a, --key=b]".into(),
            shell("exec /certgen create --host=a --secret-name=pair"),
            shell("set -e; S=pair; openssl req -out a; kubectl -n shop create secret generic $S"),
            shell("kubectl create secret tls pair --dry-run=client -o yaml | kubectl apply -f -"),
            shell("cat <<END | kubectl apply -f -\nkind: Secret\nmetadata: {name: pair}\nEND\n"),
        ] {
            assert_eq!(changes(&container), ["writes Secret pair"], "{container}");
        }
    }

    #[test]
    fn other_work_is_never_passed_over() {
        for container in [
            "image: migrate".into(),
            "image: test, args: [echo]".into(),
            "command: [/app/test]".into(),
            "image: gen, args: [create, --host=a, --secret-name=pair, --also-seed]".into(),
            "image: gen, args: [create, --host=a, --secret-name=pair, database]".into(),
            shell("certgen create --host=a --secret-name=pair && /seed"),
            shell("echo $(psql -c 'select 1')"),
            shell("openssl rand -out nonce 32"),
            shell("eval \"$STEP\""),
            shell("kubectl apply -f /manifests"),
            shell("kubectl --context=other delete secret pair"),
            shell("kubectl delete secret $NAME"),
            shell("kubectl delete deployment hook"),
            shell("cat <<END | kubectl apply -f -\nkind: ConfigMap\nEND\n"),
            shell(
                "kubectl patch apiservice a -p '{\"spec\":{\"caBundle\":\"x\",\"version\":\"v2\"}}'",
            ),
            shell("curl -X DELETE https://example.com/namespaces/shop/secrets/pair"),
            shell("echo done > /dev/tcp/ledger/80"),
            shell("if true; then"),
        ] {
            assert!(changes(&container).contains(&"?".into()), "{container}");
        }
    }

    #[test]
    fn a_patch_of_nothing_but_the_bundle_is_understood() {
        for patch in [
            r#"--type=json -p "[{'op':'add','path':'/spec/caBundle','value':'$(base64 ca)'}]""#,
            r#"-p "{\"spec\":{\"caBundle\":\"$CA\"}}""#,
        ] {
            let script = format!("kubectl patch apiservices.apiregistration.k8s.io/a {patch}");
            assert_eq!(changes(&shell(&script)), ["writes the caBundle of APIService a"]);
        }
    }

    #[test]
    fn a_script_in_a_config_map_is_read() {
        let install = |script: &str| {
            job("job", "command: [bash, /run/it.sh], volumeMounts: [{name: s, mountPath: /run}]")
                .replace("containers:", "volumes: [{name: s, configMap: {name: s}}], containers:")
                + &format!(
                    "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: s}}, data: {{it.sh: {}}}}}",
                    serde_json::json!(script)
                )
        };
        let names = Effect::Names(vec!["a.svc".into(), "10.0.0.1".into()]);
        let script = "#!/bin/sh\nopenssl req -addext subjectAltName=DNS:a.svc,IP:10.0.0.1";
        assert_eq!(effects_of(&install(script)), [Effect::MakesCertificate, names]);
        assert_eq!(effects_of(&install("#!/usr/bin/env python3\nexit")), [Effect::Unknown]);
    }
}
