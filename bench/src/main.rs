//! The two benchmarks, speed and growth. bench/run installs the tools and starts this.

mod cost;
mod growth;
mod inputs;
mod speed;
mod table;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use clap::{Parser, ValueEnum};

/// Measures certwire beside yq and a kyaml function, and how its cost grows. Prints Markdown.
#[derive(Parser)]
#[command(bin_name = "bench/run")]
struct Options {
    /// A stream, gzipped or not, in place of the generated one
    large: Option<PathBuf>,
    /// The binary to measure
    #[arg(long)]
    certwire: String,
    /// Run one of the two benchmarks
    #[arg(long)]
    only: Option<Benchmark>,
    /// Measure only the rows of growth that have this text
    #[arg(long, default_value = "", hide_default_value = true)]
    shape: String,
    /// Runs of each command; ten times as many on the small install
    #[arg(long, default_value_t = 5, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    runs: usize,
    /// Write the inputs to this directory, and leave them there for profiling
    #[arg(long)]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Benchmark {
    Speed,
    Growth,
}

fn main() -> Result<()> {
    if let [_, verb, result, program, arguments @ ..] = &std::env::args().collect::<Vec<_>>()[..]
        && verb == "measure"
    {
        std::process::exit(cost::measure(Path::new(result), program, arguments)?);
    }
    let (options, temporary) = (Options::parse(), tempfile::tempdir()?);
    let folder = options.keep.as_deref().unwrap_or(temporary.path());
    std::fs::create_dir_all(folder)?;
    if options.only != Some(Benchmark::Growth) {
        speed::run(&options, folder)?;
    }
    if options.only != Some(Benchmark::Speed) {
        growth::run(&options, folder)?;
    }
    Ok(())
}
