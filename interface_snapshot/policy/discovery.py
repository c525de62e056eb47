"""With no policy, every console script of the project is gated."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from interface_snapshot.capture.projects import PROJECT_FILES, Project, is_product
from interface_snapshot.capture.sources import Cli, Tree
from interface_snapshot.errors import CaptureError, PolicyError
from interface_snapshot.policy.file import POLICY


def discover(trees: Sequence[Tree], *, everywhere: bool = False) -> tuple[Cli, ...]:
    """The first revision is the one at hand, so its faults are the user's to mend."""
    _projects(trees[0], everywhere)
    if found := scripts_of(trees, everywhere=everywhere):
        return found
    raise PolicyError(
        "No pyproject.toml, setup.cfg or setup.py here declares a console script. Add one under "
        f"[project.scripts], or write {POLICY} with a [[cli]] table that has a `target`, `command` or `file`."
    )


def scripts_of(trees: Sequence[Tree], *, everywhere: bool = False) -> tuple[Cli, ...]:
    """The scripts that any of these revisions declares, each with every directory that it has lived in."""
    directories: dict[str, list[str]] = {}
    for tree in trees:
        with suppress(CaptureError):  # Capturing that revision will say what is wrong with it.
            for project in _projects(tree, everywhere):
                for name in project.scripts:
                    directories.setdefault(name, []).append(project.directory)
    return tuple(Cli(name, directory=tuple(dict.fromkeys(found))) for name, found in sorted(directories.items()))


def _projects(tree: Tree, everywhere: bool) -> list[Project]:
    """The project that the user stands in, or else all those in the repository."""
    folders = {posixpath.dirname(file) or "." for file in tree.files() if posixpath.basename(file) in PROJECT_FILES}
    here = Path.cwd().resolve()
    inside = here.relative_to(tree.repository) if here.is_relative_to(tree.repository) and not everywhere else Path()
    for folder in map(Path.as_posix, (inside, *inside.parents)):
        if folder in folders and (project := Project(tree, folder)).scripts:
            return [project]
    return [Project(tree, folder) for folder in sorted(folders) if is_product(folder)]
