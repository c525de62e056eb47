"""What of the user's files a revision's code must not see: their checkout, and the `.env` files around it.

The code runs from a copy that holds only the revision, so the whole checkout is hidden, not file by file.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from interface_snapshot.confinement.bounds import Bounds

_OWN_PACKAGE = Path(__file__).parents[1]
_PARTS_OF_AN_ENVIRONMENT = ("bin", "Scripts", "lib", "lib64", "Lib", "pyvenv.cfg")


def private_bounds(repository: Path | None, pythons: Sequence[str], places: Sequence[Path]) -> Bounds:
    """Bounds that hide a repository, but for its git data and the environments and tools that are kept in it.

    `places` are where else the code lies or works. They stay readable, and the `.env` files above them are hidden:
    libraries look for one in every folder above their own.
    """
    homes = [home for python in pythons for home in _homes_of(python)]
    hidden = list(_env_files_above([*homes, *places]))
    if repository is None:
        return Bounds(hidden=tuple(hidden))
    needed = [repository / ".git", _OWN_PACKAGE, *_homes_of(sys.executable), *homes, *places, *_tool_folders()]
    if repository in needed:  # After `python -m venv .`
        needed += [repository / part for part in _PARTS_OF_AN_ENVIRONMENT]
    readable = [path for path in map(_real, needed) if repository in path.parents]
    return Bounds(hidden=(repository, *hidden), readable=tuple(readable))


def repository_around(path: Path) -> Path | None:
    """The root of the git checkout that holds a path."""
    for folder in (path, *path.parents):
        if os.path.exists(folder / ".git"):
            return folder
    return None


def _homes_of(python: str) -> list[Path]:
    """The environment of an interpreter, and the installation that it was made from."""
    return [_real(Path(python).parent.parent), _real(Path(python)).parent.parent]


def _tool_folders() -> Iterator[Path]:
    """The folders on PATH, or the environments that they belong to."""
    for folder in map(Path, os.get_exec_path()):
        is_environment = any(os.path.exists(folder.parent / mark) for mark in ("pyvenv.cfg", "conda-meta"))
        if folder.is_absolute():
            yield folder.parent if is_environment or folder.parent.name == "node_modules" else folder


def _env_files_above(places: Iterable[Path]) -> Iterator[Path]:
    for folder in {folder for place in places for folder in _real(place).parents}:
        with suppress(OSError):
            found = [folder / name for name in os.listdir(folder) if name.startswith(".env")]
            yield from filter(os.path.isfile, found)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
