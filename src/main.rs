//! The `certwire` program.

fn main() -> std::process::ExitCode {
    certwire::main()
}
