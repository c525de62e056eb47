"""Find a repository's console scripts. With no policy, all of them are gated."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from interface_snapshot.errors import CaptureError, PolicyError
from interface_snapshot.policy.places import POLICY
from interface_snapshot.projects.python.project import PROJECT_FILES, Project, is_product
from interface_snapshot.projects.sources import Cli, Tree

_CLI_EXTRAS = ("cli", "console", "cmd", "commandline", "command-line", "shell", "tools", "standard")
_DEVELOPMENT_EXTRAS = ("dev", "test", "doc", "lint", "typ", "bench", "build", "release", "cov")
_EXTRAS_TRIED_ALONE = 4


def discover(trees: Sequence[Tree], *, everywhere: bool = False) -> tuple[Cli, ...]:
    """The scripts of these revisions, of which there must be one. Only a fault in the first revision is an error."""
    _projects(trees[0], everywhere)
    if found := scripts_of(trees, everywhere=everywhere):
        return found
    raise PolicyError(
        "No pyproject.toml, setup.cfg or setup.py here declares a console script. Add one under "
        f"[project.scripts], or write {POLICY} with a [[cli]] table that has an `executable`, `target`, "
        "`command` or `file`."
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


def extras_to_try(project: Project, script: str) -> list[tuple[str, ...]]:
    """The sets of extras that a script may need, the likeliest first. The first is what it declares, often nothing."""
    declared = project.extras_of(script)
    others = [extra for extra in project.extras if extra not in declared]
    likely = [extra for extra in others if extra in _CLI_EXTRAS or extra in script]
    possible = [extra for extra in others if extra not in likely and not extra.startswith(_DEVELOPMENT_EXTRAS)]
    attempts = [declared]
    attempts += [(*declared, extra) for extra in (likely + possible)[:_EXTRAS_TRIED_ALONE]]
    attempts.append((*declared, *likely, *possible))
    return list(dict.fromkeys(attempts))


def _projects(tree: Tree, everywhere: bool) -> list[Project]:
    """The project that the user stands in, or else all those in the repository."""
    folders = {posixpath.dirname(file) or "." for file in tree.files() if posixpath.basename(file) in PROJECT_FILES}
    inside = Path()
    if not everywhere and Path.cwd().resolve().is_relative_to(tree.repository):
        inside = Path.cwd().resolve().relative_to(tree.repository)
    for folder in map(Path.as_posix, (inside, *inside.parents)):
        if folder in folders and (project := Project(tree, folder)).scripts:
            return [project]
    return [Project(tree, folder) for folder in sorted(folders) if is_product(folder)]
