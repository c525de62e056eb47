"""What `check` costs, against installing the commit and asking it for its help."""

import itertools
import shutil
import sys
from pathlib import Path

from bench_timing import Argv, Goals, Job, folder_in, job, race
from sample_project import GATE, NOTES, Sample
from uv import find_uv_bin

_ROOT = Path(__file__).parents[1]
_README = b"Upload with `notes sync --force`, and save with:\n\n```sh\nnotes export --dir backup\n```\n"


def check(goals: Goals, scratch: Path) -> None:
    sample = Sample(folder_in(scratch), {**NOTES, "README.md": _README})
    sample.commit()
    gate = job([GATE, "check"], sample.root, sample.env)
    imports = job([sys.executable, "-c", "import click, git, msgspec"], scratch)
    race(goals, "check, all cached, against importing click, GitPython and msgspec", gate, imports, 4)

    def next_commit() -> float:
        sample.edit("Keep notes", "Keep notes, too")
        sample.commit()
        return gate()

    bounds = itertools.count()

    def with_other_dependencies() -> float:
        sample.edit('"click', f'"click!=7.{next(bounds)}.*", "click', "pyproject.toml")
        return next_commit()

    yardstick = _install_and_run(sample, "notes", scratch)
    race(goals, "check, new commit with the base's dependencies, against install and --help", next_commit, yardstick, 1)
    race(goals, "check, new commit with other dependencies, against the same", with_other_dependencies, yardstick, 1.3)
    _first_check(goals, scratch)


def _first_check(goals: Goals, scratch: Path) -> None:
    """This very project and its manual, with no policy, at three different commits."""
    paths = [*_ROOT.glob("interface_snapshot/**/*.py"), *_ROOT.glob("docs/*.md")]
    paths += [_ROOT / "pyproject.toml", _ROOT / "README.md"]
    sample = Sample(folder_in(scratch), {path.relative_to(_ROOT).as_posix(): path.read_bytes() for path in paths})
    sample.commit()
    sample.merge()
    sample.commit()
    gate = job([GATE, "check", "--no-cache"], sample.root, sample.env)
    yardstick = _install_and_run(sample, "interface-snapshot", scratch)
    race(goals, "check of this project, nothing cached, against the same", gate, yardstick, None, rounds=3)


def _install_and_run(sample: Sample, script: str, scratch: Path) -> Job:
    uv = find_uv_bin()

    def seconds() -> float:
        copy = shutil.copytree(sample.root, folder_in(scratch) / "project")
        steps: list[Argv] = [
            [uv, "venv", "--python", sys.executable],
            [uv, "pip", "install", "--python=.venv", "."],
            [copy / ".venv/bin" / script, "--help"],
        ]
        return sum(job(argv, copy)() for argv in steps)

    return seconds
