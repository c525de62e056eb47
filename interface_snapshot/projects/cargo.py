"""Cargo projects: the binary targets that `cargo metadata` lists, built by `cargo build`."""

import json
import os
import posixpath
import re
import shutil
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from interface_snapshot.confinement.installing import run_installer
from interface_snapshot.errors import Absent, CaptureError
from interface_snapshot.projects.base import is_product, table_in
from interface_snapshot.projects.building import Built, BuiltProject, Installed, Site, file_digest

# Neither changes what a program does, and both make the build slower and larger.
_SETTINGS = {"CARGO_INCREMENTAL": "0", "CARGO_PROFILE_DEV_DEBUG": "0"}
_FETCH = ["cargo", "fetch"]
_CHANNEL = re.compile(r"""(?m)^\s*(?:channel\s*=\s*["']([\w.-]+)["']|([\w.-]+)\s*$)""")


class _Binary(NamedTuple):
    directory: str  # That of its package.
    features: list[str]  # Those without which Cargo would not build it.


class CargoProject(BuiltProject):
    manifests = ("Cargo.toml",)
    how_to_declare = "add a binary target to Cargo.toml"

    @property
    def lock_file(self) -> str:
        return self.nearest("Cargo.lock")

    def may_have(self, program: str) -> bool:
        for file in self.files():
            folder, name = posixpath.split(file)
            if name == "Cargo.toml" and is_product(folder) and (not folder or "workspace" in self._document):
                names = CargoProject(self.tree, self.path(folder))._likely_binaries()
                if program in names or (names and not program):
                    return True
        return False

    def programs(self, site: Callable[[], Site]) -> dict[str, str]:
        directories = {name: binary.directory for name, binary in self._binaries(site()).items()}
        return {name: directory for name, directory in directories.items() if is_product(directory)}

    def build(self, site: Site, program: str) -> Built:
        binary = site.once(("cargo metadata", self.directory), partial(self._binaries, site)).get(program)
        if binary is None:
            raise Absent(f"{self.manifest} has no binary target {program}")
        argv = ["cargo", "build", f"--bin={program}", "--message-format=json-render-diagnostics"]
        argv += [f"--features={feature}" for feature in binary.features]
        with suppress(CaptureError):  # It fetches for all platforms. The build says if it lacks something.
            site.once(("cargo fetch", self.lock_file or self.directory), partial(site.run, _FETCH, self.directory))
        with site.compiler_cache("target") as target:
            site.once("cargo sources", partial(_mark_as_new, site.checkout))
            report = site.run(argv, binary.directory, _SETTINGS | {"CARGO_TARGET_DIR": str(target)}, downloads=False)
        executable = _executable_in(report, program)
        return Built([str(executable)], Installed(file_digest(executable), self._resolved_versions(site.checkout)))

    def _likely_binaries(self) -> set[str]:
        """The names that Cargo's conventions give to this package's binaries."""
        names = {str(table_in(target).get("name")) for target in self._document.get("bin", ())}
        if self.has("src/main.rs"):
            names.add(self.name)
        for file in self.files():
            if file.startswith("src/bin/"):
                names.add(file.split("/")[2].removesuffix(".rs"))
        return names

    def _binaries(self, site: Site) -> dict[str, _Binary]:
        """Those of the packages in and below its folder."""
        self._install_toolchain(site)
        metadata = json.loads(site.run(["cargo", "metadata", "--no-deps", "--format-version=1"], self.directory))
        binaries = {}
        for package in metadata["packages"]:
            folder = Path(package["manifest_path"]).parent
            if not folder.is_relative_to(site.checkout / self.directory):
                continue
            for target in package["targets"]:
                if "bin" in target["kind"]:
                    directory = folder.relative_to(site.checkout).as_posix()
                    binaries[target["name"]] = _Binary(directory, target.get("required-features", []))
        return binaries

    def _install_toolchain(self, site: Site) -> None:
        """Have rustup fetch the Rust that the project pins. That is done outside the checkout, which could run code."""
        pinned = _CHANNEL.search(self.nearest_text("rust-toolchain") or self.nearest_text("rust-toolchain.toml"))
        if pinned and shutil.which("rustup"):
            argv = ["cargo", f"+{pinned[1] or pinned[2]}", "--version"]
            run_installer(argv, site.folder, {}, "rustup", writable=[site.folder], adds_toolchains=True)

    def _resolved_versions(self, checkout: Path) -> dict[str, str]:
        """What the build chose, where no lock file is committed."""
        if self.lock_file:
            return {}
        for folder in self.folders_upwards():
            with suppress(OSError, ValueError):
                lock = tomllib.loads((checkout / folder / "Cargo.lock").read_text("utf-8"))
                return {each["name"]: each["version"] for each in lock.get("package", ()) if "source" in each}
        return {}

    def _stated(self, key: str) -> str:
        stated = table_in(self._document, "package").get(key)
        if isinstance(stated, str):
            return stated
        for folder in self.folders_upwards():  # `version.workspace = true`, or it is the workspace itself.
            shared = table_in(CargoProject(self.tree, folder)._document, "workspace", "package")
            if key in shared:
                return str(shared[key])
        return ""

    @cached_property
    def _document(self) -> dict[str, Any]:
        return self._toml(self.path("Cargo.toml"))


def _mark_as_new(checkout: Path) -> None:
    """Cargo goes by the times of files, so it could take another revision's products for those of this one."""
    for folder, _, names in os.walk(checkout):
        for name in names:
            file = os.path.join(folder, name)
            if not os.path.islink(file):
                os.utime(file)


def _executable_in(report: bytes, program: str) -> Path:
    for line in report.splitlines():
        with suppress(ValueError):  # A macro may print anything.
            message = table_in(json.loads(line))
            if message.get("executable") and message["target"]["name"] == program:
                return Path(message["executable"])
    raise CaptureError(f"`cargo build` made no executable {program}")
