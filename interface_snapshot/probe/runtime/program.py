"""Find the program's entry point, run it, and prove which revision its code came from."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
from typing import Any

from ..search.words import Argv
from . import places
from .errors import Absent, ProbeError


class Program:
    def __init__(self, request: dict[str, Any]) -> None:
        self._checkout: str = request["checkout"]
        self._repository: str = request["repository"]
        self._from_sources = bool(self._checkout and request["paths"])
        sys.path[:] = [*request["paths"], *map(self._in_checkout, filter(None, sys.path))]
        self.target = _installed_script(request["script"]) or _first_that_exists(request["targets"])
        if not self.target:
            wanted = " or ".join(filter(None, (request["script"], *request["targets"])))
            raise Absent(f"its environment has no {wanted}")
        self._module, _, self._attribute = self.target.rpartition(":")
        if self._module.endswith(".py"):
            sys.path.insert(0, os.path.dirname(self._module))
            self._file, self._module = self._module, os.path.basename(self._module)[:-3]
        else:
            self._file = ""
        self.package = self._module.partition(".")[0]
        self.name: str = request["name"] or self.package
        places.own_packages.add(self.package)
        sys.argv = Argv([self.name])

    def load(self) -> Any:
        """The entry point, imported."""
        if self._file and self._module not in sys.modules:
            _import_file(self._module, self._file)
        return functools.reduce(getattr, self._attribute.split("."), importlib.import_module(self._module))

    def source_roots(self) -> list[str]:
        package = sys.modules.get(self.package)
        folders = list(getattr(package, "__path__", ())) or [getattr(package, "__file__", None)]
        return [os.path.dirname(folder) for folder in folders if folder]

    def borrowed_files(self) -> list[str]:
        """The modules that came from outside the revision, on which a cached capture depends too."""
        outside = (file for file in places.imported_files().values() if not file.startswith(self._checkout))
        return [file for file in outside if not places.is_plumbing(file)] if self._from_sources else []

    def prove_origin(self) -> None:
        """An editable or installed copy must never stand in for the revision, not even for one module."""
        if not self._checkout:
            return
        namespace = getattr(sys.modules.get(self.package), "__file__", None) is None
        for name, file in places.imported_files().items():
            if name.partition(".")[0] == __name__.partition(".")[0]:
                continue
            is_own = name == self._module or (not namespace and name.startswith(f"{self.package}."))
            strayed = self._from_sources and is_own and not _within(file, self._checkout)
            if strayed or self._in_checkout(file) != file:
                raise ProbeError(
                    f"its module {name} came from {file}, which is not part of that revision. "
                    'Commit the module, or set environment = "isolated" so that each revision is installed'
                )

    def _in_checkout(self, path: str) -> str:
        """Where a path into the user's working tree lies in this revision. Environments kept there stay put."""
        homes = (sys.prefix, sys.base_prefix, self._checkout, os.getcwd())
        if not self._repository or not _within(path, self._repository) or "site-packages" in path:
            return path
        if any(_within(path, home) for home in homes if _within(home, self._repository)):
            return path
        return os.path.join(self._checkout, os.path.relpath(os.path.realpath(path), self._repository))


def _within(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def _installed_script(script: str) -> str:
    if not script:
        return ""
    from importlib import metadata

    for distribution in metadata.distributions():
        for point in distribution.entry_points:
            if point.name == script and point.group in ("console_scripts", "gui_scripts"):
                return point.value.partition("[")[0].replace(" ", "")
    return ""


def _first_that_exists(targets: list[str]) -> str:
    for target in targets:
        module = target.rpartition(":")[0]
        stem = os.path.join(*module.split("."))
        files = [module] if module.endswith(".py") else []
        files += [os.path.join(root, stem) + ending for root in sys.path for ending in ("", ".py")]
        if any(map(os.path.exists, files)) or (target == targets[-1] and _importable(module)):
            return target
    return ""


def _importable(module: str) -> bool:
    try:
        return not module.endswith(".py") and importlib.util.find_spec(module) is not None
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        return False


def _import_file(name: str, file: str) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
