"""What running lines costs: one line, a project's recorded lines, and the recording itself."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bench_projects import TUNED, Release, Repository, installed_copy, python_repository
from bench_timing import Goals, Job, folder_in, job, race, ratio_of
from sample_project import GATE, NOTES, Sample

from interface_snapshot.capture.recording import record
from interface_snapshot.gate.capturing import CapturedCli, capturer
from interface_snapshot.gate.running.batches import Batches
from interface_snapshot.git.repository import Repository as Git
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.lines.model import Line
from interface_snapshot.projects.sources import Cli
from interface_snapshot.usage.automatic.cases import Case


def _silently(doing: str) -> None:
    """In place of the progress on a terminal."""


def timed(work: Callable[[], object]) -> Job:
    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return seconds


@contextmanager
def _captured(repository: Repository, release: Release) -> Iterator[CapturedCli]:
    git = Git(repository.root)
    with capturer(_silently, use_cache=False) as captures:
        captured = captures.reference(CommitTree(git, git.find("HEAD"), "HEAD"), Cli(release.script), "base")
        assert captured
        with captured.capture.runner:
            yield captured


def one_line(goals: Goals, scratch: Path) -> None:
    ratios = [_one_line(goals, release, scratch) for release in TUNED]
    goals.record("one line to exit, against a cold start: median", statistics.median(ratios), 0.15)


def _one_line(goals: Goals, release: Release, scratch: Path) -> float:
    repository = python_repository(release, scratch)
    copy = installed_copy(repository, scratch, ".")
    start = job([copy / ".venv/bin" / release.script, "--help"], copy, {"HOME": str(folder_in(scratch))})
    with _captured(repository, release) as captured:
        fork = timed(lambda: captured.capture.runner.run([Line(("--help",))], 10, again=True))
        seconds, ratio = ratio_of(fork, start, rounds=15)
    goals.report(f"{release.name}, one line ({seconds * 1000:.0f} ms)", ratio)
    return ratio


def recorded(goals: Goals, scratch: Path) -> None:
    """Each is timed once. The recording includes the install of the tests' dependencies."""
    [release] = [each for each in TUNED if each.name == "sqlite-utils"]
    repository = python_repository(release, scratch)
    copy = installed_copy(repository, scratch, ".", "pytest", "hypothesis", "cogapp")
    env = {"HOME": str(folder_in(scratch)), "PATH": f"{copy}/.venv/bin:/usr/bin:/bin"}
    pytest = [str(copy / ".venv/bin/pytest")]
    suite = job(pytest, copy, env, exits=None)()
    of_the_cli = job([*pytest, *sorted(copy.glob("tests/test_cli*.py"))], copy, env, exits=None)()
    with _captured(repository, release) as captured:
        cases: list[Case] = []
        recording = timed(
            lambda: cases.extend(Case((call.line,), "") for call in record(captured.capture, _silently).calls)
        )()
        replaying = timed(lambda: Batches(captured.capture.runner, _silently, "").run_all(cases))()
    goals.record(f"recording sqlite-utils' suite ({recording:.0f} s), against running it", recording / suite, 1.5)
    label = f"replaying its {len(cases):,} lines ({replaying:.1f} s), against its CLI tests"
    goals.record(label, replaying / of_the_cli, 1.0)


def many_lines(goals: Goals, scratch: Path) -> None:
    jobs = []
    for count in (2_000, 200):
        readme = "".join(f"```sh\nnotes export --dir backup{number}\n```\n\n" for number in range(count))
        sample = Sample(folder_in(scratch), {**NOTES, "README.md": readme.encode()})
        sample.edit("Keep notes", "Keep notes, too")
        sample.commit()
        jobs.append(job([GATE, "check", "--no-cache"], sample.root, sample.env))
    race(goals, "2,000 documented lines, against 200", jobs[0], jobs[1], 10, rounds=1)
