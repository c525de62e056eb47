"""Which ecosystem's project a folder holds. A new ecosystem is one module, and one entry here."""

from interface_snapshot.projects.base import BaseProject
from interface_snapshot.projects.cargo import CargoProject
from interface_snapshot.projects.go import GoProject
from interface_snapshot.projects.node import NodeProject
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli, Tree

# Node comes last: beside compiled sources, a package.json often only downloads their last release.
_KINDS: tuple[type[BaseProject], ...] = (Project, CargoProject, GoProject, NodeProject)
MANIFESTS = tuple(name for kind in _KINDS for name in kind.manifests)


def projects_in(tree: Tree, directory: str) -> list[BaseProject]:
    """The projects that have a manifest in this folder."""
    projects = [kind(tree, directory) for kind in _KINDS]
    return [project for project in projects if project.manifest]


def project_of(tree: Tree, cli: Cli) -> BaseProject:
    """The project of a CLI at one revision, which may differ from that at another."""
    projects = [project for directory in cli.directories for project in projects_in(tree, directory)]
    if cli.is_python and (cli.targets or cli.environment == "current" or not cli.script_name):
        projects = [project for project in projects if isinstance(project, Project)]
    if cli.is_python and len(projects) > 1:
        projects = [project for project in projects if project.may_have(cli.script_name)] or projects
    if projects:
        return projects[0]
    folders = [Project(tree, directory) for directory in cli.directories]
    return next((folder for folder in folders if folder.exists), folders[0])
