"""What every kind of migration answers: which phase is this surface in, and which findings do I excuse?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol, Self

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.entries import Defect, Record
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.requiredness_change import RequirednessChange
from interface_snapshot.ledger.states import Excuse, Side, Subject
from interface_snapshot.surface.tree import Surface

Phase = Literal["before", "after", "partial"]


class Migration(Record, Protocol):
    """A record that describes a surface before and after a change."""

    @classmethod
    def recognise(cls, finding: Finding, base: Surface, candidate: Surface, reason: str) -> Iterator[Self]:
        """The pending records of this kind that could explain a finding."""

    @property
    def paths(self) -> tuple[str, ...]:
        """The commands that it names, the legacy one first."""

    @property
    def subjects(self) -> Sequence[Subject]:
        """The flags and commands that no other record may touch."""

    def defects(self) -> Iterator[Defect]:
        """What is wrong with the record itself."""

    def expected(self, side: Side) -> dict[str, object]:
        """The recorded state of each subject, by the name that users know it by."""

    def observed(self, surface: Surface) -> dict[str, object]:
        """The states that a surface shows, in the same terms."""

    def objections(self, base: Surface, candidate: Surface, *, merged: bool) -> Iterator[str]:
        """What the change must mend, although every recorded state matches."""

    def excuses(self) -> set[Excuse]:
        """The findings that carrying it out causes."""

    def undo_excuses(self, base: Surface, candidate: Surface) -> set[Excuse]:
        """The findings that reverting it causes."""


KINDS: dict[str, type[Migration]] = {
    "flag_rename": FlagRename,
    "requiredness_change": RequirednessChange,
    "command_move": CommandMove,
    "flag_extraction": FlagExtraction,
}


class Grant(NamedTuple):
    """A migration that is authorized for this change."""

    migration: Migration
    phases: Mapping[str, Phase]  # Of each reference: "base" and, if there is one, "stable".
    merged: bool = False  # The merge-base already shows it carried out.
    undone: bool = False  # This change reverts it.
    self_approved: bool = False


def phase(migration: Migration, surface: Surface | None) -> Phase:
    if surface is None:
        return "partial"
    observed = migration.observed(surface)
    if observed == migration.expected("before"):
        return "before"
    if observed == migration.expected("after"):
        return "after"
    return "partial"
