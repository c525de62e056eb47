"""Capture a CLI's revisions for the gate, and decide what it means when one lacks the CLI or cannot be captured."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.cache import Cache, cache_home
from interface_snapshot.capture import conditions
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.confinement import processes
from interface_snapshot.errors import Absent, AdapterError, CaptureError, GateError, InputError, LimitError, PolicyError
from interface_snapshot.gate.differences import View
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.discovery import scripts_of
from interface_snapshot.policy.file import read_policy
from interface_snapshot.policy.places import HIDDEN_FOLDER, POLICY, path_in
from interface_snapshot.projects.building import MissingToolchain
from interface_snapshot.projects.ecosystems import project_of
from interface_snapshot.projects.python.needs import Needs
from interface_snapshot.projects.python.uv import LayoutError
from interface_snapshot.projects.sources import Cli, Places, Progress, SchemaSource
from interface_snapshot.projects.workspace import Workspace
from interface_snapshot.runner.contexts import uses_python
from interface_snapshot.runner.secrets import without_secrets
from interface_snapshot.surface.exclusions import exclude
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.model import FORMAT, Command, Snapshot
from interface_snapshot.surface.tree import Surface

if TYPE_CHECKING:
    from interface_snapshot.gate.surfaces.catalogs import PublishedCatalog

FAILURES = (CaptureError, InputError, LimitError)
_MEND = (
    "Mend the program, or correct {table}. If a new release of a dependency broke it, bound that dependency or commit "
    "a lock file."
)
_SET_FOR_PYTHON = "If it needs another Python, extras, target or variables, set them in {table}."
_SET = "If it needs variables, or its own `build` and `executable`, set them in {table}."
_WITHDRAW = "If the release is broken for good, withdraw it with a tag named withdrawn/<its tag>."
_OPT_OUT = "With no policy, every program is gated; in a policy, only those that keep their table."


class CaptureFailed(CaptureError):
    """One CLI cannot be captured at one revision. The message adds the fix to the cause."""

    def __init__(self, subject: str, reason: str, fix: str, cause: GateError) -> None:
        self.failure = f"Cannot capture {subject}: {reason}."
        super().__init__(f"{self.failure}\n{fix}")
        self.reason = reason
        self.cause = cause
        self.code = cause.code


class CapturedCli(NamedTuple):
    """One CLI at one revision, in memory."""

    tree: CommitTree
    view: View
    capture: RevisionCapture
    places: Places
    whole: Snapshot | None = None  # Before the policy's exclusions.
    policy_tree: CommitTree | None = None  # It holds the files that the examples start with.


class Capturer:
    def __init__(
        self,
        scratch: Path,
        progress: Progress,
        policy_tree: CommitTree | None,
        *,
        use_cache: bool,
        with_schema: bool,
    ) -> None:
        """`policy_tree` holds the policy that the CLIs come from, and the files that it names. By default, each
        revision holds its own.
        """
        self.notes: list[str] = []
        self.policy_tree = policy_tree
        self.base: CommitTree | None = None  # A candidate that installs the same shares its cached snapshot.
        self._progress = progress
        self._scratch = scratch
        self._cache = Cache(cache_home() / "captures", conditions=conditions.of_machine()) if use_cache else None
        self._with_schema = with_schema
        self._reader = SnapshotReader()
        self._workspaces: dict[object, Workspace] = {}
        self._needs: dict[tuple[str, str], Needs] = {}  # What each CLI needed to start, by its name and the role.

    def under_policy_of(self, tree: CommitTree) -> "Capturer":
        """A capturer for another revision's policy, which shares the checkouts, environments and notes of this one."""
        other = copy(self)
        other.policy_tree = tree
        return other

    def note(self, sentence: str) -> None:
        """Tell the report, once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def prepare_candidate(self, tree: CommitTree, cli: Cli) -> None:
        """Install it ahead of its capture, which will report any failure."""
        with suppress(GateError):
            self._revision(tree, cli, is_reference=False).prepare()

    def candidate(self, tree: CommitTree, cli: Cli, *, may_be_absent: bool = False) -> CapturedCli:
        try:
            return self._capture(tree, cli, is_reference=False)
        except FAILURES as error:
            if isinstance(error, Absent) and may_be_absent:
                return CapturedCli(tree, View(), self._revision(tree, cli, is_reference=False), {})
            raise self._failure(error, cli, tree, "candidate") from None

    def reference(self, tree: CommitTree, cli: Cli, role: str, *, may_stand_in: bool = False) -> CapturedCli | None:
        """None where the CLI is new."""
        try:
            captured: CapturedCli | None = self._capture(tree, cli, is_reference=True)
        except FAILURES as error:
            captured = self._in_place_of(tree, cli, role, error, may_stand_in=may_stand_in)
        if captured:
            self._needs[cli.name, role] = captured.capture.captured.needs
        return captured

    def again(self, captured: CapturedCli, *, from_help: bool = False) -> CapturedCli:
        """The same CLI and revision: from its help, or else past the cache."""
        capture, is_reference = captured.capture, captured.capture.workspace.is_reference
        if from_help:
            capture = self._revision(captured.tree, capture.cli, is_reference=is_reference, from_help=True)
        else:
            capture.renew()
        try:
            return self._read(captured.tree, capture)
        except FAILURES as error:
            raise self._failure(error, capture.cli, captured.tree, "base" if is_reference else "candidate") from None

    def _in_place_of(
        self, tree: CommitTree, cli: Cli, role: str, error: GateError, *, may_stand_in: bool
    ) -> CapturedCli | None:
        """What serves where a reference's capture has failed."""
        # A command that prints the snapshot usually arrives with the policy, so earlier its failure is an absence.
        lacks_it = isinstance(error, Absent) or (cli.command and isinstance(error, CaptureError))
        if lacks_it and (captured := self._in_its_own_place(tree, cli)):
            return captured
        if lacks_it and not _own_entry(tree, cli):
            self.note(
                f"{cli.name} is new since {role} ({tree.label}), so it was not compared there: {_cause(error, cli)}."
            )
            return None
        if may_stand_in and not isinstance(error, MissingToolchain) and (stand_in := self._stand_in(tree, cli, error)):
            return stand_in
        raise self._failure(error, cli, tree, role) from None

    def _in_its_own_place(self, tree: CommitTree, cli: Cli) -> CapturedCli | None:
        """A reference may have the CLI where its own policy or packaging says, and not where today's policy does."""
        scripts = [script for script in scripts_of([tree]) if script.name == cli.name]
        for place in (_own_entry(tree, cli), *scripts):
            if place and place != cli:
                judged_alike = replace(
                    place,
                    adapter=cli.adapter,
                    exclude=cli.exclude,
                    schema=cli.schema,
                    docs=cli.docs,
                    example=cli.example,
                )
                with suppress(*FAILURES):
                    return self._capture(tree, judged_alike, is_reference=True)
        return None

    def _stand_in(self, base: CommitTree, cli: Cli, error: GateError) -> CapturedCli | None:
        cause = _cause(error, cli).partition("\n")[0]
        for ancestor in base.ancestors():
            with suppress(*FAILURES):
                captured = self._capture(ancestor, cli, is_reference=True)
                note = f"{cli.name} cannot be captured at the merge-base ({cause}), so {ancestor.label} stands in."
                self.notes.append(note)
                return captured
        return None

    def _revision(self, tree: CommitTree, cli: Cli, *, is_reference: bool, from_help: bool = False) -> RevisionCapture:
        fresh = Workspace(tree, self._scratch, self._cache, is_reference=is_reference)
        workspace = self._workspaces.setdefault((tree.commit, tree.immutable, is_reference), fresh)
        adapter = _adapter_source(self.policy_tree or tree, cli)
        needs = None if is_reference else self._needs_of_references(cli)
        base = None
        if self.base and not is_reference:
            base = self._revision(self.base, cli, is_reference=True, from_help=from_help)
        return RevisionCapture(
            workspace, cli, adapter=adapter, progress=self._progress, needs=needs, from_help=from_help, base=base
        )

    def _needs_of_references(self, cli: Cli) -> Needs | None:
        """A candidate gets what its reference needed, and no more: to need a new extra is to break its users."""
        for role in ("base", "stable"):
            if (cli.name, role) in self._needs:
                return replace(self._needs[cli.name, role], dated=False)
        return None

    def _capture(self, tree: CommitTree, cli: Cli, *, is_reference: bool) -> CapturedCli:
        return self._read(tree, self._revision(tree, cli, is_reference=is_reference))

    def _read(self, tree: CommitTree, capture: RevisionCapture) -> CapturedCli:
        cli, is_reference = capture.cli, capture.workspace.is_reference
        self._progress(f"Capturing {cli.name} at {tree.label}")
        whole, places = self._snapshot(capture)
        surface = Surface(exclude(whole, cli.exclude))
        if cli.name not in (surface.root.path, *surface.root.aliases):
            raise InputError(f"its root command is {surface.root.path}, but the policy calls it {cli.name}")
        catalog = None
        if cli.schema and self._with_schema:
            catalog = self._catalog(capture, tree, surface, cli.schema, is_reference=is_reference)
        return CapturedCli(tree, View(surface, catalog), capture, places, whole, self.policy_tree or tree)

    def _snapshot(self, capture: RevisionCapture) -> tuple[Snapshot, Places]:
        cli, label = capture.cli, capture.tree.label
        if not cli.has_command_line:
            return Snapshot(format=FORMAT, commands=(Command(cli.name),)), {}
        captured = capture.snapshot()
        for gap in captured.gaps:
            self.note(gap)
        if captured.needs.dated:
            self.note(f"{cli.name} at {label} was captured with the dependencies of its commit date.")
        for extra in captured.needs.extras:
            self.note(f"{cli.name} does not start without the extra `{extra}`, so that was installed.")
        for requirement in captured.needs.requirements:
            self.note(f"{cli.name} imports `{requirement}` without declaring it, so that was installed.")
        if captured.unknown_release:
            self.note(
                f"{cli.name} was read from its help at every revision, which shows less: {captured.unknown_release}. "
                "Upgrade interface-snapshot, or use a release that docs/snapshots.md lists."
            )
        source = f"{cli.file or 'the snapshot'} at {label}"
        return self._reader.read(captured.snapshot, source, cli.name), captured.places

    def _catalog(
        self, capture: RevisionCapture, tree: CommitTree, surface: Surface, source: SchemaSource, *, is_reference: bool
    ) -> "PublishedCatalog | None":
        from interface_snapshot.gate.surfaces.catalogs import PublishedCatalog

        try:
            # A release from before the overlay was written borrows the policy's.
            return PublishedCatalog(capture, tree, surface, source, self.policy_tree if is_reference else None)
        except CaptureError as error:
            own = _own_entry(tree, capture.cli)
            if not is_reference or (own and own.schema == source):
                raise CaptureError(f"its Schema cannot be read: {error}") from None
        if own and own.schema and not own.schema.derived and not source.derived:  # The source has moved since.
            return self._catalog(RevisionCapture(capture.workspace, own), tree, surface, own.schema, is_reference=True)
        self.notes.append(f"The Schema of {capture.cli.name} is new since {tree.label}, so it was not compared there.")
        return None

    def _failure(self, error: GateError, cli: Cli, tree: CommitTree, role: str) -> CaptureFailed:
        subject = f"{cli.name} at {tree.label} ({role})"
        return CaptureFailed(subject, _cause(error, cli), self._fix_for(error, cli, tree, role), error)

    def _fix_for(self, error: GateError, cli: Cli, tree: CommitTree, role: str) -> str:
        owner = self.policy_tree or tree
        if isinstance(error, AdapterError):
            return f"Mend {cli.adapter} as {owner.label} has it. docs/adapters.md describes the protocol."
        if isinstance(error, LayoutError) and POLICY in tree.files():
            return f"setuptools may take policy/ and ledgers/ for packages. If so, move both into {HIDDEN_FOLDER}."
        if isinstance(error, MissingToolchain):
            return "In CI, set the toolchain up in a step before the gate's."
        sentences = [_MEND]
        if role != "candidate":
            sentences = [_SET_FOR_PYTHON if _is_python(tree, cli) else _SET]
        if role == "stable":
            sentences.append(_WITHDRAW)
        policy = path_in(owner, POLICY)
        table = f"its [[cli]] table in {policy}"
        if policy not in owner.files():
            table += " (`interface-snapshot init` writes one)"
            sentences.append(_OPT_OUT)
        return " ".join(sentences).format(table=table)


