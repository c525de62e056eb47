"""Match the constraint groups of two revisions of a tool, to find those that an old call can notice."""

from collections.abc import Mapping
from typing import NamedTuple

from interface_snapshot.schema.model import Group, Tool


class GroupChanges(NamedTuple):
    removed: list[Group]
    edited: list[tuple[Group, Group]]
    added: list[Group]  # Only those that an old call can violate.


def group_changes(old: Tool, new: Tool) -> GroupChanges:
    known = set(old.parameters) | {positional.name for positional in old.positionals}
    only_old = sorted(set(old.groups) - set(new.groups))
    only_new = sorted(set(new.groups) - set(old.groups))

    def successors(group: Group) -> list[Group]:
        return [later for later in only_new if _continues(group, later, known)]

    def predecessors(group: Group) -> list[Group]:
        return [earlier for earlier in only_old if _continues(earlier, group, known)]

    # If each side can be matched by itself, one matching serves both (Mendelsohn and Dulmage).
    lost = _unmatched({group: successors(group) for group in only_old})
    added = _unmatched({group: predecessors(group) for group in only_new if not _is_harmless(group, known)})
    removed, edited = [], []
    for group in lost:
        overlapping = [later for later in added if set(later.members) & set(group.members)]
        if overlapping:
            added.remove(overlapping[0])
            edited.append((group, overlapping[0]))
        else:
            removed.append(group)
    return GroupChanges(removed, edited, added)


def _continues(old: Group, new: Group, known: set[str]) -> bool:
    """Whether the new group is the old one, with further members that no old call can notice."""
    if old.kind != new.kind or not set(old.members) <= set(new.members):
        return False
    if old.kind == "mutually_exclusive":
        return known.isdisjoint(set(new.members) - set(old.members))
    return old.kind == "require_one_of"


def _is_harmless(new: Group, known: set[str]) -> bool:
    """Whether no old call can violate a wholly new group."""
    known_members = known.intersection(new.members)
    if new.kind == "mutually_exclusive":
        return len(known_members) <= 1
    return new.kind == "require_together" and not known_members


def _unmatched(partners: Mapping[Group, list[Group]]) -> list[Group]:
    """The groups that are left over when as many as possible get a partner of their own."""
    taken: dict[Group, Group] = {}

    def match(group: Group, tried: set[Group]) -> bool:
        for partner in sorted(partners[group], key=lambda partner: partner in taken):  # Free ones first.
            if partner not in tried:
                tried.add(partner)
                if partner not in taken or match(taken[partner], tried):
                    taken[partner] = group
                    return True
        return False

    return [group for group in partners if not match(group, set())]
