"""Notes on what a comparison could not see, because one of its snapshots does not know it."""

from collections.abc import Mapping

from interface_snapshot.surface.gaps import gaps
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface


def gap_notes(candidate: Surface | None, references: Mapping[str, Surface]) -> list[str]:
    """The candidate's gaps, and those of each reference that knows less than the candidate does."""
    if candidate is None:
        return []
    own = gaps(candidate.snapshot)
    roles_by_gap: dict[str, list[str]] = {}
    for role, reference in references.items():
        if _knows_less(reference, candidate):
            for gap in gaps(reference.snapshot):
                roles_by_gap.setdefault(gap, []).append(role)
    return own + [f"At {' and '.join(roles)}: {gap}" for gap, roles in roles_by_gap.items() if gap not in own]


def _knows_less(reference: Surface, candidate: Surface) -> bool:
    for old in reference.snapshot.commands:
        if old.from_help or old.unknown:
            new = candidate.commands.get(old.path)
            if new and _ignorance(old) > _ignorance(new):
                return True
    return False


def _ignorance(command: Command) -> int:
    if "flags" in command.unknown:
        return 2
    return 1 if command.from_help else 0