@contextmanager
def capturer(
    progress: Progress,
    policy_tree: CommitTree | None = None,
    *,
    use_cache: bool = True,
    with_schema: bool = True,
) -> Iterator[Capturer]:
    with processes.scratch_folder() as scratch:
        yield Capturer(scratch, progress, policy_tree, use_cache=use_cache, with_schema=with_schema)


def _cause(error: GateError, cli: Cli) -> str:
    """An error's message, which may quote what a build or the program printed."""
    return os.fsdecode(without_secrets(os.fsencode(str(error)), cli.pass_env)).rstrip(".")


def _is_python(tree: CommitTree, cli: Cli) -> bool:
    try:
        return uses_python(cli, project_of(tree, cli))
    except FAILURES:  # A manifest cannot be read.
        return False


def _adapter_source(tree: CommitTree, cli: Cli) -> str:
    """The text of the project's own adapter, or ""."""
    if not cli.adapter:
        return ""
    source = tree.read(cli.adapter, limits.LEDGER_BYTES)
    if source is None:
        raise PolicyError(
            f"{tree.label} has no adapter {cli.adapter}. Restore it, or correct `adapter` in "
            f"{path_in(tree, POLICY)}; its path starts at the repository's root."
        )
    try:
        return source.decode("utf-8-sig")
    except UnicodeError as error:
        raise PolicyError(f"{cli.adapter} at {tree.label}: {error}. Save it in UTF-8.") from None


def _own_entry(tree: CommitTree, cli: Cli) -> Cli | None:
    """How the revision's own policy lists the CLI, if it does."""
    try:
        policy = read_policy(tree)
    except PolicyError:
        return cli  # An unreadable policy may well list it.
    return policy.entry(cli.name) if policy else None
