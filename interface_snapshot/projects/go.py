"""Go projects: the `main` packages at a module's root or under cmd/, as `go list` finds them, built by `go build`."""

import posixpath
import re
import sys
from collections.abc import Callable
from functools import partial

from interface_snapshot.errors import Absent
from interface_snapshot.projects.building import Built, BuiltProject, Installed, Site, file_digest

_MODULE = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')
_MAIN = re.compile(r"(?m)^package\s+main\b")
_MAJOR_VERSION = re.compile(r"/v([2-9]|[1-9][0-9]+)$")


class GoProject(BuiltProject):
    manifests = ("go.mod",)
    how_to_declare = "put a main package beside go.mod or under cmd/"

    @property
    def lock_file(self) -> str:
        return self.manifest  # Go takes the lowest versions that it allows, so they never move.

    def may_have(self, program: str) -> bool:
        for file in self.files():
            folder = posixpath.dirname(file)
            if not file.endswith(".go") or folder.partition("/")[0] not in ("", "cmd"):
                continue
            is_wanted = program in ("", _program_name(posixpath.join(self._module, folder)))
            if is_wanted and _MAIN.search(self.text(file)):
                return True
        return False

    def programs(self, site: Callable[[], Site]) -> dict[str, str]:
        return dict.fromkeys(self._main_packages(site()), self.directory)

    def build(self, site: Site, program: str) -> Built:
        package = site.once(("go list", self.directory), partial(self._main_packages, site)).get(program)
        if package is None:
            raise Absent(f"{self.manifest} has no main package {program} at its root or under cmd/")
        executable = site.folder / "bin" / (f"{program}.exe" if sys.platform == "win32" else program)
        # Without the checkout's path and commit, the same sources give the same file.
        argv = ["go", "build", "-trimpath", "-buildvcs=false", "-o", str(executable), package]
        with site.compiler_cache("go-build") as cache:
            env = {"GOCACHE": str(cache)}
            site.run(
                ["go", "list", "-deps", "-buildvcs=false", "-f", '{{""}}', package], self.directory, env
            )  # It downloads them.
            site.run(argv, self.directory, env, downloads=False)
        return Built([str(executable)], Installed(file_digest(executable)))

    def _main_packages(self, site: Site) -> dict[str, str]:
        """The import path of each, by the name that `go install` gives its program."""
        argv = ["go", "list", "-e", "-find", "-buildvcs=false", "-f", "{{.Name}} {{.ImportPath}}", ".", "./cmd/..."]
        listing = site.run(argv, self.directory, {"GOCACHE": str(site.folder / "go-list")})
        packages = {}
        for line in listing.decode(errors="replace").splitlines():
            name, _, path = line.partition(" ")
            if name == "main":
                packages[_program_name(path)] = path
        return packages

    @property
    def _module(self) -> str:
        found = _MODULE.search(self.text("go.mod"))
        return found[1] if found else ""

    def _stated(self, key: str) -> str:
        if key == "name":
            return _program_name(self._module)
        major = _MAJOR_VERSION.search(self._module)  # go.mod states no more of the version than this.
        return major[1] if major else ""


def _program_name(import_path: str) -> str:
    return posixpath.basename(_MAJOR_VERSION.sub("", import_path.rstrip("/")))
