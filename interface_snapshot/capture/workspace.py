"""One revision's checkout and environments, each made when it is first needed."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from interface_snapshot.capture import environments
from interface_snapshot.capture.cache import Cache, digest
from interface_snapshot.capture.projects import Project
from interface_snapshot.capture.sources import Cli, Tree


class Workspace:
    """One revision's checkout and environments, which its CLIs share."""

    def __init__(self, tree: Tree, scratch: Path, cache: Cache | None, *, may_date: bool) -> None:
        self.tree = tree
        self.scratch = scratch
        self.cache = cache if tree.immutable else None
        self.may_date = may_date
        self.lock = threading.RLock()
        self._made: dict[object, Path] = {}

    def checkout(self) -> Path:
        return self._once("checkout", self.tree.check_out)

    def venv(self, project: Project, cli: Cli, *, dated: bool) -> Path:
        def install(venv: Path) -> None:
            as_of = self.tree.date() if dated else ""
            environments.install_project(venv, project, self.checkout(), cli, as_of=as_of)

        return self._once(digest(project.directory, cli.extras, cli.python, cli.env, dated), install)

    def _once(self, key: object, make: Callable[[Path], None]) -> Path:
        with self.lock:
            if key not in self._made:
                folder = Path(tempfile.mkdtemp(prefix="", dir=self.scratch)) / "it"
                make(folder)
                self._made[key] = folder
            return self._made[key]
