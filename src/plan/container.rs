//! Sets a container's flags and variables in a draft of its workload.

use crate::evidence::{Evidence, Obstacle};
use crate::k8s::{CommandLine, Container, Setting, SettingOrigin, boolean};
use crate::yaml::{Node, node};

/// Sets the flag in `word`, such as `--name=value`, where it stands or else as a new word.
pub fn set_flag(draft: &mut Node, container: Container, word: &str) -> Result<(), Obstacle> {
    let object = container.workload.object;
    require_plain(container, &format!("{word} cannot be set"))?;
    if container.words().next().is_none() {
        let reason = format!(
            "{container} has no `command` or `args`, and adding {word} would replace its image's \
             default arguments"
        );
        return Err(Obstacle::new(reason, "write the image's command into the manifest"));
    }
    let draft = container.in_draft(draft);
    let (name, value) = word.split_once('=').unwrap_or((word, "true"));
    let line = CommandLine::new(draft, object.namespace);
    let Some(Setting {
        name,
        value: old,
        origin: SettingOrigin::Word { list, index },
        is_separate,
    }) = line.flag(name)
    else {
        insert(draft, word);
        return Ok(());
    };
    let (words, index) = (draft.entry(list.field()).items_mut(), *index as usize);
    // The word after a boolean flag is its value only if it reads as one.
    if *is_separate && (boolean(value).is_none() || old.as_deref().and_then(boolean).is_some()) {
        words[index + 1].assign(value);
    } else {
        words[index].assign(if word.contains('=') {
            format!("{name}={value}")
        } else {
            name.to_string()
        });
    }
    Ok(())
}

/// Takes out each flag called `name`, with its value.
pub fn remove_flag(draft: &mut Node, container: Container, name: &str) -> Result<(), Obstacle> {
    require_plain(container, &format!("{name} cannot be taken out"))?;
    let draft = container.in_draft(draft);
    while let Some(&Setting { origin: SettingOrigin::Word { list, index }, is_separate, .. }) =
        CommandLine::new(draft, container.workload.object.namespace).flag(name)
    {
        let (words, index) = (draft.entry(list.field()).items_mut(), index as usize);
        words.drain(index..words.len().min(index + 1 + usize::from(is_separate)));
    }
    if ["command", "args"].iter().all(|list| draft[*list].items().is_empty()) {
        let reason = format!("without {name}, {container} would get its image's default arguments");
        return Err(Obstacle::new(reason, "write the image's command into the manifest"));
    }
    Ok(())
}

/// Flags inside a `sh -c` string can be read but not changed.
fn require_plain(container: Container, outcome: &str) -> Result<(), Obstacle> {
    if container.command_line().script.is_none() {
        return Ok(());
    }
    let reason = format!("{container} starts through a shell, so {outcome}");
    let script =
        Evidence::at(container.workload.object, container.command_node(), "this is its script");
    Err(Obstacle::new(reason, "pass its flags in `args`").citing([script]))
}

/// Go's flag parser stops at the first positional word, so a new flag goes among the others.
fn insert(container: &mut Node, word: &str) {
    let has_flags = |list: &str| container[list].strings().any(|word| word.starts_with('-'));
    let in_command =
        container["args"].items().is_empty() || (has_flags("command") && !has_flags("args"));
    let words = container.entry(if in_command { "command" } else { "args" }).items_mut();
    let end =
        words.iter().position(|word| matches!(word.text(), "--" | "2>&1")).unwrap_or(words.len());
    let last_flag = words[..end].iter().rposition(|word| word.text().starts_with('-'));
    words.insert(last_flag.filter(|last| last + 1 < end).unwrap_or(end), word.into());
}

/// Sets a variable or, given no value, removes it.
pub fn set_env(draft: &mut Node, container: Container, name: &str, value: Option<&str>) {
    let draft = container.in_draft(draft);
    let is_named = |variable: &Node| variable["name"].text() == name;
    match (draft["env"].items().iter().rposition(is_named), value) {
        (Some(index), Some(value)) => {
            draft.entry("env").items_mut()[index].assign(node!({"name": name, "value": value}));
        }
        (None, Some(value)) => draft.entry("env").push(node!({"name": name, "value": value})),
        (Some(_), None) => draft.entry("env").items_mut().retain(|variable| !is_named(variable)),
        (None, None) => {}
    }
}
