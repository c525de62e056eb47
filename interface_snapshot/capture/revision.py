"""Capture one CLI at one revision. The checkout and the environment are made only if the cache has no answer.

The snapshot comes first, and settles two things that every later question depends on: what the program needs in order
to start, and which dependencies it got. Say a release has no lock file. Its snapshot is kept for a day, with "click
8.1". Its recorded tests are kept under that version. Tomorrow the release is installed again, and if it still gets
click 8.1, they still serve. If the candidate gets click 8.2 today, `is_outdated_beside` notices at once.
"""

import functools
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.cache import digest
from interface_snapshot.capture import conditions
from interface_snapshot.confinement import processes
from interface_snapshot.errors import Absent, AdapterError, CaptureError, UnknownRelease
from interface_snapshot.lines.parsed import Mentions
from interface_snapshot.projects.building import Installed
from interface_snapshot.projects.ecosystems import project_of
from interface_snapshot.projects.python.needs import Needs, missing_module, remedies
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.python.uv import InstallError, LayoutError
from interface_snapshot.projects.sources import Cli, Places, Progress, SchemaSource
from interface_snapshot.projects.tracked import beyond_the_commit
from interface_snapshot.projects.unread import differs_only_in
from interface_snapshot.projects.workspace import Workspace
from interface_snapshot.runner.bytecode import hand_on_bytecode
from interface_snapshot.runner.contexts import Launcher
from interface_snapshot.runner.secrets import without_secrets
from interface_snapshot.surface.model import FORMAT, Command, Snapshot

if TYPE_CHECKING:  # A cached check should not pay for importing this.
    from interface_snapshot.runner.runner import Runner

T = TypeVar("T")


class Captured(Struct):
    """A snapshot, with what decides whether its cached copy still holds."""

    snapshot: bytes
    places: Places = {}
    mentions: Mentions = {}
    routes: Sequence[tuple[tuple[str, ...], int]] = ()  # Which parsers a replayed line may pass.
    gaps: Sequence[str] = ()  # Sentences for the report's notes, on what could not be observed.
    needs: Needs = Needs()
    installed: Installed = Installed()
    scripts: tuple[str, ...] = ()  # All that installing its project gives.
    unread: tuple[str, ...] = ()  # The folders of its checkout that played no part in its install.
    borrowed: dict[str, int] = {}  # When each imported file from outside the revision was last changed.
    from_help: bool = False  # The probe cannot read it.
    unknown_release: str = ""  # Why no adapter could.
    absent: str = ""  # Why the revision has no such program.
    accidental: bool = False  # Some run failed by accident, so it is not stored.


