//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::diagnostic::Severity;
use crate::output::report::{Format, ReportFormat};

const AFTER_HELP: &str = "\
With no command, certwire is a KRM function: it reads a ResourceList or a plain stream on stdin
and answers in kind. Its functionConfig is a Certwire object or a ConfigMap, and may be empty.

Exit status: 0 done, warnings included. 1 findings, a diff, a failed build, or `strict` met
something left untouched or not examined. 2 bad input, configuration or usage; nothing is
written.";

const STATUS_HELP: &str = "\
It only reads, and needs no Secret. With -n it examines the servers of one namespace, and else all.
With --set cutover=N it also waits until that stage is applied.

Exit status: 0 all is well. 1 findings, a stage that has not settled, or something that could not
be examined. 2 the cluster cannot be read.";

/// Moves the TLS of Kubernetes webhooks and aggregated APIs to cert-manager.
#[derive(Parser)]
#[command(name = "certwire", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Options {
    /// A Certwire object or a ConfigMap with the configuration
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Set one configuration key, such as certificate.duration=2160h
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = key_value)]
    pub set: Vec<(String, String)>,
    /// The namespace of objects that name none. For `status`, the one to examine
    #[arg(long, short, global = true, value_name = "NS")]
    pub namespace: Option<String>,
    /// Also write the messages to this file, for hosts that swallow stderr
    #[arg(long, global = true, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// The form of the messages: in the --report file if there is one, and else on stderr
    #[arg(long, global = true, value_enum, value_name = "FORMAT", default_value = "text")]
    pub report_format: ReportFormat,
    /// Print warnings and errors only
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct PathArgs {
    /// Files and directories of manifests; `-` or none for stdin
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct BuildArgs {
    /// Build each install with kustomize and helm, as Flux or Argo CD would. May use the network
    #[arg(long, requires = "paths")]
    pub build: bool,
    /// The time limit for one run of kustomize or helm
    #[arg(long, requires = "build", value_name = "DURATION", default_value = "2m", value_parser = duration)]
    pub build_timeout: Duration,
}

#[derive(Args)]
pub struct StatusArgs {
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: the current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// Look again until all is well, for at most this long
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub wait: Option<Duration>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// The least severity that gives exit 1 [default: warning]
    #[arg(long, value_name = "SEVERITY", value_parser = ["error", "warning"])]
    pub fail_on: Option<String>,
    /// Print the least ClusterRole that this command needs, and read no cluster
    #[arg(long)]
    pub print_role: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Move an install to cert-manager, and print the result
    Render {
        #[command(flatten)]
        input: PathArgs,
        #[command(flatten)]
        build: BuildArgs,
        /// Write the files instead
        #[arg(long, requires = "paths")]
        in_place: bool,
        /// Show the change and write nothing; exit 1 if there is one
        #[arg(long)]
        diff: bool,
        /// Take only the installs that the change since this Git revision can affect
        #[arg(
            long,
            requires = "diff",
            requires = "paths",
            conflicts_with = "in_place",
            value_name = "REF"
        )]
        since: Option<String>,
        /// Also print each conclusion and action, with its evidence
        #[arg(long)]
        explain: bool,
    },
    /// Find TLS faults and deadlocks before they are applied
    Check {
        #[command(flatten)]
        input: PathArgs,
        #[command(flatten)]
        build: BuildArgs,
        /// Take only the installs that the change since this Git revision can affect, and only new findings
        #[arg(long, requires = "paths", value_name = "REF")]
        since: Option<String>,
        /// How to print the findings
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
        /// The least severity that gives exit 1 [default: warning]
        #[arg(long, value_name = "SEVERITY", value_parser = ["error", "warning"])]
        fail_on: Option<String>,
    },
    /// Write the same change as a kustomize Component that needs no plugin
    Overlay {
        #[command(flatten)]
        input: PathArgs,
        /// The Component's directory
        #[arg(long, short, value_name = "DIR")]
        output: PathBuf,
        /// Show how the Component would change and write nothing; exit 1 if it would
        #[arg(long)]
        diff: bool,
    },
    /// Show who trusts whom
    Graph {
        #[command(flatten)]
        input: PathArgs,
        #[command(flatten)]
        build: BuildArgs,
        /// How to show it
        #[arg(long, value_enum, default_value = "tree")]
        format: GraphView,
    },
    /// Show what a live cluster trusts, and whether a cut-over can go on
    #[command(after_help = STATUS_HELP)]
    Status(StatusArgs),
    /// Explain a rule of `check` or `status`, or list them all
    Explain {
        /// The rule's name
        rule: Option<String>,
    },
    /// Print the JSON Schema of the configuration, for editors
    Schema,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum GraphView {
    /// An indented tree
    Tree,
    /// A Mermaid flowchart
    Mermaid,
    /// An inventory of the servers and their certificates
    Json,
}

impl Cli {
    /// The files and directories that the command reads.
    pub fn paths(&self) -> &[PathBuf] {
        use Command::{Check, Graph, Overlay, Render};
        match &self.command {
            Some(
                Render { input, .. }
                | Check { input, .. }
                | Overlay { input, .. }
                | Graph { input, .. },
            ) => &input.paths,
            _ => &[],
        }
    }

    /// Present with `--build`.
    pub fn build(&self) -> Option<&BuildArgs> {
        use Command::{Check, Graph, Render};
        match self.command.as_ref()? {
            Render { build, .. } | Check { build, .. } | Graph { build, .. } if build.build => {
                Some(build)
            }
            _ => None,
        }
    }

    pub fn since(&self) -> Option<&str> {
        match self.command.as_ref()? {
            Command::Render { since, .. } | Command::Check { since, .. } => since.as_deref(),
            _ => None,
        }
    }

    /// The configuration keys of `--set`, then those that other flags stand for.
    pub fn overrides(&self) -> Vec<(String, String)> {
        let mut all = self.options.set.clone();
        if let Some(
            Command::Check { fail_on: Some(severity), .. }
            | Command::Status(StatusArgs { fail_on: Some(severity), .. }),
        ) = &self.command
        {
            all.push(("failOn".into(), severity.clone()));
        }
        // For `status`, the namespace selects servers.
        let namespace = self
            .options
            .namespace
            .clone()
            .filter(|_| !matches!(self.command, Some(Command::Status(_))));
        all.extend(namespace.map(|name| ("namespace".into(), name)));
        all
    }
}

impl Options {
    /// The least severity that is printed.
    pub fn least(&self) -> Severity {
        if self.quiet { Severity::Warning } else { Severity::Info }
    }
}

fn key_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("expected KEY=VALUE")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    crate::duration::parse(text).ok_or("expected a duration such as 90s or 5m")
}
