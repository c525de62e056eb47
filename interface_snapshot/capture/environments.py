"""The Python environments that programs are captured in."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from interface_snapshot.capture import processes
from interface_snapshot.capture.cache import cache_home, digest
from interface_snapshot.capture.projects import Project
from interface_snapshot.capture.sources import Cli
from interface_snapshot.errors import CaptureError

INSTALL_SECONDS = 1800
PACKAGE_ENVIRONMENTS = 8

_SCRIPTS, _SUFFIX = ("Scripts", ".exe") if sys.platform == "win32" else ("bin", "")
_finding_uv = threading.Lock()
_INTRODUCTION = "import json, sys; print(json.dumps([sys.executable, sys.version_info[:3], sys.path[1:]]))"


class Interpreter(NamedTuple):
    executable: str
    version: tuple[int, int, int]
    path: list[str]

    def fingerprint(self) -> object:
        """Installing, upgrading or removing a package changes a folder on the import path."""
        folders = [entry for entry in self.path if os.path.isdir(entry)]
        return [*self, [(os.stat(folder).st_mtime_ns, sorted(os.listdir(folder))) for folder in folders]]


@cache
def interpreter(python: str) -> Interpreter:
    """Asked in the user's own environment, so that a version manager's shim leads to the real executable."""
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
    return venv / _SCRIPTS / f"{name}{_SUFFIX}"


def install_project(venv: Path, project: Project, checkout: Path, cli: Cli, *, as_of: str = "") -> None:
    """Install a revision with its own dependencies; with `as_of`, those that existed on that date."""
    folder, python = checkout / project.directory, cli.python or _suitable_python(project.requires_python)
    options = ["--exclude-newer", as_of] if as_of else []
    if project.lock_file.endswith("uv.lock"):
        options += [f"--extra={extra}" for extra in cli.extras]
        sync = ["sync", "--no-default-groups", "--no-editable", "--python", python, *options]
        _uv(sync, folder, {**cli.env, "UV_PROJECT_ENVIRONMENT": str(venv)})
        return
    if pins := "\n".join(project.pins()):
        constraints = venv.with_suffix(".txt")
        constraints.write_text(pins, encoding="utf-8")
        options += ["--constraint", str(constraints)]
    install(venv, [f".[{','.join(cli.extras)}]" if cli.extras else ".", *options], folder, python, cli.env)


def install(venv: Path, arguments: Sequence[str], cwd: Path, python: str = "", env: Mapping[str, str] = {}) -> None:
    _uv(["venv", "--no-project", "--relocatable", "--python", python or sys.executable, str(venv)], cwd, env)
    _uv(["pip", "install", "--python", str(script_in(venv, "python")), *arguments], cwd, env)


def packages_environment(requirements: Sequence[str], python: str, scratch: Path) -> Path:
    """An environment with released packages. It is reused for a day, and only while it is whole."""
    if any(
        not requirement[:1].isalnum() or "@" in requirement or os.sep in requirement for requirement in requirements
    ):
        install(scratch / "venv", ["--", *requirements], Path.cwd(), python)  # A path or URL can change at any time.
        return scratch / "venv"
    home = cache_home() / "environments"
    key = digest(sorted(requirements), python or sys.executable, time.strftime("%F"), index_settings())[:24]
    for venv in home.glob(f"{key}-*"):
        if venv.name == f"{key}-{_weight(venv)}":
            return venv
    install(scratch / "venv", ["--compile-bytecode", "--", *requirements], Path.cwd(), python)
    kept = home / f"{key}-{_weight(scratch / 'venv')}"
    try:
        home.mkdir(parents=True, exist_ok=True)
        for old in sorted(home.iterdir(), key=os.path.getmtime, reverse=True)[PACKAGE_ENVIRONMENTS - 1 :]:
            shutil.rmtree(old)
        return (scratch / "venv").rename(kept)
    except OSError:  # Another run was faster, or the cache is on another disk or cannot be written.
        return scratch / "venv"


def index_settings() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith("UV_")}


def _weight(venv: Path) -> int:
    return sum(os.lstat(os.path.join(folder, name)).st_size for folder, _, names in os.walk(venv) for name in names)


def _suitable_python(requirement: str) -> str:
    """Our own interpreter if the project allows it; otherwise uv finds one that it does."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        suits = SpecifierSet(requirement).contains(".".join(map(str, sys.version_info[:3])))
    except InvalidSpecifier:
        suits = True  # The installer will say what is wrong with it.
    return sys.executable if suits else requirement


def _uv(arguments: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
    from uv import find_uv_bin

    inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    with _finding_uv:  # It reads sysconfig, whose first use is not safe in two threads.
        uv = find_uv_bin()
    argv = [uv, "--quiet", "--color=never", *arguments]
    done = processes.run(argv, cwd, {**inherited, **env}, INSTALL_SECONDS, "uv")
    if done.code:
        raise CaptureError(f"uv could not install it:\n{done.complaints}")
