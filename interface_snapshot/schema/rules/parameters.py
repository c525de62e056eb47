"""Rules for the parameters of a raw catalog's tool."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interface_snapshot.schema.declaration import KEEP_AND_ADD, Family, Hit, field_hit
from interface_snapshot.schema.values import canonical

if TYPE_CHECKING:
    from interface_snapshot.schema.model import Parameter
    from interface_snapshot.schema.pairs import ToolPair

TOOL: Family[ToolPair] = Family()


@TOOL.rule(
    "parameter_removed",
    "block",
    headline="{subject} was removed",
    why="Agents pass only what the catalog lists, even where the CLI still takes a hidden flag.",
    example="`queue` is renamed to `lane`.",
    remedy="Keep the parameter. For a renamed flag, record a flag_rename.",
)
def _removed(pair: ToolPair) -> Iterator[Hit]:
    for name in pair.old.parameters.keys() - pair.new.parameters.keys():
        yield Hit(name)


@TOOL.rule(
    "parameter_type_changed",
    "block",
    headline="{subject} changed from {before} to {after}",
    why="Agents encode a value by its `type`, `format` and `interface_type`. Only the last may be cleared.",
    example="`retries` goes from `integer` to `string`.",
    remedy=KEEP_AND_ADD,
)
def _type_changed(pair: ToolPair) -> Iterator[Hit]:
    yield from _changed_field(pair, "type")
    yield from _changed_field(pair, "format")
    for hit in _changed_field(pair, "interface_type"):
        if pair.new.parameters[hit.flag].interface_type:
            yield hit


@TOOL.rule(
    "parameter_property_changed",
    "block",
    headline="{subject} changed from {before} to {after}",
    why="`property` says where the value lands in the underlying call.",
    example="`queue` sets `laneName` instead of `queueName`.",
    remedy=KEEP_AND_ADD,
)
def _property_changed(pair: ToolPair) -> Iterator[Hit]:
    return _changed_field(pair, "property")


@TOOL.rule(
    "parameter_default_changed",
    "block",
    headline="{subject} changed from {before} to {after}",
    why="A call that leaves the parameter out relies on its default.",
    example="The default of `size` goes from `small` to `large`.",
    remedy="Restore the default.",
)
def _default_changed(pair: ToolPair) -> Iterator[Hit]:
    yield from _changed_field(pair, "default")
    yield from _changed_field(pair, "interface_default")


@TOOL.rule(
    "parameter_became_required",
    "block",
    headline="{subject} went from {before} to {after}",
    why="Calls that leave the parameter out are now rejected.",
    example="`queue` gains `required`, `cli_required` or another `required_when`.",
    remedy="Keep it optional, or record a requiredness_change.",
)
def _became_required(pair: ToolPair) -> Iterator[Hit]:
    for name, old, new in pair.changed_parameters:
        gained_required = new.required and not old.required
        gained_cli_required = new.cli_required and not old.cli_required
        gained_condition = new.required_when not in ("", old.required_when)
        if gained_required or gained_cli_required or gained_condition:
            yield Hit(name, _requiredness(old), _requiredness(new))


@TOOL.rule(
    "parameter_enum_narrowed",
    "block",
    headline="{subject} no longer takes {before}",
    why="Calls that pass such a value are now rejected.",
    example="`size` loses `large`, or gains its first `enum`.",
    remedy="Keep accepting the old values.",
)
def _enum_narrowed(pair: ToolPair) -> Iterator[Hit]:
    for name, old, new in pair.changed_parameters:
        if not new.enum:
            continue
        if not old.enum:
            yield Hit(name, f"any value but {canonical(new.enum)}")
        elif lost := set(old.enum) - set(new.enum):
            yield Hit(name, canonical(sorted(lost)))


@TOOL.rule(
    "parameter_required_added",
    "block",
    headline="{subject} is new and {after}",
    why="No existing call passes it.",
    example="`job.run` gains a required `region`.",
    remedy="Make it optional, with a default.",
)
def _required_added(pair: ToolPair) -> Iterator[Hit]:
    for name, parameter in pair.added_parameters.items():
        if not parameter.is_optional:
            yield Hit(name, after=_requiredness(parameter))


@TOOL.addition("parameter_added", headline="{subject} was added", example="`job.run` gains an optional `note`.")
def _added(pair: ToolPair) -> Iterator[Hit]:
    for name, parameter in pair.added_parameters.items():
        if parameter.is_optional:
            yield Hit(name)
    for name in pair.inputs.added_properties:
        yield Hit(name)


def _changed_field(pair: ToolPair, field: str) -> Iterator[Hit]:
    for name, old, new in pair.changed_parameters:
        before, after = getattr(old, field), getattr(new, field)
        if before != after:
            yield field_hit(field, before, after, flag=name)


def _requiredness(parameter: Parameter) -> str:
    demands = [field for field in ("required", "cli_required") if getattr(parameter, field)]
    if parameter.required_when:
        demands.append(f"required_when {canonical(parameter.required_when)}")
    return ", ".join(demands) or "optional"
