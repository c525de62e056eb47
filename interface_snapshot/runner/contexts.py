"""How one revision's program is run: its interpreter, its variables and its bounds."""

import os
import re
from pathlib import Path

from interface_snapshot.cache import digest
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.installing import run_installer
from interface_snapshot.confinement.toolchains import toolchain_variables
from interface_snapshot.errors import Absent, CaptureError
from interface_snapshot.projects.base import BaseProject
from interface_snapshot.projects.building import BuiltProject, Installed, what_it_said
from interface_snapshot.projects.downloads import download_dependencies
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.python.needs import Needs
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.python.uv import InstallError
from interface_snapshot.projects.sources import Cli
from interface_snapshot.projects.tracked import tracked_digest
from interface_snapshot.projects.unread import unread_folders
from interface_snapshot.projects.workspace import Workspace
from interface_snapshot.runner import surroundings
from interface_snapshot.runner.bytecode import bytecode_folder
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.surroundings import Context

# What a console script does, for a target that has none installed. The arguments are the name, the target and the line.
_CALL_TARGET = """import functools, importlib, os, sys
_, name, target, *line = sys.argv
sys.argv = [name, *line]
del sys.path[0]
module, _, attribute = target.rpartition(":")
if module.endswith(".py"):
    sys.path.insert(0, os.path.dirname(module))
    module = os.path.basename(module)[:-3]
sys.exit(functools.reduce(getattr, attribute.split("."), importlib.import_module(module))())"""


def uses_python(cli: Cli, project: BaseProject) -> bool:
    """Whether a revision needs a Python environment. A server with no command line may be in any language."""
    if cli.has_command_line:
        return cli.is_python and isinstance(project, Project)
    return cli.environment == "current" or bool(project.manifest)


