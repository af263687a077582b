//! Runs the command that the arguments name: reads its input, calls the pipeline and writes files.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::CommandFactory;

use super::args::{Cli, Command, Options};
use super::job;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::output::redact::Redactor;
use crate::output::{commit, files};
use crate::pipeline::{self, Destination, Output, Stdout, Writes};
use crate::{config, rules};

/// `redactor` learns the input's Secrets as soon as they are read, so errors are covered too.
pub fn run<'a>(cli: &'a Cli, redactor: &mut Redactor) -> Result<Output<'a>> {
    let options = &cli.options;
    let data = |text: String| Ok(Stdout::Data(text.into()).into());
    match &cli.command {
        None if io::stdin().is_terminal() => data(Cli::command().render_help().to_string()),
        None => render(&[], options, Destination::Stdout, false, redactor),
        Some(Command::Render { input, in_place, diff, explain }) => {
            let destination = match (diff, in_place) {
                (true, _) => Destination::Diff,
                (false, true) => Destination::InPlace,
                (false, false) => Destination::Stdout,
            };
            render(&input.paths, options, destination, *explain, redactor)
        }
        Some(Command::Overlay { input, output }) => {
            render(&input.paths, options, Destination::Component(output), false, redactor)
        }
        Some(Command::Check { input, format, fail_on }) => {
            let input = read(&input.paths, Destination::Stdout, redactor)?;
            pipeline::check(&job::prepare(input, options, fail_on.as_deref())?, *format)
        }
        Some(Command::Graph { input, format }) => {
            let input = read(&input.paths, Destination::Stdout, redactor)?;
            pipeline::graph(&job::prepare(input, options, None)?, *format)
        }
        Some(Command::Explain { rule }) => {
            Ok(Stdout::Text(rules::explain(rule.as_deref())?).into())
        }
        Some(Command::Schema) => data(config::schema()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "certwire", &mut script);
            data(String::from_utf8_lossy(&script).into_owned())
        }
    }
}

fn read(
    paths: &[PathBuf],
    destination: Destination,
    redactor: &mut Redactor,
) -> Result<&'static Input> {
    let input = match destination {
        Destination::Stdout => Input::read(paths, None)?,
        Destination::Component(directory) => Input::read(paths, Some(directory))?,
        Destination::Diff | Destination::InPlace => {
            let mut input = Input::read(paths, None)?;
            input.add_neighbours()?;
            input
        }
    };
    *redactor = Redactor::new(&input.sources);
    // Leaked, because the end of the process frees it far faster than dropping each node.
    Ok(Box::leak(Box::new(input)))
}

fn render<'a>(
    paths: &[PathBuf],
    options: &Options,
    destination: Destination<'a>,
    explains: bool,
    redactor: &mut Redactor,
) -> Result<Output<'a>> {
    let input = read(paths, destination, redactor)?;
    if destination == Destination::InPlace && !input.is_on_disk() {
        return Err(Error::new("--in-place needs files or directories, not stdin"));
    }
    let mut output =
        pipeline::render(&job::prepare(input, options, None)?, destination, explains, redactor)?;
    output.messages += &write(std::mem::take(&mut output.writes))?;
    Ok(output)
}

/// Writes the files, and returns a line of message for each.
fn write(writes: Writes) -> Result<String> {
    let changes = match writes {
        Writes::Nothing => Vec::new(),
        Writes::Files(changes) => changes,
        Writes::Component(directory, files) => files::component(directory, files)?,
    };
    commit::write_all(&changes)?;
    let lines = changes.iter().map(|change| {
        let verb = if change.new.is_some() { "wrote" } else { "deleted" };
        format!("{verb} {}\n", change.path.display())
    });
    Ok(lines.collect())
}
