"""Rules for a tool's result, whose JSON Schema may only narrow or gain properties."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interface_snapshot.schema.declaration import Family, Hit

if TYPE_CHECKING:
    from interface_snapshot.schema.pairs import ToolPair

TOOL: Family[ToolPair] = Family()


@TOOL.rule(
    "output_schema_removed",
    "block",
    headline="{subject} no longer declares its output",
    why="Callers read the result by that schema.",
    example="`outputSchema` is dropped.",
    remedy="Restore the schema.",
)
def _schema_removed(pair: ToolPair) -> Iterator[Hit]:
    if pair.old.output and not pair.new.output:
        yield Hit()


@TOOL.rule(
    "output_property_removed",
    "block",
    headline="{before} was removed",
    why="Callers that read it find nothing.",
    example="`lines` leaves the result.",
    remedy="Keep returning the property beside its successor.",
)
def _property_removed(pair: ToolPair) -> Iterator[Hit]:
    return pair.outputs.hits("removed")


@TOOL.rule(
    "output_became_optional",
    "block",
    headline="a property became {after} ({before} until now)",
    why="Callers read a required property without checking for it.",
    example="`id` leaves `required`.",
    remedy="Keep returning it every time.",
)
def _became_optional(pair: ToolPair) -> Iterator[Hit]:
    return pair.outputs.hits("required")


@TOOL.rule(
    "output_type_widened",
    "block",
    headline="{before} widened to {after}",
    why="Callers handle only the types and branches that were declared.",
    example="`total` becomes nullable.",
    remedy="Return the new form in a new property.",
)
def _type_widened(pair: ToolPair) -> Iterator[Hit]:
    return pair.outputs.hits("type")


@TOOL.rule(
    "output_values_added",
    "block",
    headline="{after} may now be returned",
    why="Callers handle only the values that were listed.",
    example="The `enum` of `state` gains `paused`.",
    remedy="Return the finer value in a new property.",
)
def _values_added(pair: ToolPair) -> Iterator[Hit]:
    return pair.outputs.hits("values")


@TOOL.rule(
    "output_limit_loosened",
    "block",
    headline="{before} loosened to {after}",
    why="Callers rely on the declared bound, length or list of values.",
    example="`items` loses `minItems: 1`.",
    remedy="Keep the old limit.",
)
def _limit_loosened(pair: ToolPair) -> Iterator[Hit]:
    return pair.outputs.hits("limit")


@TOOL.rule(
    "output_undecidable",
    "block",
    headline="cannot tell whether readers survive the change from {before} to {after}",
    why="A change that cannot be proved harmless blocks.",
    example="The `pattern` of `id` is rewritten.",
    remedy="Restore the keyword, and return the new form in a new property.",
)
def _undecidable(pair: ToolPair) -> Iterator[Hit]:
    return pair.outputs.hits("undecidable")


@TOOL.rule(
    "output_outcome_added",
    "block",
    headline="{subject} may now end in {after}",
    why="Callers handle only the outcomes that were listed.",
    example="`result.outcomes` gains `pending`.",
    remedy="Let callers opt in to the new outcome through a new tool.",
)
def _outcome_added(pair: ToolPair) -> Iterator[Hit]:
    if pair.old.outcomes:
        for outcome in set(pair.new.outcomes) - set(pair.old.outcomes):
            yield Hit(after=outcome)
