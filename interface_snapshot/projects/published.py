"""Programs that are not built from a repository: a release on PyPI or npm, or an executable on this machine."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from interface_snapshot.confinement.installing import run_installer
from interface_snapshot.errors import CaptureError, InputError
from interface_snapshot.git.repository import Entry
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects.building import MissingToolchain, what_it_said
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.python.contents import site_packages

# Only a registry's packages: npm would run the scripts of one from git, whatever it is told.
_NPM_RELEASE = re.compile(r"(?P<name>(?:@\w[\w.~-]*/)?\w[\w.~-]*)(?:@[\w.^~<>=*|+ -]+)?")
_NPM_OPTIONS = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock")


class Release(NamedTuple):
    """An installed release."""

    label: str  # As the user named it.
    programs: dict[str, Path]  # By name.
    python: str = ""  # The interpreter of its environment, if it is from PyPI.


def install(source: str, scratch: Path, beside: Sequence[str] = ()) -> Release:
    """`source` is `pypi:REQUIREMENT`, `npm:NAME@VERSION` or a path. `beside` are further Python requirements."""
    registry, _, name = source.partition(":")
    if registry not in ("pypi", "npm"):
        path = Path(source).absolute()
        return Release(source, {path.name.removesuffix(".exe"): path})
    folder = Path(tempfile.mkdtemp(prefix="release-", dir=scratch))
    try:
        release = _from_pypi(source, name, folder, beside) if registry == "pypi" else _from_npm(source, name, folder)
    except MissingToolchain:
        raise
    except CaptureError as error:
        raise CaptureError(f"Cannot install {source}: {error}\nCheck the name and the version.") from None
    if not release.programs:
        raise InputError(f"{source} installs no program of its own. Name the package that has the command.")
    return release


def _from_pypi(source: str, requirement: str, folder: Path, beside: Sequence[str]) -> Release:
    try:
        name = Requirement(requirement).name
    except InvalidRequirement:
        raise InputError(f"{source} is no requirement. Write it like pypi:flake8==6.0.0.") from None
    venv = environments.packages_environment([requirement, *beside], "", folder)
    python = environments.script_in(venv, "python")
    programs = {}
    for distribution in metadata.distributions(name=name, path=[str(site_packages(venv))]):
        windowed = distribution.entry_points.select(group="gui_scripts").names
        for file in distribution.files or ():
            script = file.name.removesuffix(".exe")
            if file.parts[0] == ".." and file.parent.name == python.parent.name and script not in windowed:
                programs[script] = python.with_name(file.name)
    return Release(source, programs, str(python))


def _from_npm(source: str, specifier: str, folder: Path) -> Release:
    found = _NPM_RELEASE.fullmatch(specifier)
    if found is None:
        raise InputError(f"{source} names no release in a registry. Write it like npm:prettier@3.0.0.")
    if not shutil.which("npm"):
        raise MissingToolchain(f"`npm` installs {source}, but is not on PATH. Install Node.js.")
    (folder / "package.json").write_text('{"private": true}')
    done = run_installer(["npm", "install", *_NPM_OPTIONS, specifier], folder, {}, "`npm install`", writable=[folder])
    if done.code:
        raise CaptureError(f"`npm install` exited with status {done.code}.\n{what_it_said(done)}")
    modules = folder / "node_modules"
    declared = json.loads((modules / found["name"] / "package.json").read_bytes()).get("bin") or {}
    names = [found["name"]] if isinstance(declared, str) else list(declared)
    links = [shutil.which(Path(name).name, path=modules / ".bin") for name in names]
    return Release(source, {Path(name).name: Path(link) for name, link in zip(names, links, strict=True) if link})


class ReleaseTree(CommitTree):
    """What stands for a release where a revision's files are wanted. It has none, and nothing of it is cached."""

    immutable = False

    def __init__(self, label: str, scratch: Path) -> None:
        self.label = self.commit = label
        self.repository = scratch

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        return {}

    def check_out(self, into: Path) -> None:
        into.mkdir(parents=True)
