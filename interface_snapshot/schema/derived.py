"""Build a raw catalog from a snapshot: a tool for each visible runnable command, a parameter for each visible flag.

Most fields of a catalog must stay equal, so each holds only what a harmless change to the CLI leaves alone.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from interface_snapshot.documents import encode_json
from interface_snapshot.errors import InputError
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.tool_ids import derived_ids
from interface_snapshot.schema.model import SAFETY_FIELDS, GroupKind, Style, Usage, tidy_groups, without_empty
from interface_snapshot.schema.overlay import Entry, check_paths, read_overlay
from interface_snapshot.surface.binding.values import Domain
from interface_snapshot.surface.model import EMPTY_DEFAULTS, Command, Flag, Positional
from interface_snapshot.surface.settings import Settings
from interface_snapshot.surface.tree import Surface

_GROUP_KINDS: dict[str, GroupKind] = {
    "exclusive": "mutually_exclusive",
    "one_of": "require_one_of",
    "together": "require_together",
}


def derive_catalog(
    surface: Surface, overlay: bytes | None, source: str, moves: Sequence[CommandMove] = (), *, borrowed: bool = False
) -> bytes:
    """The catalog as JSON. An overlay that is `borrowed` from a later revision may name other commands too."""
    published = list(_published(surface, surface.root))
    paths = {command.path for command in published}
    landed = [move for move in moves if move.legacy.command not in paths and move.replacement.command in paths]
    entries = {} if overlay is None else read_overlay(overlay, source)
    if not borrowed:
        check_paths(entries, surface, {move.legacy.command: move.replacement.command for move in landed}, source)
    kept_ids = {move.replacement.command: move.schema.source_tool_id for move in landed}
    owners: dict[str, str] = {}
    tools = []
    for command in published:
        entry = entries.get(command.path, Entry())
        tool_id = entry.id or kept_ids.get(command.path) or derived_ids(command.path)[1]
        if owners.setdefault(tool_id, command.path) != command.path:
            raise InputError(
                f"{source}: `{owners[tool_id]}` and `{command.path}` would both be the tool {tool_id!r}. "
                "Give one of them another `id` in the overlay."
            )
        tools.append(_tool(command, tool_id, entry))
    if not tools:
        raise InputError(
            f"`{surface.root.path}` has no visible command that runs, so no Schema can be derived. "
            "Remove `schema` from its policy table."
        )
    tools.sort(key=lambda tool: str(tool["canonical_path"]))
    return encode_json({"kind": "schema", "products": [{"id": derived_ids(surface.root.path)[0], "tools": tools}]})


def _published(surface: Surface, command: Command) -> Iterator[Command]:
    if not command.hidden:
        if command.runnable:
            yield command
        for child in surface.children(command.path):
            yield from _published(surface, child)


def _tool(command: Command, tool_id: str, entry: Entry) -> dict[str, Any]:
    flags = sorted((flag for flag in command.flags if not flag.hidden), key=lambda flag: flag.name)
    positionals = [_positional(each, index) for index, each in enumerate(command.positionals)]
    return {
        "canonical_path": tool_id,
        "primary_cli_path": command.path.partition(" ")[2],
        "interface_mode": "cli",
        **{field: getattr(entry, field) for field in SAFETY_FIELDS},
        "parameters": {flag.name: _parameter(flag, command) for flag in flags},
        "field_provenance": {},
    } | without_empty(
        {
            "x-cli-root": not command.parent or None,
            "description": command.summary,
            "positionals": positionals,
            "constraints": _constraints(command),
            "dry_run": entry.dry_run,
            "result": entry.output_schema and {"outcomes": ["success", "failure"], "data_schema": entry.output_schema},
            "pagination": entry.pagination,
        }
    )


def _constraints(command: Command) -> dict[str, list[tuple[str, ...]]]:
    names = {positional.key: _positional_name(index) for index, positional in enumerate(command.positionals)}
    names |= {flag.key: flag.name for flag in command.flags if not flag.hidden}
    names |= {flag.key: flag.alias_of for flag in command.flags if flag.hidden and flag.alias_of in names}
    published = []
    for group in command.groups:
        if members := [names[key] for key in group.members if key in names]:
            published.append((_GROUP_KINDS[group.kind], members))
    constraints: dict[str, list[tuple[str, ...]]] = {}
    for tidy in tidy_groups(published):
        constraints.setdefault(tidy.kind, []).append(tidy.members)
    return constraints


def _parameter(flag: Flag, command: Command) -> dict[str, Any]:
    usage = _usage(flag, command)
    json_type, narrower = _flag_type(flag, usage.style)
    return {"type": json_type, "required": flag.required, "field_provenance": {}} | without_empty(
        {
            "cli_required": flag.required or None,
            "interface_type": narrower,
            "default": _default(flag, json_type, usage),
            "enum": None if json_type == "boolean" else sorted(flag.accepts.choices or ()),
            "description": flag.summary,
            "x-cli": usage,
        }
    )


def _usage(flag: Flag, command: Command) -> Usage:
    spelling = flag.spelling if flag.spellings or flag.negations else f"--{flag.name}"
    negation = max(flag.negations, key=len, default="")
    style = _style(flag, command.settings)
    if style == "switch" and command.settings.switch_values:
        negation = f"{spelling}=false"
    other_names = sorted({word.lstrip("-+/") for word in flag.spellings} - {flag.name})
    return Usage(spelling, style, negation, tuple(other_names), inherited=flag in command.inherited_flags)


def _style(flag: Flag, settings: Settings) -> Style:
    if flag.repeat == "count":
        return "count"
    if flag.arity == "0":
        takes_attached_value = settings.switch_values and flag.type != "bool"
        return "value" if takes_attached_value else "switch"
    if flag.arity in ("1", "?"):
        return "value"
    return "repeated_words" if flag.repeat == "append" else "words"


def _flag_type(flag: Flag, style: Style) -> tuple[str, str]:
    """The JSON type of the flag's whole value, and its `interface_type`."""
    if style == "switch":
        return "boolean", ""
    if style == "count":
        return "number", "integer"
    json_type, narrower = _scalar_type(flag.type)
    if style == "value" and flag.repeat != "append":
        return json_type, narrower
    if json_type == "string" or style == "repeated_words":
        return "array", ""
    return "array", f"{narrower or json_type}[]"


