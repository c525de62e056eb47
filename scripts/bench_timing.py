"""Time commands against their yardsticks, and keep the score."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Argv = Sequence[str | Path]
Job = Callable[[], float]

ROUNDS = 7
# A child's peak memory starts at its parent's size, so a small parent measures it, in MB, into the file `peak`.
METER = """
import pathlib, resource, subprocess, sys
subprocess.run(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
pathlib.Path("peak").write_text(str(peak / 1e6))
"""


class Goals:
    def __init__(self) -> None:
        self.exit_code = 0

    def record(self, label: str, measured: float, limit: float, unit: str = "x") -> None:
        met = measured <= limit
        self.exit_code |= not met
        print(f"{'ok' if met else 'MISS':<5}{label:<72}{measured:>8.2f} {unit:<3}(goal {limit:g})", flush=True)

    def report(self, label: str, measured: float, unit: str = "x") -> None:
        """A figure that has no goal."""
        print(f"{'':<5}{label:<72}{measured:>8.2f} {unit}", flush=True)


def job(argv: Argv, cwd: Path, env: Mapping[str, str] | None = None, *, exits: int | None = 0) -> Job:
    """With `exits=None`, any exit status will do."""

    def seconds() -> float:
        start = time.perf_counter()
        done = subprocess.run(argv, cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        if exits not in (None, done.returncode):
            sys.exit(f"{argv} exited with {done.returncode}: {done.stderr.decode()}")
        return time.perf_counter() - start

    return seconds


def ratio_of(ours: Job, yardstick: Job, rounds: int) -> tuple[float, float]:
    """Our median time, and the median ratio of alternating runs, after one round to warm up."""
    pairs = [(ours(), yardstick()) for _ in range(rounds + 1)][1:]
    return statistics.median(mine for mine, _ in pairs), statistics.median(mine / theirs for mine, theirs in pairs)


def race(goals: Goals, label: str, ours: Job, yardstick: Job, limit: float | None, rounds: int = ROUNDS) -> None:
    seconds, ratio = ratio_of(ours, yardstick, rounds)
    if limit is None:
        goals.report(f"{label} ({seconds:.2f} s)", ratio)
    else:
        goals.record(f"{label} ({seconds:.2f} s)", ratio, limit)


def peak(argv: Argv, cwd: Path, env: Mapping[str, str] | None = None) -> float:
    """The memory of the largest process, in MB."""
    subprocess.run([sys.executable, "-c", METER, *argv], cwd=cwd, env=env, capture_output=True, check=True)
    megabytes = float((cwd / "peak").read_text())
    (cwd / "peak").unlink()
    return megabytes


def folder_in(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch))
