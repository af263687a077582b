//! The process: arguments in; stdout, stderr and an exit status out.

mod args;
mod commands;
mod job;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::yaml::Pieces;
use crate::{config, rules};
pub use args::Options;
use args::{Cli, Command};
pub use commands::{Destination, check, render};

#[derive(Default)]
pub struct Output {
    /// For stdout, byte for byte.
    pub data: Pieces,
    /// For stdout, with styles that only a terminal gets.
    report: String,
    /// For stderr, styled likewise.
    messages: String,
    /// The exit status is 1.
    failed: bool,
}

/// Runs certwire with the arguments and standard streams of this process.
pub fn main() -> ExitCode {
    let cli = Cli::parse_from(arguments());
    let (output, mut status) = match run(&cli) {
        Ok(output) => {
            let status = u8::from(output.failed);
            (output, status)
        }
        Err(error) => (Output { messages: message(&error), ..Output::default() }, 2),
    };
    _ = anstream::stderr().write_all(output.messages.as_bytes());
    if let Err(error) = deliver(&output, cli.options.report.as_deref()) {
        _ = anstream::stderr().write_all(message(&error).as_bytes());
        status = 2;
    }
    status.into()
}

/// kustomize's legacy exec plugins get their configuration's file as the only argument.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if std::env::var_os("KUSTOMIZE_PLUGIN_CONFIG_ROOT").is_some()
        && arguments.len() == 2
        && Path::new(&arguments[1]).is_file()
    {
        arguments.insert(1, "--config".into());
    }
    arguments
}

fn message(error: &Error) -> String {
    let text: String =
        error.to_string().chars().map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    format!("certwire: error: {text}\n")
}

fn run(cli: &Cli) -> Result<Output> {
    let options = &cli.options;
    let text = |data: String| Output { data: data.into(), ..Output::default() };
    match &cli.command {
        None if io::stdin().is_terminal() => Ok(text(Cli::command().render_help().to_string())),
        None => render(read(&[], None)?, options, Destination::Stdout),
        Some(Command::Render { input, in_place: false, diff: false }) => {
            render(read(&input.paths, None)?, options, Destination::Stdout)
        }
        Some(Command::Render { input, diff, .. }) => {
            let mut input = Input::read(&input.paths, None)?;
            input.add_neighbours()?;
            render(&input, options, if *diff { Destination::Diff } else { Destination::InPlace })
        }
        Some(Command::Overlay { input, output }) => {
            render(read(&input.paths, Some(output))?, options, Destination::Component(output))
        }
        Some(Command::Check { input, format, fail_on }) => {
            check(read(&input.paths, None)?, options, *format, fail_on.as_deref())
        }
        Some(Command::Graph { input, format }) => {
            commands::graph(read(&input.paths, None)?, options, *format)
        }
        Some(Command::Explain { rule }) => {
            Ok(Output { report: rules::explain(rule.as_deref())?, ..Output::default() })
        }
        Some(Command::Schema) => Ok(text(config::schema())),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "certwire", &mut script);
            Ok(text(String::from_utf8_lossy(&script).into_owned()))
        }
    }
}

/// The input lives until the process ends, which frees it far faster than node by node.
fn read(paths: &[PathBuf], skip: Option<&Path>) -> Result<&'static Input> {
    Ok(Box::leak(Box::new(Input::read(paths, skip)?)))
}

fn deliver(output: &Output, report: Option<&Path>) -> Result<()> {
    if let Some(path) = report {
        let plain = anstream::adapter::strip_str(&output.messages).to_string();
        std::fs::write(path, plain).map_err(|cause| Error::at(path.display(), cause))?;
    }
    let written = output
        .data
        .iter()
        .try_for_each(|piece| io::stdout().write_all(piece.as_bytes()))
        .and_then(|()| anstream::stdout().write_all(output.report.as_bytes()));
    match written.and_then(|()| io::stdout().flush()) {
        // Whoever closed the pipe has all that they wanted.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::at("<stdout>", cause))
        }
        _ => Ok(()),
    }
}
