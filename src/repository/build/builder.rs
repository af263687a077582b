//! Runs each distinct build once.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::chart::ChartFiles;
use super::helm::{self, Call};
use super::process::Sandbox;
use super::progress::Progress;
use super::{go_template, kustomize};
use crate::repository::closure::Closure;
use crate::repository::item::Item;
use crate::repository::part::{Chart, Release, ValueSource, Variant};
use crate::repository::worktree::{Memo, Worktree};
use crate::yaml::{self, Node};

pub struct Builder<'a> {
    pub progress: Progress<'a>,
    time_limit: Duration,
    api_versions: BTreeSet<String>,
    /// Kept for the whole run, so that a chart which makes up random keys seems not to change.
    builds: Memo<Result<Vec<Item>, String>>,
    charts: Memo<Result<Arc<ChartFiles>, String>>,
    templates: Memo<Result<Vec<Vec<String>>, String>>,
}

impl<'a> Builder<'a> {
    /// `time_limit` holds for each run of a program.
    pub fn new(
        progress: Progress<'a>,
        time_limit: Duration,
        api_versions: BTreeSet<String>,
    ) -> Self {
        Self {
            progress,
            time_limit,
            api_versions,
            builds: Memo::default(),
            charts: Memo::default(),
            templates: Memo::default(),
        }
    }

    /// A builder that knows no build of this one, to show what differs from one build to the next.
    pub fn afresh(&self) -> Self {
        Self::new(Progress::new(&|_| {}), self.time_limit, self.api_versions.clone())
    }

    fn sandbox(&self) -> Result<Sandbox, String> {
        Sandbox::new(self.time_limit)
    }

    pub(in crate::repository) fn kustomize(
        &self,
        worktree: &Worktree,
        directory: &str,
        top: &Node,
        closure: &Closure,
    ) -> Result<Vec<Item>, String> {
        let text = |file| Some((file, worktree.changes().get(file)?.as_ref()?.stream.text()));
        let changed: Vec<_> = closure.files.iter().filter_map(text).collect();
        let key = format!("{:?}", (directory, yaml::flow(top), &closure.files, changed));
        let built = self
            .builds
            .get(&key, || kustomize::build(&self.sandbox()?, worktree, directory, top, closure));
        built.map_err(|cause| worktree.paths.shorten(&cause))
    }

    pub(in crate::repository) fn post_render(
        &self,
        settings: &Node,
        items: &[Item],
    ) -> Result<Vec<Item>, String> {
        // Every build is kept, so an object's address identifies it for the whole run.
        let objects: Vec<_> = items.iter().map(|item| Arc::as_ptr(&item.node)).collect();
        let key = format!("{objects:?} {}", yaml::flow(settings));
        self.builds.get(&key, || kustomize::post_render(&self.sandbox()?, settings, items))
    }

    pub(in crate::repository) fn helm(&self, release: &Release) -> Result<Vec<Item>, String> {
        let installed = (release.variant == Variant::Upgrade)
            .then(|| self.helm(&release.variant(Variant::Install)))
            .transpose()?;
        let needs_files = release.shares_chart
            || installed.is_some()
            || matches!(release.chart, Chart::Local { .. })
            || !release.default_values.is_empty()
            || release.values.iter().any(|source| matches!(source, ValueSource::ChartFile { .. }));
        let chart = needs_files.then(|| self.chart(release)).transpose()?;
        let call = Call::new(release, chart.as_deref(), &self.api_versions)?;
        let inputs = (&release.chart, &release.name, &call.flags, &call.values, &call.defaults);
        self.builds.get(&format!("{inputs:?}"), || {
            let items =
                call.run(&self.sandbox()?, release, chart.as_deref(), installed.as_deref())?;
            // The very same objects let a post-renderer's result be used again.
            let is_same =
                |old: &Vec<Item>| old.iter().map(|it| &it.node).eq(items.iter().map(|it| &it.node));
            Ok(installed.filter(is_same).unwrap_or(items))
        })
    }

    pub(in crate::repository) fn go_templates(
        &self,
        texts: &[String],
        parameters: &[Value],
    ) -> Result<Vec<Vec<String>>, String> {
        let key = format!("{texts:?} {parameters:?}");
        self.templates.get(&key, || go_template::evaluate(&self.sandbox()?, texts, parameters))
    }

    pub fn chart(&self, release: &Release) -> Result<Arc<ChartFiles>, String> {
        let fetch = || ChartFiles::fetch(self.sandbox()?, &release.chart).map(Arc::new);
        self.charts.get(&format!("{:?}", release.chart), fetch)
    }

    /// The values that the release gives its chart.
    pub fn values(&self, release: &Release) -> Result<Node, String> {
        let sources = [&release.default_values[..], &release.values].concat();
        helm::merged(&sources, Some(&*self.chart(release)?))
    }
}
