//! Searches for the values that move a chart to cert-manager by its own means.

use std::cmp::Reverse;

use super::candidates::{ChartValue, ValueCandidates};
use super::issuer::Issuer;
use crate::delivery::readiness::{Distance, Readiness};
use crate::delivery::site::Site;
use crate::delivery::variants;
use crate::repository::{Builder, Mode, Release, ValueSource};
use crate::yaml::node;

/// The most builds of one release in a search.
const MAX_BUILDS: usize = 80;
/// The most switches that are tried alone.
const MAX_SWITCHES: usize = 20;
/// The most switches that are then tried with further values.
const MAX_SEEDS: usize = 4;

const NO_SWITCH: &str = "it has none that turn cert-manager on";
const DONE: Distance = Distance::Away { unwired: 0, faults: 0, pending: 0 };

/// Values that move a chart to cert-manager, and the build that they give.
pub struct Found {
    pub values: Vec<ChartValue>,
    pub after: Readiness,
    /// The CA that the values name.
    pub issuer: Option<Issuer>,
}

/// The fewest values that do it, or why the best that was tried does not. `before` is the build
/// without them.
pub fn find(site: &Site, before: &Readiness, release: &Release) -> Result<Found, String> {
    let builder = site.repository.builder.as_ref().ok_or("they are found only by --build")?;
    let candidates = ValueCandidates::of(builder, release)?;
    let switches = &candidates.switches[..candidates.switches.len().min(MAX_SWITCHES)];
    let is_overridden = |switch: &&ChartValue| {
        let sets_it = |it: &ValueSource| matches!(it, ValueSource::Set { path, .. } if *path == switch.path.join("."));
        site.helm_release().is_some() && release.values.iter().any(sets_it)
    };
    if let Some(switch) = switches.first().filter(is_overridden) {
        return Err(format!("a `targetPath` in `valuesFrom` would win over {switch}"));
    }
    let mut search = ValueSearch {
        site,
        before,
        builder,
        release,
        issuer: None,
        fixed: Vec::new(),
        builds: 0,
        best: None,
    };
    let values = match switch_over(&mut search, switches, &candidates.companions) {
        Ok(values) => values,
        Err(cause) if cause == NO_SWITCH => return Err(cause),
        Err(cause) => {
            search.issuer = Issuer::new(site, release);
            search.fixed =
                search.issuer.iter().flat_map(|it| candidates.issuer(&it.name)).collect();
            if search.fixed.is_empty() {
                return Err(cause);
            }
            search.builds = 0;
            let mut values = switch_over(&mut search, switches, &candidates.companions)?;
            values.append(&mut search.fixed);
            search.fewest(values)
        }
    };
    search.with_rollout(values, &candidates.pod_annotations)
}

fn switch_over(
    search: &mut ValueSearch,
    switches: &[ChartValue],
    companions: &[ChartValue],
) -> Result<Vec<ChartValue>, String> {
    let start = search.before.distance(search.before);
    let mut seeds = Vec::new();
    for switch in switches {
        let set = vec![switch.clone()];
        let distance = search.distance(&set);
        if distance == DONE {
            return Ok(set);
        }
        seeds.push((set, distance));
    }
    // A chart may refuse its switch until its own certificate generator is off, so a failed build is a lead too.
    seeds.sort_by_key(|(_, distance)| (*distance == start, *distance));
    seeds.truncate(MAX_SEEDS);
    // A release that already has its switch on may lack only the second value.
    seeds.extend(matches!(start, Distance::Away { unwired: 0, .. }).then_some((Vec::new(), start)));
    for (mut set, mut distance) in seeds {
        let mut others: Vec<_> = companions.iter().chain(switches).collect();
        others.sort_by_key(|other| Reverse(set.first().map(|seed| seed.nearness(other))));
        // One value may show its worth only after another, so the list is passed twice.
        for other in others.iter().chain(&others) {
            if set.iter().any(|value| value.path == other.path) {
                continue;
            }
            let larger = [&set[..], &[(*other).clone()]].concat();
            let nearer = search.distance(&larger);
            if nearer == DONE {
                return Ok(search.fewest(larger));
            } else if nearer < distance.min(start) {
                (set, distance) = (larger, nearer);
            }
        }
    }
    Err(match search.best.take().filter(|(distance, _)| *distance != start) {
        Some((_, verdict)) => verdict,
        None => NO_SWITCH.into(),
    })
}

