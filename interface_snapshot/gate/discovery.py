"""With no policy, every console script of the project is gated."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

from interface_snapshot.capture.projects import PROJECT_FILES, Project
from interface_snapshot.capture.sources import Cli, Tree
from interface_snapshot.errors import PolicyError
from interface_snapshot.gate.policy import POLICY

_NOT_PRODUCTS = {"test", "tests", "testing", "example", "examples", "docs", "fixtures", "vendor", "third_party"}


def discover(trees: Iterable[Tree]) -> tuple[Cli, ...]:
    """The scripts that any of these revisions declares, each with every directory that it has lived in."""
    directories: dict[str, list[str]] = {}
    for tree in trees:
        for project in _projects(tree):
            for name in project.scripts:
                directories.setdefault(name, []).append(project.directory)
    if not directories:
        raise PolicyError(
            "No pyproject.toml, setup.cfg or setup.py here declares a console script. Add one under "
            f"[project.scripts], or write {POLICY} with a [[cli]] table that has a `target`, `command` or `file`."
        )
    return tuple(Cli(name, directory=tuple(dict.fromkeys(found))) for name, found in sorted(directories.items()))


def _projects(tree: Tree) -> list[Project]:
    """The project that the user stands in, or else all those in the repository."""
    folders = {posixpath.dirname(file) or "." for file in tree.files() if posixpath.basename(file) in PROJECT_FILES}
    here = Path.cwd().resolve()
    inside = here.relative_to(tree.repository) if here.is_relative_to(tree.repository) else Path()
    for folder in map(Path.as_posix, (inside, *inside.parents)):
        if folder in folders and (project := Project(tree, folder)).scripts:
            return [project]
    usable = (f for f in sorted(folders) if _NOT_PRODUCTS.isdisjoint(f.split("/")) and "{" not in f)
    return [Project(tree, folder) for folder in usable]
