//! The `certwire` program.

/// An install is millions of small allocations, which this makes faster and smaller than the
/// system's allocator does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default it keeps freed memory for a second, which adds a twentieth to a large run's peak.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    certwire::main()
}
