"""Rules for a tool's constraint groups. Their order never matters."""

from collections.abc import Iterator, Mapping

import msgspec

from interface_snapshot.schema import rules
from interface_snapshot.schema.changes import Change
from interface_snapshot.schema.model import Group, Tool
from interface_snapshot.schema.values import explain_difference


def constraint_changes(old: Tool, new: Tool) -> Iterator[Change]:
    yield from _group_changes(old, new)
    for kind in old.unknown_constraints.keys() | new.unknown_constraints.keys():
        before, after = (tool.unknown_constraints.get(kind, "[]") for tool in (old, new))
        if before != after:
            detail = explain_difference(msgspec.json.decode(before), msgspec.json.decode(after))
            yield Change(rules.CONSTRAINT_UNKNOWN, before=f"{kind} {before}", after=f"{kind} {after}", detail=detail)


def _group_changes(old: Tool, new: Tool) -> Iterator[Change]:
    known = {*old.parameters, *(positional.name for positional in old.positionals)}
    gone, come = sorted({*old.groups} - {*new.groups}), sorted({*new.groups} - {*old.groups})
    # If each side can be matched by itself, one matching serves both (Mendelsohn and Dulmage).
    lost = _unmatched({group: [heir for heir in come if _continues(group, heir, known)] for group in gone})
    harmful = [group for group in come if not _is_harmless(group, known)]
    added = _unmatched({heir: [group for group in gone if _continues(group, heir, known)] for heir in harmful})
    for group in lost:
        edited = next((heir for heir in added if {*heir.members} & {*group.members}), None)
        if edited is None:
            yield Change(rules.CONSTRAINT_REMOVED, before=str(group))
        else:
            added.remove(edited)
            yield Change(rules.CONSTRAINT_CHANGED, before=str(group), after=str(edited))
    yield from (Change(rules.CONSTRAINT_ADDED, after=str(group)) for group in added)


def _continues(old: Group, new: Group, known: set[str]) -> bool:
    if old.kind != new.kind or not {*old.members} <= {*new.members}:
        return False
    extra = {*new.members} - {*old.members}
    return old.kind == "require_one_of" or (old.kind == "mutually_exclusive" and not extra & known)


def _is_harmless(new: Group, known: set[str]) -> bool:
    """Whether no old call can violate a wholly new group."""
    most_known = {"mutually_exclusive": 1, "require_together": 0}
    return new.kind in most_known and len(known.intersection(new.members)) <= most_known[new.kind]


def _unmatched(partners: Mapping[Group, list[Group]]) -> list[Group]:
    """The groups that are left over when as many as possible get a partner of their own."""
    taken: dict[Group, Group] = {}

    def match(group: Group, tried: set[Group]) -> bool:
        for partner in sorted(partners[group], key=taken.__contains__):
            if partner not in tried:
                tried.add(partner)
                if partner not in taken or match(taken[partner], tried):
                    taken[partner] = group
                    return True
        return False

    return [group for group in partners if not match(group, set())]
