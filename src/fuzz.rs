//! Entry points for the targets in `fuzz/`.

use std::collections::HashMap;

use crate::commands::{self, Destination, RenderOptions, Stdout};
use crate::diagnostic::Severity;
use crate::error::Result;
use crate::input::{Input, resource_list};
use crate::installs::{Installs, Settings, Single};
use crate::output::redact::Redactor;
use crate::output::report::Format;
use crate::shell::{self, Stdin, Word};

pub use crate::yaml::fuzz::run as yaml;

/// Checks, renders and redacts `data`. Nothing may panic, and a second render must change nothing.
pub fn function(data: &[u8]) {
    if let Ok(input) = Input::from_stdin(data.into()) {
        let mut redactor = Redactor::new(&input.sources);
        redactor.versions([&String::from_utf8_lossy(data)]);
        _ = installs(input)
            .and_then(|one| commands::check(&one, Format::Text, Severity::Info, &mut redactor));
    }
    // A ResourceList is no fixed point, since each run adds to its `results`.
    if let Some(once) = render(data).ok().filter(|once| !once.contains("ResourceList")) {
        assert_eq!(render(once.as_bytes()), Ok(once));
    }
}

/// Reads `data` as a shell script, alone and as the command of a Job that makes a certificate.
/// Nothing may panic, and no text after a command may hide it.
pub fn script(data: &[u8]) {
    const INSTALL: &str = include_str!("../examples/certgen-job/install.yaml");
    const ARGUMENTS: &str = "args:\n            - create\n";

    let script = String::from_utf8_lossy(data);
    let environment = HashMap::from([("NS".into(), "bakery".into())]);
    if let Some(commands) = shell::parse(&format!("unheard-of;\n{script}"), &environment) {
        let is_listed = commands
            .iter()
            .any(|command| command.words.first() == Some(&Word::literal("unheard-of")));
        assert!(is_listed || script.contains("unheard-of"), "{commands:?}");
        for (index, command) in commands.iter().enumerate() {
            // `evidence/effects` follows pipes backwards, so a circle would hang it.
            assert!(
                !matches!(command.stdin, Some(Stdin::Pipe(from)) if from >= index),
                "{commands:?}"
            );
        }
    }
    let command = crate::yaml::flow(&crate::yaml::node!(["sh", "-c", script]));
    assert!(INSTALL.contains(ARGUMENTS));
    function(
        INSTALL
            .replace(ARGUMENTS, &format!("command: {command}\n          {ARGUMENTS}"))
            .as_bytes(),
    );
}

fn installs(input: Input) -> Result<Installs> {
    let settings = Settings::new(None, Vec::new())?;
    let mut config = settings.load(resource_list::function_config(&input.sources))?;
    // The fuzzer must not choose files to open.
    (config.ca.cert_file, config.ca.key_file) = (None, None);
    Ok(Installs::One(Single::new(input, settings.setup(config)?).into()))
}

fn render(bytes: &[u8]) -> Result<String> {
    let input = Input::from_stdin(bytes.into())?;
    let mut redactor = Redactor::new(&input.sources);
    let options = RenderOptions { destination: Destination::Stdout, diff: false, explains: false };
    Ok(match commands::render(&mut installs(input)?, options, &mut redactor)?.stdout {
        Stdout::Data(pieces) => pieces.to_string(),
        _ => String::new(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_properties_hold_for_the_seeds() {
        let install = include_bytes!("../examples/certgen-job/install.yaml");
        super::yaml(install);
        super::function(install);
        super::script(include_bytes!("../fuzz/seeds/control-flow.sh"));
        super::script(include_bytes!("../fuzz/seeds/openssl.sh"));
    }
}
