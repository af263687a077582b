//! One install with its topology, and the steps that commands take on it.

use std::collections::HashSet;

use super::settings::Setup;
use crate::change::{Difference, Report};
use crate::config::{Config, FailOn};
use crate::diagnostic::{Attempt, Notice, Obstacle, Severity};
use crate::error::{Error, Result};
use crate::evidence::cert_manager::CertManager;
use crate::input::{Input, Tree};
use crate::k8s::{Install, Kind, Object, secret};
use crate::output::report::Locator;
use crate::pki::mint::Authority;
use crate::plan::overlay_paths::{self, OverlayPath};
use crate::plan::{self, Environment, Host, Outcome};
use crate::recipes;
use crate::rules::{self, Finding};
use crate::topology::Topology;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// The objects are to be changed in the files that hold them.
    Write,
}

pub struct Job<'a> {
    pub config: &'a Config,
    pub input: &'a Input,
    pub tree: &'a Tree<'a>,
    pub install: &'a Install<'a>,
    pub topology: &'a Topology<'a>,
    setup: &'a Setup,
}

impl<'a> Job<'a> {
    /// Reads `input` as one install. Its parts borrow from each other, so they are lent to `work`.
    pub fn run<T>(
        setup: &Setup,
        input: &Input,
        access: Access,
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        let Setup { config, recipes, redirects, .. } = setup;
        let mut objects = input.objects(access == Access::Write)?;
        let is_versioned = |found: &Object| recipes::may_depend_on_version(recipes, found);
        let tree = &Tree::new(&mut objects, redirects, input, &input.context, &is_versioned);
        input.check_faults(tree)?;
        let install = &Install::new(objects, &config.namespace);
        let topology = &Topology::new(install, config, recipes);
        work(&Job { config, input, tree, install, topology, setup })
    }

