//! Keeps a request to stop waiting until a piece of work is done.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

/// Runs `work`. A signal that arrives meanwhile ends the process afterwards, as it would have.
pub fn held<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    let (is_done, caught) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    let mut signals = TERM_SIGNALS.to_vec();
    #[cfg(unix)]
    signals.push(signal_hook::consts::SIGHUP);
    for signal in signals {
        flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
        flag::register_conditional_default(signal, Arc::clone(&is_done))?;
    }
    let result = work();
    is_done.store(true, SeqCst);
    match caught.load(SeqCst) {
        0 => {}
        signal => low_level::emulate_default_handler(signal as i32)?,
    }
    Ok(result)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use signal_hook::consts::SIGTERM;

    use super::*;

    /// The signal ends the process, so the test runs itself again as a child.
    #[test]
    fn a_signal_ends_the_process_after_the_work() {
        const MARKER: &str = "CERTWIRE_TEST_MARKER";
        if let Some(marker) = std::env::var_os(MARKER) {
            _ = held(|| low_level::raise(SIGTERM).and_then(|()| std::fs::write(marker, "done")));
            return;
        }
        let directory = tempfile::tempdir().unwrap();
        let marker = directory.path().join("marker");
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_signal_ends_the_process").env(MARKER, &marker).output().unwrap();
        assert_eq!((output.status.signal(), marker.exists()), (Some(SIGTERM), true));
    }
}