class RevisionCapture:
    """One CLI at one revision."""

    def __init__(
        self,
        workspace: Workspace,
        cli: Cli,
        *,
        adapter: str = "",
        progress: Progress = lambda _: None,
        needs: Needs | None = None,
        from_help: bool = False,
        base: "RevisionCapture | None" = None,
    ) -> None:
        """`adapter` is the source text of the project's own adapter. Without `needs`, they are found by trying.

        The cached snapshot of `base` serves for a revision that differs from it only in what its install did not read.
        """
        self.workspace = workspace
        self.cli = cli
        self.tree = workspace.tree
        self.project = project_of(self.tree, cli)
        self.captured = Captured(b"", needs=needs or Needs(), from_help=from_help)  # Until `snapshot` is asked for.
        self._adapter = adapter
        self.progress = progress
        self._given_needs = needs
        self._from_help = from_help
        self._base = base
        self._is_renewed = False

    @property
    def launcher(self) -> Launcher:
        """The ways to run this revision. Ask for `snapshot` first, which settles the dependencies that it needs."""
        return self._launcher(self.captured.needs, from_help=self.captured.from_help)

    @functools.cached_property
    def runner(self) -> "Runner":
        """It runs lines at this revision. Ask for `snapshot` first."""
        from interface_snapshot.runner.runner import Program, Runner

        launcher = self.launcher
        launch = launcher.launch if self.is_python else None
        name = self.cli.script_name or self.cli.name
        program = Program(name, launcher.program, launch, self.workspace.checkout, self.cli.pass_env)
        return Runner(program, self.workspace.scratch)

    @property
    def is_python(self) -> bool:
        """Whether the probe can start it. Ask for `snapshot` first."""
        return self.cli.has_command_line and self.launcher.is_python

    @property
    def can_run(self) -> bool:
        """Whether the program itself is at hand, and not just a description of it."""
        return self.cli.has_command_line and not self.cli.command and not self.cli.file

    @property
    def mentions(self) -> Mentions:
        return self.captured.mentions

    def installed_digest(self) -> str:
        """The same at two revisions only if they install the same files and dependencies. "" if that is unknown."""
        return self.captured.installed.files

    def prepare(self) -> None:
        """Check out and install the revision, unless its snapshot is cached. The program is not started."""
        if not self.cli.file and self._stored_snapshot() is None:
            self.launcher.prepare()

    def snapshot(self) -> Captured:
        if self.cli.file:
            return Captured(self._with_package_settings(self._file(self.cli.file)))
        key = self._snapshot_key()

        def stored_or_new() -> Captured:
            captured = None if self._is_renewed else self._stored_snapshot()
            if captured is None:
                captured = self._capture()
                if not captured.accidental:
                    self._store(key, captured)
            return captured

        captured = self.workspace.once((key, self._given_needs, self._is_renewed), stored_or_new)
        if captured.absent:
            raise Absent(captured.absent)
        self.captured = captured
        return captured

    def _stored_snapshot(self) -> Captured | None:
        own = self._stored(Captured, self._snapshot_key(), self._still_serves)
        if own or not self._base:
            return own
        other = self._base._stored_snapshot()
        if other and self._still_serves(other) and differs_only_in(other.unread, self._base.tree, self.tree):
            return other
        return None

    def is_outdated_beside(self, other: "RevisionCapture") -> bool:
        """Whether an install would now give other dependencies than its cached snapshot had.

        Another revision vouches for them if it asks for the same, and has got the same versions.
        """
        own, theirs = self.captured.installed.dependencies, other.captured.installed.dependencies
        if self.project.lock_file or not own:
            return False
        has_same_versions = all(theirs.get(name, version) == version for name, version in own.items())
        if has_same_versions and self._requirements == other._requirements:
            return False
        question = ("installed", theirs, other._requirements, conditions.today())
        return self.cached(Installed, self.launcher.installed, *question).dependencies != own

    @property
    def _requirements(self) -> object:
        """What it asks an index for. Where no build says so, the files that may."""
        project = self.project
        declared = self.captured.installed.requirements
        return project.lock_file, declared or [project.text(name) for name in (*project.manifests, "requirements.txt")]

    def renew(self) -> None:
        """Have the next `snapshot` pass over the cache."""
        self._is_renewed = True

    def catalog(self, source: SchemaSource) -> bytes:
        if source.file:
            return self._file(source.file)
        return self.cached(bytes, lambda: self._serve_catalog(source), "catalog", source, conditions.today())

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

    def _launcher(self, needs: Needs, *, from_help: bool = False) -> Launcher:
        return Launcher(self.workspace, self.project, self.cli, needs, adapter=self._adapter, from_help=from_help)

    def _capture(self) -> Captured:
        if self.cli.command:
            return Captured(self._with_package_settings(self._output_of(self.cli.command)))
        try:
            return self._first_that_starts()
        except Absent as error:
            return Captured(b"", absent=str(error))

    def _first_that_starts(self) -> Captured:
        """Try the project as it is declared, and then with what it may need. The error is that of the first try."""
        attempts = [self._given_needs or Needs()]
        failures: dict[str, CaptureError] = {}
        has_tried_old_dependencies = False
        while attempts:
            needs = attempts.pop(0)
            has_tried_old_dependencies |= needs.dated
            try:
                return self._capture_with(needs)
            except CaptureError as error:
                if isinstance(error, Absent) and not failures:
                    raise
                cause = missing_module(str(error)) or str(error).partition("\n")[0]
                if cause not in failures:  # A remedy that changed nothing is not built upon.
                    failures[cause] = error
                    attempts[:0] = self._remedies(needs, error)
        first = next(iter(failures.values()))
        if has_tried_old_dependencies:
            kind = LayoutError if isinstance(first, LayoutError) else CaptureError
            raise kind(f"{first}\n{self._failed_retry()}")
        raise first

    def _remedies(self, tried: Needs, error: CaptureError) -> list[Needs]:
        from interface_snapshot.capture.help.crawler import NoHelp

        is_installed = isinstance(self.project, Project) and self.cli.is_python and self.cli.environment == "isolated"
        if self._given_needs is not None or not is_installed or isinstance(error, AdapterError):
            return []
        assert isinstance(self.project, Project)
        missing = "" if isinstance(error, InstallError) else missing_module(str(error))
        # A program may catch the failed import, and print advice in place of its help.
        with_extras = bool(missing) or (isinstance(error, NoHelp) and not tried.extras)
        return remedies(self.project, tried, missing, with_extras=with_extras, may_date=self.workspace.is_reference)

    def _capture_with(self, needs: Needs) -> Captured:
        launcher = self._launcher(needs, from_help=self._from_help)
        captured = self._from_parser(launcher) if launcher.is_python else self._from_its_help(launcher)
        captured = replace(captured, needs=needs, installed=launcher.installed(), scripts=launcher.own_scripts())
        return replace(captured, unread=launcher.unread_folders())

    def _failed_retry(self) -> str:
        """What came of trying the dependencies of the commit's date."""
        if not self.workspace.undated:
            return "It fails with the dependencies of its commit date too"
        return (
            f"The index lists no upload date, or no release that old, for {', '.join(self.workspace.undated)}, so the "
            "dependencies of its commit date could not all be tried. Use an index that states upload times"
        )

    def _from_parser(self, launcher: Launcher) -> Captured:
        # The probe's reader is slow to import, so that is done while the revision is installed.
        threading.Thread(target=import_module, args=("interface_snapshot.capture.probing",)).start()
        launch = launcher.launch()
        from interface_snapshot.capture import probing
        from interface_snapshot.capture.help.crawler import NoHelp

        if base := self._base:
            self.workspace.once("bytecode", lambda: hand_on_bytecode(base.workspace, launch.checkout))
        try:
            answer = probing.describe(launch, self.workspace.scratch, self.progress)
        except UnknownRelease as error:
            return replace(self._from_its_help(launcher), unknown_release=str(error))
        except NoHelp:  # It may start a program in another language, which has help.
            with suppress(NoHelp):  # The probe's own error says more.
                return self._from_its_help(launcher)
            raise
        except Absent:
            if launch.script:  # The installed script is not written in Python.
                return self._from_its_help(launcher)
            if self.cli.script_name in self.project.scripts:
                raise CaptureError(f"its script names {launch.targets[0]}, which is missing") from None
            raise
        return Captured(
            encode_commands(answer.commands, answer.module_entries),
            self._in_repository(answer.places),
            answer.mentions,
            answer.routes,
            answer.gaps,
            borrowed=conditions.stamps(answer.borrowed),
            accidental=answer.accidental,
        )

    def _from_its_help(self, launcher: Launcher) -> Captured:
        from interface_snapshot.capture.help import executables

        commands, gaps = executables.describe(
            self.cli.name,
            launcher.program,
            self.workspace.scratch,
            self.cli.timeout,
            project=self.workspace.checkout(),
            exclude=self.cli.exclude,
            secrets=self.cli.pass_env,
            progress=self.progress,
        )
        return Captured(encode_commands(commands), gaps=gaps, from_help=True)

    def _in_repository(self, places: Places) -> Places:
        """The places that lie in the revision, by its own paths. The probe names a file by its import path."""

        project = self.project
        assert isinstance(project, Project)

        @functools.cache
        def file_of(name: str) -> str:
            module = name.removesuffix(".py").replace("/", ".")
            root = project.source_root(f"{module}:")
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
        return without_secrets(done.output, self.cli.pass_env)

    def _serve_catalog(self, source: SchemaSource) -> bytes:
        from interface_snapshot.capture.mcp_tools import list_tools

        if source.command:
            return self._output_of(source.command)
        cwd, env, bounds = self.launcher.tool_context()
        return list_tools(
            source.mcp, cwd, env, self.cli.timeout, url=source.url, bounds=bounds, secrets=self.cli.pass_env
        )

    def cached(
        self, shape: type[T], make: Callable[[], T], *question: object, keep: Callable[[T], bool] = lambda _: True
    ) -> T:
        """The stored answer to a question about this revision, or else what `make` gives.

        That is stored unless `keep` says no, as it must for a run that failed by accident. The question must hold
        each key of the policy that it depends on, but for those that say how the program is started.
        """
        known = self.captured
        day = "" if known.snapshot else self._day()  # A snapshot has told which dependencies it gets.
        key = digest(self._identity, known.needs, known.from_help, known.installed, known.borrowed, day, question)

        def stored_or_new() -> T:
            answer = self._stored(shape, key)
            if answer is None:
                answer = make()
                if keep(answer):
                    self._store(key, answer)
            return answer

        return self.workspace.once(key, stored_or_new)

    @functools.cached_property
    def _identity(self) -> str:
        """A digest of the revision, the way to start it, and the machine."""
        cache = self.workspace.cache
        if cache is None:
            return digest(self.cli, self._adapter)
        checkout = self.workspace.once("beyond the commit", lambda: beyond_the_commit(self.tree))
        starting = conditions.of_cli(self.cli, self.project)
        return digest(cache.conditions, self.tree.commit, checkout, starting, self._adapter)

    def _snapshot_key(self) -> str:
        # A candidate that needs nothing more is captured as it will be once it is a reference.
        return digest(self._identity, self._given_needs or Needs(), self._from_help, self._day(), "snapshot")

    def _day(self) -> str:
        """Dependencies that no lock file pins move on."""
        return "" if self.project.lock_file or self.cli.environment == "current" else conditions.today()

    def _still_serves(self, captured: Captured) -> bool:
        """What only old dependencies could capture never serves a candidate."""
        if captured.needs.dated and not self.workspace.is_reference:
            return False
        if self._given_needs not in (None, captured.needs) and not captured.absent:
            return False
        return captured.borrowed == conditions.stamps(captured.borrowed)

    def _stored(self, shape: type[T], key: str, serves: Callable[[T], bool] = lambda _: True) -> T | None:
        stored = self.workspace.cache.get(key) if self.workspace.cache else None
        if stored is None:
            return None
        answer = msgspec.msgpack.decode(stored, type=shape)
        return answer if serves(answer) else None

    def _store(self, key: str, answer: object) -> None:
        if self.workspace.cache:
            self.workspace.cache.put(key, msgspec.msgpack.encode(answer))


def encode_commands(commands: Sequence[Command], module_entries: tuple[str, ...] | None = None) -> bytes:
    return msgspec.json.encode(Snapshot(format=FORMAT, module_entries=module_entries, commands=tuple(commands)))
