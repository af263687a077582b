//! What every command starts from: the configuration, the recipes and the install.

use std::collections::HashSet;
use std::path::Path;

use time::OffsetDateTime;

use super::Options;
use crate::config::{self, Config, Recipe};
use crate::error::{Error, Result};
use crate::input::{Input, Tree, read, resource_list};
use crate::k8s::{Install, Kind, Object, secret};
use crate::pki::mint::Authority;
use crate::recipes::{self, Redirect};
use crate::rules::{self, Finding};
use crate::source::Source;
use crate::topology::Topology;
use crate::wire::{self, Environment};

pub struct Job<'a> {
    pub input: &'a Input,
    pub config: Config,
    pub recipes: Vec<Recipe>,
    pub pairs: Vec<Redirect>,
}

impl<'a> Job<'a> {
    /// `extra` are settings that a command's own flags stand for.
    pub fn new(
        input: &'a Input,
        options: &Options,
        extra: &[(&str, Option<&str>)],
    ) -> Result<Self> {
        let flags = extra.iter().copied().chain([("namespace", options.namespace.as_deref())]);
        let flags = flags.filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned())));
        let settings: Vec<_> = options.set.iter().cloned().chain(flags).collect();
        let file = options
            .config
            .as_ref()
            .map(|path| Source::parse(path.display().to_string(), read::file(path)?))
            .transpose()?;
        let object = match &file {
            Some(source) => {
                let mut documents = source.stream.roots().filter(|root| !root.is_null());
                let first = documents
                    .next()
                    .ok_or_else(|| source.error_at(0, "the configuration is empty"))?;
                if let Some(second) = documents.next() {
                    return Err(source.error(second, "the configuration must be one document"));
                }
                Some((source, first))
            }
            None => resource_list::function_config(input),
        };
        let config = config::load(object, &settings, &rules::names())?;
        let recipes = recipes::load(&config.recipes)?;
        Ok(Self { input, pairs: Redirect::all(&config, &recipes), config, recipes })
    }

    /// `writing` says that the objects are to be changed where they are.
    pub fn install(&self, writing: bool) -> Result<(Tree<'_>, Install<'_>)> {
        let mut objects = self.input.objects(writing)?;
        let tree = Tree::new(&mut objects, &self.pairs, self.input);
        self.input.check_faults(&tree)?;
        Ok((tree, Install::new(objects, &self.config.namespace)))
    }

    pub fn environment(&self, install: &Install, is_saved: bool) -> Result<Environment> {
        let (ca, now) = (&self.config.ca, OffsetDateTime::now_utc());
        let (place, certificate, key) =
            match (ca.cert_file.as_ref().zip(ca.key_file.as_ref()), self.ca_secret(install)?) {
                (Some((cert, key)), _) => {
                    (cert.clone(), read::file(Path::new(cert))?, read::file(Path::new(key))?)
                }
                (_, Some(it)) => (
                    it.to_string(),
                    secret::value(it, secret::CERT_KEY),
                    secret::value(it, secret::KEY_KEY),
                ),
                _ => return Ok(Environment { now, authority: None, is_saved }),
            };
        let authority = Authority::load(&certificate, &key, now)
            .map_err(|cause| Error::at(place, format!("not a usable CA: {cause}")))?;
        Ok(Environment { now, authority: Some(authority), is_saved })
    }

    /// The Secret that holds the user's CA.
    pub fn ca_secret<'i>(&self, install: &'i Install) -> Result<Option<&'i Object<'i>>> {
        let Some(name) = &self.config.ca.secret_name else { return Ok(None) };
        let is_ca = |it: &&Object| it.kind == Kind::Secret && it.names().any(|other| other == name);
        let absent =
            || Error::at("ca.secretName", format!("the input has no Secret called {name}"));
        let secret = install.objects().iter().find(is_ca).ok_or_else(absent)?;
        if secret.is_local_config() {
            return Ok(Some(secret));
        }
        let cause = format!(
            "{secret} holds the CA's key and would be applied; annotate it \
             with `config.kubernetes.io/local-config: \"true\"`"
        );
        Err(self.input.sources[secret.origin.source].error(secret.node, cause))
    }

    /// The findings. Whether a render fixes each is found out by rendering and checking again.
    pub fn findings(&self, topology: &Topology) -> Result<Vec<Finding>> {
        let environment = self.environment(topology.install, true)?;
        let mut findings = rules::check(topology, environment.now);
        if findings.is_empty() {
            return Ok(findings);
        }
        let plan = wire::plan(topology, &environment).plan;
        if !plan.is_empty() {
            let after = Install::new(plan.objects(topology.install), &self.config.namespace);
            let remaining =
                rules::check(&Topology::new(&after, &self.config, &self.recipes), environment.now);
            let remaining: HashSet<_> =
                remaining.iter().map(|it| (it.rule.name, after[it.subject].resource())).collect();
            for finding in &mut findings {
                finding.fixed_by_render = !remaining
                    .contains(&(finding.rule.name, topology.install[finding.subject].resource()));
            }
        }
        Ok(findings)
    }
}
