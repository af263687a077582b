//! Nothing that remains reads a Secret key or opens a file that is no longer there.

use std::collections::{BTreeMap, BTreeSet};

use super::comparison::{Comparison, Move};
use crate::evidence::mentions::{self, Mention, Target};
use crate::evidence::{Evidence, Obstacle, effects, text};
use crate::k8s::secret::{self, Part};
use crate::k8s::{Container, Id, Kind, Mount, Object, SecretSource, Workload};
use crate::plan::Failure;
use crate::topology::Maker;

/// A Secret that has only the issued keys from now on.
struct Reissued<'c> {
    target: Target<'c>,
    cause: Id,
    /// The other keys that it is known to have had.
    dropped: BTreeSet<String>,
    /// Its old contents are in the input, so it had no further keys.
    is_complete: bool,
}

pub fn check(comparison: &Comparison) -> Vec<Failure> {
    let mut secrets = BTreeMap::new();
    for moved in &comparison.moves {
        let Some(name) = moved.after.pair.secret else { continue };
        let target = Target { kind: Kind::Secret, namespace: moved.after.namespace, name };
        let is_complete = matches!(moved.before.maker, Maker::Inline(_));
        let entry =
            Reissued { target, cause: moved.service, dropped: BTreeSet::new(), is_complete };
        secrets
            .entry((target.namespace, name))
            .or_insert(entry)
            .dropped
            .extend(dropped_keys(moved));
    }
    let secrets: Vec<_> = secrets.into_values().collect();
    let mut failures = Vec::new();
    let mut fail = |secret: &Reissued, user: &Object, (what, evidence): (String, Evidence)| {
        let reason = format!(
            "{user} {what}, but Secret {} would hold only tls.crt, tls.key and ca.crt",
            secret.target.name
        );
        let remedy = "have it use one of those, or another Secret";
        failures.push(comparison.failure(
            secret.cause,
            Some(user),
            Obstacle::new(reason, remedy).citing([evidence]),
        ));
    };
    for secret in &secrets {
        let (after, Target { namespace, name, .. }) = (comparison.after, secret.target);
        for (workload, source) in after.secrets.volumes(namespace, name) {
            let found = missing_item(workload.object, source)
                .or_else(|| missing_file(comparison, secret, workload, source));
            found.into_iter().for_each(|found| fail(secret, workload.object, found));
        }
        for reference in after.secrets.key_references(namespace, name) {
            let what = match reference.key {
                _ if reference.is_for_scraping() => continue,
                Some(key) if !is_issued(key) => format!("reads the key `{key}`"),
                None if !secret.dropped.is_empty() => "takes all of its keys with envFrom".into(),
                _ => continue,
            };
            fail(
                secret,
                reference.reader,
                (what, Evidence::at(reference.reader, reference.node, "it reads the Secret here")),
            );
        }
    }
    let changed: Vec<_> = secrets.iter().filter(|secret| !secret.dropped.is_empty()).collect();
    let targets: Vec<_> = changed.iter().map(|secret| secret.target).collect();
    for mention in mentions::find(&targets, &comparison.remaining) {
        let (secret, referrer) =
            (changed[mention.target], &comparison.after.install[mention.referrer]);
        if may_read_dropped(comparison, secret, referrer, &mention) {
            let keys: Vec<_> = secret.dropped.iter().map(|key| format!("`{key}`")).collect();
            fail(
                secret,
                referrer,
                (format!("may read {}", keys.join(" or ")), mention.evidence(referrer)),
            );
        }
    }
    failures
}

fn is_issued(key: &str) -> bool {
    Part::of_issued_key(key).is_some()
}

/// The keys that the input shows the server's Secret to have, and that cert-manager does not write.
fn dropped_keys(Move { before, .. }: &Move) -> Vec<String> {
    let opened =
        before.pair.files().filter(|(_, file)| !file.is_assumed).filter_map(|(_, file)| {
            before.backend()?.mount_of(&file.path)?.secret_behind(&file.path)?.1
        });
    let writes = before.bootstraps.iter().flat_map(|bootstrap| bootstrap.secret_writes());
    let written = writes.flat_map(|write| &write.keys).map(|(key, _)| key.clone());
    let inline = match before.maker {
        Maker::Inline(inline) => secret::keys(inline).map(String::from).collect(),
        _ => Vec::new(),
    };
    let recorded = before.pending().filter(|pending| pending.had_bootstrap);
    let recorded = recorded.and_then(|pending| pending.old_keys).into_iter().flatten();
    let written = written.chain(recorded.map(|(_, key)| key.into()));
    opened.chain(written).chain(inline).filter(|key| !is_issued(key)).collect()
}