pub fn list(values: &[ChartValue]) -> String {
    values.iter().map(ChartValue::to_string).collect::<Vec<_>>().join(", ")
}

struct ValueSearch<'a> {
    site: &'a Site<'a>,
    before: &'a Readiness,
    builder: &'a Builder<'a>,
    release: &'a Release,
    /// A CA that each build has beside it, and the values that name that.
    issuer: Option<Issuer>,
    fixed: Vec<ChartValue>,
    builds: usize,
    /// The nearest miss, and what is wrong with it.
    best: Option<(Distance, String)>,
}

impl ValueSearch<'_> {
    fn distance(&mut self, values: &[ChartValue]) -> Distance {
        self.builds += 1;
        if self.builds > MAX_BUILDS {
            return Distance::Broken;
        }
        let before = self.before;
        let readiness = self.build(values);
        let distance = readiness.as_ref().map_or(Distance::Broken, |built| built.distance(before));
        if self.best.as_ref().is_none_or(|(best, _)| distance < *best) {
            let faults = readiness.and_then(|built| built.faults(before));
            let fault = faults.map_or_else(|cause| cause, |faults| faults.join("; "));
            self.best = Some((distance, format!("with {}, {fault}", list(values))));
        }
        distance
    }

    fn build(&self, values: &[ChartValue]) -> Result<Readiness, String> {
        let (Site { repository, unit, part, .. }, builder) = (self.site, self.builder);
        let mut release = Release { shares_chart: true, ..self.release.clone() };
        // In Flux, a `targetPath` wins over the inline values that certwire can write.
        let is_later = |it: &ValueSource| {
            self.site.helm_release().is_some() && matches!(it, ValueSource::Set { .. })
        };
        let place = release.values.iter().position(is_later).unwrap_or(release.values.len());
        release.values.insert(
            place,
            ValueSource::Inline(ChartValue::set_all(self.fixed.iter().chain(values), node!({}))),
        );
        builder.progress.expect(1);
        let items = variants::items(Mode::BuildBare(builder), unit, *part, &release);
        builder.progress.finish(&unit.name);
        let beside = self.issuer.iter().flat_map(|issuer| issuer.items.iter().cloned());
        Readiness::of_build(repository, unit, &Vec::from_iter(items?.into_iter().chain(beside)))
    }

    /// `values`, and those of `annotations` that make a server's pods roll if they would not.
    fn with_rollout(
        self,
        values: Vec<ChartValue>,
        annotations: &[ChartValue],
    ) -> Result<Found, String> {
        let unrolled = |after: &Readiness| after.snapshot.unrolled(&self.before.snapshot).count();
        let mut found = Found { after: self.build(&values)?, values, issuer: None };
        let mut annotations = Vec::from_iter(annotations);
        annotations
            .sort_by_key(|it| Reverse(found.values.first().map(|switch| switch.nearness(it))));
        for annotation in annotations.into_iter().take(MAX_SWITCHES) {
            if unrolled(&found.after) == 0 {
                break;
            }
            let values = [&found.values[..], std::slice::from_ref(annotation)].concat();
            if let Ok(after) = self.build(&values)
                && after.distance(self.before) == DONE
                && unrolled(&after) < unrolled(&found.after)
            {
                found = Found { values, after, issuer: None };
            }
        }
        Ok(Found { issuer: self.issuer, ..found })
    }

    /// `values` without those that turn out to be needless.
    fn fewest(&mut self, mut values: Vec<ChartValue>) -> Vec<ChartValue> {
        self.builds = 0;
        for index in (0..values.len()).rev() {
            let mut fewer = values.clone();
            fewer.remove(index);
            if !fewer.is_empty() && self.distance(&fewer) == DONE {
                values = fewer;
            }
        }
        values
    }
}
