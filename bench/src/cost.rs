//! What a command costs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub struct Job {
    pub command: Vec<String>,
    pub stdin: Option<PathBuf>,
    pub exit_code: i32,
    /// A fast run that skipped the work must not count, so the output has to hold this text at
    /// least this many times.
    pub proof: (&'static str, usize),
}

/// Seconds and bytes.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub peak: f64,
}

/// The median cost of each job. They take turns, so that other load falls on all of them alike.
pub fn compare(jobs: &[Job], runs: usize) -> Result<Vec<Cost>> {
    let mut samples = vec![Vec::new(); jobs.len()];
    for _ in 0..runs {
        for (job, costs) in jobs.iter().zip(&mut samples) {
            costs.push(job.run().with_context(|| job.command.join(" "))?);
        }
    }
    let medians = samples.iter().map(|costs| Cost {
        cpu: median(costs.iter().map(|cost| cost.cpu)),
        wall: median(costs.iter().map(|cost| cost.wall)),
        peak: median(costs.iter().map(|cost| cost.peak)),
    });
    Ok(medians.collect())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

impl Job {
    /// A child's peak memory starts at its parent's, and this process holds large inputs. So a
    /// fresh copy of it starts the job, with [`measure`].
    fn run(&self) -> Result<Cost> {
        let folder = tempfile::tempdir()?;
        let [result, stdout, stderr] = ["cost", "out", "err"].map(|name| folder.path().join(name));
        let stdin = self.stdin.as_ref().map(File::open).transpose()?;
        let status = Command::new(std::env::current_exe()?)
            .arg("measure")
            .arg(&result)
            .args(&self.command)
            .stdin(stdin.map_or(Stdio::null(), Stdio::from))
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?)
            .status()?;
        let (text, wanted) = self.proof;
        let found = fs::read_to_string(stdout)?.matches(text).take(wanted).count();
        ensure!(
            status.code() == Some(self.exit_code) && found == wanted,
            "{status}, and {found} of {wanted} {text:?} in the output\n{:.2000}",
            fs::read_to_string(stderr)?
        );
        let result = fs::read_to_string(result)?;
        let numbers: Vec<f64> = result.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        Ok(Cost { cpu: numbers[0], wall: numbers[1], peak: numbers[2] })
    }
}

/// Runs `program`, writes its cost to `result` and returns its exit code.
pub fn measure(result: &Path, program: &str, arguments: &[String]) -> Result<i32> {
    let start = Instant::now();
    let finished = Command::new(program).args(arguments).spawn()?.wait4()?;
    let (wall, usage) = (start.elapsed().as_secs_f64(), finished.rusage);
    let cpu = (usage.utime + usage.stime).as_secs_f64();
    fs::write(result, format!("{cpu} {wall} {}", usage.maxrss))?;
    finished.status.code().with_context(|| format!("{program} ended with {}", finished.status))
}
