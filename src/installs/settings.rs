//! What a command needs beside its input: the configuration, the recipes, the CA and the time.

use std::path::Path;
use std::sync::Arc;

use time::OffsetDateTime;

use crate::config::{self, Config, Recipe};
use crate::error::Result;
use crate::input::read;
use crate::plan::Host;
use crate::redirect::Redirect;
use crate::source::Source;
use crate::yaml::Node;
use crate::{recipes, rules};

/// The configuration that the command line gives.
#[derive(Clone)]
pub struct Settings {
    /// The file of `--config`.
    file: Option<Arc<Source>>,
    /// Keys with their values, which win over any file. The last for a key counts.
    overrides: Vec<(String, String)>,
    now: OffsetDateTime,
}

/// The configuration of one install, with all that it names loaded.
pub struct Setup {
    pub config: Config,
    pub redirects: Vec<Redirect>,
    pub host: Host,
    pub(super) recipes: Vec<Recipe>,
    /// The contents of `ca.certFile` and `ca.keyFile`.
    pub(super) ca_files: Option<(Vec<u8>, Vec<u8>)>,
    pub(super) now: OffsetDateTime,
}

impl Settings {
    pub fn new(file: Option<&Path>, overrides: Vec<(String, String)>) -> Result<Self> {
        let file = file.map(|path| Source::parse(path.display().to_string(), read::file(path)?));
        Ok(Self {
            file: file.transpose()?.map(Arc::new),
            overrides,
            now: OffsetDateTime::now_utc(),
        })
    }

    /// The object of `--config`.
    pub fn given(&self) -> Result<Option<(&Source, &Node)>> {
        let Some(source) = &self.file else { return Ok(None) };
        let mut documents = source.stream.roots().filter(|root| !root.is_null());
        match (documents.next(), documents.next()) {
            (None, _) => Err(source.error_at(0, "the configuration is empty")),
            (_, Some(second)) => {
                Err(source.error(second, "the configuration must be one document"))
            }
            (Some(only), None) => Ok(Some((source, only))),
        }
    }

    /// The configuration in `object`, with the command line's settings over it.
    pub fn load(&self, object: Option<(&Source, &Node)>) -> Result<Config> {
        config::load(object, &self.overrides, &rules::names())
    }

    pub fn setup(&self, config: Config) -> Result<Setup> {
        let read = |path: &String| read::file(Path::new(path));
        let ca_files = match (&config.ca.cert_file, &config.ca.key_file) {
            (Some(certificate), Some(key)) => Some((read(certificate)?, read(key)?)),
            _ => None,
        };
        let recipes = recipes::load(&config)?;
        let redirects = Redirect::all(&config, &recipes);
        Ok(Setup { config, redirects, host: Host::default(), recipes, ca_files, now: self.now })
    }
}
