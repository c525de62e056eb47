"""Install one revision's project, with its own dependencies, into a new environment."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from interface_snapshot.projects.building import write_inside
from interface_snapshot.projects.python import contents, environments, indexes, locks, poetry, uv
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.python.pythons import python_requests
from interface_snapshot.projects.sources import Cli

_PIP_INSTALL = ("pip", "install", "--no-system")
_FILTERED_BY_DATE = re.compile(r"`([\w.-]+)`\s+was\s+filtered\s+by\s+`exclude-newer`")


class Installation:
    """One project, installed for one CLI. With `as_of`, its dependencies are those that existed on that date."""

    def __init__(
        self, venv: Path, project: Project, checkout: Path, cli: Cli, extras: tuple[str, ...], *, as_of: str = ""
    ) -> None:
        self.undated: list[str] = []  # The packages of which the index lists no release up to that date.
        self._venv = venv
        self._project = project
        self._checkout = checkout
        self._folder = checkout / project.directory
        self._cli = cli
        self._as_of = as_of
        self._extras = extras
        self._from_pip = indexes.variables_from_pip(self._folder, cli.env)
        writable = [checkout, venv.parent, *cli.grants(self._folder)]
        self._place = uv.Place(self._folder, writable, repository=project.tree.repository)

    def install(self, more: Sequence[str]) -> None:
        """`more` are arguments for a further `uv pip install`."""
        with uv.any_version_allowed(self._folder, self._checkout):
            self._create_environment()
            if self._project.is_package is None:
                _first_that_works([self._install_package, self._install_application])
            elif self._project.is_package:
                self._install_package()
            else:
                self._install_application()
            if more:
                pinned = partial(self._pip_install, more, locks.named_indexes(self._project), with_hashes=False)
                _first_that_works([pinned, partial(self._uv, _PIP_INSTALL, more, self._from_pip)])

    def _create_environment(self) -> None:
        requests = [self._cli.python] if self._cli.python else python_requests(self._project)
        create = partial(uv.create_environment, self._venv, place=self._place, env=self._cli.env)
        _first_that_works([partial(create, request) for request in requests])

    def _install_package(self) -> None:
        requirement = f".[{','.join(self._extras)}]" if self._extras else "."
        # `uv sync` leaves out a project that names no build backend.
        self._install([requirement], after_sync=[] if "build-system" in self._project.pyproject else ["."])

    def _install_application(self) -> None:
        """Install only the dependencies, and put the sources on the import path."""
        _first_that_works(partial(self._install, each) for each in self._application_requirements())
        targets = (*self._project.scripts.values(), *self._cli.targets)
        roots = [root for root in map(self._project.source_root, targets) if root is not None]
        folders = dict.fromkeys(self._checkout / root for root in (*roots, self._project.directory))
        file = contents.site_packages(self._venv) / contents.SOURCES_FILE
        write_inside(self._venv.parent, file, b"\n".join(map(os.fsencode, folders)))

    def _application_requirements(self) -> Iterable[list[str]]:
        """The arguments that install its dependencies. Where there are several ways, the best comes first."""
        stated = self._project.table("project")
        if "dependencies" in stated or "optional-dependencies" in stated:
            return [["--requirement=pyproject.toml", *(f"--extra={extra}" for extra in self._extras)]]
        if self._project.table("tool", "poetry", "dependencies").keys() - {"python"}:
            sets = poetry.requirement_sets(self._project, self._folder, self._extras, locks.versions(self._project))
            return (["--", *requirements] if requirements else [] for requirements in sets)
        return [["--requirement=requirements.txt"] if self._project.has("requirements.txt") else []]

    def _install(self, requirements: Sequence[str], after_sync: Sequence[str] = ()) -> None:
        """Follow the lock file. If an index that it names fails, take the same files from the configured ones."""
        if not requirements:
            return
        named = locks.named_indexes(self._project)
        sources = poetry.explicit_sources_for_uv(self._project, self._folder, self._extras)
        tied = [f"--requirement={self._file('pyproject.toml', sources)}"] if sources else []
        names_an_index = bool(named or tied)
        attempts: list[Callable[[], None]] = []
        if self._project.lock_file.endswith("uv.lock"):
            attempts.append(partial(self._sync, after_sync))
        attempts.append(partial(self._pip_install, [*tied, *requirements], named, with_hashes=names_an_index))
        if names_an_index and self._project.lock_file:
            attempts.append(partial(self._pip_install, requirements, [], with_hashes=True))
        _first_that_works(attempts)

    def _sync(self, then_install: Sequence[str]) -> None:
        options = ["--no-default-groups", "--no-editable", *(f"--extra={extra}" for extra in self._extras)]
        if then_install:
            options.append("--no-install-project")
        self._uv(["sync"], options, indexes.without_new_indexes(self._from_pip, locks.named_indexes(self._project)))
        if then_install:
            self._uv(_PIP_INSTALL, ["--no-deps", *then_install], self._from_pip)

    def _pip_install(self, requirements: Sequence[str], extra_indexes: Sequence[str], *, with_hashes: bool) -> None:
        options = [f"--extra-index-url={url}" for url in extra_indexes]
        if pins := locks.constraints(self._project, with_hashes=with_hashes):
            options += ["--constraint", self._file("constraints.txt", "\n".join(pins))]
        if commits := locks.overrides(self._project):
            options += ["--override", self._file("overrides.txt", "\n".join(commits))]
        self._uv(_PIP_INSTALL, [*options, *requirements], self._from_pip)

    def _file(self, name: str, content: str) -> str:
        """The path of a new file beside the environment."""
        write_inside(self._venv.parent, self._venv.with_name(name), content.encode())
        return str(self._venv.with_name(name))

    def _uv(self, command: Sequence[str], arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        env = {**variables, **self._cli.variables(), "UV_PROJECT_ENVIRONMENT": str(self._venv)}
        python = ["--python", str(environments.script_in(self._venv, "python"))]
        while True:
            try:
                return uv.run([*command, *python, *self._date_options(), *arguments], self._place, env)
            except uv.InstallError as error:
                # An index without upload dates has no release of any date. Its packages are taken as they are.
                filtered = set(_FILTERED_BY_DATE.findall(error.log)).difference(self.undated)
                if not self._as_of or not filtered:
                    raise
                self.undated += sorted(filtered)

    def _date_options(self) -> list[str]:
        if not self._as_of:
            return []
        return [f"--exclude-newer={self._as_of}", *(f"--exclude-newer-package={name}=false" for name in self.undated)]


def _first_that_works(attempts: Iterable[Callable[[], None]]) -> None:
    """Try each in turn. If all fail, the error is that of the first, which is the way that the project asks for."""
    errors = []
    for attempt in attempts:
        try:
            return attempt()
        except uv.InstallError as error:
            errors.append(error)
    raise errors[0]
