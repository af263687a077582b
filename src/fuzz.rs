//! Entry points for the targets in `fuzz/`.

use crate::cli::{self, Destination, Options};
use crate::error::Result;
use crate::input::Input;
use crate::output::report::Format;

pub use crate::yaml::fuzz::run as yaml;

/// Checks and renders `data`. Nothing may panic, and a second render must change nothing.
pub fn function(data: &[u8]) {
    let render = |bytes: &[u8]| -> Result<String> {
        Ok(cli::render(
            &Input::from_stdin(bytes.into())?,
            &Options::default(),
            Destination::Stdout,
        )?
        .data
        .to_string())
    };
    if let Ok(input) = Input::from_stdin(data.into()) {
        _ = cli::check(&input, &Options::default(), Format::Text, None);
    }
    // A ResourceList gathers results with each run.
    if let Some(once) = render(data).ok().filter(|once| !once.contains("ResourceList")) {
        assert_eq!(render(once.as_bytes()), Ok(once));
    }
}