def _scalar_type(type_name: str) -> tuple[str, str]:
    """The JSON type, and a narrower one for `interface_type`, which may be cleared when the CLI widens it."""
    types = {name.removesuffix("Slice") for name in type_name.split(",")}
    domain = Domain(types.pop() if len(types) == 1 else "string")
    if domain.numeric:
        return "number", "integer" if domain.integer else ""
    if domain.type == "bool":
        return "boolean", ""
    return "string", domain.type if domain.type in ("uuid", "datetime") else ""


def _default(flag: Flag, json_type: str, usage: Usage) -> object:
    text = flag.default
    if flag.computed_default or text in EMPTY_DEFAULTS or (usage.style == "count" and text == "0"):
        return None
    if json_type == "boolean":
        # A switch is true when it is given, so one that stores anything else is false by default.
        means_true = usage.style != "switch" or flag.no_opt == "true"
        return True if text == "true" and means_true else None
    is_number = _scalar_type(flag.type)[0] == "number"
    if json_type == "array":
        words = text.removeprefix("[").removesuffix("]").split(",")
        return [_number(word) for word in words] if is_number else words
    return _number(text) if is_number else text


def _number(text: str) -> object:
    try:
        return msgspec.json.decode(text, type=int | float)
    except msgspec.DecodeError:
        return text  # Such as `inf`.


def _positional_name(index: int) -> str:
    """A positional is known by its place, since its name is not part of any command line."""
    return f"arg:{index + 1}"


def _positional(positional: Positional, index: int) -> dict[str, Any]:
    is_tuple = positional.arity.isdigit() and positional.arity != "1"
    return {
        "name": _positional_name(index),
        "index": index,
        "type": "array" if is_tuple else _scalar_type(positional.type)[0],
        "required": positional.required,
        "variadic": positional.arity in ("*", "+", "..."),
    } | without_empty({"title": positional.name, "description": positional.summary})
