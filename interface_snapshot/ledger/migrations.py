"""The kinds of migration, and the two questions that each answers: which phase is this, and what do I excuse?"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.requiredness_change import RequirednessChange
from interface_snapshot.surface.tree import Surface

Migration = FlagRename | RequirednessChange | CommandMove | FlagExtraction
Phase = Literal["before", "after", "partial"]

KINDS: dict[str, type[Migration]] = {
    "flag_rename": FlagRename,
    "requiredness_change": RequirednessChange,
    "command_move": CommandMove,
    "flag_extraction": FlagExtraction,
}


class Grant(NamedTuple):
    """A migration that the lifecycle has authorized for this change."""

    migration: Migration
    phases: Mapping[str, Phase]  # Of each reference: "base" and, if there is one, "stable".
    merged: bool = False  # The merge-base already holds it as consumed.
    undone: bool = False  # This change reverts it.
    self_approved: bool = False


def phase(migration: Migration, surface: Surface | None) -> Phase:
    if surface is None:
        return "partial"
    observed = migration.observed(surface)
    if observed == migration.expected("before"):
        return "before"
    return "after" if observed == migration.expected("after") else "partial"
