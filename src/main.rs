//! The `certwire` program.

/// An install is millions of small allocations, which this makes faster and smaller than the
/// system's allocator does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    certwire::main()
}
