"""The two benchmarks, speed and growth. bench/run prepares the tools and starts this."""

import argparse
import gzip
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import inputs
from cost import Cost, Job, compare

CERTWIRE = os.environ["CERTWIRE"]


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"


def speed(title: str, stream: Path, runs: int) -> None:
    programs: dict[str, list[str | Path]] = {
        "`certwire render`": [CERTWIRE, "render", "-"],
        "`yq .`": ["yq", "."],
        "kyaml, doing nothing": ["noop"],
    }
    costs = compare([Job(command, b"apiVersion", stdin=stream) for command in programs.values()], runs)
    ours = costs[0]
    header(f"{title}, {stream.stat().st_size:,} bytes", "CPU", "ratio", "Wall", "ratio", "Peak memory", "ratio")
    for name, cost in zip(programs, costs, strict=True):
        row(
            name,
            *(milliseconds(cost.cpu), f"{cost.cpu / ours.cpu:.1f}"),
            *(milliseconds(cost.wall), f"{cost.wall / ours.wall:.1f}"),
            *(megabytes(cost.peak), f"{cost.peak / ours.peak:.1f}"),
        )


def growth_inputs(folder: Path, scale: int) -> Iterator[tuple[str, Path, int]]:
    """For each way to grow: its title, the input at this scale, and the number of servers in it."""
    stream = folder / f"{scale}.yaml"
    stream.write_text(inputs.platform(5 * scale, 5 * scale))
    yield "5 to 50 MB of schemas", stream, 5 * scale
    tree = folder / str(scale)
    yield "1,200 to 12,000 files", tree, inputs.write_tree(tree, 1200 * scale)
    for spread, where in [(False, "in one namespace"), (True, "a namespace each")]:
        stream.write_text(inputs.servers(1000 * scale, spread))
        yield f"1,000 to 10,000 servers, {where}", stream, 1000 * scale


def growth_row(title: str, command: str, small: Cost, large: Cost) -> None:
    row(
        title,
        f"`{command}`",
        *(milliseconds(small.cpu), milliseconds(large.cpu), f"{large.cpu / small.cpu:.1f}"),
        *(megabytes(small.peak), megabytes(large.peak), f"{large.peak / small.peak:.1f}"),
    )


def growth(folder: Path, runs: int) -> None:
    header("Growth", "Command", "CPU, 1x", "10x", "ratio", "Peak memory, 1x", "10x", "ratio")
    for sizes in zip(growth_inputs(folder, 1), growth_inputs(folder, 10), strict=True):
        title = sizes[0][0]
        render = [Job([CERTWIRE, "render", path], b"\nkind: Certificate\n", 2 * count) for _, path, count in sizes]
        growth_row(title, "render", *compare(render, runs))
        check = [Job([CERTWIRE, "check", path], b"[certgen-job]", count, exit_code=1) for _, path, count in sizes]
        growth_row(title, "check", *compare(check, runs))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("large", nargs="?", type=Path, help="a stream, gzipped or not, in place of the generated one")
    parser.add_argument("--only", choices=["speed", "growth"])
    parser.add_argument("--runs", type=int, default=5, help="of each command; ten times as many on the small install")
    args = parser.parse_args()
    if args.large and not args.large.is_file():
        parser.error(f"{args.large} is not a file")

    with tempfile.TemporaryDirectory() as folder:
        if args.only != "growth":
            data = args.large.read_bytes() if args.large else inputs.platform(40, 11).encode()
            large = Path(folder, "large.yaml")
            large.write_bytes(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
            speed("Small install", inputs.SMALL, 10 * args.runs)
            speed(args.large.name if args.large else "Generated stream", large, args.runs)
        if args.only != "speed":
            growth(Path(folder), args.runs)


if __name__ == "__main__":
    main()
