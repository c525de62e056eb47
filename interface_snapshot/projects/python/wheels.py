"""Make a candidate's wheel without running its build, where a reference's build shows what the wheel will be.

The usual backends only copy files and write metadata. Given the same settings and the same file names, they copy the
same files and write the same metadata. So a reference's wheel serves as a plan, and is filled from the candidate's
checkout. A project whose build could do anything else has no plan, and is always built.
"""

import csv
import hashlib
import os
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from packaging.utils import canonicalize_name

from interface_snapshot.cache import digest
from interface_snapshot.projects.python.project import Project

# Each backend, with the package that provides it and the table of its settings.
_COPYING_BACKENDS = {
    "hatchling.build": ("hatchling", ("hatch", "build")),
    "flit_core.buildapi": ("flit-core", ("flit",)),
    "poetry.core.masonry.api": ("poetry-core", ("poetry",)),
    "setuptools.build_meta": ("setuptools", ("setuptools",)),
}
# Settings by which a build runs code, reads a source file, or ships a file under another name.
_ACTIVE_SETTINGS = {"build", "cmdclass", "dynamic", "ext-modules", "force-include", "hooks", "sources", "to"}
_ACTIVE_FILES = ("setup.py", "setup.cfg", "hatch.toml")
_SETTINGS_FILE = re.compile(r"pyproject\.toml|uv\.toml|MANIFEST\.in|\.(git|hg)ignore|(LICEN|COPYING|NOTICE|AUTHORS).*")
_WRITTEN_BY_INSTALLER = ("INSTALLER", "RECORD", "REQUESTED", "direct_url.json", "uv_build.json", "uv_cache.json")


class WheelPlan(Struct):
    """What a project's wheel holds."""

    info_folder: str  # Such as shop-1.0.dist-info.
    metadata: dict[str, bytes]  # By path in the wheel.
    sources: dict[str, str]  # The path in the repository, by path in the wheel.


def plan_key(project: Project, checkout: Path) -> str | None:
    """A hash of all in a revision that decides its wheel's plan. None unless its build only copies files."""
    if not _only_copies(project):
        return None
    settings = project.text("pyproject.toml")
    facts = []
    for path in sorted(project.tree.files()):
        file, name = checkout / path, posixpath.basename(path)
        if file.is_dir():  # A submodule or a link, whose files are not listed.
            return None
        facts.append(os.fsencode(path))
        if file.is_symlink():
            facts.append(os.fsencode(f"-> {os.readlink(file)} {file.exists()}"))
        if file.is_file() and (_SETTINGS_FILE.fullmatch(name) or name in settings):
            facts.append(hashlib.sha256(file.read_bytes()).digest())
    return digest(project.directory, facts)


def learn_plan(project: Project, checkout: Path, site_packages: Path) -> WheelPlan | None:
    """The plan of an installed project, if each of its files is a copy of exactly one in the checkout."""
    name = canonicalize_name(project.name)
    infos = [each for each in site_packages.glob("*.dist-info") if canonicalize_name(each.name.split("-")[0]) == name]
    if len(infos) != 1 or "py3-none-any" not in (infos[0] / "WHEEL").read_text():
        return None
    if re.search(rb"(?m)^Requires-Dist: .*@ *file:", (infos[0] / "METADATA").read_bytes()):
        return None  # It depends on a folder of this very checkout.
    plan = WheelPlan(infos[0].name, {}, {})
    by_name = defaultdict(list)
    for path in project.tree.files():
        by_name[posixpath.basename(path)].append(path)
    for path, *_ in csv.reader((infos[0] / "RECORD").read_text("utf-8").splitlines()):
        folder, name_in_wheel = path.partition("/")[0], posixpath.basename(path)
        if folder == plan.info_folder:
            if name_in_wheel not in _WRITTEN_BY_INSTALLER:
                plan.metadata[path] = (site_packages / path).read_bytes()
        elif folder == ".." and name_in_wheel.removesuffix(".exe") in project.scripts:
            continue  # The installer writes the scripts.
        elif source := _source_of(path, by_name[name_in_wheel], checkout, site_packages):
            plan.sources[path] = source
        else:
            return None
    return plan


def assemble(plan: WheelPlan, checkout: Path, folder: Path) -> Path:
    """Write the wheel of a checkout that has the plan's key."""
    wheel = folder / f"{plan.info_folder.removesuffix('.dist-info')}-py3-none-any.whl"
    record = f"{plan.info_folder}/RECORD"
    with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for path, source in plan.sources.items():
            archive.write(checkout / source, path)
        for path, content in plan.metadata.items():
            archive.writestr(path, content)
        quoted = [path.replace('"', '""') for path in (*archive.namelist(), record)]
        archive.writestr(record, "".join(f'"{path}",,\n' for path in quoted))
    return wheel


def _source_of(path: str, namesakes: list[str], checkout: Path, site_packages: Path) -> str | None:
    """The one file of the checkout that an installed file can have been copied from."""
    sources = [source for source in namesakes if f"/{source}".endswith(f"/{path}") and (checkout / source).is_file()]
    if len(sources) == 1 and (checkout / sources[0]).read_bytes() == (site_packages / path).read_bytes():
        return sources[0]
    return None


def _only_copies(project: Project) -> bool:
    build = project.table("build-system")
    if str(build.get("build-backend")) not in _COPYING_BACKENDS or "backend-path" in build:
        return False
    package, table = _COPYING_BACKENDS[build["build-backend"]]
    required = {canonicalize_name(re.split(r"[<>=!~; ]", str(each))[0]) for each in build.get("requires", ())}
    if not required <= {package, "wheel"} or any(map(project.has, _ACTIVE_FILES)):
        return False
    if project.table("project").get("dynamic") or "hooks" in project.table("tool", "hatch", "metadata"):
        return False
    # A wheel's dependencies would not follow these.
    if {"sources", "workspace", "extra-build-dependencies"} & project.table("tool", "uv").keys():
        return False
    if project.lock_file and project.lock_file != project.path(posixpath.basename(project.lock_file)):
        return False
    renames_packages = any(project.table("tool", "setuptools", "package-dir"))  # Only the key "" keeps their names.
    return not renames_packages and _ACTIVE_SETTINGS.isdisjoint(_keys_in(project.table("tool", *table)))


def _keys_in(value: object) -> Iterator[str]:
    """The keys of a table, at any depth."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _keys_in(item)
