"""Capture a CLI's revisions for the gate, and decide what it means when one lacks the CLI or cannot be captured."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec.structs import replace

from interface_snapshot.capture import processes
from interface_snapshot.capture.cache import Cache, cache_home
from interface_snapshot.capture.probing import Absent, Places
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.capture.sources import Cli, Progress, SchemaSource
from interface_snapshot.capture.workspace import Workspace
from interface_snapshot.errors import CaptureError, GateError, InputError, LimitError, PolicyError
from interface_snapshot.gate.case import View
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.discovery import scripts_of
from interface_snapshot.policy.file import POLICY, read_policy
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface, exclude

if TYPE_CHECKING:
    from interface_snapshot.gate.catalogs import PublishedCatalog

T = TypeVar("T")

_FAILURES = (CaptureError, InputError, LimitError)
_TABLE = f"its [[cli]] table in {POLICY} (`interface-snapshot init` writes one)"
_OPT_OUT = " With no policy, every script is gated; in a policy, only those that keep their table."
_FIXES = {
    "candidate": f"Mend the program, or correct {_TABLE}. If a new release of a dependency broke it, bound that "
    "dependency or commit a lock file.",
    "base": f"If it needs another Python, extras or variables, set them in {_TABLE}.",
    "stable": f"If it needs another Python, extras or target, set them in {_TABLE}. If the release is broken for good, "
    "withdraw it with a tag named withdrawn/<its tag>.",
}


class Taken(NamedTuple):
    """One CLI at one revision, in memory."""

    tree: CommitTree
    view: View
    capture: RevisionCapture
    places: Places


class Capturer:
    def __init__(self, scratch: Path, progress: Progress, *, use_cache: bool, with_schema: bool) -> None:
        self.notes: list[str] = []
        self.progress = progress
        self.overlay_lender: CommitTree | None = None  # For a release from before the overlay was written.
        self._scratch = scratch
        self._cache = Cache(cache_home() / "captures") if use_cache else None
        self._with_schema = with_schema
        self._reader = SnapshotReader()
        self._workspaces: dict[object, Workspace] = {}

    def candidate(self, tree: CommitTree, cli: Cli, *, may_be_absent: bool = False) -> Taken:
        try:
            return self._take(tree, cli, is_reference=False)
        except _FAILURES as error:
            if isinstance(error, Absent) and may_be_absent:
                return Taken(tree, View(), self._capture(tree, cli, is_reference=False), {})
            raise _failure(error, cli, tree, "candidate") from None

    def reference(self, tree: CommitTree, cli: Cli, role: str, *, may_stand_in: bool = False) -> Taken | None:
        """None where the CLI is new."""
        try:
            return self._take(tree, cli, is_reference=True)
        except _FAILURES as error:
            # A command that prints the snapshot usually arrives with the policy, so earlier its failure is an absence.
            lacks_it = isinstance(error, Absent) or (cli.command and isinstance(error, CaptureError))
            if lacks_it and (taken := self._in_its_own_place(tree, cli)):
                return taken
            if lacks_it and not _own_entry(tree, cli):
                self.notes.append(
                    f"{cli.name} is new since {role} ({tree.label}), so it was not compared there: {error}."
                )
                return None
            if may_stand_in and (stand_in := self._stand_in(tree, cli, error)):
                return stand_in
            raise _failure(error, cli, tree, role) from None

    def _in_its_own_place(self, tree: CommitTree, cli: Cli) -> Taken | None:
        """A reference may have the CLI where its own policy or packaging says, and not where today's policy does."""
        for place in (_own_entry(tree, cli), *(script for script in scripts_of([tree]) if script.name == cli.name)):
            if place and place != cli:
                with suppress(*_FAILURES):
                    return self._take(tree, replace(place, exclude=cli.exclude, schema=cli.schema), is_reference=True)
        return None

    def _stand_in(self, base: CommitTree, cli: Cli, error: GateError) -> Taken | None:
        for ancestor in base.ancestors():
            with suppress(*_FAILURES):
                taken = self._take(ancestor, cli, is_reference=True)
                cause = str(error).partition("\n")[0]
                self.notes.append(
                    f"{cli.name} cannot be captured at the merge-base ({cause}), so {ancestor.label} stands in."
                )
                return taken
        return None

    def _capture(self, tree: CommitTree, cli: Cli, *, is_reference: bool) -> RevisionCapture:
        fresh = Workspace(tree, self._scratch, self._cache, may_date=is_reference)
        return RevisionCapture(self._workspaces.setdefault((tree.commit, tree.immutable, is_reference), fresh), cli)

    def _take(self, tree: CommitTree, cli: Cli, *, is_reference: bool) -> Taken:
        self.progress(f"Capturing {cli.name} at {tree.label}")
        capture = self._capture(tree, cli, is_reference=is_reference)
        with capture.workspace.lock:  # Where base and stable are one commit, the second finds the first's work.
            captured = capture.snapshot()
        if captured.dated:
            self.notes.append(f"{cli.name} at {tree.label} was captured with the dependencies of its commit date.")
        snapshot = self._reader.read(captured.snapshot, f"{cli.file or 'the snapshot'} at {tree.label}", cli.name)
        surface = Surface(exclude(snapshot, cli.exclude))
        if cli.name not in (surface.root.path, *surface.root.aliases):
            raise InputError(f"its root command is {surface.root.path}, but the policy calls it {cli.name}")
        source = cli.schema if self._with_schema else None
        catalog = self._catalog(capture, tree, surface, source, is_reference=is_reference) if source else None
        return Taken(tree, View(surface, catalog), capture, captured.places)

    def _catalog(
        self, capture: RevisionCapture, tree: CommitTree, surface: Surface, source: SchemaSource, *, is_reference: bool
    ) -> "PublishedCatalog | None":
        from interface_snapshot.gate.catalogs import PublishedCatalog

        try:
            return PublishedCatalog(capture, tree, surface, source, self.overlay_lender if is_reference else None)
        except CaptureError as error:
            own = _own_entry(tree, capture.cli)
            if not is_reference or (own and own.schema == source):
                raise CaptureError(f"its Schema cannot be read: {error}") from None
        if own and own.schema and not own.schema.derived and not source.derived:  # The source has moved since.
            return self._catalog(RevisionCapture(capture.workspace, own), tree, surface, own.schema, is_reference=True)
        self.notes.append(f"The Schema of {capture.cli.name} is new since {tree.label}, so it was not compared there.")
        return None


@contextmanager
def capturer(progress: Progress, *, use_cache: bool = True, with_schema: bool = True) -> Iterator[Capturer]:
    with processes.scratch_folder() as scratch:
        yield Capturer(scratch, progress, use_cache=use_cache, with_schema=with_schema)


def in_parallel(jobs: Sequence[Callable[[], T]]) -> list[T]:
    with ThreadPoolExecutor(max_workers=4) as pool:
        try:
            return [future.result() for future in [pool.submit(job) for job in jobs]]
        except KeyboardInterrupt:
            processes.interrupt()
            raise


def _own_entry(tree: CommitTree, cli: Cli) -> Cli | None:
    try:
        policy = read_policy(tree)
    except PolicyError:
        return cli  # An unreadable policy may well list it.
    return policy.entry(cli.name) if policy else None


def _failure(error: GateError, cli: Cli, tree: CommitTree, role: str) -> GateError:
    kind = CaptureError if isinstance(error, CaptureError) else type(error)
    fix = _FIXES[role] + _OPT_OUT * (POLICY not in tree.files())
    return kind(f"Cannot capture {cli.name} at {tree.label} ({role}): {str(error).rstrip('.')}.\n{fix}")
