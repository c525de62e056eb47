"""What a revision's processes see of the machine: their variables, their folders and their bounds."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from interface_snapshot.confinement.bounds import Bounds, is_below
from interface_snapshot.confinement.privacy import private_bounds, worktrees_of
from interface_snapshot.confinement.toolchains import toolchain_variables
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.sources import Cli
from interface_snapshot.projects.workspace import Workspace

_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "WINDIR")
_FIXED = {
    "PYTHONUTF8": "1",
    "LANG": "C.UTF-8",
    "LANGUAGE": "C",  # No translation, and gettext need not search the disk for each message.
    "TZ": "UTC",
    "COLUMNS": "80",
}
_USER_VARIABLES = ("USER", "LOGNAME", "USERNAME")
# The probe makes this name known to the program. Any other process needs one that every system has.
PROBE_USER = dict.fromkeys(_USER_VARIABLES, "interface-snapshot-user")
_ANY_USER = dict.fromkeys(_USER_VARIABLES, "nobody")


class Context(NamedTuple):
    """Where and how a process runs a revision's code."""

    cwd: Path
    env: Mapping[str, str]
    bounds: Bounds


def scratch_context(folder: Path, env: Mapping[str, str], bounds: Bounds) -> Context:
    """A context that works in `folder`/work, with a home and a temporary folder beside that. All three are made."""
    for name in ("home", "tmp", "work"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    return Context(folder / "work", {**scratch_variables(folder), **env}, bounds.with_writable(folder))


def scratch_variables(folder: Path) -> dict[str, str]:
    """The variables that put a program's home and temporary files in a scratch folder."""
    homes = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(folder / "home"))
    temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp"))
    return homes | temporary


def pinned_variables() -> dict[str, str]:
    """The few variables of the user's that a program needs to start, and fixed values for those that it may show."""
    passed_on = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    return passed_on | _FIXED | _ANY_USER | python_settings()


def python_settings() -> dict[str, str]:
    """The variables by which Python repeats itself, writes no bytecode, and finds the user's packages from any home."""
    import site

    return {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUSERBASE": site.getuserbase()}


def path_with(python: str) -> str:
    """The user's PATH, led by an interpreter's folder."""
    return os.pathsep.join((os.path.dirname(python), os.environ.get("PATH", os.defpath)))


def inherited_import_path() -> list[str]:
    """The folders on the user's PYTHONPATH."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [os.path.abspath(entry) for entry in entries if entry]


def revision_bounds(workspace: Workspace, cli: Cli, directory: Path, python: str) -> Bounds:
    """The revision's own checkout and the policy's `writable` may be written; the user's files are hidden.

    `python` is the revision's interpreter, or "" if it needs none.
    """
    places = [workspace.scratch]
    if python and cli.environment == "current":
        places += imported_places(environments.interpreter(cli.python).path, workspace.tree.repository)
    bounds = private_bounds(workspace.tree.repository, [python] if python else [], places)
    return bounds.with_writable(workspace.checkout(), *cli.grants(directory))


def imported_places(import_path: Sequence[str], repository: Path | None) -> list[Path]:
    """Where an interpreter imports from, but for the sources in the repository: those come from the revision."""
    worktrees = worktrees_of(repository)
    places = [Path(entry) for entry in import_path if holds_packages(entry)]
    for place in (*map(Path, import_path), *editable_projects(import_path)):
        if not is_below(place.resolve(), worktrees):
            places.append(place)
    return places


def editable_projects(import_path: Sequence[str]) -> Iterator[Path]:
    for folder in filter(holds_packages, import_path):
        for record in Path(folder).glob("*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, KeyError):
                origin = json.loads(record.read_bytes())
                if origin["dir_info"]["editable"]:
                    from urllib.request import url2pathname

                    yield Path(url2pathname(origin["url"].removeprefix("file://"))).resolve()


def holds_packages(entry: str) -> bool:
    return "site-packages" in entry or "dist-packages" in entry


def tool_variables(folder: Path, bounds: Bounds) -> dict[str, str]:
    """The variables of a `command` or a server that keeps its home and its caches in `folder`."""
    env = pinned_variables() | scratch_variables(folder)
    return env | toolchain_variables(folder / "home", bounds)
