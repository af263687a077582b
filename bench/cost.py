"""What a command costs."""

import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    command: list[str | Path]
    # A fast run that skipped the work must not count: the output has to hold `proof` at least `times` times.
    proof: bytes
    times: int = 1
    exit_code: int = 0
    stdin: Path = Path("/dev/null")


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak: float


def once(job: Job) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        result, out, err = (Path(folder, name) for name in ("result", "out", "err"))
        with job.stdin.open() as stdin, out.open("w") as stdout, err.open("w") as stderr:
            code = subprocess.call(["measure", result, *job.command], stdin=stdin, stdout=stdout, stderr=stderr)
        found = out.read_bytes().count(job.proof)
        if code != job.exit_code or found < job.times:
            sys.exit(f"{job.command}: exit {code}, {found} of {job.times} {job.proof!r}\n{err.read_text()[:2000]}")
        return Cost(*map(float, result.read_text().split()))


def compare(jobs: list[Job], runs: int) -> list[Cost]:
    """Medians. The jobs take turns, so that other load on the machine falls on all of them alike."""
    rounds = [[once(job) for job in jobs] for _ in range(runs)]
    return [
        Cost(
            statistics.median(cost.cpu for cost in costs),
            statistics.median(cost.wall for cost in costs),
            statistics.median(cost.peak for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]
