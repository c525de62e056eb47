"""How one revision's program is run: its interpreter, its variables and its bounds."""

import os
import re
from pathlib import Path

from interface_snapshot.cache import digest
from interface_snapshot.confinement import processes
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.toolchains import toolchain_variables
from interface_snapshot.errors import Absent, CaptureError
from interface_snapshot.projects.downloads import download_dependencies
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.python.project import PROJECT_FILES, Project
from interface_snapshot.projects.sources import Cli
from interface_snapshot.projects.workspace import Workspace
from interface_snapshot.runner import launching, surroundings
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


def uses_python(cli: Cli, project: Project) -> bool:
    """Whether a revision needs a Python environment. A server with no command line may be in any language."""
    if cli.has_command_line:
        return cli.is_python
    return cli.environment == "current" or any(map(project.has, PROJECT_FILES))


class Launcher:
    """The ways to start one CLI at one revision. The checkout and the environment are made when first needed."""

    def __init__(self, workspace: Workspace, project: Project, cli: Cli, *, dated: bool, adapter: str) -> None:
        self._workspace = workspace
        self._project = project
        self._cli = cli
        self._dated = dated  # With the dependencies of the commit's date.
        self._adapter = adapter
        self._isolated = cli.environment == "isolated"
        self._is_python = uses_python(cli, project)

    def launch(self) -> Launch:
        """How the probe starts the program."""
        targets = self._targets()
        script = ""
        if self._isolated and self._project.may_compute_scripts:
            script = self._cli.script_name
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
            env=surroundings.policy_variables(self._cli),
            secrets=self._cli.pass_env,
            seconds=self._cli.timeout,
        )

    def tool_context(self) -> Context:
        """For a `command` or an MCP server: in the built project's folder, with the user's variables."""
        self._build()
        return self._tool_context(network=False)

    def _tool_context(self, *, network: bool) -> Context:
        directory = self._directory()
        bounds = self._bounds()._replace(network=network)
        folder = self._tools_folder()
        env = surroundings.tool_variables(folder, bounds) | self._python_variables()
        env |= surroundings.policy_variables(self._cli)
        return surroundings.scratch_context(folder, env, bounds)._replace(cwd=directory)

    def program(self, folder: Path) -> tuple[list[str], Context]:
        """The words that start the program as its users do, and a context in `folder` with pinned variables."""
        self._build()
        argv = self._executable() if self._cli.executable else self._console_script()
        env = surroundings.pinned_variables() | self._python_variables()
        bounds = self._bounds()
        if self._cli.executable:  # It may be `go run`, or a version manager's shim.
            tools = self._tools_folder()
            env |= toolchain_variables(tools / "home", bounds)
            bounds = bounds.with_writable(tools)
        else:  # It is started many times, and cannot keep its modules compiled beside their source.
            bytecode = launching.bytecode_folder(
                self._workspace.scratch, self._python(), str(self._workspace.checkout())
            )
            env |= {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""}
            bounds = bounds.with_writable(bytecode)
        return argv, surroundings.scratch_context(folder, env | surroundings.policy_variables(self._cli), bounds)

    def _build(self) -> None:
        """Run the policy's `build`, once at this revision. Like installing, it may use the network."""
        if not self._cli.build:
            return
        with self._workspace.lock:
            built = self._workspace.checkout().with_name(
                f"built-{digest(self._project.directory, self._cli.build, self._cli.env)[:8]}"
            )
            if built.exists():
                return
            what = f"`{' '.join(self._cli.build)}`"
            cwd, env, bounds = self._tool_context(network=True)
            seconds = max(self._cli.timeout, environments.INSTALL_SECONDS)
            done = processes.run(self._cli.build, cwd, env, seconds, what, bounds=bounds)
            if done.code:
                said = done.complaints or processes.last_lines(done.output)
                raise CaptureError(f"its build, {what}, exited with status {done.code}. {said}".strip())
            built.touch()

    def _tools_folder(self) -> Path:
        """The scratch folder that this project's tools share at this revision. Its first use fetches what they need."""
        checkout = self._workspace.checkout()
        folder = checkout.parent / f"tools-{digest(self._project.directory, self._is_python)[:8]}"
        with self._workspace.lock:
            if not folder.exists():
                if not self._is_python:
                    download_dependencies(self._directory(), checkout, self._cli.env)
                folder.mkdir()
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
        if self._isolated and self._cli.script_name:
            script = environments.script_in(Path(python).parents[1], self._cli.script_name)
            if script.exists():
                return [str(script)]
        if not targets:
            raise Absent(f"its environment has no {self._cli.script_name}")
        present = [target for target in targets if self._project.source_root(self._relative(target)) is not None]
        return [python, "-c", _CALL_TARGET, self._cli.name, (present or targets)[0]]

    def _directory(self) -> Path:
        if not self._project.exists:
            raise Absent(f"it has no directory {self._project.directory}")
        return self._workspace.checkout() / self._project.directory

    def _targets(self) -> list[str]:
        """The entry points to try, in order. A file's path is absolute."""
        project = self._project
        declared = project.scripts.get(self._cli.script_name)
        wanted = [declared] if declared else list(self._cli.targets)
        in_sources = [target for target in wanted if project.source_root(target) is not None]
        may_be_installed = self._isolated and bool(wanted or project.may_compute_scripts)
        if project.exists and not in_sources and not may_be_installed:
            raise Absent(f"{project.path('pyproject.toml')} declares no console script {self._cli.script_name}")
        directory = self._directory()
        targets = wanted if self._isolated else in_sources[:1]
        return [str(directory / target) if ".py:" in target else target for target in targets]

    def _relative(self, target: str) -> str:
        return target.removeprefix(f"{self._directory()}{os.sep}")

    def _python(self) -> str:
        if not self._isolated:
            return environments.interpreter(self._cli.python).executable
        venv = self._workspace.venv(self._project, self._cli, dated=self._dated)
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
        if not self._is_python:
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
        python = self._python() if self._is_python else ""
        return surroundings.revision_bounds(self._workspace, self._cli, self._directory(), python)
