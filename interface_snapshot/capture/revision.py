"""Capture one CLI at one revision. The checkout and the environment are made only if the cache has no answer."""

import functools
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Struct

from interface_snapshot import limits
from interface_snapshot.cache import capturer_version, digest
from interface_snapshot.confinement import processes
from interface_snapshot.errors import Absent, CaptureError
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.python.project import PROJECT_FILES, Project
from interface_snapshot.projects.sources import Cli, Places, Progress, SchemaSource
from interface_snapshot.projects.workspace import Workspace
from interface_snapshot.runner.contexts import Launcher, uses_python
from interface_snapshot.surface.model import FORMAT, Command, Snapshot
from interface_snapshot.surface.replays import Mentions, Replay, Trial

if TYPE_CHECKING:  # A cached check should not pay for importing this.
    from interface_snapshot.capture.probing import Answer

T = TypeVar("T")


class Captured(Struct):
    """A snapshot, with what decides whether its cached copy still holds."""

    snapshot: bytes
    places: Places = {}
    dated: bool = False  # It needed the dependencies of its commit date.
    borrowed: dict[str, int] = {}  # When each imported file from outside the revision was last changed.
    mentions: Mentions = {}
    gaps: Sequence[str] = ()  # Sentences for the report's notes, on what could not be observed.

    def serves(self, *, may_date: bool) -> bool:
        """Whether it is still good. What only old dependencies could capture never serves a candidate."""
        if self.dated and not may_date:
            return False
        return self.borrowed == _stamps(self.borrowed)


def _stamps(files: Iterable[str]) -> dict[str, int]:
    return {file: os.stat(file).st_mtime_ns for file in files if os.path.exists(file)}


def _project_among(projects: Sequence[Project]) -> Project:
    """The first that has packaging files, or else the first that exists."""
    packaged = [project for project in projects if any(map(project.has, PROJECT_FILES))]
    existing = [project for project in projects if project.exists]
    return (packaged or existing or projects)[0]


