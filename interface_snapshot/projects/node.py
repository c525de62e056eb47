"""Node projects: the `bin` of a package.json, installed by npm, pnpm or Yarn and built by its `build` script."""

import json
import posixpath
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from interface_snapshot.errors import Absent, CaptureError
from interface_snapshot.projects.base import is_product, table_in
from interface_snapshot.projects.building import Built, BuiltProject, Installed, Site
from interface_snapshot.projects.tracked import tracked_digest

_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "npm-shrinkwrap.json": "npm", "package-lock.json": "npm"}
_DEPENDENCY_KINDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_SETTINGS = {
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
    "YARN_NODE_LINKER": "node-modules",  # With Plug'n'Play, only Yarn could start the program.
    "npm_config_audit": "false",
    "npm_config_fund": "false",
    "npm_config_update_notifier": "false",
}


class NodeProject(BuiltProject):
    manifests = ("package.json",)
    how_to_declare = "add a `bin` to package.json"
    is_compiled = False

    @cached_property
    def package(self) -> dict[str, Any]:
        try:
            return table_in(json.loads(self.text("package.json") or "{}"))
        except (ValueError, RecursionError) as error:
            raise CaptureError(f"{self.manifest} is not JSON: {error}") from None

    @cached_property
    def scripts(self) -> dict[str, str]:
        """The file of each program, by its path from the package's folder."""
        declared = self.package.get("bin")
        if isinstance(declared, str):
            declared = {self.name: declared}
        folder = table_in(self.package, "directories").get("bin")
        if not declared and isinstance(folder, str):
            prefix = f"{posixpath.normpath(folder)}/"
            declared = {file: file for file in self.files() if file.startswith(prefix)}
        programs = {}
        for key, file in table_in(declared).items():
            name = posixpath.basename(key)  # `@acme/tool` installs `tool`.
            if name and not name.startswith(".") and isinstance(file, str):
                programs[name] = file
        return programs

    @cached_property
    def root(self) -> "NodeProject":
        """The package that it is installed from: the nearest that has a lock file or is a workspace, or else itself."""
        for folder in self.folders_upwards():
            above = NodeProject(self.tree, folder)
            if any(map(above.has, _MANAGERS)) and folder == self.directory:
                return above
            if above.has("pnpm-workspace.yaml") or "workspaces" in above.package:
                return above
        return self

    @property
    def manager(self) -> str:
        """npm, pnpm or yarn."""
        named = str(self.root.package.get("packageManager")).partition("@")[0]
        if named in _MANAGERS.values():
            return named
        for lock_file, manager in _MANAGERS.items():
            if self.root.has(lock_file):
                return manager
        return "pnpm" if self.root.has("pnpm-workspace.yaml") else "npm"

    @property
    def lock_file(self) -> str:
        for name, manager in _MANAGERS.items():
            if manager == self.manager and self.root.has(name):
                return self.root.path(name)
        return ""

    def programs(self, site: Callable[[], Site]) -> dict[str, str]:
        found = dict.fromkeys(self.scripts, self.directory)
        if self.has("pnpm-workspace.yaml") or "workspaces" in self.package:
            for member in self._members():
                found = dict.fromkeys(member.scripts, member.directory) | found
        return found

    def build(self, site: Site, program: str) -> Built:
        if program not in self.scripts:
            raise Absent(f"{self.path('package.json')} has no `bin` named {program}")
        site.once(("node install", self.root.directory), partial(self._install, site))
        for package in self._packages_to_build():
            run = partial(site.run, [self.manager, "run", "build"], package.directory, _SETTINGS)
            site.once(("node build", package.directory), run)
        dependencies = {} if self.lock_file else _resolved_versions(site.checkout / self.root.directory)
        installed = Installed(tracked_digest(self.tree, self.root.directory, dependencies), dependencies)
        return Built(site.once(("node link", self.directory, program), partial(self._link, site, program)), installed)

    def _install(self, site: Site) -> None:
        """A lock file that lags behind package.json is brought up to date, as it is on a developer's machine."""
        if self.manager == "npm":
            site.run(["npm", "install", "--include=dev"], self.root.directory, _SETTINGS)
        elif self.manager == "pnpm":
            site.run(["pnpm", "install", "--no-frozen-lockfile", "--prod=false"], self.root.directory, _SETTINGS)
        else:
            site.run(["yarn", "install"], self.root.directory, _SETTINGS | {"YARN_ENABLE_IMMUTABLE_INSTALLS": "false"})

    def _packages_to_build(self) -> list["NodeProject"]:
        """The members of its workspace that it depends on, then itself. Without a script of its own, the root."""
        if not self._has_build_script() and self.root._has_build_script():
            return [self.root]
        by_name = {}
        if self.root.directory != self.directory or self.has("pnpm-workspace.yaml") or "workspaces" in self.package:
            by_name = {member.name: member for member in self.root._members()}
        return [package for package in self._after_dependencies(by_name, set()) if package._has_build_script()]

    def _after_dependencies(self, by_name: dict[str, "NodeProject"], seen: set[str]) -> Iterator["NodeProject"]:
        seen.add(self.directory)
        for kind in _DEPENDENCY_KINDS:
            for name in table_in(self.package, kind):
                if name in by_name and by_name[name].directory not in seen:
                    yield from by_name[name]._after_dependencies(by_name, seen)
        yield self

    def _has_build_script(self) -> bool:
        return "build" in table_in(self.package, "scripts")

    def _members(self) -> Iterator["NodeProject"]:
        for file in self.files():
            folder, name = posixpath.split(file)
            if folder and name == "package.json" and is_product(folder):
                member = NodeProject(self.tree, self.path(folder))
                with suppress(CaptureError):  # A template may be no JSON. Of a real member, the installer complains.
                    if member.package:
                        yield member

    def _link(self, site: Site, program: str) -> list[str]:
        """Install the program as npm does: a link that has its name, which it may show in its help."""
        file = (site.checkout / self.directory / self.scripts[program]).resolve()
        if not file.is_file() or not file.is_relative_to(site.checkout):
            raise CaptureError(f"its `bin` names {self.scripts[program]}, which is missing after the build")
        if sys.platform == "win32":
            return ["node", str(file)]
        link = Path(tempfile.mkdtemp(dir=site.folder), program)
        link.symlink_to(file)
        file.chmod(0o755)
        with file.open("rb") as stream:
            first_line = stream.readline(256)
        # npm mends a first line that ends in CRLF when it installs the package.
        if first_line.startswith(b"\x7fELF") or (first_line.startswith(b"#!") and not first_line.endswith(b"\r\n")):
            return [str(link)]
        return ["node", str(link)]

    def _stated(self, key: str) -> str:
        return str(self.package.get(key, ""))


def _resolved_versions(root: Path) -> dict[str, str]:
    """The version of each package at the top of node_modules, or in pnpm's store within it."""
    versions = {}
    for pattern in ("*", "@*/*", ".pnpm/node_modules/*", ".pnpm/node_modules/@*/*"):
        for file in root.glob(f"node_modules/{pattern}/package.json"):
            with suppress(OSError, ValueError):
                package = table_in(json.loads(file.read_bytes()))
                versions[str(package.get("name"))] = str(package.get("version"))
    return versions
