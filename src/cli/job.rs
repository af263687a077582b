//! Reads what the pipeline needs beside the input: the configuration, the CA's files and the time.

use std::path::Path;

use time::OffsetDateTime;

use super::args::Options;
use crate::config::{self, Config};
use crate::error::Result;
use crate::input::{Input, read, resource_list};
use crate::pipeline::{CaFiles, Job};
use crate::rules;
use crate::source::Source;
use crate::yaml::Node;

/// `fail_on` is the value of `check --fail-on`.
pub fn prepare<'a>(input: &'a Input, options: &Options, fail_on: Option<&str>) -> Result<Job<'a>> {
    let config = configuration(input, options, fail_on)?;
    let ca_files = match (&config.ca.cert_file, &config.ca.key_file) {
        (Some(certificate), Some(key)) => Some(CaFiles {
            certificate: read::file(Path::new(certificate))?,
            key: read::file(Path::new(key))?,
        }),
        _ => None,
    };
    Job::new(input, config, ca_files, OffsetDateTime::now_utc())
}

/// `--config` or else the `functionConfig`, overridden by `--set` and then by the other flags.
fn configuration(input: &Input, options: &Options, fail_on: Option<&str>) -> Result<Config> {
    let flags = [("failOn", fail_on), ("namespace", options.namespace.as_deref())]
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned())));
    let settings: Vec<_> = options.set.iter().cloned().chain(flags).collect();
    let file = options
        .config
        .as_ref()
        .map(|path| Source::parse(path.display().to_string(), read::file(path)?))
        .transpose()?;
    let object = match &file {
        Some(source) => Some((source, only_document(source)?)),
        None => resource_list::function_config(&input.sources),
    };
    config::load(object, &settings, &rules::names())
}

fn only_document(source: &Source) -> Result<&Node> {
    let mut documents = source.stream.roots().filter(|root| !root.is_null());
    let first = documents.next().ok_or_else(|| source.error_at(0, "the configuration is empty"))?;
    match documents.next() {
        Some(second) => Err(source.error(second, "the configuration must be one document")),
        None => Ok(first),
    }
}