class RevisionCapture:
    """One CLI at one revision. `adapter` is the source text of the project's own adapter."""

    def __init__(
        self, workspace: Workspace, cli: Cli, *, adapter: str = "", progress: Progress = lambda _: None
    ) -> None:
        self.workspace = workspace
        self.cli = cli
        self.tree = workspace.tree
        self.project = _project_among([Project(self.tree, directory) for directory in cli.directories])
        self._adapter = adapter
        self._progress = progress
        self._dated = False
        self.mentions: Mentions = {}  # Known once `snapshot` has been asked for.

    @property
    def launcher(self) -> Launcher:
        """The ways to run this revision. Ask for `snapshot` first, which settles the dependencies that it needs."""
        return Launcher(self.workspace, self.project, self.cli, dated=self._dated, adapter=self._adapter)

    def snapshot(self) -> Captured:
        if self.cli.file:
            return Captured(self._with_package_settings(self._file(self.cli.file)))
        captured = self.cached(Captured, self._capture, "snapshot")
        self._dated = captured.dated
        self.mentions = captured.mentions
        return captured

    def catalog(self, source: SchemaSource) -> bytes:
        if source.file:
            return self._file(source.file)
        tool = self._tool(source.command or source.mcp)
        return self.cached(bytes, lambda: self._serve_catalog(source), "catalog", tool)

    def replay(self, trials: Sequence[Trial]) -> list[Replay]:
        """What the real parsers make of lines that share their variables."""

        def ask() -> list[Replay]:
            from interface_snapshot.capture import probing

            return probing.replay(self.launcher.launch(), self.workspace.scratch, trials)

        return self.cached(list[Replay], ask, "replay", trials)

    def _file(self, name: str) -> bytes:
        data = self.tree.read(self.project.path(name), limits.SNAPSHOT_BYTES)
        if data is None:
            raise Absent(f"it has no file {self.project.path(name)}")
        return data

    def _with_package_settings(self, snapshot: bytes) -> bytes:
        """The snapshot with what an oclif manifest leaves to package.json: its topic separator."""
        from interface_snapshot.surface.formats.oclif import with_topic_separator

        package = self.tree.read(self.project.path("package.json"), limits.SNAPSHOT_BYTES)
        return with_topic_separator(snapshot, package) if package else snapshot

    def _capture(self) -> Captured:
        if self.cli.command:
            return Captured(self._with_package_settings(self._output_of(self.cli.command)))
        if self.cli.executable:
            return Captured(encode_commands(self._commands_in_help()))
        try:
            answer = self._probe()
        except Absent:
            if declared := self.project.scripts.get(self.cli.script_name):
                raise CaptureError(f"its script names {declared}, which is missing") from None
            raise
        except CaptureError as error:
            if self._dated or not self.workspace.may_date or self.cli.environment != "isolated":
                raise
            self._dated = True
            try:
                return self._capture()
            except CaptureError:
                raise CaptureError(f"{error}\n{self._failed_retry()}") from None
        return Captured(
            encode_commands(answer.commands, answer.module_entries),
            self._in_repository(answer.places),
            self._dated,
            _stamps(answer.borrowed),
            answer.mentions,
            answer.gaps,
        )

    def _failed_retry(self) -> str:
        """What came of trying the dependencies of the commit's date."""
        if not self.workspace.undated:
            return "It fails with the dependencies of its commit date too"
        return (
            f"The index lists no upload date, or no release that old, for {', '.join(self.workspace.undated)}, so the "
            "dependencies of its commit date could not all be tried. Use an index that states upload times"
        )

    def _probe(self) -> "Answer":
        """A console script that shows no parser may start a program in another language, which has help."""
        # The probe's reader is slow to import, so that is done while the revision is installed.
        threading.Thread(target=import_module, args=("interface_snapshot.capture.probing",)).start()
        launch = self.launcher.launch()
        from interface_snapshot.capture import probing
        from interface_snapshot.capture.help.crawler import NoHelp

        try:
            return probing.describe(launch, self.workspace.scratch, self._progress)
        except NoHelp:
            with suppress(NoHelp):  # The probe's own error says more.
                return probing.Answer(self._commands_in_help())
            raise

    def _commands_in_help(self) -> tuple[Command, ...]:
        from interface_snapshot.capture.help import executables

        return executables.describe(
            self.cli.name,
            self.launcher.program,
            self.workspace.scratch,
            self.cli.timeout,
            project=self.workspace.checkout(),
            exclude=self.cli.exclude,
            progress=self._progress,
        )

    def _in_repository(self, places: Places) -> Places:
        """The places that lie in the revision, by its own paths. The probe names a file by its import path."""

        @functools.cache
        def file_of(name: str) -> str:
            module = name.removesuffix(".py").replace("/", ".")
            root = self.project.source_root(f"{module}:")
            return "" if root is None else f"{root}/{name}".lstrip("/")

        found: Places = {}
        for path, entries in places.items():
            found[path] = {key: (file_of(name), line) for key, (name, line) in entries.items() if file_of(name)}
        return found

    def _output_of(self, argv: Sequence[str]) -> bytes:
        what = f"`{' '.join(argv)}`"
        cwd, env, bounds = self.launcher.tool_context()
        done = processes.run(argv, cwd, env, self.cli.timeout, what, bounds=bounds)
        if done.code:
            raise CaptureError(f"{what} exited with status {done.code}. {done.complaints}".strip())
        return done.output

    def _serve_catalog(self, source: SchemaSource) -> bytes:
        from interface_snapshot.capture.mcp_tools import list_tools

        if source.command:
            return self._output_of(source.command)
        cwd, env, bounds = self.launcher.tool_context()
        return list_tools(source.mcp, cwd, env, self.cli.timeout, url=source.url, bounds=bounds)

    def cached(self, shape: type[T], make: Callable[[], T], *question: object) -> T:
        """The stored answer to a question about this revision, or else what `make` gives, which is then stored."""
        cache = self.workspace.cache
        if cache is None:
            return make()
        key = digest(capturer_version(), self.tree.commit, self.cli, self._adapter, self._surroundings(), question)
        if (stored := cache.get(key)) is not None:
            found = msgspec.msgpack.decode(stored, type=shape)
            if not isinstance(found, Captured) or found.serves(may_date=self.workspace.may_date):
                return found
        result = make()
        cache.put(key, msgspec.msgpack.encode(result))
        return result

    def _surroundings(self) -> object:
        """All that can change a capture, besides the commit and the policy."""
        if self.cli.command:
            return self._tool(self.cli.command)
        if self.cli.executable:
            return self._tool(self.cli.build or self.cli.executable)
        if not uses_python(self.cli, self.project):
            return None
        if self.cli.environment == "current":
            return environments.interpreter(self.cli.python).fingerprint()
        # Dependencies that no lock file pins move on, so such a capture is good for a day.
        day = "" if self.project.lock_file else time.strftime("%F")
        return (sys.version, sys.base_prefix, environments.index_settings(), day)

    @staticmethod
    def _tool(argv: Sequence[str]) -> object:
        """All that can change what another program prints: any variable, and whatever is installed today."""
        program = shutil.which(argv[0])
        env = {name: value for name, value in os.environ.items() if name not in ("_", "OLDPWD", "PWD", "SHLVL")}
        return (program and os.stat(program).st_mtime_ns, time.strftime("%F"), env)


def encode_commands(commands: Sequence[Command], module_entries: tuple[str, ...] | None = None) -> bytes:
    return msgspec.json.encode(Snapshot(format=FORMAT, module_entries=module_entries, commands=tuple(commands)))
