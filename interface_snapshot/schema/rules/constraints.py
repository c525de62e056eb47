"""Rules for a tool's constraint groups. Their order never matters."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from interface_snapshot.schema.declaration import Family, Hit
from interface_snapshot.schema.values import explain_difference

if TYPE_CHECKING:
    from interface_snapshot.schema.pairs import ToolPair

TOOL: Family[ToolPair] = Family()


@TOOL.rule(
    "tool_constraint_removed",
    "block",
    headline="{subject} lost the constraint {before}",
    why="Each published group stays, with all its members: agents plan their calls around it.",
    example="`mutually_exclusive(later, queue)` is dropped, or loses a member.",
    remedy="Restore the group.",
)
def _removed(pair: ToolPair) -> Iterator[Hit]:
    for group in pair.groups.removed:
        yield Hit(before=str(group))


@TOOL.rule(
    "tool_constraint_changed",
    "block",
    headline="the constraint {before} became {after}",
    why="A group keeps its kind and members. An exclusion may gain only new parameters, and `require_together` none.",
    example="`require_together(host, port)` gains `user`.",
    remedy="Restore the group.",
)
def _changed(pair: ToolPair) -> Iterator[Hit]:
    for old, new in pair.groups.edited:
        yield Hit(before=str(old), after=str(new))


@TOOL.rule(
    "tool_constraint_added",
    "block",
    headline="{subject} gained the constraint {after}",
    why="Existing calls can violate it.",
    example="Two existing parameters become mutually exclusive.",
    remedy="Drop the group, or let it constrain only new parameters.",
)
def _added(pair: ToolPair) -> Iterator[Hit]:
    for group in pair.groups.added:
        yield Hit(after=str(group))


@TOOL.rule(
    "tool_constraint_unknown",
    "block",
    headline="a constraint of unknown kind changed from {before} to {after}",
    why="The checker cannot tell which calls it rejects.",
    example="A tool gains a `forbidden` constraint.",
    remedy="Express it as `mutually_exclusive`, `require_one_of` or `require_together`.",
)
def _unknown(pair: ToolPair) -> Iterator[Hit]:
    old, new = pair.old.unknown_constraints, pair.new.unknown_constraints
    for kind in old.keys() | new.keys():
        before, after = old.get(kind, "[]"), new.get(kind, "[]")
        if before != after:
            detail = explain_difference(msgspec.json.decode(before), msgspec.json.decode(after))
            yield Hit(before=f"{kind} {before}", after=f"{kind} {after}", detail=detail)