/// The kubelet does not start a pod whose `items` name a key that the Secret lacks.
fn missing_item(object: &Object, source: SecretSource) -> Option<(String, Evidence)> {
    let item = source.items().iter().find(|item| !is_issued(item["key"].text()))?;
    Some((
        format!("mounts the key `{}`", item["key"].text()),
        Evidence::at(object, item, "the volume lists it"),
    ))
}

/// A path in the volume that a container names, and that has no issued key behind it.
fn missing_file<'c>(
    comparison: &Comparison<'c>,
    secret: &Reissued,
    workload: Workload<'c>,
    source: SecretSource,
) -> Option<(String, Evidence)> {
    let is_missing = |mount: &Mount, file: &str| {
        let is_directory =
            |item: &crate::yaml::Node| item["path"].text().starts_with(&format!("{file}/"));
        // A file of a projected volume may come from another of its sources.
        let is_alone = mount.volume["projected"]["sources"].items().len() <= 1;
        !(file.is_empty()
            || source.key_of(file).is_some_and(is_issued)
            || source.items().iter().any(is_directory))
            && (secret.dropped.contains(file)
                || is_issued(file)
                || (is_alone && !secret.is_complete))
    };
    workload.all_containers().find_map(|container| {
        text::named_paths(comparison.after.install, container).into_iter().find_map(
            |(path, passage)| {
                let mount = container
                    .mount_of(&path)
                    .filter(|mount| mount.volume_index == source.volume_index)?;
                let evidence = || {
                    Evidence::at(
                        passage.object,
                        passage.node,
                        format!("{container} is given this path"),
                    )
                };
                is_missing(&mount, &mount.file(&path)?)
                    .then(|| (format!("opens {path}"), evidence()))
            },
        )
    })
}

/// Whether an object that names the Secret, in a field that is not judged above, may read an old
/// key.
fn may_read_dropped<'c>(
    comparison: &Comparison<'c>,
    secret: &Reissued,
    referrer: &'c Object<'c>,
    mention: &Mention,
) -> bool {
    let is_within = |fields: &[&str]| mention.path.iter().any(|field| fields.contains(field));
    let names = |text: &str, is_wanted: &dyn Fn(&str) -> bool| {
        // A JSONPath escapes the dots in a key.
        let text = text.replace('\\', "");
        let keys = text::tokens(&text).map(|token| token.trim_start_matches('.'));
        keys.map(|key| key.trim_start_matches("data.")).any(is_wanted)
    };
    let is_dropped = |key: &str| secret.dropped.contains(key);
    let is_suspect = |container: Container<'c>| {
        let passages = text::arguments(container);
        let any = |is_wanted: &dyn Fn(&str) -> bool| {
            passages.iter().any(|passage| names(passage.text, is_wanted))
        };
        let is_understood = || {
            let steps = effects::of_container(comparison.after.install, container);
            steps.iter().all(|step| step.effect.is_understood())
        };
        // A chart that supports cert-manager has its test try the keys of both makers.
        let tries_both = referrer.is_test() && any(&is_issued);
        any(&|name| name == secret.target.name)
            && !tries_both
            && (any(&is_dropped) || !is_understood())
    };
    match referrer.kind {
        Kind::ConfigMap => names(mention.node.text(), &is_dropped),
        Kind::Other if is_within(&["volumes"]) => {
            let items = mention.parent["items"].items();
            items.is_empty() || items.iter().any(|item| !is_issued(item["key"].text()))
        }
        Kind::Other => mention.parent.get("key").is_none() && !is_within(&["metadata"]),
        kind if Kind::WORKLOADS.contains(&kind)
            && !is_within(&["volumes", "valueFrom", "envFrom", "metadata"]) =>
        {
            Workload::new(referrer).all_containers().any(is_suspect)
        }
        _ => false,
    }
}
