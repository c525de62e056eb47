"""The overlay of a derived catalog: what a parser cannot know, in one TOML table per command."""

import math
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Annotated, Any

from msgspec import Meta, Struct

from interface_snapshot import limits
from interface_snapshot.documents import check_size, convert, parse_toml
from interface_snapshot.errors import InputError
from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.pagination import read_block
from interface_snapshot.surface.tree import Surface

UNSTATED = "unknown"

Identifier = Annotated[str, Meta(pattern=r"\A[^\s*?\[\]{}/\\]+\Z")]  # One that a ledger record can name.


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    id: Identifier | None = None
    availability: str = "available"
    effect: str = UNSTATED
    risk: str = UNSTATED
    confirmation: str = UNSTATED
    idempotency: str = UNSTATED
    dry_run: Any = None
    output_schema: dict[str, Any] | None = None
    pagination: Any = None


class _Overlay(Struct, forbid_unknown_fields=True):
    tools: dict[str, Any] = {}


def read_overlay(data: bytes, source: str) -> dict[str, Entry]:
    check_size(len(data), limits.LEDGER_BYTES, source)
    entries = {}
    for path, table in convert(parse_toml(data, source), _Overlay, source).tools.items():
        at = f'tools."{path}"'
        _check_json(table, source, at)
        entry = entries[path] = convert(table, Entry, source, at)
        read_block(entry.pagination, source, f"{at}.pagination")
        if entry.output_schema is not None:
            Document(entry.output_schema, source, f"{at}.output_schema")
    return entries


def check_paths(paths: Collection[str], surface: Surface, moved: Mapping[str, str], source: str) -> None:
    """Refuse a table that applies to no tool, since what it declares would be dropped silently."""
    for path in paths:
        if path in moved:
            problem = f'this command has moved. Rename its table to [tools."{moved[path]}"]'
        elif path not in surface.commands:
            close = get_close_matches(path, surface.commands, n=1) or [surface.root.path]
            problem = f"there is no such command. Write its full path, such as `{close[0]}`, or remove the table"
        elif not surface.commands[path].runnable:
            problem = "this command does not run, so it is no tool. Give each of its subcommands a table"
        else:
            continue
        raise InputError(f'{source}: at tools."{path}": {problem}.')


def _check_json(value: object, source: str, at: str, depth: int = 0) -> None:
    """Refuse the TOML values that JSON lacks, and the unlimited nesting that dotted keys allow."""
    if depth > limits.JSON_LEVELS or (isinstance(value, float) and not math.isfinite(value)):
        problem = f"this is infinite, not a number, or deeper than {limits.JSON_LEVELS} levels"
        raise InputError(f"{source}: at {at}: {problem}. Write a value that JSON can hold.")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_json(item, source, at, depth + 1)
    elif not isinstance(value, str | int | float):
        raise InputError(f"{source}: at {at}: JSON has no dates or times. Put {value} in quotes.")
