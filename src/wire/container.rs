//! Sets a container's flags and variables.

use super::wiring::Wiring;
use crate::k8s::{Container, SettingOrigin, boolean};
use crate::obstacle::Obstacle;
use crate::yaml::{Node, node};

/// Sets the flag in `word`, such as `--name=value`, where it stands or else as a new word.
pub fn set_flag(wiring: &mut Wiring, container: Container, word: &str) -> Result<(), Obstacle> {
    let place = format!("container {} of {}", container.name(), container.workload.object);
    if container.script().is_some() {
        return Err(Obstacle::new(
            format!("{place} starts through a shell, so {word} cannot be set"),
            "pass its flags in `args`",
        ));
    }
    if container.words().next().is_none() {
        return Err(Obstacle::new(
            format!(
                "{place} has no `command` or `args`, and adding {word} would \
                 replace its image's default arguments"
            ),
            "write the image's command into the manifest",
        ));
    }
    let draft = container.in_draft(wiring.change.edit(container.workload.object));
    let (name, value) = word.split_once('=').unwrap_or((word, "true"));
    let written = container
        .with_node(draft)
        .flag(name)
        .map(|flag| (flag.name.to_owned(), flag.value, flag.origin));
    match written {
        Some((_, old, SettingOrigin::Word { list, index, separate: true }))
            if boolean(value).is_none() || old.as_deref().and_then(boolean).is_some() =>
        {
            draft.entry(list).items_mut()[index + 1].assign(value);
        }
        Some((name, _, SettingOrigin::Word { list, index, .. })) => {
            let word = if word.contains('=') { format!("{name}={value}") } else { name };
            draft.entry(list).items_mut()[index].assign(word);
        }
        _ => insert(draft, word),
    }
    Ok(())
}

/// Go's flag parser stops at the first positional word, so a new flag goes among the others.
fn insert(container: &mut Node, word: &str) {
    let has_flags = |list: &str| container[list].strings().any(|word| word.starts_with('-'));
    let list =
        if container["args"].items().is_empty() || (has_flags("command") && !has_flags("args")) {
            "command"
        } else {
            "args"
        };
    let words = container.entry(list).items_mut();
    let end =
        words.iter().position(|word| matches!(word.text(), "--" | "2>&1")).unwrap_or(words.len());
    let last_flag = words[..end].iter().rposition(|word| word.text().starts_with('-'));
    words.insert(last_flag.filter(|last| last + 1 < end).unwrap_or(end), word.into());
}

/// Sets a variable or, given no value, removes it.
pub fn set_env(wiring: &mut Wiring, container: Container, name: &str, value: Option<&str>) {
    let draft = container.in_draft(wiring.change.edit(container.workload.object));
    let position =
        draft["env"].items().iter().rposition(|variable| variable["name"].text() == name);
    match (position, value) {
        (Some(index), Some(value)) => {
            draft.entry("env").items_mut()[index].assign(node!({"name": name, "value": value}))
        }
        (None, Some(value)) => draft.entry("env").push(node!({"name": name, "value": value})),
        (Some(_), None) => {
            draft.entry("env").items_mut().retain(|variable| variable["name"].text() != name)
        }
        (None, None) => {}
    }
}
