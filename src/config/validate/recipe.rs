//! The constraints on what a recipe matches, and on its versions and paths.

use crate::config::recipe::{Match, Recipe, Version};

const VERSION: &str = "must be a version such as `1.2.0`";
const PATHS: &str = "must list absolute paths";

/// The first key whose value cannot be meant, and why.
pub fn fault(recipe: &Recipe) -> Option<(&'static str, &'static str)> {
    let is_version =
        |text: &Option<String>| text.as_deref().is_none_or(|it| Version::of(it).is_some());
    let is_blank = |entry: &Match| {
        entry.image.is_none()
            && [&entry.flags, &entry.env, &entry.command].iter().all(|list| list.is_empty())
    };
    let are_paths = |paths: &[String]| paths.iter().all(|path| path.starts_with('/'));
    let config = recipe.switch.as_ref().and_then(|switch| switch.config.as_ref());
    let checks = [
        (
            !recipe.matches.iter().chain(&recipe.bootstrap).any(is_blank),
            "match",
            "each entry needs an `image`, `flags`, `env` or `command`",
        ),
        (is_version(&recipe.before), "before", VERSION),
        (is_version(&recipe.read_at), "readAt", VERSION),
        (!recipe.no_switch || recipe.read_at.is_some(), "noSwitch", "needs `readAt`"),
        (are_paths(&recipe.writes_to), "writesTo", PATHS),
        (are_paths(&recipe.obsolete_mounts), "obsoleteMounts", PATHS),
        (
            config.is_none_or(|config| config.kind.is_some() || config.file.is_some()),
            "switch.config",
            "needs a `kind` or a `file`",
        ),
    ];
    checks.into_iter().find(|(holds, ..)| !holds).map(|(_, key, cause)| (key, cause))
}
