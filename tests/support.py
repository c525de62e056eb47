"""The real command, real git repositories and real parsers, set up for a test."""

import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from interface_snapshot.capture import probing
from interface_snapshot.capture.revision import encode_commands
from interface_snapshot.runner.probes import Probes
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
COMMAND = BIN / "interface-snapshot"

SOURCE = "src/shop/cli.py"
POLICY = "policy/interface-snapshot.toml"
CURRENT = '[[cli]]\nname = "shop"\nenvironment = "current"\n'
PYPROJECT = """\
[project]
name = "shop"
version = "1.0.0"
dependencies = ["click"]
scripts = { shop = "shop.cli:main" }

[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
"""
RUSH = '@click.option("--rush", is_flag=True)\n'
ITEM = '@click.option("--item", "sku", required=True)\n'
RENAMED_ITEM = (
    '@click.option("--sku", "sku", required=True)\n@click.option("--item", "sku", hidden=True, expose_value=False)\n'
)
PROGRAM = f"""\
import functools

import click


@click.group()
def main(): ...


@main.command()
{ITEM}{RUSH}@click.option("--count", type=int, default=1)
def order(**values): ...


@main.command()
@click.option("--since")
def history(since): ...
"""


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def findings(self, level="blocking"):
        return [finding for comparison in self.json["comparisons"] for finding in comparison[level]]

    def kinds(self, level="blocking"):
        """The kinds found against each reference that has any."""
        found = {}
        for comparison in self.json["comparisons"]:
            for finding in comparison[level]:
                found.setdefault(comparison["reference"], []).append(finding["kind"])
        return found

    def exits(self, code, *mentions):
        assert self.code == code, self.out + self.err
        for words in mentions:
            assert words in self.out + self.err, self.out + self.err
        return self


def environment(**more):
    """The test's interpreter first on PATH, and nothing from the git or CI run around the tests."""
    outer = ("GIT_", "GITHUB_", "CI_", "PYTHON", "MAKE", "MFLAGS", "COLUMNS", "INTERFACE_SNAPSHOT_JUDGE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(outer)}
    env["PATH"] = f"{BIN}{os.pathsep}{env['PATH']}"
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
    return env | {name: str(value) for name, value in more.items()}


def execute(*argv, cwd, env=None, **options):
    done = subprocess.run(
        list(map(str, argv)),
        cwd=cwd,
        env=environment(**env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        **options,
    )
    return Result(done.returncode, done.stdout, done.stderr)


def run(*argv, cwd, env=None, **options):
    result = execute(COMMAND, *argv, cwd=cwd, env=env, **options)
    assert "Traceback" not in result.err and "Internal error" not in result.err, result.err
    return result


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def blocks(page, language):
    """The fenced blocks of a Markdown page."""
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def launch_of(folder, source, python=sys.executable):
    program = save(folder / "app.py", textwrap.dedent(source))
    return probing.Launch(str(python), "shop", targets=[f"{program}:main"])


def replay(launch, folder, lines, routes=None):
    """What the real parsers make of each line."""
    routes = routes or probing.describe(launch, folder).routes
    with Probes(launch, folder) as probes:
        return probing.replay(launch, probes, routes, lines)


def surface_of(answer):
    return Surface(SnapshotReader().read(encode_commands(answer.commands), "app.py"))


def capture(folder, source, python=sys.executable):
    """What the real probe reads from a program whose entry point is `main`."""
    return surface_of(probing.describe(launch_of(folder, source, python), folder))


class Repo:
    """One commit on main, released as v1.0.0, and a branch `topic` that starts there."""

    def __init__(self, root, policy=CURRENT, tag="v1.0.0", files=None):
        self.root = root
        self.env = {}
        start = {"pyproject.toml": PYPROJECT, "src/shop/__init__.py": "", SOURCE: PROGRAM, POLICY: policy}
        for path, content in (start | (files or {})).items():
            if content is not None:
                self.write(path, content)
        self.git("init", "-q", "-b", "main")
        self.commit(tag).branch()

    def git(self, *argv):
        return execute("git", *argv, cwd=self.root, env=self.env).exits(0).out.strip()

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def write(self, path, content):
        save(self.root / path, content)
        return self

    def edit(self, old, new, path=SOURCE):
        assert old in self.read(path)
        return self.write(path, self.read(path).replace(old, new, 1))

    def append(self, text, path=SOURCE):
        return self.write(path, f"{self.read(path)}{text}\n")

    def commit(self, tag=None):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        if tag:
            self.git("tag", tag)
        return self

    def branch(self):
        self.git("checkout", "-q", "-f", "-B", "topic", "main")
        return self

    def merge(self, tag=None):
        """Commit and land the branch, perhaps release it, and start the next one."""
        self.commit(tag).git("branch", "-f", "main", "HEAD")
        return self

    def run(self, *argv, **options):
        return run(*argv, cwd=self.root, env=self.env, **options)

    def check(self, *argv):
        """Commit everything and judge it."""
        return self.commit().run("check", "--format", "json", *argv)
