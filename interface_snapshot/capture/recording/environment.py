"""The environment that a suite runs in: a copy of the revision's own, with the tests' dependencies added."""

import shutil
from collections.abc import Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path

from interface_snapshot.projects.python import environments, indexes, locks, uv
from interface_snapshot.projects.python.contents import site_packages
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli


def installed_project(venv: Path, cli: Cli, project: Project) -> Distribution | None:
    """The distribution that has this CLI's script, or else the project's name."""
    folders = [str(site_packages(venv))]
    for distribution in distributions(path=folders):
        if distribution.entry_points.select(group="console_scripts", name=cli.script_name):
            return distribution
    return next(iter(distributions(name=project.name, path=folders)), None) if project.name else None


def is_copy_of(installed: Distribution, sources: Path) -> bool:
    """Whether the sources have each module that was installed. A build may have compiled or generated more."""
    modules = [file for file in installed.files or () if file.suffix in (".py", ".so", ".pyd")]
    return all((sources / file).exists() for file in modules if file.parts[0] != "..")


class SuiteEnvironment:
    def __init__(self, runtime: Path, venv: Path, cli: Cli, project: Project) -> None:
        # The files are copied, not linked to uv's cache, because the tests may write here.
        shutil.copytree(runtime, venv, symlinks=True)
        self.python = str(environments.script_in(venv, "python"))
        self._folder = venv.parent
        self._place = uv.Place(self._folder, [self._folder], repository=project.tree.repository)
        self._env = {**indexes.variables_from_pip(self._folder, cli.env), **cli.env}
        self._locked = locks.constraints(project, with_hashes=False)
        # A plugin that asks for another version must not replace the revision with a published one.
        own = installed_project(runtime, cli, project)
        self._own = [f"{own.name}=={own.version}"] if own else []

    def install(self, requirements: Sequence[str]) -> list[str]:
        """Install as many as can be. Returns the others."""
        if not requirements or self._installs(requirements, self._locked):
            return []
        return [each for each in requirements if not self._installs([each], [])]

    def upgrade(self, name: str) -> None:
        """Take the newest release of one package, whatever the project pins. A failure leaves the old one."""
        self._installs([name], [], f"--upgrade-package={name}")

    def _installs(self, requirements: Sequence[str], pins: Sequence[str], *more: str) -> bool:
        constraints = self._folder / "constraints.txt"
        constraints.write_text("\n".join([*self._own, *pins]), encoding="utf-8")
        options = ["--python", self.python, "--link-mode=copy", "--constraint", str(constraints)]
        try:
            uv.run(["pip", "install", *options, *more, "--", *requirements], self._place, self._env)
        except uv.InstallError:
            return False
        return True
