"""What a revision's packaging files say, read without running them."""

import configparser
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from interface_snapshot import limits
from interface_snapshot.capture.sources import Tree
from interface_snapshot.documents import parse_toml
from interface_snapshot.errors import CaptureError

PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_LOCK_FILES = ("uv.lock", "pylock.toml", "poetry.lock", "pdm.lock")
_NOT_PRODUCTS = {
    "test",
    "tests",
    "testing",
    "example",
    "examples",
    "docs",
    "fixtures",
    "vendor",
    "third_party",
    "build",
}
_ENTRY = re.compile(r"""(?:^|["'\s])([\w][\w.-]*) *= *([A-Za-z_][\w.]*:[A-Za-z_][\w.]*)""", re.MULTILINE)


def is_product(folder: str) -> bool:
    """Whether a folder holds what ships, and not a sample, a fixture or a copy of it."""
    return _NOT_PRODUCTS.isdisjoint(folder.split("/")) and "{" not in folder


class Project:
    def __init__(self, tree: Tree, directory: str) -> None:
        self.tree = tree
        self.directory = posixpath.normpath(directory)

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.directory, name))

    def has(self, name: str) -> bool:
        return self.path(name) in self.tree.files()

    @property
    def exists(self) -> bool:
        return self.directory == "." or any(file.startswith(f"{self.directory}/") for file in self.tree.files())

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        return self._toml(self.path("pyproject.toml"))

    @cached_property
    def scripts(self) -> dict[str, str]:
        """Each console script with its `module:attr`."""
        scripts = dict(_ENTRY.findall(self._text("setup.py"))) | dict(_ENTRY.findall(self._setup_cfg_scripts()))
        tables = (("tool", "poetry", "scripts"), ("tool", "flit", "scripts"), ("project", "scripts"))
        for keys in tables:
            for name, entry in _table(self.pyproject, *keys).items():
                reference = entry.get("callable") or entry.get("reference") if isinstance(entry, dict) else entry
                if isinstance(reference, str) and ":" in reference:
                    scripts[name] = reference.partition("[")[0].replace(" ", "")
        return scripts

    @property
    def may_compute_scripts(self) -> bool:
        dynamic = str(_table(self.pyproject, "project").get("dynamic"))
        return self.has("setup.py") or "scripts" in dynamic or "entry-points" in dynamic

    @property
    def requires_python(self) -> str:
        return str(_table(self.pyproject, "project").get("requires-python", ""))

    @cached_property
    def lock_file(self) -> str:
        """A uv workspace keeps its lock file above its members."""
        own = [self.path(name) for name in _LOCK_FILES]
        above = [self.path("../" * level + "uv.lock") for level in range(1, self.directory.count("/") + 2)]
        return next((path for path in own + above if path in self.tree.files()), "")

    def pins(self) -> Iterator[str]:
        """The versions in another tool's lock file. A package that it holds twice is left to the resolver."""
        lock = self._toml(self.lock_file) if self.lock_file else {}
        versions: dict[str, set[str]] = {}
        for package in [*lock.get("package", ()), *lock.get("packages", ())]:
            if "version" in package and not {"source", "directory", "vcs", "path", "git"} & set(package):
                versions.setdefault(package["name"], set()).add(package["version"])
        return (f"{name}=={min(found)}" for name, found in versions.items() if len(found) == 1)

    def source_root(self, target: str) -> str | None:
        """The folder from which a target's module imports, whatever the layout."""
        module = target.rpartition(":")[0]
        if module.endswith(".py"):
            return posixpath.dirname(self.path(module)) if self.has(module) else None
        endings = tuple(f"/{module.replace('.', '/')}{ending}" for ending in (".py", "/__init__.py"))
        inside = "/" if self.directory == "." else f"/{self.directory}/"
        files = (f"/{file}" for file in self.tree.files() if f"/{file}".startswith(inside))
        roots = [file.removesuffix(ending)[1:] for file in files for ending in endings if file.endswith(ending)]
        usual = [self.path("src"), inside.strip("/")]
        others = [root for root in roots if is_product(root[len(inside) - 1 :]) and not self._is_package(root)]
        return next((root for root in usual if root in roots), min(sorted(others), key=len, default=None))

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self.tree.files()

    def _text(self, name: str) -> str:
        return self._read(self.path(name)).decode("utf-8-sig", errors="replace")

    def _toml(self, path: str) -> dict[str, Any]:
        return parse_toml(self._read(path), path, CaptureError)

    def _read(self, path: str) -> bytes:
        return self.tree.read(path, limits.SNAPSHOT_BYTES) or b""

    def _setup_cfg_scripts(self) -> str:
        config = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            config.read_string(self._text("setup.cfg"), "setup.cfg")
        except configparser.Error as error:
            raise CaptureError(str(error)) from None
        return "\n".join(
            config.get(s, "console_scripts", fallback="") for s in ("options.entry_points", "entry_points")
        )


def _table(document: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}
