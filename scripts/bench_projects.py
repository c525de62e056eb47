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
CI_FILE = ".github/dependabot.yml"  # No install has it, and it is no document.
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

RUST_PROGRAM = r"""
fn main() {
    for word in std::env::args().skip(1) {
        match word.as_str() {
            "--help" => return println!("Usage: notes [OPTIONS]\n\nOptions:\n  --all   All notes\n  --help  Help"),
            "--all" => println!("Milk"),
            _ => std::process::exit(2),
        }
    }
}
"""


class Repository:
    def __init__(self, scratch: Path) -> None:
        self.root = folder_in(scratch)
        self.env = {**os.environ, "INTERFACE_SNAPSHOT_CACHE": str(folder_in(scratch))}
        run("git", "init", "--quiet", "--initial-branch=main", cwd=self.root)

    def commit(self) -> None:
        run("git", "add", "--all", cwd=self.root)
        run(*GIT, "commit", "--quiet", "--allow-empty", "--message=Change", cwd=self.root)

    def release(self, tag: str) -> None:
        (self.root / CI_FILE).parent.mkdir(exist_ok=True)
        (self.root / CI_FILE).touch()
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

    def copy(self, scratch: Path) -> Path:
        return shutil.copytree(self.root, folder_in(scratch) / "project", symlinks=True)

    def install_and_ask(self, steps: list[Argv], program: Argv, scratch: Path) -> Job:
        """The yardstick."""

        def seconds() -> float:
            copy = self.copy(scratch)
            env = {"HOME": str(folder_in(scratch)), "PATH": os.environ["PATH"]}
            return sum(job(argv, copy)() for argv in steps) + job([*program, "--help"], copy, env)()

        return seconds


def _uv_steps(*requirements: str) -> list[Argv]:
    uv = find_uv_bin()
    return [[uv, "venv", "--python", sys.executable], [uv, "pip", "install", "--python=.venv", *requirements]]


def installed_copy(repository: Repository, scratch: Path, *requirements: str) -> Path:
    """A copy of the project, with an environment in `.venv`."""
    copy = repository.copy(scratch)
    for argv in _uv_steps(*requirements):
        job(argv, copy)()
    return copy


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
    yardstick = usual.install_and_ask(_uv_steps("."), [f".venv/bin/{release.script}"], scratch)
    checks = {
        "run = []": quiet.check_after(release.source, "# A comment."),
        "the default lines": usual.check_after(release.source, "# A comment."),
    }
    ratios = [_report(goals, f"{release.name}, {label}", check, yardstick) for label, check in checks.items()]
    goals.record(
        f"{release.name}, peak memory", peak([GATE, "check", "--base-ref=main"], usual.root, usual.env), 300, "MB"
    )
    run("git", "reset", "--quiet", "--hard", "main", cwd=usual.root)
    untouched = usual.check_after(CI_FILE, "# A comment.")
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


def other_languages(goals: Goals, scratch: Path) -> None:
    """A published Node package, and a Rust program without dependencies. They need npm and cargo."""
    node = Repository(scratch)
    packed = folder_in(scratch)
    archive = run("npm", "pack", "svgo@3.3.2", cwd=packed).split()[-1]
    run("tar", "--extract", "--strip-components=1", "--file", packed / archive, cwd=node.root)
    # Its tarball lacks what the `build` script and the development tools need.
    run("npm", "pkg", "delete", "scripts", "devDependencies", "packageManager", cwd=node.root)
    node.release("v3.3.2")
    yardstick = node.install_and_ask([["npm", "install"]], ["node", "bin/svgo"], scratch)
    _report(goals, "svgo, the default lines", node.check_after("lib/svgo/coa.js", "// A comment."), yardstick)

    rust = Repository(scratch)
    (rust.root / "src").mkdir()
    (rust.root / "src/main.rs").write_text(RUST_PROGRAM, encoding="utf-8")
    (rust.root / "Cargo.toml").write_text('[package]\nname = "notes"\nversion = "1.0.0"\n', encoding="utf-8")
    rust.release("v1.0.0")
    yardstick = rust.install_and_ask([["cargo", "build"]], ["target/debug/notes"], scratch)
    _report(goals, "a Rust program, the default lines", rust.check_after("src/main.rs", "// A comment."), yardstick)
