"""What a revision's packaging files say, read without running them."""

import configparser
import posixpath
from functools import cached_property
from typing import Any

from interface_snapshot.errors import CaptureError
from interface_snapshot.projects.base import BaseProject, is_product, table_in
from interface_snapshot.projects.python.entry_points import (
    EntryPoint,
    entry_point,
    extras_in_setup_py,
    parse_lines,
    scripts_in_setup_py,
)

PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_LOCK_FILES = ("uv.lock", "pylock.toml", "poetry.lock", "pdm.lock")
_SCRIPT_TABLES = (("tool", "poetry", "scripts"), ("tool", "flit", "scripts"), ("project", "scripts"))


class Project(BaseProject):
    """The Python project in one directory of a revision."""

    manifests = PROJECT_FILES
    how_to_declare = "add a console script under [project.scripts] in pyproject.toml"

    def table(self, *keys: str) -> dict[str, Any]:
        """A table of pyproject.toml, which is empty if it is missing."""
        return table_in(self.pyproject, *keys)

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        return self._toml(self.path("pyproject.toml"))

    @cached_property
    def scripts(self) -> dict[str, str]:
        """Each console script with its `module:attr`."""
        return {name: entry.target for name, entry in self._entry_points.items()}

    def extras_of(self, script: str) -> tuple[str, ...]:
        """The extras that a script declares, as in `shop.daemon:main [server]`."""
        entry = self._entry_points.get(script)
        return entry.extras if entry else ()

    @cached_property
    def extras(self) -> dict[str, str]:
        """Each of the project's extras, with the text of its requirements."""
        tables = self.table("tool", "poetry", "extras") | self.table("project", "optional-dependencies")
        extras = extras_in_setup_py(self.text("setup.py"))
        if self._setup_cfg.has_section("options.extras_require"):
            extras |= self._setup_cfg.items("options.extras_require")
        return extras | {name: str(requirements) for name, requirements in tables.items()}

    @property
    def may_compute_scripts(self) -> bool:
        dynamic = str(self.table("project").get("dynamic"))
        return self.has("setup.py") or "scripts" in dynamic or "entry-points" in dynamic

    @property
    def requires_python(self) -> str:
        stated = self.table("project").get("requires-python")
        return str(stated or self._setup_cfg.get("options", "python_requires", fallback=""))

    @property
    def is_package(self) -> bool | None:
        """Whether it is built and installed, unlike an application that runs from its folder. None if it may be."""
        if False in (self.table("tool", "uv").get("package"), self.table("tool", "poetry").get("package-mode")):
            return False
        if "build-system" in self.pyproject or self.has("setup.py"):
            return True
        if self.table("tool", "poetry") and not self.table("project"):
            return False  # Only Poetry could build it, and that would put its sources on the import path too.
        if self.scripts:
            return True
        return None if self.name else False

    @cached_property
    def lock_file(self) -> str:
        """The path of its lock file, or "". A uv workspace keeps that above its members."""
        own = [self.path(name) for name in _LOCK_FILES]
        return next((path for path in own if path in self.tree.files()), self.nearest("uv.lock"))

    @cached_property
    def lock(self) -> dict[str, Any]:
        """The content of its lock file, which is empty if it has none."""
        return self._toml(self.lock_file) if self.lock_file else {}

    def source_root(self, target: str) -> str | None:
        """The folder from which a target's module imports, whatever the layout. "" is the repository's root."""
        module = target.rpartition(":")[0]
        if module.endswith(".py"):
            return posixpath.dirname(self.path(module)) if self.has(module) else None
        roots = self._folders_with(module)
        for usual in ("src", ""):
            if usual in roots:
                return self._folder(usual)
        others = [root for root in roots if is_product(root) and not self.has(f"{root}/__init__.py")]
        return self._folder(min(sorted(others), key=len)) if others else None

    def _folders_with(self, module: str) -> set[str]:
        """The folders, named from the project's own, that hold a module."""
        stem = "/" + module.replace(".", "/")
        inside = "" if self.directory == "." else f"{self.directory}/"
        folders = set()
        for file in self.tree.files():
            relative = "/" + file.removeprefix(inside)
            for ending in (f"{stem}.py", f"{stem}/__init__.py"):
                if file.startswith(inside) and relative.endswith(ending):
                    folders.add(relative.removesuffix(ending).lstrip("/"))
        return folders

    def _folder(self, name: str) -> str:
        path = self.path(name)
        return "" if path == "." else path

    def _stated(self, key: str) -> str:
        stated = self.table("project").get(key)
        if not stated and key not in self.table("project").get("dynamic", ()):
            stated = self.table("tool", "poetry").get(key)
        return str(stated or self._setup_cfg.get("metadata", key, fallback=""))

    @cached_property
    def _entry_points(self) -> dict[str, EntryPoint]:
        found = scripts_in_setup_py(self.text("setup.py"))
        for section in ("options.entry_points", "entry_points"):
            found |= parse_lines(self._setup_cfg.get(section, "console_scripts", fallback=""))
        for keys in _SCRIPT_TABLES:
            for name, declaration in self.table(*keys).items():
                if entry := entry_point(declaration):
                    found[name] = entry
        return found

    @cached_property
    def _setup_cfg(self) -> configparser.ConfigParser:
        config = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            config.read_string(self.text("setup.cfg"), self.path("setup.cfg"))
        except configparser.Error as error:
            raise CaptureError(str(error)) from None
        return config
