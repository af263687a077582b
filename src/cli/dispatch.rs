//! Reads the input, and runs the command that the arguments name.

use std::io::{self, IsTerminal};
use std::path::Path;

use clap::CommandFactory;

use super::args::{BuildArgs, Cli, Command, GraphView, StatusArgs};
use super::terminal;
use crate::cluster::{self, Login};
use crate::commands::{self, Destination, Output, RenderOptions, StatusOptions, Stdout};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::installs::{Access, BuildOptions, Installs, Settings};
use crate::output::redact::Redactor;
use crate::output::report::{GraphFormat, ReportFormat};
use crate::{config, rules, signals};

/// `redactor` learns the input's Secrets as soon as they are read, so errors are covered too.
pub fn run(cli: &Cli, redactor: &mut Redactor) -> Result<Output> {
    let data = |text: String| Ok(Stdout::Data(text.into()).into());
    let mut render = |destination, diff, explain| {
        let explains = explain || cli.options.report_format == ReportFormat::Json;
        render(cli, RenderOptions { destination, diff, explains }, redactor)
    };
    match cli.command {
        None if io::stdin().is_terminal() => data(Cli::command().render_help().to_string()),
        None => render(Destination::Stdout, false, false),
        Some(Command::Render { in_place, diff, explain, .. }) if in_place || diff => {
            render(Destination::InPlace, diff, explain)
        }
        Some(Command::Render { explain, .. }) => render(Destination::Stdout, false, explain),
        Some(Command::Overlay { ref output, diff, .. }) => {
            render(Destination::Component(output), diff, false)
        }
        Some(Command::Check { format, .. }) => {
            with_installs(cli, read(cli, None, redactor)?, Access::Read, |installs| {
                commands::check(installs, format, cli.options.least(), redactor)
            })
        }
        Some(Command::Graph { format, .. }) => {
            with_installs(cli, read(cli, None, redactor)?, Access::Read, |installs| match format {
                GraphView::Tree => commands::graph(installs, GraphFormat::Tree, redactor),
                GraphView::Mermaid => commands::graph(installs, GraphFormat::Mermaid, redactor),
                GraphView::Json => commands::inventory(installs, redactor),
            })
        }
        Some(Command::Status(ref args)) if args.print_role => data(cluster::cluster_role()),
        Some(Command::Status(ref args)) => status(cli, args),
        Some(Command::Explain { ref rule }) => {
            Ok(Stdout::Text(rules::explain(rule.as_deref())?).into())
        }
        Some(Command::Schema) => data(config::schema()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "certwire", &mut script);
            data(String::from_utf8_lossy(&script).into_owned())
        }
    }
}

fn render(cli: &Cli, options: RenderOptions, redactor: &mut Redactor) -> Result<Output> {
    let recovered = commands::recover(cli.paths(), options)?;
    let component = match options.destination {
        Destination::Component(directory) => Some(directory),
        Destination::Stdout | Destination::InPlace => None,
    };
    let input = read(cli, component, redactor)?;
    if options.destination == Destination::InPlace && !options.diff && !input.is_on_disk() {
        return Err(Error::new("--in-place needs files or directories, not stdin"));
    }
    let render = |installs: &mut Installs| commands::render(installs, options, redactor);
    let output = with_installs(cli, input, options.access(), render)?;
    Ok(Output { messages: recovered + output.messages, ..output })
}

fn status(cli: &Cli, args: &StatusArgs) -> Result<Output> {
    let options = StatusOptions {
        login: Login { kubeconfig: args.kubeconfig.as_deref(), context: args.context.as_deref() },
        namespace: cli.options.namespace.as_deref(),
        wait: args.wait.unwrap_or_default(),
        format: args.format,
        least: cli.options.least(),
        width: terminal::width(),
        progress: &terminal::progress,
    };
    commands::status(&Settings::new(cli.options.config.as_deref(), cli.overrides())?, &options)
}

/// `skip` is a directory to stay out of.
fn read(cli: &Cli, skip: Option<&Path>, redactor: &mut Redactor) -> Result<Input> {
    let input = Input::read(cli.paths(), skip)?;
    *redactor = Redactor::new(&input.sources);
    Ok(input)
}

fn with_installs(
    cli: &Cli,
    input: Input,
    access: Access,
    command: impl FnOnce(&mut Installs) -> Result<Output>,
) -> Result<Output> {
    let settings = Settings::new(cli.options.config.as_deref(), cli.overrides())?;
    let build = cli.build().map(|&BuildArgs { build_timeout, .. }| BuildOptions {
        time_limit: build_timeout,
        progress: &terminal::progress,
    });
    let runs_programs = build.is_some() || cli.since().is_some();
    let run = || {
        let mut installs =
            Installs::open(input, cli.paths(), build, cli.since(), access, settings)?;
        let output = command(&mut installs);
        // Exiting frees a large stream far faster. A repository has temporary files to remove.
        if let Installs::One(single) = installs {
            std::mem::forget(single);
        }
        output
    };
    // Builds have programs to stop and folders to remove before a signal may end the process.
    if runs_programs { signals::held(run) } else { run() }
}