class Launcher:
    """The ways to start one CLI at one revision. The checkout and the environment are made when first needed."""

    def __init__(
        self, workspace: Workspace, project: BaseProject, cli: Cli, needs: Needs, *, adapter: str, from_help: bool
    ) -> None:
        """With `from_help`, a program that Python installs is treated as any executable."""
        self._workspace = workspace
        self._project = project if isinstance(project, Project) else Project(project.tree, project.directory)
        self._built = project if cli.is_python and isinstance(project, BuiltProject) else None
        self._cli = cli
        self._needs = needs
        self._adapter = adapter
        self._isolated = cli.environment == "isolated"
        self._has_python = uses_python(cli, project)
        self.is_python = self._has_python and not from_help  # Whether `launch` applies.

    def prepare(self) -> None:
        """Do what can go on beside other revisions' work. A compiler waits, to reuse what a reference has compiled."""
        self._directory()
        if self._built and not self._built.is_compiled:
            self._workspace.built(self._built, self._cli)
        elif self._has_python and self._isolated:
            self._python()

    def installed(self) -> Installed:
        """What the program consists of."""
        if self._built:
            return self._workspace.built(self._built, self._cli).installed
        dependencies: dict[str, str] = {}
        if self._has_python and self._isolated:
            contents = self._workspace.contents(self._project, self._cli, self._needs)
            if not contents.is_application:
                return contents.installed
            dependencies = contents.installed.dependencies
        return Installed(tracked_digest(self._workspace.tree, self._project.directory, dependencies), dependencies)

    def own_scripts(self) -> tuple[str, ...]:
        """The scripts that installing its Python project gives."""
        if not self._has_python or not self._isolated:
            return ()
        return self._workspace.contents(self._project, self._cli, self._needs).own_scripts

    def unread_folders(self) -> tuple[str, ...]:
        """Those of the checkout that nothing has read so far. None for a program that may run from its checkout."""
        if self._cli.script_name not in self.own_scripts() or self._cli.build:
            return ()
        return unread_folders(self._workspace.checkout(), self._project)

    def launch(self) -> Launch:
        """How the probe starts the program."""
        targets = self._targets()
        script = "" if targets else self._cli.script_name
        return Launch(
            self._python(),
            self._cli.name,
            script=script,
            targets=targets,
            paths=self._source_paths(),
            checkout=str(self._workspace.checkout()),
            repository=str(self._workspace.tree.repository),
            adapter=self._adapter,
            bounds=self._bounds(),
            exclude=self._cli.exclude,
            env=self._cli.variables(),
            secrets=self._cli.pass_env,
            seconds=self._cli.timeout,
        )

    def tool_context(self) -> Context:
        """For a `command` or an MCP server: in the built project's folder, with the user's variables."""
        self._build()
        directory = self._directory()
        bounds = self._bounds()
        folder = self._tools_folder()
        env = surroundings.tool_variables(folder, bounds) | self._python_variables()
        env |= self._cli.variables()
        return surroundings.scratch_context(folder, env, bounds)._replace(cwd=directory)

    def program(self, folder: Path) -> tuple[list[str], Context]:
        """The words that start the program as its users do, and a context in `folder` with pinned variables."""
        self._build()
        argv = self._argv()
        env = surroundings.pinned_variables() | self._python_variables()
        bounds = self._bounds()
        if not self._has_python:  # It may be `go run`, or a version manager's shim.
            tools = self._tools_folder()
            env |= toolchain_variables(tools / "home", bounds)
            bounds = bounds.with_writable(tools)
        else:  # It is started many times, and cannot keep its modules compiled beside their source.
            bytecode = bytecode_folder(self._workspace.scratch, str(self._workspace.checkout()), self._cli.pass_env)
            env |= {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""}
            bounds = bounds.with_writable(bytecode)
        return argv, surroundings.scratch_context(folder, env | self._cli.variables(), bounds)

    def _argv(self) -> list[str]:
        if self._built:
            return self._workspace.built(self._built, self._cli).argv
        if self._cli.executable:
            return self._executable()
        return self._console_script()

    def _build(self) -> None:
        """Build the project, once at this revision: as the policy's `build` says, or else as its manifest does."""
        if self._cli.build:
            self._workspace.once(("build", self._project.directory, self._cli.build, self._cli.env), self._run_build)
        elif self._built:
            self._workspace.built(self._built, self._cli)

    def _run_build(self) -> None:
        what = f"`{' '.join(self._cli.build)}`"
        home = self._tools_folder() / "home"  # A later `command` finds there what the build has left.
        done = run_installer(
            self._cli.build,
            self._directory(),
            {"HOME": str(home)} | self._python_variables() | self._cli.variables(),
            what,
            writable=[*self._bounds().writable, home],
            readable=self._bounds().readable,
            repository=self._workspace.tree.repository,
        )
        if done.code:
            raise CaptureError(f"its build, {what}, exited with status {done.code}. {what_it_said(done)}".strip())

    def _tools_folder(self) -> Path:
        """The scratch folder that this project's tools share at this revision. Its first use fetches what they need."""
        checkout = self._workspace.checkout()
        folder = checkout.parent / f"tools-{digest(self._project.directory, self._has_python)[:8]}"

        def make() -> None:
            if not self._has_python and not self._built:
                download_dependencies(self._directory(), checkout, self._workspace.tree.repository, self._cli.env)
            folder.mkdir()

        self._workspace.once(folder.name, make)
        return folder

    def _executable(self) -> list[str]:
        """The policy's `executable`, with each word that names a file of the checkout made absolute."""
        directory = self._directory()
        for word in self._cli.executable:
            is_path = "/" in word and re.fullmatch(r"[\w.][\w./-]*", word)
            if is_path and not os.path.exists(directory / word):
                raise Absent(f"it has no file {self._project.path(word)}, which `executable` names")
        return [str(directory / word) if os.path.isfile(directory / word) else word for word in self._cli.executable]

    def _console_script(self) -> list[str]:
        targets = self._targets()
        python = self._python()
        if script := self._installed_script():
            return [str(script)]
        present = [target for target in targets if self._project.source_root(self._relative(target)) is not None]
        return [python, "-c", _CALL_TARGET, self._cli.name, (present or targets)[0]]

    def _directory(self) -> Path:
        if not self._project.exists:
            raise Absent(f"it has no directory {self._project.directory}")
        return self._workspace.checkout() / self._project.directory

    def _installed_script(self) -> Path | None:
        if not self._isolated or not self._cli.script_name:
            return None
        script = environments.script_in(Path(self._python()).parents[1], self._cli.script_name)
        return script if script.is_file() else None

    def _targets(self) -> list[str]:
        """The entry points to try, in order. None for a script that is no entry point. A file's path is absolute."""
        project, name = self._project, self._cli.script_name
        declared = project.scripts.get(name)
        wanted = [declared] if declared else list(self._cli.targets)
        if not self._isolated:
            wanted = [target for target in wanted if project.source_root(target) is not None][:1]
        elif project.is_package is not False and project.exists:
            try:
                contents = self._workspace.contents(project, self._cli, self._needs)
            except InstallError:
                if wanted or project.may_compute_scripts:
                    raise
                raise Absent(f"{project.manifest} declares no console script {name}") from None
            if self._installed_script():
                return [contents.entry_points[name]] if name in contents.entry_points else []
            if not contents.is_application and not self._cli.targets:
                raise Absent(f"installing {project.manifest} gives no console script {name}")
            if not contents.is_application:
                wanted = list(self._cli.targets)
        directory = self._directory()
        if not wanted and not project.manifest:
            raise Absent(f"it has no manifest in {project.directory} that declares a program {name}")
        if not wanted:
            raise Absent(f"{project.manifest} declares no console script {name}")
        return [str(directory / target) if ".py:" in target else target for target in wanted]

    def _relative(self, target: str) -> str:
        return target.removeprefix(f"{self._directory()}{os.sep}")

    def _python(self) -> str:
        if not self._isolated:
            return environments.interpreter(self._cli.python).executable
        venv = self._workspace.venv(self._project, self._cli, self._needs)
        return str(environments.script_in(venv, "python"))

    def _source_paths(self) -> list[str]:
        """The folder of the checkout that the program is imported from, unless it is installed."""
        if self._isolated:
            return []
        declared = self._project.scripts.get(self._cli.script_name)
        for target in filter(None, (declared, *self._cli.targets)):
            root = self._project.source_root(target)
            if root is not None:
                return [str(self._workspace.checkout() / root)]
        return [str(self._workspace.checkout() / self._project.directory)]

    def _python_variables(self) -> dict[str, str]:
        """The variables by which `python` is this revision's interpreter, and imports this revision."""
        if not self._has_python:
            return {}
        import_path = self._source_paths()
        if not self._isolated:
            import_path += self._moved_to_checkout(environments.interpreter(self._cli.python).path)
        return {"PATH": surroundings.path_with(self._python()), "PYTHONPATH": os.pathsep.join(import_path)}

    def _moved_to_checkout(self, interpreter_path: list[str]) -> list[str]:
        """PYTHONPATH and the editable installs of this repository, with its folders taken from the revision."""
        repository = self._workspace.tree.repository
        inherited = surroundings.inherited_import_path()
        moved = []
        for entry in dict.fromkeys([*inherited, *interpreter_path]):
            real = Path(entry).resolve()
            if real.is_relative_to(repository) and "site-packages" not in entry:
                moved.append(str(self._workspace.checkout() / real.relative_to(repository)))
            elif entry in inherited:
                moved.append(entry)
        return moved

    def _bounds(self) -> Bounds:
        python = self._python() if self._has_python else ""
        return surroundings.revision_bounds(self._workspace, self._cli, self._directory(), python)
