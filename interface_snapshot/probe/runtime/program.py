"""Find the program's entry point, load it, and prove which revision its code came from."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import runpy
import sys
from typing import Any

from . import places
from .bytecode import SourceFileLoader
from .errors import Absent, ProbeError

_PROBE = __name__.partition(".")[0]
_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")


class Program:
    """An entry point, such as `acme.cli:main` or `tool.py:main`, or an installed script that is no entry point."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._checkout: str = request["checkout"]
        self._repository: str = request["repository"]
        self._from_sources = bool(self._checkout and request["paths"])
        sys.path[:] = [*request["paths"], *map(self._in_checkout, filter(None, sys.path))]
        target = _entry_point_of(request["script"]) or _first_that_exists(request["targets"])
        self._script = "" if target else _script_file(request["script"])
        if not target and not self._script:
            wanted = " or ".join(filter(None, (request["script"], *request["targets"])))
            raise Absent(f"its environment has no {wanted}")
        self._module, _, self._attribute = (target or "__main__:").rpartition(":")
        self._file = ""
        if self._module.endswith(".py"):
            self._file = self._module
            self._module = os.path.basename(self._file).removesuffix(".py")
            sys.path.insert(0, os.path.dirname(self._file))
        self.package = self._module.partition(".")[0]
        self.name: str = request["name"] or self.package
        places.own_packages.add(self.package)
        sys.argv = [self.name]

    def preload(self) -> None:
        """Import what every run needs."""
        if self._script:
            runpy.run_path(self._script, run_name="__preloaded__")
        else:
            self.load()

    def load(self) -> Any:
        """What to call, in order to run the program."""
        if self._script:
            return self._run_the_script
        if self._file and self._module not in sys.modules:
            _import_file(self._module, self._file)
        return functools.reduce(getattr, self._attribute.split("."), importlib.import_module(self._module))

    def runnable_packages(self) -> list[str]:
        """The program's own packages, and the one of its name, as far as `python -m` would have something to run."""
        if self._file or self._script:
            return []
        names = {*places.own_packages, self.name.replace("-", "_")}
        is_one_module = self._module == self.package and not hasattr(sys.modules.get(self.package), "__path__")
        return sorted(name for name in names if _has_main(name) or (is_one_module and name == self.package))

    def source_roots(self) -> list[str]:
        package = sys.modules.get(self.package)
        folders = list(getattr(package, "__path__", ())) or [getattr(package, "__file__", None)]
        return [os.path.dirname(folder) for folder in folders if folder]

    def borrowed_files(self) -> list[str]:
        """The modules that came from outside the revision, on which a cached capture depends too."""
        if not self._from_sources:
            return []
        files = places.imported_files().values()
        return [file for file in files if not file.startswith(self._checkout) and not places.is_plumbing(file)]

    def prove_origin(self) -> None:
        """Fail if an editable or installed copy stood in for the revision, even for one module."""
        if not self._checkout:
            return
        for name, file in places.imported_files().items():
            if name.partition(".")[0] == _PROBE:
                continue
            strayed = self._from_sources and self._is_own(name) and not _within(file, self._checkout)
            if strayed or self._in_checkout(file) != file:
                raise ProbeError(
                    f"its module {name} came from {file}, which is not part of that revision. "
                    'Commit the module, or set environment = "isolated" so that each revision is installed'
                )

    def _run_the_script(self) -> None:
        runpy.run_path(self._script, run_name="__main__")

    def _is_own(self, module: str) -> bool:
        """Other projects may add modules to a namespace package."""
        is_namespace = getattr(sys.modules.get(self.package), "__file__", None) is None
        return module == self._module or (not is_namespace and module.startswith(f"{self.package}."))

    def _in_checkout(self, path: str) -> str:
        """Where a path into the user's working tree lies in this revision. Environments kept there stay put."""
        if not self._repository or "site-packages" in path or not _within(path, self._repository):
            return path
        homes = (sys.prefix, sys.base_prefix, self._checkout, os.getcwd())
        if any(_within(path, home) for home in homes if _within(home, self._repository)):
            return path
        return os.path.join(self._checkout, os.path.relpath(os.path.realpath(path), self._repository))


def as_module(package: str) -> Any:
    """What to call, in order to do what `python -m PACKAGE` does."""

    def run() -> None:
        runpy.run_module(package, run_name="__main__", alter_sys=True)

    return run


def _has_main(package: str) -> bool:
    try:
        spec = importlib.util.find_spec(package) if package.isidentifier() else None
    except (ImportError, ValueError):
        return False
    folders = (spec and spec.submodule_search_locations) or ()
    return any(os.path.exists(os.path.join(folder, "__main__.py")) for folder in folders)


def _within(path: str, folder: str) -> bool:
    return _real(path).startswith(_real(folder))


@functools.cache
def _real(path: str) -> str:
    return os.path.join(os.path.realpath(path), "")


def _entry_point_of(script: str) -> str:
    """The `module:attribute` that an installed console script calls."""
    if not script:
        return ""
    from importlib import metadata

    for distribution in metadata.distributions():
        for point in distribution.entry_points:
            if point.name == script and point.group in _SCRIPT_GROUPS:
                return point.value.partition("[")[0].replace(" ", "")
    return ""


def _script_file(script: str) -> str:
    """The Python file of that name among the environment's scripts."""
    file = os.path.join(os.path.dirname(sys.executable), script)
    if not script or not os.path.isfile(file):
        return ""
    with open(file, "rb") as stream:
        first, second = stream.readline(1024), stream.readline(1024)
    # Installers go through the shell where the interpreter's path is too long for the first line.
    interpreter = second if second.startswith(b"'''exec'") else first
    return file if first.startswith(b"#!") and b"python" in interpreter.lower() else ""


def _first_that_exists(targets: list[str]) -> str:
    """Looks at files first, since finding a module imports its package."""
    for target in targets:
        module = target.rpartition(":")[0]
        if _has_a_file(module) or (target == targets[-1] and _is_importable(module)):
            return target
    return ""


def _has_a_file(module: str) -> bool:
    if module.endswith(".py") and os.path.exists(module):
        return True
    stems = (os.path.join(root, *module.split(".")) for root in sys.path)
    return any(os.path.exists(stem) or os.path.exists(f"{stem}.py") for stem in stems)


def _is_importable(module: str) -> bool:
    try:
        return not module.endswith(".py") and importlib.util.find_spec(module) is not None
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        return False


def _import_file(name: str, file: str) -> None:
    spec = importlib.util.spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
