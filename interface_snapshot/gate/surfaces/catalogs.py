"""A revision's tool catalog, from whichever source the policy declares."""

from collections.abc import Sequence

from interface_snapshot import limits
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.errors import Absent
from interface_snapshot.gate.receipts import moves_ever_made
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.migrations import Grant
from interface_snapshot.projects.sources import SchemaSource
from interface_snapshot.schema.catalog import Catalog, read_catalog
from interface_snapshot.schema.derived import derive_catalog
from interface_snapshot.surface.tree import Surface


class PublishedCatalog:
    """Everything is read at once, since a reference must be in memory before the candidate runs."""

    def __init__(
        self,
        capture: RevisionCapture,
        tree: CommitTree,
        surface: Surface,
        source: SchemaSource,
        lender: CommitTree | None = None,
    ) -> None:
        self._surface = surface
        self._derived = source.derived
        self._name = f"{source.file or source.overlay or 'the catalog'} at {tree.label}"
        self._overlay = tree.read(source.overlay, limits.LEDGER_BYTES) if source.overlay else None
        self._borrowed = bool(source.overlay) and self._overlay is None
        if self._borrowed and lender:
            self._overlay = lender.read(source.overlay, limits.LEDGER_BYTES)
        if source.overlay and self._overlay is None:
            raise Absent(f"it has no file {source.overlay}")
        self._moves = moves_ever_made(tree) if source.derived else ()
        self.json = self._derive(self._moves) if source.derived else capture.catalog(source)
        self._read = {self._moves: read_catalog(self.json, self._name)}

    def __call__(self, grants: Sequence[Grant]) -> Catalog:
        """The catalog once these grants are on record too, as `ledger propose` needs to foresee."""
        granted = (g.migration for g in grants if self._derived and isinstance(g.migration, CommandMove))
        known = {move.key for move in self._moves}
        moves = (*self._moves, *(move for move in granted if move.key not in known))
        if moves not in self._read:
            self._read[moves] = read_catalog(self._derive(moves), self._name)
        return self._read[moves]

    def _derive(self, moves: Sequence[CommandMove]) -> bytes:
        return derive_catalog(self._surface, self._overlay, self._name, moves, borrowed=self._borrowed)
