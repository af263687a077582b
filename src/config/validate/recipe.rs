//! The constraints on a recipe in the configuration.

use super::fault::{BOTH_FILES, Checked, flags, require};
use crate::config::recipe::{Feature, Match, Recipe, TRIMMABLE};
use crate::config::version::Version;
use crate::duration;

pub fn check(recipe: &Recipe) -> Checked {
    recognition(recipe)?;
    version(&recipe.before, "before")?;
    version(&recipe.read_at, "readAt")?;
    require(!recipe.no_switch || recipe.read_at.is_some(), "noSwitch", "needs `readAt`")?;
    let has_names = recipe.further_secrets.iter().all(|secret| !secret.dns_names.is_empty());
    require(has_names, "furtherSecrets", "each entry needs `dnsNames`")?;
    absolute_paths(&recipe.writes_to, "writesTo")?;
    absolute_paths(&recipe.obsolete_mounts, "obsoleteMounts")?;
    let config = recipe.switch.as_ref().and_then(|switch| switch.config.as_ref());
    let names_file = config.is_none_or(|config| config.kind.is_some() || config.file.is_some());
    require(names_file, "switch.config", "needs a `kind` or a `file`")?;
    require(recipe.cert_file.is_some() == recipe.key_file.is_some(), "keyFile", BOTH_FILES)?;
    let is_duration = recipe.min_validity.iter().all(|text| duration::parse(text).is_some());
    require(is_duration, "minValidity", "must be a Go duration")?;
    require(
        recipe.rotator_verbs.iter().all(|(resource, verbs)| may_trim(resource, verbs)),
        "rotatorVerbs",
        "must list write verbs on secrets, webhook configurations, CRDs or APIServices, by resource",
    )?;
    flags(recipe.switch.as_ref().map_or(&[], |switch| &switch.args), "switch.args")
}

/// An entry with no condition would fit every container.
fn recognition(Recipe { matches, bootstrap, features, .. }: &Recipe) -> Checked {
    let is_blank = |Match { image, flags, env, command, .. }: &Match| {
        image.is_none() && flags.is_empty() && env.is_empty() && command.is_empty()
    };
    let cause = "each entry needs an `image`, `flags`, `env` or `command`";
    require(!matches.iter().chain(bootstrap).any(is_blank), "match", cause)?;
    require(matches.iter().all(|entry| !entry.stays), "match", "`stays` is for `bootstrap`")?;
    let cause = "`allows` is for `bootstrap`; list what the server runs under `programs`";
    require(matches.iter().all(|entry| entry.allows.is_none()), "match", cause)?;
    let is_blank = |it: &Feature| it.flags.is_empty() && it.env.is_empty() && it.config.is_empty();
    let cause = "each entry needs `flags`, `env` or `config`";
    require(!features.iter().any(is_blank), "features", cause)?;
    let mut versions = features.iter().flat_map(|feature| [&feature.since, &feature.before]);
    require(versions.all(is_version), "features", "`since` and `before` must be versions")
}

pub fn version(text: &Option<String>, path: &str) -> Checked {
    require(is_version(text), path, "must be a version such as `1.2.0`")
}

fn is_version(text: &Option<String>) -> bool {
    text.as_deref().is_none_or(|text| Version::of(text).is_some())
}

fn absolute_paths(paths: &[String], key: &str) -> Checked {
    require(paths.iter().all(|path| path.starts_with('/')), key, "must list absolute paths")
}

fn may_trim(resource: &str, verbs: &[String]) -> bool {
    TRIMMABLE.iter().any(|(known, _)| *known == resource)
        && !verbs.iter().any(|verb| matches!(&**verb, "get" | "list" | "watch" | "*"))
}