    pub fn locator(&self) -> Locator<'a> {
        Locator { install: self.install, sources: &self.input.sources }
    }

    /// Plans for manifests as they are written, where a path to a vendor's overlay can change too.
    /// `is_saved` says that the output is kept, so that the next run sees the keys of this one.
    pub fn plan_files(&self, is_saved: bool) -> Result<Outcome> {
        let prove = |old: &str, new: &str| self.prove_overlay(old, new);
        let (paths, unmoved) =
            overlay_paths::find(self.tree, self.topology, &self.setup.redirects, &prove);
        let mut outcome = self.plan(&paths, is_saved)?;
        outcome.notices.extend(unmoved);
        Ok(outcome)
    }

    /// If the kustomization in `old` can be read, so must that in `new`, and with no further error.
    fn prove_overlay(&self, old: &str, new: &str) -> Attempt {
        let errors_in = |directory| {
            Job::run(self.setup, &Input::of_kustomization(directory)?, Access::Read, |job| {
                let findings =
                    rules::check(job.topology, &job.target(), self.setup.now).into_iter();
                let errors = findings.filter(|finding| finding.severity == Severity::Error);
                Ok(Vec::from_iter(errors.map(|finding| finding.message)))
            })
        };
        let Ok(known) = errors_in(old) else { return Ok(()) };
        let errors = errors_in(new).unwrap_or_else(|error: Error| vec![error.to_string()]);
        let Some(error) = errors.iter().find(|error| !known.contains(error)) else { return Ok(()) };
        Err(Obstacle::new(format!("{new} would not work: {error}"), "repair that overlay"))
    }

    /// Plans for the output of kustomize or helm.
    pub fn plan_build(&self, is_saved: bool) -> Result<Outcome> {
        self.plan(&[], is_saved)
    }

    fn plan(&self, paths: &[OverlayPath], is_saved: bool) -> Result<Outcome> {
        let (topology, environment) = (self.topology, self.environment(is_saved)?);
        let mut outcome = plan::plan(topology, &environment, paths);
        plan::revise_hints(topology, &environment, &mut outcome.reports);
        outcome.notices.splice(..0, outcome.reports.iter().flat_map(Report::notices));
        let plan = outcome.plan.difference();
        for Finding { subject, message, remedy, .. } in rules::unexamined(topology, self.setup.now)
        {
            if !plan.edits.contains_key(&subject) && !plan.removals.contains(&subject) {
                outcome.notices.push(Notice::warning(Some(subject), message).with("help", remedy));
            }
        }
        Ok(outcome)
    }

    /// What a render would change, without its messages.
    pub fn changes(&self) -> Result<Difference> {
        Ok(plan::plan(self.topology, &self.environment(true)?, &[]).plan.into_difference())
    }

    fn environment(&self, is_saved: bool) -> Result<Environment> {
        Ok(Environment {
            now: self.setup.now,
            authority: self.authority()?,
            is_saved,
            host: self.host(),
        })
    }

    /// What the repository shows of its cluster or, failing that, what the install itself does.
    pub fn host(&self) -> Host {
        let mut host = self.setup.host.clone();
        if !host.cert_manager.is_shown() {
            host.cert_manager = CertManager::of(self.install);
        }
        host
    }

    fn target(&self) -> rules::Target {
        let Host { cert_manager, is_one_release, .. } = self.host();
        rules::Target { cert_manager, is_one_release }
    }

    /// The user's own CA, if the configuration names one.
    fn authority(&self) -> Result<Option<Authority>> {
        let now = self.setup.now;
        let (place, loaded) = match (&self.setup.ca_files, self.ca_secret()?) {
            (Some((certificate, key)), _) => {
                let file = self.config.ca.cert_file.clone().unwrap_or_default();
                (file, Authority::load(certificate, key, now))
            }
            (None, Some(object)) => {
                let [certificate, key] =
                    [secret::CERT_KEY, secret::KEY_KEY].map(|key| secret::value(object, key));
                (object.to_string(), Authority::load(&certificate, &key, now))
            }
            (None, None) => return Ok(None),
        };
        loaded.map(Some).map_err(|cause| Error::at(place, format!("not a usable CA: {cause}")))
    }

    /// The Secret that holds the user's CA.
    pub fn ca_secret(&self) -> Result<Option<&'a Object<'a>>> {
        let Some(name) = &self.config.ca.secret_name else { return Ok(None) };
        let mut secrets = self.install.objects().iter().filter(|it| it.kind == Kind::Secret);
        let Some(secret) = secrets.find(|secret| secret.names().any(|own| own == name)) else {
            let cause = format!("the input has no Secret called {name}");
            return Err(Error::at("ca.secretName", cause));
        };
        if secret.is_local_config() {
            return Ok(Some(secret));
        }
        let cause = format!(
            "{secret} holds the CA's key and would be applied; annotate it \
             with `config.kubernetes.io/local-config: \"true\"`"
        );
        Err(self.input.sources[secret.origin.source].error(secret.node, cause))
    }

    /// The findings. Whether a render fixes each is found out by planning and checking again.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        // A CA that cannot be used is an error even where there is nothing to plan.
        self.authority()?;
        let target = self.target();
        let mut findings = rules::check(self.topology, &target, self.setup.now);
        let plan = if findings.is_empty() { Difference::default() } else { self.changes()? };
        if plan.is_empty() {
            return Ok(findings);
        }
        let identity = |finding: &Finding, install: &Install| {
            (finding.rule.name, install[finding.subject].resource())
        };
        let after = Install::new(plan.objects(self.install), &self.config.namespace);
        let topology = Topology::new(&after, self.config, &self.setup.recipes);
        let remaining = rules::check(&topology, &target, self.setup.now);
        let remaining: HashSet<_> = remaining.iter().map(|left| identity(left, &after)).collect();
        for finding in &mut findings {
            finding.fixed_by_render =
                !finding.is_intended && !remaining.contains(&identity(finding, self.install));
        }
        Ok(findings)
    }

    /// The least severity that fails a check.
    pub fn fail_on(&self) -> Severity {
        match self.config.fail_on {
            FailOn::Error => Severity::Error,
            FailOn::Warning => Severity::Warning,
        }
    }
}
