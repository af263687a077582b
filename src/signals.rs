//! Keeps a request to stop waiting until a piece of work is done.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

use crate::error::{Error, Result};

/// While this is true, a signal ends the process at once.
static MAY_END: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
/// The number of the signal that waits, or zero.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Runs `work`. A signal that arrives meanwhile ends the process afterwards, as it would have.
pub fn held<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    if !MAY_END.swap(false, SeqCst) {
        return work();
    }
    let failed = |cause| Error::at("handling signals", cause);
    let mut signals = TERM_SIGNALS.to_vec();
    #[cfg(unix)]
    signals.push(signal_hook::consts::SIGHUP);
    for signal in signals {
        flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize).map_err(failed)?;
        flag::register_conditional_default(signal, Arc::clone(&MAY_END)).map_err(failed)?;
    }
    let result = work();
    MAY_END.store(true, SeqCst);
    if is_waiting() {
        low_level::emulate_default_handler(CAUGHT.load(SeqCst) as i32).map_err(failed)?;
    }
    result
}

/// Whether a signal waits for [`held`] work to end. That work should start nothing new.
pub fn is_waiting() -> bool {
    CAUGHT.load(SeqCst) != 0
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
            _ = held(|| {
                low_level::raise(SIGTERM).and_then(|()| std::fs::write(marker, "done")).unwrap();
                Ok(())
            });
            return;
        }
        let directory = tempfile::tempdir().unwrap();
        let marker = directory.path().join("marker");
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_signal_ends_the_process").env(MARKER, &marker).output().unwrap();
        assert_eq!((output.status.signal(), marker.exists()), (Some(SIGTERM), true));
    }
}
