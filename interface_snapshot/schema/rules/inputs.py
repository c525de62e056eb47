"""Rules for a tool's input JSON Schema, which may only widen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interface_snapshot.schema.declaration import Family, Hit

if TYPE_CHECKING:
    from interface_snapshot.schema.pairs import ToolPair

TOOL: Family[ToolPair] = Family()


@TOOL.rule(
    "input_property_removed",
    "block",
    headline="{before} was removed",
    why="Calls that pass it are rejected, or the value is silently ignored.",
    example="`ref` is renamed to `target`.",
    remedy="Keep the property beside its successor.",
)
def _property_removed(pair: ToolPair) -> Iterator[Hit]:
    return pair.inputs.hits("removed")


@TOOL.rule(
    "input_became_required",
    "block",
    headline="a property became {after} ({before} until now)",
    why="Calls that leave the property out are now rejected.",
    example="`level` joins `required`.",
    remedy="Keep it optional, with a default.",
)
def _became_required(pair: ToolPair) -> Iterator[Hit]:
    return pair.inputs.hits("required")


@TOOL.rule(
    "input_type_narrowed",
    "block",
    headline="{before} narrowed to {after}",
    why="Calls that pass a lost type, or a lost branch of a union, are now rejected.",
    example="`count` goes from `number` to `integer`.",
    remedy="Accept both, with `anyOf`.",
)
def _type_narrowed(pair: ToolPair) -> Iterator[Hit]:
    return pair.inputs.hits("type")


@TOOL.rule(
    "input_values_removed",
    "block",
    headline="{before} is no longer accepted",
    why="Calls that pass such a value are now rejected.",
    example="The `enum` of `format` loses `csv`.",
    remedy="Keep accepting the old values.",
)
def _values_removed(pair: ToolPair) -> Iterator[Hit]:
    return pair.inputs.hits("values")


@TOOL.rule(
    "input_limit_tightened",
    "block",
    headline="{before} tightened to {after}",
    why="Calls outside the new bound, length or list of values are now rejected.",
    example="`files` gains `minItems: 1`.",
    remedy="Keep the old limit, and handle the other values in the tool.",
)
def _limit_tightened(pair: ToolPair) -> Iterator[Hit]:
    return pair.inputs.hits("limit")


@TOOL.rule(
    "input_undecidable",
    "block",
    headline="cannot tell whether calls survive the change from {before} to {after}",
    why="A change that cannot be proved harmless blocks.",
    example="The `pattern` of `name` is rewritten.",
    remedy="Restore the keyword, or offer the old and the new form in an `anyOf`.",
)
def _undecidable(pair: ToolPair) -> Iterator[Hit]:
    return pair.inputs.hits("undecidable")


@TOOL.rule(
    "input_default_changed",
    "block",
    headline="{before} changed to {after}",
    why="A call that leaves the property out relies on its default.",
    example="The default of `overwrite` goes from `false` to `true`.",
    remedy="Restore the default.",
)
def _default_changed(pair: ToolPair) -> Iterator[Hit]:
    for change in pair.inputs.defaults:
        if change.after:
            yield Hit(change.parameter, f"{change.place}: default {change.before}", change.after)


@TOOL.rule(
    "input_default_removed",
    "warn",
    headline="{before} is no longer stated",
    why="Agents can no longer tell what a call that leaves the property out does.",
    example="`limit` loses `default: 20`.",
    remedy="State the default again.",
)
def _default_removed(pair: ToolPair) -> Iterator[Hit]:
    for change in pair.inputs.defaults:
        if not change.after:
            yield Hit(change.parameter, f"{change.place}: default {change.before}")
