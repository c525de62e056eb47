"""Which Python a revision is installed for."""

import os
import re
import sys
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from interface_snapshot.projects.python import poetry
from interface_snapshot.projects.python.project import Project

_OLDEST_MINOR = 9  # The probe needs Python 3.9.
_PINNED = re.compile(r"^\s*(?:c?python[-@]?)?3\.([0-9]+)(?:\.([0-9]+))?", re.MULTILINE)


def python_requests(project: Project) -> list[str]:
    """What to ask uv for, the best first: the version in `.python-version`, our own, then any allowed one."""
    allowed = _allowed(project)
    minor, micro = sys.version_info[1:3]
    own_is_allowed = any(specifier.contains(f"3.{minor}.{micro}") for specifier in allowed)
    requests = []
    pinned = _pinned_minor(project, allowed)
    if pinned and not (pinned == minor and own_is_allowed):
        requests.append(_from_pyenv(SpecifierSet(f"==3.{pinned}.*")) or f"3.{pinned}")
    if own_is_allowed:
        return [*requests, sys.executable]
    for specifier in reversed(allowed):
        usable = specifier & f">=3.{_OLDEST_MINOR}"
        requests.append(_from_pyenv(usable) or str(usable))
    return requests


def _from_pyenv(specifier: SpecifierSet) -> str:
    """The newest such interpreter that pyenv has installed, or "". uv sees only those that pyenv has activated."""
    root = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))
    installed = {}
    for python in root.glob("versions/*/bin/python"):
        name = python.parents[1].name
        if re.fullmatch(r"3\.[0-9]+\.[0-9]+", name) and specifier.contains(name):
            installed[Version(name)] = str(python)
    return installed[max(installed)] if installed else ""


def _allowed(project: Project) -> list[SpecifierSet]:
    """The alternative ranges of versions that the project runs on."""
    stated = [project.requires_python]
    if constraint := project.table("tool", "poetry", "dependencies").get("python"):
        # To Poetry's users, `python = "3.12"` means any 3.12.
        ranges = [re.sub(r"^(==3\.[0-9]+)$", r"\1.*", each) for each in poetry.specifiers(str(constraint))]
        stated = [f"{each},{project.requires_python}" for each in ranges]
    try:
        return [SpecifierSet(each) for each in stated]
    except InvalidSpecifier:
        return [SpecifierSet()]  # The installer will say what is wrong with it.


def _pinned_minor(project: Project, allowed: list[SpecifierSet]) -> int | None:
    """The first usable minor version in the nearest `.python-version`. Its patch level is seldom at hand."""
    for minor, micro in _PINNED.findall(project.nearest_text(".python-version")):
        version = f"3.{minor}.{micro or 99}"
        if int(minor) >= _OLDEST_MINOR and any(specifier.contains(version) for specifier in allowed):
            return int(minor)
    return None
