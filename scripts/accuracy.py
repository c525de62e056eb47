"""Measure the gate on published releases: how many of its blocks are real, and how many announced breaks it catches.

Each pair in accuracy.toml becomes a repository. The older source distribution is its main branch, the newer one is a
pull request, and `check --tests` judges that with no policy, against the dependencies of the newer one's day.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from uv import find_uv_bin

from interface_snapshot.cache import cache_home

LIST = Path(__file__).with_suffix(".toml")
COMMAND = Path(sys.executable).with_name("interface-snapshot")
EARLIEST = datetime(2022, 10, 24, tzinfo=UTC)  # Python 3.11 came out. An older pytest may not start on it.

Finding = Mapping[str, Any]


class Break(msgspec.Struct, forbid_unknown_fields=True):
    """Something that worked at the older release, and does not at the newer."""

    command: str
    shown_by: str  # A regular expression for the kind, flag, message and detail of a finding that reports it.
    about: str

    def is_reported_by(self, finding: Finding) -> bool:
        text = f"{finding['kind']} {finding.get('flag', '')} {finding['message']} {finding.get('detail', '')}"
        on_the_command = f"{finding['path']} ".startswith(f"{self.command} ")
        return on_the_command and re.search(self.shown_by, text) is not None

    def is_near(self, finding: Finding) -> bool:
        """Whether a finding is on its command. One warning on a whole program lists the commands that it is about."""
        if finding["path"] == self.command:
            return True
        return self.command.startswith(f"{finding['path']} ") and self.command in finding["message"]


class Pair(msgspec.Struct, forbid_unknown_fields=True):
    project: str
    old: str
    new: str
    held_out: bool = False
    announced: list[Break] = []  # In the changelog.
    unannounced: list[Break] = []  # Blocks that proved real when both releases were run.

    @property
    def name(self) -> str:
        return f"{self.project}-{self.old}-{self.new}"


@dataclass
class Score:
    blocks: int = 0
    real_blocks: int = 0
    breaks: int = 0
    blocked: int = 0
    noticed: int = 0
    named: int = 0  # Of those, the ones that a finding is about. A warning on the command may be about something else.
    no_verdict: list[str] = field(default_factory=list)

    def add(self, pair: Pair, report: Mapping[str, Any]) -> list[str]:
        """Count one pair. Returns a line for each thing that the gate got wrong."""
        self.breaks += len(pair.announced)
        if "comparisons" not in report:
            self.no_verdict.append(pair.name)
            return [f"no verdict: {report.get('error')}"]
        blocking, warnings = findings(report, "blocking"), findings(report, "warnings")
        faults = []
        for finding in blocking:
            if finding["kind"].endswith("_became_hidden"):
                continue
            self.blocks += 1
            if any(known.is_reported_by(finding) for known in (*pair.announced, *pair.unannounced)):
                self.real_blocks += 1
            else:
                faults.append(f"not known to be real: {finding['kind']}: {finding['message']}")
        for known in pair.announced:
            if any(map(known.is_reported_by, blocking)):
                self.blocked += 1
                self.noticed += 1
                self.named += 1
            elif any(map(known.is_near, warnings)):
                self.noticed += 1
                self.named += any(map(known.is_reported_by, warnings))
                faults.append(f"only a warning: {known.command}: {known.about}")
            else:
                faults.append(f"missed: {known.command}: {known.about}")
        return faults


def findings(report: Mapping[str, Any], level: str) -> list[Finding]:
    """Those against the merge-base. The last release is the same commit."""
    found: list[Finding] = []
    for comparison in report["comparisons"]:
        if comparison["reference"] == "base":
            found += comparison[level]
    return found


def run(*argv: str | Path, cwd: Path, env: Mapping[str, str] = {}, stdin: str = "") -> str:
    done = subprocess.run(argv, cwd=cwd, env={**os.environ, **env}, input=stdin, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"`{' '.join(map(str, argv))}` failed:\n{done.stderr}")
    return done.stdout


def download(project: str, version: str) -> tuple[Path, datetime]:
    """A source distribution, which is kept between runs, and when it was published."""
    requirement, uv = f"{project}=={version}", find_uv_bin()
    folder = cache_home() / "accuracy" / requirement
    folder.mkdir(parents=True, exist_ok=True)
    lock = folder / "pylock.toml"
    if not lock.exists():
        run(uv, "pip", "compile", "-", "--no-deps", "--output-file", lock, cwd=folder, stdin=requirement)
    if not any(folder.glob("*.tar.gz")):
        run(uv, "tool", "run", "pip", "download", "--no-deps", "--no-binary", project, requirement, cwd=folder)
    [package] = tomllib.loads(lock.read_text(encoding="utf-8"))["packages"]
    return next(folder.glob("*.tar.gz")), package["sdist"]["upload-time"]


def commit_release(repository: Path, project: str, version: str) -> datetime:
    """Replace the repository's files by those of a release."""
    archive, date = download(project, version)
    run("git", "rm", "-rqf", "--ignore-unmatch", ".", cwd=repository)
    with tempfile.TemporaryDirectory() as unpacked, tarfile.open(archive) as opened:
        opened.extractall(unpacked, filter="data")
        [tree] = Path(unpacked).iterdir()
        shutil.copytree(tree, repository, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.egg-info", ".git"))
    env = {"GIT_CONFIG_GLOBAL": os.devnull}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com", f"GIT_{role}_DATE": str(date)}
    run("git", "add", "--all", "--force", cwd=repository, env=env)
    run("git", "commit", "--quiet", "--message", version, cwd=repository, env=env)
    return date


def judge(pair: Pair) -> dict[str, Any]:
    """The gate's report, or its `error`."""
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder)
        run("git", "init", "--quiet", "--initial-branch=main", cwd=repository)
        commit_release(repository, pair.project, pair.old)
        run("git", "tag", pair.old, cwd=repository)
        run("git", "switch", "--quiet", "--create", "topic", cwd=repository)
        date = commit_release(repository, pair.project, pair.new)
        env = {**os.environ, "UV_EXCLUDE_NEWER": f"{max(date, EARLIEST) + timedelta(days=2):%F}"}
        check = [str(COMMAND), "check", "--base-ref", "main", "--tests", "--format", "json"]
        done = subprocess.run(check, cwd=repository, env=env, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        return {"error": (done.stderr or done.stdout).strip()}
    return dict(json.loads(done.stdout))


def report_of(pair: Pair, folder: Path | None, *, reuse: bool) -> dict[str, Any]:
    if folder is None:
        return judge(pair)
    kept = folder / f"{pair.name}.json"
    if not (reuse and kept.exists()):
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(judge(pair), indent=2), encoding="utf-8")
    return dict(json.loads(kept.read_bytes()))


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none to count"


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", metavar="TEXT", help="only the pairs whose name holds this")
    parser.add_argument("--held-out", action="store_true", help="the pairs on which the gate is never tuned")
    parser.add_argument("--reports", type=Path, metavar="FOLDER", help="keep each pair's report there")
    parser.add_argument("--reuse", action="store_true", help="count a kept report again, as after a change of labels")
    options = parser.parse_args(arguments)
    listed = msgspec.convert(tomllib.loads(LIST.read_text(encoding="utf-8"))["pair"], list[Pair])
    pairs = [pair for pair in listed if pair.held_out == options.held_out and options.k in pair.name]
    if not pairs:
        parser.error(f"no pair's name holds {options.k!r}")
    score = Score()
    for pair in pairs:
        print(pair.name, flush=True)
        report = report_of(pair, options.reports, reuse=options.reuse)
        for fault in score.add(pair, report):
            print(f"    {' '.join(fault.split())[:240]}", flush=True)
    print(f"\nBlocks that are real: {share(score.real_blocks, score.blocks)}")
    print(f"Announced breaks that block: {share(score.blocked, score.breaks)}")
    print(f"The same, blocked or warned of on the right command: {share(score.noticed, score.breaks)}")
    print(f"The same, by a finding that names the break: {share(score.named, score.breaks)}")
    print(f"Pairs with no verdict: {share(len(score.no_verdict), len(pairs))}", *score.no_verdict, sep="\n    ")


if __name__ == "__main__":
    main(sys.argv[1:])
