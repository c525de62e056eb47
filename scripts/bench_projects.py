"""What `check` costs on real projects, against installing the commit and asking it for its help.

Each project is a published source release in a repository of its own. A new commit adds a comment to one of its
source files. The references are in the gate's cache, as they are in CI, and the package managers' caches are warm.
"""

import os
import shutil
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from accuracy import commit_release, run
from bench_timing import Argv, Goals, Job, folder_in, job, peak, ratio_of
from sample_project import GATE
from uv import find_uv_bin

from interface_snapshot.git.repository import Repository as Git
from interface_snapshot.git.trees import WorkingTree
from interface_snapshot.policy.discovery import discover

ROUNDS = 3
GIT = ("git", "-c", "user.name=Sample", "-c", "user.email=sample@example.com")


class Release(NamedTuple):
    name: str
    version: str
    script: str
    source: str  # The file that a new commit edits.


TUNED = (
    Release("yamllint", "1.37.1", "yamllint", "yamllint/cli.py"),
    Release("sqlite-utils", "3.39", "sqlite-utils", "sqlite_utils/cli.py"),
    Release("mkdocs", "1.6.1", "mkdocs", "mkdocs/__main__.py"),
    Release("flake8", "7.3.0", "flake8", "src/flake8/main/cli.py"),
    Release("commitizen", "4.8.3", "cz", "commitizen/cli.py"),
    Release("csvkit", "2.1.0", "csvcut", "csvkit/cli.py"),
)
UNTUNED = (
    Release("twine", "6.1.0", "twine", "twine/cli.py"),
    Release("pygments", "2.19.2", "pygmentize", "pygments/cmdline.py"),
)


class Repository:
    def __init__(self, scratch: Path) -> None:
        self.root = folder_in(scratch)
        self.env = {**os.environ, "INTERFACE_SNAPSHOT_CACHE": str(folder_in(scratch))}
        run("git", "init", "--quiet", "--initial-branch=main", cwd=self.root)

    def commit(self) -> None:
        run("git", "add", "--all", cwd=self.root)
        run(*GIT, "commit", "--quiet", "--allow-empty", "--message=Change", cwd=self.root)

    def release(self, tag: str) -> None:
        self.commit()
        run("git", "tag", tag, cwd=self.root)
        run("git", "switch", "--quiet", "--create", "topic", cwd=self.root)

    def check_after(self, file: str, comment: str, *options: str) -> Job:
        """The time of a check, after a commit that adds a comment to a file."""

        def seconds() -> float:
            with (self.root / file).open("a", encoding="utf-8") as stream:
                stream.write(f"\n{comment}\n")
            self.commit()
            return job([GATE, "check", "--base-ref=main", *options], self.root, self.env)()

        return seconds

    def install(self, steps: list[Argv], scratch: Path) -> Job:
        def seconds() -> float:
            copy = shutil.copytree(self.root, folder_in(scratch) / "project", symlinks=True)
            return sum(job(argv, copy)() for argv in steps)

        return seconds


def python_repository(release: Release, scratch: Path, *, without_lines: bool = False) -> Repository:
    repository = Repository(scratch)
    commit_release(repository.root, release.name, release.version)
    if without_lines:
        git = Git(repository.root)
        scripts = [script.name for script in discover([WorkingTree(git, git.find("HEAD"))])]
        policy = repository.root / ".interface-snapshot/policy/interface-snapshot.toml"
        policy.parent.mkdir(parents=True)
        policy.write_text("".join(f'[[cli]]\nname = "{name}"\nrun = []\n' for name in scripts), encoding="utf-8")
    repository.release(release.version)
    return repository


def _ratios(goals: Goals, release: Release, scratch: Path) -> tuple[float, float, float]:
    """With `run = []`, with the default lines, and for a change to no installed file."""
    quiet, usual = (python_repository(release, scratch, without_lines=each) for each in (True, False))
    uv = find_uv_bin()
    steps: list[Argv] = [
        [uv, "venv", "--python", sys.executable],
        [uv, "pip", "install", "--python=.venv", "."],
        [f".venv/bin/{release.script}", "--help"],
    ]
    yardstick = usual.install(steps, scratch)
    checks = {
        "run = []": quiet.check_after(release.source, "# A comment."),
        "the default lines": usual.check_after(release.source, "# A comment."),
    }
    ratios = [_report(goals, f"{release.name}, {label}", check, yardstick) for label, check in checks.items()]
    goals.record(
        f"{release.name}, peak memory", peak([GATE, "check", "--base-ref=main"], usual.root, usual.env), 300, "MB"
    )
    run("git", "reset", "--quiet", "--hard", "main", cwd=usual.root)
    untouched = usual.check_after(".editorconfig", "# A comment.")
    return ratios[0], ratios[1], _report(goals, f"{release.name}, no installed file", untouched, yardstick)


def _report(goals: Goals, label: str, check: Job, yardstick: Job) -> float:
    seconds, ratio = ratio_of(check, yardstick, ROUNDS)
    goals.report(f"{label} ({seconds:.2f} s)", ratio)
    return ratio


def projects(goals: Goals, scratch: Path) -> None:
    quiet, usual, untouched = zip(*(_ratios(goals, release, scratch) for release in TUNED), strict=True)
    goals.record("a new commit with run = []: median", statistics.median(quiet), 1.3)
    goals.record("a new commit with run = []: worst", max(quiet), 1.8)
    goals.record("a new commit with the default lines: median", statistics.median(usual), 2.5)
    goals.record("a change to no installed file: median", statistics.median(untouched), 0.5)


def untuned(goals: Goals, scratch: Path) -> None:
    for release in UNTUNED:
        _ratios(goals, release, scratch)
