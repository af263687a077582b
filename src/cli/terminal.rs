//! The one place that writes to stdout, stderr and the `--report` file. Everything but data is
//! redacted here, so no other code has to keep keys out of its messages.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::error::{ContextKind, ContextValue};
use serde_json::Value;

use super::args::{Cli, Command};
use crate::commands::{Output, Stdout};
use crate::diagnostic::Severity;
use crate::error::{Error, Result};
use crate::output::diff;
use crate::output::redact::Redactor;
use crate::output::report::{Messages, ReportFormat, Verbosity};
use crate::printable::{is_disruptive, printable};

#[derive(Default)]
pub struct Terminal<'a> {
    pub redactor: Redactor,
    /// The file that gets a copy of the messages.
    report: Option<&'a Path>,
    is_json: bool,
    verbosity: Verbosity,
}

impl<'a> Terminal<'a> {
    pub fn new(Cli { command, options }: &'a Cli) -> Self {
        let explains = matches!(command, Some(Command::Render { explain: true, .. }));
        Self {
            redactor: Redactor::default(),
            report: options.report.as_deref(),
            is_json: options.report_format == ReportFormat::Json,
            verbosity: Verbosity { least: options.least(), explains },
        }
    }

    pub fn print(&self, output: Output) -> Result<()> {
        self.messages(&output.messages)?;
        match self.stdout(output.stdout).and_then(|()| io::stdout().flush()) {
            // A reader such as `head` closes the pipe once it has enough, which is no fault.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::at("<stdout>", cause))
            }
            _ => Ok(()),
        }
    }

    /// Says why the command could not run, on stderr and in the report file.
    pub fn fail(&self, error: &Error) -> Result<()> {
        self.messages(&Messages::lines(Severity::Error, error_line(error)))
    }

    /// Prints an error on stderr alone, for when stdout or the report file cannot be written.
    pub fn error(&self, error: &Error) {
        self.stderr(&error_line(error));
    }

    /// Prints clap's help, version or usage error. An error quotes the argument that it rejects.
    pub fn usage(&self, usage: &mut clap::Error) {
        let quoted = usage.context().filter_map(|(kind, value)| match value {
            ContextValue::String(text) if text.contains(is_disruptive) => {
                Some((kind, printable(text)))
            }
            _ => None,
        });
        for (kind, text) in quoted.collect::<Vec<_>>() {
            usage.insert(kind, ContextValue::String(text));
            // Its tips repeat the argument.
            usage.remove(ContextKind::Suggested);
        }
        let text = usage.render().ansi().to_string();
        if usage.use_stderr() {
            self.stderr(&text);
        } else {
            _ = self.stdout(Stdout::Text(text));
        }
    }

    fn messages(&self, messages: &Messages) -> Result<()> {
        let json = self.is_json.then(|| self.json(messages.json()));
        if let (Some(json), None) = (&json, self.report) {
            _ = io::stderr().write_all(json.as_bytes());
            return Ok(());
        }
        let redacted = self.stderr(&messages.text(self.verbosity));
        let Some(path) = self.report else { return Ok(()) };
        let plain = json.unwrap_or_else(|| anstream::adapter::strip_str(&redacted).to_string());
        std::fs::write(path, plain).map_err(|cause| Error::at(path.display(), cause))
    }

    /// JSON escapes only ASCII's control characters, and terminals and logs obey others too.
    fn json(&self, json: Value) -> String {
        let mut escaped = String::new();
        for c in format!("{:#}\n", self.redactor.json(json)).chars() {
            match c != '\n' && is_disruptive(c) {
                true => escaped += &format!("\\u{:04x}", u32::from(c)),
                false => escaped.push(c),
            }
        }
        escaped
    }

    /// Returns the text as it was printed.
    fn stderr(&self, text: &str) -> String {
        let redacted = self.redactor.text(text);
        _ = anstream::stderr().write_all(redacted.as_bytes());
        redacted
    }

    fn stdout(&self, stdout: Stdout) -> io::Result<()> {
        let raw = |text: &str| io::stdout().write_all(text.as_bytes());
        let styled = |text: String| anstream::stdout().write_all(text.as_bytes());
        match stdout {
            Stdout::Nothing => Ok(()),
            Stdout::Data(pieces) => pieces.iter().try_for_each(raw),
            Stdout::Text(text) => styled(self.redactor.text(&text)),
            Stdout::Json(json) => styled(self.json(json)),
            Stdout::Diff(changes) => {
                changes.iter().try_for_each(|change| raw(&diff::unified(change, &self.redactor)))
            }
        }
    }
}

/// Replaces the progress line, if stderr is a terminal. An empty text clears it.
pub fn progress(text: &str) {
    /// A line that wraps cannot be taken back.
    const MAX_CHARS: usize = 76;
    if io::stderr().is_terminal() {
        let line: String = printable(text).chars().take(MAX_CHARS).collect();
        _ = io::stderr().write_all(format!("\r{line:MAX_CHARS$}\r").as_bytes());
    }
}

/// How many characters fit on a line of stdout, if that is a terminal.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
}

/// An error may quote the input, whose control characters must not reach the terminal.
fn error_line(error: &Error) -> String {
    format!("certwire: error: {}\n", printable(&error.to_string()))
}
