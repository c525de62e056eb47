"""What the projects of all ecosystems have in common."""

import posixpath
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, ClassVar

from packaging.version import InvalidVersion, Version

from interface_snapshot import limits
from interface_snapshot.documents import parse_toml
from interface_snapshot.errors import CaptureError, InputError
from interface_snapshot.projects.sources import Tree

_NOT_PRODUCTS = {
    *("test", "tests", "testing", "testdata", "fixtures", "__fixtures__", "__tests__"),
    *("example", "examples", "docs", "vendor", "third_party", "node_modules", "build"),
}


def is_product(folder: str) -> bool:
    """Whether a folder holds what ships, and not a sample, a fixture or a template."""
    return _NOT_PRODUCTS.isdisjoint(folder.split("/")) and "{" not in folder


class BaseProject:
    """The project in one directory of a revision, as its tracked files describe it."""

    manifests: ClassVar[tuple[str, ...]] = ()  # The names of the files that make a folder such a project.
    how_to_declare: ClassVar[str] = ""  # What gives such a project a program, as advice.

    def __init__(self, tree: Tree, directory: str) -> None:
        self.tree = tree
        self.directory = posixpath.normpath(directory)

    @property
    def name(self) -> str:
        """The package's name, or "" if no file states it."""
        return self._stated("name")

    @property
    def version(self) -> Version | None:
        """The version, if a file states it as it is."""
        stated = self._stated("version")
        with suppress(InvalidVersion):
            return Version(stated)
        with suppress(InvalidVersion):  # Semantic versions take any word for a pre-release, as in 2.0.0-next.1.
            return Version(stated.partition("-")[0] + ".dev0")
        return None

    @property
    def scripts(self) -> Collection[str]:
        """The programs that its manifest names. A build may give others."""
        return ()

    @property
    def lock_file(self) -> str:
        """The path of the file that pins its dependencies, or ""."""
        return ""

    @property
    def manifest(self) -> str:
        """The path of its manifest, or "" if the folder has none."""
        for name in self.manifests:
            if self.has(name):
                return self.path(name)
        return ""

    @property
    def exists(self) -> bool:
        return self.directory == "." or any(file.startswith(f"{self.directory}/") for file in self.tree.files())

    def may_have(self, program: str) -> bool:
        """Whether its files suggest a program of this name, or with "" any program. The build decides."""
        if program:
            return program in self.scripts
        return bool(self.scripts)

    def path(self, name: str) -> str:
        """The path from the repository's root to one of the project's files."""
        return posixpath.normpath(posixpath.join(self.directory, name))

    def has(self, name: str) -> bool:
        return self.path(name) in self.tree.files()

    def files(self) -> list[str]:
        """The tracked files in and below its folder, by their paths from there."""
        prefix = "" if self.directory == "." else f"{self.directory}/"
        return sorted(file.removeprefix(prefix) for file in self.tree.files() if file.startswith(prefix))

    def text(self, name: str) -> str:
        """The content of one of the project's files, or ""."""
        return self._read(self.path(name)).decode("utf-8-sig", errors="replace")

    def nearest(self, name: str) -> str:
        """The path of the nearest file of this name in or above the project's folder, or ""."""
        for folder in self.folders_upwards():
            path = posixpath.normpath(f"{folder}/{name}")
            if path in self.tree.files():
                return path
        return ""

    def nearest_text(self, name: str) -> str:
        """The content of that file, or ""."""
        if path := self.nearest(name):
            with suppress(InputError):  # It may be a link to somewhere else.
                return self._read(path).decode("utf-8-sig", errors="replace")
        return ""

    def folders_upwards(self) -> list[str]:
        """Its own folder, and each above it up to the repository's root."""
        folder = PurePosixPath(self.directory)
        return [str(place) for place in (folder, *folder.parents)]

    def _stated(self, key: str) -> str:
        """What the manifest gives as the `name` or the `version`, or ""."""
        return ""

    def _toml(self, path: str) -> dict[str, Any]:
        return parse_toml(self._read(path), path, CaptureError)

    def _read(self, path: str) -> bytes:
        return self.tree.read(path, limits.SNAPSHOT_BYTES) or b""


def table_in(document: object, *keys: str) -> dict[str, Any]:
    """A nested table of a manifest, which is empty if it is missing or is no table."""
    for key in keys:
        if not isinstance(document, dict):
            break
        document = document.get(key)
    return document if isinstance(document, dict) else {}
