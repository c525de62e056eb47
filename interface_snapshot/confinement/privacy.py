"""What of the user's files a revision's code must not see: their home, every worktree, and the `.env` files around it.

The code runs from a copy that holds only the revision, so all of that is hidden whole. What stays readable inside is
what programs need to start: interpreters, toolchains, the folders on PATH, and the objects that the copy borrows.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from interface_snapshot.confinement import toolchains
from interface_snapshot.confinement.bounds import Bounds, is_below

_OWN_PACKAGE = Path(__file__).parents[1]
_PARTS_OF_AN_INSTALLATION = ("bin", "Scripts", "lib", "lib64", "Lib", "libexec", "include", "pyvenv.cfg")
# A folder with one of these holds nothing but an environment of Python, of conda, of Go or of Java.
_MARKS_OF_AN_INSTALLATION = ("pyvenv.cfg", "conda-meta", "pkg/tool", "lib/jvm.cfg")
_SEARCH_PATHS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
# Accounts that are no person's have one of these as their home.
_SYSTEM_FOLDERS = (
    "/",
    "/bin",
    "/dev",
    "/etc",
    "/lib",
    "/proc",
    "/run",
    "/sbin",
    "/usr",
    "/usr/bin",
    "/usr/sbin",
    "/var",
)


def private_bounds(repository: Path | None, pythons: Sequence[str], places: Sequence[Path]) -> Bounds:
    """Bounds that hide the user's home and each worktree of a repository.

    `places` are where else the code lies or works. They stay readable, and the `.env` files above them are hidden:
    libraries look for one in every folder above their own.
    """
    checkouts = worktrees_of(repository)
    private = (*homes(), *checkouts)
    interpreters = [Path(python) for python in (sys.executable, *pythons)]
    readable = [_OWN_PACKAGE, *places, *toolchains.installations()]
    for python in interpreters:
        readable += [python, *_installation_around(python.parent, private)]
        readable += _installation_around(_real(python).parent, private)
    readable += _tools_on(tuple(os.get_exec_path()), private, checkouts)
    for name in _SEARCH_PATHS:
        readable += map(Path, filter(os.path.isabs, os.environ.get(name, "").split(os.pathsep)))
    hidden = [*private, *_env_files_above([*(Path(python).parent for python in pythons), *places])]
    if repository:
        hidden.append(_common_git_folder(repository))  # Its configuration may hold a token.
        readable += _object_stores(_common_git_folder(repository))
    return Bounds(hidden=tuple(dict.fromkeys(hidden)), readable=tuple(filter(os.path.exists, dict.fromkeys(readable))))


def homes() -> list[Path]:
    """The home that the variables name, and the one that the user's account does."""
    found = [os.path.expanduser("~")]
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            found.append(pwd.getpwuid(os.getuid()).pw_dir)
    real = dict.fromkeys(_real(Path(home)) for home in found if os.path.isabs(home) and os.path.isdir(home))
    return [home for home in real if str(home) not in _SYSTEM_FOLDERS]


def installation_of(program: Path) -> list[Path]:
    """What a program in a `bin` folder needs beside it."""
    if program.parent.name not in ("bin", "Scripts"):
        return []
    return _installation_around(program.parent, homes())


def repository_around(path: Path) -> Path | None:
    """The root of the git checkout that holds a path."""
    for folder in (path, *path.parents):
        if os.path.exists(folder / ".git"):
            return folder
    return None


def worktrees_of(repository: Path | None) -> tuple[Path, ...]:
    """A checkout, and the others that share its history."""
    if repository is None:
        return ()
    common = _common_git_folder(repository)
    worktrees = [repository]
    if common.name == ".git":
        worktrees.append(common.parent)
    for record in common.glob("worktrees/*/gitdir"):
        worktrees += [pointer.parent for pointer in _paths_in(record) if pointer.exists()]
    return tuple(dict.fromkeys(map(_real, worktrees)))


def _common_git_folder(repository: Path) -> Path:
    own = next(_paths_in(repository / ".git"), repository / ".git")
    return next(_paths_in(own / "commondir"), own)


def _paths_in(file: Path, start: Path | None = None) -> Iterator[Path]:
    """The paths in one of git's small files, if there is one."""
    with suppress(OSError):
        for line in os.fsdecode(file.read_bytes()).splitlines():
            if line and not line.startswith("#"):
                yield _real((start or file.parent) / line.removeprefix("gitdir: "))


def _object_stores(git_folder: Path) -> list[Path]:
    """The objects of a repository, those of its submodules, and those that any of them borrows."""
    stores = []
    for folder, subfolders, files in os.walk(git_folder):
        if "HEAD" in files:
            stores.append(Path(folder, "objects"))
            subfolders[:] = {"modules", "worktrees"}.intersection(subfolders)
    for store in stores:  # The list grows meanwhile.
        stores += set(_paths_in(store / "info/alternates", store)).difference(stores)
    return stores


@lru_cache(8)
def _tools_on(search_path: tuple[str, ...], private: tuple[Path, ...], checkouts: tuple[Path, ...]) -> list[Path]:
    """The folders on PATH, with the installations that they and the links in them belong to."""
    found = []
    for folder in map(Path, dict.fromkeys(filter(os.path.isabs, search_path))):
        tools = [folder]
        if folder == Path("/usr/local/bin") or is_below(_real(folder), private):
            with suppress(OSError):
                tools += filter(os.path.islink, folder.iterdir())
        for tool in tools:
            real = _real(tool)
            if not is_below(real, private):
                found.append(tool)  # The way to it may lead through the home.
                continue
            container = real if tool == folder else real.parent
            found += [tool, *_package_around(real)]
            if is_below(real, checkouts) and not _is_installation(container.parent):
                continue  # What lies beside a checkout's own `bin` is the user's work.
            if container.name in ("bin", "Scripts"):
                found += _installation_around(container, private)
    return found


def _installation_around(programs: Path, private: Sequence[Path]) -> list[Path]:
    """What the programs in a folder need beside them. `~/.local` and `~/.cargo` hold secrets too, so not all of it."""
    prefix = programs.parent
    is_private = _real(prefix) in private  # As after `python -m venv .`
    if _is_installation(prefix) and not is_private:
        return [prefix]
    parts = [programs, *(prefix / part for part in _PARTS_OF_AN_INSTALLATION)]
    if not is_private and prefix.name != ".local":
        parts.append(prefix / "share")
    return parts


def _is_installation(prefix: Path) -> bool:
    return any(os.path.exists(prefix / mark) for mark in _MARKS_OF_AN_INSTALLATION)


def _package_around(path: Path) -> list[Path]:
    """The outermost `node_modules` above a path."""
    return [folder for folder in path.parents if folder.name == "node_modules"][-1:]


def _env_files_above(places: Iterable[Path]) -> list[Path]:
    folders: set[Path] = set()
    for place in places:
        folders.update(_real(place).parents)
    found: list[Path] = []
    for folder in sorted(folders):
        with suppress(OSError):
            found += [folder / name for name in os.listdir(folder) if name.startswith(".env")]
    return list(filter(os.path.isfile, found))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
