"""Install one revision's project, with its own dependencies, into a new environment."""

import os
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from interface_snapshot.cache import Cache, capturer_version, digest
from interface_snapshot.projects.python import environments, indexes, locks, poetry, uv, wheels
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.python.pythons import python_requests
from interface_snapshot.projects.sources import Cli

_FILTERED_BY_DATE = re.compile(r"`([\w.-]+)`\s+was\s+filtered\s+by\s+`exclude-newer`")


class Installation:
    """One project, installed for one CLI. With `as_of`, its dependencies are those that existed on that date."""

    def __init__(self, venv: Path, project: Project, checkout: Path, cli: Cli, *, as_of: str = "") -> None:
        self.undated: list[str] = []  # The packages of which the index lists no release up to that date.
        self._venv = venv
        self._project = project
        self._checkout = checkout
        self._folder = checkout / project.directory
        self._cli = cli
        self._as_of = as_of
        self._extras = extras_for(project, cli)
        self._from_pip = indexes.variables_from_pip(self._folder, cli.env)

    def install(self, plans: Cache | None, *, is_reference: bool) -> None:
        """A reference is always built, and leaves the plan of its wheel in `plans`. A candidate only reads them."""
        key = self._plan_key() if plans else None
        stored = plans.get(key) if plans and key and not is_reference else None
        with uv.any_version_allowed(self._folder, self._checkout):
            self._create_environment()
            if stored:
                plan = msgspec.msgpack.decode(stored, type=wheels.WheelPlan)
                self._install_package(wheels.assemble(plan, self._checkout, self._venv.parent))
            elif self._project.is_package is None:
                _first_that_works([self._install_package, self._install_application])
            elif self._project.is_package:
                self._install_package()
            else:
                self._install_application()
        if plans and key and is_reference:
            learned = wheels.learn_plan(self._project, self._checkout, self._site_packages())
            if learned:
                plans.put(key, msgspec.msgpack.encode(learned))

    def _plan_key(self) -> str | None:
        if self._as_of or not self._project.is_package:
            return None
        revision = wheels.plan_key(self._project, self._checkout)
        if revision is None:
            return None
        day = "" if self._project.lock_file else time.strftime("%F")  # As long as the reference's capture serves.
        python = (self._cli.python, python_requests(self._project), sys.version)
        return digest("wheel", revision, capturer_version(), python, self._cli.env, environments.index_settings(), day)

    def _create_environment(self) -> None:
        requests = [self._cli.python] if self._cli.python else python_requests(self._project)
        create = partial(uv.create_environment, self._venv, cwd=self._folder, env=self._cli.env)
        _first_that_works([partial(create, request) for request in requests])

    def _install_package(self, wheel: Path | None = None) -> None:
        package = str(wheel or ".")
        requirement = f"{package}[{','.join(self._extras)}]" if self._extras else package
        # `uv sync` leaves out a project that names no build backend.
        separately = [package] if wheel or "build-system" not in self._project.pyproject else []
        self._install([requirement], after_sync=separately)

    def _install_application(self) -> None:
        """Install only the dependencies, and put the sources on the import path."""
        if requirements := self._application_requirements():
            self._install(requirements)
        targets = filter(None, (self._project.scripts.get(self._cli.script_name), *self._cli.targets))
        roots = [root for root in map(self._project.source_root, targets) if root is not None]
        folders = dict.fromkeys(self._checkout / root for root in (*roots, self._project.directory))
        (self._site_packages() / "revision.pth").write_bytes(b"\n".join(map(os.fsencode, folders)))

    def _application_requirements(self) -> list[str]:
        stated = self._project.table("project")
        if "dependencies" in stated or "optional-dependencies" in stated:
            return ["--requirement=pyproject.toml", *(f"--extra={extra}" for extra in self._extras)]
        if requirements := poetry.requirements(self._project, self._extras):
            return ["--", *requirements]
        return ["--requirement=requirements.txt"] if self._project.has("requirements.txt") else []

    def _install(self, requirements: Sequence[str], after_sync: Sequence[str] = ()) -> None:
        """Follow the lock file. If an index that it names fails, take the same files from the configured ones."""
        named = locks.named_indexes(self._project)
        attempts: list[Callable[[], None]] = []
        if self._project.lock_file.endswith("uv.lock"):
            attempts.append(partial(self._sync, after_sync))
        attempts.append(partial(self._pip_install, requirements, named, with_hashes=bool(named)))
        if named and self._project.lock_file:
            attempts.append(partial(self._pip_install, requirements, [], with_hashes=True))
        _first_that_works(attempts)

    def _sync(self, then_install: Sequence[str]) -> None:
        options = ["--no-default-groups", "--no-editable", *(f"--extra={extra}" for extra in self._extras)]
        if then_install:
            options.append("--no-install-project")
        self._uv(["sync"], options, indexes.without_new_indexes(self._from_pip, locks.named_indexes(self._project)))
        if then_install:
            self._uv(["pip", "install"], ["--no-deps", *then_install], self._from_pip)

    def _pip_install(self, requirements: Sequence[str], extra_indexes: Sequence[str], *, with_hashes: bool) -> None:
        options = [f"--extra-index-url={url}" for url in extra_indexes]
        if pins := locks.constraints(self._project, with_hashes=with_hashes):
            file = self._venv.with_suffix(".txt")
            file.write_text("\n".join(pins), encoding="utf-8")
            options += ["--constraint", str(file)]
        self._uv(["pip", "install"], [*options, *requirements], self._from_pip)

    def _uv(self, command: Sequence[str], arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        env = {**variables, **self._cli.env, "UV_PROJECT_ENVIRONMENT": str(self._venv)}
        python = ["--python", str(environments.script_in(self._venv, "python"))]
        while True:
            try:
                return uv.run([*command, *python, *self._date_options(), *arguments], self._folder, env)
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

    def _site_packages(self) -> Path:
        return next(self._venv.glob("Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"))


def extras_for(project: Project, cli: Cli) -> tuple[str, ...]:
    """The extras of the policy, and those that the script itself declares."""
    return tuple(dict.fromkeys((*cli.extras, *project.extras_of(cli.script_name))))


def _first_that_works(attempts: Sequence[Callable[[], None]]) -> None:
    """Try each in turn. If all fail, the error is that of the first, which is the way that the project asks for."""
    try:
        attempts[0]()
    except uv.InstallError:
        for attempt in attempts[1:]:
            with suppress(uv.InstallError):
                return attempt()
        raise
