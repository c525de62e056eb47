"""Find a repository's programs. With no policy, all of them are gated."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from interface_snapshot.confinement import processes
from interface_snapshot.errors import CaptureError, PolicyError
from interface_snapshot.policy.places import POLICY
from interface_snapshot.projects.base import BaseProject, is_product
from interface_snapshot.projects.building import BuiltProject
from interface_snapshot.projects.ecosystems import MANIFESTS, projects_in
from interface_snapshot.projects.python.needs import Needs
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli, Tree
from interface_snapshot.projects.workspace import Workspace

Programs = list[tuple[str, str]]  # The name of each, and its project's directory.


def discover(trees: Sequence[Tree], *, everywhere: bool = False) -> tuple[Cli, ...]:
    """The programs of these revisions, of which there must be one. Only a fault in the first revision is an error."""
    try:
        programs = _programs_of(trees[0], everywhere) + _programs_of_any(trees[1:], everywhere)
        programs = programs or _installed_scripts(trees[0])
    except CaptureError as error:
        raise CaptureError(f"Cannot list the programs of {trees[0].label}: {str(error).rstrip('.')}.") from None
    if programs:
        return _as_clis(programs)
    hints = dict.fromkeys(project.how_to_declare for project in projects_in(trees[0], "."))
    ways = [*hints, f"write {POLICY} with a [[cli]] table that has an `executable`, `target`, `command` or `file`"]
    raise PolicyError(f"No manifest here declares a program. To gate one, {', or '.join(ways)}.")


def scripts_of(trees: Sequence[Tree], *, everywhere: bool = False) -> tuple[Cli, ...]:
    """The programs that any of these revisions declares, each with every directory that it has lived in."""
    return _as_clis(_programs_of_any(trees, everywhere))


def _as_clis(programs: Programs) -> tuple[Cli, ...]:
    directories: dict[str, list[str]] = {}
    for name, directory in dict.fromkeys(programs):
        directories.setdefault(name, []).append(directory)
    return tuple(Cli(name, directory=tuple(found)) for name, found in sorted(directories.items()))


def _programs_of_any(trees: Sequence[Tree], everywhere: bool) -> Programs:
    programs = []
    for tree in {(tree.commit, tree.immutable): tree for tree in trees}.values():
        with suppress(CaptureError):  # Capturing that revision will say what is wrong with it.
            programs += _programs_of(tree, everywhere)
    return programs


def _programs_of(tree: Tree, everywhere: bool) -> Programs:
    projects = _projects(tree, everywhere)
    programs: Programs = []
    with processes.scratch_folder() as scratch:
        site = partial(Workspace(tree, scratch, None, is_reference=False).site, Cli("any"))
        for project in projects:
            if not isinstance(project, BuiltProject):
                programs += [(name, project.directory) for name in project.scripts]
            elif not any(directory == project.directory for _, directory in programs):  # Its workspace has told.
                programs += project.programs(site).items()
    return programs


def _projects(tree: Tree, everywhere: bool) -> list[BaseProject]:
    """The project that the user stands in, or else all those in the repository."""
    inside = Path()
    if not everywhere and Path.cwd().resolve().is_relative_to(tree.repository):
        inside = Path.cwd().resolve().relative_to(tree.repository)
    for folder in map(Path.as_posix, (inside, *inside.parents)):
        if project := _with_programs(tree, folder):
            return [project]
    folders = {posixpath.dirname(file) or "." for file in tree.files() if posixpath.basename(file) in MANIFESTS}
    projects = [_with_programs(tree, folder) for folder in sorted(folders) if is_product(folder)]
    return list(filter(None, projects))


def _with_programs(tree: Tree, folder: str) -> BaseProject | None:
    return next((project for project in projects_in(tree, folder) if project.may_have("")), None)


def _installed_scripts(tree: Tree) -> Programs:
    """The scripts that only a build reveals, such as those that a setup.py computes."""
    project = Project(tree, ".")
    if not project.is_package:
        return []
    with processes.scratch_folder() as scratch:
        contents = Workspace(tree, scratch, None, is_reference=False).contents(project, Cli("any"), Needs())
    return [(name, ".") for name in contents.own_scripts]
