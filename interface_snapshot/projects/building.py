"""Build a program with its ecosystem's own tools, which run confined."""

import hashlib
import os
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from interface_snapshot.cache import digest
from interface_snapshot.confinement import processes
from interface_snapshot.confinement.installing import run_installer
from interface_snapshot.errors import CaptureError
from interface_snapshot.projects.base import BaseProject

_KEPT_COMPILATIONS = 4
_compiling: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)


class MissingToolchain(CaptureError):
    """A tool of the project's ecosystem is not installed, so no other revision would build either."""


class Installed(Struct, frozen=True):
    """What a revision's program consists of."""

    files: str = ""  # A digest of all that it runs, or "" if that is unknown.
    dependencies: dict[str, str] = {}  # The version of each package that came from an index.
    requirements: tuple[str, ...] = ()  # What its build declares that it depends on, where it does.


class Built(NamedTuple):
    argv: list[str]  # The words that start the program.
    installed: Installed


class Site(NamedTuple):
    """Where one revision's project is built."""

    checkout: Path
    folder: Path  # For all that the build makes outside the checkout.
    repository: Path  # The user's, which the tools must not see.
    env: Mapping[str, str]
    grants: Sequence[Path]  # What else the policy lets them write.
    compilations: Path  # Where references leave their compiled dependencies for later builds.
    is_reference: bool
    once: Callable[[object, Callable[[], Any]], Any]  # Does a step that several programs share, by its key.

    def run(self, argv: list[str], directory: str, env: Mapping[str, str] = {}, *, downloads: bool = True) -> bytes:
        """What a tool prints in a directory of the checkout. It must succeed.

        Without `downloads` it cannot write the download caches, from which other revisions are built.
        """
        variables = {**env, **self.env}
        if not shutil.which(argv[0], path=variables.get("PATH")):
            raise MissingToolchain(f"`{argv[0]}` builds this project, but is not on PATH. Install it")
        what = f"`{' '.join(word for word in argv[:3] if not word.startswith('-'))}`"
        writable = [self.checkout, self.folder, *self.grants]
        cwd = self.checkout / directory
        done = run_installer(
            argv, cwd, variables, what, writable=writable, repository=self.repository, keeps_downloads=downloads
        )
        if done.code:
            raise CaptureError(f"{what} exited with status {done.code}.\n{what_it_said(done)}".strip())
        return done.output

    @contextmanager
    def compiler_cache(self, name: str) -> Iterator[Path]:
        """A folder for a compiler's products, which starts as a copy of what a reference's build has left.

        A candidate leaves nothing, so that it can never reach a reference. Builds of one repository take turns, since
        each uses all processors, and the second is then short.
        """
        own = self.folder / name
        # A compiler seldom deletes, so each week starts afresh.
        shared = self.compilations / digest(name, str(self.repository), time.strftime("%G-%V"))[:24]
        with _compiling[shared]:
            is_first_build = not own.exists()
            if is_first_build:
                _copy_whole(shared, own)
            yield own
            if is_first_build and self.is_reference:
                _keep(own, shared)


class BuiltProject(BaseProject):
    """A project whose programs are built, and then run as executables."""

    is_compiled = True

    def programs(self, site: Callable[[], Site]) -> dict[str, str]:
        """The directory of each program, by its name. `site` makes a checkout, for a tool that must be asked."""
        raise NotImplementedError

    def build(self, site: Site, program: str) -> Built:
        """Raises Absent if it has no such program."""
        raise NotImplementedError


def what_it_said(done: processes.Finished) -> str:
    """The end of both streams of a failed build. Compilers differ in where they print their errors."""
    said = [done.complaints]
    if not done.output.startswith(b"{"):  # That would be a report for programs.
        said.insert(0, processes.last_lines(done.output))
    return "\n".join(filter(None, said))


def write_inside(folder: Path, file: Path, content: bytes) -> None:
    """Write where a build has been at work. It may have left a link, to a place that it cannot write itself."""
    if not file.parent.resolve().is_relative_to(folder.resolve()):
        raise CaptureError(f"its build replaced the folder of {file.name} by a link that leads out of its own folders")
    file.unlink(missing_ok=True)
    file.write_bytes(content)


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _copy_whole(source: Path, target: Path) -> bool:
    """Copy a folder with its files' times, or leave nothing."""
    try:
        shutil.copytree(source, target, symlinks=True)
    except OSError:  # There is none yet, or another run is replacing it.
        shutil.rmtree(target, ignore_errors=True)
        return False
    return True


def _keep(own: Path, shared: Path) -> None:
    draft = shared.with_suffix(f".{os.getpid()}")
    if not _copy_whole(own, draft):
        return
    shutil.rmtree(shared, ignore_errors=True)
    with suppress(OSError):  # Another run was faster.
        draft.rename(shared).touch()
        newest_first = sorted(shared.parent.iterdir(), key=os.path.getmtime, reverse=True)
        for old in newest_first[_KEPT_COMPILATIONS:]:
            shutil.rmtree(old)
    shutil.rmtree(draft, ignore_errors=True)
