"""What an installation really put into an environment."""

import csv
import json
import posixpath
import sys
from contextlib import suppress
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import NamedTuple

from interface_snapshot.cache import digest
from interface_snapshot.projects.building import Installed, file_digest

SOURCES_FILE = "revision.pth"  # It puts a project that is no package on the import path.


class Contents(NamedTuple):
    entry_points: dict[str, str]  # The `module:attr` of each script that is one, of any package.
    own_scripts: tuple[str, ...]  # The project's own programs, entry points or not.
    installed: Installed
    is_application: bool  # It runs from the checkout.


def site_packages(venv: Path) -> Path:
    return next(venv.glob("Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"))


def contents_of(venv: Path, folder: Path) -> Contents:
    """`folder` is the one that the project was installed from."""
    entry_points: dict[str, str] = {}
    own_scripts: list[str] = []
    dependencies = {}
    requirements: list[str] = []
    files = {}
    for info in sorted(site_packages(venv).glob("*.dist-info")):
        distribution = PathDistribution(info)
        points = distribution.entry_points
        for point in (*points.select(group="console_scripts"), *points.select(group="gui_scripts")):
            entry_points[point.name] = point.value.partition("[")[0].replace(" ", "")
        record = [row for row in csv.reader((distribution.read_text("RECORD") or "").splitlines()) if row]
        origin = _origin_of(distribution)
        files[info.name] = sorted(row for row in record if _affects_behaviour(row[0]))
        if origin.startswith("file:"):  # The revision's own build wrote that record, and nothing has checked it.
            requirements += distribution.requires or []
            paths = [info.parent / path for path, *_ in files[info.name]]
            files[info.name].append([file_digest(path) for path in paths if path.is_file()])
        if _is_folder(origin, folder):
            windowed = points.select(group="gui_scripts").names
            own_scripts += [name for name in _programs_in(record) if name not in windowed]
        elif not origin.startswith("file:"):
            name, _, version = info.name.removesuffix(".dist-info").partition("-")
            dependencies[name] = f"{version} {origin}".strip()
    is_application = (site_packages(venv) / SOURCES_FILE).exists()
    installed = Installed(digest(files), dependencies, tuple(sorted(requirements)))
    return Contents(entry_points, tuple(own_scripts), installed, is_application)


def _affects_behaviour(path: str) -> bool:
    """Of a package's metadata, only the entry points do. The rest holds its README, and where it was built."""
    return ".dist-info/" not in path or path.endswith("/entry_points.txt")


def _programs_in(record: list[list[str]]) -> list[str]:
    names = []
    for path, *_ in record:
        folder, name = posixpath.split(path)
        if folder.startswith("../") and posixpath.basename(folder) in ("bin", "Scripts") and " " not in name:
            names.append(name.removesuffix(".exe"))
    return names


def _origin_of(distribution: PathDistribution) -> str:
    """The URL that it was installed from, with the commit if it has one. "" for a package from an index."""
    with suppress(ValueError, LookupError, TypeError):
        origin = json.loads(distribution.read_text("direct_url.json") or "")
        if "vcs_info" in origin:
            return str(origin["vcs_info"]["commit_id"])
        return str(origin["url"])
    return ""


def _is_folder(url: str, folder: Path) -> bool:
    from urllib.parse import unquote

    return unquote(url).rstrip("/") == unquote(folder.resolve().as_uri())
