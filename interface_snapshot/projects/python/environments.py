"""The Python environments that programs are captured in."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from interface_snapshot.cache import cache_home, digest
from interface_snapshot.confinement import processes
from interface_snapshot.confinement.privacy import repository_around
from interface_snapshot.errors import CaptureError
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import WorkingTree
from interface_snapshot.projects.python import indexes, uv

PACKAGE_ENVIRONMENTS = 8

_SCRIPTS, _SUFFIX = ("Scripts", ".exe") if sys.platform == "win32" else ("bin", "")
_INTRODUCTION = "import json, sys; print(json.dumps([sys.executable, sys.version_info[:3], sys.path[1:]]))"


class Interpreter(NamedTuple):
    """A Python that is already installed, with its import path."""

    executable: str
    version: tuple[int, int, int]
    path: list[str]

    def fingerprint(self) -> object:
        """A value that changes when a package is installed, upgraded or removed."""
        folders = [entry for entry in self.path if os.path.isdir(entry)]
        return [*self, [(os.stat(folder).st_mtime_ns, sorted(os.listdir(folder))) for folder in folders]]


@cache
def interpreter(python: str) -> Interpreter:
    """The interpreter that a name starts, by default `python`. A version manager's shim leads to the real one."""
    python = python or ("python" if shutil.which("python") else "python3")
    done = processes.run([python, "-c", _INTRODUCTION], Path.cwd(), os.environ, 60, python)
    try:
        found = msgspec.json.decode(done.output.splitlines()[-1], type=Interpreter)
    except (IndexError, msgspec.DecodeError):
        raise CaptureError(f"{python} does not run as a Python interpreter. {done.complaints}".strip()) from None
    if found.version < (3, 9):
        raise CaptureError(f"{python} is older than Python 3.9. Choose a newer interpreter")
    return found


def script_in(venv: Path, name: str) -> Path:
    """Where an environment keeps a console script, or its `python`."""
    return venv / _SCRIPTS / f"{name}{_SUFFIX}"


def install(venv: Path, arguments: Sequence[str], cwd: Path, python: str = "", env: Mapping[str, str] = {}) -> None:
    """Make an environment, and run `uv pip install` for it with these arguments."""
    arguments = [_within_reach(word, cwd, venv.parent) for word in arguments]
    # Our uv would refuse to run in a project that pins another.
    cwd = venv.parent if uv.version_pins(cwd) else cwd
    env = {**indexes.variables_from_pip(cwd, env), **env}
    place = uv.Place(cwd, [venv.parent])
    uv.create_environment(venv, python or sys.executable, place, env)
    uv.run(["pip", "install", "--no-system", "--python", str(script_in(venv, "python")), *arguments], place, env)


def _within_reach(requirement: str, cwd: Path, scratch: Path) -> str:
    """A requirement with its path made absolute. A build writes beside its sources, so the user's folder is copied."""
    location, bracket, extras = requirement.partition("[")
    if not _is_path(location) or not os.path.exists(cwd / location):
        return requirement
    source = (cwd / location).resolve()
    if source.is_dir() and not source.is_relative_to(scratch):
        source = _copy_of(source, Path(tempfile.mkdtemp(dir=scratch)) / "sources")
    return f"{source}{bracket}{extras}"


def _copy_of(folder: Path, copy: Path) -> Path:
    """Of a folder in a repository, the copy is one of the whole working tree, without what git ignores."""
    if repository_around(folder):
        git = Repository(folder)
        WorkingTree(git, git.find("HEAD")).check_out(copy)
        if (copy / folder.relative_to(git.root)).exists():
            return copy / folder.relative_to(git.root)
        shutil.rmtree(copy)
    return shutil.copytree(folder, copy, symlinks=True, ignore=shutil.ignore_patterns(".env*", ".venv"))


def packages_environment(requirements: Sequence[str], python: str, scratch: Path) -> Path:
    """An environment with released packages. It is reused for a day, and only while it is whole."""
    fresh = Path(tempfile.mkdtemp(dir=scratch)) / "venv"
    if any(map(_is_path, requirements)):  # What a path or URL holds can change at any time.
        install(fresh, ["--", *requirements], Path.cwd(), python)
        return fresh
    home = cache_home() / "environments"
    key = digest(sorted(requirements), python or sys.executable, time.strftime("%F"), index_settings())[:24]
    for venv in home.glob(f"{key}-*"):
        if venv.name == f"{key}-{_size_of(venv)}":
            return venv
    install(fresh, ["--compile-bytecode", "--", *requirements], Path.cwd(), python)
    try:
        home.mkdir(parents=True, exist_ok=True)
        newest_first = sorted(home.iterdir(), key=os.path.getmtime, reverse=True)
        for old in newest_first[PACKAGE_ENVIRONMENTS - 1 :]:
            shutil.rmtree(old)
        return fresh.rename(home / f"{key}-{_size_of(fresh)}")
    except OSError:  # Another run was faster, or the cache is on another disk or cannot be written.
        return fresh


def index_settings() -> object:
    """The user's settings that decide which packages are installed."""
    variables = {name: value for name, value in os.environ.items() if name.startswith("UV_")}
    return variables, indexes.pip_settings(), repr(uv.settings_for(Path(tempfile.gettempdir())))


def _is_path(requirement: str) -> bool:
    """Whether a requirement is a path or URL, and so no name in an index."""
    return not requirement[:1].isalnum() or "@" in requirement or os.sep in requirement or requirement.endswith(".whl")


def _size_of(venv: Path) -> int:
    size = 0
    for folder, _, names in os.walk(venv):
        size += sum(os.lstat(os.path.join(folder, name)).st_size for name in names)
    return size
