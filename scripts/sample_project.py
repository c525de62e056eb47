"""A small click project in a real git repository, for the demo, the README's picture and the benchmarks."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

SOURCE = "src/notes/cli.py"
GATE = Path(sys.executable).with_name("interface-snapshot")

FORCE = '@click.option("--force", is_flag=True)\n'
FOLDER = '@click.option("--dir", "folder", required=True)\n'
_PROGRAM = f"""\
import click


@click.group()
def main():
    \"""Keep notes.\"""


@main.command()
{FORCE}@click.option("--format", type=click.Choice(["json", "xml"]), default="json")
def sync(**options):
    \"""Upload the notes.\"""


@main.command()
{FOLDER}def export(folder):
    \"""Write the notes to a folder.\"""
"""
_PYPROJECT = """\
[project]
name = "notes"
version = "1.0.0"
dependencies = ["click"]
scripts = { notes = "notes.cli:main" }

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""
NOTES = {"pyproject.toml": _PYPROJECT.encode(), "src/notes/__init__.py": b"", SOURCE: _PROGRAM.encode()}


class Sample:
    """Released as v1.0.0 on main, with a branch `topic` checked out."""

    def __init__(self, folder: Path, files: Mapping[str, bytes] = NOTES) -> None:
        self.root = folder / "notes"
        outer = ("GIT_", "GITHUB_", "CI_")  # The run around us must not choose this repository's base or settings.
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(outer)}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "INTERFACE_SNAPSHOT_CACHE": str(folder / "cache")}
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content)
        self.git("init", "--initial-branch=main")
        self.commit()
        self.git("tag", "v1.0.0")
        self.git("checkout", "-b", "topic")

    def git(self, *arguments: str) -> None:
        author = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
        subprocess.run(["git", *author, *arguments], cwd=self.root, env=self.env, check=True, capture_output=True)

    def edit(self, old: str, new: str, name: str = SOURCE) -> None:
        path = self.root / name
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")

    def append(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")

    def merge(self) -> None:
        self.git("branch", "--force", "main", "HEAD")
