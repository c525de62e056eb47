"""One revision's checkout and environments, each made when it is first needed."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from interface_snapshot.cache import Cache, digest
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli, Tree


class Workspace:
    """One revision's checkout and environments, which its CLIs share."""

    def __init__(self, tree: Tree, scratch: Path, cache: Cache | None, *, may_date: bool) -> None:
        self.tree = tree
        self.scratch = scratch
        self.cache = cache if tree.immutable else None  # For captures.
        self.may_date = may_date  # True for a reference, which may get the dependencies of its commit date.
        self.undated: list[str] = []  # The packages of which the index listed no release up to that date.
        self.lock = threading.RLock()
        self._wheel_plans = cache
        self._made: dict[str, Path] = {}

    def checkout(self) -> Path:
        return self._once("checkout", self.tree.check_out)

    def venv(self, project: Project, cli: Cli, *, dated: bool) -> Path:
        """An environment that has the project installed; with `dated`, with the dependencies of its commit date."""
        from interface_snapshot.projects.python.installation import Installation, extras_for

        def install(venv: Path) -> None:
            as_of = self.tree.date() if dated else ""
            installation = Installation(venv, project, self.checkout(), cli, as_of=as_of)
            installation.install(self._wheel_plans, is_reference=self.may_date)
            self.undated += installation.undated

        # A project that is no package has the folders of the CLI's own targets on its import path.
        program = None if project.is_package else (cli.script_name, cli.targets)
        key = digest(project.directory, extras_for(project, cli), cli.python, cli.env, dated, program)
        return self._once(key, install)

    def _once(self, key: str, make: Callable[[Path], None]) -> Path:
        with self.lock:
            if key not in self._made:
                folder = Path(tempfile.mkdtemp(prefix="", dir=self.scratch)) / "it"
                make(folder)
                self._made[key] = folder
            return self._made[key]
