//! The other builds that a cluster may make of an install: as an upgrade, or with other values
//! from outside the repository. A change must hold in each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::readiness::Readiness;
use crate::installs::Repository;
use crate::k8s::{Kind, secret};
use crate::output::delta::as_object;
use crate::repository::{self, Builder, Definition, Gap, Item, Mode, Release, Unit, Variant};

/// The objects of `unit`, with `release` built in place of its part at the index `part`.
pub fn items(mode: Mode, unit: &Unit, part: usize, release: &Release) -> Result<Vec<Item>, String> {
    let mut items = repository::release_items(mode, release).map_err(|gap| match gap {
        Gap::Failed(cause) | Gap::Unsupported(cause) => cause,
        Gap::NeedsBuild => "it needs --build".into(),
    })?;
    items.extend(unit.items.iter().filter(|item| item.part != Some(part)).cloned());
    Ok(items)
}

/// The chart's objects in an upgrade, without what certwire generated.
pub fn upgraded(builder: &Builder, unit: &Unit, release: &Release) -> Result<Vec<Item>, String> {
    items(Mode::BuildBare(builder), unit, 0, &release.variant(Variant::Upgrade))
}

/// The names of the Secrets whose certificate a second build changes. `None` if none was made.
pub fn minted_secrets(
    repository: &Repository,
    builder: &Builder,
    unit: &Unit,
) -> Option<BTreeSet<String>> {
    let certificates = |items: &[Item]| -> BTreeMap<_, _> {
        let secrets = items.iter().filter(|item| item.kind() == Kind::Secret);
        let certificate = |item: &Item| {
            Some((
                item.name().to_owned(),
                secret::serving_certificate(&as_object(&item.node))?.pem(),
            ))
        };
        secrets.filter_map(certificate).collect()
    };
    let mut first = certificates(&unit.items);
    if first.is_empty() || !unit.items.iter().any(|item| Kind::CONSUMERS.contains(&item.kind())) {
        return None;
    }
    let second = match unit.releases().next() {
        Some(release) if unit.is(Definition::HelmRelease) => {
            upgraded(builder, unit, release).ok()?
        }
        // Argo CD and kustomize have no `lookup`, and build each time as they did the first.
        _ if unit.is_random || unit.releases().next().is_some() => {
            let mut again = unit.clone();
            again.items.clear();
            repository::evaluate(
                &repository.worktree,
                Mode::BuildBare(&builder.afresh()),
                &mut again,
            );
            again.gap.is_none().then_some(again.items)?
        }
        _ => return Some(BTreeSet::new()),
    };
    let second = certificates(&second);
    first.retain(|name, certificate| second.get(name).is_some_and(|other| other != certificate));
    Some(first.into_keys().collect())
}

/// Whether the change from the release `old` to `new` does as well in each variant as in a
/// first install. `removals` is how many objects it may take away, unless the chart decides that.
pub fn check(
    repository: &Repository,
    old: &Unit,
    new: &Unit,
    removals: Option<usize>,
) -> Result<(), String> {
    let part = old.parts.iter().position(|part| part.release().is_some()).unwrap_or(0);
    let (Some(builder), Some((before, after))) =
        (&repository.builder, old.releases().zip(new.releases()).next())
    else {
        return Ok(());
    };
    if !old.is(Definition::HelmRelease) && before.unknowns.is_empty() {
        return Ok(());
    }
    let readiness = |items: &[Item]| Readiness::of_build(repository, new, items);
    let installed = items(Mode::Build(builder), new, part, after)?;
    let judge = |variant: Variant| {
        let bare = items(Mode::BuildBare(builder), old, part, &before.variant(variant.clone()));
        // A value for which the chart does not build is not the one that the cluster has.
        if bare.is_err() && variant != Variant::Upgrade {
            return Ok(());
        }
        let failed = |cause| format!("the build fails: {cause}");
        let bare = bare.map_err(failed)?;
        let built =
            items(Mode::Build(builder), new, part, &after.variant(variant)).map_err(failed)?;
        if built
            .iter()
            .map(|it| Arc::as_ptr(&it.node))
            .eq(installed.iter().map(|it| Arc::as_ptr(&it.node)))
        {
            return Ok(());
        }
        let of_chart = |items: &[Item]| items.iter().filter(|item| item.part.is_some()).count();
        match removals {
            None => readiness(&built)?
                .faults(&readiness(&bare)?)?
                .into_iter()
                .next()
                .map_or(Ok(()), Err),
            Some(count) if of_chart(&built) + count < of_chart(&bare) => {
                Err("it would remove more".into())
            }
            Some(_) if readiness(&built)?.pending > readiness(&installed)?.pending => {
                Err("the chart has other objects, which the patches miss".into())
            }
            Some(_) => Ok(()),
        }
    };
    // Argo CD builds each time as it did the first.
    if old.is(Definition::HelmRelease) {
        judge(Variant::Upgrade).map_err(|cause| format!("in an upgrade, {cause}"))?;
    }
    BTreeSet::from_iter(&before.unknowns).into_iter().try_for_each(|unknown| {
        judge(Variant::Otherwise(unknown.clone())).map_err(|cause| {
            format!("it depends on `{unknown}`, which comes from outside the repository: with another value, {cause}")
        })
    })
}
