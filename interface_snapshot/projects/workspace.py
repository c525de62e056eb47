"""One revision's checkout, environments and builds, each made when it is first needed."""

import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from interface_snapshot.cache import Cache, cache_home, digest
from interface_snapshot.errors import GateError
from interface_snapshot.projects.building import Built, BuiltProject, Site
from interface_snapshot.projects.python.needs import Needs
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli, Tree

if TYPE_CHECKING:  # A cached check should not pay for importing this.
    from interface_snapshot.projects.python.contents import Contents

T = TypeVar("T")


class Workspace:
    """What the CLIs of one revision share. Any thread may use it."""

    def __init__(self, tree: Tree, scratch: Path, cache: Cache | None, *, is_reference: bool) -> None:
        self.tree = tree
        self.scratch = scratch
        self.cache = cache if tree.immutable else None  # For captures.
        self.is_reference = is_reference
        self.undated: list[str] = []  # The packages of which the index listed no release up to the commit's date.
        self._compilations = (cache_home() if cache else scratch) / "compiled"
        self._installing = threading.Lock()  # A build writes in the checkout, so one runs at a time.
        self._locks: dict[str, threading.Lock] = {}
        self._results: dict[str, Any] = {}
        self._failures: dict[str, GateError] = {}

    def once(self, key: object, make: Callable[[], T]) -> T:
        """What `make` gives or raises. A second caller with this key waits for the first, and gets the same."""
        name = digest(key)
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._results and name not in self._failures:
                try:
                    self._results[name] = make()
                except GateError as error:
                    self._failures[name] = error
            if name in self._failures:
                raise self._failures[name]
            result: T = self._results[name]
            return result

    def checkout(self) -> Path:
        def check_out() -> Path:
            folder = self._new_folder() / "it"
            self.tree.check_out(folder)
            return folder

        return self.once("checkout", check_out)

    def venv(self, project: Project, cli: Cli, needs: Needs) -> Path:
        """An environment that has the project installed. Scripts that need the same extras share one."""
        extras = tuple(dict.fromkeys((*cli.extras, *project.extras_of(cli.script_name), *needs.extras)))

        def install() -> Path:
            from interface_snapshot.projects.python.installation import Installation

            venv = self._new_folder() / "it"
            as_of = self.tree.date() if needs.dated else ""
            installation = Installation(venv, project, self.checkout(), cli, extras, as_of=as_of)
            try:
                with self._installing:
                    installation.install(needs.requirements)
            finally:
                self.undated += [name for name in installation.undated if name not in self.undated]
            return venv

        # A project that is no package has the folders of the CLI's own targets on its import path.
        targets = () if project.is_package else cli.targets
        key = ("venv", project.directory, extras, needs.requirements, needs.dated, cli.python, _terms(cli), targets)
        return self.once(key, install)

    def contents(self, project: Project, cli: Cli, needs: Needs) -> "Contents":
        """What that environment holds."""
        from interface_snapshot.projects.python.contents import contents_of

        venv = self.venv(project, cli, needs)
        return self.once(("contents", str(venv)), partial(contents_of, venv, self.checkout() / project.directory))

    def built(self, project: BuiltProject, cli: Cli) -> Built:
        def build() -> Built:
            with self._installing:
                return project.build(self.site(cli, project.directory), cli.script_name)

        return self.once(("built", project.manifest, cli.script_name, _terms(cli)), build)

    def site(self, cli: Cli, directory: str = ".") -> Site:
        """Where the revision is built. CLIs whose tables give the tools the same share one."""

        def once(key: object, make: Callable[[], T]) -> T:
            return self.once((_terms(cli), key), make)

        return Site(
            self.checkout(),
            once("site", self._new_folder),
            self.tree.repository,
            cli.variables(),
            cli.grants(self.checkout() / directory),
            self._compilations,
            self.is_reference,
            once,
        )

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="", dir=self.scratch))


def _terms(cli: Cli) -> object:
    """What a table gives to an installer."""
    return cli.env, cli.pass_env, cli.writable
